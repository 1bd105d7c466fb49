// Makes a program's objects, from the disk cache where it has them and otherwise on every core.
#pragma once

#include "compiler/codegen/Options.h"
#include "mlir/IR/BuiltinOps.h"
#include "support/LLVM.h"

namespace fervor::driver {

struct Object {
  /// Its entry in the disk cache.
  std::string key;
  std::string code;
};

struct ObjectSettings {
  /// Empty if the cache is not to be used.
  std::string compilerIdentity;
  /// Zero leaves it to the machine.
  unsigned threads = 0;
};

/// The code depends neither on the number of threads nor on what the cache held.
FailureOr<std::vector<Object>> makeObjects(mlir::ModuleOp module, const codegen::Options &options,
                                           const ObjectSettings &settings);

} // namespace fervor::driver
