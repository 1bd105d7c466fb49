// Finds the libraries that a program needs, and words the command for lld.
#pragma once

#include "compiler/codegen/Link.h"

namespace fervor::codegen {

/// An error names what is missing, and the package that has it.
llvm::Expected<std::vector<std::string>>
linkerCommand(ArrayRef<std::string> objectPaths, StringRef outputPath, const LinkOptions &options);

} // namespace fervor::codegen
