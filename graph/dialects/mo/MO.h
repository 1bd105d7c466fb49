// The `mo` dialect. MO.td defines and documents it.
#pragma once

#include "graph/dialects/mo/Base.h"

namespace fervor::mo {

/// Fails if `inferred` is null, which means that there has been an error already.
LogicalResult verifyResult(mlir::Operation *op, TensorType inferred);
/// Checks that a graph's attributes use no loop counters or values.
LogicalResult verifyOnlySizes(mlir::Operation *op);

} // namespace fervor::mo

#define GET_OP_CLASSES
#include "graph/dialects/mo/MOOps.h.inc"

namespace fervor::mo {

/// The bodies of a branch or a loop, each null if it is missing. Other operations have none.
SmallVector<GraphOp> bodiesOf(mlir::Operation *op);

} // namespace fervor::mo
