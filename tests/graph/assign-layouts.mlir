// RUN: fervor-opt %s --split-input-file --rmo-infer-shapes --mo-assign-layouts --mo-cse | FileCheck %s

// The product is written the other way round, and reads `%0` as it lies.
// CHECK-LABEL: mo.graph
// CHECK:      %[[B:.*]] = mo.transpose %1 [1, 0]
// CHECK-NEXT: %[[PRODUCT:.*]] = mo.matmul %[[B]], %0
// CHECK-NEXT: mo.output %[[PRODUCT]]
rmo.graph {
  %0 = rmo.input <[8, 3], f32>
  %1 = rmo.input <[8, 5], f32>
  %2 = rmo.transpose %0 [1, 0]
  %3 = rmo.matmul %2, %1
  %4 = rmo.transpose %3 [1, 0]
  rmo.output %4
}

// -----
// CHECK-LABEL: mo.graph
// CHECK-NOT:  mo.transpose
// CHECK:      mo.apply mul(%0, %1)
// CHECK-NEXT: mo.output
rmo.graph {
  %0 = rmo.input <[2, 3, 4], f32>
  %1 = rmo.input <[2, 3, 4], f32>
  %2 = rmo.transpose %0 [2, 0, 1]
  %3 = rmo.transpose %1 [2, 0, 1]
  %4 = rmo.apply mul(%2, %3)
  %5 = rmo.transpose %4 [1, 2, 0]
  rmo.output %5
}

// -----
// A bias, a join and a slice between two transpositions.
// CHECK-LABEL: mo.graph
// CHECK-NOT:  mo.transpose
// CHECK:      mo.concat {{.*}} along 2
// CHECK-NEXT: mo.slice {{.*}} from [0, 0, 1] by [1, 1, 2]
// CHECK-NEXT: mo.output
rmo.graph {
  %0 = rmo.input <[2, 5, 4], f32>
  %1 = rmo.input <[4, 1], f32>
  %2 = rmo.transpose %0 [0, 2, 1]
  %3 = rmo.apply add(%2, %1)
  %4 = rmo.concat %3, %2 along 1
  %5 = rmo.slice %4 from [0, 1, 0] by [1, 2, 1] to [2, 4, 5]
  %6 = rmo.transpose %5 [0, 2, 1]
  rmo.output %6
}
