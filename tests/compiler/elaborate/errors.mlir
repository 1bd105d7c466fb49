// RUN: not fervor-opt %s --elaborate=max-instantiation-depth=50 2>&1 | FileCheck %s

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
module attributes {kgen.structs = {Node = {fields = [{next = #kgen.expr<struct "Node">}]}}} {

// CHECK: errors.mlir:[[@LINE+3]]:3: error: comptime assert failed: too large
// CHECK: errors.mlir:[[@LINE+6]]:3: note: 'check[5]' is instantiated here
kgen.generator @check : () -> () attributes {parameters = #kgen.expr<list(#n)>, inline_level = #always, passing = array<i8>} {
  kgen.param.assert #kgen.expr<op "pop.lt"(#n, 5 : index) : bool>, #kgen.expr<string "too large">
  hlcf.return
}
kgen.generator @assertion : () -> () attributes {export, parameters = #no, inline_level = #zero, passing = array<i8>} {
  kgen.param.call #kgen.expr<function "check"(5 : index)>() {passing = array<i8>} : () -> ()
  hlcf.return
}

// CHECK: error: 'Node' contains itself
kgen.generator @infinite : (!index) -> () attributes {export, parameters = #no, inline_level = #zero, passing = array<i8: 0>} {
^entry(%x: !index):
  %0 = kgen.undef : !kgen.param<struct "Node">
  hlcf.return
}

// CHECK: error: a SIMD length must be a power of two from 1 to 32768, not 3
kgen.generator @lanes : (!index) -> () attributes {export, parameters = #no, inline_level = #zero, passing = array<i8: 0>} {
^entry(%x: !index):
  %0 = kgen.undef : !kgen.param<simd<3, f32>>
  hlcf.return
}

// CHECK: error: type {{.*}} is too large
kgen.generator @huge : (!index) -> () attributes {export, parameters = #no, inline_level = #zero, passing = array<i8: 0>} {
^entry(%x: !index):
  %0 = kgen.undef : !kgen.param<array(4611686018427387904 : index, index)>
  hlcf.return
}

// CHECK: error: cannot rebind 'index' to 'si64'
kgen.generator @rebind : (!index) -> () attributes {export, parameters = #no, inline_level = #zero, passing = array<i8: 0>} {
^entry(%x: !index):
  %0 = kgen.rebind %x : !index to !kgen.param<si64>
  hlcf.return
}

// CHECK: error: 'pop.sqrt' op needs a floating-point dtype
kgen.generator @dtype : (!index) -> () attributes {export, parameters = #no, inline_level = #zero, passing = array<i8: 0>} {
^entry(%x: !index):
  %0 = pop.sqrt %x : (!index) -> !index
  hlcf.return
}

// CHECK: error: 'pop.load' needs a pointer as its operand 1
kgen.generator @not_a_pointer : (!index) -> () attributes {export, parameters = #no, inline_level = #zero, passing = array<i8: 0>} {
^entry(%x: !index):
  %0 = pop.load %x : (!index) -> !index
  hlcf.return
}

// CHECK: error: index 2 is out of bounds for 1 compile-time elements
kgen.generator @element : (!index) -> () attributes {export, parameters = #no, inline_level = #zero, passing = array<i8: 0>} {
^entry(%x: !index):
  %0 = kgen.param.constant #kgen.expr<element(list(#zero), 2 : index) : index> -> !index
  hlcf.return
}

// CHECK: error: 'cycle' cannot run at compile time while its own body is waiting
kgen.generator @cycle : (!index) -> () attributes {export, parameters = #no, inline_level = #zero, passing = array<i8: 0>} {
^entry(%x: !index):
  %0 = kgen.param.constant #kgen.expr<call(function "cycle", #zero) : index> -> !index
  hlcf.return
}

kgen.generator @grow : () -> () attributes {parameters = #kgen.expr<list(#T)>, inline_level = #zero, passing = array<i8>} {
  kgen.param.call #kgen.expr<function "grow"(struct "Two"(#T, #T))>() {passing = array<i8>} : () -> ()
  hlcf.return
}

// CHECK: error: instantiating 'grow[...]' passes the instantiation depth limit of 50; {{.*}} --max-instantiation-depth
kgen.generator @runaway : (!index) -> () attributes {export, parameters = #no, inline_level = #zero, passing = array<i8: 0>} {
^entry(%x: !index):
  kgen.param.call #kgen.expr<function "grow"(index)>() {passing = array<i8>} : () -> ()
  hlcf.return
}
}
