// Describes a file, or a package with all that is below it.
#pragma once

#include "support/LLVM.h"
#include "llvm/Support/JSON.h"

namespace fervor::doc {

/// Faults are reported through `context`, and leave their file out.
llvm::json::Object describePath(MLIRContext &context, StringRef path,
                                std::vector<std::string> searchPaths, bool warnsOfMissing);

} // namespace fervor::doc
