// Exact arithmetic on number literals.
#pragma once

#include "compiler/dialects/kgen/Param.h"
#include "llvm/ADT/APInt.h"

namespace fervor::kgen {

class Params;

/// An unbounded integer, an exact fraction, or one of a float's special values.
class Literal {
public:
  /// The widest numerator or denominator that arithmetic on literals may give.
  static constexpr unsigned maxBits = 1U << 16;

  /// Reads an integer or a float as the source spells it. Fails beyond `maxBits`.
  static std::optional<Literal> fromSource(StringRef text, bool isFloat);
  static std::optional<Literal> fromParam(Param value);
  Param toParam(Params &params) const;

  /// Each lane holds the value, rounded to nearest, or truncated and wrapped.
  SmallVector<char, 32> splat(SimdShape shape) const;

  /// `op` is an operator's spelling. Each sets `error` and fails if there is no result.
  std::optional<Literal> unary(StringRef op, std::string &error) const;
  std::optional<Literal> binary(StringRef op, const Literal &right, std::string &error) const;
  bool compare(StringRef op, const Literal &right) const;

private:
  Literal(APInt numerator, APInt denominator, bool floating);
  explicit Literal(double value);
  static std::optional<Literal> integerFromSource(StringRef text);

  APFloat round(const llvm::fltSemantics &semantics) const;
  double toDouble() const;
  std::optional<Literal> power(const Literal &exponent, std::string &error) const;
  std::optional<Literal> bitwise(StringRef op, const Literal &right, std::string &error) const;
  std::optional<Literal> arithmetic(StringRef op, const Literal &right, std::string &error) const;

  APInt numerator{2, 0};
  APInt denominator{2, 1};
  bool floating = false;
  /// Negative zero, an infinity or a NaN.
  std::optional<double> special;
};

} // namespace fervor::kgen
