// RUN: fervor-opt %s --unroll-loops --fold --remove-dead-code | FileCheck %s
!int = !kgen.simd<1, index>
!bool = !kgen.simd<1, bool>
!ptr = !kgen.pointer
!byte = !kgen.simd<1, ui8>

// CHECK-LABEL: @short
// CHECK-NEXT:  pop.constant 13
// CHECK-NEXT:  hlcf.return
kgen.func @short : () -> !int {
  %1 = pop.constant 1 : !int
  %8 = pop.constant 8 : !int
  %r = hlcf.for %1 to %8 step 3 : !int, !int (%1 : !int) -> !int {
  ^round(%i: !int, %sum: !int):
    %next = pop.add %sum, %i : (!int, !int) -> !int
    hlcf.yield %next : !int
  }
  hlcf.return %r : !int
}

// CHECK-LABEL: @long
// CHECK:       hlcf.for
kgen.func @long : (!ptr) -> () {
^entry(%p: !ptr):
  %0 = pop.constant 0 : !int
  %n = pop.constant 1000 : !int
  hlcf.for %0 to %n step 1 : !int, !int {
  ^round(%i: !int):
    pop.store %i, %p : (!int, !ptr) -> ()
    hlcf.yield
  }
  hlcf.return
}

// CHECK-LABEL: @wrapping
// CHECK:       hlcf.for
kgen.func @wrapping : (!ptr) -> () {
^entry(%p: !ptr):
  %start = pop.constant 250 : !byte
  %stop = pop.constant 255 : !byte
  hlcf.for %start to %stop step 4 : !byte, !byte {
  ^round(%i: !byte):
    pop.store %i, %p : (!byte, !ptr) -> ()
    hlcf.yield
  }
  hlcf.return
}
