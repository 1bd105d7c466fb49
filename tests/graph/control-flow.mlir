// RUN: split-file %s %t
// RUN: fervor compile %t/loop.mlir --verify-ir --emit plan -o - | FileCheck %s --check-prefix=LOOP
// RUN: fervor compile %t/update.mlir --verify-ir --emit plan -o - | FileCheck %s --check-prefix=UPDATE
// RUN: not fervor compile %t/later.mlir -o %t/plan 2>&1 | FileCheck %s --check-prefix=LATER
// RUN: not fervor compile %t/types.mlir -o %t/plan 2>&1 | FileCheck %s --check-prefix=TYPES
// RUN: not fervor compile %t/twice.mlir -o %t/plan 2>&1 | FileCheck %s --check-prefix=TWICE
// RUN: not fervor compile %t/library.mlir -o %t/plan 2>&1 | FileCheck %s --check-prefix=LIBRARY

// The matrix needs two buffers. The vector is saved, and then updated in place.
// LOOP:      plan.routine [s0]
// LOOP:        plan.loop times <s0> swapped(%{{[^,]*}}, %{{[^,]*}}) [16384] stepped(%{{.*}}) [16, 16]
// LOOP:          plan.copy %[[SUM:[^ ]*]] to
// LOOP-NEXT:     plan.launch @code_0
// LOOP-NEXT:     plan.inline(%[[SUM]], %{{[^,]*}}, %[[SUM]])
// LOOP:      plan.program
// LOOP:        plan.launch @routine_0
// LOOP-NEXT:   plan.output
//--- loop.mlir
rmo.graph @step {
  %matrix = rmo.input <[64, 64], f32>
  %sum = rmo.input <[4], f32>
  %x = rmo.input <[4], f32>
  %0 = rmo.matmul %matrix, %matrix
  %1 = rmo.apply add(%sum, %x)
  rmo.output %0, %1, %sum
}
rmo.graph {
  %0 = rmo.input <[64, 64], f32>
  %1 = rmo.input <[4], f32>
  %2 = rmo.input <[s0, 4], f32>
  %3:3 = rmo.loop @step(%0, %1, %2) shared 0 carried 2 times <s0>
      -> [<[64, 64], f32>, <[4], f32>, <[s0, 4], f32>]
  rmo.output %3#0, %3#1, %3#2
}

// No input is offered before a launch that can fail, if it is read again, or if it is transposed.
// UPDATE:      plan.result <4 * s0>{{$}}
// UPDATE:      plan.result <32>{{$}}
// UPDATE:      plan.result <4 * s1 * s1> over %2{{$}}
// UPDATE:      plan.result <4 * s1 * s1> over %4{{$}}
//--- update.mlir
rmo.graph {
  %early = rmo.input <[s0], f32>
  %at = rmo.input <[8], si32>
  %a = rmo.input <[s1, s1], f32>
  %b = rmo.input <[s1, s1], f32>
  %c = rmo.input <[s1, s1], f32>
  %0 = rmo.apply exp(%early)
  %1 = rmo.gather %0, %at along 0 batch 0
  %2 = rmo.apply add(%a, %b)
  %3 = rmo.transpose %b [1, 0]
  %4 = rmo.apply mul(%3, %c)
  rmo.output %0, %1, %2, %4
}

// LATER: error: a body must be a graph that comes before its use
//--- later.mlir
rmo.graph @self {
  %0 = rmo.input <[], si32>
  %1 = rmo.branch %0 of [@self](%0) -> [<[], si32>]
  rmo.output %1
}
rmo.graph {
  %0 = rmo.input <[], si32>
  rmo.output %0
}

// TYPES: error: the body takes (int32[2]), but gets (int32[])
//--- types.mlir
rmo.graph @body {
  %0 = rmo.input <[2], si32>
  rmo.output %0
}
rmo.graph {
  %0 = rmo.input <[], si32>
  %1 = rmo.branch %0 of [@body](%0) -> [<[2], si32>]
  rmo.output %1
}

// TWICE: error: a graph can be the body of only one operation
//--- twice.mlir
rmo.graph @body {
  %0 = rmo.input <[], si32>
  rmo.output %0
}
rmo.graph {
  %0 = rmo.input <[], si32>
  %1 = rmo.branch %0 of [@body, @body](%0) -> [<[], si32>]
  rmo.output %1
}

// LIBRARY: error: {{.*}}absent
//--- library.mlir
rmo.graph {
  %0 = rmo.input <[4], f32>
  %1 = rmo.library "absent::Kernel"(%0) reads ["load"] with {} -> [<[4], f32>]
  rmo.output %1
}
