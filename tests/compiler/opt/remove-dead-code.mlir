// RUN: fervor-opt %s --remove-dead-code | FileCheck %s
!int = !kgen.simd<1, index>
!bool = !kgen.simd<1, bool>
!ptr = !kgen.pointer

// The second carried value feeds only itself. The loop stays, since it may never end.
// CHECK-LABEL: @dead_cycle
// CHECK-NEXT:  ^bb0
// CHECK-NEXT:  hlcf.loop 0(%arg0 : !kgen.simd<1, bool>) {
// CHECK-NOT:   pop.add
// CHECK-NOT:   hlcf.block
kgen.func @dead_cycle : (!bool, !int, !ptr) -> () {
^entry(%c: !bool, %start: !int, %p: !ptr):
  %unused = hlcf.loop 0(%c, %start : !bool, !int) -> !int {
  ^round(%done: !bool, %sum: !int):
    hlcf.if %done : !bool { hlcf.break 0 %sum : !int } else { hlcf.yield }
    %flipped = pop.not %done : (!bool) -> !bool
    %next = pop.add %sum, %sum : (!int, !int) -> !int
    hlcf.continue 0 %flipped, %next : !bool, !int
  }
  hlcf.block 1 {
    hlcf.if %c : !bool { hlcf.break 1 } else { hlcf.yield }
    %ignored = pop.load %p : (!ptr) -> !int
    hlcf.yield
  }
  hlcf.return
}

// CHECK-LABEL: @exit_that_skips_an_effect
// CHECK:       hlcf.break 0
// CHECK:       pop.store
kgen.func @exit_that_skips_an_effect : (!bool, !ptr) -> () {
^entry(%c: !bool, %p: !ptr):
  hlcf.block 0 {
    hlcf.if %c : !bool { hlcf.break 0 } else { hlcf.yield }
    pop.store %c, %p : (!bool, !ptr) -> ()
    hlcf.yield
  }
  hlcf.return
}
