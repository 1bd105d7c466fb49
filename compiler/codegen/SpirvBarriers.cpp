#include "compiler/codegen/Spirv.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

namespace fervor::codegen {

using llvm::Instruction;

static bool isBarrier(const Instruction &instruction) {
  const auto *call = dyn_cast<llvm::CallInst>(&instruction);
  return call && call->getCalledOperand()->getName() == "_Z7barrierj";
}

/// Whether a path from a value to one of its uses may pass a barrier.
static bool crossesBarrier(Instruction &value) {
  SmallVector<Instruction *> pending;
  DenseSet<llvm::BasicBlock *> seen{value.getParent()};
  auto followBack = [&](Instruction *from) {
    for (; from; from = from->getPrevNode()) {
      if (from == &value || isBarrier(*from))
        return from != &value;
      if (!from->getPrevNode())
        for (llvm::BasicBlock *before : llvm::predecessors(from->getParent()))
          if (before == value.getParent() || seen.insert(before).second)
            pending.push_back(before->getTerminator());
    }
    return false;
  };
  for (llvm::Use &use : value.uses()) {
    auto *phi = dyn_cast<llvm::PHINode>(use.getUser());
    pending.push_back(phi ? phi->getIncomingBlock(use)->getTerminator()
                          : cast<Instruction>(use.getUser()));
  }
  while (!pending.empty())
    if (followBack(pending.pop_back_val()))
      return true;
  return false;
}

static void pinLoads(llvm::Function &function) {
  // The loads that each value would repeat. What combines a phi with them cannot be computed again.
  DenseMap<llvm::Value *, llvm::SmallSetVector<llvm::LoadInst *, 2>> loadsOf;
  DenseSet<llvm::Value *> isKept;
  for (llvm::BasicBlock *block : llvm::ReversePostOrderTraversal(&function)) {
    for (Instruction &instruction : *block) {
      auto *load = dyn_cast<llvm::LoadInst>(&instruction);
      if (!load && (isa<llvm::PHINode>(instruction) ||
                    llvm::any_of(instruction.operand_values(),
                                 [&](llvm::Value *input) { return isKept.contains(input); }))) {
        isKept.insert(&instruction);
        continue;
      }
      llvm::SmallSetVector<llvm::LoadInst *, 2> loads;
      if (load)
        loads.insert(load);
      for (llvm::Value *input : instruction.operand_values())
        loads.insert_range(loadsOf.lookup(input));
      if (!loads.empty() && crossesBarrier(instruction))
        for (llvm::LoadInst *pinned : loads)
          pinned->setVolatile(true);
      else
        loadsOf[&instruction] = std::move(loads);
    }
  }
}

void pinLoadsBeforeBarriers(llvm::Module &module) {
  for (llvm::Function &function : module)
    if (llvm::any_of(function,
                     [](llvm::BasicBlock &block) { return llvm::any_of(block, isBarrier); }))
      pinLoads(function);
}

} // namespace fervor::codegen
