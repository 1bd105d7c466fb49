// What a module of GPU kernels needs beyond a program's, before and after LLVM optimises it.
#pragma once

#include "compiler/codegen/Options.h"
#include "support/LLVM.h"
#include "llvm/Support/Error.h"

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace fervor::codegen {

/// Gives each function of `kernelWords` the entry point that its device's plugin expects.
void addKernelEntries(llvm::Module &module, const Options &options);
/// For a GPU's entry points, once everything is inlined into them.
void finishKernelEntries(llvm::Module &module);
/// Rewrites what LLVM's SPIR-V back end lacks. Fails if something is left that it would crash on.
llvm::Error legalizeForSpirv(llvm::Module &module);

/// Leaves what it does not know, such as an atomic update.
void replaceBFloatByBits(llvm::Function &function);

/// PoCL 7.1 may compute a value again after a barrier instead of keeping it, even if that takes a
/// load, whose memory may have changed by then. It does not repeat a volatile one.
void pinLoadsBeforeBarriers(llvm::Module &module);

/// While it lives, LLVM neither makes what SPIR-V lacks nor brings back what was rewritten.
struct SpirvSettings {
  SpirvSettings();
  ~SpirvSettings();
};

} // namespace fervor::codegen
