// Chooses and runs LLVM's optimisation passes.
#pragma once

#include "compiler/codegen/Options.h"
#include "llvm/Support/Error.h"

namespace llvm {
class Module;
class TargetMachine;
} // namespace llvm

namespace fervor::codegen {

/// For the levels above 0.
llvm::Error optimize(llvm::Module &module, llvm::TargetMachine &machine, const Options &options);

/// Checks each access to memory in the functions that have the attribute for it.
void sanitizeAddresses(llvm::Module &module, llvm::TargetMachine &machine);

} // namespace fervor::codegen
