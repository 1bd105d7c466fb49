// Lowers the body of one function.
#pragma once

#include "compiler/codegen/Emitter.h"

namespace fervor::codegen {

/// What a symbol of the elaborated module has become.
struct LoweredSymbol {
  StringAttr name;
  /// Null for a global.
  kgen::FuncOp source;
  LLVM::LLVMFuncOp function;
  std::optional<CSignature> cSignature;
};
using LoweredSymbols = DenseMap<StringAttr, LoweredSymbol>;

LogicalResult lowerFunctionBody(Emitter &emitter, const LoweredSymbols &symbols,
                                const LoweredSymbol &symbol);

} // namespace fervor::codegen
