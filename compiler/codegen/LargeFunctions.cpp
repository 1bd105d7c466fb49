#include "compiler/codegen/LargeFunctions.h"

#include "llvm/ADT/SCCIterator.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/CodeExtractor.h"
#include "llvm/Transforms/Utils/Local.h"

namespace fervor::codegen {
namespace {

using llvm::BasicBlock;
using llvm::Function;
using llvm::Instruction;

/// About the most that LLVM inlines at each of several calls.
constexpr uint64_t smallFunctionSize = 100;
constexpr unsigned maxBlockLength = 128;
/// The limit on calls, and that on the stores of one block, is this fraction of the size limit.
constexpr uint64_t effectRatio = 20;
/// Unrolled arithmetic may well be the hot code, so it may be this many times larger.
constexpr uint64_t arithmeticAllowance = 4;
constexpr size_t maxExtractedInputs = 256;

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

/// What could not be sunk waits in memory.
void spillLongLivedValues(BasicBlock &block) {
  llvm::DenseMap<const llvm::User *, size_t> positions;
  llvm::SmallVector<Instruction *> longLived;
  for (auto [fromEnd, instruction] : llvm::enumerate(llvm::reverse(block))) {
    positions[&instruction] = fromEnd;
    if (instruction.hasOneUse() && !llvm::isa<llvm::AllocaInst>(instruction) &&
        fromEnd - positions.lookup_or(instruction.user_back(), fromEnd) > maxBlockLength)
      longLived.push_back(&instruction);
  }
  for (Instruction *instruction : longLived)
    llvm::DemoteRegToStack(*instruction);
}

/// Instruction selection and copy coalescing are quadratic in the length of a block.
void splitLongBlock(BasicBlock &block) {
  llvm::SmallVector<Instruction *> cuts;
  unsigned length = 0;
  for (Instruction &instruction : block) {
    // An allocation has a fixed place in the frame only if it is in the first block.
    if (llvm::isa<llvm::AllocaInst>(instruction))
      cuts.clear();
    if (!llvm::isa<llvm::AllocaInst, llvm::PHINode>(instruction) && ++length % maxBlockLength == 0)
      cuts.push_back(&instruction);
  }
  for (Instruction *cut : llvm::reverse(cuts))
    block.splitBasicBlock(cut);
}

void leaveUnoptimized(Function &function) {
  for (BasicBlock &block : llvm::reverse(function))
    sinkToUses(block);
  for (BasicBlock &block : function)
    spillLongLivedValues(block);
  for (BasicBlock &block : llvm::make_early_inc_range(function))
    splitLongBlock(block);
  function.removeFnAttr(llvm::Attribute::InlineHint);
  function.addFnAttr(llvm::Attribute::NoInline);
  function.addFnAttr(llvm::Attribute::OptimizeNone);
}

/// Vector stores are left out, as they are the mark of an unrolled kernel and not of a table.
bool storesScalar(const Instruction &instruction) {
  const auto *store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
  return store && !store->getValueOperand()->getType()->isVectorTy();
}

/// Moves a block, up to its last store, into an unoptimised function.
void extractStores(BasicBlock &block) {
  sinkToUses(block);
  BasicBlock *stores = block.splitBasicBlock(block.getFirstNonPHIOrDbgOrAlloca());
  stores->splitBasicBlock(llvm::find_if(llvm::reverse(*stores), storesScalar)->getNextNode());
  llvm::CodeExtractor extractor(stores);
  llvm::SetVector<llvm::Value *> inputs, outputs;
  extractor.findInputsOutputs(inputs, outputs, {});
  if (inputs.size() > maxExtractedInputs)
    return splitLongBlock(*stores);
  if (Function *extracted =
          extractor.extractCodeRegion(llvm::CodeExtractorAnalysisCache(*block.getParent())))
    leaveUnoptimized(*extracted);
}

struct Size {
  uint64_t instructions = 0;
  /// Of functions that return, so that a bounds check does not count.
  uint64_t calls = 0;
};

Size sizeOutsideLoops(const Function &function, const llvm::LoopInfo &loops) {
  Size size;
  for (const BasicBlock &block : function) {
    if (loops.getLoopFor(&block))
      continue;
    size.instructions += block.size();
    size.calls += llvm::count_if(block, [](const Instruction &instruction) {
      const auto *call = llvm::dyn_cast<llvm::CallInst>(&instruction);
      return call && !llvm::isa<llvm::IntrinsicInst>(call) && !call->doesNotReturn();
    });
  }
  return size;
}

class SizeLimiter {
public:
  explicit SizeLimiter(uint64_t limit) : limit(limit) {}

  void visit(Function &function) {
    llvm::LoopInfo loops{llvm::DominatorTree(function)};
    if (isTooLarge(sizeOutsideLoops(function, loops))) {
      llvm::CodeExtractorAnalysisCache cache(function);
      for (const llvm::Loop *loop : loops)
        if (Function *extracted = llvm::CodeExtractor(loop->getBlocks()).extractCodeRegion(cache))
          extractTables(*extracted);
      return leaveUnoptimized(function);
    }
    if (extractTables(function))
      loops = llvm::LoopInfo(llvm::DominatorTree(function));
    uint64_t inlined = 0;
    for (BasicBlock &block : function)
      for (Instruction &instruction : block)
        if (auto *call = llvm::dyn_cast<llvm::CallInst>(&instruction);
            call && !loops.getLoopFor(&block))
          admit(*call, inlined);
    uint64_t size = sizeOutsideLoops(function, loops).instructions + inlined;
    if (!function.hasFnAttribute(llvm::Attribute::NoInline) &&
        (function.hasOneUse() || size <= smallFunctionSize))
      growth[&function] = size;
  }

private:
  bool isTooLarge(Size size) const {
    bool isArithmetic = size.calls <= limit / effectRatio;
    return size.instructions / (isArithmetic ? arithmeticAllowance : 1) > limit;
  }

  void admit(llvm::CallInst &call, uint64_t &inlined) const {
    uint64_t added = growth.lookup(call.getCalledFunction());
    if (inlined + added > limit)
      call.setIsNoInline();
    else
      inlined += added;
  }

  /// A table is a block that stores much and loads little. Returns whether there was one.
  bool extractTables(Function &function) const {
    llvm::SmallVector<BasicBlock *> tables;
    for (BasicBlock &block : function) {
      uint64_t stores = llvm::count_if(block, storesScalar);
      uint64_t loads = llvm::count_if(block, llvm::IsaPred<llvm::LoadInst>);
      if (stores > limit / effectRatio && 4 * loads < stores)
        tables.push_back(&block);
    }
    for (BasicBlock *table : tables)
      extractStores(*table);
    return !tables.empty();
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
