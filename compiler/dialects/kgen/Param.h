// The one attribute that holds everything known at compile time: types, values, origins,
// functions and expressions over parameters. Build it with `Params`, which normalises.
#pragma once

#include "compiler/dialects/kgen/DType.h"
#include "mlir/IR/Attributes.h"

namespace fervor::kgen {

/// Each comment gives the node's `name` or `tag`, if it has one, and then its operands.
/// A type has no `type()` of its own, unless it is symbolic: then that is its bound.
/// The numbers are part of the package format: add new kinds at the end.
enum class ParamKind : uint8_t {
  Absent, ///< fills an optional operand

  StructType,          ///< symbol; tag 1 for `Origin`; [binding...]
  SimdType,            ///< [length, dtype], or no operands and a tag once both are known
  PointerType,         ///< [pointee, origin or Absent, address space]; a reference has an origin
  ArrayType,           ///< [length, element]
  TupleType,           ///< [list of types], laid out like a struct
  UnionType,           ///< [list of types], untagged; copied as bits and never destroyed
  ListType,            ///< [element type]: the type of a variadic parameter
  OpaqueType,          ///< `string`, `int_literal`, `float_literal`, `none` or `never`; empty
  FunctionType,        ///< see `Signature`; a thin one is a pointer at run time
  FunctionLiteralType, ///< [function]: the empty type of one named function
  Trait,               ///< symbol
  TraitSet,            ///< [Trait or closure FunctionType...], sorted; empty is `AnyType`

  Simd,          ///< the tag holds one lane of up to 64 bits, else the name holds the bytes
  IntLiteral,    ///< the name holds decimal digits
  FloatLiteral,  ///< the name holds `numerator/denominator`, `-0`, `inf`, `-inf` or `nan`
  String,        ///< the name holds the bytes
  Aggregate,     ///< [field...] of a struct, an array or a raw tuple; an empty value has none
  List,          ///< [element...]
  StringAddress, ///< a pointer to the static, NUL-terminated copy of the name; tag is an offset
  Memory,        ///< a value that holds interpreter memory; the elaborator defines its content
  AddressOf,     ///< [value]: a pointer to a temporary copy of the value
  Capture,       ///< an id: the run-time pointer that `kgen.capture` gave that id
  Function,      ///< symbol; tag is a `Receiver`; [binding...]. Typed only when used as a value

  Reference,  ///< the id of a parameter, or of a variable's origin; the text after `'` is its name
  Field,      ///< tag is an index; [aggregate]
  Element,    ///< [list, index]
  Member,     ///< the name of an associated `comptime` member; [type]
  Witness,    ///< the symbol of a trait's method; [type]. For a closure: [type, FunctionType]
  Lambda,     ///< [List of Input, body]: an alias, a type or a function with open parameters
  Bind,       ///< [Lambda or something that becomes one, binding...]
  Op,         ///< the name of a `pop` operation or of a query (docs/intrinsics.md); [operand...]
  Cond,       ///< [raw bool, then, else]; only the chosen side is evaluated
  ConformsTo, ///< [type or list of types, trait]: a raw bool
  Same,       ///< [a, b]: a raw bool, whether both are one object
  Rebind,     ///< [value]: the same value under another type or bound
  Call,       ///< [function, argument value...]; tag 1 reads through the reference it returns
  Iterate,    ///< [iterator, its `__next__`]: the List it yields; tag as for Call

  OriginConstant, ///< tag is an `OriginClass`
  OriginField,    ///< the field's name; [origin]
  OriginInterior, ///< a label; [origin]
  OriginUnion,    ///< [origin...], sorted
  OriginCast,     ///< [origin]: the same memory with the mutability of this node's type

  Input,      ///< see `Input`
  Constraint, ///< the message; [raw bool]
};

enum class OriginClass : uint8_t { Untracked, Static, Any };

/// What a Function does with the first operand of a call.
enum class Receiver : uint8_t {
  Passed,  ///< nothing special
  Dropped, ///< it stands in for a closure, and takes no `self`
  Called,  ///< the operand is a function pointer, whose type is the only binding; no symbol
};

namespace detail {
struct ParamStorage;
} // namespace detail

class Param : public mlir::Attribute::AttrBase<Param, mlir::Attribute, detail::ParamStorage> {
public:
  using Base::Base;
  static constexpr llvm::StringLiteral name = "kgen.expr";

  /// Facts that hold if they hold of the node, its type or any operand.
  enum Flag : uint8_t {
    HasReference = 1,
    HasOrigin = 2,
    HasComputation = 4, ///< something that the elaborator must still evaluate
    HasCall = 8,
    HasCapture = 16,
  };

  /// Makes exactly this node. For readers of stored IR; everything else goes through `Params`.
  static Param getVerbatim(MLIRContext *context, ParamKind kind, Param type,
                           ArrayRef<Param> operands = {}, StringAttr text = {}, int64_t tag = 0);

  ParamKind kind() const;
  Param type() const;
  ArrayRef<Param> operands() const;
  /// The node's name, or null.
  StringAttr text() const;
  int64_t tag() const;
  bool has(Flag flag) const;
  /// Depends only on content, so that sorted operands keep their order from run to run.
  uint64_t stableHash() const;

  Param operand(size_t index) const { return operands()[index]; }
  bool is(ParamKind expected) const { return *this && kind() == expected; }
  bool isOp(StringRef opName) const { return is(ParamKind::Op) && text() == opName; }
  bool isPresent() const { return *this && kind() != ParamKind::Absent; }
  bool isNever() const { return is(ParamKind::OpaqueType) && text() == "never"; }
  bool isNone() const { return is(ParamKind::OpaqueType) && text() == "none"; }
  bool isOriginType() const { return is(ParamKind::StructType) && tag() == 1; }
  bool isOrigin() const { return type().isOriginType(); }
  /// Whether this is a type whose outermost constructor is known.
  bool isConcreteKind() const {
    return kind() >= ParamKind::StructType && kind() <= ParamKind::FunctionLiteralType;
  }
  /// Whether this is a type, concrete or symbolic. A trait is not.
  bool isType() const;
  /// Whether this can bound a type: a trait set, or a function type that is not thin.
  bool isBound() const;

  /// The shape of a SimdType whose length and dtype are known.
  std::optional<SimdShape> simdShape() const;
  /// The value of a raw integer or bool constant, looking through single-field aggregates.
  std::optional<int64_t> asInteger() const;
  /// The text of a raw string, or of a constant that holds a static address and a length.
  std::optional<StringRef> asText() const;
  /// The memory image of a Simd constant.
  SmallVector<char, 16> simdBytes() const;
};

} // namespace fervor::kgen

template <>
struct llvm::DenseMapInfo<fervor::kgen::Param> : llvm::DenseMapInfo<mlir::Attribute> {
  using Param = fervor::kgen::Param;
  static Param getEmptyKey() {
    return Param(static_cast<mlir::AttributeStorage *>(DenseMapInfo<void *>::getEmptyKey()));
  }
  static Param getTombstoneKey() {
    return Param(static_cast<mlir::AttributeStorage *>(DenseMapInfo<void *>::getTombstoneKey()));
  }
};

MLIR_DECLARE_EXPLICIT_TYPE_ID(fervor::kgen::Param)
