// RUN: fervor-opt %s --lower-lit | FileCheck %s

#O = #kgen.expr<struct "Origin"[1]>
#no = #kgen.expr<list>
#zero = #kgen.expr<0 : index>
!index = !kgen.param<index>
!slot = !kgen.param<pointer(index, ref "x" : #O, #zero)>
!other = !kgen.param<pointer(index, ref "y" : #O, #zero)>
!text = !kgen.param<pointer(struct "Text", ref "t" : #O, #zero)>

// CHECK-LABEL: kgen.generator @memory : (!kgen.param<pointer(struct "Text", _, 0 : index)>) -> !kgen.param<index>
// CHECK: %[[X:.*]] = pop.stack_allocation {name = "x"}
// CHECK-NEXT: %[[SIZE:.*]] = kgen.struct.address %arg0[1
// CHECK-NEXT: %[[BITS:.*]] = pop.load %[[SIZE]]
// CHECK-NEXT: pop.store %[[BITS]], %[[X]]
// CHECK-NEXT: %[[COPY:.*]] = pop.stack_allocation :
// CHECK-NEXT: kgen.copy %arg0, %[[COPY]]
// CHECK-NEXT: kgen.destroy %[[COPY]]
// CHECK-NEXT: %[[RESULT:.*]] = pop.load %[[X]]
// CHECK-NEXT: hlcf.return %[[RESULT]]
lit.fn "memory" : (!text) -> !index attributes {parameters = #no, inline_level = #zero, facts = #no, passing = array<i8: 1>, argument_names = ["t"]} {
^entry(%t: !text):
  %x = lit.var "x" : !slot
  %size = lit.field %t[1] "size" : !text -> !other
  lit.copy %size, %x : !other, !slot
  %copy = lit.var "" : !text
  lit.copy %t, %copy : !text, !text
  lit.use %copy : !text
  lit.destroy %copy : !text
  %same = kgen.rebind %x : !slot to !other
  %0 = lit.load %same : !other -> !index
  lit.return %0 : !index
}

// CHECK-LABEL: kgen.generator @raising : {{.*}} -> !kgen.param<bool>
// CHECK: %[[FLAG:.*]] = kgen.param.call #kgen.expr<function "f"(origin : struct "Origin"[1])>(%arg0)
// CHECK-NEXT: hlcf.if %[[FLAG]]
// CHECK-NEXT: %[[YES:.*]] = kgen.param.constant #kgen.expr<true>
// CHECK-NEXT: hlcf.return %[[YES]]
// CHECK: %[[NO:.*]] = kgen.param.constant #kgen.expr<false>
// CHECK-NEXT: hlcf.return %[[NO]]
lit.fn "raising" : (!slot) -> () attributes {parameters = #no, inline_level = #zero, facts = #no, passing = array<i8: 6>, argument_names = [""]} {
^entry(%error: !slot):
  lit.call #kgen.expr<function "f"(ref "x" : #O)>(%error) {passing = array<i8: 6>} : (!slot) -> () except {
    lit.raise
  }
  lit.return
}
