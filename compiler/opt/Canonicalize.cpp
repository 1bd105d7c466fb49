// One forward walk that folds each operation, and reshapes each region once its exits are known.
#include "compiler/opt/Fold.h"
#include "compiler/opt/Rewrite.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/ScopedHashTable.h"

namespace fervor::opt {
namespace {

/// A region up to this size is copied to each exit that leads to it.
constexpr unsigned duplicationLimit = 3;

/// Distinct labels let code move into another region without one of its exits being captured.
class Relabeller {
public:
  void relabel(Block &block) {
    for (Operation &op : block) {
      if (auto leave = dyn_cast<hlcf::BreakOp>(op))
        leave.setLabelAttr(renamed.lookup(leave.getLabelAttr()));
      else if (auto repeat = dyn_cast<hlcf::ContinueOp>(op))
        repeat.setLabelAttr(renamed.lookup(repeat.getLabelAttr()));
      else if (auto labelled = dyn_cast<hlcf::BlockOp>(op))
        relabelScope(labelled);
      else if (auto loop = dyn_cast<hlcf::LoopOp>(op))
        relabelScope(loop);
      else
        for (mlir::Region &region : op.getRegions())
          relabel(region.front());
    }
  }

private:
  template <typename Op>
  void relabelScope(Op op) {
    mlir::IntegerAttr old = op.getLabelAttr();
    op.setLabel(nextLabel++);
    mlir::IntegerAttr shadowed = std::exchange(renamed[old], op.getLabelAttr());
    relabel(op.getBody().front());
    renamed[old] = shadowed;
  }

  DenseMap<mlir::IntegerAttr, mlir::IntegerAttr> renamed;
  uint64_t nextLabel = 0;
};

bool yields(Block &block) { return isa<hlcf::YieldOp>(block.back()); }
bool onlyYields(Block &block) { return isa<hlcf::YieldOp>(block.front()); }
Block &branch(Operation *op, bool condition) { return op->getRegion(condition ? 0 : 1).front(); }

template <typename Terminator>
void terminate(Block &block, Location location) {
  mlir::OpBuilder builder(location.getContext());
  builder.setInsertionPointToEnd(&block);
  Terminator::create(builder, location, mlir::TypeRange(), mlir::ValueRange());
}

/// The value that each of `exits` gives at `index`, leaving aside undefined ones.
Value commonValue(ArrayRef<Operation *> exits, unsigned index) {
  Value common;
  for (Operation *exit : exits) {
    Value value = exit->getOperand(index);
    if (value.getDefiningOp<kgen::UndefOp>())
      continue;
    if (common && common != value)
      return {};
    common = value;
  }
  return common;
}

class Canonicalizer {
public:
  Canonicalizer(Block &body, kgen::Params *params) : folder(body, params), params(params) {}

  /// `condition`, if given, is known to equal `holds` in the block.
  void visitBlock(Block &block, Value condition = {}, bool holds = false) {
    visitFrom(&block.front(), condition, holds);
  }

private:
  using Exits = SmallVector<Operation *, 2>;
  using Expression = std::tuple<mlir::OperationName, Type, Value, Value, mlir::Attribute, Type>;

  void visitFrom(Operation *op, Value condition = {}, bool holds = false);
  // Each of these returns the operation to visit next, or null at the end of the block.
  Operation *visit(Operation *op);
  Operation *visitIf(hlcf::IfOp op);
  Operation *visitLoop(hlcf::LoopOp op);
  Operation *visitOtherRegions(Operation *op);
  Operation *chooseBranch(Operation *op, bool condition);
  Operation *finish(Operation *op);
  Operation *finishIf(hlcf::IfOp op, const Exits &exits);
  Operation *finishBlock(hlcf::BlockOp op, const Exits &exits);

  void reuseOrRemember(Operation *op);
  void applyKnownConditions(Operation *op);
  void removeInvariantArguments(Operation *loop, const Exits &backEdges);
  void hoistBranch(hlcf::IfOp op, bool condition);
  void threadFlag(Operation *op, Exits &exits);
  void threadBranch(Operation *op, Exits &exits, unsigned flag, bool condition);

  static Exits take(DenseMap<Operation *, Exits> &table, Operation *op) {
    Exits exits = std::move(table[op]);
    table.erase(op);
    return exits;
  }

