#include "compiler/dialects/pop/Evaluate.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/APSInt.h"
#include "llvm/ADT/StringSwitch.h"

#include <cmath>
#include <cstring>

namespace fervor::pop {

using kgen::DType;
using kgen::SimdShape;

// The order matters: each group is recognised by its last member.
// clang-format off
enum class Opcode : uint8_t {
  Add, Sub, Mul, Div, Rem, FloorDiv, Mod, Min, Max, And, Or, Xor, Shl, Shr, CopySign,
  Eq, Ne, Lt, Le,
  Neg, Abs, Not, Floor, Ceil, Trunc, Round, Sqrt, PopCount, LeadingZeros, TrailingZeros, ByteSwap,
  BitReverse,
  Fma,
  Cast, Bitcast, Splat, Select, Extract, Insert, Slice, Join,
};
// clang-format on

std::optional<Opcode> opcodeOf(StringRef name) {
  if (!name.consume_front("pop."))
    return std::nullopt;
  using enum Opcode;
  // clang-format off
  return llvm::StringSwitch<std::optional<Opcode>>(name)
      .Case("add", Add).Case("sub", Sub).Case("mul", Mul).Case("div", Div).Case("rem", Rem)
      .Case("floordiv", FloorDiv).Case("mod", Mod).Case("min", Min).Case("max", Max)
      .Case("and", And).Case("or", Or).Case("xor", Xor).Case("shl", Shl).Case("shr", Shr)
      .Case("copysign", CopySign).Case("eq", Eq).Case("ne", Ne).Case("lt", Lt).Case("le", Le)
      .Case("neg", Neg).Case("abs", Abs).Case("not", Not).Case("floor", Floor).Case("ceil", Ceil)
      .Case("trunc", Trunc).Case("round", Round).Case("sqrt", Sqrt).Case("pop_count", PopCount)
      .Case("leading_zeros", LeadingZeros).Case("trailing_zeros", TrailingZeros)
      .Case("byte_swap", ByteSwap).Case("bit_reverse", BitReverse).Case("fma", Fma)
      .Case("cast", Cast).Case("bitcast", Bitcast).Case("simd.splat", Splat)
      .Case("simd.select", Select).Case("simd.extract", Extract).Case("simd.insert", Insert)
      .Case("simd.slice", Slice).Case("simd.join", Join)
      .Default(std::nullopt);
  // clang-format on
}

namespace {

using enum Opcode;
constexpr auto nearestEven = APFloat::rmNearestTiesToEven;

bool isComparison(Opcode opcode) { return opcode >= Eq && opcode <= Le; }
unsigned laneArity(Opcode opcode) { return opcode <= Le ? 2 : opcode == Fma ? 3 : 1; }
unsigned bitWidth(DType dtype) { return dtype == DType::Bool ? 1 : 8 * byteWidth(dtype); }

template <typename T>
T read(const char *bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

APInt readBits(DType dtype, const char *bytes) {
  if (dtype == DType::Bool)
    return APInt(1, *bytes & 1);
  APInt bits(bitWidth(dtype), 0);
  llvm::LoadIntFromMemory(bits, reinterpret_cast<const uint8_t *>(bytes), byteWidth(dtype));
  return bits;
}

void writeBits(const APInt &bits, char *bytes) {
  llvm::StoreIntToMemory(bits, reinterpret_cast<uint8_t *>(bytes), (bits.getBitWidth() + 7) / 8);
}

APFloat readFloat(DType dtype, const char *bytes) {
  return APFloat(floatSemantics(dtype), readBits(dtype, bytes));
}

APFloat converted(APFloat value, const llvm::fltSemantics &semantics) {
  bool inexact = false;
  value.convert(semantics, nearestEven, &inexact);
  return value;
}

//===-- Lanes that the host can compute directly --------------------------===//

/// Covers the common operations, and returns false for the rest.
template <typename T>
bool nativeLane(Opcode opcode, const char *left, const char *right, char *result) {
  T a = read<T>(left), b = read<T>(right);
  auto give = [&](auto value) {
    T lane = static_cast<T>(value);
    std::memcpy(result, &lane, sizeof lane);
    return true;
  };
  if (isComparison(opcode)) {
    *result = opcode == Eq ? a == b : opcode == Ne ? a != b : opcode == Lt ? a < b : a <= b;
    return true;
  }
  using Wrapping = std::conditional_t<std::is_integral_v<T>, uint64_t, T>;
  auto x = static_cast<Wrapping>(a), y = static_cast<Wrapping>(b);
  if (opcode <= Mul)
    return give(opcode == Add ? x + y : opcode == Sub ? x - y : x * y);

  if constexpr (std::is_integral_v<T>) {
    switch (opcode) {
    case And:
      return give(x & y);
    case Or:
      return give(x | y);
    case Xor:
      return give(x ^ y);
    case Shl:
      return give(x << y % (8 * sizeof(T)));
    case Shr:
      return give(a >> y % (8 * sizeof(T)));
    case Div:
    case FloorDiv:
      return b > 0 && a >= 0 && give(a / b);
    case Rem:
    case Mod:
      return b > 0 && a >= 0 && give(a % b);
    default:
      return false;
    }
  } else {
    return opcode == Div && give(a / b);
  }
}

bool nativeLane(Opcode opcode, DType dtype, const char *left, const char *right, char *result) {
  switch (dtype) {
  case DType::Index:
  case DType::Int64:
    return nativeLane<int64_t>(opcode, left, right, result);
  case DType::UIndex:
  case DType::UInt64:
    return nativeLane<uint64_t>(opcode, left, right, result);
  case DType::Int32:
    return nativeLane<int32_t>(opcode, left, right, result);
  case DType::UInt32:
    return nativeLane<uint32_t>(opcode, left, right, result);
  case DType::Int16:
    return nativeLane<int16_t>(opcode, left, right, result);
  case DType::UInt16:
    return nativeLane<uint16_t>(opcode, left, right, result);
  case DType::Int8:
    return nativeLane<int8_t>(opcode, left, right, result);
  case DType::UInt8:
    return nativeLane<uint8_t>(opcode, left, right, result);
  case DType::Bool:
    return opcode >= And && opcode <= Xor && nativeLane<uint8_t>(opcode, left, right, result);
  case DType::Float32:
    return nativeLane<float>(opcode, left, right, result);
  case DType::Float64:
    return nativeLane<double>(opcode, left, right, result);
  default:
    return false;
  }
}

//===-- Lanes of any width ------------------------------------------------===//

APInt divide(Opcode opcode, const APInt &a, const APInt &b, bool isSigned) {
  if (b.isZero())
    return b;
  APInt quotient, remainder;
  if (isSigned)
    APInt::sdivrem(a, b, quotient, remainder);
  else
    APInt::udivrem(a, b, quotient, remainder);
  bool floors = opcode == FloorDiv || opcode == Mod;
  if (floors && isSigned && !remainder.isZero() && remainder.isNegative() != b.isNegative()) {
    --quotient;
    remainder += b;
  }
  return opcode == Div || opcode == FloorDiv ? quotient : remainder;
}

std::optional<APInt> integerLane(Opcode opcode, bool isSigned, const APInt &a, const APInt &b,
                                 const APInt &c) {
  unsigned width = a.getBitWidth();
  auto less = [&](const APInt &x, const APInt &y) { return isSigned ? x.slt(y) : x.ult(y); };
  auto amount = [&] { return static_cast<unsigned>(b.urem(width)); };
  auto magnitude = [&] { return isSigned ? a.abs() : a; };
  switch (opcode) {
    // clang-format off
  case Add:           return a + b;
  case Sub:           return a - b;
  case Mul:           return a * b;
  case Div: case Rem: case FloorDiv: case Mod:
                      return divide(opcode, a, b, isSigned);
  case Min:           return less(b, a) ? b : a;
  case Max:           return less(a, b) ? b : a;
  case And:           return a & b;
  case Or:            return a | b;
  case Xor:           return a ^ b;
  case Shl:           return a.shl(amount());
  case Shr:           return isSigned ? a.ashr(amount()) : a.lshr(amount());
  case CopySign:      return isSigned && b.isNegative() ? -magnitude() : magnitude();
  case Eq:            return APInt(1, a == b);
  case Ne:            return APInt(1, a != b);
  case Lt:            return APInt(1, less(a, b));
  case Le:            return APInt(1, !less(b, a));
  case Neg:           return -a;
  case Abs:           return magnitude();
  case Not:           return ~a;
  case Floor: case Ceil: case Trunc: case Round:
                      return a;
  case PopCount:      return APInt(width, a.popcount());
  case LeadingZeros:  return APInt(width, a.countl_zero());
  case TrailingZeros: return APInt(width, a.countr_zero());
  case ByteSwap:      return width <= 8 ? a : a.byteSwap();
  case BitReverse:    return a.reverseBits();
  case Fma:           return a * b + c;
  default:            return std::nullopt;
    // clang-format on
  }
}

APFloat rounded(APFloat value, llvm::RoundingMode mode) {
  value.roundToIntegral(mode);
  return value;
}

APFloat floatRemainder(APFloat a, const APFloat &b, bool floors) {
  a.mod(b);
  if (floors && !a.isZero() && a.isNegative() != b.isNegative())
    return a + b;
  return a;
}

// A double has more than twice the bits of each smaller type, so rounding twice changes nothing.
APFloat squareRoot(const APFloat &value) {
  double root = std::sqrt(converted(value, APFloat::IEEEdouble()).convertToDouble());
  return converted(APFloat(root), value.getSemantics());
}

std::optional<APFloat> floatLane(Opcode opcode, APFloat a, const APFloat &b, const APFloat &c) {
  switch (opcode) {
    // clang-format off
  case Add:      return a + b;
  case Sub:      return a - b;
  case Mul:      return a * b;
  case Div:      return a / b;
  case Rem:      return floatRemainder(a, b, /*floors=*/false);
  case Mod:      return floatRemainder(a, b, /*floors=*/true);
  case FloorDiv: return rounded(a / b, APFloat::rmTowardNegative);
  case Min:      return llvm::minimumnum(a, b);
  case Max:      return llvm::maximumnum(a, b);
  case CopySign: return APFloat::copySign(a, b);
  case Neg:      return -a;
  case Abs:      return llvm::abs(a);
  case Floor:    return rounded(a, APFloat::rmTowardNegative);
  case Ceil:     return rounded(a, APFloat::rmTowardPositive);
  case Trunc:    return rounded(a, APFloat::rmTowardZero);
  case Round:    return rounded(a, nearestEven);
  case Sqrt:     return squareRoot(a);
  case Fma:      a.fusedMultiplyAdd(b, c, nearestEven); return a;
  default:       return std::nullopt;
    // clang-format on
  }
}

std::optional<APInt> generalLane(Opcode opcode, DType dtype, const char *first, const char *second,
                                 const char *third) {
  if (!isFloat(dtype))
    return integerLane(opcode, isSigned(dtype), readBits(dtype, first), readBits(dtype, second),
                       readBits(dtype, third));
  APFloat a = readFloat(dtype, first), b = readFloat(dtype, second);
  if (isComparison(opcode))
    return APInt(1, opcode == Eq ? a == b : opcode == Ne ? a != b : opcode == Lt ? a < b : a <= b);
  if (std::optional<APFloat> lane = floatLane(opcode, a, b, readFloat(dtype, third)))
    return lane->bitcastToAPInt();
  return std::nullopt;
}

LogicalResult evaluateLanes(Opcode opcode, ArrayRef<SimdOperand> operands, SimdShape resultShape,
                            char *result) {
  if (operands.size() != laneArity(opcode))
    return failure();
  SimdShape shape = operands.front().shape;
  for (const SimdOperand &operand : operands.drop_front())
    if (operand.shape != shape)
      return failure();
  if (resultShape != SimdShape{isComparison(opcode) ? DType::Bool : shape.dtype, shape.length})
    return failure();

  // An operation with fewer than three operands ignores the ones that are repeated here.
  const char *a = operands.front().bytes, *b = operands[operands.size() / 2].bytes,
             *c = operands.back().bytes;
  for (unsigned lane = 1;; ++lane) {
    if (!nativeLane(opcode, shape.dtype, a, b, result)) {
      std::optional<APInt> bits = generalLane(opcode, shape.dtype, a, b, c);
      if (!bits)
        return failure();
      writeBits(*bits, result);
    }
    if (lane >= shape.length)
      return success();
    unsigned width = byteWidth(shape.dtype);
    a += width, b += width, c += width, result += byteWidth(resultShape.dtype);
  }
}

//===-- Conversions and lane moves ----------------------------------------===//

/// A float beyond the range of an integer saturates, and a NaN gives zero.
APInt castLane(DType from, DType to, const char *bytes) {
  if (isFloat(from)) {
    APFloat value = readFloat(from, bytes);
    if (to == DType::Bool)
      return APInt(1, !value.isZero());
    if (isFloat(to))
      return converted(value, floatSemantics(to)).bitcastToAPInt();
    llvm::APSInt integer(bitWidth(to), !isSigned(to));
    bool exact = false;
    value.convertToInteger(integer, APFloat::rmTowardZero, &exact);
    return std::move(integer);
  }
  APInt value = readBits(from, bytes);
  if (to == DType::Bool)
    return APInt(1, !value.isZero());
  if (!isFloat(to))
    return isSigned(from) ? value.sextOrTrunc(bitWidth(to)) : value.zextOrTrunc(bitWidth(to));
  APFloat number(floatSemantics(to));
  number.convertFromAPInt(value, isSigned(from), nearestEven);
  return number.bitcastToAPInt();
}

LogicalResult bitcast(SimdOperand input, SimdShape shape, char *result) {
  unsigned bits = bitWidth(shape.dtype) * shape.length;
  if (bits != bitWidth(input.shape.dtype) * input.shape.length)
    return failure();
  bool fromBools = input.shape.dtype == DType::Bool, toBools = shape.dtype == DType::Bool;
  if (fromBools == toBools) {
    std::memcpy(result, input.bytes, shape.byteSize());
    return success();
  }
  std::memset(result, 0, shape.byteSize());
  for (unsigned bit = 0; bit < bits; ++bit) {
    if (toBools)
      result[bit] = static_cast<char>(input.bytes[bit / 8] >> bit % 8 & 1);
    else
      result[bit / 8] |= static_cast<char>((input.bytes[bit] & 1) << bit % 8);
  }
  return success();
}

/// The lane that `index` names, if `count` lanes from there lie within `length`.
std::optional<unsigned> laneIndex(SimdOperand index, unsigned count, unsigned length) {
  if (index.shape.length != 1 || !isInteger(index.shape.dtype) || count > length)
    return std::nullopt;
  APInt value = readBits(index.shape.dtype, index.bytes);
  if (value.ugt(length - count) || (isSigned(index.shape.dtype) && value.isNegative()))
    return std::nullopt;
  return value.getZExtValue();
}

LogicalResult evaluateWhole(Opcode opcode, ArrayRef<SimdOperand> operands, SimdShape shape,
                            char *result) {
  size_t arity = opcode <= Splat ? 1 : opcode == Select || opcode == Insert ? 3 : 2;
  if (operands.size() != arity)
    return failure();
  const SimdOperand &first = operands.front(), &last = operands.back();
  size_t width = byteWidth(shape.dtype);
  SimdShape scalar{shape.dtype, 1};

  switch (opcode) {
  case Cast:
    if (first.shape.length != shape.length)
      return failure();
    for (size_t lane = 0, step = byteWidth(first.shape.dtype); lane < shape.length; ++lane)
      writeBits(castLane(first.shape.dtype, shape.dtype, first.bytes + lane * step),
                result + lane * width);
    return success();
  case Bitcast:
    return bitcast(first, shape, result);
  case Splat:
    if (first.shape != scalar)
      return failure();
    for (size_t lane = 0; lane < shape.length; ++lane)
      std::memcpy(result + lane * width, first.bytes, width);
    return success();
  case Select:
    if (first.shape != SimdShape{DType::Bool, shape.length} || operands[1].shape != shape ||
        last.shape != shape)
      return failure();
    for (size_t lane = 0; lane < shape.length; ++lane)
      std::memcpy(result + lane * width,
                  operands[first.bytes[lane] & 1 ? 1 : 2].bytes + lane * width, width);
    return success();
  case Extract:
  case Slice: {
    std::optional<unsigned> lane = laneIndex(last, shape.length, first.shape.length);
    if (!lane || first.shape.dtype != shape.dtype || (opcode == Extract && shape != scalar))
      return failure();
    std::memcpy(result, first.bytes + *lane * width, shape.byteSize());
    return success();
  }
  case Insert: {
    std::optional<unsigned> lane = laneIndex(last, 1, shape.length);
    if (!lane || first.shape != shape || operands[1].shape != scalar)
      return failure();
    std::memcpy(result, first.bytes, shape.byteSize());
    std::memcpy(result + *lane * width, operands[1].bytes, width);
    return success();
  }
  case Join:
    if (first.shape != last.shape || shape != SimdShape{first.shape.dtype, 2 * first.shape.length})
      return failure();
    std::memcpy(result, first.bytes, first.shape.byteSize());
    std::memcpy(result + first.shape.byteSize(), last.bytes, last.shape.byteSize());
    return success();
  default:
    return failure();
  }
}

} // namespace

LogicalResult evaluate(Opcode opcode, ArrayRef<SimdOperand> operands, SimdShape resultShape,
                       char *result) {
  if (resultShape.length == 0)
    return failure();
  return opcode <= Fma ? evaluateLanes(opcode, operands, resultShape, result)
                       : evaluateWhole(opcode, operands, resultShape, result);
}

} // namespace fervor::pop
