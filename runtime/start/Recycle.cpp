#include "runtime/start/Recycle.h"

#include "runtime/async/ThreadExit.h"

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <malloc.h>

namespace {

/// Class `n` has room for `16 * n + 8` bytes, as glibc's own blocks do. Class 0 is not used.
constexpr size_t step = 16, slack = 8, classCount = 32;
constexpr size_t largestKept = step * (classCount - 1) + slack;
/// The most that one thread keeps, in steps.
constexpr size_t allowance = (size_t{16} << 20) / step;
constexpr size_t cacheLine = 64, leastAligned = size_t{16} << 10;
/// From here on, the C library always maps fresh pages, which cost nothing until they are used.
constexpr size_t leastMapped = size_t{32} << 20;

struct Block {
  Block *next;
};

struct Shelves {
  Block *first[classCount];
  /// Zero until the thread has arranged to empty them when it ends.
  size_t room;
  bool isOpened;
};

constinit thread_local Shelves shelves = {};

void emptyShelves() {
  shelves.room = 0;
  for (Block *&first : shelves.first)
    while (Block *block = first) {
      first = block->next;
      std::free(block);
    }
}

[[gnu::noinline]] void freeAndOpen(void *memory) {
  std::free(memory);
  shelves.isOpened = true;
  if (fervor::runtime::ThreadExit<emptyShelves>::arrange())
    shelves.room = allowance;
}

/// A vector that straddles two lines of the cache takes up to twice as long to load.
[[gnu::noinline]] void *allocateAtLine(size_t bytes) {
  if (bytes > PTRDIFF_MAX)
    return nullptr;
  // With its header the block fills whole lines, so the one after it is aligned with no gap.
  bytes = (bytes + slack + cacheLine - 1) / cacheLine * cacheLine - slack;
  // glibc's `memalign` asks for more than it needs, so it would never reuse its own blocks.
  void *block = std::malloc(bytes);
  if (reinterpret_cast<uintptr_t>(block) % cacheLine == 0)
    return block;
  std::free(block);
  return memalign(cacheLine, bytes);
}

} // namespace

void *fervor_malloc(size_t bytes) {
  if (bytes > largestKept)
    return bytes < leastAligned ? std::malloc(bytes) : allocateAtLine(bytes);
  size_t size = bytes <= slack ? 1 : (bytes + slack - 1) / step;
  Block *block = shelves.first[size];
  if (!block)
    return std::malloc(step * size + slack);
  shelves.first[size] = block->next;
  shelves.room += size;
  return block;
}

void *fervor_calloc(size_t count, size_t size) {
  size_t bytes = 0;
  if (__builtin_mul_overflow(count, size, &bytes) || bytes < leastAligned || bytes >= leastMapped)
    return std::calloc(count, size);
  void *block = allocateAtLine(bytes);
  return block ? std::memset(block, 0, bytes) : nullptr;
}

void *fervor_aligned_alloc(size_t alignment, size_t bytes) {
  return alignment <= step ? fervor_malloc(bytes) : std::aligned_alloc(alignment, bytes);
}

void fervor_free(void *memory) {
  if (!shelves.isOpened)
    return freeAndOpen(memory);
  // This wraps for a null pointer, which has no bytes.
  size_t size = (malloc_usable_size(memory) - slack) / step;
  if (size == 0 || size >= classCount || size > shelves.room)
    return std::free(memory);
  auto *block = static_cast<Block *>(memory);
  block->next = shelves.first[size];
  shelves.first[size] = block;
  shelves.room -= size;
}
