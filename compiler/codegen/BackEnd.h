// Takes an elaborated module through LLVM.
#pragma once

#include "compiler/codegen/Options.h"
#include "mlir/IR/BuiltinOps.h"
#include "support/LLVM.h"

namespace fervor::codegen {

enum class CodeKind : uint8_t { LLVM, Assembly, Object };

/// Appends the optimised code to `code`. An object is position-independent.
LogicalResult generateCode(mlir::ModuleOp module, const Options &options, CodeKind kind,
                           SmallVectorImpl<char> &code);

} // namespace fervor::codegen
