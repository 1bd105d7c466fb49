// RUN: fervor-opt %s --split-input-file --verify-diagnostics

// expected-error@+1 {{a lane does not fit}}
%0 = pop.constant 128 : !kgen.simd<1, si8>

// -----
// expected-error@+1 {{expected 1 or 4 lanes}}
%0 = pop.constant [1, 2] : !kgen.simd<4, si8>

// -----
%0 = pop.constant 1 : !kgen.simd<2, si8>
// expected-error@+1 {{needs operands and a result of one type}}
%1 = pop.add %0, %0 : (!kgen.simd<2, si8>, !kgen.simd<2, si8>) -> !kgen.simd<2, ui8>

// -----
%0 = pop.constant 1 : !kgen.simd<2, si8>
// expected-error@+1 {{gives a bool for each lane}}
%1 = pop.lt %0, %0 : (!kgen.simd<2, si8>, !kgen.simd<2, si8>) -> !kgen.simd<1, bool>

// -----
%0 = pop.constant 1 : !kgen.simd<1, si8>
// expected-error@+1 {{needs a floating-point dtype}}
%1 = pop.sqrt %0 : (!kgen.simd<1, si8>) -> !kgen.simd<1, si8>

// -----
%0 = pop.constant true : !kgen.simd<8, bool>
// expected-error@+1 {{keeps the number of bits}}
%1 = pop.bitcast %0 : (!kgen.simd<8, bool>) -> !kgen.simd<1, ui64>

// -----
%0 = pop.constant 1 : !kgen.simd<1, si8>
// expected-error@+1 {{picks lane 2 of 2}}
%1 = pop.simd.shuffle %0, %0 {mask = array<i64: 2>}
    : (!kgen.simd<1, si8>, !kgen.simd<1, si8>) -> !kgen.simd<1, si8>

// -----
%0 = kgen.undef : !kgen.pointer
// expected-error@+1 {{needs SIMD values}}
%1 = pop.neg %0 : (!kgen.pointer) -> !kgen.pointer
