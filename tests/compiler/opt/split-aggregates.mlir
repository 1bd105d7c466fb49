// RUN: fervor-opt %s --split-aggregates | FileCheck %s
!int = !kgen.simd<1, index>
!bool = !kgen.simd<1, bool>
!ptr = !kgen.pointer
!inner = !kgen.struct<(!int, !int)>
!outer = !kgen.struct<(!bool, !inner)>

kgen.func @escape : (!ptr) -> ()

// The inner struct is only ever used whole, so it stays whole.
// CHECK-LABEL: @fields
// CHECK:       pop.stack_allocation {element = !kgen.simd<1, bool>}
// CHECK-NEXT:  %[[INNER:.*]] = pop.stack_allocation {element = !kgen.struct<
// CHECK:       %[[PART:.*]] = kgen.struct.extract %arg0[1]
// CHECK-NEXT:  pop.store %[[PART]], %[[INNER]]
// CHECK-NEXT:  pop.load %[[INNER]]
kgen.func @fields : (!outer) -> !inner {
^entry(%v: !outer):
  %x = pop.stack_allocation {element = !outer} : () -> !ptr
  pop.store %v, %x : (!outer, !ptr) -> ()
  %field = kgen.struct.address %x[1] {container = !outer} : !ptr -> !ptr
  %r = pop.load %field : (!ptr) -> !inner
  hlcf.return %r : !inner
}

// CHECK-LABEL: @elements
// CHECK-COUNT-2: pop.stack_allocation {element = !kgen.simd<1, index>}
// CHECK-NOT:   pop.offset
kgen.func @elements : (!int) -> () {
^entry(%v: !int):
  %1 = pop.constant 1 : !int
  %x = pop.stack_allocation {count = 2, element = !int} : () -> !ptr
  %second = pop.offset %x, %1 {element = !int} : (!ptr, !int) -> !ptr
  pop.store %v, %second : (!int, !ptr) -> ()
  hlcf.return
}

// The address of one field can reach its neighbours.
// CHECK-LABEL: @escaping_field
// CHECK:       kgen.struct.address
kgen.func @escaping_field : () -> () {
  %x = pop.stack_allocation {element = !inner} : () -> !ptr
  %field = kgen.struct.address %x[0] {container = !inner} : !ptr -> !ptr
  kgen.call @escape(%field) : (!ptr) -> ()
  hlcf.return
}
