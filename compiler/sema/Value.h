// What an expression gives, and what a call takes.
#pragma once

#include "compiler/sema/Decl.h"
#include "compiler/sema/Report.h"

#include <memory>

namespace fervor::sema {

struct Pending;

struct Value {
  enum class Form : uint8_t {
    Error,    ///< a fault has been reported; whatever uses it stays silent
    Constant, ///< known at compile time, types and traits included
    Register, ///< an SSA value
    Place,    ///< memory that someone else owns
    Owned,    ///< memory whose value the user of it may consume
    Function, ///< an overload set, perhaps with a receiver and some parameters
    Module,
    Deferred, ///< a collection literal, a slice or `.name`: waits for an expected type
  };

  Value() = default;
  /// Lets a function write `return error(...) << ...`.
  Value(const Report & /*report*/) {} // NOLINT(google-explicit-constructor)

  bool is(Form expected) const { return form == expected; }
  explicit operator bool() const { return form != Form::Error; }
  bool inMemory() const { return is(Form::Place) || is(Form::Owned); }
  bool isRunTime() const { return inMemory() || is(Form::Register); }
  bool hasType() const { return isRunTime() || is(Form::Constant); }

  Form form = Form::Error;
  /// Whether an Owned value has storage of its own, unlike `x^`; or a Constant may be
  /// materialised whatever its type.
  bool isTemporary = false;
  Param type;
  Param constant;
  /// Of memory. It may be weaker than the origin in the type of `ir`.
  Param origin;
  /// Null in the stand-in values with which signatures are compared.
  mlir::Value ir;
  mlir::LocationAttr location;
  /// The variable or field that the expression named, for messages.
  StringRef name;
  /// The variable that holds it, if it is a field.
  StringRef owner;
  /// Of a Module.
  Decl *decl = nullptr;
  /// Of a generic alias: the List of its `where` clauses.
  Param constraints;
  /// Where a Place was evaluated, so that a load from it sees no later side effect.
  mlir::Operation *evaluatedAfter = nullptr;
  /// Of a Function or a Deferred value. On any other, the setter that must see a change to it.
  std::shared_ptr<const Pending> pending;
};
using Form = Value::Form;

struct Operand {
  enum class Kind : uint8_t { Plain, Star, DoubleStar, Open, OpenRest };

  Operand(Value value = {}, StringRef keyword = {}) // NOLINT(google-explicit-constructor)
      : value(std::move(value)), keyword(keyword) {}

  Value value;
  StringRef keyword;
  Kind kind = Kind::Plain;
  /// The origin of the temporary that will hold the value, once inference has asked for it.
  mutable Param spillOrigin;
};
using Operands = SmallVector<Operand, 3>;

/// One candidate of a call.
struct Callee {
  /// Null for a function that is known only by its type.
  FunctionDecl *decl = nullptr;
  /// For the declaration's outer parameters. Null ones are inferred.
  SmallVector<Param, 4> outerValues;
  /// The type, if there is no `decl`.
  Signature signature{};
  /// What to call, if not `decl` itself: a Witness, a compile-time function or a pointer.
  Param target;
  mlir::Value pointer;
  /// A trait's default, which counts only if none of the struct's own methods fits.
  bool isFallback = false;

  Signature type() const { return decl ? decl->type : signature; }
};

struct Pending {
  /// A function's name, or a setter's.
  StringRef name;
  SmallVector<Callee, 1> callees;
  std::optional<Value> receiver;
  Operands parameters;
  /// The syntax of a Deferred value.
  const Expr *expr = nullptr;
  /// Its elements, or a setter's indices.
  Operands operands;
  /// The memory that a setter is to be given, once the value has been put there.
  std::optional<Value> storage;
};

/// A Function or a Deferred value.
inline Value pendingValue(Form form, Pending pending, Location location) {
  Value value;
  value.form = form;
  value.location = location;
  value.pending = std::make_shared<Pending>(std::move(pending));
  return value;
}

} // namespace fervor::sema
