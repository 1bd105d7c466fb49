// RUN: sed '$a }' %S/Inputs/prelude.mlir %s | fervor-opt --resolve-ownership | FileCheck %s

// CHECK-LABEL: "last_use"
// CHECK: %[[A:.*]] = lit.var "a"
// CHECK: %[[B:.*]] = lit.var "b"
// CHECK: lit.call
// CHECK-NEXT: lit.destroy %[[B]]
// CHECK-NEXT: lit.destroy %[[A]]
// CHECK-NEXT: mark_initialized %[[A]]
// CHECK-NEXT: lit.destroy %[[A]]
// CHECK-NEXT: lit.return
lit.fn "last_use" : () -> () attributes {parameters = #no, inline_level = #zero, facts = #no, passing = array<i8>, argument_names = []} {
  %a = lit.var "a" : !a
  %b = lit.var "b" : !b
  lit.ownership.mark_initialized %a : !a
  lit.ownership.mark_initialized %b : !b
  lit.call #f(%a, %b) {passing = array<i8: 1, 1>} : (!a, !b) -> ()
  lit.ownership.mark_initialized %a : !a
  lit.return
}

// CHECK-LABEL: "branches"
// CHECK: hlcf.if
// CHECK-NEXT: lit.call
// CHECK-NEXT: hlcf.yield
// CHECK-NEXT: else
// CHECK-NEXT: hlcf.if
// CHECK-NEXT: hlcf.unreachable
// CHECK-NEXT: else
// CHECK-NEXT: hlcf.yield
// CHECK-NEXT: }
// CHECK-NEXT: lit.use
// CHECK-NEXT: lit.destroy
// CHECK-NOT: lit.destroy
lit.fn "branches" : (!a, !bool) -> () attributes {parameters = #no, inline_level = #zero, facts = #no, passing = array<i8: 4, 0>, argument_names = ["a", "c"]} {
^entry(%a: !a, %c: !bool):
  hlcf.if %c : !bool {
    lit.call #f(%a) {passing = array<i8: 4>} : (!a) -> ()
    hlcf.yield
  } else {
    hlcf.if %c : !bool { hlcf.unreachable } else { hlcf.yield }
    lit.use %a : !a
    hlcf.yield
  }
  lit.return
}

// CHECK-LABEL: "loop"
// CHECK: hlcf.if
// CHECK-NEXT: lit.destroy
// CHECK-NEXT: hlcf.break
// CHECK-NOT: lit.destroy
lit.fn "loop" : (!a, !bool) -> () attributes {parameters = #no, inline_level = #zero, facts = #no, passing = array<i8: 4, 0>, argument_names = ["a", "c"]} {
^entry(%a: !a, %c: !bool):
  hlcf.loop 0 {
    hlcf.if %c : !bool { hlcf.break 0 } else { hlcf.yield }
    lit.use %a : !a
    hlcf.continue 0
  }
  lit.return
}

// Only the fields that were set are destroyed, and a borrowed operand dies on both edges.
// CHECK-LABEL: "half_built"
// CHECK: except {
// CHECK-NEXT: %[[LEFT:.*]] = lit.field %arg2[0]
// CHECK-NEXT: lit.destroy %[[LEFT]]
// CHECK-NEXT: lit.destroy %arg0
// CHECK-NEXT: lit.raise
// CHECK-NEXT: }
// CHECK-NEXT: lit.destroy %arg0
// CHECK-NEXT: lit.return
lit.fn "half_built" : (!a, !error, !p) -> () attributes {parameters = #no, inline_level = #zero, facts = #no, initializer, passing = array<i8: 4, 6, 7>, argument_names = ["a", "", "self"]} {
^entry(%a: !a, %error: !error, %self: !p):
  %left = lit.field %self[0] "left" : !p -> !left
  lit.ownership.mark_initialized %left : !left
  %right = lit.field %self[1] "right" : !p -> !right
  lit.call #f(%a, %error, %right) {passing = array<i8: 1, 6, 7>} : (!a, !error, !right) -> () except {
    lit.raise
  }
  lit.return
}

// CHECK-LABEL: "taken_apart"
// CHECK: %[[LEFT:.*]] = lit.field %arg0[0]
// CHECK-NEXT: lit.destroy %[[LEFT]]
// CHECK: lit.use
// CHECK-NEXT: %[[RIGHT:.*]] = lit.field %arg0[1]
// CHECK-NEXT: lit.destroy %[[RIGHT]]
// CHECK-NEXT: lit.return
lit.fn "taken_apart" : (!p) -> () attributes {parameters = #no, inline_level = #zero, facts = #no, passing = array<i8: 5>, argument_names = ["self"]} {
^entry(%self: !p):
  %right = lit.field %self[1] "right" : !p -> !right
  lit.use %right : !right
  lit.return
}

// The old field dies at its last use, but only where the whole does not need it for its destructor.
// CHECK-LABEL: "overwritten_field"
// CHECK: lit.use
// CHECK-NEXT: hlcf.if
// CHECK-NEXT: %[[OLD:.*]] = lit.field %arg0[0]
// CHECK-NEXT: lit.destroy %[[OLD]]
// CHECK-NEXT: mark_initialized
// CHECK-NEXT: lit.destroy %arg0
// CHECK: else
// CHECK-NEXT: lit.destroy %arg0
lit.fn "overwritten_field" : (!p, !bool) -> () attributes {parameters = #no, inline_level = #zero, facts = #no, passing = array<i8: 4, 0>, argument_names = ["p", "c"]} {
^entry(%p: !p, %c: !bool):
  %left = lit.field %p[0] "left" : !p -> !left
  lit.use %left : !left
  hlcf.if %c : !bool {
    lit.ownership.mark_initialized %left : !left
    hlcf.yield
  } else {
    hlcf.yield
  }
  lit.return
}

