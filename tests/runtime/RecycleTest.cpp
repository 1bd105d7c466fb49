#include "runtime/start/Recycle.h"

#include <gtest/gtest.h>
#include <malloc.h>
#include <thread>
#include <vector>

namespace {

size_t bytesInUse() { return mallinfo2().uordblks; }

TEST(Recycle, ABlockHasRoomWhoeverAllocatedIt) {
  for (size_t bytes = 0; bytes < 700; ++bytes)
    fervor_free(std::malloc(bytes + 1));
  fervor_free(nullptr);
  for (size_t bytes = 0; bytes < 700; ++bytes) {
    void *block = fervor_malloc(bytes);
    EXPECT_GE(malloc_usable_size(block), bytes);
    std::free(block);
  }
}

TEST(Recycle, HonoursAlignment) {
  for (size_t alignment = 1; alignment <= 256; alignment *= 2) {
    void *block = fervor_aligned_alloc(alignment, 256);
    EXPECT_EQ(reinterpret_cast<uintptr_t>(block) % alignment, 0U);
    fervor_free(block);
  }
}

TEST(Recycle, AThreadKeepsABoundedAmountUntilItEnds) {
  if (__has_feature(thread_sanitizer))
    GTEST_SKIP() << "the sanitizer's allocator does not report to mallinfo2";
  constexpr size_t megabyte = size_t{1} << 20;
  std::vector<void *> blocks(megabyte / 2);
  size_t before = bytesInUse(), kept = 0;
  std::thread([&] {
    for (void *&block : blocks)
      block = fervor_malloc(120);
    for (void *block : blocks)
      fervor_free(block);
    kept = bytesInUse() - before;
  }).join();
  EXPECT_GT(kept, 8 * megabyte);
  EXPECT_LT(kept, 20 * megabyte);
  EXPECT_LT(bytesInUse(), before + megabyte);
}

} // namespace
