// Loads objects into this process.
#pragma once

#include "compiler/codegen/Link.h"

namespace fervor::codegen {

using MainFunction = int (*)(int, char **);

/// The further arguments by which the loader finds the libraries that the linker does.
std::vector<std::string> runPathsFor(ArrayRef<std::string> linkerArguments);

/// Returns their `main`, which stays valid until the process ends.
llvm::Expected<MainFunction> loadProgram(ArrayRef<StringRef> objects, const LinkOptions &options);

} // namespace fervor::codegen
