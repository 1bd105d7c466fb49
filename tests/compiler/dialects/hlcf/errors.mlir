// RUN: fervor-opt %s --split-input-file --verify-diagnostics

hlcf.block 0 {
  // expected-error@+1 {{is in no block or loop with the label 1}}
  hlcf.break 1
}

// -----
hlcf.loop 0 {
  hlcf.block 0 {
    // expected-error@+1 {{is in no loop with the label 0}}
    hlcf.continue 0
  }
  hlcf.break 0
}

// -----
hlcf.loop 0 {
  // expected-error@+1 {{must end a region of an 'if', a 'block' or a 'for'}}
  hlcf.yield
}

// -----
%0 = hlcf.block 0 -> !kgen.pointer {
  // expected-error@+1 {{has values of types (), but ('!kgen.pointer') are expected}}
  hlcf.yield
}

// -----
%0 = kgen.undef : !kgen.simd<2, bool>
// expected-error@+1 {{needs a scalar bool as its condition}}
hlcf.if %0 : !kgen.simd<2, bool> { hlcf.yield } else { hlcf.yield }

// -----
%0 = kgen.undef : !kgen.simd<1, index>
// expected-error@+1 {{needs a step other than 0}}
hlcf.for %0 to %0 step 0 : !kgen.simd<1, index>, !kgen.simd<1, index> { hlcf.yield }

// -----
kgen.func @f : () -> !kgen.pointer {
  // expected-error@+1 {{has values of types ()}}
  hlcf.return
}
