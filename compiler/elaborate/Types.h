// Concrete types: their layout, and how they are copied, moved and destroyed.
#pragma once

#include "compiler/dialects/kgen/KGEN.h"
#include "compiler/dialects/kgen/Params.h"

#include <deque>

namespace fervor::elaborate {

class Elaborator;

/// The largest type, or stack allocation, that a program may have.
inline constexpr uint64_t maxTypeSize = uint64_t{1} << 40;

struct LifecyclePlan {
  /// The struct's own member, if that must be called.
  kgen::Param function;
  /// About how many calls the operation takes when written out. None means that it is trivial.
  unsigned weight = 0;
};

struct ConcreteType {
  kgen::Param source;
  mlir::Type lowered;
  uint64_t size = 0;
  /// Those of a struct or a raw tuple; for a raw array, its element once.
  SmallVector<ConcreteType *, 2> fields;
  /// Whether it is a struct that is represented by its only field.
  bool isFlattened = false;
  /// Whether it is small and plain enough to be an SSA value when it need not be one.
  bool suitsRegisters = true;

  bool isArray() const { return source.is(kgen::ParamKind::ArrayType); }
  uint64_t fieldCount() const;
  ConcreteType &field(uint64_t index) const { return *fields[isArray() ? 0 : index]; }
  uint64_t offsetOf(uint64_t index) const;
  /// The type that represents this one.
  ConcreteType &innermost() { return isFlattened ? fields.front()->innermost() : *this; }

private:
  friend class Types;
  ConcreteType *pointee = nullptr;
  std::optional<LifecyclePlan> plans[3];
};

/// Each null result, or failure, has been reported.
class Types {
public:
  explicit Types(Elaborator &elaborator) : elaborator(elaborator) {}

  /// `type` must be closed, but need not be evaluated.
  ConcreteType *get(kgen::Param type);
  ConcreteType *pointee(ConcreteType &pointer);
  FailureOr<LifecyclePlan> plan(ConcreteType &type, kgen::Lifecycle operation);

private:
  LogicalResult lower(ConcreteType &type);
  LogicalResult lowerSimd(ConcreteType &type);
  LogicalResult lowerStruct(ConcreteType &type);
  LogicalResult lowerArray(ConcreteType &type);
  LogicalResult lowerUnion(ConcreteType &type);
  LogicalResult addFields(ConcreteType &type, ArrayRef<kgen::Param> fieldTypes);
  LogicalResult addListedFields(ConcreteType &type);
  void layOutFields(ConcreteType &type, uint64_t alignment);

  Elaborator &elaborator;
  std::deque<ConcreteType> storage;
  /// An entry is null after an error, and has no `lowered` type while that is being found.
  DenseMap<kgen::Param, ConcreteType *> known;
  unsigned depth = 0;
};

/// Whether two evaluated types differ only in their origins and in the mutability of those.
bool differOnlyInOrigins(kgen::Param left, kgen::Param right);

} // namespace fervor::elaborate
