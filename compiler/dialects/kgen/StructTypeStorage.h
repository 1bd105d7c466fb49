// The uniqued storage behind `StructType`. It holds the layout, which is computed only once.
#pragma once

#include "compiler/dialects/kgen/KGEN.h"

namespace fervor::kgen::detail {

struct StructTypeStorage : mlir::TypeStorage {
  using KeyTy = std::tuple<ArrayRef<mlir::Type>, uint64_t>;

  KeyTy getAsKey() const { return {fields, minimumAlignment}; }
  bool operator==(const KeyTy &key) const { return key == getAsKey(); }
  static llvm::hash_code hashKey(const KeyTy &key) {
    return llvm::hash_combine(std::get<0>(key), std::get<1>(key));
  }
  static StructTypeStorage *construct(mlir::TypeStorageAllocator &allocator, const KeyTy &key);

  ArrayRef<mlir::Type> fields;
  uint64_t minimumAlignment = 0;
  ArrayRef<uint64_t> offsets;
  uint64_t size = 0;
  uint64_t alignment = 1;
};

} // namespace fervor::kgen::detail
