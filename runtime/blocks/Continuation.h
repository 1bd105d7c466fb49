// Stacks, and switching between them on one thread.
#pragma once

#include <cstddef>

#if !defined(__x86_64__)
#include <ucontext.h>
#endif

namespace fervor::runtime {

/// Where suspended code goes on.
class Continuation {
public:
  Continuation() = default;
  ~Continuation();
  Continuation(const Continuation &) = delete;
  Continuation &operator=(const Continuation &) = delete;

  /// Makes the next switch to this call `entry`, which must not return, on a stack of its own.
  /// Neighbours should differ in `number`. False if there is no memory.
  bool prepare(void (*entry)(), unsigned number);

  /// Suspends the caller here, and resumes `next`.
  void switchTo(Continuation &next);

private:
  char *mapping = nullptr;
#if defined(__x86_64__)
  void *stackPointer = nullptr;
#else
  ucontext_t state{};
#endif
};

#if defined(__x86_64__)
extern "C" [[gnu::visibility("hidden")]] void fervor_switch_stacks(void **from, void *to);

inline void Continuation::switchTo(Continuation &next) {
  fervor_switch_stacks(&stackPointer, next.stackPointer);
}
#else
inline void Continuation::switchTo(Continuation &next) { swapcontext(&state, &next.state); }
#endif

} // namespace fervor::runtime
