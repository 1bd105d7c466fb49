// What optimised programs call in the place of the C library's allocator.
//
// Each thread keeps the small blocks that it frees, and hands them out again without a lock. They
// remain the C library's blocks, so either side may free what the other allocated. Large blocks
// start at a line of the cache.
#pragma once

#include <cstddef>

extern "C" {
void *fervor_malloc(size_t bytes);
void *fervor_calloc(size_t count, size_t size);
void *fervor_aligned_alloc(size_t alignment, size_t bytes);
void fervor_free(void *memory);
}
