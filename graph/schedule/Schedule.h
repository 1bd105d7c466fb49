// From `map` to `mogg`: each group gets real loops, a vector width, and a generator.
#pragma once

#include "graph/dialects/mogg/MOGG.h"
#include "graph/loops/Elements.h"

namespace fervor::graph {

/// In the place of a width of vectors, this asks for the schedules of a GPU.
constexpr unsigned deviceVectorBits = 0;

/// Replaces each group by a launch. Kernels go before the graphs, and equal ones are made once.
void bindKernels(mlir::ModuleOp module, unsigned vectorBits);

/// The kernel that is being written for a group.
struct KernelSite {
  OpBuilder builder;
  /// From the tensors that the group reads to their buffers.
  mlir::IRMapping inputs;
  ValueRange results;
  unsigned vectorBits;

  bool isForDevice() const { return vectorBits == deviceVectorBits; }
};

/// Below this cost, a step is too short to hide the loop's own work or a reduction's latency.
constexpr unsigned shortStep = 8;

/// The vector width that suits the types and the work in a body, which runs for `count` elements
/// in rows of `length`. A `count` of zero keeps to the width of one register.
unsigned vectorWidth(Block &body, const Expr &length, const Expr &count, unsigned vectorBits);
/// How many of the accesses would have to go lane by lane, if vectors ran along `loop`.
unsigned scatteredCount(ArrayRef<Expr> offsets, unsigned loop);

/// For a group that is one sweep.
void scheduleSweep(map::SweepOp sweep, KernelSite &kernel);
/// For a group around a matmul, or a kernel with its own loops.
void schedulePorts(Operation *own, KernelSite &kernel);

} // namespace fervor::graph
