// Each use of a tensor in `tensor.ports.Probe` calls `fervor_probe_NAME(number)`. LLVM has removed
// the calls that cannot happen, so those that are left show the kernel's structure.
#include "graph/mojo/Examine.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

namespace fervor::graph {

using Access = mo::KernelStructure::Access;

/// A stencil loads each element a few times; beyond that, its prologue should not be costly.
constexpr unsigned maxPlainLoads = 9;

static StringRef markerOf(const llvm::Value *value) {
  const auto *call = dyn_cast<llvm::CallInst>(value);
  StringRef name = call && call->getCalledFunction() ? call->getCalledFunction()->getName() : "";
  return name.consume_front("fervor_probe_") ? name : "";
}

static bool mayRepeat(const llvm::Instruction &instruction) {
  const llvm::BasicBlock *block = instruction.getParent();
  return block->getParent()->getName() != "probe" ||
         llvm::any_of(llvm::successors(block), [&](const llvm::BasicBlock *next) {
           return llvm::isPotentiallyReachable(next, block);
         });
}

/// Whether every path through the function passes the instruction.
static bool isCertain(const llvm::Instruction &instruction) {
  llvm::SetVector<const llvm::BasicBlock *> reached;
  reached.insert(&instruction.getFunction()->getEntryBlock());
  for (size_t next = 0; next < reached.size(); ++next) {
    if (reached[next] == instruction.getParent())
      continue;
    if (llvm::succ_empty(reached[next]))
      return false;
    reached.insert_range(llvm::successors(reached[next]));
  }
  return true;
}

static bool isPrivate(const llvm::Value *address) {
  const llvm::Value *object = llvm::getUnderlyingObject(address, /*MaxLookup=*/0);
  // A function that was not inlined may write to its caller's variables.
  const auto *argument = dyn_cast<llvm::Argument>(object);
  return isa<llvm::AllocaInst>(object) || markerOf(object) == "store" ||
         (argument && argument->getParent()->hasLocalLinkage());
}

/// Whether the instruction does anything that running it for other elements, or not at all, would
/// show. The bodies of the module's own functions are judged for themselves.
static bool hasEffect(const llvm::Instruction &instruction) {
  if (const auto *store = dyn_cast<llvm::StoreInst>(&instruction))
    return !isPrivate(store->getPointerOperand());
  if (const auto *fill = dyn_cast<llvm::MemIntrinsic>(&instruction))
    return !isPrivate(fill->getDest());
  const auto *call = dyn_cast<llvm::CallBase>(&instruction);
  if (!call)
    return instruction.mayHaveSideEffects();
  const llvm::Function *callee = call->getCalledFunction();
  if (!callee)
    return true;
  if (!callee->isDeclaration() || llvm::isAssumeLikeIntrinsic(call))
    return false;
  // The functions of libm may set `errno`.
  return !call->willReturn() ||
         !call->getMemoryEffects().getWithoutLoc(llvm::IRMemLocation::ErrnoMem).onlyReadsMemory();
}

/// Whether each thread of a GPU can run the whole kernel for one element: all that it does is one
/// `foreach`, and no loop comes before that.
static bool isOneForeach(llvm::Module &probe) {
  SmallVector<const llvm::Instruction *> starts;
  unsigned stores = 0;
  for (llvm::Function &function : probe) {
    for (llvm::Instruction &instruction : llvm::instructions(function)) {
      StringRef marker = markerOf(&instruction);
      const auto *store = dyn_cast<llvm::StoreInst>(&instruction);
      if (marker == "foreach")
        starts.push_back(&instruction);
      else if (marker == "store" || marker == "write")
        ++stores;
      else if (marker.empty() && hasEffect(instruction) &&
               !(store && markerOf(store->getPointerOperand()) == "write"))
        return false;
    }
  }
  if (starts.size() != 1 || stores != 1 || mayRepeat(*starts[0]) || !isCertain(*starts[0]))
    return false;
  return llvm::none_of(*starts[0]->getFunction(), [&](const llvm::BasicBlock &block) {
    return mayRepeat(block.back()) && llvm::isPotentiallyReachable(&block, starts[0]->getParent());
  });
}

void readProbe(llvm::Module &probe, mo::KernelStructure &structure) {
  using Placement = mo::KernelStructure::Placement;
  // The kernels that it launches are not in the probe, and may do anything with its tensors.
  if (probe.getFunction("fervor_run_context")) {
    llvm::fill(structure.inputs, Access::Pointer);
    structure.takesEpilogue = structure.isElementwise = false;
    structure.placement = Placement::Enqueues;
    return;
  }
  SmallVector<unsigned> loads(structure.inputs.size());
  llvm::fill(structure.inputs, Access::Load);
  structure.takesEpilogue = true;
  bool isPure = true;
  unsigned stores = 0;
  for (llvm::Function &function : probe) {
    for (llvm::Instruction &instruction : llvm::instructions(function)) {
      StringRef marker = markerOf(&instruction);
      if (marker.empty()) {
        isPure &= !hasEffect(instruction);
        continue;
      }
      if (marker == "foreach")
        continue;
      if (marker == "index") {
        isPure &= instruction.use_empty();
        continue;
      }
      // LLVM may merge two calls, and then the number can be any.
      const auto *number = dyn_cast<llvm::ConstantInt>(instruction.getOperand(0));
      isPure &= number && (marker == "load" || marker == "store");
      if (marker == "store") {
        isPure &= !mayRepeat(instruction) && isCertain(instruction);
        ++stores;
      } else if (marker != "write" && (!number || number->uge(loads.size()))) {
        structure.takesEpilogue = isPure = false;
      }
      for (auto [input, access] : llvm::enumerate(structure.inputs)) {
        if (number && !number->equalsInt(input))
          continue;
        if (marker == "pointer")
          access = Access::Pointer;
        else if (marker == "load" && access == Access::Load &&
                 (++loads[input] > maxPlainLoads || mayRepeat(instruction)))
          access = Access::Repeated;
      }
    }
  }
  structure.isElementwise = isPure && stores == 1;
  structure.placement =
      structure.takesEpilogue && isOneForeach(probe) ? Placement::Threads : Placement::Host;
}

} // namespace fervor::graph
