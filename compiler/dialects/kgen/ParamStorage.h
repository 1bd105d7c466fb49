// The uniqued storage behind `Param`.
#pragma once

#include "compiler/dialects/kgen/Param.h"

namespace fervor::kgen::detail {

struct ParamStorage : mlir::AttributeStorage {
  struct KeyTy {
    ParamKind kind;
    Param type;
    ArrayRef<Param> operands;
    StringAttr text;
    int64_t tag;

    bool operator==(const KeyTy &) const = default;
  };

  explicit ParamStorage(const KeyTy &key);

  bool operator==(const KeyTy &other) const { return key == other; }
  static llvm::hash_code hashKey(const KeyTy &key) {
    return llvm::hash_combine(key.kind, key.type, llvm::hash_combine_range(key.operands), key.text,
                              key.tag);
  }
  static ParamStorage *construct(mlir::AttributeStorageAllocator &allocator, KeyTy key) {
    key.operands = allocator.copyInto(key.operands);
    return new (allocator.allocate<ParamStorage>()) ParamStorage(key);
  }

  KeyTy key;
  uint64_t stableHash = 0;
  uint8_t flags = 0;
};

} // namespace fervor::kgen::detail
