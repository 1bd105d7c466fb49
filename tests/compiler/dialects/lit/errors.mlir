// RUN: fervor-opt %s --split-input-file --verify-diagnostics

// expected-error@+1 {{must give a reference}}
%0 = lit.var "x" : !kgen.param<index>

// -----
// expected-error@+1 {{needs a 'passing' for each argument}}
lit.call #kgen.expr<function "f">() {passing = array<i8: 0>} : () -> ()

// -----
%0 = kgen.undef : !kgen.param<pointer(index, _, 0 : index)>
// expected-error@+1 {{needs an 'except' region if, and only if, it has an error slot}}
lit.call #kgen.expr<function "f">(%0) {passing = array<i8: 6>}
    : (!kgen.param<pointer(index, _, 0 : index)>) -> ()
