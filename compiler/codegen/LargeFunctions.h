// Keeps compile time linear, although many LLVM passes are quadratic in the size of a function.
#pragma once

#include <cstdint>

namespace llvm {
class Module;
} // namespace llvm

namespace fervor::codegen {

/// Code outside loops runs once per call, so it gains least from optimisation. Inlining may not
/// take a function past `limit` instructions of such code. A function that has more to begin with
/// is left unoptimised, once its loops have been moved into functions of their own.
void limitLargeFunctions(llvm::Module &module, uint64_t limit);

} // namespace fervor::codegen
