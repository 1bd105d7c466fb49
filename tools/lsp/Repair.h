// Makes half-typed code parse, so that the rest of it can be checked.
#pragma once

#include "support/LLVM.h"

namespace fervor::lsp {

/// Finishes each faulty statement, or failing that removes it. What stays keeps its line and
/// column.
std::string repair(MLIRContext &context, std::string source);

} // namespace fervor::lsp
