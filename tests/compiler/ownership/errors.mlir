// RUN: sed '$a }' %S/Inputs/prelude.mlir %s | fervor-opt --resolve-ownership --verify-diagnostics

lit.fn "moved_in_a_loop" : (!a) -> () attributes {parameters = #no, inline_level = #zero, facts = #no, passing = array<i8: 4>, argument_names = ["a"]} {
^entry(%a: !a):
  hlcf.loop 0 {
    // expected-error @below {{use of moved value 'a'}}
    // expected-note @below {{'a' was moved here, in an earlier round of the loop}}
    lit.call #f(%a) {passing = array<i8: 4>} : (!a) -> ()
    lit.use %a : !a
    hlcf.continue 0
  }
  lit.return
}

lit.fn "set_on_one_branch" : (!bool) -> () attributes {parameters = #no, inline_level = #zero, facts = #no, passing = array<i8: 0>, argument_names = ["c"]} {
^entry(%c: !bool):
  // expected-note @below {{'e' is not initialized on every path}}
  %e = lit.var "e" : !error
  hlcf.if %c : !bool {
    lit.ownership.mark_initialized %e : !error
    hlcf.yield
  } else {
    hlcf.yield
  }
  // expected-error @below {{use of uninitialized value 'e'}}
  %0 = lit.load %e : !error -> !index
  lit.return
}

// expected-error @below {{field 'self.right' is not initialized when '__init__' returns}}
lit.fn "field_unset" : (!p) -> () attributes {parameters = #no, inline_level = #zero, facts = #no, initializer, passing = array<i8: 7>, argument_names = ["self"]} {
^entry(%self: !p):
  %left = lit.field %self[0] "left" : !p -> !left
  lit.ownership.mark_initialized %left : !left
  lit.return {implicit}
}

// expected-error @below {{'p.left' is uninitialized when the function returns, but a 'mut' argument must keep a value}}
lit.fn "mut_left_empty" : (!p) -> () attributes {parameters = #no, inline_level = #zero, facts = #no, passing = array<i8: 2>, argument_names = ["p"]} {
^entry(%p: !p):
  %left = lit.field %p[0] "left" : !p -> !left
  // expected-note @below {{'p.left' was moved here}}
  lit.destroy %left : !left
  lit.return {implicit}
}

lit.fn "hole" : () -> () attributes {parameters = #no, inline_level = #zero, facts = #no, passing = array<i8>, argument_names = []} {
  // expected-note @below {{'p' is declared here}}
  %p = lit.var "p" : !p
  lit.ownership.mark_initialized %p : !p
  %left = lit.field %p[0] "left" : !p -> !left
  // expected-error @below {{cannot destroy 'p' while its field 'p.left' is moved out}}
  // expected-note @below {{'p.left' was moved here}}
  lit.destroy %left : !left
  lit.return
}

lit.fn "fields_make_no_value" : () -> () attributes {parameters = #no, inline_level = #zero, facts = #no, passing = array<i8>, argument_names = []} {
  // expected-note @below {{'p' is not initialized}}
  %p = lit.var "p" : !p
  %left = lit.field %p[0] "left" : !p -> !left
  // expected-error @below {{cannot set 'p.left' while 'p' is uninitialized}}
  lit.ownership.mark_initialized %left : !left
  lit.return
}

// expected-error @below {{missing 'return'}}
lit.fn "no_value" : () -> !index attributes {parameters = #no, inline_level = #zero, facts = #no, passing = array<i8>, argument_names = []} {
  lit.return {implicit}
}

// expected-error @below {{missing 'return'}}
lit.fn "no_result" : (!a) -> () attributes {parameters = #no, inline_level = #zero, facts = #no, passing = array<i8: 7>, argument_names = [""]} {
^entry(%result: !a):
  lit.return {implicit}
}

// An endless loop needs no return.
lit.fn "endless" : () -> !index attributes {parameters = #no, inline_level = #zero, facts = #no, passing = array<i8>, argument_names = []} {
  hlcf.loop 0 {
    %true = kgen.param.constant #kgen.expr<true> -> !bool
    hlcf.if %true : !bool { hlcf.continue 0 } else { hlcf.break 0 }
    hlcf.unreachable
  }
  lit.return {implicit}
}

lit.fn "linear" : (!error) -> () attributes {parameters = #no, inline_level = #zero, facts = #no, passing = array<i8: 6>, argument_names = [""]} {
^entry(%error: !error):
  // expected-error @below {{'a' is abandoned without being explicitly destroyed: hand it in}}
  %a = lit.var "a" : !ticket
  lit.ownership.mark_initialized %a : !ticket
  // expected-note @below {{it is not consumed if this call raises}}
  lit.call #f(%error) {passing = array<i8: 6>} : (!error) -> () except { lit.raise }
  lit.call #f(%a) {passing = array<i8: 5>} : (!ticket) -> ()
  lit.return
}

lit.fn "unbounded" : (!generic) -> () attributes {parameters = #no, inline_level = #zero, facts = #no, passing = array<i8: 4>, argument_names = ["a"]} {
// expected-error @below {{its type 'T' is not known to be 'Deinitable'}}
^entry(%a: !generic):
  lit.return
}

lit.fn "dangling" : (!a) -> () attributes {parameters = #no, inline_level = #zero, facts = #no, passing = array<i8: 4>, argument_names = ["a"]} {
^entry(%a: !a):
  %element = lit.call #f(%a) {passing = array<i8: 3>} : (!a) -> !inside_a
  // expected-note @below {{'a' was moved here}}
  lit.call #f(%a) {passing = array<i8: 4>} : (!a) -> ()
  // expected-error @below {{use of a reference to 'a' after it was moved}}
  %0 = lit.load %element : !inside_a -> !index
  lit.return
}

lit.fn "stale" : (!a) -> () attributes {parameters = #no, inline_level = #zero, facts = #no, passing = array<i8: 2>, argument_names = ["a"]} {
^entry(%a: !a):
  %element = lit.call #f(%a) {passing = array<i8: 2>} : (!a) -> !inside_a
  hlcf.loop 0 {
    %fresh = lit.call #f(%a) {passing = array<i8: 3>} : (!a) -> !inside_a
    %0 = lit.load %fresh : !inside_a -> !index
    // expected-error @below {{use of a reference into 'a' that was invalidated}}
    %1 = lit.load %element : !inside_a -> !index
    // expected-note @below {{'a' is changed here}}
    lit.call #f(%a) {passing = array<i8: 2>} : (!a) -> ()
    hlcf.continue 0
  }
  lit.return
}
