// mem2reg for structured control flow: what a region stores becomes a result of its operation, or
// a value that its loop carries.
#include "compiler/dialects/kgen/Layout.h"
#include "compiler/opt/Rewrite.h"
#include "llvm/ADT/SetVector.h"

#include <deque>

namespace fervor::opt {
namespace {

/// LLVM copes badly with SSA values of aggregates above this size.
constexpr uint64_t largestPromotedAggregate = 256;

struct Scope;

struct Slot {
  Type type;
  /// How many scopes enclose the allocation.
  size_t depth;
  /// The position of the last load, and the last loop that can bring control back to a load.
  unsigned lastLoad = 0;
  const Scope *lastLoop = nullptr;
  /// Null while the slot is uninitialised.
  Value current;
};

/// An operation with regions. Operations are numbered in program order.
struct Scope {
  unsigned begin = 0, end = 0;
  llvm::SmallSetVector<Slot *, 4> stored;
  SmallVector<Slot *, 4> results, carried;
};

bool isReadAfter(const Slot &slot, unsigned position) {
  return slot.lastLoad > position || (slot.lastLoop && slot.lastLoop->end > position);
}

class Promoter {
public:
  explicit Promoter(MLIRContext *context, kgen::Params *params)
      : builder(context), params(params) {}

  bool run(Block &body) {
    scan(body);
    if (slots.empty())
      return false;
    rewrite(body);
    for (Value address : llvm::make_first_range(slotOf))
      address.getDefiningOp()->erase();
    return true;
  }

private:
  Type promotableType(pop::StackAllocationOp allocation) const;
  void scan(Block &block);
  void scanRegions(Operation *op);
  void rewrite(Block &block);
  void rewriteRegions(Operation *op);
  Value valueBefore(Operation *user, Slot &slot);
  void appendOperands(Operation *user, ArrayRef<Slot *> passed);

