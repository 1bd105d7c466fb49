#include "compiler/codegen/HoistChecks.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/Loads.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/InstCombine/InstCombine.h"
#include "llvm/Transforms/Scalar/LICM.h"
#include "llvm/Transforms/Scalar/LoopPassManager.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

namespace fervor::codegen {
namespace {

using namespace llvm;

/// In instructions. A longer loop gains too little to be compiled twice.
constexpr size_t maxLoopSize = 300;
constexpr size_t maxOverlapTests = 32;
/// With fewer rounds and a smaller step than these, their product cannot overflow.
constexpr unsigned roundBits = 40;
constexpr unsigned stepBits = 20;

struct Comparison {
  CmpInst::Predicate predicate;
  const SCEV *left;
  const SCEV *right;
};

/// The first and the last value of an expression that moves by a constant step.
struct Sweep {
  const SCEV *first;
  const SCEV *last;
  int64_t step;

  const SCEV *low() const { return step < 0 ? last : first; }
  const SCEV *high() const { return step < 0 ? first : last; }
};

class LoopVersioner {
public:
  LoopVersioner(Loop &loop, Function &function, FunctionAnalysisManager &analyses)
      : loop(loop), loops(analyses.getResult<LoopAnalysis>(function)),
        dominators(analyses.getResult<DominatorTreeAnalysis>(function)),
        evolution(analyses.getResult<ScalarEvolutionAnalysis>(function)),
        aliases(analyses.getResult<AAManager>(function)), layout(function.getDataLayout()) {}

  /// Returns whether the function changed.
  bool run();

private:
  bool findChecks();
  bool findAccesses();
  bool buildTest();
  void copyLoadsOut();
  std::optional<Sweep> sweepOf(const SCEV *value);
  bool requirePassing(BranchInst *check);
  bool requireApart(StoreInst *store, LoadInst *load);
  Value *emitTest();
  void keepOriginalUnless(Value *test);

  bool staysIfTrue(BranchInst *check) const { return loop.contains(check->getSuccessor(0)); }
  /// The expression for a value in the twin, where the steady loads are invariant.
  const SCEV *inTwin(Value *value) {
    return SCEVParameterRewriter::rewrite(evolution.getSCEV(value), evolution, hoistedValues);
  }

  Loop &loop;
  LoopInfo &loops;
  DominatorTree &dominators;
  ScalarEvolution &evolution;
  AAResults &aliases;
  const DataLayout &layout;

