// Where tensors live: on which device, and with their axes in which order.
#include "graph/simplify/Simplify.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

namespace fervor::graph {

LogicalResult assignDevice(mo::GraphOp graph) {
  StringAttr device = graph.getDeviceAttr();
  for (mo::InputOp input : graph.getOps<mo::InputOp>()) {
    StringAttr own = input.getDeviceAttr();
    if (own && device && own != device)
      return mlir::emitError(input.getLoc())
             << "one graph cannot have inputs on both " << device << " and " << own;
    device = own ? own : device;
    input.removeDeviceAttr();
  }
  graph.setDevice(device ? device.getValue() : "cpu");
  return success();
}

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

/// Elementwise work on transposed tensors is done in the order in which they lie in memory.
static Value transposeAfterwards(Operation *op, mo::GraphBuilder &make) {
  if (!isa<mo::ApplyOp, mo::CastOp>(op))
    return {};
  ArrayRef<int64_t> order;
  for (Value input : op->getOperands()) {
    auto transpose = input.getDefiningOp<mo::TransposeOp>();
    if (transpose && (order.empty() || order == transpose.getOrder()))
      order = transpose.getOrder();
    else if (!mo::constantOf(input))
      return {};
  }
  if (order.empty())
    return {};
  SmallVector<int64_t> back = mlir::invertPermutationVector(order);
  auto inputs = llvm::map_to_vector(op->getOperands(),
                                    [&](Value input) { return make.transpose(input, back); });
  Operation *plain = make.builder.clone(*op);
  plain->setOperands(inputs);
  plain->getResult(0).setType(typeOf(op->getResult(0)).withShape(typeOf(inputs[0]).getShape()));
  return make.transpose(plain->getResult(0), order);
}

void assignLayouts(mo::GraphOp graph) {
  rewrite(graph, {foldOperation, simplifyView, transposeProduct, transposeAfterwards});
}

} // namespace fervor::graph
