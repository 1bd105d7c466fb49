// The `hlcf` dialect. HLCF.td defines and documents it.
#pragma once

#include "compiler/dialects/kgen/KGEN.h"

#include "compiler/dialects/hlcf/HLCFDialect.h.inc"

#define GET_OP_CLASSES
#include "compiler/dialects/hlcf/HLCFOps.h.inc"

namespace fervor::hlcf {

/// The operation that an `hlcf.yield`, `hlcf.break` or `hlcf.continue` refers to, or null.
mlir::Operation *exitTarget(mlir::Operation *exit);

} // namespace fervor::hlcf
