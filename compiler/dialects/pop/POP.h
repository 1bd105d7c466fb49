// The `pop` dialect. POP.td defines and documents it.
#pragma once

#include "compiler/dialects/kgen/KGEN.h"

namespace fervor::pop {

LogicalResult verifySimdOperation(mlir::Operation *op);

template <typename ConcreteOp>
struct SimdOperation : mlir::OpTrait::TraitBase<ConcreteOp, SimdOperation> {
  static LogicalResult verifyTrait(mlir::Operation *op) { return verifySimdOperation(op); }
};

} // namespace fervor::pop

#include "compiler/dialects/pop/POPDialect.h.inc"

#define GET_OP_CLASSES
#include "compiler/dialects/pop/POPOps.h.inc"
