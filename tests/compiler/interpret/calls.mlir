// RUN: fervor-opt %s --elaborate | FileCheck %s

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
!Box = !kgen.param<struct "Box">
!text = !kgen.param<pointer(ui8, _, #zero)>
!double = !kgen.param<f64>
module attributes {kgen.structs = {Box = {register, fields = [{data = #address}, {size = #kgen.expr<index>}]}}} {

kgen.generator @triangle : (!index) -> !index attributes {parameters = #no, inline_level = #zero, passing = array<i8: 0>} {
^entry(%n: !index):
  %one = kgen.param.constant #kgen.expr<1 : index> -> !index
  %done = pop.le %n, %one : (!index, !index) -> !bool
  hlcf.if %done : !bool { hlcf.return %n : !index } else { hlcf.yield }
  %less = pop.sub %n, %one : (!index, !index) -> !index
  %rest = kgen.param.call #kgen.expr<function "triangle">(%less) {passing = array<i8: 0>} : (!index) -> !index
  %sum = pop.add %n, %rest : (!index, !index) -> !index
  hlcf.return %sum : !index
}

// The carried values trade places in each round.
kgen.generator @gcd : (!index, !index) -> !index attributes {parameters = #no, inline_level = #zero, passing = array<i8: 0, 0>} {
^entry(%x: !index, %y: !index):
  %zero = kgen.param.constant #zero -> !index
  %0 = hlcf.loop 0 (%x, %y : !index, !index) -> !index {
  ^round(%b: !index, %a: !index):
    %done = pop.eq %b, %zero : (!index, !index) -> !bool
    hlcf.if %done : !bool { hlcf.break 0 %a : !index } else { hlcf.yield }
    %rest = pop.rem %a, %b : (!index, !index) -> !index
    hlcf.continue 0 %rest, %b : !index, !index
  }
  hlcf.return %0 : !index
}

kgen.generator @library : (!text) -> !index attributes {parameters = #no, inline_level = #zero, passing = array<i8: 0>} {
^entry(%text: !text):
  %length = pop.external_call %text {name = "strlen"} : (!text) -> !index
  %base = pop.cast %length : (!index) -> !double
  %power = pop.external_call %base, %base {name = "pow"} : (!double, !double) -> !double
  %whole = pop.cast %power : (!double) -> !index
  %0 = pop.llvm_intrinsic %whole, %length {name = "llvm.sadd.sat"} : (!index, !index) -> !index
  hlcf.return %0 : !index
}

// A function that runs only at compile time is not emitted.
// CHECK-NOT: @triangle
// CHECK-LABEL: kgen.func @numbers
// CHECK-NEXT: pop.constant 1250025000
// CHECK-NEXT: pop.constant 6
// CHECK-NEXT: pop.constant 30
// CHECK-NOT: @triangle
kgen.generator @numbers : () -> () attributes {export, parameters = #no, inline_level = #zero, passing = array<i8>} {
  %0 = kgen.param.constant #kgen.expr<call(function "triangle", 50000 : index) : index> -> !index
  %1 = kgen.param.constant #kgen.expr<call(function "gcd", 48 : index, 18 : index) : index> -> !index
  %2 = kgen.param.constant #kgen.expr<call(function "library", string_address "abc" : pointer(ui8, _, #zero)) : index> -> !index
  hlcf.return
}

// Its pointer makes a trip through an integer, and points into the middle of the allocation.
kgen.generator @box : (!index) -> !Box attributes {parameters = #no, inline_level = #zero, passing = array<i8: 0>} {
^entry(%value: !index):
  %eight = kgen.param.constant #kgen.expr<8 : index> -> !index
  %size = kgen.param.constant #kgen.expr<16 : index> -> !index
  %start = pop.alloc %size, %eight : (!index, !index) -> !address
  %bits = pop.pointer.to_index %start : (!address) -> !index
  %moved = pop.add %bits, %eight : (!index, !index) -> !index
  %data = pop.pointer.from_index %moved : (!index) -> !address
  pop.store %value, %data : (!index, !address) -> ()
  %0 = kgen.struct.create(%data, %size) : (!address, !index) -> !Box
  hlcf.return %0 : !Box
}

kgen.generator @contents : (!Box) -> !address attributes {parameters = #no, inline_level = #zero, passing = array<i8: 0>} {
^entry(%box: !Box):
  %0 = kgen.struct.extract %box[0] : !Box -> !address
  hlcf.return %0 : !address
}

// CHECK-LABEL: kgen.func @heap
// CHECK-NEXT: pop.constant 16
// CHECK-NEXT: pop.constant 65
// CHECK: %[[MEMORY:.*]] = pop.alloc
// CHECK-NEXT: %[[DATA:.*]] = kgen.address_of @[[BYTES:.*]] :
// CHECK-NEXT: pop.memcpy %[[MEMORY]], %[[DATA]]
// CHECK: %[[INSIDE:.*]] = pop.offset %[[MEMORY]]
// CHECK-NEXT: pop.store %[[INSIDE]]
// CHECK: kgen.global @[[BYTES]] {{.*}}"\00\00\00\00\00\00\00\00A\00
kgen.generator @heap : () -> !Box attributes {export, parameters = #no, inline_level = #zero, passing = array<i8>} {
  %0 = kgen.param.constant #kgen.expr<field[1](call(function "box", 65 : index) : struct "Box") : index> -> !index
  %1 = kgen.param.constant #kgen.expr<call[1](function "contents", call(function "box", 65 : index) : struct "Box") : index> -> !index
  %2 = kgen.param.constant #kgen.expr<call(function "box", 65 : index) : struct "Box"> -> !Box
  hlcf.return %2 : !Box
}

kgen.generator @count_down : (!address, !address, !address) -> !bool attributes {parameters = #no, inline_level = #zero, passing = array<i8: 2, 6, 7>} {
^entry(%self: !address, %error: !address, %result: !address):
  %one = kgen.param.constant #kgen.expr<1 : index> -> !index
  %left = pop.load %self : (!address) -> !index
  %less = pop.sub %left, %one : (!index, !index) -> !index
  pop.store %less, %self : (!index, !address) -> ()
  pop.store %left, %result : (!index, !address) -> ()
  %raises = pop.lt %left, %one : (!index, !index) -> !bool
  hlcf.return %raises : !bool
}

// CHECK-LABEL: kgen.func @iteration
// CHECK-NEXT: pop.constant 2
// CHECK-NEXT: pop.constant 1
// CHECK-NEXT: hlcf.return
kgen.generator @iteration : () -> () attributes {export, parameters = #no, inline_level = #zero, passing = array<i8>} {
  kgen.param.for #n in #kgen.expr<iterate(2 : index, function "count_down") : list_type(index)> {
    %0 = kgen.param.constant #n -> !index
    hlcf.yield
  }
  hlcf.return
}
}
