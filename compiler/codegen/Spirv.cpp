#include "compiler/codegen/Spirv.h"

#include "compiler/codegen/AddressSpaces.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ReplaceConstant.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Transforms/Scalar/Scalarizer.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/LowerAtomic.h"

#include <map>

namespace fervor::codegen {

/// OpenCL cannot stop a launch, so a thread that aborts just ends.
static void returnInsteadOfTrapping(llvm::Function &kernel) {
  for (llvm::BasicBlock &block : kernel) {
    auto *trap = dyn_cast_or_null<llvm::IntrinsicInst>(block.getTerminator()->getPrevNode());
    if (!trap || trap->getIntrinsicID() != llvm::Intrinsic::trap ||
        !isa<llvm::UnreachableInst>(block.getTerminator()))
      continue;
    block.getTerminator()->eraseFromParent();
    trap->eraseFromParent();
    llvm::IRBuilder<>(&block).CreateRetVoid();
  }
}

/// Atomics on floats need extensions that many devices lack, so they compare and exchange bits.
static void expandFloatAtomic(llvm::AtomicRMWInst &update) {
  llvm::BasicBlock *before = update.getParent(), *after = before->splitBasicBlock(&update);
  auto *loop = llvm::BasicBlock::Create(update.getContext(), "", before->getParent(), after);
  before->getTerminator()->setSuccessor(0, loop);
  llvm::IRBuilder<> builder(before->getTerminator());
  llvm::Type *bits = builder.getIntNTy(update.getType()->getScalarSizeInBits());
  llvm::Value *guess =
      builder.CreateAlignedLoad(bits, update.getPointerOperand(), update.getAlign());

  builder.SetInsertPoint(loop);
  llvm::PHINode *seen = builder.CreatePHI(bits, 2);
  llvm::Value *old = builder.CreateBitCast(seen, update.getType());
  llvm::Value *wanted =
      llvm::buildAtomicRMWValue(update.getOperation(), builder, old, update.getValOperand());
  llvm::Value *exchange = builder.CreateAtomicCmpXchg(
      update.getPointerOperand(), seen, builder.CreateBitCast(wanted, bits), update.getAlign(),
      update.getOrdering(), llvm::AtomicOrdering::Monotonic, update.getSyncScopeID());
  llvm::Value *found = builder.CreateExtractValue(exchange, 0);
  builder.CreateCondBr(builder.CreateICmpEQ(found, seen), after, loop);
  seen->addIncoming(guess, before);
  seen->addIncoming(found, loop);
  update.replaceAllUsesWith(old);
  update.eraseFromParent();
}

/// Null if the back end knows the intrinsic.
static llvm::Value *expandIntrinsic(llvm::IntrinsicInst &call) {
  llvm::IRBuilder<> builder(&call);
  switch (call.getIntrinsicID()) {
  case llvm::Intrinsic::minimumnum:
    return builder.CreateMinNum(call.getArgOperand(0), call.getArgOperand(1));
  case llvm::Intrinsic::maximumnum:
    return builder.CreateMaxNum(call.getArgOperand(0), call.getArgOperand(1));
  case llvm::Intrinsic::bitreverse: {
    // OpenCL has this only as an extension. Swap halves, then quarters, and so on.
    llvm::Value *value = call.getArgOperand(0);
    unsigned width = call.getType()->getScalarSizeInBits();
    if (!llvm::isPowerOf2_32(width))
      return nullptr;
    for (unsigned step = width / 2; step > 0; step /= 2) {
      llvm::APInt lower = llvm::APInt::getSplat(width, llvm::APInt::getLowBitsSet(2 * step, step));
      llvm::Value *raised = builder.CreateShl(builder.CreateAnd(value, lower), step);
      value = builder.CreateOr(raised, builder.CreateAnd(builder.CreateLShr(value, step), lower));
    }
    return value;
  }
  case llvm::Intrinsic::uadd_with_overflow:
  case llvm::Intrinsic::usub_with_overflow: {
    // These would become instructions that PoCL lacks.
    llvm::Value *left = call.getArgOperand(0), *right = call.getArgOperand(1);
    bool adds = call.getIntrinsicID() == llvm::Intrinsic::uadd_with_overflow;
    llvm::Value *result = adds ? builder.CreateAdd(left, right) : builder.CreateSub(left, right);
    llvm::Value *carry =
        adds ? builder.CreateICmpULT(result, left) : builder.CreateICmpULT(left, right);
    return builder.CreateInsertValue(
        builder.CreateInsertValue(llvm::PoisonValue::get(call.getType()), result, 0), carry, 1);
  }
  default:
    return nullptr;
  }
}

namespace {

/// The back end gives the wrong type to a field of a struct that a branch has chosen. So each field
/// is followed to where it was made, which leaves the structs unused.
class FieldTracer {
public:
  llvm::Value *fieldOf(llvm::Value *whole, ArrayRef<unsigned> path, llvm::Instruction &user);

private:
  std::map<std::pair<llvm::Value *, std::vector<unsigned>>, llvm::PHINode *> phis;
};

llvm::Value *FieldTracer::fieldOf(llvm::Value *whole, ArrayRef<unsigned> path,
                                  llvm::Instruction &user) {
  if (path.empty())
    return whole;
  if (auto *insertion = dyn_cast<llvm::InsertValueInst>(whole)) {
    ArrayRef<unsigned> written = insertion->getIndices();
    return path.take_front(written.size()) == written
               ? fieldOf(insertion->getInsertedValueOperand(), path.drop_front(written.size()),
                         user)
               : fieldOf(insertion->getAggregateOperand(), path, user);
  }
  if (auto *part = dyn_cast<llvm::ExtractValueInst>(whole))
    return fieldOf(part->getAggregateOperand(),
                   llvm::to_vector(llvm::concat<const unsigned>(part->getIndices(), path)), user);
  if (auto *choice = dyn_cast<llvm::SelectInst>(whole)) {
    llvm::Value *first = fieldOf(choice->getTrueValue(), path, user);
    llvm::Value *second = fieldOf(choice->getFalseValue(), path, user);
    return llvm::IRBuilder<>(&user).CreateSelect(choice->getCondition(), first, second);
  }
  auto *phi = dyn_cast<llvm::PHINode>(whole);
  if (!phi)
    return llvm::IRBuilder<>(&user).CreateExtractValue(whole, path);
  auto [entry, isNew] = phis.try_emplace({whole, path.vec()});
  if (isNew) {
    entry->second = llvm::IRBuilder<>(phi).CreatePHI(
        llvm::ExtractValueInst::getIndexedType(phi->getType(), path), phi->getNumIncomingValues());
    for (auto [value, block] : llvm::zip(phi->incoming_values(), phi->blocks())) {
      int known = entry->second->getBasicBlockIndex(block);
      entry->second->addIncoming(known >= 0 ? entry->second->getIncomingValue(known)
                                            : fieldOf(value, path, *block->getTerminator()),
                                 block);
    }
  }
  return entry->second;
}

} // namespace

static llvm::cl::opt<bool> &skipCodeGenPrepare() {
  return *static_cast<llvm::cl::opt<bool> *>(
      llvm::cl::getRegisteredOptions().lookup("disable-cgp"));
}

/// The narrow counters that it makes come out with the wrong type. A driver does this work itself.
static llvm::cl::opt<bool> &skipStrengthReduction() {
  return *static_cast<llvm::cl::opt<bool> *>(
      llvm::cl::getRegisteredOptions().lookup("disable-lsr"));
}

static StringRef whatSpirvLacks(const llvm::Instruction &instruction) {
  if (const auto *call = dyn_cast<llvm::CallInst>(&instruction)) {
    if (call->isIndirectCall())
      return "function pointers";
    if (!call->getCalledFunction()->isDeclaration())
      return "recursion";
  }
  llvm::Type *type = instruction.getType()->getScalarType();
  if (type->isBFloatTy())
    return "bfloat16 in an atomic update, or in a struct that a branch chooses";
  return type->isIntegerTy() && type->getIntegerBitWidth() > 64 ? "integers of over 64 bits" : "";
}

/// The closed form of a loop's sum can need an integer of 65 bits.
static llvm::cl::opt<llvm::ReplaceExitVal> &closedForms() {
  return *static_cast<llvm::cl::opt<llvm::ReplaceExitVal> *>(
      llvm::cl::getRegisteredOptions().lookup("replexitval"));
}

SpirvSettings::SpirvSettings() {
  skipCodeGenPrepare() = skipStrengthReduction() = true;
  closedForms() = llvm::NeverRepl;
}

SpirvSettings::~SpirvSettings() {
  skipCodeGenPrepare() = skipStrengthReduction() = false;
  closedForms() = llvm::OnlyCheapRepl;
}

/// PoCL gives each block its own copy of a variable only if that is named `KERNEL.SOMETHING`, as
/// Clang names them. Otherwise blocks that run side by side would share it.
static void nameSharedMemoryAfterKernels(llvm::Module &module) {
  for (llvm::GlobalVariable *shared : llvm::to_vector(llvm::make_pointer_range(module.globals()))) {
    if (shared->getAddressSpace() != sharedSpace)
      continue;
    llvm::convertUsersOfConstantsToInstructions({shared});
    llvm::DenseMap<llvm::Function *, llvm::GlobalVariable *> copies;
    for (llvm::Use &use : llvm::make_early_inc_range(shared->uses())) {
      auto *user = dyn_cast<llvm::Instruction>(use.getUser());
      if (!user)
        continue;
      llvm::GlobalVariable *&copy = copies[user->getFunction()];
      if (!copy) {
        copy = new llvm::GlobalVariable(module, shared->getValueType(), /*isConstant=*/false,
                                        shared->getLinkage(), shared->getInitializer(),
                                        user->getFunction()->getName() + "." + shared->getName(),
                                        nullptr, shared->getThreadLocalMode(), sharedSpace);
        copy->setAlignment(shared->getAlign());
      }
      use.set(copy);
    }
    if (shared->use_empty())
      shared->eraseFromParent();
  }
}

llvm::Error legalizeForSpirv(llvm::Module &module) {
  nameSharedMemoryAfterKernels(module);
  for (llvm::Function &function : module) {
    FieldTracer tracer;
    if (!function.hasLocalLinkage())
      returnInsteadOfTrapping(function);
    replaceBFloatByBits(function);
    for (llvm::Instruction *instruction :
         llvm::to_vector(llvm::make_pointer_range(llvm::instructions(function)))) {
      if (StringRef lack = whatSpirvLacks(*instruction); !lack.empty())
        return llvm::createStringError("a kernel for OpenCL cannot use " + lack);
      if (auto *update = dyn_cast<llvm::AtomicRMWInst>(instruction)) {
        if (update->getType()->isFloatingPointTy())
          expandFloatAtomic(*update);
      } else if (auto *field = dyn_cast<llvm::ExtractValueInst>(instruction)) {
        if (!field->getType()->isAggregateType())
          field->replaceAllUsesWith(
              tracer.fieldOf(field->getAggregateOperand(), field->getIndices(), *field));
      } else if (auto *call = dyn_cast<llvm::IntrinsicInst>(instruction)) {
        if (llvm::Value *expanded = expandIntrinsic(*call)) {
          call->replaceAllUsesWith(expanded);
          call->eraseFromParent();
        }
      }
    }
  }
  for (llvm::Function &function : llvm::make_early_inc_range(module))
    if (function.isIntrinsic() && function.use_empty())
      function.eraseFromParent();
  return llvm::Error::success();
}

/// SPIR-V has few lengths of vector, and the back end few operations on them. Short vectors of
/// words are safe, and a driver that does not vectorise across threads runs them much faster.
static bool needsScalars(const llvm::Instruction &instruction) {
  using namespace llvm;
  auto isVector = [](const Value *value) { return value->getType()->isVectorTy(); };
  auto isSafe = [](const Value *value) {
    auto *type = dyn_cast<FixedVectorType>(value->getType());
    return !type || ((type->getNumElements() == 2 || type->getNumElements() == 4) &&
                     is_contained({32U, 64U}, type->getScalarSizeInBits()));
  };
  if (!isVector(&instruction) && none_of(instruction.operand_values(), isVector))
    return false;
  if (isa<BitCastInst>(instruction))
    return !isSafe(&instruction) || instruction.getType()->getScalarSizeInBits() !=
                                        instruction.getOperand(0)->getType()->getScalarSizeInBits();
  const auto *call = dyn_cast<IntrinsicInst>(&instruction);
  bool isKnown = call ? call->getIntrinsicID() == Intrinsic::fma
                      : isa<LoadInst, StoreInst, PHINode, BinaryOperator, InsertElementInst,
                            ExtractElementInst, ShuffleVectorInst>(instruction);
  return !isKnown || !isSafe(&instruction) || !all_of(instruction.operand_values(), isSafe);
}

void scalarizeForSpirv(llvm::Module &module, llvm::FunctionAnalysisManager &analyses) {
  llvm::FunctionPassManager passes;
  passes.addPass(llvm::ScalarizerPass({.ScalarizeLoadStore = true}));
  for (llvm::Function &function : module)
    if (llvm::any_of(llvm::instructions(function), needsScalars))
      passes.run(function, analyses);
}

} // namespace fervor::codegen
