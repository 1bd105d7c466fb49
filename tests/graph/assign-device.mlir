// RUN: fervor-opt %s --split-input-file --rmo-infer-shapes --mo-assign-device --verify-diagnostics \
// RUN:   | FileCheck %s

// CHECK: mo.graph on "cpu"
// CHECK-NOT: on "cpu"
rmo.graph {
  %0 = rmo.input <[4], f32> on "cpu"
  %1 = rmo.input <[4], f32>
  rmo.output %0, %1
}

// -----
rmo.graph {
  %0 = rmo.input <[4], f32> on "cpu"
  // expected-error @below {{one graph cannot have inputs on both "cpu" and "cuda"}}
  %1 = rmo.input <[4], f32> on "cuda"
  rmo.output %0, %1
}

// -----
// CHECK: mo.graph on "cuda"
rmo.graph {
  %0 = rmo.input <[4], f32> on "cuda"
  rmo.output %0
}
