// What a concrete function is known to do through each pointer that it is given.
#pragma once

#include "compiler/dialects/kgen/KGEN.h"

namespace fervor::kgen {

/// Each allows the ones before it.
enum class ArgumentUse : int8_t { Reads, Writes, Keeps };

constexpr llvm::StringLiteral argumentUsesName = "uses";

inline ArrayRef<int8_t> argumentUses(FuncOp function) {
  auto uses =
      dyn_cast_or_null<mlir::DenseI8ArrayAttr>(function->getDiscardableAttr(argumentUsesName));
  return uses ? uses.asArrayRef() : ArrayRef<int8_t>();
}

inline ArgumentUse argumentUse(FuncOp function, unsigned position) {
  ArrayRef<int8_t> uses = argumentUses(function);
  return position < uses.size() ? static_cast<ArgumentUse>(uses[position]) : ArgumentUse::Keeps;
}

inline void setArgumentUses(FuncOp function, ArrayRef<int8_t> uses) {
  if (llvm::any_of(uses, [](int8_t use) { return use != static_cast<int8_t>(ArgumentUse::Keeps); }))
    function->setDiscardableAttr(argumentUsesName,
                                 mlir::DenseI8ArrayAttr::get(function.getContext(), uses));
  else
    function->removeDiscardableAttr(argumentUsesName);
}

} // namespace fervor::kgen
