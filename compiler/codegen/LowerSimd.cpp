// The SIMD operations in LLVM. Each must give exactly what `pop::evaluate` gives.
#include "compiler/codegen/Emitter.h"
#include "compiler/dialects/pop/POP.h"

#include <numeric>

namespace fervor::codegen {
namespace {

using kgen::DType;
using kgen::SimdShape;
using LLVM::FCmpPredicate;
using LLVM::ICmpPredicate;
using mlir::Operation;

SimdShape shapeOf(Value value) { return cast<kgen::SimdType>(value.getType()).getShape(); }
unsigned bitWidth(DType dtype) { return dtype == DType::Bool ? 1 : 8 * kgen::byteWidth(dtype); }

/// The lanes of a constant, or none.
SmallVector<APInt> constantLanes(Value value) {
  auto constant = value.getDefiningOp<pop::ConstantOp>();
  return constant ? constant.getLanes() : SmallVector<APInt>();
}

class SimdLowering {
public:
  SimdLowering(Emitter &emitter, Operation *op, ValueRange operands)
      : emitter(emitter), op(op), operands(operands), shape(shapeOf(op->getOperand(0))),
        resultShape(shapeOf(op->getResult(0))), type(operands[0].getType()),
        resultType(emitter.lower(op->getResult(0).getType())), width(bitWidth(shape.dtype)),
        isSigned(kgen::isSigned(shape.dtype)), a(operands[0]),
        b(operands.size() > 1 ? operands[1] : Value()) {}

  Value lower() {
    if (Value result = moveLanes())
      return result;
    if (isa<pop::CastOp>(op))
      return kgen::isFloat(shape.dtype) ? castFloat() : castInteger();
    return kgen::isFloat(shape.dtype) ? floatOperation() : integerOperation();
  }

private:
  template <typename Op, typename... Arguments>
  Value emit(Arguments &&...arguments) {
    return emitter.emit<Op>(std::forward<Arguments>(arguments)...);
  }
  Value select(Value condition, Value ifTrue, Value ifFalse) {
    return emit<LLVM::SelectOp>(condition, ifTrue, ifFalse);
  }
  Value compare(ICmpPredicate predicate, Value left, Value right) {
    return emit<LLVM::ICmpOp>(predicate, left, right);
  }
  Value compare(FCmpPredicate predicate, Value left, Value right) {
    return emit<LLVM::FCmpOp>(emitter.lower(SimdShape{DType::Bool, shape.length}), predicate, left,
                              right);
  }
  Value integer(int64_t value) { return emitter.constant(type, APInt(64, value, true)); }
  Value real(const APFloat &value) { return emitter.constant(type, value.bitcastToAPInt()); }
  Value realZero() { return real(APFloat::getZero(kgen::floatSemantics(shape.dtype))); }
  Value intrinsic(StringRef name, Type result, ValueRange arguments) {
    return emitter.emit<LLVM::CallIntrinsicOp>(result, emitter.getStringAttr(name), arguments)
        .getResult(0);
  }
  template <typename Op>
  Value contractible() {
    return emit<Op>(a, b,
                    emitter.options.contractFloats ? LLVM::FastmathFlags::contract
                                                   : LLVM::FastmathFlags::none);
  }

  Value floatOperation();
  Value floatModulo();
  Value integerOperation();
  Value shiftAmount();
  Value magnitude();
  Value divide();
  Value castFloat();
  Value floatToInteger();
  Value integerToFloat();
  Value castInteger();
  Value moveLanes();
  Value laneIndex();
  Value vectorOf(Value value);
  Value shuffle(Value left, Value right, ArrayRef<int32_t> mask);
  Value slice();

