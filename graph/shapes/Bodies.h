// The graphs of a module: an entry, and the bodies of its branches and loops.
#pragma once

#include "graph/dialects/mo/MO.h"

namespace fervor::graph {

/// docs/limits.md lists this.
constexpr unsigned maxBodyDepth = 32;

/// Erases the graphs that the last one does not reach. Fails if a body has several uses, or if
/// bodies are nested too deeply.
LogicalResult pruneBodies(mlir::ModuleOp module);

} // namespace fervor::graph
