#include "graph/memory/Overwrites.h"

#include "graph/dialects/map/Map.h"
#include "graph/dialects/mo/KernelStructure.h"
#include "graph/memory/Memory.h"

namespace fervor::graph {

/// A library kernel that takes an epilogue stores each element once, and reports no errors.
static bool isPlainLibraryKernel(Operation *op) {
  auto execute = dyn_cast<mogg::ExecuteOp>(op);
  if (!execute)
    return false;
  auto structure = mo::KernelStructure::read(execute.getStructure());
  return structure.path.empty() && structure.takesEpilogue;
}

/// The loops, or the epilogue, within which operations run in the order of the text.
static Operation *orderedScopeOf(Operation *op) {
  Operation *scope = op->getParentOp();
  while (isa<mogg::LoopOp>(scope))
    scope = scope->getParentOp();
  if (isa<mogg::ClosureOp>(scope))
    return isa<mogg::MatmulOp>(scope->getParentOp()) || isPlainLibraryKernel(scope->getParentOp())
               ? scope
               : nullptr;
  return isa<mogg::RowsOp>(scope) ? scope : nullptr;
}

static bool comesBefore(Operation *load, Operation *store) {
  for (Operation *first = load;; first = first->getParentOp())
    if (Operation *second = first->getBlock()->findAncestorOpInBlock(*store))
      return first->isBeforeInBlock(second);
}

static bool isUpdatedInPlace(Value read, Value written) {
  auto portOf = [](Value buffer) {
    return buffer.hasOneUse() ? dyn_cast<mogg::MemoryOp>(*buffer.user_begin()) : nullptr;
  };
  mogg::MemoryOp input = portOf(read), output = portOf(written);
  auto execute = input ? dyn_cast<mogg::ExecuteOp>(input->getParentOp()) : nullptr;
  if (!execute || !output || input->getPrevNode() || input.getOffset() != output.getOffset())
    return false;
  auto structure = mo::KernelStructure::read(execute.getStructure());
  return structure.updatesInput && structure.placement == mo::KernelStructure::Placement::Host;
}

bool canOverwrite(mogg::KernelOp kernel, unsigned input, unsigned result) {
  if (!kernel)
    return false;
  Value read = kernel.getBody()->getArgument(input),
        written = kernel.getBody()->getArgument(result);
  if (isUpdatedInPlace(read, written))
    return true;
  auto store = written.hasOneUse() ? dyn_cast<mogg::StoreOp>(*written.user_begin()) : nullptr;
  Operation *scope = store ? orderedScopeOf(store) : nullptr;
  if (!scope || read.getType() != written.getType())
    return false;
  return llvm::all_of(read.getUsers(), [&](Operation *user) {
    auto load = dyn_cast<map::LoadOp>(user);
    return load && load.getValues().empty() && load.getIndices().front() == store.getOffset() &&
           orderedScopeOf(load) == scope && comesBefore(load, store);
  });
}

bool canFail(mogg::KernelOp kernel) {
  auto visit = [](Operation *op) {
    bool fails = isa<map::PositionOp, map::CallOp>(op) ||
                 (isa<mogg::ExecuteOp>(op) && !isPlainLibraryKernel(op));
    return fails ? mlir::WalkResult::interrupt() : mlir::WalkResult::advance();
  };
  return !kernel || kernel.walk(visit).wasInterrupted();
}

void offerInputs(plan::ProgramOp program) {
  // Another device reports a failure only after the launches that follow it.
  if (program.getDevice() != "cpu")
    return;
  KernelTable kernels(program->getParentOfType<mlir::ModuleOp>());
  DenseSet<Value> neededLater;
  for (Operation &op : llvm::reverse(*program.getBody())) {
    auto launch = dyn_cast<plan::LaunchOp>(op);
    mogg::KernelOp kernel = launch ? kernels.find(launch.getKernel()) : nullptr;
    // A run that fails or is interrupted must leave its inputs whole.
    if (op.getNumRegions() > 0 || (launch && canFail(kernel)))
      return;
    for (mlir::OpOperand &written : op.getOpOperands()) {
      auto result = written.get().getDefiningOp<plan::ResultOp>();
      if (!launch || !result)
        continue;
      for (mlir::OpOperand &read : op.getOpOperands()) {
        auto input = read.get().getDefiningOp<plan::InputOp>();
        if (input && !neededLater.contains(input) &&
            llvm::count(op.getOperands(), read.get()) == 1 &&
            bytesOf(cast<TensorType>(input.getTensor())) == result.getBytes() &&
            canOverwrite(kernel, read.getOperandNumber(), written.getOperandNumber()))
          result.getOverMutable().append(read.get());
      }
    }
    if (!isa<plan::ResultOp>(op))
      neededLater.insert_range(op.getOperands());
  }
}

} // namespace fervor::graph
