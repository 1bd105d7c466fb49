// Prints the stack of a program that aborts or crashes, and then lets the signal end it.
#pragma once

#include <cstdint>
#include <span>

namespace fervor::runtime {

/// The innermost comes first. Each is an address inside the instruction that its frame has reached.
using Stack = std::span<const uintptr_t>;
constexpr int maxFrames = 64;

struct CrashReporter {
  /// If set, it runs before the stack is walked.
  void (*prepare)();
  /// Calls `printFrame` or `printForeignFrame` for each frame.
  void (*print)(Stack stack);
};

/// Leaves alone the signals that already have a handler.
void watchCrashes(CrashReporter reporter);

/// `place` may be null.
void printFrame(const char *symbol, const char *place);
/// For code in a shared library.
void printForeignFrame(uintptr_t address);

/// Shortens `module::Type::method#overload.instance`, in place, to `module.Type.method`.
void makeReadable(char *symbol);

} // namespace fervor::runtime
