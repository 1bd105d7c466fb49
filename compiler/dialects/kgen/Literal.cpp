#include "compiler/dialects/kgen/Literal.h"

#include "compiler/dialects/kgen/Params.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/APSInt.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

#include <cmath>

namespace fervor::kgen {
namespace {

/// Every APInt here is signed, and as wide as its operation needs.
APInt trimmed(const APInt &value) { return value.sextOrTrunc(value.getSignificantBits() + 1); }

void widen(APInt &a, APInt &b) {
  unsigned width = std::max(a.getBitWidth(), b.getBitWidth()) + 1;
  a = a.sext(width);
  b = b.sext(width);
}

APInt times(const APInt &a, const APInt &b) {
  unsigned width = a.getBitWidth() + b.getBitWidth();
  return trimmed(a.sext(width) * b.sext(width));
}

APInt plus(APInt a, APInt b) {
  widen(a, b);
  return a + b;
}

APInt negated(const APInt &value) { return -value.sext(value.getBitWidth() + 1); }

APInt floorDivide(APInt a, APInt b) {
  widen(a, b);
  return llvm::APIntOps::RoundingSDiv(a, b, APInt::Rounding::DOWN);
}

APInt shiftedLeft(const APInt &value, unsigned amount) {
  return value.sext(value.getBitWidth() + amount) << amount;
}

APInt raised(APInt base, uint64_t exponent) {
  APInt result(2, 1);
  for (; exponent; exponent >>= 1) {
    if (exponent & 1)
      result = times(result, base);
    if (exponent > 1)
      base = times(base, base);
  }
  return result;
}

APInt parseSigned(StringRef digits, unsigned radix = 10) {
  bool negative = digits.consume_front("-");
  APInt value;
  if (digits.getAsInteger(radix, value))
    return APInt(2, 0);
  value = value.zext(value.getBitWidth() + 1);
  return trimmed(negative ? -value : value);
}

/// As `pop.mod` gives it.
double flooredRemainder(double a, double b) {
  double remainder = std::fmod(a, b);
  return remainder != 0 && (remainder < 0) != (b < 0) ? remainder + b : remainder;
}

const APInt one(2, 1);

std::nullopt_t tooLarge(std::string &error) {
  error = ("the result needs more than " + Twine(Literal::maxBits) + " bits").str();
  return std::nullopt;
}

} // namespace

Literal::Literal(APInt top, APInt bottom, bool floating) : floating(floating) {
  if (!bottom.isOne()) {
    widen(top, bottom);
    APInt common = llvm::APIntOps::GreatestCommonDivisor(top.abs(), bottom.abs());
    if (bottom.isNegative())
      common.negate();
    top = top.sdiv(common);
    bottom = bottom.sdiv(common);
  }
  numerator = trimmed(top);
  denominator = trimmed(bottom);
}

Literal::Literal(double value) : floating(true) {
  if (!std::isfinite(value) || (value == 0 && std::signbit(value))) {
    special = value;
    return;
  }
  int exponent = 0;
  APInt mantissa(64, static_cast<int64_t>(std::ldexp(std::frexp(value, &exponent), 53)), true);
  exponent -= 53;
  *this = Literal(shiftedLeft(mantissa, std::max(exponent, 0)),
                  shiftedLeft(one, std::max(-exponent, 0)), true);
}

std::optional<Literal> Literal::integerFromSource(StringRef text) {
  unsigned radix = text.consume_front_insensitive("0x")   ? 16
                   : text.consume_front_insensitive("0o") ? 8
                   : text.consume_front_insensitive("0b") ? 2
                                                          : 10;
  // Reading takes quadratic time, so the length is judged first.
  text = text.ltrim('0');
  if (text.size() > maxBits / llvm::Log2_32(radix) + 1)
    return std::nullopt;
  APInt value = parseSigned(text, radix);
  return value.getActiveBits() <= maxBits ? std::optional(Literal(value, one, false))
                                          : std::nullopt;
}

std::optional<Literal> Literal::fromSource(StringRef text, bool isFloat) {
  if (!isFloat)
    return integerFromSource(text);
  constexpr int64_t maxDigits = maxBits / 4;
  if (text.size() > maxDigits)
    return std::nullopt;
  size_t mark = text.find_insensitive('e');
  int64_t exponent = 0;
  if (mark != StringRef::npos && text.drop_front(mark + 1).ltrim('+').getAsInteger(10, exponent))
    return std::nullopt;
  if (exponent > maxDigits || exponent < -maxDigits)
    return std::nullopt;
  auto [whole, fraction] = text.take_front(mark).split('.');
  exponent -= static_cast<int64_t>(fraction.size());
  APInt digits = parseSigned((whole + fraction).str());
  APInt scale = raised(APInt(5, 10), std::abs(exponent));
  return exponent < 0 ? Literal(digits, scale, true) : Literal(times(digits, scale), one, true);
}

std::optional<Literal> Literal::fromParam(Param value) {
  if (value.is(ParamKind::IntLiteral))
    return Literal(parseSigned(value.text()), one, false);
  if (!value.is(ParamKind::FloatLiteral))
    return std::nullopt;
  auto [top, bottom] = value.text().getValue().split('/');
  if (APInt divisor = parseSigned(bottom); !divisor.isZero())
    return Literal(parseSigned(top), divisor, true);
  return Literal(llvm::StringSwitch<double>(top)
                     .Case("-0", -0.0)
                     .Case("inf", HUGE_VAL)
                     .Case("-inf", -HUGE_VAL)
                     .Default(std::nan("")));
}

Param Literal::toParam(Params &params) const {
  std::string text = llvm::toString(numerator, 10, /*Signed=*/true);
  if (!floating)
    return params.make(ParamKind::IntLiteral, params.intLiteralType, {}, params.text(text));
  if (!special)
    text += "/" + llvm::toString(denominator, 10, /*Signed=*/true);
  else if (std::isinf(*special))
    text = *special < 0 ? "-inf" : "inf";
  else
    text = std::isnan(*special) ? "nan" : "-0";
  return params.make(ParamKind::FloatLiteral, params.floatLiteralType, {}, params.text(text));
}

APFloat Literal::round(const llvm::fltSemantics &semantics) const {
  if (special) {
    APFloat value(*special);
    bool lostPrecision = false;
    value.convert(semantics, APFloat::rmNearestTiesToEven, &lostPrecision);
    return value;
  }
  // Enough quotient bits for any format, then a sticky bit; APFloat rounds the hex text once.
  unsigned shift = denominator.getBitWidth() + 64;
  APInt top = shiftedLeft(numerator.isNegative() ? negated(numerator) : numerator, shift);
  APInt bottom = denominator;
  widen(top, bottom);
  APInt quotient;
  APInt remainder;
  APInt::udivrem(top, bottom, quotient, remainder);
  if (!remainder.isZero())
    quotient.setBit(0);
  return {semantics, (Twine(numerator.isNegative() ? "-0x" : "0x") +
                      llvm::toString(quotient, 16, false) + "p-" + Twine(shift))
                         .str()};
}

double Literal::toDouble() const { return round(APFloat::IEEEdouble()).convertToDouble(); }

SmallVector<char, 32> Literal::splat(SimdShape shape) const {
  unsigned width = byteWidth(shape.dtype);
  APInt lane;
  if (isFloat(shape.dtype)) {
    lane = round(floatSemantics(shape.dtype)).bitcastToAPInt();
  } else if (shape.dtype == DType::Bool) {
    lane = APInt(8, special ? *special != 0 : !numerator.isZero());
  } else {
    APInt top = numerator;
    APInt bottom = denominator;
    widen(top, bottom);
    lane = top.sdiv(bottom).sextOrTrunc(8 * width);
  }
  const auto *image = reinterpret_cast<const char *>(lane.getRawData());
  SmallVector<char, 32> bytes;
  for (unsigned i = 0; i < shape.length; ++i)
    bytes.append(image, image + width);
  return bytes;
}

std::optional<Literal> Literal::unary(StringRef op, std::string &error) const {
  if (op == "+")
    return *this;
  if (op == "-")
    return floating && numerator.isZero() ? Literal(-toDouble())
                                          : Literal(negated(numerator), denominator, floating);
  if (!floating)
    return Literal(~numerator, one, false);
  error = "'~' needs an integer";
  return std::nullopt;
}

std::optional<Literal> Literal::binary(StringRef op, const Literal &right,
                                       std::string &error) const {
  std::optional<Literal> result;
  if (op == "**")
    result = power(right, error);
  else if (llvm::is_contained({"&", "|", "^", "<<", ">>"}, op))
    result = bitwise(op, right, error);
  else
    result = arithmetic(op, right, error);
  if (result &&
      std::max(result->numerator.getBitWidth(), result->denominator.getBitWidth()) > maxBits)
    return tooLarge(error);
  return result;
}

std::optional<Literal> Literal::arithmetic(StringRef op, const Literal &right,
                                           std::string &error) const {
  if (!llvm::is_contained({"+", "-", "*", "/", "//", "%"}, op)) {
    error = ("'" + op + "' is not defined for numbers").str();
    return std::nullopt;
  }
  bool isFloat = floating || right.floating || op == "/";
  bool divides = op == "/" || op == "//" || op == "%";
  if (divides && right.numerator.isZero() && !floating && !right.floating) {
    error = "division by zero";
    return std::nullopt;
  }
  // Only a float's own arithmetic knows the signs of zeros.
  bool involvesZero = right.numerator.isZero() || numerator.isZero();
  if (special || right.special || (isFloat && involvesZero && (divides || op == "*"))) {
    double a = toDouble();
    double b = right.toDouble();
    return Literal(llvm::StringSwitch<double>(op)
                       .Case("+", a + b)
                       .Case("-", a - b)
                       .Case("*", a * b)
                       .Case("/", a / b)
                       .Case("//", std::floor(a / b))
                       .Default(flooredRemainder(a, b)));
  }
  APInt a = times(numerator, right.denominator);
  APInt b = times(right.numerator, denominator);
  APInt common = times(denominator, right.denominator);
  if (op == "+" || op == "-")
    return Literal(plus(a, op == "+" ? b : negated(b)), common, isFloat);
  if (op == "*")
    return Literal(times(numerator, right.numerator), common, isFloat);
  if (op == "/")
    return Literal(a, b, true);
  APInt quotient = floorDivide(a, b);
  if (op == "//")
    return Literal(quotient, one, isFloat);
  return Literal(plus(a, negated(times(quotient, b))), common, isFloat);
}

std::optional<Literal> Literal::power(const Literal &exponent, std::string &error) const {
  bool inverts = exponent.numerator.isNegative();
  if (special || exponent.special || !exponent.denominator.isOne() ||
      (inverts && numerator.isZero()))
    return Literal(std::pow(toDouble(), exponent.toDouble()));
  uint64_t count = (inverts ? negated(exponent.numerator) : exponent.numerator).getLimitedValue();
  unsigned bits = std::max(numerator.abs().getActiveBits(), denominator.getActiveBits());
  if (bits > 1 && count > maxBits / (bits - 1))
    return tooLarge(error);
  APInt top = raised(numerator, count);
  APInt bottom = raised(denominator, count);
  return inverts ? Literal(bottom, top, true) : Literal(top, bottom, floating || exponent.floating);
}

std::optional<Literal> Literal::bitwise(StringRef op, const Literal &right,
                                        std::string &error) const {
  if (floating || right.floating) {
    error = ("'" + op + "' needs integers").str();
    return std::nullopt;
  }
  APInt a = numerator;
  APInt b = right.numerator;
  if (op.size() == 1) {
    widen(a, b);
    return Literal(op == "&" ? a & b : op == "|" ? a | b : a ^ b, one, false);
  }
  if (b.isNegative()) {
    error = "the shift amount is negative";
    return std::nullopt;
  }
  if (op == ">>")
    return Literal(a.ashr(b.getLimitedValue(a.getBitWidth())), one, false);
  if (b.getLimitedValue() > maxBits)
    return tooLarge(error);
  return Literal(shiftedLeft(a, b.getZExtValue()), one, false);
}

bool Literal::compare(StringRef op, const Literal &right) const {
  std::partial_ordering order = std::partial_ordering::unordered;
  if (special || right.special) {
    order = toDouble() <=> right.toDouble();
  } else {
    APInt a = times(numerator, right.denominator);
    APInt b = times(right.numerator, denominator);
    order = llvm::APSInt::compareValues(llvm::APSInt(a, false), llvm::APSInt(b, false)) <=> 0;
  }
  return llvm::StringSwitch<bool>(op)
      .Case("==", order == 0)
      .Case("!=", order != 0)
      .Case("<", order < 0)
      .Case("<=", order <= 0)
      .Case(">", order > 0)
      .Default(order >= 0);
}

} // namespace fervor::kgen
