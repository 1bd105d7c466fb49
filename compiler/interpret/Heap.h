// The interpreter's byte-addressed memory.
#pragma once

#include "compiler/interpret/Image.h"

#include <deque>

namespace fervor::interpret {

/// A marker byte, the number of a block, and an offset in it. Being plain bits, an address survives
/// memory and integer arithmetic, and the marker lets `snapshot` find it again.
using Address = uint64_t;

class Heap {
public:
  /// What a block costs besides its bytes.
  static constexpr uint64_t blockOverhead = 64;

  /// `available` is the memory that all heaps may still take, and is kept up to date.
  explicit Heap(uint64_t &available) : available(available) {}
  ~Heap();
  Heap(const Heap &) = delete;
  Heap &operator=(const Heap &) = delete;

  /// Zeroed memory, or 0 if there is not enough.
  Address allocate(uint64_t size, uint64_t alignment, Image::Kind kind, StringAttr symbol = {});
  void makeReadOnly(Address address) { blocks[numberOf(address)].isReadOnly = true; }
  /// `address` must be one that `allocate` gave.
  void release(Address address);
  /// Why `address` cannot be given to `pop.free`, or an empty string.
  StringRef whyNotFreeable(Address address) const;

  /// Null unless all `size` bytes lie within one live block that allows the access.
  char *access(Address address, uint64_t size, bool isWrite) {
    uint64_t number = numberOf(address);
    if (number >= blocks.size())
      return nullptr;
    Block &block = blocks[number];
    uint32_t offset = offsetOf(address);
    if (offset > block.size || size > block.size - offset || (isWrite && block.isReadOnly))
      return nullptr;
    return block.bytes ? block.bytes + offset : nullptr;
  }
  /// `address + count * stride`. A step so long that it would reach another block is cut short, and
  /// stays out of bounds in this one.
  static Address advance(Address address, uint64_t count, uint64_t stride) {
    Address moved = address + count * stride;
    bool strays = moved >> 32 != address >> 32 && numberOf(address) < maxBlockCount;
    return strays ? address | UINT32_MAX : moved;
  }
  /// Why `access` gave null.
  std::string describeFault(Address address, uint64_t size, bool isWrite) const;
  /// The bytes from `address` to the end of its block; empty if it is invalid.
  StringRef bytesFrom(Address address);
  /// The global or the function that starts at `address`, or null.
  StringAttr symbolAt(Address address) const;

  /// `value` and the blocks that its pointers reach.
  Image snapshot(StringRef value) const;

private:
  struct Block {
    char *bytes;
    uint32_t size;
    Image::Kind kind;
    uint8_t alignmentLog;
    bool isReadOnly;
    bool isReleased;
    StringAttr symbol;
  };

  static constexpr size_t maxBlockCount = size_t{1} << 24;
  static constexpr uint64_t firstNumber = uint64_t{0x5A} << 24;
  /// Offsets are biased, so that stepping before a block's start stays with that block.
  static constexpr uint32_t bias = 1U << 31;

  static uint64_t numberOf(Address address) { return (address >> 32) - firstNumber; }
  static uint32_t offsetOf(Address address) { return static_cast<uint32_t>(address) - bias; }

  uint64_t &available;
  std::vector<Block> blocks;
  std::deque<uint32_t> releasedNumbers;
};

} // namespace fervor::interpret
