// Marks from the operations with effects and sweeps the rest, so that dead cycles go too.
#include "compiler/opt/Rewrite.h"
#include "llvm/ADT/BitVector.h"

namespace fervor::opt {
namespace {

class Liveness {
public:
  explicit Liveness(Block &body) : body(body) {
    findRoots(body);
    for (Operation *root : roots)
      mark(root);
    while (!pending.empty())
      propagate(pending.pop_back_val());
  }

  void sweep(Block &block);

private:
  struct Exits {
    SmallVector<Operation *, 2> toResults, toNextRound;
  };

  void findRoots(Block &block);
  void mark(Operation *op);
  void mark(Value value) {
    if (liveValues.insert(value).second)
      pending.push_back(value);
  }
  void propagate(Value value);
  void markCarried(Operation *loop, unsigned index);
  llvm::BitVector deadAmong(mlir::ValueRange values) const;
  void dropDeadValues(Operation *op);

  Block &body;
  DenseMap<Operation *, Exits> exits;
  DenseSet<Operation *> liveOps;
  DenseSet<Value> liveValues;
  SmallVector<Value> pending;
  SmallVector<Operation *> roots;
};

bool isLocalExit(Operation *op) { return isa<hlcf::YieldOp, hlcf::BreakOp, hlcf::ContinueOp>(op); }

bool mayNeverEnd(Operation *op) {
  // A longer step can wrap around past the bound.
  if (auto counted = dyn_cast<hlcf::ForOp>(op))
    return !counted.getStepAttr().getValue().abs().isOne();
  return isa<hlcf::LoopOp>(op);
}

void Liveness::findRoots(Block &block) {
  for (Operation &op : block) {
    for (mlir::Region &region : op.getRegions())
      findRoots(region.front());
    if (isa<hlcf::ContinueOp>(op))
      exits[hlcf::exitTarget(&op)].toNextRound.push_back(&op);
    else if (isLocalExit(&op))
      exits[hlcf::exitTarget(&op)].toResults.push_back(&op);
    else if (op.getNumRegions() > 0 ? mayNeverEnd(&op) : !isRemovable(&op))
      roots.push_back(&op);
  }
}

void Liveness::mark(Operation *op) {
  for (; op != body.getParentOp() && liveOps.insert(op).second; op = op->getParentOp()) {
    // The values that exits and loops hand on are live only if what receives them is.
    if (!isLocalExit(op))
      for (Value operand : op->getOperands().drop_back(isLoop(op) ? initialValues(op).size() : 0))
        mark(operand);
    if (op->getNumRegions() == 0)
      continue;
    if (auto found = exits.find(op); found != exits.end())
      for (Operation *exit :
           llvm::concat<Operation *>(found->second.toResults, found->second.toNextRound))
        mark(exit);
  }
}

void Liveness::markCarried(Operation *loop, unsigned index) {
  mark(carriedArguments(loop)[index]);
  mark(initialValues(loop)[index].get());
  if (!isa<hlcf::LoopOp>(loop))
    mark(loop->getResult(index));
  for (Operation *exit : exits[loop].toNextRound)
    mark(exit->getOperand(index));
}

void Liveness::propagate(Value value) {
  if (auto argument = dyn_cast<mlir::BlockArgument>(value)) {
    Operation *loop = argument.getOwner()->getParentOp();
    unsigned counters = isa<hlcf::ForOp>(loop) ? 1 : 0;
    if (isLoop(loop) && argument.getArgNumber() >= counters)
      markCarried(loop, argument.getArgNumber() - counters);
    return;
  }
  Operation *op = value.getDefiningOp();
  mark(op);
  if (op->getNumRegions() == 0)
    return;
  unsigned index = cast<mlir::OpResult>(value).getResultNumber();
  for (Operation *exit : exits[op].toResults)
    mark(exit->getOperand(index));
  if (isa<hlcf::ForOp, kgen::ParamForOp>(op))
    markCarried(op, index);
}

llvm::BitVector Liveness::deadAmong(mlir::ValueRange values) const {
  llvm::BitVector dead(values.size());
  for (auto [index, value] : llvm::enumerate(values))
    dead[index] = !liveValues.contains(value);
  return dead;
}

/// The dead results and arguments of a live operation have no uses left when this is called.
void Liveness::dropDeadValues(Operation *op) {
  llvm::BitVector deadResults = deadAmong(op->getResults());
  llvm::BitVector deadArguments = isLoop(op) ? deadAmong(carriedArguments(op)) : llvm::BitVector();
  for (Operation *exit : exits[op].toResults)
    exit->eraseOperands(deadResults);
  for (Operation *exit : exits[op].toNextRound)
    exit->eraseOperands(deadArguments);
  for (mlir::Region &region : op->getRegions())
    sweep(region.front());
  for (int index = deadArguments.find_last(); index >= 0; index = deadArguments.find_prev(index)) {
    initialValues(op).erase(index);
    op->getRegion(0).eraseArgument(carriedArguments(op)[index].getArgNumber());
  }
  if (deadResults.none())
    return;

  SmallVector<Value> kept;
  for (mlir::OpResult result : op->getResults())
    if (!deadResults[result.getResultNumber()])
      kept.push_back(result);
  Operation *rebuilt = rebuildWithResults(op, mlir::ValueRange(kept).getTypes());
  for (auto [old, result] : llvm::zip(kept, rebuilt->getResults()))
    old.replaceAllUsesWith(result);
  op->erase();
}

/// Goes backwards, so that each use is gone before its definition.
void Liveness::sweep(Block &block) {
  for (Operation *op = &block.back(), *previous = nullptr; op; op = previous) {
    previous = op->getPrevNode();
    if (!liveOps.contains(op))
      op->erase();
    else if (op->getNumRegions() > 0)
      dropDeadValues(op);
  }
}

} // namespace

void removeDeadCode(Block &body) { Liveness(body).sweep(body); }

} // namespace fervor::opt
