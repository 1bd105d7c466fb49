// Makes a stage of the Mojo compiler a pass of `fervor-opt`.
#pragma once

#include "compiler/dialects/kgen/Params.h"
#include "mlir/IR/BuiltinOps.h"

#include <functional>

namespace fervor {

/// `run` is given the declarations that the module holds, as kgen/IRDeclarations.h describes.
void registerMojoPass(StringRef name, StringRef description,
                      std::function<LogicalResult(mlir::ModuleOp, kgen::Params &)> run);

} // namespace fervor
