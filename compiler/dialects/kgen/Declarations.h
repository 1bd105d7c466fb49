// What the stages below sema may ask about declarations. Answers are computed on demand.
#pragma once

#include "compiler/dialects/kgen/Param.h"

namespace fervor::kgen {

class GeneratorOp;

struct Field {
  StringAttr name;
  Param type;
};

enum class Lifecycle : uint8_t { Copy, Move, Destroy };

/// A struct's own copy initializer, move initializer or destructor.
struct LifecycleMember {
  /// A Function that takes the source, then a result slot unless it destroys. Null if the struct
  /// has none, and the operation goes field by field.
  Param function;
  /// If set, a raw bool: the struct's promise that copying bits, or doing nothing, is as good.
  Param isTrivial;
};

/// Each `type` below is a StructType unless stated, and each answer has its bindings substituted.
/// A null answer means that an error has been reported, or that there is no such thing.
class Declarations {
public:
  virtual ~Declarations() = default;

  virtual ArrayRef<Field> fields(Param type) = 0;
  /// A raw integer from `@align`, or null.
  virtual Param minimumAlignment(Param type) = 0;
  /// Whether the struct is `TrivialRegisterPassable` whatever its bindings.
  virtual bool isRegisterStruct(StringAttr symbol) = 0;
  virtual LifecycleMember lifecycle(Param type, Lifecycle operation) = 0;
  /// The Trait that stands for the ability to copy, move or destroy.
  virtual Param lifecycleTrait(Lifecycle operation) = 0;
  /// Why the struct refuses `Deinitable`, or an empty string.
  virtual StringRef linearMessage(Param type) = 0;

  /// A raw bool. `type` is any type that is not symbolic; `trait` is an operand of a TraitSet.
  virtual Param conformance(Param type, Param trait) = 0;
  /// Whether the operand of a TraitSet `trait` is, or refines, `parent`.
  virtual bool refines(Param trait, Param parent) = 0;
  /// Resolves a Member or Witness node whose subject is no longer symbolic.
  virtual Param resolve(Param projection) = 0;

  /// The checked, lowered and simplified body of a function.
  virtual GeneratorOp generator(StringAttr symbol) = 0;
  /// A type or a value as the user would write it.
  virtual std::string describe(Param value) = 0;
};

} // namespace fervor::kgen