  Emitter &emitter;
  Operation *op;
  ValueRange operands;
  /// Like `type`, `width` and `isSigned`, that of the first operand.
  SimdShape shape;
  SimdShape resultShape;
  Type type, resultType;
  unsigned width;
  bool isSigned;
  Value a, b;
};

Value SimdLowering::floatOperation() {
  return llvm::TypeSwitch<Operation *, Value>(op)
      .Case([&](pop::AddOp) { return contractible<LLVM::FAddOp>(); })
      .Case([&](pop::SubOp) { return contractible<LLVM::FSubOp>(); })
      .Case([&](pop::MulOp) { return contractible<LLVM::FMulOp>(); })
      .Case([&](pop::DivOp) { return emit<LLVM::FDivOp>(a, b); })
      .Case([&](pop::RemOp) { return emit<LLVM::FRemOp>(a, b); })
      .Case([&](pop::FloorDivOp) { return emit<LLVM::FFloorOp>(emit<LLVM::FDivOp>(a, b)); })
      .Case([&](pop::ModOp) { return floatModulo(); })
      .Case([&](pop::MinOp) { return intrinsic("llvm.minimumnum", type, operands); })
      .Case([&](pop::MaxOp) { return intrinsic("llvm.maximumnum", type, operands); })
      .Case([&](pop::CopySignOp) { return emit<LLVM::CopySignOp>(a, b); })
      .Case([&](pop::EqOp) { return compare(FCmpPredicate::oeq, a, b); })
      .Case([&](pop::NeOp) { return compare(FCmpPredicate::une, a, b); })
      .Case([&](pop::LtOp) { return compare(FCmpPredicate::olt, a, b); })
      .Case([&](pop::LeOp) { return compare(FCmpPredicate::ole, a, b); })
      .Case([&](pop::NegOp) { return emit<LLVM::FNegOp>(a); })
      .Case([&](pop::AbsOp) { return emit<LLVM::FAbsOp>(a); })
      .Case([&](pop::FloorOp) { return emit<LLVM::FFloorOp>(a); })
      .Case([&](pop::CeilOp) { return emit<LLVM::FCeilOp>(a); })
      .Case([&](pop::TruncOp) { return emit<LLVM::FTruncOp>(a); })
      .Case([&](pop::RoundOp) { return emit<LLVM::RoundEvenOp>(a); })
      .Case([&](pop::SqrtOp) { return emit<LLVM::SqrtOp>(a); })
      .Case([&](pop::FmaOp) { return emit<LLVM::FMAOp>(a, b, operands[2]); })
      .DefaultUnreachable("the verifier admits no other operation on floats");
}

Value SimdLowering::floatModulo() {
  Value remainder = emit<LLVM::FRemOp>(a, b);
  Value zero = realZero();
  Value signsDiffer = emit<LLVM::XOrOp>(compare(FCmpPredicate::olt, remainder, zero),
                                        compare(FCmpPredicate::olt, b, zero));
  Value adjusts = emit<LLVM::AndOp>(compare(FCmpPredicate::one, remainder, zero), signsDiffer);
  return select(adjusts, emit<LLVM::FAddOp>(remainder, b), remainder);
}

Value SimdLowering::integerOperation() {
  return llvm::TypeSwitch<Operation *, Value>(op)
      .Case([&](pop::AddOp) { return emit<LLVM::AddOp>(a, b); })
      .Case([&](pop::SubOp) { return emit<LLVM::SubOp>(a, b); })
      .Case([&](pop::MulOp) { return emit<LLVM::MulOp>(a, b); })
      .Case([&](pop::EqOp) { return compare(ICmpPredicate::eq, a, b); })
      .Case([&](pop::NeOp) { return compare(ICmpPredicate::ne, a, b); })
      .Case([&](pop::LtOp) {
        return compare(isSigned ? ICmpPredicate::slt : ICmpPredicate::ult, a, b);
      })
      .Case([&](pop::LeOp) {
        return compare(isSigned ? ICmpPredicate::sle : ICmpPredicate::ule, a, b);
      })
      .Case<pop::DivOp, pop::RemOp, pop::FloorDivOp, pop::ModOp>([&](auto) { return divide(); })
      .Case([&](pop::MinOp) {
        return isSigned ? emit<LLVM::SMinOp>(a, b) : emit<LLVM::UMinOp>(a, b);
      })
      .Case([&](pop::MaxOp) {
        return isSigned ? emit<LLVM::SMaxOp>(a, b) : emit<LLVM::UMaxOp>(a, b);
      })
      .Case([&](pop::AndOp) { return emit<LLVM::AndOp>(a, b); })
      .Case([&](pop::OrOp) { return emit<LLVM::OrOp>(a, b); })
      .Case([&](pop::XorOp) { return emit<LLVM::XOrOp>(a, b); })
      .Case([&](pop::NotOp) { return emit<LLVM::XOrOp>(a, integer(-1)); })
      .Case([&](pop::ShlOp) { return emit<LLVM::ShlOp>(a, shiftAmount()); })
      .Case([&](pop::ShrOp) {
        return isSigned ? emit<LLVM::AShrOp>(a, shiftAmount())
                        : emit<LLVM::LShrOp>(a, shiftAmount());
      })
      .Case([&](pop::NegOp) { return emit<LLVM::SubOp>(integer(0), a); })
      .Case([&](pop::AbsOp) { return magnitude(); })
      .Case([&](pop::CopySignOp) {
        if (!isSigned)
          return a;
        Value positive = magnitude(), zero = integer(0);
        Value negative = emit<LLVM::SubOp>(zero, positive);
        return select(compare(ICmpPredicate::slt, b, zero), negative, positive);
      })
      .Case<pop::FloorOp, pop::CeilOp, pop::TruncOp, pop::RoundOp>([&](auto) { return a; })
      .Case([&](pop::PopCountOp) { return emit<LLVM::CtPopOp>(a); })
      .Case([&](pop::LeadingZerosOp) { return emit<LLVM::CountLeadingZerosOp>(type, a, false); })
      .Case([&](pop::TrailingZerosOp) { return emit<LLVM::CountTrailingZerosOp>(type, a, false); })
      .Case([&](pop::ByteSwapOp) { return width <= 8 ? a : emit<LLVM::ByteSwapOp>(a); })
      .Case([&](pop::BitReverseOp) { return emit<LLVM::BitReverseOp>(a); })
      .Case([&](pop::FmaOp) { return emit<LLVM::AddOp>(emit<LLVM::MulOp>(a, b), operands[2]); })
      .DefaultUnreachable("the verifier admits no other operation on integers");
}

Value SimdLowering::shiftAmount() {
  SmallVector<APInt> lanes = constantLanes(op->getOperand(1));
  if (!lanes.empty() && llvm::all_of(lanes, [&](const APInt &lane) { return lane.ult(width); }))
    return b;
  return emit<LLVM::AndOp>(b, integer(width - 1));
}

Value SimdLowering::magnitude() {
  return isSigned ? emit<LLVM::AbsOp>(type, a, /*is_int_min_poison=*/false) : a;
}

Value SimdLowering::divide() {
  bool wantsQuotient = isa<pop::DivOp, pop::FloorDivOp>(op);
  bool floors = isSigned && isa<pop::FloorDivOp, pop::ModOp>(op);
  SmallVector<APInt> lanes = constantLanes(op->getOperand(1));
  bool isPositive = !lanes.empty() && llvm::all_of(lanes, [&](const APInt &lane) {
    return isSigned ? lane.isStrictlyPositive() : !lane.isZero();
  });
  if (floors && isPositive && llvm::all_equal(lanes) && lanes[0].isPowerOf2())
    return wantsQuotient ? emit<LLVM::AShrOp>(a, integer(lanes[0].logBase2()))
                         : emit<LLVM::AndOp>(a, emitter.constant(type, lanes[0] - 1));

  // The hardware traps on 0, and on -1 if the quotient overflows. Either becomes a division by 1.
  Value zero = integer(0), one = integer(1);
  Value divisor = b, isSpecial;
  if (!isPositive) {
    isSpecial = isSigned ? compare(ICmpPredicate::ule, emit<LLVM::AddOp>(b, one), one)
                         : compare(ICmpPredicate::eq, b, zero);
    divisor = select(isSpecial, one, b);
  }

  Value remainder, adjusts;
  if (floors || !wantsQuotient)
    remainder = isSigned ? emit<LLVM::SRemOp>(a, divisor) : emit<LLVM::URemOp>(a, divisor);
  if (floors && isPositive) {
    adjusts = compare(ICmpPredicate::slt, remainder, zero);
  } else if (floors) {
    Value signsDiffer = compare(ICmpPredicate::slt, emit<LLVM::XOrOp>(remainder, divisor), zero);
    adjusts = emit<LLVM::AndOp>(signsDiffer, compare(ICmpPredicate::ne, remainder, zero));
  }
  if (!wantsQuotient)
    return floors ? select(adjusts, emit<LLVM::AddOp>(remainder, divisor), remainder) : remainder;

  Value quotient = isSigned ? emit<LLVM::SDivOp>(a, divisor) : emit<LLVM::UDivOp>(a, divisor);
  if (floors)
    quotient = emit<LLVM::SubOp>(quotient, emit<LLVM::ZExtOp>(type, adjusts));
  if (!isSpecial)
    return quotient;
  return select(isSpecial, isSigned ? emit<LLVM::MulOp>(a, b) : zero, quotient);
}

Value SimdLowering::castFloat() {
  if (resultShape.dtype == DType::Bool)
    return compare(FCmpPredicate::une, a, realZero());
  if (!kgen::isFloat(resultShape.dtype))
    return floatToInteger();
  if (type == resultType)
    return a;
  unsigned resultWidth = bitWidth(resultShape.dtype);
  if (resultWidth > width)
    return emit<LLVM::FPExtOp>(resultType, a);
  if (resultWidth == width)
    a = emit<LLVM::FPExtOp>(emitter.lower(SimdShape{DType::Float32, shape.length}), a);
  return emit<LLVM::FPTruncOp>(resultType, a);
}

Value SimdLowering::floatToInteger() {
  bool toSigned = kgen::isSigned(resultShape.dtype);
  unsigned bits = bitWidth(resultShape.dtype);
  bool goesThroughInt32 = shape.dtype == DType::Float16 && bits > 64;
  if (width == 16) {
    shape.dtype = DType::Float32;
    type = emitter.lower(shape);
    a = emit<LLVM::FPExtOp>(type, a);
  }
  if (shape.length == 1 && bits <= 64)
    return intrinsic(toSigned ? "llvm.fptosi.sat" : "llvm.fptoui.sat", resultType, a);

  // LLVM takes a saturating conversion of a vector apart, lane by lane.
  APFloat limit = llvm::scalbn(APFloat::getOne(kgen::floatSemantics(shape.dtype)),
                               static_cast<int>(bits) - toSigned, APFloat::rmNearestTiesToEven);
  auto give = [&](const APInt &value) { return emitter.constant(resultType, value); };
  Value zero = give(APInt::getZero(bits));
  Value isTooLarge = compare(FCmpPredicate::oge, a, real(limit));
  Value converted;
  if (goesThroughInt32)
    converted = emit<LLVM::SExtOp>(
        resultType, emit<LLVM::FPToSIOp>(emitter.lower(SimdShape{DType::Int32, shape.length}), a));
  else
    converted =
        toSigned ? emit<LLVM::FPToSIOp>(resultType, a) : emit<LLVM::FPToUIOp>(resultType, a);
  if (!toSigned) {
    converted = select(isTooLarge, give(APInt::getMaxValue(bits)), converted);
    return select(compare(FCmpPredicate::ule, a, realZero()), zero, converted);
  }
  converted = select(isTooLarge, give(APInt::getSignedMaxValue(bits)), converted);
  converted = select(compare(FCmpPredicate::ole, a, real(-limit)),
                     give(APInt::getSignedMinValue(bits)), converted);
  return select(compare(FCmpPredicate::uno, a, a), zero, converted);
}

Value SimdLowering::integerToFloat() {
  // LLVM mishandles a wide integer past the range of the float, so it is clamped to one that is
  // just large enough to give infinity.
  unsigned rangeBits = APFloat::semanticsMaxExponent(kgen::floatSemantics(resultShape.dtype)) + 1;
  if (width > 64 && rangeBits < width) {
    APInt limit = APInt::getOneBitSet(width, rangeBits);
    Value highest = emitter.constant(type, limit);
    a = isSigned
            ? emit<LLVM::SMaxOp>(emit<LLVM::SMinOp>(a, highest), emitter.constant(type, -limit))
            : emit<LLVM::UMinOp>(a, highest);
    // compiler-rt converts only narrow integers to and from `f16`.
    if (resultShape.dtype == DType::Float16)
      a = emit<LLVM::TruncOp>(emitter.lower(SimdShape{DType::Int32, shape.length}), a);
  }
  return isSigned ? emit<LLVM::SIToFPOp>(resultType, a) : emit<LLVM::UIToFPOp>(resultType, a);
}

Value SimdLowering::castInteger() {
  if (type == resultType)
    return a;
  if (resultShape.dtype == DType::Bool)
    return compare(ICmpPredicate::ne, a, integer(0));
  if (kgen::isFloat(resultShape.dtype))
    return integerToFloat();
  if (bitWidth(resultShape.dtype) < width)
    return emit<LLVM::TruncOp>(resultType, a);
  return isSigned ? emit<LLVM::SExtOp>(resultType, a) : emit<LLVM::ZExtOp>(resultType, a);
}

Value SimdLowering::laneIndex() { return emitter.toIndex(operands.back(), /*isSigned=*/false); }

/// A scalar as a vector of one lane, which LLVM's shuffle needs.
Value SimdLowering::vectorOf(Value value) {
  if (isa<mlir::VectorType>(value.getType()))
    return value;
  return emit<LLVM::BitcastOp>(mlir::VectorType::get(1, value.getType()), value);
}

Value SimdLowering::shuffle(Value left, Value right, ArrayRef<int32_t> mask) {
  Value first = vectorOf(left);
  Value result = emit<LLVM::ShuffleVectorOp>(first, right == left ? first : vectorOf(right), mask);
  return mask.size() == 1 ? emit<LLVM::ExtractElementOp>(result, emitter.index(0)) : result;
}

SmallVector<int32_t> consecutiveLanes(int32_t first, unsigned count) {
  SmallVector<int32_t> lanes(count);
  std::iota(lanes.begin(), lanes.end(), first);
  return lanes;
}

Value SimdLowering::slice() {
  if (shape == resultShape)
    return a;
  if (resultShape.length == 1)
    return emit<LLVM::ExtractElementOp>(a, laneIndex());
  SmallVector<APInt> offset = constantLanes(op->getOperand(1));
  if (!offset.empty() && offset[0].ule(shape.length - resultShape.length))
    return shuffle(
        a, a, consecutiveLanes(static_cast<int32_t>(offset[0].getZExtValue()), resultShape.length));
  Value first = laneIndex();
  Value result = emit<LLVM::PoisonOp>(resultType);
  for (unsigned lane = 0; lane < resultShape.length; ++lane) {
    Value position = emitter.index(lane);
    Value element = emit<LLVM::ExtractElementOp>(a, emit<LLVM::AddOp>(first, position));
    result = emit<LLVM::InsertElementOp>(result, element, position);
  }
  return result;
}

/// The operations that do not look at the dtype; null for any other.
Value SimdLowering::moveLanes() {
  return llvm::TypeSwitch<Operation *, Value>(op)
      .Case([&](pop::BitcastOp) {
        return type == resultType ? a : emit<LLVM::BitcastOp>(resultType, a);
      })
      .Case([&](pop::SplatOp) {
        if (resultShape.length == 1)
          return a;
        Value empty = emit<LLVM::PoisonOp>(resultType);
        Value first = emit<LLVM::InsertElementOp>(empty, a, emitter.index(0));
        return shuffle(first, empty, SmallVector<int32_t>(resultShape.length, 0));
      })
      .Case([&](pop::SimdSelectOp) { return select(a, b, operands[2]); })
      .Case<pop::ExtractElementOp, pop::SliceOp>([&](auto) { return slice(); })
      .Case([&](pop::InsertElementOp) {
        return shape.length == 1 ? b : emit<LLVM::InsertElementOp>(a, b, laneIndex());
      })
      .Case([&](pop::JoinOp) { return shuffle(a, b, consecutiveLanes(0, resultShape.length)); })
      .Case([&](pop::ShuffleOp picking) {
        ArrayRef<int64_t> mask = cast<mlir::DenseI64ArrayAttr>(picking.getMask());
        return shuffle(a, b, llvm::to_vector_of<int32_t>(mask));
      })
      .Default(Value());
}

} // namespace

Value lowerSimdOperation(Emitter &emitter, Operation *op, ValueRange operands) {
  return SimdLowering(emitter, op, operands).lower();
}

} // namespace fervor::codegen
