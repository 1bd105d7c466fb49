#include "compiler/codegen/LargeFunctions.h"

#include "llvm/ADT/SCCIterator.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/CodeExtractor.h"

namespace fervor::codegen {
namespace {

using llvm::BasicBlock;
using llvm::Function;
using llvm::Instruction;

/// About the most that LLVM inlines at each of several calls.
constexpr uint64_t smallFunctionSize = 100;

void extractLoops(Function &function, const llvm::LoopInfo &loops) {
  llvm::CodeExtractorAnalysisCache cache(function);
  for (const llvm::Loop *loop : loops)
    llvm::CodeExtractor(loop->getBlocks()).extractCodeRegion(cache);
}

/// The elements of a literal are all computed before the first is stored, and register allocation
/// is quadratic in the number of values that are live at once.
void sinkToUses(BasicBlock &block) {
  llvm::SmallVector<Instruction *> instructions(llvm::make_pointer_range(llvm::reverse(block)));
  for (Instruction *instruction : instructions) {
    if (!instruction->hasOneUse() || instruction->mayReadFromMemory() ||
        !llvm::isSafeToSpeculativelyExecute(instruction))
      continue;
    Instruction *user = instruction->user_back();
    if (!llvm::isa<llvm::PHINode>(user))
      instruction->moveBefore(user->getIterator());
  }
}

/// Instruction selection and copy coalescing are quadratic in the length of a block.
void splitLongBlock(BasicBlock &block) {
  constexpr unsigned maxLength = 128;
  llvm::SmallVector<Instruction *> cuts;
  unsigned length = 0;
  for (Instruction &instruction : block) {
    // An allocation has a fixed place in the frame only if it is in the first block.
    if (llvm::isa<llvm::AllocaInst>(instruction))
      cuts.clear();
    if (!llvm::isa<llvm::AllocaInst, llvm::PHINode>(instruction) && ++length % maxLength == 0)
      cuts.push_back(&instruction);
  }
  for (Instruction *cut : llvm::reverse(cuts))
    block.splitBasicBlock(cut);
}

class SizeLimiter {
public:
  explicit SizeLimiter(uint64_t limit) : limit(limit) {}

  void visit(Function &function) {
    llvm::LoopInfo loops{llvm::DominatorTree(function)};
    uint64_t size = 0;
    for (BasicBlock &block : function)
      size += loops.getLoopFor(&block) ? 0 : block.size();
    if (size > limit)
      return leaveUnoptimized(function, loops);
    for (BasicBlock &block : function)
      for (Instruction &instruction : block)
        if (auto *call = llvm::dyn_cast<llvm::CallInst>(&instruction);
            call && !loops.getLoopFor(&block))
          admit(*call, size);
    if (!function.hasFnAttribute(llvm::Attribute::NoInline) &&
        (function.hasOneUse() || size <= smallFunctionSize))
      growth[&function] = size;
  }

private:
  void admit(llvm::CallInst &call, uint64_t &size) const {
    uint64_t added = growth.lookup(call.getCalledFunction());
    if (size + added > limit)
      call.setIsNoInline();
    else
      size += added;
  }

  static void leaveUnoptimized(Function &function, const llvm::LoopInfo &loops) {
    extractLoops(function, loops);
    for (BasicBlock &block : llvm::reverse(function))
      sinkToUses(block);
    for (BasicBlock &block : llvm::make_early_inc_range(function))
      splitLongBlock(block);
    function.removeFnAttr(llvm::Attribute::InlineHint);
    function.addFnAttr(llvm::Attribute::NoInline);
    function.addFnAttr(llvm::Attribute::OptimizeNone);
  }

  uint64_t limit;
  /// What a call of each function is likely to add to its caller.
  llvm::DenseMap<const Function *, uint64_t> growth;
};

} // namespace

void limitLargeFunctions(llvm::Module &module, uint64_t limit) {
  llvm::SmallVector<Function *> calleesFirst;
  {
    llvm::CallGraph graph(module);
    for (auto component = llvm::scc_begin(&graph); !component.isAtEnd(); ++component)
      for (llvm::CallGraphNode *node : *component)
        if (Function *function = node->getFunction(); function && !function->isDeclaration())
          calleesFirst.push_back(function);
  }
  SizeLimiter limiter(limit);
  for (Function *function : calleesFirst)
    limiter.visit(*function);
}

} // namespace fervor::codegen
