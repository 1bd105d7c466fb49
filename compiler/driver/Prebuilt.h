// The larger functions of `std` that most programs use, compiled when Fervor is built.
#pragma once

#include "compiler/codegen/Options.h"
#include "mlir/IR/BuiltinOps.h"
#include "support/LLVM.h"
#include "llvm/Support/MemoryBuffer.h"

namespace fervor::driver {

/// Its file is a line with its triple and CPU, a line for each function, a NUL and an
/// object. It belongs to one build of the compiler, so it has no version.
struct Prebuilt {
  /// Gives the file for the reusable functions of `std` that a simplified module holds.
  static FailureOr<std::string> make(mlir::ModuleOp module, const codegen::Options &options);
  /// Null if there is none that `target` can run.
  static std::optional<Prebuilt> open(StringRef libraryDirectory, const Target &target);

  bool isUsedBy(mlir::ModuleOp module) const;

  std::unique_ptr<llvm::MemoryBuffer> file;
  StringRef object;
  /// The argument uses of each.
  llvm::StringMap<SmallVector<int8_t, 8>> functions;
};

} // namespace fervor::driver
