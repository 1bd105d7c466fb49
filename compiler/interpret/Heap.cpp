#include "compiler/interpret/Heap.h"

#include "llvm/Support/Endian.h"

namespace fervor::interpret {

/// A number is reused only after this many others have been released, to catch stale pointers.
static constexpr size_t quarantineLength = size_t{1} << 18;

Heap::~Heap() {
  for (Block &block : blocks)
    if (!block.isReleased) {
      available += block.size + blockOverhead;
      std::free(block.bytes);
    }
}

Address Heap::allocate(uint64_t size, uint64_t alignment, Image::Kind kind, StringAttr symbol) {
  bool reuses = releasedNumbers.size() > quarantineLength;
  if (size >= bias || size + blockOverhead > available ||
      (!reuses && blocks.size() == maxBlockCount))
    return 0;
  auto *bytes = static_cast<char *>(std::calloc(std::max<uint64_t>(size, 1), 1));
  if (!bytes)
    return 0;
  available -= size + blockOverhead;
  uint64_t number = reuses ? releasedNumbers.front() : blocks.size();
  if (reuses)
    releasedNumbers.pop_front();
  else
    blocks.emplace_back();
  auto alignmentLog = static_cast<uint8_t>(llvm::Log2_64(std::max<uint64_t>(alignment, 1)));
  blocks[number] = {bytes, static_cast<uint32_t>(size), kind, alignmentLog, false, false, symbol};
  return (firstNumber + number) << 32 | bias;
}

void Heap::release(Address address) {
  Block &block = blocks[numberOf(address)];
  available += block.size + blockOverhead;
  std::free(std::exchange(block.bytes, nullptr));
  block.isReleased = true;
  releasedNumbers.push_back(numberOf(address));
}

StringRef Heap::whyNotFreeable(Address address) const {
  if (numberOf(address) >= blocks.size() || blocks[numberOf(address)].kind != Image::Kind::Heap)
    return "freeing memory that was not allocated on the heap";
  if (blocks[numberOf(address)].isReleased)
    return "freeing memory twice";
  return offsetOf(address) ? "freeing a pointer into the middle of an allocation" : "";
}

std::string Heap::describeFault(Address address, uint64_t size, bool isWrite) const {
  std::string what = isWrite ? "write" : "read";
  if (numberOf(address) >= blocks.size())
    return what + " through " + (address < 4096 ? "a null or dangling" : "an invalid") + " pointer";
  const Block &block = blocks[numberOf(address)];
  if (block.isReleased)
    return block.kind == Image::Kind::Heap
               ? "use after free: " + what + " of memory that has been freed"
               : what + " of a variable whose function has returned";
  if (isWrite && block.isReadOnly)
    return "write to read-only memory";
  return llvm::formatv("out of bounds {0}: {1} bytes at offset {2} of an allocation of {3} bytes",
                       what, size, static_cast<int32_t>(offsetOf(address)), block.size);
}

StringRef Heap::bytesFrom(Address address) {
  const char *bytes = access(address, 0, /*isWrite=*/false);
  return bytes ? StringRef(bytes, blocks[numberOf(address)].size - offsetOf(address)) : StringRef();
}

StringAttr Heap::symbolAt(Address address) const {
  bool isStart = numberOf(address) < blocks.size() && offsetOf(address) == 0;
  return isStart ? blocks[numberOf(address)].symbol : StringAttr();
}

Image Heap::snapshot(StringRef value) const {
  Image image;
  image.blocks.push_back({Image::Kind::Temporary, 1, value.str()});
  DenseMap<uint64_t, unsigned> positions;
  auto positionOf = [&](uint64_t number) {
    auto [entry, isNew] = positions.try_emplace(number, image.blocks.size());
    const Block &block = blocks[number];
    if (isNew && (block.isReleased || block.symbol))
      image.blocks.push_back(
          {block.isReleased ? Image::Kind::Released : block.kind, 1, {}, {}, block.symbol});
    else if (isNew)
      image.blocks.push_back(
          {block.kind, uint64_t{1} << block.alignmentLog, std::string(block.bytes, block.size)});
    return entry->second;
  };
  for (size_t position = 0; position < image.blocks.size(); ++position)
    for (size_t offset = 0; offset + sizeof(Address) <= image.blocks[position].bytes.size();
         offset += sizeof(Address)) {
      Address word = llvm::support::endian::read64le(&image.blocks[position].bytes[offset]);
      if (numberOf(word) >= blocks.size() || offsetOf(word) > blocks[numberOf(word)].size)
        continue;
      unsigned target = positionOf(numberOf(word));
      Image::Block &holder = image.blocks[position];
      holder.pointers.push_back({offset, target});
      llvm::support::endian::write64le(&holder.bytes[offset], offsetOf(word));
    }
  return image;
}

} // namespace fervor::interpret
