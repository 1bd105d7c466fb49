// RUN: fervor-opt %s --lower-to-llvm | FileCheck %s
!int = !kgen.simd<1, index>
!bool = !kgen.simd<1, bool>
!ptr = !kgen.pointer
!mask = !kgen.simd<4, bool>
!record = !kgen.struct<(!mask, !int)>

// CHECK:      llvm.func internal @local.may_raise(
// CHECK-SAME:   %arg0: !llvm.ptr {llvm.align = 8 : i64, llvm.dereferenceable = 16 : i64, llvm.nonnull},
// CHECK-SAME:   %arg1: !llvm.ptr {{{.*}}llvm.noalias
// CHECK-SAME:   no_unwind
// CHECK:        llvm.load %arg0 {alignment = 8 : i64} : !llvm.ptr -> vector<4xi8>
// CHECK:        llvm.trunc {{.*}} to vector<4xi1>
// CHECK:        llvm.mlir.constant(8 : i64)
// CHECK:        llvm.zext {{.*}} to vector<4xi8>
kgen.func @may_raise : (!ptr, !ptr) -> !bool
    attributes {passing = array<i8: 1, 6>, pointees = [!record, !record]} {
^entry(%source: !ptr, %error: !ptr):
  %value = pop.load %source : (!ptr) -> !record
  pop.store %value, %error : (!record, !ptr) -> ()
  %true = pop.constant true : !bool
  hlcf.return %true : !bool
}

// CHECK-LABEL: llvm.func @caller
// CHECK:         llvm.cond_br %{{.*}} weights([1, 2000])
kgen.func @caller : (!ptr, !ptr) -> () attributes {exported} {
^entry(%a: !ptr, %b: !ptr):
  %raised = kgen.call @may_raise(%a, %b) : (!ptr, !ptr) -> !bool
  hlcf.if %raised : !bool { hlcf.return } else { hlcf.yield }
  hlcf.return
}

// CHECK-LABEL: llvm.func @large_copy
// CHECK-NOT:     llvm.load
// CHECK:         llvm.intr.memmove
kgen.func @large_copy : (!ptr, !ptr) -> () attributes {exported} {
^entry(%a: !ptr, %b: !ptr):
  %all = pop.load %a : (!ptr) -> !kgen.array<1000, !record>
  pop.store %all, %b : (!kgen.array<1000, !record>, !ptr) -> ()
  hlcf.return
}

// CHECK-LABEL: llvm.func @allocations
// CHECK:         llvm.call @malloc
// CHECK:         llvm.call @aligned_alloc
kgen.func @allocations : (!int) -> () attributes {exported} {
^entry(%n: !int):
  %16 = pop.constant 16 : !int
  %64 = pop.constant 64 : !int
  %a = pop.alloc %n, %16 : (!int, !int) -> !ptr
  %b = pop.alloc %n, %64 : (!int, !int) -> !ptr
  hlcf.return
}