  Folder folder;
  kgen::Params *params;
  /// The terminators seen so far that give the results of an operation, and that repeat a loop.
  DenseMap<Operation *, Exits> resultExits, repeatExits;
  llvm::ScopedHashTable<Expression, Value> available;
  llvm::ScopedHashTable<Value, bool> knownConditions;
};

void Canonicalizer::visitFrom(Operation *op, Value condition, bool holds) {
  llvm::ScopedHashTableScope expressionScope(available);
  llvm::ScopedHashTableScope conditionScope(knownConditions);
  if (condition)
    knownConditions.insert(condition, holds);
  while (op)
    op = visit(op);
}

Operation *Canonicalizer::visit(Operation *op) {
  if (auto conditional = dyn_cast<hlcf::IfOp>(op))
    return visitIf(conditional);
  if (auto loop = dyn_cast<hlcf::LoopOp>(op))
    return visitLoop(loop);
  if (op->getNumRegions() > 0)
    return visitOtherRegions(op);

  Operation *next = op->getNextNode();
  if (next) {
    if (!folder.fold(op) && !params)
      reuseOrRemember(op);
    return next;
  }
  applyKnownConditions(op);
  if (isa<hlcf::YieldOp, hlcf::BreakOp>(op))
    resultExits[hlcf::exitTarget(op)].push_back(op);
  else if (isa<hlcf::ContinueOp>(op))
    repeatExits[hlcf::exitTarget(op)].push_back(op);
  return nullptr;
}

void Canonicalizer::reuseOrRemember(Operation *op) {
  mlir::Attribute attribute;
  Type element;
  if (auto extract = dyn_cast<kgen::StructExtractOp>(op)) {
    attribute = extract.getIndexAttr();
  } else if (auto field = dyn_cast<kgen::StructAddressOp>(op)) {
    attribute = field.getIndex();
    element = *field.getContainer();
  } else if (auto offset = dyn_cast<pop::OffsetOp>(op)) {
    element = *offset.getElement();
  } else if (!op->hasTrait<pop::SimdOperation>() || op->getNumOperands() > 2) {
    return;
  }
  Value result = op->getResult(0);
  Expression key{op->getName(), result.getType(), op->getOperand(0), op->getOperands().back(),
                 attribute,     element};
  if (Value earlier = available.lookup(key)) {
    result.replaceAllUsesWith(earlier);
    op->erase();
  } else {
    available.insert(key, result);
  }
}

void Canonicalizer::applyKnownConditions(Operation *op) {
  for (mlir::OpOperand &operand : op->getOpOperands())
    if (Value value = operand.get(); knownConditions.count(value))
      operand.set(folder.boolean(value.getType(), knownConditions.lookup(value)));
}

Operation *Canonicalizer::chooseBranch(Operation *op, bool condition) {
  Block &chosen = branch(op, condition);
  Operation *next = onlyYields(chosen) ? op->getNextNode() : &chosen.front();
  replaceByBlock(op, chosen);
  return next;
}

/// Moves one branch to after the `if`, whose other branch never yields.
void Canonicalizer::hoistBranch(hlcf::IfOp op, bool condition) {
  Block &hoisted = branch(op, condition);
  if (yields(hoisted)) {
    op->replaceAllUsesWith(hoisted.back().getOperands());
    hoisted.back().erase();
  } else {
    eraseToEnd(op->getNextNode());
  }
  op->getBlock()->getOperations().splice(std::next(op->getIterator()), hoisted.getOperations());
  terminate<hlcf::YieldOp>(hoisted, op.getLoc());
  knownConditions.insert(op.getCondition(), condition);
  if (op.getNumResults() > 0) {
    rebuildWithResults(op, {});
    op.erase();
  }
}

Operation *Canonicalizer::visitIf(hlcf::IfOp op) {
  if (auto negation = op.getCondition().getDefiningOp<pop::NotOp>()) {
    op.getConditionMutable().assign(negation.getInput());
    Block *thenBlock = &branch(op, true);
    branch(op, false).moveBefore(thenBlock);
    thenBlock->moveBefore(&op.getElseRegion(), op.getElseRegion().end());
  }
  applyKnownConditions(op);
  Value condition = op.getCondition();
  if (std::optional<int64_t> known = constantInteger(condition))
    return chooseBranch(op, *known != 0);
  for (bool side : {true, false})
    if (isa<hlcf::UnreachableOp>(branch(op, side).front()))
      return chooseBranch(op, !side);

  // A branch that leaves is visited first, so that the other can be hoisted before its own visit.
  bool thenStays = isa<hlcf::YieldOp, hlcf::ContinueOp>(branch(op, true).back());
  bool first = !thenStays || yields(branch(op, false));
  visitBlock(branch(op, first), condition, first);
  if (!yields(branch(op, first))) {
    Block &other = branch(op, !first);
    Operation *next = onlyYields(other) ? op->getNextNode() : &other.front();
    hoistBranch(op, !first);
    return next;
  }
  visitBlock(branch(op, !first), condition, !first);
  return finish(op);
}

void Canonicalizer::removeInvariantArguments(Operation *loop, const Exits &backEdges) {
  mlir::OperandRange initial = initialValues(loop);
  for (auto [index, argument] : llvm::enumerate(carriedArguments(loop))) {
    bool isInvariant = llvm::all_of(backEdges, [&](Operation *edge) {
      return llvm::is_contained({Value(argument), initial[index]}, edge->getOperand(index));
    });
    if (!isInvariant || argument.getType() != initial[index].getType())
      continue;
    argument.replaceAllUsesWith(initial[index]);
    if (!isa<hlcf::LoopOp>(loop) && loop->getResult(index).getType() == argument.getType())
      loop->getResult(index).replaceAllUsesWith(initial[index]);
  }
}

Operation *Canonicalizer::visitLoop(hlcf::LoopOp op) {
  Block &body = op.getBody().front();
  visitBlock(body);
  Exits backEdges = take(repeatExits, op);
  removeInvariantArguments(op, backEdges);
  if (!backEdges.empty() || !llvm::all_of(body.getArguments(), std::mem_fn(&Value::use_empty)))
    return finish(op);

  mlir::OpBuilder builder(op);
  auto once = hlcf::BlockOp::create(builder, op.getLoc(), op.getResultTypes(), op.getLabelAttr());
  body.eraseArguments(0, body.getNumArguments());
  once.getBody().takeBody(op.getBody());
  Exits exits = take(resultExits, op);
  resultExits[once] = std::move(exits);
  op->replaceAllUsesWith(once);
  op.erase();
  return finish(once);
}

Operation *Canonicalizer::visitOtherRegions(Operation *op) {
  if (auto conditional = dyn_cast<kgen::ParamIfOp>(op))
    if (std::optional<int64_t> known = conditional.getCondition().asInteger())
      return chooseBranch(op, *known != 0);
  for (mlir::Region &region : op->getRegions())
    visitBlock(region.front());
  if (!isLoop(op))
    return finish(op);
  removeInvariantArguments(op, take(resultExits, op));
  return op->getNextNode();
}

Operation *Canonicalizer::finish(Operation *op) {
  Exits exits = take(resultExits, op);
  if (isa<hlcf::IfOp, hlcf::BlockOp>(op))
    threadFlag(op, exits);
  for (mlir::OpResult result : op->getResults()) {
    Value common = commonValue(exits, result.getResultNumber());
    if (common && common.getType() == result.getType() && isDefinedOutside(common, op))
      result.replaceAllUsesWith(common);
  }
  if (auto block = dyn_cast<hlcf::BlockOp>(op); block && exits.size() <= 1)
    return finishBlock(block, exits);
  if (exits.empty()) {
    eraseToEnd(op->getNextNode());
    terminate<hlcf::UnreachableOp>(*op->getBlock(), op->getLoc());
    return nullptr;
  }
  if (auto conditional = dyn_cast<hlcf::IfOp>(op))
    return finishIf(conditional, exits);
  return op->getNextNode();
}

Operation *Canonicalizer::finishIf(hlcf::IfOp op, const Exits &exits) {
  Operation *next = op->getNextNode();
  Block &thenBlock = branch(op, true), &elseBlock = branch(op, false);
  if (exits.size() == 1) {
    hoistBranch(op, yields(thenBlock));
    return next;
  }
  if (params || !onlyYields(thenBlock) || !onlyYields(elseBlock) ||
      !llvm::all_of(op.getResultTypes(), llvm::IsaPred<kgen::SimdType, kgen::PointerType>))
    return next;

  mlir::OpBuilder builder(op);
  Value condition = op.getCondition();
  for (auto [result, ifTrue, ifFalse] :
       llvm::zip(op.getResults(), thenBlock.back().getOperands(), elseBlock.back().getOperands())) {
    if (result.use_empty())
      continue;
    bool isCondition = result.getType() == condition.getType() && constantInteger(ifTrue) == 1 &&
                       constantInteger(ifFalse) == 0;
    result.replaceAllUsesWith(isCondition
                                  ? condition
                                  : pop::SelectOp::create(builder, op.getLoc(), result.getType(),
                                                          condition, ifTrue, ifFalse));
  }
  op.erase();
  return next;
}

/// Turns `if c { A; exit }; B` into `if c {} else { B }; A; exit`, where B never reaches the end.
void moveExitToEnd(Operation *exit, Block &body) {
  auto guard = dyn_cast<hlcf::IfOp>(exit->getParentOp());
  if (!guard || guard->getBlock() != &body || guard.getNumResults() > 0)
    return;
  Block &leaving = *exit->getBlock();
  Block &staying = branch(guard, &leaving != &branch(guard, true));
  if (!onlyYields(staying))
    return;
  staying.back().moveBefore(&leaving, leaving.begin());
  staying.getOperations().splice(staying.end(), body.getOperations(),
                                 std::next(guard->getIterator()), body.end());
  body.getOperations().splice(body.end(), leaving.getOperations(), std::next(leaving.begin()),
                              leaving.end());
}

Operation *Canonicalizer::finishBlock(hlcf::BlockOp op, const Exits &exits) {
  Block &body = op.getBody().front();
  if (exits.empty()) {
    replaceByBlock(op, body);
    return nullptr;
  }
  Operation *next = op->getNextNode();
  moveExitToEnd(exits.front(), body);
  if (exits.front() == &body.back())
    replaceByBlock(op, body);
  return next;
}

/// If the next operation branches on a result of `op`, sends the exits that give a constant for it
/// straight to their branch. This is what removes the flag of an inlined call that may raise.
void Canonicalizer::threadFlag(Operation *op, Exits &exits) {
  auto test = dyn_cast<hlcf::IfOp>(op->getNextNode());
  if (!test || test.getCondition().getDefiningOp() != op)
    return;
  unsigned flag = cast<mlir::OpResult>(test.getCondition()).getResultNumber();
  for (bool condition : {true, false}) {
    Block &destination = branch(test, condition);
    if (!yields(destination) && !isa<hlcf::UnreachableOp>(destination.front())) {
      threadBranch(op, exits, flag, condition);
      return;
    }
  }
}

void Canonicalizer::threadBranch(Operation *op, Exits &exits, unsigned flag, bool condition) {
  Block &destination = branch(op->getNextNode(), condition);
  auto gives = [&](Operation *exit, bool value) {
    return constantInteger(exit->getOperand(flag)) == static_cast<int64_t>(value);
  };
  bool hasOneSource =
      llvm::count_if(exits, [&](Operation *exit) { return !gives(exit, !condition); }) == 1;
  if (!hasOneSource && countOperations(destination, duplicationLimit) > duplicationLimit)
    return;

  llvm::erase_if(exits, [&](Operation *exit) {
    if (!gives(exit, condition) || !llvm::equal(exit->getOperandTypes(), op->getResultTypes()))
      return false;
    Block &source = *exit->getBlock();
    if (hasOneSource) {
      for (auto [result, value] : llvm::zip(op->getResults(), exit->getOperands()))
        result.replaceUsesWithIf(value, [&](mlir::OpOperand &use) {
          return destination.findAncestorOpInBlock(*use.getOwner()) != nullptr;
        });
      source.getOperations().splice(source.end(), destination.getOperations());
      terminate<hlcf::UnreachableOp>(destination, exit->getLoc());
    } else {
      mlir::IRMapping mapping;
      mapping.map(op->getResults(), exit->getOperands());
      for (Operation &original : destination)
        source.push_back(original.clone(mapping));
    }
    Operation *first = exit->getNextNode();
    exit->erase();
    visitFrom(first);
    return true;
  });
}

} // namespace

void canonicalize(Block &body, kgen::Params *params) {
  Relabeller().relabel(body);
  Canonicalizer(body, params).visitBlock(body);
}

} // namespace fervor::opt
