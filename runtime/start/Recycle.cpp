#include "runtime/start/Recycle.h"

#include "runtime/async/ThreadExit.h"

#include <cstdlib>
#include <malloc.h>

namespace {

/// Class `n` has room for `16 * n + 8` bytes, as glibc's own blocks do. Class 0 is not used.
constexpr size_t step = 16, slack = 8, classCount = 32;
constexpr size_t largestKept = step * (classCount - 1) + slack;
/// The most that one thread keeps, in steps.
constexpr size_t allowance = (size_t{16} << 20) / step;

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

} // namespace

void *fervor_malloc(size_t bytes) {
  if (bytes > largestKept)
    return std::malloc(bytes);
  size_t size = bytes <= slack ? 1 : (bytes + slack - 1) / step;
  Block *block = shelves.first[size];
  if (!block)
    return std::malloc(step * size + slack);
  shelves.first[size] = block->next;
  shelves.room += size;
  return block;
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
