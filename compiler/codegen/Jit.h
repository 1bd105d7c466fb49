// Loads an object into this process.
#pragma once

#include "compiler/codegen/Link.h"

namespace fervor::codegen {

using MainFunction = int (*)(int, char **);

/// Returns the object's `main`, which stays valid until the process ends.
llvm::Expected<MainFunction> loadProgram(StringRef object, const LinkOptions &options);

} // namespace fervor::codegen
