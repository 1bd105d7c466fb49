#include "graph/shapes/Bodies.h"

namespace fervor::graph {

LogicalResult pruneBodies(mlir::ModuleOp module) {
  auto graphs = llvm::to_vector(module.getOps<mo::GraphOp>());
  DenseMap<Operation *, unsigned> depths{{graphs.back(), 0}};
  for (mo::GraphOp graph : llvm::reverse(graphs)) {
    if (!depths.contains(graph)) {
      graph.erase();
      continue;
    }
    unsigned depth = depths.at(graph) + 1;
    for (Operation &op : *graph.getBody())
      for (mo::GraphOp body : mo::bodiesOf(&op)) {
        if (!depths.try_emplace(body, depth).second)
          return mlir::emitError(op.getLoc(), "a graph can be the body of only one operation");
        if (depth > maxBodyDepth)
          return mlir::emitError(op.getLoc())
                 << "branches and loops are nested more than " << maxBodyDepth << " deep";
      }
  }
  return success();
}

} // namespace fervor::graph
