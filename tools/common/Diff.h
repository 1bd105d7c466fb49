// Shows how two texts differ.
#pragma once

#include "support/LLVM.h"

namespace fervor::tools {

/// In the unified form, which `patch -p0` applies.
void printDiff(llvm::raw_ostream &out, StringRef path, StringRef before, StringRef after);

} // namespace fervor::tools
