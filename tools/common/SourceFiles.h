// Finds and reads the user's Mojo files.
#pragma once

#include "support/LLVM.h"
#include "llvm/Support/Error.h"

namespace fervor::tools {

bool hasMojoExtension(StringRef path);
/// A folder, and not a link to one.
bool isRealFolder(StringRef path);
/// The `__init__.mojo` that makes a folder a package.
std::optional<std::string> findPackageFile(StringRef folder);
/// The paths of the entries that are not hidden, in order.
llvm::Expected<std::vector<std::string>> listFolder(StringRef folder);

/// Each file that `paths` name, and the Mojo files below each folder in order of name, once each.
/// Below a folder, hidden entries and links to folders are passed over.
llvm::Expected<std::vector<std::string>> findSourceFiles(ArrayRef<StringRef> paths);

/// `-` is the standard input.
llvm::Expected<std::string> readSourceFile(StringRef path);

} // namespace fervor::tools
