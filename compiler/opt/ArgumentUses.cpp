// What functions do through their pointer arguments, and what their callers gain by knowing it.
#include "compiler/dialects/kgen/ArgumentUses.h"

#include "compiler/dialects/kgen/DebugInfo.h"
#include "compiler/dialects/kgen/Layout.h"
#include "compiler/opt/Rewrite.h"
#include "mlir/IR/IRMapping.h"

namespace fervor::opt {

using kgen::ArgumentUse;

/// A few words, such as a string or a list. Larger values would crowd the registers.
static constexpr uint64_t largestShadowed = 32;

static bool derivesAddress(Operation *op) { return isa<kgen::StructAddressOp, pop::OffsetOp>(op); }

static ArgumentUse useOf(Value address, FindFunction find);

static ArgumentUse useOf(mlir::OpOperand &use, FindFunction find) {
  Operation *user = use.getOwner();
  unsigned position = use.getOperandNumber();
  if (derivesAddress(user))
    return useOf(user->getResult(0), find);
  if (isa<pop::LoadOp>(user) || kgen::isVariableMark(user))
    return ArgumentUse::Reads;
  if (auto store = dyn_cast<pop::StoreOp>(user))
    return store.getValue() == use.get() ? ArgumentUse::Keeps : ArgumentUse::Writes;
  if (isa<pop::MemcpyOp, pop::MemmoveOp, pop::MemsetOp>(user))
    return position == 0 ? ArgumentUse::Writes : ArgumentUse::Reads;
  if (auto call = dyn_cast<kgen::CallOp>(user))
    return kgen::argumentUse(find(call), position);
  return ArgumentUse::Keeps;
}

static ArgumentUse useOf(Value address, FindFunction find) {
  ArgumentUse strongest = ArgumentUse::Reads;
  for (mlir::OpOperand &use : address.getUses())
    if ((strongest = std::max(strongest, useOf(use, find))) == ArgumentUse::Keeps)
      break;
  return strongest;
}

void recordArgumentUses(kgen::FuncOp function, FindFunction find) {
  SmallVector<int8_t> uses;
  for (Value argument : function.getBody().getArguments())
    uses.push_back(static_cast<int8_t>(
        isa<kgen::PointerType>(argument.getType()) ? useOf(argument, find) : ArgumentUse::Keeps));
  kgen::setArgumentUses(function, uses);
}

namespace {

/// Gives an allocation that calls only read a twin, which takes over the loads and can be promoted.
class Shadow {
public:
  explicit Shadow(FindFunction find) : find(find) {}

  void tryFor(pop::StackAllocationOp allocation) {
    if (allocation.getCountAttr() || kgen::sizeOf(*allocation.getElement()) > largestShadowed ||
        !collect(allocation) || !isPassed || loads.empty())
      return;
    mlir::OpBuilder builder(allocation.getContext());
    mlir::IRMapping twins;
    copied.insert(copied.begin(), allocation);
    for (Operation *op : copied) {
      builder.setInsertionPointAfter(op);
      builder.clone(*op, twins);
    }
    for (pop::LoadOp load : loads)
      load.getAddressMutable().assign(twins.lookup(load.getAddress()));
  }

private:
  bool collect(Value address) {
    return llvm::all_of(address.getUses(), [&](mlir::OpOperand &use) {
      Operation *user = use.getOwner();
      if (auto load = dyn_cast<pop::LoadOp>(user)) {
        loads.push_back(load);
        return true;
      }
      if (isa<kgen::CallOp>(user))
        return isPassed = useOf(use, find) == ArgumentUse::Reads;
      copied.push_back(user);
      if (isa<kgen::StructAddressOp>(user))
        return collect(user->getResult(0));
      return isa<pop::StoreOp>(user) && useOf(use, find) == ArgumentUse::Writes;
    });
  }

  FindFunction find;
  /// The addresses and the stores, each after what it uses.
  SmallVector<Operation *> copied;
  SmallVector<pop::LoadOp> loads;
  bool isPassed = false;
};

} // namespace

void shadowLentMemory(Block &body, FindFunction find) {
  SmallVector<pop::StackAllocationOp> allocations;
  body.walk([&](pop::StackAllocationOp allocation) { allocations.push_back(allocation); });
  for (pop::StackAllocationOp allocation : allocations)
    Shadow(find).tryFor(allocation);
}

} // namespace fervor::opt
