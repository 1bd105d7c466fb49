// The typing rules of the SIMD operations, which apply once their types are concrete.
#include "compiler/dialects/pop/POP.h"

namespace fervor::pop {

using kgen::DType;
using kgen::SimdShape;
using mlir::Operation;

static bool isScalarInteger(SimdShape shape) {
  return shape.length == 1 && kgen::isInteger(shape.dtype);
}

static uint64_t bitSize(SimdShape shape) {
  return shape.dtype == DType::Bool ? shape.length : uint64_t{8} * shape.byteSize();
}

/// The shapes of the operands and then of the result; empty if any is still an expression.
static FailureOr<SmallVector<SimdShape, 4>> shapesOf(Operation *op) {
  SmallVector<mlir::Type, 4> types(op->getOperandTypes());
  types.push_back(op->getResult(0).getType());
  SmallVector<SimdShape, 4> shapes;
  if (llvm::any_of(types, llvm::IsaPred<kgen::ParamType>))
    return shapes;
  for (mlir::Type type : types) {
    auto simd = dyn_cast<kgen::SimdType>(type);
    if (!simd)
      return op->emitOpError() << "needs SIMD values, not " << type;
    shapes.push_back(simd.getShape());
  }
  return shapes;
}

static StringRef brokenShapeRule(Operation *op, ArrayRef<SimdShape> in, SimdShape out) {
  auto unless = [](bool holds, StringRef rule) { return holds ? StringRef() : rule; };
  if (isa<EqOp, NeOp, LtOp, LeOp>(op))
    return unless(in[0] == in[1] && out == SimdShape{DType::Bool, in[0].length},
                  "compares two values of one type, and gives a bool for each lane");
  if (isa<CastOp>(op))
    return unless(in[0].length == out.length, "keeps the number of lanes");
  if (isa<BitcastOp>(op))
    return unless(bitSize(in[0]) == bitSize(out), "keeps the number of bits");
  if (isa<SplatOp>(op))
    return unless(in[0] == SimdShape{out.dtype, 1}, "takes a scalar of the result's dtype");
  if (isa<SimdSelectOp>(op))
    return unless(in[0] == SimdShape{DType::Bool, out.length} && in[1] == out && in[2] == out,
                  "takes a bool for each lane, and two values of the result's type");
  if (isa<ExtractElementOp>(op))
    return unless(out == SimdShape{in[0].dtype, 1} && isScalarInteger(in[1]),
                  "takes an integer index, and gives a scalar of the vector's dtype");
  if (isa<InsertElementOp>(op))
    return unless(in[0] == out && in[1] == SimdShape{out.dtype, 1} && isScalarInteger(in[2]),
                  "takes a scalar of the vector's dtype, and an integer index");
  if (isa<SliceOp>(op))
    return unless(in[0].dtype == out.dtype && out.length <= in[0].length && isScalarInteger(in[1]),
                  "takes an integer offset, and gives some of the vector's lanes");
  if (isa<JoinOp>(op))
    return unless(in[0] == in[1] && out == SimdShape{in[0].dtype, 2 * in[0].length},
                  "takes two values of one type, and gives twice their lanes");
  return unless(llvm::all_equal(in) && in[0] == out, "needs operands and a result of one type");
}

static StringRef brokenDTypeRule(Operation *op, DType dtype) {
  if (isa<SqrtOp>(op) && !kgen::isFloat(dtype))
    return "needs a floating-point dtype";
  if (isa<AndOp, OrOp, XorOp, NotOp, ShlOp, ShrOp, PopCountOp, LeadingZerosOp, TrailingZerosOp,
          ByteSwapOp, BitReverseOp>(op) &&
      kgen::isFloat(dtype))
    return "needs an integer or bool dtype";
  return {};
}

LogicalResult verifySimdOperation(Operation *op) {
  FailureOr<SmallVector<SimdShape, 4>> shapes = shapesOf(op);
  if (failed(shapes) || shapes->empty())
    return shapes;
  StringRef broken = brokenShapeRule(op, ArrayRef(*shapes).drop_back(), shapes->back());
  if (broken.empty())
    broken = brokenDTypeRule(op, shapes->back().dtype);
  return broken.empty() ? success() : op->emitOpError(broken);
}

LogicalResult ShuffleOp::verify() {
  FailureOr<SmallVector<SimdShape, 4>> shapes = shapesOf(*this);
  auto mask = dyn_cast<mlir::DenseI64ArrayAttr>(getMask());
  if (failed(shapes) || shapes->empty() || !mask)
    return shapes;
  SimdShape input = shapes->front();
  if (input != (*shapes)[1] ||
      shapes->back() != SimdShape{input.dtype, static_cast<unsigned>(mask.size())})
    return emitOpError("takes two values of one type, and gives a lane for each index of its mask");
  for (int64_t lane : mask.asArrayRef())
    if (lane < 0 || lane >= int64_t{2} * input.length)
      return emitOpError() << "picks lane " << lane << " of " << 2 * input.length;
  return success();
}

} // namespace fervor::pop