  mlir::OpBuilder builder;
  kgen::Params *params;
  std::deque<Slot> slots;
  std::deque<Scope> scopes;
  DenseMap<Value, Slot *> slotOf;
  DenseMap<Operation *, Scope *> scopeOf;
  SmallVector<Scope *> enclosing;
  /// The positions in `enclosing` of the loops.
  SmallVector<size_t> loopDepths;
  unsigned position = 0;
};

Type Promoter::promotableType(pop::StackAllocationOp allocation) const {
  if (auto count = allocation.getCountAttr())
    if (!isa<mlir::IntegerAttr>(count) || cast<mlir::IntegerAttr>(count).getInt() != 1)
      return {};
  Type type;
  if (!params) {
    type = *allocation.getElement();
    if (!isa<kgen::SimdType>(type) && kgen::sizeOf(type) > largestPromotedAggregate)
      return {};
  } else if (kgen::Param pointee = registerPointee(allocation, *params)) {
    type = asType(pointee);
  } else {
    return {};
  }
  for (Operation *user : allocation->getUsers()) {
    auto load = dyn_cast<pop::LoadOp>(user);
    auto store = dyn_cast<pop::StoreOp>(user);
    Value moved = load ? load.getResult() : store ? store.getValue() : Value();
    if (!moved || moved == allocation || moved.getType() != type)
      return {};
  }
  return type;
}

void Promoter::scan(Block &block) {
  for (Operation &op : block) {
    ++position;
    if (op.getNumRegions() > 0) {
      scanRegions(&op);
    } else if (auto allocation = dyn_cast<pop::StackAllocationOp>(op)) {
      if (Type type = promotableType(allocation))
        slotOf[allocation] = &slots.emplace_back(Slot{type, enclosing.size()});
    } else if (auto load = dyn_cast<pop::LoadOp>(op)) {
      if (Slot *slot = slotOf.lookup(load.getAddress())) {
        slot->lastLoad = position;
        if (auto *loop = llvm::lower_bound(loopDepths, slot->depth); loop != loopDepths.end())
          slot->lastLoop = enclosing[*loop];
      }
    } else if (auto store = dyn_cast<pop::StoreOp>(op)) {
      if (Slot *slot = slotOf.lookup(store.getAddress()))
        for (Scope *scope : llvm::reverse(ArrayRef(enclosing).drop_front(slot->depth)))
          if (!scope->stored.insert(slot))
            break;
    }
  }
}

void Promoter::scanRegions(Operation *op) {
  Scope &scope = *(scopeOf[op] = &scopes.emplace_back());
  scope.begin = position;
  if (isLoop(op))
    loopDepths.push_back(enclosing.size());
  enclosing.push_back(&scope);
  for (mlir::Region &region : op->getRegions())
    scan(region.front());
  enclosing.pop_back();
  if (isLoop(op))
    loopDepths.pop_back();
  scope.end = ++position;
}

Value Promoter::valueBefore(Operation *user, Slot &slot) {
  if (slot.current)
    return slot.current;
  builder.setInsertionPoint(user);
  return kgen::UndefOp::create(builder, user->getLoc(), slot.type);
}

void Promoter::appendOperands(Operation *user, ArrayRef<Slot *> passed) {
  if (!passed.empty())
    user->insertOperands(user->getNumOperands(), llvm::map_to_vector(passed, [&](Slot *slot) {
                           return valueBefore(user, *slot);
                         }));
}

void Promoter::rewrite(Block &block) {
  for (Operation &op : llvm::make_early_inc_range(block)) {
    if (op.getNumRegions() > 0) {
      rewriteRegions(&op);
    } else if (auto load = dyn_cast<pop::LoadOp>(op)) {
      if (Slot *slot = slotOf.lookup(load.getAddress())) {
        load.replaceAllUsesWith(valueBefore(load, *slot));
        load.erase();
      }
    } else if (auto store = dyn_cast<pop::StoreOp>(op)) {
      if (Slot *slot = slotOf.lookup(store.getAddress())) {
        slot->current = store.getValue();
        store.erase();
      }
    } else if (isa<hlcf::YieldOp, hlcf::BreakOp, hlcf::ContinueOp>(op)) {
      const Scope &target = *scopeOf.at(hlcf::exitTarget(&op));
      appendOperands(&op, isa<hlcf::ContinueOp>(op) ? target.carried : target.results);
    }
  }
}

void Promoter::rewriteRegions(Operation *op) {
  Scope &scope = *scopeOf.at(op);
  bool resultsAreCarried = isa<hlcf::ForOp, kgen::ParamForOp>(op);
  for (Slot *slot : scope.stored) {
    if (isLoop(op) && isReadAfter(*slot, scope.begin))
      scope.carried.push_back(slot);
    if (isReadAfter(*slot, resultsAreCarried ? scope.begin : scope.end))
      scope.results.push_back(slot);
  }
  appendOperands(op, scope.carried);

  auto before = llvm::map_to_vector(scope.stored, [](Slot *slot) { return slot->current; });
  for (mlir::Region &region : op->getRegions()) {
    for (Slot *slot : scope.carried)
      slot->current = region.addArgument(slot->type, op->getLoc());
    rewrite(region.front());
    for (auto [slot, value] : llvm::zip(scope.stored, before))
      slot->current = value;
  }
  if (scope.results.empty())
    return;

  SmallVector<Type> types(op->getResultTypes());
  for (Slot *slot : scope.results)
    types.push_back(slot->type);
  mlir::ResultRange results = rebuildWithResults(op, types)->getResults();
  op->replaceAllUsesWith(results.take_front(op->getNumResults()));
  for (auto [slot, result] : llvm::zip(scope.results, results.drop_front(op->getNumResults())))
    slot->current = result;
  op->erase();
}

} // namespace

bool promoteMemory(Block &body, kgen::Params *params) {
  return Promoter(body.getParentOp()->getContext(), params).run(body);
}

} // namespace fervor::opt
