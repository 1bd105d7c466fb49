// RUN: fervor-opt %s --raise-loops --fold --remove-dead-code | FileCheck %s
!int = !kgen.simd<1, index>
!bool = !kgen.simd<1, bool>
!ptr = !kgen.pointer

kgen.func @use : (!int) -> ()

// CHECK-LABEL: @descending_with_break
// CHECK:       hlcf.block [[OUT:[0-9]+]] {
// CHECK-NEXT:    hlcf.for %arg0 to %arg1 step -2
// CHECK:           hlcf.break [[OUT]]
// CHECK:         kgen.call @use(%arg1)
kgen.func @descending_with_break : (!int, !int, !bool) -> () {
^entry(%start: !int, %stop: !int, %c: !bool):
  %2 = pop.constant 2 : !int
  hlcf.loop 0(%start : !int) {
  ^round(%i: !int):
    %more = pop.lt %stop, %i : (!int, !int) -> !bool
    hlcf.if %more : !bool { hlcf.yield } else {
      kgen.call @use(%stop) : (!int) -> ()
      hlcf.break 0
    }
    hlcf.if %c : !bool { hlcf.break 0 } else { hlcf.yield }
    %next = pop.sub %i, %2 : (!int, !int) -> !int
    hlcf.continue 0 %next : !int
  }
  hlcf.return
}

// CHECK-LABEL: @countdown
// CHECK:       hlcf.for {{.*}} step -1
kgen.func @countdown : () -> () {
  %0 = pop.constant 0 : !int
  %1 = pop.constant 1 : !int
  %9 = pop.constant 9 : !int
  hlcf.loop 0(%9 : !int) {
  ^round(%i: !int):
    %done = pop.eq %i, %0 : (!int, !int) -> !bool
    hlcf.if %done : !bool { hlcf.break 0 } else { hlcf.yield }
    kgen.call @use(%i) : (!int) -> ()
    %next = pop.sub %i, %1 : (!int, !int) -> !int
    hlcf.continue 0 %next : !int
  }
  hlcf.return
}

// CHECK-LABEL: @counter_is_a_result
// CHECK:       hlcf.loop
kgen.func @counter_is_a_result : (!int, !int) -> !int {
^entry(%start: !int, %stop: !int):
  %4 = pop.constant 4 : !int
  %last = hlcf.loop 0(%start : !int) -> !int {
  ^round(%i: !int):
    %more = pop.lt %i, %stop : (!int, !int) -> !bool
    hlcf.if %more : !bool { hlcf.yield } else { hlcf.break 0 %i : !int }
    %next = pop.add %i, %4 : (!int, !int) -> !int
    hlcf.continue 0 %next : !int
  }
  hlcf.return %last : !int
}
