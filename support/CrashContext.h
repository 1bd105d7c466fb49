// Lets a crash name the source position that the compiler was working on.
#pragma once

#include "support/LLVM.h"

namespace fervor {

/// Says that, while it lives, this thread works on `location`. It costs a few stores.
class CrashContext {
public:
  explicit CrashContext(Location location) : location(location), outer(innermost) {
    innermost = this;
  }
  ~CrashContext() { innermost = outer; }
  CrashContext(const CrashContext &) = delete;
  CrashContext &operator=(const CrashContext &) = delete;

  /// Prints the positions of this thread's scopes, innermost first.
  static void print(llvm::raw_ostream &out);

private:
  Location location;
  const CrashContext *outer;
  static inline thread_local const CrashContext *innermost = nullptr;
};

/// Runs `work` on a thread whose stack is deep enough for every nesting limit, and waits for it.
void runOnDeepStack(function_ref<void()> work);
/// Does the same, and reports a crash with its `CrashContext`. Afterwards signals are handled as
/// they were before.
void runOnCompilerThread(function_ref<void()> work);

} // namespace fervor
