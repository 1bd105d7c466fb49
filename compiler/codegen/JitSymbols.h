// Remembers where loaded functions lie, for the stack of a crash and for perf.
#pragma once

#include "llvm/Support/Error.h"

namespace llvm::orc {
class ObjectLinkingLayer;
} // namespace llvm::orc

namespace fervor::codegen {

void recordLoadedFunctions(llvm::orc::ObjectLinkingLayer &layer);

/// From now on, an abort or a crash prints the stack.
void reportCrashesOfLoadedCode();
/// Writes `/tmp/perf-PID.map`, which is where perf looks.
llvm::Error writePerfMap();

} // namespace fervor::codegen
