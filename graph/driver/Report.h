// The JSON in a plan that says what fused, and why the rest did not.
#pragma once

#include "graph/dialects/plan/Plan.h"
#include "llvm/Support/JSON.h"

namespace fervor::graph {

/// Describes the launches, the branches and the loops, and gives each a `name` in its `about`.
llvm::json::Array nameKernels(plan::ProgramOp program);
/// `kernels` is what `nameKernels` gave, before routines were formed.
std::string writeReport(plan::ProgramOp program, llvm::json::Array kernels,
                        ArrayRef<std::string> dependencies);

} // namespace fervor::graph
