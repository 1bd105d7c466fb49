// A value and all the memory that it reaches, outside any heap.
#pragma once

#include "support/LLVM.h"

namespace fervor::interpret {

struct Image {
  /// The address of `block` is to be added to the eight bytes at `offset`.
  struct Pointer {
    uint64_t offset;
    unsigned block;
  };

  enum class Kind : uint8_t {
    Temporary, ///< a variable, or a copy of an argument
    Heap,      ///< from `pop.alloc`
    Symbol,    ///< a global or a function; it has no content here
    Released,  ///< freed, or the variable of a function that has returned
  };

  struct Block {
    Kind kind;
    uint64_t alignment = 1;
    std::string bytes;
    /// In order of their offsets.
    SmallVector<Pointer, 0> pointers;
    StringAttr symbol;
  };

  /// The first holds the value itself.
  std::vector<Block> blocks;
};

} // namespace fervor::interpret
