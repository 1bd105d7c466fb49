// Instantiates generators from a program's roots, giving a module of concrete functions.
#pragma once

#include "compiler/dialects/kgen/Params.h"
#include "mlir/IR/BuiltinOps.h"
#include "support/Target.h"
#include "llvm/ADT/StringMap.h"

namespace fervor::elaborate {

/// A Function to emit under a fixed, exported name.
struct Root {
  kgen::Param function;
  StringAttr linkName;
};

enum class DebugLevel : uint8_t { None, Lines, Full };

struct Options {
  Target target;
  llvm::StringMap<std::string> defines;
  /// Is told of each function that is launched on a device, and gives its name there.
  std::function<StringAttr(kgen::Param function, uint64_t words)> onDeviceKernel;
  /// The instances that will be linked in, and so need no body, with their argument uses.
  const llvm::StringMap<SmallVector<int8_t, 8>> *prebuilt = nullptr;
  DebugLevel debugLevel = DebugLevel::None;
  /// Where a debugger finds the source of `std`, whose locations are relative.
  std::string librarySource;

  /// Each limit has the flag of the same name, such as `--max-comptime-steps`.
  uint64_t maxComptimeSteps = 400'000'000;
  uint64_t maxComptimeDepth = 100'000;
  /// In bytes: for the interpreter's heap, and again for what elaboration itself builds.
  uint64_t maxComptimeMemory = uint64_t{512} << 20;
  uint64_t maxInstantiationDepth = 2048;
};

/// The result holds only what the roots reach at run time. Null after an error.
mlir::OwningOpRef<mlir::ModuleOp> elaborate(ArrayRef<Root> roots, kgen::Params &params,
                                            const Options &options);

} // namespace fervor::elaborate
