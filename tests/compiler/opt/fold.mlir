// RUN: fervor-opt %s --fold --remove-dead-code | FileCheck %s
!int = !kgen.simd<1, index>
!bool = !kgen.simd<1, bool>
!ptr = !kgen.pointer
!pair = !kgen.struct<(!int, !int)>

kgen.func @use : (!int) -> ()

// CHECK-LABEL: @arithmetic
// CHECK:       %[[SIX:.*]] = pop.constant 6
// CHECK-NEXT:  %[[SUM:.*]] = pop.add %arg0, %[[SIX]]
// CHECK-NEXT:  pop.mul %[[SUM]], %[[SUM]]
kgen.func @arithmetic : (!int) -> !int {
^entry(%x: !int):
  %0 = pop.constant 0 : !int
  %3 = pop.constant 3 : !int
  %6 = pop.add %3, %3 : (!int, !int) -> !int
  %same = pop.add %x, %0 : (!int, !int) -> !int
  %pair = kgen.struct.create(%same, %6) : (!int, !int) -> !pair
  %field = kgen.struct.extract %pair[1] : !pair -> !int
  %a = pop.add %same, %field : (!int, !int) -> !int
  %b = pop.add %x, %6 : (!int, !int) -> !int
  %r = pop.mul %a, %b : (!int, !int) -> !int
  hlcf.return %r : !int
}

// Adding zero changes the sign of -0.0.
// CHECK-LABEL: @float_zero
// CHECK:       pop.add
kgen.func @float_zero : (!kgen.simd<1, f32>) -> !kgen.simd<1, f32> {
^entry(%x: !kgen.simd<1, f32>):
  %0 = pop.constant 0.0 : !kgen.simd<1, f32>
  %r = pop.add %x, %0 : (!kgen.simd<1, f32>, !kgen.simd<1, f32>) -> !kgen.simd<1, f32>
  hlcf.return %r : !kgen.simd<1, f32>
}

// CHECK-LABEL: @run_time_branch
// CHECK-NEXT:  ^bb0
// CHECK-NEXT:  hlcf.return %arg1
kgen.func @run_time_branch : (!int, !int) -> !int {
^entry(%a: !int, %b: !int):
  %c = pop.is_comptime : () -> !bool
  hlcf.if %c : !bool { hlcf.yield } else { hlcf.return %b : !int }
  kgen.call @use(%a) : (!int) -> ()
  hlcf.return %a : !int
}

// CHECK-LABEL: @known_condition
// CHECK:       hlcf.if
// CHECK-NOT:   hlcf.if
// CHECK-NOT:   kgen.call
kgen.func @known_condition : (!bool, !int) -> () {
^entry(%c: !bool, %x: !int):
  hlcf.if %c : !bool { hlcf.return } else { hlcf.yield }
  hlcf.if %c : !bool {
    kgen.call @use(%x) : (!int) -> ()
    hlcf.yield
  } else { hlcf.yield }
  hlcf.return
}

// The handler moves into a block that has its label, and must still leave the loop.
// CHECK-LABEL: @threaded_flag
// CHECK:       hlcf.loop [[LOOP:[0-9]+]] {
// CHECK-NEXT:    hlcf.if %arg0
// CHECK-NEXT:      kgen.call @use(%arg1)
// CHECK-NEXT:      hlcf.break [[LOOP]]
// CHECK-NEXT:    } else {
// CHECK-NEXT:      hlcf.yield
// CHECK-NEXT:    }
// CHECK-NEXT:    kgen.call @use(%arg2)
// CHECK-NEXT:    hlcf.continue [[LOOP]]
kgen.func @threaded_flag : (!bool, !int, !int) -> () {
^entry(%c: !bool, %a: !int, %b: !int):
  %true = pop.constant true : !bool
  %false = pop.constant false : !bool
  hlcf.loop 5 {
    %raised, %value = hlcf.block 5 -> !bool, !int {
      hlcf.if %c : !bool { hlcf.break 5 %true, %a : !bool, !int } else { hlcf.yield }
      hlcf.yield %false, %b : !bool, !int
    }
    hlcf.if %raised : !bool {
      kgen.call @use(%value) : (!int) -> ()
      hlcf.break 5
    } else { hlcf.yield }
    kgen.call @use(%value) : (!int) -> ()
    hlcf.continue 5
  }
  hlcf.return
}

// CHECK-LABEL: @select
// CHECK:       pop.select %arg0, %arg2, %arg1
kgen.func @select : (!bool, !int, !int) -> !int {
^entry(%c: !bool, %a: !int, %b: !int):
  %not = pop.not %c : (!bool) -> !bool
  %r = hlcf.if %not : !bool -> !int { hlcf.yield %a : !int } else { hlcf.yield %b : !int }
  hlcf.return %r : !int
}
