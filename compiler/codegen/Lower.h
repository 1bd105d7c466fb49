// Lowers an elaborated module to the LLVM dialect.
#pragma once

#include "compiler/codegen/Options.h"
#include "compiler/codegen/Units.h"

namespace fervor::codegen {

/// Builds a new module in one walk over the unit. Null after an error. The context must have loaded
/// the LLVM dialect.
mlir::OwningOpRef<mlir::ModuleOp> lowerToLLVMDialect(const Unit &unit, const Options &options);

} // namespace fervor::codegen
