// RUN: fervor-opt %s | fervor-opt | FileCheck %s
// RUN: fervor-opt %s --emit-bytecode | fervor-opt | FileCheck %s

// CHECK: pop.constant -128 : !kgen.simd<1, si8>
%0 = pop.constant -128 : !kgen.simd<1, si8>
// CHECK: pop.constant 18446744073709551615 : !kgen.simd<1, ui64>
%1 = pop.constant 0xFFFFFFFFFFFFFFFF : !kgen.simd<1, ui64>
// CHECK: pop.constant [true, false] : !kgen.simd<2, bool>
%2 = pop.constant [true, false] : !kgen.simd<2, bool>
// CHECK: pop.constant 7 : !kgen.simd<4, si256>
%3 = pop.constant [7, 7, 7, 7] : !kgen.simd<4, si256>
// CHECK: pop.constant [1.0, -0.0, 0.100000001, bits 0x7FC00000] : !kgen.simd<4, f32>
%4 = pop.constant [1, -0.0, 0.1, bits 0x7FC00000] : !kgen.simd<4, f32>
// CHECK: pop.constant 1.0E+22 : !kgen.simd<1, f64>
%5 = pop.constant 1.0e22 : !kgen.simd<1, f64>
