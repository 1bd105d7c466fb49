// RUN: fervor-opt %s --elaborate='define=MODE=fast features=+avx2' | FileCheck %s

#no = #kgen.expr<list>
#zero = #kgen.expr<0 : index>
#always = #kgen.expr<1 : index>
#n = #kgen.expr<ref "n" : index>
#T = #kgen.expr<ref "T" : traits>
#address = #kgen.expr<pointer(index, _, #zero)>
!bool = !kgen.param<bool>
!index = !kgen.param<index>
!address = !kgen.param<#address>
!T = !kgen.param<pointer(#T, _, #zero)>
!Int = !kgen.param<struct "Int">
!text = !kgen.param<pointer(ui8, _, #zero)>
#Mixed = #kgen.expr<struct "Mixed">
module attributes {kgen.structs = {
  Int = {register, fields = [{value = #kgen.expr<index>}]},
  Mixed = {fields = [{flag = #kgen.expr<bool>}, {lanes = #kgen.expr<simd<4, f32>>}]}
}} {

kgen.generator @plus : (!Int, !Int) -> !Int attributes {parameters = #no, inline_level = #always, passing = array<i8: 0, 0>} {
^entry(%a: !Int, %b: !Int):
  %x = kgen.struct.extract %a[0] : !Int -> !index
  %y = kgen.struct.extract %b[0] : !Int -> !index
  %sum = pop.add %x, %y : (!index, !index) -> !index
  %0 = kgen.struct.create(%sum) : (!index) -> !Int
  hlcf.return %0 : !Int
}

// CHECK-LABEL: kgen.func @wrappers_vanish : (!kgen.simd<1, index>) -> !kgen.simd<1, index>
// CHECK-NEXT: ^bb0
// CHECK-NEXT: %[[SUM:.*]] = pop.add %arg0, %arg0
// CHECK-NEXT: hlcf.return %[[SUM]]
kgen.generator @wrappers_vanish : (!Int) -> !Int attributes {export, parameters = #no, inline_level = #zero, passing = array<i8: 0>} {
^entry(%a: !Int):
  %0 = kgen.param.call #kgen.expr<function "plus">(%a, %a) {passing = array<i8: 0, 0>} : (!Int, !Int) -> !Int
  hlcf.return %0 : !Int
}

kgen.generator @pick : (!bool) -> !index attributes {parameters = #kgen.expr<list(#n)>, inline_level = #always, passing = array<i8: 0>} {
^entry(%c: !bool):
  kgen.param.for #kgen.expr<ref "i" : index> in #kgen.expr<list(1 : index, 2 : index, 3 : index)> {
    %i = kgen.param.constant #kgen.expr<ref "i" : index> -> !index
    kgen.param.if #kgen.expr<op "pop.eq"(ref "i" : index, #n) : bool> { hlcf.return %i : !index } else { hlcf.yield }
    hlcf.if %c : !bool { hlcf.return %i : !index } else { hlcf.yield }
    hlcf.yield
  }
  hlcf.unreachable
}

// Unrolling stops at a return, and only a return from inside a region needs a block.
// CHECK-LABEL: kgen.func @early_returns
// CHECK-NEXT: ^bb0
// CHECK-NEXT: pop.constant 1
// CHECK-NEXT: hlcf.block [[LABEL:[0-9]+]]
// CHECK: hlcf.break [[LABEL]]
// CHECK: %[[TWO:.*]] = pop.constant 2
// CHECK-NEXT: hlcf.yield %[[TWO]]
kgen.generator @early_returns : (!bool) -> !index attributes {export, parameters = #no, inline_level = #zero, passing = array<i8: 0>} {
^entry(%c: !bool):
  %0 = kgen.param.call #kgen.expr<function "pick"(1 : index)>(%c) {passing = array<i8: 0>} : (!bool) -> !index
  %1 = kgen.param.call #kgen.expr<function "pick"(2 : index)>(%c) {passing = array<i8: 0>} : (!bool) -> !index
  hlcf.return %1 : !index
}

kgen.generator @identity : (!T, !T) -> () attributes {parameters = #kgen.expr<list(#T, ref "o" : struct "Origin"[1])>, inline_level = #zero, passing = array<i8: 1, 7>} {
^entry(%value: !T, %result: !T):
  kgen.copy %value, %result : !T, !T
  hlcf.return
}

// The caller saw a raising function that takes a value. Origins make no further instance.
// CHECK-LABEL: kgen.func @bridged
// CHECK: %[[SPILL:.*]] = pop.stack_allocation
// CHECK-NEXT: pop.store %arg0, %[[SPILL]]
// CHECK-NEXT: %[[RESULT:.*]] = kgen.call @[[IDENTITY:identity[.0-9a-f]+]](%[[SPILL]])
// CHECK-NEXT: pop.store %[[RESULT]], %arg1
// CHECK-NOT: hlcf.if
// CHECK: kgen.call @[[IDENTITY]](%arg1)
// CHECK: kgen.func @[[IDENTITY]] : (!kgen.pointer) -> !kgen.simd<1, index>
kgen.generator @bridged : (!index, !address) -> () attributes {export, parameters = #no, inline_level = #zero, passing = array<i8: 0, 2>} {
^entry(%value: !index, %slot: !address):
  %raised = kgen.param.call #kgen.expr<function "identity"(index, origin[1] : struct "Origin"[1])>(%value, %slot, %slot) {passing = array<i8: 0, 6, 7>} : (!index, !address, !address) -> !bool
  hlcf.if %raised : !bool { hlcf.unreachable } else { hlcf.yield }
  %0 = kgen.param.call #kgen.expr<function "identity"(index, origin[2] : struct "Origin"[1])>(%slot) {passing = array<i8: 1>} : (!address) -> !index
  hlcf.return
}

// CHECK-LABEL: kgen.func @pointer
// CHECK: %[[THUNK:.*]] = kgen.address_of @[[NAME:identity.thunk[.0-9a-f]+]]
// CHECK-NEXT: kgen.call_indirect %[[THUNK]](%arg0)
// CHECK: kgen.func @[[NAME]] : (!kgen.simd<1, index>) -> !kgen.simd<1, index>
// CHECK: kgen.call @[[IDENTITY]]
kgen.generator @pointer : (!index) -> !index attributes {export, parameters = #no, inline_level = #zero, passing = array<i8: 0>} {
^entry(%value: !index):
  %f = kgen.param.constant #kgen.expr<function "identity"(index, origin : struct "Origin"[1])> -> !kgen.param<function_type[1](list, list(input(index, _, _)), index, never, list)>
  %0 = kgen.call_indirect %f(%value) {passing = array<i8: 0>} : !kgen.param<function_type[1](list, list(input(index, _, _)), index, never, list)>, (!index) -> !index
  hlcf.return %0 : !index
}

kgen.generator @closure : () -> !index attributes {parameters = #kgen.expr<list(ref "x" : #address)>, inline_level = #zero, passing = array<i8>} {
  %x = kgen.param.constant #kgen.expr<ref "x" : #address> -> !address
  %0 = pop.load %x : (!address) -> !index
  hlcf.return %0 : !index
}

// CHECK-LABEL: kgen.func @captures
// CHECK: kgen.call @[[CLOSURE:closure[.0-9a-f]+]](%arg0)
// CHECK: kgen.func @[[CLOSURE]] : (!kgen.pointer)
// CHECK: pop.load %arg0
kgen.generator @captures : (!address) -> !index attributes {export, parameters = #no, inline_level = #zero, passing = array<i8: 2>} {
^entry(%x: !address):
  kgen.capture "x", %x : !address
  %0 = kgen.param.call #kgen.expr<function "closure"(capture "x" : #address)>() {passing = array<i8>} : () -> !index
  hlcf.return %0 : !index
}

// CHECK-LABEL: kgen.func @queries
// CHECK-NEXT: pop.constant 32
// CHECK-NEXT: pop.constant 16
// CHECK-NEXT: pop.constant true
// CHECK-NEXT: kgen.address_of @[[MODE:.*]] :
// CHECK: kgen.global @[[MODE]] {{.*}}bytes = "fast\00"
kgen.generator @queries : () -> () attributes {export, parameters = #no, inline_level = #zero, passing = array<i8>} {
  %0 = kgen.param.constant #kgen.expr<op "kgen.size_of"(#Mixed) : index> -> !index
  %1 = kgen.param.constant #kgen.expr<op "kgen.field_offset"(#Mixed, 1 : index) : index> -> !index
  %2 = kgen.param.constant #kgen.expr<op "kgen.target.has_feature"(string "avx2") : bool> -> !bool
  %3 = kgen.param.constant #kgen.expr<op "kgen.string.address"(op "kgen.define"(string "MODE") : opaque "string") : pointer(ui8, _, #zero)> -> !text
  hlcf.return
}

// CHECK-LABEL: kgen.func @foreign
// CHECK: pop.external_call %{{.*}}, %{{.*}} {name = "report"} : (!kgen.simd<1, index>, !kgen.simd<1, f32>) -> ()
kgen.generator @foreign : (!address) -> () attributes {export, parameters = #no, inline_level = #zero, passing = array<i8: 0>} {
^entry(%pack: !address):
  %0 = pop.external_call %pack {name = #kgen.expr<string "report">, pack = #kgen.expr<list(struct "Int", f32)>} : (!address) -> !kgen.param<none>
  hlcf.return
}
}
