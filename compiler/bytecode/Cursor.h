// The numbers and sections of MLIR bytecode.
#pragma once

#include "mlir/Bytecode/Encoding.h"
#include "support/LLVM.h"
#include "llvm/ADT/bit.h"

namespace fervor::bytecode {

using SectionId = mlir::bytecode::Section::ID;

/// After a failure it is empty and reads zeros, so one check at the end of a record is enough.
class Cursor {
public:
  struct Flagged {
    uint64_t value;
    bool flag;
  };

  explicit Cursor(StringRef bytes) : bytes(bytes) {}

  bool hasFailed() const { return isBroken; }
  bool isAtEnd() const { return bytes.empty(); }
  bool isReadWhole() const { return isAtEnd() && !hasFailed(); }
  StringRef rest() const { return bytes; }

  void fail() {
    bytes = {};
    isBroken = true;
  }

  StringRef take(uint64_t size) {
    if (size > bytes.size())
      fail();
    StringRef taken = bytes.take_front(size);
    bytes = bytes.drop_front(taken.size());
    return taken;
  }

  uint8_t byte() {
    StringRef taken = take(1);
    return taken.empty() ? 0 : taken.front();
  }

  /// The zeros at the low end of the first byte count the bytes that follow it.
  uint64_t number() {
    uint8_t first = byte();
    if (first & 1)
      return first >> 1;
    int extra = llvm::countr_zero(first);
    uint64_t tail = 0;
    for (char next : llvm::reverse(take(extra)))
      tail = tail << 8 | static_cast<uint8_t>(next);
    return extra == 8 ? tail : tail << (7 - extra) | first >> (extra + 1);
  }

  int64_t signedNumber() {
    auto [magnitude, isNegative] = flagged();
    return static_cast<int64_t>(isNegative ? ~magnitude : magnitude);
  }

  Flagged flagged() {
    uint64_t both = number();
    return {both >> 1, (both & 1) != 0};
  }

  /// Each item takes a byte at least, so a damaged count cannot decide how much is allocated.
  size_t checkCount(uint64_t items) {
    if (items > bytes.size())
      fail();
    return hasFailed() ? 0 : items;
  }
  size_t count() { return checkCount(number()); }

  StringRef blob() { return take(number()); }

  /// Only resources make a section aligned, and a package has none.
  std::pair<uint8_t, StringRef> section() {
    uint8_t id = byte();
    if (id >= SectionId::kNumSections)
      fail();
    return {hasFailed() ? 0 : id, blob()};
  }

private:
  StringRef bytes;
  bool isBroken = false;
};

} // namespace fervor::bytecode
