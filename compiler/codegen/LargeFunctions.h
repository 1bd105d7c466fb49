// Keeps compile time linear, although many LLVM passes are quadratic in the size of a function.
#pragma once

#include <cstdint>

namespace llvm {
class Module;
} // namespace llvm

namespace fervor::codegen {

/// Withholds from LLVM the bulk that gains least from it: tables, and long sequences of calls
/// outside loops. docs/limits.md gives the rules.
void limitLargeFunctions(llvm::Module &module, uint64_t limit);

} // namespace fervor::codegen
