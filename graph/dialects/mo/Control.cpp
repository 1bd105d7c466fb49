// Checks branches and loops against their bodies.
#include "graph/dialects/mo/MO.h"

namespace fervor::mo {

using mlir::Type;

static GraphOp bodyNamed(mlir::Operation *user, StringRef name) {
  // Only an earlier graph will do, so there is no recursion.
  for (mlir::Operation *op = user->getParentOp()->getPrevNode(); op; op = op->getPrevNode())
    if (auto graph = dyn_cast<GraphOp>(op); graph && graph.getSymName() == name)
      return graph;
  return {};
}

SmallVector<GraphOp> bodiesOf(mlir::Operation *op) {
  if (auto loop = dyn_cast<LoopOp>(op))
    return {bodyNamed(op, loop.getStep())};
  SmallVector<GraphOp> bodies;
  if (auto branch = dyn_cast<BranchOp>(op))
    for (StringRef name : branch.getBodies().getAsValueRange<mlir::FlatSymbolRefAttr>())
      bodies.push_back(bodyNamed(op, name));
  return bodies;
}

static std::string describeTypes(mlir::TypeRange types) {
  auto names = llvm::map_range(types, [](Type type) { return cast<TensorType>(type).str(); });
  return "(" + llvm::join(names, ", ") + ")";
}

static LogicalResult verifyBody(mlir::Operation *op, GraphOp body, mlir::TypeRange inputs,
                                mlir::TypeRange outputs) {
  if (!body || body.getBody()->empty())
    return mlir::emitError(op->getLoc(), "a body must be a graph that comes before its use");
  auto taken = llvm::map_to_vector(body.getOps<InputOp>(),
                                   [](InputOp input) -> Type { return input.getType(); });
  mlir::TypeRange given = body.getBody()->back().getOperandTypes();
  if (!llvm::equal(taken, inputs))
    return mlir::emitError(op->getLoc())
           << "the body takes " << describeTypes(taken) << ", but gets " << describeTypes(inputs);
  if (!llvm::equal(given, outputs))
    return mlir::emitError(op->getLoc()) << "the body gives " << describeTypes(given)
                                         << ", but must give " << describeTypes(outputs);
  return success();
}

LogicalResult BranchOp::verify() {
  TensorType choice = typeOf(getChoice());
  if (choice.rank() != 0 || !choice.getElement().isSignedInteger(32) || getBodies().empty())
    return mlir::emitError(getLoc(), "a branch needs an int32 scalar, and at least one body");
  return success(llvm::all_of(bodiesOf(*this), [&](GraphOp body) {
    return succeeded(verifyBody(*this, body, getInputs().getTypes(), getResultTypes()));
  }));
}

LogicalResult LoopOp::verify() {
  if (failed(verifyOnlySizes(*this)))
    return failure();
  auto flag = TensorType::get({}, mlir::IntegerType::get(getContext(), 1));
  if (!getTimes() && (getInputs().empty() || getInputs().front().getType() != flag))
    return mlir::emitError(getLoc(),
                           "a loop needs 'times', or a boolean scalar as its first input");
  SmallVector<Type> inputs(passed().getTypes()), outputs(getResultTypes());
  size_t shared = getShared(), carried = getCarried();
  if (shared > inputs.size() || carried > inputs.size() - shared || carried > outputs.size() ||
      ArrayRef(inputs).slice(shared, carried) != ArrayRef(outputs).take_front(carried))
    return mlir::emitError(getLoc(), "what a loop carries must be among its inputs and results");
  for (Type &type : llvm::concat<Type>(llvm::MutableArrayRef(inputs).drop_front(shared + carried),
                                       llvm::MutableArrayRef(outputs).drop_front(carried))) {
    auto whole = cast<TensorType>(type);
    if (!getTimes() || whole.rank() == 0 || whole.getShape().front() != *getTimes())
      return mlir::emitError(getLoc()) << whole.str() << " does not have a slice for each step";
    type = whole.withShape(whole.getShape().drop_front());
  }
  if (!getTimes())
    outputs.insert(outputs.begin(), flag);
  return verifyBody(*this, bodiesOf(*this).front(), inputs, outputs);
}

} // namespace fervor::mo