  SmallVector<BranchInst *> checks;
  SmallVector<StoreInst *> stores;
  /// Loads from a fixed address, each with its copy before the loop.
  SmallVector<std::pair<LoadInst *, Instruction *>> steadyLoads;
  ValueToSCEVMapTy hoistedValues;
  /// The number of the last round, from zero.
  const SCEV *lastRound = nullptr;
  SmallVector<Comparison> requirements;
};

/// Succeeds if the loop has a counted exit at its end, and every other exit ends the program.
bool LoopVersioner::findChecks() {
  BasicBlock *latch = loop.getLoopLatch();
  SmallVector<BasicBlock *> exiting;
  loop.getExitingBlocks(exiting);
  if (!latch || !is_contained(exiting, latch))
    return false;
  for (BasicBlock *block : exiting) {
    if (block == latch)
      continue;
    auto *branch = dyn_cast<BranchInst>(block->getTerminator());
    if (!branch || !isa<ICmpInst>(branch->getCondition()) || !dominators.dominates(block, latch))
      return false;
    BasicBlock *exit = branch->getSuccessor(staysIfTrue(branch) ? 1 : 0);
    if (BasicBlock *next = exit->getUniqueSuccessor())
      exit = next;
    if (!isa<UnreachableInst>(exit->getTerminator()))
      return false;
    checks.push_back(branch);
  }
  return !checks.empty();
}

bool LoopVersioner::findAccesses() {
  size_t size = 0;
  for (BasicBlock *block : loop.blocks()) {
    for (Instruction &instruction : *block) {
      auto *store = dyn_cast<StoreInst>(&instruction);
      if (store && store->isSimple())
        stores.push_back(store);
      else if (instruction.mayHaveSideEffects() &&
               !isa<AssumeInst, NoAliasScopeDeclInst>(instruction))
        return false;
      if (++size > maxLoopSize)
        return false;
    }
  }
  return loop.isSafeToClone();
}

void LoopVersioner::copyLoadsOut() {
  Instruction *end = loop.getLoopPreheader()->getTerminator();
  for (BasicBlock *block : loop.blocks()) {
    for (Instruction &instruction : *block) {
      auto *load = dyn_cast<LoadInst>(&instruction);
      if (!load || !load->isSimple() || !load->getType()->isIntOrPtrTy() ||
          !loop.isLoopInvariant(load->getPointerOperand()))
        continue;
      if (block != loop.getHeader() &&
          !isDereferenceableAndAlignedPointer(load->getPointerOperand(), load->getType(),
                                              load->getAlign(), layout, end, nullptr, &dominators))
        continue;
      auto same = find_if(steadyLoads, [&](auto &each) { return each.first->isIdenticalTo(load); });
      Instruction *copy = same != steadyLoads.end() ? same->second : load->clone();
      if (!copy->getParent()) {
        copy->dropUnknownNonDebugMetadata();
        copy->insertBefore(end->getIterator());
      }
      steadyLoads.emplace_back(load, copy);
      hoistedValues[load] = evolution.getSCEV(copy);
    }
  }
}

std::optional<Sweep> LoopVersioner::sweepOf(const SCEV *value) {
  if (evolution.isLoopInvariant(value, &loop))
    return Sweep{value, value, 0};
  const auto *recurrence = dyn_cast<SCEVAddRecExpr>(value);
  if (!recurrence || recurrence->getLoop() != &loop ||
      evolution.getTypeSizeInBits(value->getType()) != 64)
    return std::nullopt;
  const auto *step = dyn_cast<SCEVConstant>(recurrence->getStepRecurrence(evolution));
  if (!step || !step->getAPInt().isSignedIntN(stepBits))
    return std::nullopt;
  const SCEV *first = recurrence->getStart();
  return Sweep{first, evolution.getAddExpr(first, evolution.getMulExpr(step, lastRound)),
               step->getAPInt().getSExtValue()};
}

bool LoopVersioner::requirePassing(BranchInst *check) {
  auto *comparison = cast<ICmpInst>(check->getCondition());
  if (!comparison->getOperand(0)->getType()->isIntegerTy())
    return false;
  CmpInst::Predicate predicate =
      staysIfTrue(check) ? comparison->getPredicate() : comparison->getInversePredicate();
  const SCEV *moving = inTwin(comparison->getOperand(0));
  const SCEV *bound = inTwin(comparison->getOperand(1));
  if (!evolution.isLoopInvariant(bound, &loop)) {
    std::swap(moving, bound);
    predicate = CmpInst::getSwappedPredicate(predicate);
  }
  std::optional<Sweep> sweep = sweepOf(moving);
  if (!sweep || !evolution.isLoopInvariant(bound, &loop))
    return false;
  if (sweep->step == 0) {
    requirements.push_back({predicate, moving, bound});
  } else if (predicate == CmpInst::ICMP_NE) {
    requirements.push_back({CmpInst::ICMP_UGT, evolution.getMinusSCEV(bound, sweep->low()),
                            evolution.getMinusSCEV(sweep->high(), sweep->low())});
  } else if (predicate == CmpInst::ICMP_ULT) {
    // This is an index's check. One comparison does for it, and those of a stencil share a limit.
    const SCEV *span = evolution.getMinusSCEV(sweep->high(), sweep->low());
    requirements.push_back({predicate, sweep->low(),
                            evolution.getMinusSCEV(evolution.getUMaxExpr(bound, span), span)});
  } else {
    // An order that holds at both ends holds between them, unless the value wraps.
    requirements.push_back({CmpInst::isSigned(predicate) ? CmpInst::ICMP_SLE : CmpInst::ICMP_ULE,
                            sweep->low(), sweep->high()});
    requirements.push_back({predicate, sweep->first, bound});
    requirements.push_back({predicate, sweep->last, bound});
  }
  return true;
}

bool LoopVersioner::requireApart(StoreInst *store, LoadInst *load) {
  if (aliases.isNoAlias(MemoryLocation::getBeforeOrAfter(store->getPointerOperand()),
                        MemoryLocation::get(load)))
    return true;
  Type *number = lastRound->getType();
  const SCEV *target = evolution.getPtrToIntExpr(inTwin(store->getPointerOperand()), number);
  const SCEV *source =
      evolution.getPtrToIntExpr(evolution.getSCEV(load->getPointerOperand()), number);
  if (isa<SCEVCouldNotCompute>(target) || isa<SCEVCouldNotCompute>(source))
    return false;
  std::optional<Sweep> written = sweepOf(target);
  if (!written)
    return false;
  auto lastByte = [&](const SCEV *start, Instruction *access) {
    uint64_t size = layout.getTypeStoreSize(getLoadStoreType(access));
    return evolution.getAddExpr(start, evolution.getConstant(number, size - 1));
  };
  // They overlap if the load's last byte lies in the written range, stretched by the load's size.
  const SCEV *end = lastByte(lastByte(written->high(), store), load);
  requirements.push_back({CmpInst::ICMP_UGT,
                          evolution.getMinusSCEV(lastByte(source, load), written->low()),
                          evolution.getMinusSCEV(end, written->low())});
  return true;
}

bool LoopVersioner::buildTest() {
  lastRound = evolution.getExitCount(&loop, loop.getLoopLatch());
  if (isa<SCEVCouldNotCompute>(lastRound) || evolution.getTypeSizeInBits(lastRound->getType()) > 64)
    return false;
  Type *number = Type::getInt64Ty(loop.getHeader()->getContext());
  lastRound = evolution.getNoopOrZeroExtend(lastRound, number);
  requirements.push_back(
      {CmpInst::ICMP_ULT, lastRound, evolution.getConstant(number, uint64_t{1} << roundBits)});
  copyLoadsOut();
  if (stores.size() * steadyLoads.size() > maxOverlapTests)
    return false;
  for (auto [load, copy] : steadyLoads)
    if (!all_of(stores, [&](StoreInst *store) { return requireApart(store, load); }))
      return false;
  SCEVExpander expander(evolution, "check");
  Instruction *end = loop.getLoopPreheader()->getTerminator();
  return all_of(checks, [&](BranchInst *check) { return requirePassing(check); }) &&
         all_of(requirements, [&](const Comparison &each) {
           return expander.isSafeToExpandAt(each.left, end) &&
                  expander.isSafeToExpandAt(each.right, end);
         });
}

Value *LoopVersioner::emitTest() {
  Instruction *end = loop.getLoopPreheader()->getTerminator();
  SCEVExpander expander(evolution, "check");
  IRBuilder<> builder(end);
  Value *test = builder.getTrue();
  for (auto [predicate, left, right] : requirements) {
    Value *holds = builder.CreateICmp(predicate, expander.expandCodeFor(left, nullptr, end),
                                      expander.expandCodeFor(right, nullptr, end));
    // The operands may be poison where an earlier check would have failed.
    test = builder.CreateAnd(builder.CreateFreeze(holds), test);
  }
  return test;
}

/// Branches to a copy of the loop, with all its checks, if `test` is false.
void LoopVersioner::keepOriginalUnless(Value *test) {
  BasicBlock *guard = loop.getLoopPreheader();
  BasicBlock *preheader = SplitBlock(guard, guard->getTerminator(), &dominators, &loops);
  SmallVector<BasicBlock *> exits;
  loop.getUniqueExitBlocks(exits);
  ValueToValueMapTy copies;
  SmallVector<BasicBlock *> blocks;
  Loop *checked =
      cloneLoopWithPreheader(preheader, guard, &loop, copies, "", &loops, &dominators, blocks);
  remapInstructionsInBlocks(blocks, copies);
  for (BasicBlock *exit : exits) {
    for (PHINode &phi : exit->phis()) {
      evolution.forgetLcssaPhiWithNewPredecessor(&loop, &phi);
      for (unsigned index : seq(phi.getNumIncomingValues())) {
        Value *value = phi.getIncomingValue(index);
        Value *copy = copies.lookup(value);
        phi.addIncoming(copy ? copy : value, cast<BasicBlock>(copies[phi.getIncomingBlock(index)]));
      }
    }
  }
  ReplaceInstWithInst(guard->getTerminator(),
                      BranchInst::Create(preheader, cast<BasicBlock>(copies[preheader]), test));
  dominators.recalculate(*guard->getParent());
  // It runs at most once in most programs, and so is not worth more code.
  addStringMetadataToLoop(checked, "llvm.loop.isvectorized", 1);
  checked->setLoopAlreadyUnrolled();
}

bool LoopVersioner::run() {
  if (!findChecks() || !findAccesses())
    return false;
  bool changed = simplifyLoop(&loop, &dominators, &loops, &evolution, nullptr, nullptr, false);
  if (!loop.isLoopSimplifyForm())
    return changed;
  if (!buildTest()) {
    SmallPtrSet<Instruction *, 8> copies(from_range, make_second_range(steadyLoads));
    for (Instruction *copy : copies)
      copy->eraseFromParent();
    return changed;
  }
  Value *test = emitTest();
  formLCSSA(loop, dominators, &loops, &evolution);
  keepOriginalUnless(test);
  evolution.forgetTopmostLoop(&loop);
  evolution.forgetBlockAndLoopDispositions();
  for (BranchInst *check : checks)
    check->setCondition(ConstantInt::getBool(check->getContext(), staysIfTrue(check)));
  for (auto [load, copy] : steadyLoads) {
    load->replaceAllUsesWith(copy);
    load->eraseFromParent();
  }
  return true;
}

} // namespace

llvm::PreservedAnalyses HoistChecksPass::run(llvm::Function &function,
                                             llvm::FunctionAnalysisManager &analyses) {
  bool changed = false;
  for (Loop *loop : analyses.getResult<LoopAnalysis>(function).getLoopsInPreorder())
    if (loop->isInnermost())
      changed |= LoopVersioner(*loop, function, analyses).run();
  if (!changed)
    return PreservedAnalyses::all();
  analyses.invalidate(function, PreservedAnalyses::none());
  FunctionPassManager cleanup;
  cleanup.addPass(SimplifyCFGPass());
  cleanup.addPass(InstCombinePass());
  cleanup.addPass(createFunctionToLoopPassAdaptor(LICMPass(LICMOptions()), /*UseMemorySSA=*/true));
  cleanup.run(function, analyses);
  return PreservedAnalyses::none();
}

} // namespace fervor::codegen
