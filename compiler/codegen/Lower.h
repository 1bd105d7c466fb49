// Lowers an elaborated module to the LLVM dialect.
#pragma once

#include "compiler/codegen/Options.h"
#include "mlir/IR/BuiltinOps.h"
#include "support/LLVM.h"

namespace fervor::codegen {

/// Builds a new module in one walk over `module`. Null after an error.
mlir::OwningOpRef<mlir::ModuleOp> lowerToLLVMDialect(mlir::ModuleOp module, const Options &options);

} // namespace fervor::codegen
