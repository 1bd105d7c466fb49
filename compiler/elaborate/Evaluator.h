// Reduces closed compile-time expressions to constants.
#pragma once

#include "compiler/elaborate/Types.h"

namespace fervor::elaborate {

/// Each null result, or failure, has been reported.
class Evaluator {
public:
  explicit Evaluator(Elaborator &elaborator) : elaborator(elaborator) {}

  /// Erases origins too. What stands under a binder and depends on it is left as it is.
  kgen::Param evaluate(kgen::Param expression);
  FailureOr<int64_t> integer(kgen::Param expression);
  /// Of a list, an array or a vector of integers.
  FailureOr<SmallVector<int64_t>> integers(kgen::Param expression);
  /// Of a raw string, or of a value that starts with a pointer and a length.
  FailureOr<std::string> text(kgen::Param expression);
  /// The Function that an expression stands for when it is called.
  kgen::Param function(kgen::Param expression);
  /// A substitution for inputs that are origins, or only say whether one is mutable.
  FailureOr<kgen::Substitution> bindOriginInputs(ArrayRef<kgen::Param> inputs, kgen::Param binder);

private:
  kgen::Param reduce(kgen::Param node);
  kgen::Param compute(kgen::Param node);
  kgen::Param project(kgen::Param whole, int64_t index);
  kgen::Param element(kgen::Param node);
  kgen::Param operation(kgen::Param node);
  kgen::Param unknown(kgen::Param node);

  Elaborator &elaborator;
  DenseMap<kgen::Param, kgen::Param> results;
  uint64_t depth = 0;
};

/// The bindings of one generator, or one round of a `kgen.param.for` in it.
class Scope {
public:
  Scope(Elaborator &elaborator, Scope *outer);

  void bind(kgen::Param reference, kgen::Param value) { substitution.bind(reference, value); }
  kgen::Param substitute(kgen::Param expression) {
    return substitution(outer ? outer->substitute(expression) : expression);
  }
  kgen::Param evaluate(kgen::Param expression);
  ConcreteType *typeOf(mlir::Type type);

private:
  Elaborator &elaborator;
  Scope *outer;
  kgen::Substitution substitution;
  llvm::SmallDenseMap<mlir::Type, ConcreteType *, 8> types;
};

/// Answers an evaluated Op node that names a query of docs/intrinsics.md.
kgen::Param answerQuery(Elaborator &elaborator, kgen::Param node);
/// Interprets a Call or an Iterate node whose operands are evaluated.
kgen::Param interpretCall(Elaborator &elaborator, kgen::Param node);

} // namespace fervor::elaborate
