// What every command of `fervor` needs from the process and the file system.
#pragma once

#include "support/LLVM.h"
#include "llvm/Support/Error.h"

namespace fervor::driver {

/// Runs no destructors: freeing the compiler's data would only take time.
[[noreturn]] void exitAtOnce(int status);
[[noreturn]] void exitWithError(const Twine &message);
void reportFatalErrorsPlainly();
/// Unset, colour is used on a terminal.
void chooseColors(std::optional<bool> wanted);

std::string findExecutable(const char *executableName);
/// The folder that holds `std.mojoc`.
std::string findLibraryDirectory(const char *executableName);
/// Text that changes whenever the executable or a file of its library does.
std::string compilerIdentity(const char *executableName);

/// Writes a regular file by a rename, so that no reader sees half of it. `-` is the standard
/// output.
llvm::Error writeFile(StringRef path, StringRef content);

} // namespace fervor::driver
