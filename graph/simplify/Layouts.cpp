// The order in memory of each tensor's axes. Transpositions move towards the results, and so those
// between two kernels that want the same order, such as convolutions, meet and cancel.
#include "graph/simplify/Simplify.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

namespace fervor::graph {

using mlir::applyPermutation;

/// A product can be written either way round at no cost: `(a @ b).T` is `b.T @ a.T`.
static Value transposeProduct(Operation *op, mo::GraphBuilder &make) {
  auto transpose = dyn_cast<mo::TransposeOp>(op);
  auto matmul = transpose ? transpose.getInput().getDefiningOp<mo::MatmulOp>() : nullptr;
  if (!matmul || !matmul->hasOneUse())
    return {};
  ArrayRef<int64_t> order = transpose.getOrder();
  auto last = static_cast<int64_t>(order.size() - 1);
  if (order[last] != last - 1 || order[last - 1] != last)
    return {};
  Value lhs = make.transpose(matmul.getRhs(), order);
  return make.matmul(lhs, make.transpose(matmul.getLhs(), order));
}

/// Whether the tensor is as cheap in this order of its axes as in its own.
static bool takesAnyOrder(Value tensor, ArrayRef<int64_t> order) {
  auto broadcast = tensor.getDefiningOp<mo::BroadcastOp>();
  if (!broadcast)
    return !!mo::constantOf(tensor);
  ArrayRef<Expr> shape = typeOf(broadcast.getInput()).getShape();
  return llvm::is_sorted(
      llvm::filter_to_vector(order, [&](int64_t axis) { return shape[axis] != 1; }));
}

/// The order of the transposition that all operands have or can take. Empty if there is none.
static ArrayRef<int64_t> commonOrder(ValueRange operands) {
  const auto first = llvm::find_if(
      operands, [](Value operand) { return !!operand.getDefiningOp<mo::TransposeOp>(); });
  if (first == operands.end())
    return {};
  ArrayRef<int64_t> order = (*first).getDefiningOp<mo::TransposeOp>().getOrder();
  SmallVector<int64_t> back = mlir::invertPermutationVector(order);
  auto fits = [&](Value operand) {
    auto transpose = operand.getDefiningOp<mo::TransposeOp>();
    return transpose ? transpose.getOrder() == order : takesAnyOrder(operand, back);
  };
  return llvm::all_of(operands, fits) ? order : ArrayRef<int64_t>();
}

static Value untransposed(Value operand, ArrayRef<int64_t> back, mo::GraphBuilder &make) {
  auto broadcast = operand.getDefiningOp<mo::BroadcastOp>();
  if (!broadcast)
    return make.transpose(operand, back);
  Value source = broadcast.getInput();
  return make.broadcast(make.reshape(source, applyPermutation(typeOf(source).getShape(), back)),
                        applyPermutation(typeOf(operand).getShape(), back));
}

/// Work on transposed tensors is done in the order in which they lie in memory.
static Value transposeAfterwards(Operation *op, mo::GraphBuilder &make) {
  if (!isa<mo::ApplyOp, mo::CastOp, mo::ConcatOp, mo::SliceOp, mo::UpdateOp>(op))
    return {};
  ArrayRef<int64_t> order = commonOrder(op->getOperands());
  if (order.empty())
    return {};
  SmallVector<int64_t> back = mlir::invertPermutationVector(order);
  auto inputs = llvm::map_to_vector(op->getOperands(),
                                    [&](Value input) { return untransposed(input, back, make); });
  Operation *plain = make.builder.clone(*op);
  plain->setOperands(inputs);
  TensorType type = typeOf(op->getResult(0));
  plain->getResult(0).setType(type.withShape(applyPermutation(type.getShape(), back)));
  llvm::TypeSwitch<Operation *>(plain)
      .Case([&](mo::ConcatOp concat) { concat.setAxis(order[concat.getAxis()]); })
      .Case<mo::SliceOp, mo::UpdateOp>([&](auto window) {
        window.setStarts(applyPermutation(window.getStarts(), back));
        window.setSteps(applyPermutation(window.getSteps(), back));
      });
  return make.transpose(plain->getResult(0), order);
}

void assignLayouts(mo::GraphOp graph) {
  rewrite(graph, {foldOperation, simplifyView, transposeProduct, transposeAfterwards});
}

} // namespace fervor::graph
