// Builds `Param` nodes in normal form, so that equal things are one object.
#pragma once

#include "compiler/dialects/kgen/Declarations.h"
#include "llvm/ADT/DenseMap.h"

namespace fervor::kgen {

class Params {
public:
  Params(MLIRContext *context, Declarations &declarations);

  MLIRContext *const context;
  Declarations &declarations;

  /// The normal form of any node. Never null: what cannot be folded stays as it is.
  Param make(ParamKind kind, Param type, ArrayRef<Param> operands = {}, StringAttr text = {},
             int64_t tag = 0);
  /// `node` with each of its type and operands mapped, normalised again if any changed.
  Param mapChildren(Param node, function_ref<Param(Param)> map);
  StringAttr text(const Twine &value) const { return StringAttr::get(context, value); }

  Param absent, noneType, neverType, stringType, intLiteralType, floatLiteralType, anyType;
  /// The raw scalars, which the library's `Bool`, `Int` and `DType` wrap.
  Param boolType, indexType, dtypeType;

  Param simdType(SimdShape shape);
  Param pointerType(Param pointee, Param origin = {});
  Param listType(Param element) { return make(ParamKind::ListType, {}, {element}); }

  Param boolean(bool value) { return value ? trueValue : falseValue; }
  Param index(int64_t value) { return integer(indexType, value); }
  /// `value`, wrapped to the scalar SimdType `type`.
  Param integer(Param type, int64_t value);
  Param simd(Param type, ArrayRef<char> bytes);
  Param string(StringRef value) { return make(ParamKind::String, stringType, {}, text(value)); }
  /// A List has no type, so that it is one object whatever bound it was checked against.
  Param list(ArrayRef<Param> elements) { return verbatim(ParamKind::List, {}, elements); }
  Param aggregate(Param type, ArrayRef<Param> fields = {});

  Param field(Param aggregate, unsigned index);
  Param op(StringRef name, Param type, ArrayRef<Param> operands);
  Param logicalAnd(Param left, Param right);
  Param logicalOr(Param left, Param right);
  Param logicalNot(Param value);
  Param conformsTo(Param type, Param bound);
  /// Whether `condition` follows from `facts`. All are raw bools.
  bool proves(ArrayRef<Param> facts, Param condition);

  /// Whether values of `type` are SSA values: raw scalars, pointers and trivial structs.
  bool isRegisterType(Param type);
  /// Replaces each origin by the untracked one of its type, and each reference by a pointer.
  Param eraseOrigins(Param value);

private:
  Param verbatim(ParamKind kind, Param type, ArrayRef<Param> operands = {}, StringAttr text = {},
                 int64_t tag = 0) const;
  Param foldNode(ParamKind kind, Param type, ArrayRef<Param> operands, StringAttr text,
                 int64_t tag);
  Param foldAggregate(Param type, ArrayRef<Param> fields);
  Param foldBind(Param type, ArrayRef<Param> operands);
  Param foldConformance(Param type, Param trait);
  Param foldSame(Param left, Param right);
  Param foldOrigin(ParamKind kind, Param type, ArrayRef<Param> operands, StringAttr text);
  Param foldOp(StringRef name, Param type, ArrayRef<Param> operands);
  Param foldQuery(StringRef name, Param type, ArrayRef<Param> operands);
  Param foldFieldQuery(StringRef name, ArrayRef<Param> operands);
  Param foldLogic(StringRef name, ArrayRef<Param> operands);
  Param foldPolynomial(StringRef name, Param type, ArrayRef<Param> operands);
  Param foldComparison(StringRef name, Param left, Param right);
  bool implies(Param fact, Param condition);

  Param trueValue, falseValue;
  DenseMap<Param, Param> erased;
};

/// Replaces References, all at once, and remembers its results.
class Substitution {
public:
  explicit Substitution(Params &params) : params(&params) {}

  void bind(Param reference, Param value);
  /// Binds each Input of `inputs` to the value at its position.
  void bindInputs(ArrayRef<Param> inputs, ArrayRef<Param> values);
  Param lookup(Param reference) const { return bindings.lookup(reference.text()); }
  Param operator()(Param value);

private:
  Param applyUnderBinder(Param binder);

  Params *params;
  llvm::SmallDenseMap<StringAttr, Param, 8> bindings;
  llvm::SmallDenseMap<Param, Param, 16> results;
};

/// Sorts by content and drops repeats.
void sortUnique(SmallVectorImpl<Param> &values);

/// Calls `visit` on each distinct node under `root` that has `flag`, and descends if it returns
/// true.
void walk(Param root, Param::Flag flag, function_ref<bool(Param)> visit);

} // namespace fervor::kgen
