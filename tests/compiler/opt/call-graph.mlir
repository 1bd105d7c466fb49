// RUN: fervor-opt %s --inline-tiny-functions --remove-dead-symbols \
// RUN:   | FileCheck %s --implicit-check-not=@tiny --implicit-check-not=@unused
!int = !kgen.simd<1, index>
!bool = !kgen.simd<1, bool>
!ptr = !kgen.pointer

kgen.func @tiny : (!int) -> !int {
^entry(%x: !int):
  %r = pop.neg %x : (!int) -> !int
  hlcf.return %r : !int
}
kgen.global @unused {size = 8, alignment = 8}

// CHECK: kgen.global @table
// CHECK: kgen.func @in_table
kgen.global @table {size = 8, alignment = 8, pointer_offsets = array<i64: 0>,
                    pointer_targets = [@in_table]}
kgen.func @in_table : () -> () { hlcf.return }

// CHECK: kgen.func @never
kgen.func @never : (!ptr) -> () attributes {inline_level = 3} {
^entry(%p: !ptr):
  hlcf.return
}

// CHECK:      kgen.func @recursive
// CHECK:        pop.neg
// CHECK-NEXT:   kgen.address_of @table
// CHECK-NEXT:   kgen.call @never
// CHECK-NEXT:   kgen.call @recursive
kgen.func @recursive : (!int) -> () attributes {exported} {
^entry(%x: !int):
  %y = kgen.call @tiny(%x) : (!int) -> !int
  %table = kgen.address_of @table : !ptr
  kgen.call @never(%table) : (!ptr) -> ()
  kgen.call @recursive(%y) : (!int) -> ()
  hlcf.return
}
