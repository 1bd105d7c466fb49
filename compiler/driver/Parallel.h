// Lets several threads work in one MLIR context.
#pragma once

#include "support/LLVM.h"

namespace fervor::driver {

/// How many threads are worth starting for `items`. A `limit` of zero is the machine's.
unsigned threadsFor(size_t items, unsigned limit);

/// Calls `work` on `threads` threads with deep stacks, this one among them, and waits for all.
/// Meanwhile the context takes locks, and can load no dialect.
void runOnThreads(MLIRContext &context, unsigned threads, function_ref<void()> work);

} // namespace fervor::driver
