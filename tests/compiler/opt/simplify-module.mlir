// RUN: fervor-opt %s --simplify-module | FileCheck %s
!int = !kgen.simd<1, index>
!bool = !kgen.simd<1, bool>
!ptr = !kgen.pointer
!range = !kgen.struct<(!int, !int)>

kgen.func @use : (!int) -> ()

// `for i in range(n): use(i)`, as it leaves the elaborator.
// CHECK-LABEL: @range_loop
// CHECK-NEXT:  ^bb0
// CHECK-NEXT:  %[[ZERO:.*]] = pop.constant 0
// CHECK-NEXT:  hlcf.for %[[ZERO]] to %arg0 step 1
// CHECK-NEXT:  ^bb0(%[[I:.*]]: !kgen.simd<1, index>):
// CHECK-NEXT:    kgen.call @use(%[[I]])
// CHECK-NEXT:    hlcf.yield
// CHECK-NEXT:  }
// CHECK-NEXT:  hlcf.return
kgen.func @range_loop : (!int) -> () attributes {exported} {
^entry(%n: !int):
  %0 = pop.constant 0 : !int
  %range = kgen.struct.create(%0, %n) : (!int, !int) -> !range
  %iterator = pop.stack_allocation {element = !range} : () -> !ptr
  pop.store %range, %iterator : (!range, !ptr) -> ()
  hlcf.loop 0 {
    %slot = pop.stack_allocation {element = !int} : () -> !ptr
    %raised = hlcf.block 0 -> !bool {
      %next = kgen.struct.address %iterator[0] {container = !range} : !ptr -> !ptr
      %end = kgen.struct.address %iterator[1] {container = !range} : !ptr -> !ptr
      %value = pop.load %next : (!ptr) -> !int
      %limit = pop.load %end : (!ptr) -> !int
      %done = pop.le %limit, %value : (!int, !int) -> !bool
      hlcf.if %done : !bool {
        %true = pop.constant true : !bool
        hlcf.break 0 %true : !bool
      } else { hlcf.yield }
      %1 = pop.constant 1 : !int
      %advanced = pop.add %value, %1 : (!int, !int) -> !int
      pop.store %advanced, %next : (!int, !ptr) -> ()
      pop.store %value, %slot : (!int, !ptr) -> ()
      %false = pop.constant false : !bool
      hlcf.break 0 %false : !bool
    }
    hlcf.if %raised : !bool { hlcf.break 0 } else { hlcf.yield }
    %i = pop.load %slot : (!ptr) -> !int
    kgen.call @use(%i) : (!int) -> ()
    hlcf.continue 0
  }
  hlcf.return
}
