// RUN: fervor-opt %s --lower-to-llvm | FileCheck %s --check-prefix=X86
// RUN: fervor-opt %s --lower-to-llvm=triple=aarch64-linux-gnu | FileCheck %s --check-prefix=ARM
!f32 = !kgen.simd<1, f32>
!i8 = !kgen.simd<1, si8>
!floats = !kgen.struct<(!f32, !f32, !f32)>
!mixed = !kgen.struct<(!kgen.simd<1, f64>, !i8)>
!large = !kgen.struct<(!kgen.array<3, !kgen.pointer>)>

// X86: @wrapped(i8 {llvm.signext}) -> (i1 {llvm.zeroext})
// ARM: @wrapped(i8
kgen.func @wrapped : (!kgen.struct<(!i8)>, !kgen.struct<()>) -> !kgen.simd<1, bool> attributes {c_abi}

// X86: @small(!llvm.struct<(f64, f64)>) -> !llvm.struct<(f64, i64)>
// ARM: @small(!llvm.array<3 x f32>) -> !llvm.array<2 x i64>
kgen.func @small : (!floats) -> !mixed attributes {c_abi}

// X86: @large(!llvm.ptr {{{.*}}llvm.sret{{.*}}}, !llvm.ptr {{{.*}}llvm.byval = !llvm.array<24 x i8>})
// ARM: @large(!llvm.ptr {{{.*}}llvm.sret{{.*}}}, !llvm.ptr) attributes
kgen.func @large : (!large) -> !large attributes {c_abi}
