// What the command line decides about generated code.
#pragma once

#include "support/Target.h"
#include "llvm/ADT/StringMap.h"

namespace fervor::codegen {

struct Options {
  Target target;
  unsigned optimizationLevel = 3;
  /// Whether a multiplication and an addition may be fused, which skips one rounding.
  bool contractFloats = true;
  bool verify = false;
  /// Whether to allocate through runtime/start/Recycle.h, which the program must be linked with.
  bool recyclesMemory = false;
  /// Whether a stack can be walked through the code, which functions with debug scopes always
  /// allow.
  bool hasUnwindTables = false;
  bool sanitizesAddresses = false;
  /// The loops are vectorised and scheduled already, so a few passes take the place of the level's.
  bool isScheduled = false;
  /// In LLVM instructions outside loops: see LargeFunctions.h.
  uint64_t maxOptimizedSize = 10'000;
  /// See Units.h.
  uint64_t unitWeight = 1500;
  /// The exported functions that are GPU kernels, and the 64-bit words that each takes.
  llvm::StringMap<uint64_t> kernelWords;
};

} // namespace fervor::codegen
