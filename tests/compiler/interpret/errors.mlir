// Each run calls the function whose name replaces FAULT.
// DEFINE: %{fault} = none
// DEFINE: %{run} = sed 's/FAULT/%{fault}/' %s | not fervor-opt --elaborate='max-comptime-steps=100000 max-comptime-depth=100 max-comptime-memory=100000' 2>&1 | FileCheck %s --check-prefix=%{fault}
// REDEFINE: %{fault} = outside
// RUN: %{run}
// REDEFINE: %{fault} = freed
// RUN: %{run}
// REDEFINE: %{fault} = twice
// RUN: %{run}
// REDEFINE: %{fault} = trap
// RUN: %{run}
// REDEFINE: %{fault} = foreign
// RUN: %{run}
// REDEFINE: %{fault} = endless
// RUN: %{run}
// REDEFINE: %{fault} = deep
// RUN: %{run}
// REDEFINE: %{fault} = greedy
// RUN: %{run}

#no = #kgen.expr<list>
#zero = #kgen.expr<0 : index>
!index = !kgen.param<index>
!address = !kgen.param<pointer(index, _, #zero)>

kgen.generator @main : () -> () attributes {export, parameters = #no, inline_level = #zero, passing = array<i8>} {
  %0 = kgen.param.constant #kgen.expr<call(function "outer", 8 : index) : index> -> !index
  hlcf.return
}

kgen.generator @outer : (!index) -> !index attributes {parameters = #no, inline_level = #zero, passing = array<i8: 0>} {
^entry(%x: !index):
  %0 = kgen.param.call #kgen.expr<function "FAULT">(%x) {passing = array<i8: 0>} : (!index) -> !index
  hlcf.return %0 : !index
}

// outside: error: at compile time: out of bounds read: 8 bytes at offset 64 of an allocation of 8 bytes
// outside: note: in the compile-time call of 'outside' here
// outside: note: in the compile-time call of 'outer' here
kgen.generator @outside : (!index) -> !index attributes {parameters = #no, inline_level = #zero, passing = array<i8: 0>} {
^entry(%x: !index):
  %memory = pop.alloc %x, %x : (!index, !index) -> !address
  %beyond = pop.offset %memory, %x : (!address, !index) -> !address
  %0 = pop.load %beyond : (!address) -> !index
  hlcf.return %x : !index
}

// freed: error: at compile time: use after free: write
kgen.generator @freed : (!index) -> !index attributes {parameters = #no, inline_level = #zero, passing = array<i8: 0>} {
^entry(%x: !index):
  %memory = pop.alloc %x, %x : (!index, !index) -> !address
  pop.free %memory : (!address) -> ()
  pop.store %x, %memory : (!index, !address) -> ()
  hlcf.return %x : !index
}

// twice: error: at compile time: freeing memory twice
kgen.generator @twice : (!index) -> !index attributes {parameters = #no, inline_level = #zero, passing = array<i8: 0>} {
^entry(%x: !index):
  %memory = pop.alloc %x, %x : (!index, !index) -> !address
  pop.free %memory : (!address) -> ()
  pop.free %memory : (!address) -> ()
  hlcf.return %x : !index
}

// trap: error: compile-time evaluation aborted: gave up
kgen.generator @trap : (!index) -> !index attributes {parameters = #no, inline_level = #zero, passing = array<i8: 0>} {
^entry(%x: !index):
  %text = kgen.param.constant #kgen.expr<string_address "gave up!"> -> !address
  pop.trap %text, %x : (!address, !index) -> ()
  hlcf.return %x : !index
}

// foreign: error: cannot call the external function 'getpid' at compile time
kgen.generator @foreign : (!index) -> !index attributes {parameters = #no, inline_level = #zero, passing = array<i8: 0>} {
^entry(%x: !index):
  %0 = pop.external_call {name = "getpid"} : () -> !index
  hlcf.return %x : !index
}

// endless: error: {{.*}} more than 100000 steps; use --max-comptime-steps
kgen.generator @endless : (!index) -> !index attributes {parameters = #no, inline_level = #zero, passing = array<i8: 0>} {
^entry(%x: !index):
  hlcf.loop 0 { hlcf.continue 0 }
  hlcf.return %x : !index
}

// deep: error: {{.*}} more than 100 calls; use --max-comptime-depth
// deep: note: 84 calls in the middle of the stack are not shown
kgen.generator @deep : (!index) -> !index attributes {parameters = #no, inline_level = #zero, passing = array<i8: 0>} {
^entry(%x: !index):
  %0 = kgen.param.call #kgen.expr<function "deep">(%x) {passing = array<i8: 0>} : (!index) -> !index
  hlcf.return %x : !index
}

// greedy: error: {{.*}} more than 100000 bytes of memory; use --max-comptime-memory
kgen.generator @greedy : (!index) -> !index attributes {parameters = #no, inline_level = #zero, passing = array<i8: 0>} {
^entry(%x: !index):
  hlcf.loop 0 {
    %memory = pop.alloc %x, %x : (!index, !index) -> !address
    hlcf.continue 0
  }
  hlcf.return %x : !index
}
