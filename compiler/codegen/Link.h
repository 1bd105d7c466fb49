// Links objects against the C library, with lld in this process. No C toolchain is needed.
#pragma once

#include "support/LLVM.h"
#include "llvm/Support/Error.h"

namespace fervor::codegen {

struct LinkOptions {
  std::string triple;
  /// The archive of routines that LLVM calls for what the hardware lacks, as `__divti3`.
  /// Beside it lies `libprogram.a`, with the entry point and the thread pool.
  std::string builtinsPath;
  bool isSharedLibrary = false;
  bool keepsSymbols = false;
  /// Inputs among them come first when a symbol is looked for.
  std::vector<std::string> linkerArguments;
  /// Stands for `/` where the C library is looked for.
  std::string sysroot;
  bool isStatic = false;
  bool sanitizesAddresses = false;
  /// Whether a crash of the executable prints its stack.
  bool reportsCrashes = false;
  /// For a program that is loaded into this process.
  bool writesPerfMap = false;
};

/// lld replaces `outputPath` by a rename, and only on success.
llvm::Error link(ArrayRef<StringRef> objects, StringRef outputPath, const LinkOptions &options);

/// Gives the bytes of a shared library.
llvm::Expected<std::string> linkInMemory(ArrayRef<StringRef> objects, LinkOptions options);

} // namespace fervor::codegen
