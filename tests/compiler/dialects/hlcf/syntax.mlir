// RUN: fervor-opt %s | fervor-opt | FileCheck %s
!int = !kgen.simd<1, index>
!bool = !kgen.simd<1, bool>

// CHECK:      hlcf.loop 0(%arg0 : !kgen.simd<1, index>) -> !kgen.simd<1, index> {
// CHECK:        hlcf.block 1 {
// CHECK-NEXT:     hlcf.if %arg1 : !kgen.simd<1, bool> {
// CHECK-NEXT:       hlcf.break 0 %arg2 : !kgen.simd<1, index>
// CHECK-NEXT:     } else {
// CHECK-NEXT:       hlcf.break 1
// CHECK:          hlcf.unreachable
// CHECK:        hlcf.continue 0 %arg2
// CHECK:      hlcf.for %arg0 to %0 step -2 :
kgen.func @all : (!int, !bool) -> !int {
^entry(%n: !int, %c: !bool):
  %0 = hlcf.loop 0(%n : !int) -> !int {
  ^round(%i: !int):
    hlcf.block 1 {
      hlcf.if %c : !bool { hlcf.break 0 %i : !int } else { hlcf.break 1 }
      hlcf.unreachable
    }
    hlcf.continue 0 %i : !int
  }
  %1 = hlcf.for %n to %0 step -2 : !int, !int (%n : !int) -> !int {
  ^round(%i: !int, %last: !int):
    hlcf.yield %i : !int
  }
  hlcf.return %1 : !int
}
