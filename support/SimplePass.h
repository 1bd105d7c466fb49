// Makes a plain function a pass of `fervor-opt`.
#pragma once

#include "mlir/IR/BuiltinOps.h"
#include "support/LLVM.h"

#include <functional>

namespace fervor {

/// `name` and `description` are not copied. `addDialects` adds those that `run` may emit.
void registerSimplePass(StringRef name, StringRef description,
                        std::function<LogicalResult(mlir::ModuleOp)> run,
                        void (*addDialects)(mlir::DialectRegistry &));

} // namespace fervor
