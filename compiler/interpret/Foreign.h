// The C functions and LLVM intrinsics that may be called at compile time: those without effects.
#pragma once

#include "compiler/interpret/Heap.h"

namespace fervor::interpret {

struct ForeignCall {
  /// A `pop.external_call` or a `pop.llvm_intrinsic`, which gives the types.
  mlir::Operation *op;
  StringRef name;
  Heap &heap;
  char *result;
  SmallVector<const char *, 4> arguments;

  /// Set by the call: what it counts as, and why it failed.
  uint64_t steps = 0;
  std::string problem;
};

LogicalResult runForeign(ForeignCall &call);
/// Asks LLVM's constant folder, so that each intrinsic means what it does at run time.
LogicalResult foldIntrinsic(ForeignCall &call);

} // namespace fervor::interpret
