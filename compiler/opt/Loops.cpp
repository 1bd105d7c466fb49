// Raises loops that count to `hlcf.for`, and unrolls those with few rounds.
#include "compiler/opt/Rewrite.h"
#include "mlir/IR/IRMapping.h"

namespace fervor::opt {
namespace {

/// The most operations that a loop may become by unrolling.
constexpr unsigned unrollLimit = 64;

/// A loop that starts with a test of its counter against a bound from outside.
struct CountedLoop {
  hlcf::IfOp guard;
  /// The branch of the guard that ends the loop.
  Block *exit = nullptr;
  mlir::BlockArgument counter;
  Value stop;
  bool ascends = true;
  int64_t step = 0;
  SmallVector<hlcf::ContinueOp> backEdges;
};

bool matchGuard(hlcf::LoopOp loop, CountedLoop &match) {
  Block &body = loop.getBody().front();
  Operation *first = &body.front();
  while (first->getNumRegions() == 0 && isRemovable(first))
    first = first->getNextNode();
  match.guard = dyn_cast<hlcf::IfOp>(first);
  if (!match.guard || match.guard.getNumResults() > 0)
    return false;
  bool staysIfTrue = isa<hlcf::YieldOp>(match.guard.getThenRegion().front().front());
  match.exit = &match.guard->getRegion(staysIfTrue ? 1 : 0).front();
  if (!isa<hlcf::YieldOp>(match.guard->getRegion(staysIfTrue ? 0 : 1).front().front()) ||
      isa<hlcf::YieldOp>(match.exit->back()))
    return false;

  Operation *test = match.guard.getCondition().getDefiningOp();
  if (!test || !(staysIfTrue ? isa<pop::LtOp, pop::NeOp>(test) : isa<pop::LeOp, pop::EqOp>(test)))
    return false;
  Value left = test->getOperand(0), right = test->getOperand(1);
  bool counterIsLeft = isDefinedOutside(right, loop);
  match.counter = dyn_cast<mlir::BlockArgument>(counterIsLeft ? left : right);
  match.stop = counterIsLeft ? right : left;
  if (!match.counter || match.counter.getOwner() != &body || !isDefinedOutside(match.stop, loop) ||
      !kgen::isInteger(cast<kgen::SimdType>(left.getType()).getDtype()))
    return false;
  if (isa<pop::LtOp, pop::LeOp>(test)) {
    match.ascends = counterIsLeft == staysIfTrue;
    return true;
  }

  // `!=` acts as `<` or `>` only if the counter starts on a known side and cannot skip the bound.
  std::optional<int64_t> start = constantInteger(loop.getInitial()[match.counter.getArgNumber()]);
  std::optional<int64_t> stop = constantInteger(match.stop);
  if (!start || !stop || *start < 0 || *stop < 0)
    return false;
  match.ascends = *start < *stop;
  match.step = match.ascends ? 1 : -1;
  return true;
}

bool matchStep(hlcf::LoopOp loop, CountedLoop &match) {
  loop.getBody().walk([&](hlcf::ContinueOp edge) {
    if (edge.getLabelAttr() == loop.getLabelAttr())
      match.backEdges.push_back(edge);
  });
  for (hlcf::ContinueOp edge : match.backEdges) {
    Operation *update = edge->getOperand(match.counter.getArgNumber()).getDefiningOp();
    if (!llvm::isa_and_present<pop::AddOp, pop::SubOp>(update) ||
        update->getOperand(0) != match.counter || match.exit->findAncestorOpInBlock(*edge))
      return false;
    std::optional<int64_t> amount = constantInteger(update->getOperand(1));
    if (!amount || *amount == 0 || !llvm::isInt<32>(*amount))
      return false;
    int64_t step = isa<pop::AddOp>(update) ? *amount : -*amount;
    if ((match.step != 0 && step != match.step) || (step > 0) != match.ascends)
      return false;
    match.step = step;
  }
  return !match.backEdges.empty();
}

/// The exit moves to after the `hlcf.for`, which gives only the carried values.
bool exitNeedsOnlyCarriedValues(hlcf::LoopOp loop, const CountedLoop &match) {
  auto isUsedByExit = [&](Value value) {
    return llvm::any_of(value.getUsers(),
                        [&](Operation *user) { return match.exit->findAncestorOpInBlock(*user); });
  };
  for (Operation *op = &loop.getBody().front().front(); op != match.guard; op = op->getNextNode())
    if (llvm::any_of(op->getResults(), isUsedByExit))
      return false;
  return !isUsedByExit(match.counter);
}

/// Builds `block { for { block { body } }; exit }`. The outer block takes the loop's breaks, and
/// the inner one its continues.
void raise(hlcf::LoopOp loop, CountedLoop &match) {
  Location location = loop.getLoc();
  Block &body = loop.getBody().front();
  unsigned counterIndex = match.counter.getArgNumber();
  auto withoutCounter = [&](mlir::ValueRange values) {
    SmallVector<Value> rest(values);
    rest.erase(rest.begin() + counterIndex);
    return rest;
  };
  SmallVector<Value> initial = withoutCounter(loop.getInitial());
  SmallVector<Type> types(mlir::ValueRange(initial).getTypes());

  mlir::OpBuilder builder(loop);
  auto outer = hlcf::BlockOp::create(builder, location, loop.getResultTypes(), loop.getLabelAttr());
  Block *outerBody = builder.createBlock(&outer.getBody());
  auto counted = hlcf::ForOp::create(builder, location, types, loop.getInitial()[counterIndex],
                                     match.stop, builder.getI64IntegerAttr(match.step), initial);
  Block *round = builder.createBlock(&counted.getBody());
  match.counter.replaceAllUsesWith(round->addArgument(match.counter.getType(), location));
  for (auto [old, last] : llvm::zip(withoutCounter(body.getArguments()), counted.getResults())) {
    Value carried = round->addArgument(old.getType(), location);
    for (mlir::OpOperand &use : llvm::make_early_inc_range(old.getUses()))
      use.set(match.exit->findAncestorOpInBlock(*use.getOwner()) ? last : carried);
  }
  outerBody->getOperations().splice(outerBody->end(), match.exit->getOperations());
  match.guard.erase();

  // The complement of a distinct label is distinct too, also from `spareLabel`.
  mlir::IntegerAttr roundLabel = builder.getI64IntegerAttr(~(loop.getLabelAttr().getInt() + 1));
  auto inner = hlcf::BlockOp::create(builder, location, types, roundLabel);
  hlcf::YieldOp::create(builder, location, inner.getResults());
  body.eraseArguments(0, body.getNumArguments());
  inner.getBody().takeBody(loop.getBody());
  for (hlcf::ContinueOp edge : match.backEdges) {
    builder.setInsertionPoint(edge);
    hlcf::BreakOp::create(builder, edge.getLoc(), roundLabel, withoutCounter(edge.getValues()));
    edge.erase();
  }
  loop->replaceAllUsesWith(outer);
  loop.erase();
}

/// The values of the counter, if they are known and few.
std::optional<SmallVector<int64_t>> counterValues(hlcf::ForOp loop) {
  std::optional<int64_t> start = constantInteger(loop.getStart());
  std::optional<int64_t> stop = constantInteger(loop.getStop());
  if (!start || !stop)
    return std::nullopt;
  kgen::DType dtype = cast<kgen::SimdType>(loop.getStart().getType()).getDtype();
  auto fits = [&](int64_t value) {
    unsigned width = 8 * kgen::byteWidth(dtype);
    return kgen::isSigned(dtype) ? llvm::isIntN(width, value)
                                 : value >= 0 && llvm::isUIntN(width, value);
  };
  if (!fits(*start) || !fits(*stop))
    return std::nullopt;
  int64_t step = loop.getStepAttr().getInt();
  SmallVector<int64_t> values;
  for (int64_t value = *start; step > 0 ? value < *stop : value > *stop;) {
    values.push_back(value);
    if (values.size() > unrollLimit || llvm::AddOverflow(value, step, value) || !fits(value))
      return std::nullopt;
  }
  return values;
}

bool unroll(hlcf::ForOp loop) {
  Block &body = loop.getBody().front();
  std::optional<SmallVector<int64_t>> counters = counterValues(loop);
  if (!counters || !isa<hlcf::YieldOp>(body.back()) ||
      counters->size() * countOperations(body, unrollLimit) > unrollLimit)
    return false;
  mlir::OpBuilder builder(loop);
  SmallVector<Value> carried(loop.getInitial());
  for (int64_t counter : *counters) {
    mlir::IRMapping mapping;
    mapping.map(body.getArgument(0),
                createInteger(builder, loop.getLoc(), loop.getStart().getType(), counter));
    mapping.map(carriedArguments(loop), carried);
    for (Operation &op : body.without_terminator())
      builder.clone(op, mapping);
    carried = llvm::map_to_vector(body.back().getOperands(),
                                  [&](Value value) { return mapping.lookupOrDefault(value); });
  }
  loop->replaceAllUsesWith(carried);
  loop.erase();
  return true;
}

} // namespace

bool raiseLoops(Block &body) {
  bool changed = false;
  body.walk([&](hlcf::LoopOp loop) {
    CountedLoop match;
    if (matchGuard(loop, match) && matchStep(loop, match) &&
        exitNeedsOnlyCarriedValues(loop, match)) {
      raise(loop, match);
      changed = true;
    }
  });
  return changed;
}

bool unrollLoops(Block &body) {
  bool changed = false;
  body.walk([&](hlcf::ForOp loop) { changed |= unroll(loop); });
  return changed;
}

} // namespace fervor::opt