// A view keeps its referent alive, up to and including its own destructor.
// CHECK-LABEL: "view"
// CHECK: %[[VIEW:.*]] = lit.var
// CHECK-NOT: lit.destroy
// CHECK: lit.use
// CHECK-NEXT: lit.destroy %[[VIEW]]
// CHECK-NEXT: lit.destroy %arg0
lit.fn "view" : (!a) -> () attributes {parameters = #no, inline_level = #zero, facts = #no, passing = array<i8: 4>, argument_names = ["a"]} {
^entry(%a: !a):
  %view = lit.var "view" : !view_of_a
  lit.call #f(%a, %view) {passing = array<i8: 3, 7>} : (!a, !view_of_a) -> ()
  lit.use %view : !view_of_a
  lit.return
}

// CHECK-LABEL: "any_origin"
// CHECK-NOT: lit.destroy
// CHECK: lit.load
// CHECK-NEXT: lit.load
// CHECK-NEXT: lit.destroy %arg0
lit.fn "any_origin" : (!a, !anything) -> () attributes {parameters = #no, inline_level = #zero, facts = #no, passing = array<i8: 4, 0>, argument_names = ["a", "q"]} {
^entry(%a: !a, %q: !anything):
  %0 = lit.load %q : !anything -> !index
  %1 = lit.load %q : !anything -> !index
  lit.return
}

// CHECK-LABEL: "last_copy"
// CHECK: lit.copy %arg0
// CHECK-NEXT: lit.destroy %[[B:[0-9]+]]
// CHECK-NEXT: lit.move %arg0, %[[B]]
// CHECK-NEXT: lit.destroy %[[B]]
// CHECK-NEXT: lit.return
lit.fn "last_copy" : (!a) -> () attributes {parameters = #no, inline_level = #zero, facts = #no, passing = array<i8: 4>, argument_names = ["a"]} {
^entry(%a: !a):
  %b = lit.var "b" : !b
  lit.copy %a, %b : !a, !b
  lit.copy %a, %b : !a, !b
  lit.return
}

// CHECK-LABEL: "replaced_by_itself"
// CHECK: %[[NEW:.*]] = lit.var ""
// CHECK-NEXT: lit.call {{.*}}(%arg0, %[[NEW]])
// CHECK-NEXT: lit.destroy %arg0
// CHECK-NEXT: lit.move %[[NEW]], %arg0
// CHECK-NEXT: lit.return
lit.fn "replaced_by_itself" : (!a) -> () attributes {parameters = #no, inline_level = #zero, facts = #no, passing = array<i8: 2>, argument_names = ["a"]} {
^entry(%a: !a):
  lit.call #f(%a, %a) {passing = array<i8: 1, 7>} : (!a, !a) -> ()
  lit.return
}

// A reference that leaves a block takes its referent's declaration along.
// CHECK-LABEL: "outlives_its_block"
// CHECK-NEXT: %[[A:.*]] = lit.var
// CHECK: lit.load
// CHECK-NEXT: lit.destroy %[[A]]
lit.fn "outlives_its_block" : () -> () attributes {parameters = #no, inline_level = #zero, facts = #no, passing = array<i8>, argument_names = []} {
  %element = hlcf.block 0 -> !inside_a {
    %a = lit.var "" : !a
    lit.ownership.mark_initialized %a : !a
    %0 = lit.call #f(%a) {passing = array<i8: 3>} : (!a) -> !inside_a
    hlcf.yield %0 : !inside_a
  }
  %1 = lit.load %element : !inside_a -> !index
  lit.return
}

// CHECK-LABEL: "proved_destructible"
// CHECK: kgen.param.if
// CHECK-NEXT: lit.destroy
lit.fn "proved_destructible" : (!generic) -> () attributes {parameters = #no, inline_level = #zero, facts = #no, passing = array<i8: 4>, argument_names = ["a"]} {
^entry(%a: !generic):
  kgen.param.if #kgen.expr<conforms_to(#T, trait "Deinitable") : bool> {
    hlcf.yield
  } else {
    lit.ownership.mark_destroyed %a : !generic
    hlcf.yield
  }
  lit.return
}

// CHECK-LABEL: "marked_then_stored"
// CHECK: mark_initialized
// CHECK-NEXT: kgen.param.store
// CHECK-NEXT: lit.destroy
// CHECK-NEXT: kgen.param.store
// CHECK-NEXT: lit.destroy
lit.fn "marked_then_stored" : () -> () attributes {parameters = #no, inline_level = #zero, facts = #no, passing = array<i8>, argument_names = []} {
  %a = lit.var "a" : !a
  lit.ownership.mark_initialized %a : !a
  kgen.param.store #kgen.expr<aggregate(#zero) : #S>, %a : !a
  kgen.param.store #kgen.expr<aggregate(#zero) : #S>, %a : !a
  lit.return
}
