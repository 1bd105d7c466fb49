// Computes what does not depend on the inputs. Functions that round in their own way, such as
// `exp`, are left to the kernels, so that folding cannot change a result.
#include "graph/simplify/Simplify.h"
#include "llvm/ADT/APSInt.h"

namespace fervor::graph {

using mlir::FloatAttr;
using mlir::IntegerAttr;
using mlir::TypedAttr;

constexpr auto toNearest = APFloat::rmNearestTiesToEven;

static TypedAttr truth(Type any, bool value) {
  return mo::numberOf(mlir::IntegerType::get(any.getContext(), 1), value);
}

template <typename Number>
static TypedAttr compare(Function function, Type type, const Number &a, const Number &b) {
  switch (function) {
  case Function::Equal:
  case Function::NotEqual:
    return truth(type, (a == b) == (function == Function::Equal));
  case Function::Less:
    return truth(type, a < b);
  case Function::LessEqual:
    return truth(type, a <= b);
  default:
    return {};
  }
}

static TypedAttr applyToFloats(Function function, Type type, const APFloat &a, const APFloat &b) {
  switch (function) {
  case Function::Neg:
    return FloatAttr::get(type, -a);
  case Function::Abs:
    return FloatAttr::get(type, llvm::abs(a));
  case Function::Add:
    return FloatAttr::get(type, a + b);
  case Function::Sub:
    return FloatAttr::get(type, a - b);
  case Function::Mul:
    return FloatAttr::get(type, a * b);
  case Function::Div:
    return FloatAttr::get(type, a / b);
  default:
    return compare(function, type, a, b);
  }
}

static TypedAttr applyToIntegers(Function function, Type type, const llvm::APSInt &a,
                                 const llvm::APSInt &b) {
  auto integer = [&](const APInt &value) { return IntegerAttr::get(type, value); };
  switch (function) {
  case Function::Neg:
    return integer(-a);
  case Function::BitNot:
    return integer(~a);
  case Function::Add:
    return integer(mo::isBool(type) ? a | b : a + b);
  case Function::Sub:
    return integer(a - b);
  case Function::Mul:
    return integer(a * b);
  case Function::Max:
    return integer(std::max(a, b));
  case Function::Min:
    return integer(std::min(a, b));
  case Function::BitAnd:
    return integer(a & b);
  case Function::BitOr:
    return integer(a | b);
  case Function::BitXor:
    return integer(a ^ b);
  default:
    return compare(function, type, a, b);
  }
}

static llvm::APSInt integerOf(TypedAttr value) {
  return llvm::APSInt(cast<IntegerAttr>(value).getValue(), !value.getType().isSignedInteger());
}

static TypedAttr applyToConstants(Function function, TypedAttr first, TypedAttr last) {
  Type type = first.getType();
  if (type.isFloat())
    return applyToFloats(function, type, cast<FloatAttr>(first).getValue(),
                         cast<FloatAttr>(last).getValue());
  return applyToIntegers(function, type, integerOf(first), integerOf(last));
}

static TypedAttr convert(TypedAttr value, Type element) {
  auto real = dyn_cast<FloatAttr>(value);
  if (mo::isBool(element))
    return truth(element, real ? !real.getValue().isZero() : !integerOf(value).isZero());
  bool isExact = false;
  if (auto target = dyn_cast<mlir::FloatType>(element)) {
    APFloat result = real ? real.getValue() : APFloat(target.getFloatSemantics());
    if (real)
      result.convert(target.getFloatSemantics(), toNearest, &isExact);
    else
      result.convertFromAPInt(integerOf(value), value.getType().isSignedInteger(), toNearest);
    return FloatAttr::get(element, result);
  }
  unsigned width = element.getIntOrFloatBitWidth();
  if (!real)
    return IntegerAttr::get(element, integerOf(value).extOrTrunc(width));
  // This saturates, and gives zero for a NaN.
  llvm::APSInt result(width, element.isUnsignedInteger());
  real.getValue().convertToInteger(result, APFloat::rmTowardZero, &isExact);
  return IntegerAttr::get(element, result);
}

static bool isEmpty(Value tensor) { return typeOf(tensor).count() == 0; }

static TypedAttr foldedValue(Operation *op) {
  Type element = typeOf(op->getResult(0)).getElement();
  if (isEmpty(op->getResult(0)))
    return mo::numberOf(element, 0);
  auto inputs = llvm::map_to_vector(op->getOperands(), mo::constantOf);
  return llvm::TypeSwitch<Operation *, TypedAttr>(op)
      .Case([&](mo::SizeOp size) {
        std::optional<int64_t> value = size.getValue().constant();
        return value ? mo::numberOf(element, *value) : nullptr;
      })
      .Case([&](mo::ApplyOp apply) {
        return llvm::is_contained(inputs, nullptr) || apply.getFunction() == Function::Select
                   ? nullptr
                   : applyToConstants(apply.getFunction(), inputs.front(), inputs.back());
      })
      .Case([&](mo::CastOp) { return inputs[0] ? convert(inputs[0], element) : nullptr; })
      .Case<mo::BroadcastOp, mo::ReshapeOp, mo::TransposeOp, mo::SliceOp, mo::UpdateOp,
            mo::ConcatOp>([&](auto) { return llvm::all_equal(inputs) ? inputs[0] : nullptr; })
      .Case([&](mo::ReduceOp reduce) {
        return isEmpty(reduce.getInput()) ? mo::identityOf(reduce.getFunction(), element) : nullptr;
      })
      .Case([&](mo::MatmulOp matmul) {
        return isEmpty(matmul.getLhs()) ? mo::numberOf(element, 0) : nullptr;
      })
      .Default(TypedAttr());
}

Value foldOperation(Operation *op, mo::GraphBuilder &make) {
  if (isa<mo::ConstantOp, mo::CustomOp, mo::BranchOp, mo::LoopOp>(op))
    return {};
  TypedAttr value = foldedValue(op);
  return value ? make.constant(value, typeOf(op->getResult(0)).getShape()) : nullptr;
}

} // namespace fervor::graph
