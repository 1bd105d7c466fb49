// RUN: fervor-opt %s --simplify-generators | FileCheck %s
!int = !kgen.param<index>
!int_ptr = !kgen.param<pointer(index, _, 0 : index)>
!box = !kgen.param<struct "Box">
!box_ptr = !kgen.param<pointer(struct "Box", _, 0 : index)>
!any_ptr = !kgen.param<pointer(ref "T" : traits, _, 0 : index)>
#none = #kgen.expr<list>
#automatic = #kgen.expr<0 : index>

module attributes {kgen.structs = {Box = {register, fields = [{value = #kgen.expr<index>}]}}} {

// CHECK-LABEL: @initializer
// CHECK-NEXT:  ^bb0
// CHECK-NEXT:  %[[BOX:.*]] = kgen.struct.create(%arg0)
// CHECK-NEXT:  hlcf.return %[[BOX]]
kgen.generator @initializer : (!int) -> !box
    attributes {parameters = #none, passing = array<i8: 0>, inline_level = #automatic} {
^entry(%value: !int):
  %self = pop.stack_allocation : () -> !box_ptr
  %field = kgen.struct.address %self[0] : !box_ptr -> !int_ptr
  pop.store %value, %field : (!int, !int_ptr) -> ()
  %r = pop.load %self : (!box_ptr) -> !box
  hlcf.return %r : !box
}

// CHECK-LABEL: @parametric_control_flow
// CHECK:       %[[SIX:.*]] = kgen.param.constant #kgen.expr<6 : index>
// CHECK-NEXT:  %[[R:.*]] = kgen.param.for {{.*}}(%[[SIX]] :
// CHECK:         %[[MERGED:.*]] = kgen.param.if
// CHECK:         hlcf.yield %[[MERGED]]
// CHECK:       hlcf.return %[[R]]
kgen.generator @parametric_control_flow : () -> !int attributes {
    parameters = #kgen.expr<list(ref "flags" : list_type(bool))>, passing = array<i8>,
    inline_level = #automatic} {
  %x = pop.stack_allocation : () -> !int_ptr
  %3 = kgen.param.constant #kgen.expr<3 : index> -> !int
  %6 = pop.add %3, %3 : (!int, !int) -> !int
  pop.store %6, %x : (!int, !int_ptr) -> ()
  kgen.param.for #kgen.expr<ref "flag" : bool> in #kgen.expr<ref "flags" : list_type(bool)> {
    kgen.param.if #kgen.expr<ref "flag" : bool> {
      %old = pop.load %x : (!int_ptr) -> !int
      %new = pop.mul %old, %old : (!int, !int) -> !int
      pop.store %new, %x : (!int, !int_ptr) -> ()
      hlcf.yield
    } else { hlcf.yield }
    hlcf.yield
  }
  %r = pop.load %x : (!int_ptr) -> !int
  hlcf.return %r : !int
}

// CHECK-LABEL: @memory_type
// CHECK:       pop.stack_allocation
// CHECK-NEXT:  kgen.copy
kgen.generator @memory_type : (!any_ptr) -> () attributes {
    parameters = #kgen.expr<list(ref "T" : traits)>, passing = array<i8: 1>,
    inline_level = #automatic} {
^entry(%source: !any_ptr):
  %x = pop.stack_allocation : () -> !any_ptr
  kgen.copy %source, %x : !any_ptr, !any_ptr
  hlcf.return
}

}
