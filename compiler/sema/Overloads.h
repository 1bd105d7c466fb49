// Chooses among the candidates of a call. Nothing here emits an operation.
#pragma once

#include "compiler/sema/Binder.h"

namespace fervor::sema {

struct CallRequest {
  ArrayRef<Callee> callees;
  /// The receiver comes first, if there is one. A static method does not take it.
  ArrayRef<Operand> operands;
  bool hasReceiver = false;
  ArrayRef<Operand> parameters;
  /// Whether an operand may go through an `@implicit` initializer.
  bool allowImplicit = true;
  /// Whether only `@implicit` initializers are candidates. The keyword is then the outer call's.
  bool implicitOnly = false;
  /// Infers without checking, for a call that was checked in its generic form.
  bool trusted = false;
};

struct Match {
  Callee callee;
  /// The values of the outer parameters, then of the function's own.
  SmallVector<Param> bindings;
  kgen::Substitution substitute;
  /// What each argument receives. Defaults are kept in `defaults`.
  SmallVector<SmallVector<const Operand *, 1>, 4> arguments;
  std::vector<std::unique_ptr<Operand>> defaults;

  unsigned cost = 0;
  bool fillsVariadic = false;
  unsigned conventionMismatches = 0;

  Param result() { return substitute(callee.type().result()); }
};

/// The best candidate, if there is exactly one. It points into the request's operands.
std::optional<Match> selectOverload(Checker &checker, const CallRequest &request);

/// Reports why `selectOverload` found nothing.
void explainOverloads(Checker &checker, const CallRequest &request, StringRef name,
                      Location location, const Twine &headline = {});

/// The function that a match calls, with all its parameters bound.
Param boundFunction(Sema &sema, const Callee &callee, ArrayRef<Param> bindings);

/// How the elements of a variadic argument are passed, read from its container's type.
struct VariadicShape {
  /// A type, or for a pack a list of types.
  Param element;
  Param origin;
  Convention convention;

  static VariadicShape of(Variadic variadic, Param container);
};

/// Equal for two functions that no call could tell apart.
Param overloadKey(Sema &sema, const FunctionDecl &function);

} // namespace fervor::sema
