// RUN: fervor-opt %s | fervor-opt | FileCheck %s
// RUN: fervor-opt %s --emit-bytecode | fervor-opt | FileCheck %s

// A large node is printed once, under an alias.
// CHECK: #[[BIG:.*]] = #kgen.expr<struct "Pair"(struct "Pair"(
// CHECK: module attributes
#a = #kgen.expr<struct "Pair"(index, index)>
#b = #kgen.expr<struct "Pair"(#a, #a)>
#c = #kgen.expr<struct "Pair"(#b, #b)>
#d = #kgen.expr<struct "Pair"(#c, #c)>
module attributes {
  // CHECK-SAME: test.a = [#kgen.expr<-3 : si8>, #kgen.expr<true>, #kgen.expr<_>, #kgen.expr<never>, #kgen.expr<simd<4, bf16>>]
  test.a = [#kgen.expr<-3 : si8>, #kgen.expr<true>, #kgen.expr<_>, #kgen.expr<never>, #kgen.expr<simd<4, bf16>>],
  // CHECK-SAME: test.b = #kgen.expr<op "pop.add"(ref "n" : index, 1 : index) : index>
  test.b = #kgen.expr<op "pop.add"(ref "n" : index, 1 : index) : index>,
  // CHECK-SAME: test.c = #kgen.expr<lanes "\00\FF" : simd<2, ui8>>
  test.c = #kgen.expr<lanes "\00\FF" : simd<2, ui8>>,
  // CHECK-SAME: test.d = #kgen.expr<string_address "a\0A"[1] : pointer(ui8, _, 0 : index)>
  test.d = #kgen.expr<string_address "a\n"[1] : pointer(ui8, _, 0 : index)>,
  // CHECK-SAME: test.e = [#[[BIG]], !kgen.param<#[[BIG]]>]
  test.e = [#d, !kgen.param<#d>],
  // CHECK-SAME: test.f = !kgen.struct<(!kgen.pointer<3>, !kgen.array<2, !kgen.simd<1, index>>, !kgen.union<16, 8>, !kgen.struct<()>) align 64>
  test.f = !kgen.struct<(!kgen.pointer<3>, !kgen.array<2, !kgen.simd<1, index>>, !kgen.union<16, 8>, !kgen.struct<()>) align 64>
} {
  // CHECK: kgen.generator @constant : () -> !kgen.param<index>
  // CHECK-NEXT: kgen.param.constant #kgen.expr<ref "n" : index> -> !kgen.param<index>
  kgen.generator @constant : () -> !kgen.param<index> attributes {parameters = #kgen.expr<list(ref "n" : index)>, passing = array<i8>, inline_level = #kgen.expr<0 : index>} {
    %0 = kgen.param.constant #kgen.expr<ref "n" : index> -> !kgen.param<index>
    hlcf.return %0 : !kgen.param<index>
  }
}
