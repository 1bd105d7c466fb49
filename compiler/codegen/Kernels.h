// What a module of GPU kernels needs beyond a program's, before and after LLVM optimises it.
#pragma once

#include "compiler/codegen/Options.h"
#include "support/LLVM.h"

namespace llvm {
class Module;
} // namespace llvm

namespace fervor::codegen {

/// Gives each function of `kernelWords` the entry point that its device's plugin expects.
void addKernelEntries(llvm::Module &module, const Options &options);
/// For a GPU's entry points, once everything is inlined into them.
void finishKernelEntries(llvm::Module &module);

} // namespace fervor::codegen
