// Views of the `Param` nodes that describe functions, and how functions pass their operands.
#pragma once

#include "compiler/dialects/kgen/Param.h"

namespace fervor::kgen {

class Params;

enum class Convention : uint8_t { Imm, Mut, Var, Ref, Deinit };
enum class Binding : uint8_t { InferOnly, Positional, PositionalOrKeyword, Keyword };
enum class Variadic : uint8_t { No, List, Pack, Keywords };

/// A declared parameter or argument.
struct Input {
  StringAttr name;
  /// The type that the body sees. For a variadic argument, the library's container.
  Param type;
  /// A parameter's Reference, or the origin of an argument.
  Param reference;
  Param defaultValue;
  Convention convention = Convention::Imm;
  Binding binding = Binding::PositionalOrKeyword;
  Variadic variadic = Variadic::No;

  static Input from(Param node);
  Param toParam() const;
};

/// A FunctionType: [List of parameters, List of arguments, result, error, List of Constraint].
class Signature {
public:
  enum Flag : uint8_t { Thin = 1, Capturing = 2, CAbi = 4, ReturnsRef = 8 };

  explicit Signature(Param node = {}) : node(node) {}
  static Signature get(ArrayRef<Param> parameters, ArrayRef<Param> arguments, Param result,
                       Param error, ArrayRef<Param> constraints, unsigned flags);

  ArrayRef<Param> parameters() const { return node.operand(0).operands(); }
  ArrayRef<Param> arguments() const { return node.operand(1).operands(); }
  /// A PointerType with an origin, if the function returns a reference.
  Param result() const { return node.operand(2); }
  /// `never` if the function does not raise.
  Param error() const { return node.operand(3); }
  ArrayRef<Param> constraints() const { return node.operand(4).operands(); }
  unsigned flags() const { return node.tag(); }
  bool has(Flag flag) const { return flags() & flag; }
  bool raises() const { return !error().isNever(); }
  bool isClosure() const { return !has(Thin) && !has(Capturing); }
  explicit operator bool() const { return static_cast<bool>(node); }

  Param node;
};

/// How one operand of a call travels. Everything but `Value` is a pointer.
enum class Passing : int8_t {
  Value,
  Borrowed,   ///< read, and not written by anyone during the call
  Mutable,    ///< read and written by the callee alone
  Reference,  ///< no promise
  Owned,      ///< the callee destroys or moves the value
  Deinit,     ///< the same, field by field
  ErrorSlot,  ///< initialised if the call raises
  ResultSlot, ///< initialised if it does not
};

/// The operands of a function: its arguments, then an error slot and a result slot if it has them.
/// A function with an error slot returns a raw bool, true if it raised, and its result, unless that
/// is `none` or `never`, goes to a slot. Any other returns a register type directly.
struct CallingConvention {
  SmallVector<Passing, 6> passing;
  /// The type of each operand's value: the pointee, if it travels by pointer.
  SmallVector<Param, 6> types;
  /// The type returned directly, the flag aside; null if there is none.
  Param directResult;

  static CallingConvention of(Params &params, Signature signature);
};

} // namespace fervor::kgen
