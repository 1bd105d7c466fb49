#include "compiler/dialects/kgen/Layout.h"

#include "compiler/dialects/kgen/StructTypeStorage.h"

namespace fervor::kgen {

static constexpr uint64_t pointerSize = 8;

// Sizes saturate, so that whoever limits them sees an oversized type as such.
static uint64_t roundUp(uint64_t size, uint64_t alignment) {
  return llvm::SaturatingAdd(size, alignment - 1) / alignment * alignment;
}

detail::StructTypeStorage *
detail::StructTypeStorage::construct(mlir::TypeStorageAllocator &allocator, const KeyTy &key) {
  auto *storage = new (allocator.allocate<StructTypeStorage>()) StructTypeStorage;
  storage->fields = allocator.copyInto(std::get<0>(key));
  storage->minimumAlignment = std::get<1>(key);
  storage->alignment = std::max<uint64_t>(storage->minimumAlignment, 1);
  SmallVector<uint64_t> offsets;
  uint64_t end = 0;
  for (mlir::Type field : storage->fields) {
    uint64_t alignment = alignOf(field);
    offsets.push_back(roundUp(end, alignment));
    end = llvm::SaturatingAdd(offsets.back(), sizeOf(field));
    storage->alignment = std::max(storage->alignment, alignment);
  }
  storage->offsets = allocator.copyInto(ArrayRef(offsets));
  storage->size = roundUp(end, storage->alignment);
  return storage;
}

uint64_t sizeOf(mlir::Type type) {
  if (auto simd = dyn_cast<SimdType>(type))
    return llvm::PowerOf2Ceil(simd.getShape().byteSize());
  if (auto structure = dyn_cast<StructType>(type))
    return structure.getImpl()->size;
  if (auto array = dyn_cast<ArrayType>(type))
    return llvm::SaturatingMultiply(array.getLength(), sizeOf(array.getElement()));
  if (auto alternatives = dyn_cast<UnionType>(type))
    return roundUp(alternatives.getSize(), alternatives.getAlignment());
  return pointerSize;
}

uint64_t alignOf(mlir::Type type) {
  if (isa<SimdType>(type))
    return std::max<uint64_t>(sizeOf(type), 1);
  if (auto structure = dyn_cast<StructType>(type))
    return structure.getImpl()->alignment;
  if (auto array = dyn_cast<ArrayType>(type))
    return alignOf(array.getElement());
  if (auto alternatives = dyn_cast<UnionType>(type))
    return alternatives.getAlignment();
  return pointerSize;
}

uint64_t fieldOffset(StructType type, unsigned index) { return type.getImpl()->offsets[index]; }

} // namespace fervor::kgen
