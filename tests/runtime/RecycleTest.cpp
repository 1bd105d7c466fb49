#include "runtime/start/Recycle.h"

#include <algorithm>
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

TEST(Recycle, LargeBlocksStartAtALineOfTheCache) {
  for (size_t bytes = 16 << 10; bytes < (8 << 20); bytes += bytes / 2 + 1) {
    auto *used = static_cast<char *>(fervor_malloc(bytes));
    EXPECT_EQ(reinterpret_cast<uintptr_t>(used) % 64, 0U);
    std::fill_n(used, bytes, 1);
    fervor_free(used);
    auto *cleared = static_cast<char *>(fervor_calloc(bytes, 1));
    EXPECT_EQ(reinterpret_cast<uintptr_t>(cleared) % 64, 0U);
    EXPECT_EQ(static_cast<size_t>(std::count(cleared, cleared + bytes, 0)), bytes);
    std::free(cleared);
  }
  EXPECT_EQ(fervor_malloc(SIZE_MAX - 8), nullptr);
  EXPECT_EQ(fervor_calloc(size_t{1} << 49, (size_t{1} << 15) + 1), nullptr);
}

TEST(Recycle, LargeBlocksAreReusedBetweenSmallOnesThatStay) {
  if (__has_feature(thread_sanitizer))
    GTEST_SKIP() << "the sanitizer's allocator does not report to mallinfo2";
  std::vector<void *> small(20'000);
  size_t before = mallinfo2().arena;
  for (size_t round = 0; round < small.size(); ++round) {
    void *large = fervor_malloc(20'000 + round % 7 * 9'000);
    small[round] = fervor_malloc(8 + round % 5 * 16);
    fervor_free(large);
  }
  EXPECT_LT(mallinfo2().arena, before + (size_t{8} << 20));
  for (void *block : small)
    fervor_free(block);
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
