// Checks references into containers.
#pragma once

#include "compiler/ownership/Accesses.h"

namespace fervor::ownership {

/// Reports each value that refers into a container, and is used after that container has changed.
LogicalResult checkInteriorReferences(const FlowGraph &graph, Accesses &accesses,
                                      OriginFinder &origins, kgen::Params &params);

} // namespace fervor::ownership
