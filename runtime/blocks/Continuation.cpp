#include "runtime/blocks/Continuation.h"

#include <algorithm>
#include <sys/mman.h>

#if defined(__x86_64__)
// All stacks of a thread share its floating-point modes, so six registers are the whole state.
asm(R"(
  .pushsection .text
  .globl fervor_switch_stacks
  .hidden fervor_switch_stacks
  .type fervor_switch_stacks, @function
  .p2align 4
fervor_switch_stacks:
  push %rbp
  push %rbx
  push %r12
  push %r13
  push %r14
  push %r15
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  pop %r15
  pop %r14
  pop %r13
  pop %r12
  pop %rbx
  pop %rbp
  ret
  .size fervor_switch_stacks, . - fervor_switch_stacks
  .popsection
)");
#endif

namespace fervor::runtime {

/// As much as CUDA allows a thread. Only the pages that are touched take memory.
constexpr size_t stackBytes = size_t{512} << 10;
/// Wide, so that a large frame does not step over it.
constexpr size_t guardBytes = size_t{512} << 10;
/// The tops of the stacks are staggered over this, or they would all share a few cache sets.
constexpr size_t staggerBytes = size_t{64} << 10;
constexpr size_t staggerStep = size_t{7} * 64;
constexpr size_t mappingBytes = guardBytes + stackBytes + staggerBytes;

Continuation::~Continuation() {
  if (mapping)
    munmap(mapping, mappingBytes);
}

bool Continuation::prepare(void (*entry)(), unsigned number) {
  if (!mapping) {
    void *fresh = mmap(nullptr, mappingBytes, PROT_NONE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (fresh == MAP_FAILED)
      return false;
    if (mprotect(static_cast<char *>(fresh) + guardBytes, mappingBytes - guardBytes,
                 PROT_READ | PROT_WRITE) != 0) {
      munmap(fresh, mappingBytes);
      return false;
    }
    mapping = static_cast<char *>(fresh);
  }
  char *top = mapping + mappingBytes - (number * staggerStep % staggerBytes);
#if defined(__x86_64__)
  // The six registers, where to go, and a null return address for `entry`.
  void **frame = reinterpret_cast<void **>(top) - 8;
  std::fill_n(frame, 8, nullptr);
  frame[6] = reinterpret_cast<void *>(entry);
  stackPointer = static_cast<void *>(frame);
#else
  getcontext(&state);
  state.uc_stack.ss_sp = mapping + guardBytes;
  state.uc_stack.ss_size = top - (mapping + guardBytes);
  makecontext(&state, entry, 0);
#endif
  return true;
}

} // namespace fervor::runtime
