// RUN: fervor-opt %s --split-input-file --verify-diagnostics

// expected-error @below {{malformed 'pointer': it has the wrong number of operands}}
#a = #kgen.expr<pointer(index)>
// -----
// expected-error @below {{malformed 'ref': it has no name}}
#a = #kgen.expr<ref : index>
// -----
// expected-error @below {{malformed 'lanes': its bytes do not fill its type}}
#a = #kgen.expr<lanes "abc" : simd<4, ui8>>
// -----
// expected-error @below {{its type is not a known SIMD type}}
#a = #kgen.expr<1 : none>
// -----
// expected-error @below {{it is not a fraction}}
#a = #kgen.expr<float_literal "1/0">
// -----
// expected-error @below {{it needs lists of inputs}}
#a = #kgen.expr<function_type(_, _, none, never, _)>
// -----
// expected-error @below {{malformed 'origin': its class is unknown}}
#a = #kgen.expr<origin[3]>
// -----
// expected-error @below {{malformed 'input': its convention, binding or kind of variadic is unknown}}
#a = #kgen.expr<input "a"[5](index, _, _)>
// -----
// expected-error @below {{unknown kind of expression 'thing'}}
#a = #kgen.expr<thing>
// -----
// expected-error @below {{a SIMD type has from 1 to 32768 lanes}}
!a = !kgen.simd<0, f32>
// -----
// expected-error @below {{an alignment must be a power of two}}
!a = !kgen.struct<() align 3>
// -----
// expected-error @below {{needs one 'passing' for each argument}}
kgen.func @f : (!kgen.pointer) -> () attributes {passing = array<i8>}
// -----
kgen.func @f : () -> () {
  // expected-error @below {{which is not a function}}
  kgen.call @g() : () -> ()
  hlcf.return
}
// -----
kgen.func @f : (!kgen.struct<(!kgen.pointer)>) -> () {
^entry(%pair: !kgen.struct<(!kgen.pointer)>):
  // expected-error @below {{finds no field 1}}
  %0 = kgen.struct.extract %pair[1] : !kgen.struct<(!kgen.pointer)> -> !kgen.pointer
  hlcf.return
}
