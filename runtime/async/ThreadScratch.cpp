// Memory that each thread keeps between kernels, and gives back when it ends.
#include "runtime/async/ThreadExit.h"
#include "runtime/async/ThreadPool.h"

#include <cstdlib>

namespace {

constexpr int64_t slotCount = 4;
constexpr int64_t alignment = 64;

struct Slot {
  void *memory;
  int64_t bytes;
};

constinit thread_local Slot slots[slotCount] = {};

void releaseSlots() {
  for (Slot &slot : slots) {
    std::free(slot.memory);
    slot = {};
  }
}

} // namespace

void *fervor_thread_scratch(int64_t index, int64_t bytes) {
  if (index < 0 || index >= slotCount || bytes < 0 || bytes > INT64_MAX - alignment)
    return nullptr;
  Slot &slot = slots[index];
  if (!slot.memory || slot.bytes < bytes) {
    fervor::runtime::ThreadExit<releaseSlots>::arrange();
    std::free(slot.memory);
    slot.bytes = (bytes / alignment + 1) * alignment;
    slot.memory = std::aligned_alloc(alignment, slot.bytes);
  }
  return slot.memory;
}
