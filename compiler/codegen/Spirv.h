// Works around what SPIR-V, its back end in LLVM and OpenCL's drivers lack.
#pragma once

#include "support/LLVM.h"
#include "llvm/IR/PassManager.h"
#include "llvm/Support/Error.h"

namespace fervor::codegen {

/// Rewrites what LLVM's SPIR-V back end lacks. Fails if something is left that it would crash on.
llvm::Error legalizeForSpirv(llvm::Module &module);

/// Takes apart the vectors of each function that has one which SPIR-V lacks.
void scalarizeForSpirv(llvm::Module &module, llvm::FunctionAnalysisManager &analyses);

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
