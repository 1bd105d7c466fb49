// RUN: fervor-opt %s --promote-memory | FileCheck %s
!int = !kgen.simd<1, index>
!bool = !kgen.simd<1, bool>
!ptr = !kgen.pointer

kgen.func @escape : (!ptr) -> ()

// CHECK-LABEL: @exits
// CHECK-NOT:   pop.stack_allocation
// CHECK:       %[[R:.*]] = hlcf.loop 0(%arg1 :
// CHECK-NEXT:  ^bb0(%[[X:.*]]: !kgen.simd<1, index>):
// CHECK:         hlcf.break 0 %[[X]]
// CHECK:         %[[NEXT:.*]] = pop.add %[[X]], %[[X]]
// CHECK-NEXT:    hlcf.continue 0 %[[NEXT]]
// CHECK:       hlcf.return %[[R]]
kgen.func @exits : (!bool, !int) -> !int {
^entry(%c: !bool, %start: !int):
  %x = pop.stack_allocation {element = !int} : () -> !ptr
  pop.store %start, %x : (!int, !ptr) -> ()
  hlcf.loop 0 {
    hlcf.block 1 {
      hlcf.if %c : !bool { hlcf.break 0 } else { hlcf.yield }
      hlcf.yield
    }
    %old = pop.load %x : (!ptr) -> !int
    %new = pop.add %old, %old : (!int, !int) -> !int
    pop.store %new, %x : (!int, !ptr) -> ()
    hlcf.continue 0
  }
  %r = pop.load %x : (!ptr) -> !int
  hlcf.return %r : !int
}

// CHECK-LABEL: @one_branch
// CHECK:       hlcf.yield %arg1
// CHECK:       %[[UNSET:.*]] = kgen.undef
// CHECK-NEXT:  hlcf.yield %[[UNSET]]
kgen.func @one_branch : (!bool, !int) -> !int {
^entry(%c: !bool, %v: !int):
  %x = pop.stack_allocation {element = !int} : () -> !ptr
  hlcf.if %c : !bool {
    pop.store %v, %x : (!int, !ptr) -> ()
    hlcf.yield
  } else { hlcf.yield }
  %r = pop.load %x : (!ptr) -> !int
  hlcf.return %r : !int
}

// CHECK-LABEL: @escaped_or_punned
// CHECK-COUNT-2: pop.stack_allocation
kgen.func @escaped_or_punned : (!int) -> !kgen.simd<1, f64> {
^entry(%v: !int):
  %x = pop.stack_allocation {element = !int} : () -> !ptr
  %y = pop.stack_allocation {element = !int} : () -> !ptr
  kgen.call @escape(%x) : (!ptr) -> ()
  pop.store %v, %y : (!int, !ptr) -> ()
  %r = pop.load %y : (!ptr) -> !kgen.simd<1, f64>
  hlcf.return %r : !kgen.simd<1, f64>
}
