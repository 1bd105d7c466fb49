// OpenCL has no bfloat16. Each such value becomes its bits, and is computed with as a float32.
#include "compiler/codegen/Spirv.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

namespace fervor::codegen {
namespace {

bool isBFloat(const llvm::Value *value) { return value->getType()->getScalarType()->isBFloatTy(); }

class BitsRewriter {
public:
  explicit BitsRewriter(llvm::LLVMContext &context) : builder(context) {}

  void rewrite(llvm::Function &function);

private:
  llvm::Type *sized(llvm::Value *like, unsigned bits) {
    return like->getType()->getWithNewType(builder.getIntNTy(bits));
  }
  llvm::Type *single(llvm::Value *like) {
    return like->getType()->getWithNewType(builder.getFloatTy());
  }
  /// Gives any other value as it is.
  llvm::Value *bitsOf(llvm::Value *value) {
    return isBFloat(value) ? builder.CreateBitCast(withoutCast(value), sized(value, 16)) : value;
  }
  static llvm::Value *withoutCast(llvm::Value *value) {
    auto *cast = dyn_cast<llvm::BitCastInst>(value);
    return cast ? cast->getOperand(0) : value;
  }
  llvm::Value *widened(llvm::Value *value);
  llvm::Value *narrowed(llvm::Value *value);
  llvm::Value *roundedToOdd(llvm::Value *exact);
  /// Gives the bits of a bfloat16 result. Null for an instruction that cannot be rewritten.
  llvm::Value *replacementOf(llvm::Instruction &instruction);

  llvm::IRBuilder<> builder;
};

llvm::Value *BitsRewriter::widened(llvm::Value *value) {
  if (!isBFloat(value))
    return value;
  llvm::Value *bits = builder.CreateZExt(bitsOf(value), sized(value, 32));
  return builder.CreateBitCast(builder.CreateShl(bits, 16), single(value));
}

llvm::Value *BitsRewriter::narrowed(llvm::Value *value) {
  llvm::Value *bits = builder.CreateBitCast(value, sized(value, 32));
  llvm::Value *odd = builder.CreateAnd(builder.CreateLShr(bits, 16), 1);
  llvm::Value *half = builder.CreateAdd(odd, llvm::ConstantInt::get(bits->getType(), 0x7FFF));
  bits = builder.CreateSelect(builder.CreateFCmpUNO(value, value), builder.CreateOr(bits, 0x400000),
                              builder.CreateAdd(bits, half));
  return builder.CreateTrunc(builder.CreateLShr(bits, 16), sized(value, 16));
}

/// An inexact value goes to its odd neighbour, so that a second rounding is still right.
llvm::Value *BitsRewriter::roundedToOdd(llvm::Value *exact) {
  llvm::Value *nearest = builder.CreateFPCast(exact, single(exact));
  if (!exact->getType()->getScalarType()->isDoubleTy())
    return nearest;
  llvm::Value *back = builder.CreateFPExt(nearest, exact->getType());
  auto size = [&](llvm::Value *x) {
    return builder.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, x);
  };
  llvm::Type *word = sized(exact, 32);
  llvm::Value *truncated =
      builder.CreateSub(builder.CreateBitCast(nearest, word),
                        builder.CreateZExt(builder.CreateFCmpOGT(size(back), size(exact)), word));
  llvm::Value *isInexact = builder.CreateZExt(builder.CreateFCmpUNE(back, exact), word);
  return builder.CreateBitCast(builder.CreateOr(truncated, isInexact), single(exact));
}

llvm::Value *BitsRewriter::replacementOf(llvm::Instruction &instruction) {
  using namespace llvm;
  Value *first = instruction.getOperand(0);
  if (isa<BitCastInst>(instruction))
    return builder.CreateBitCast(bitsOf(first), isBFloat(&instruction) ? sized(&instruction, 16)
                                                                       : instruction.getType());
  if (isa<FPExtInst>(instruction))
    return builder.CreateFPExt(widened(first), instruction.getType());
  if (isa<SIToFPInst, UIToFPInst>(instruction))
    first = builder.CreateCast(cast<CastInst>(instruction).getOpcode(), first,
                               instruction.getType()->getWithNewType(builder.getDoubleTy()));
  if (isa<FPTruncInst, SIToFPInst, UIToFPInst>(instruction))
    return narrowed(roundedToOdd(first));

  if (auto *call = dyn_cast<IntrinsicInst>(&instruction)) {
    SmallVector<Value *> arguments =
        map_to_vector(call->args(), [&](Value *argument) { return widened(argument); });
    Value *result = builder.CreateIntrinsic(isBFloat(call) ? single(call) : call->getType(),
                                            call->getIntrinsicID(), arguments);
    return isBFloat(call) ? narrowed(result) : result;
  }
  bool moves = isa<LoadInst, StoreInst, SelectInst, FreezeInst, ExtractElementInst,
                   InsertElementInst, ShuffleVectorInst>(instruction);
  if (!moves && !isa<BinaryOperator, UnaryOperator, FCmpInst, CastInst>(instruction))
    return nullptr;
  Instruction *copy = instruction.clone();
  for (Use &operand : copy->operands())
    operand.set(moves ? bitsOf(operand) : widened(operand));
  if (moves)
    copy->clearSubclassOptionalData();
  if (isBFloat(copy))
    copy->mutateType(moves ? sized(copy, 16) : single(copy));
  builder.Insert(copy);
  return moves || !isBFloat(&instruction) ? copy : narrowed(copy);
}

void BitsRewriter::rewrite(llvm::Function &function) {
  SmallVector<llvm::Instruction *> users;
  for (llvm::BasicBlock *block : llvm::ReversePostOrderTraversal(&function))
    for (llvm::Instruction &instruction : *block)
      if (isBFloat(&instruction) || llvm::any_of(instruction.operand_values(), isBFloat))
        users.push_back(&instruction);

  // Until its users have been rewritten too, a value is a cast from its bits.
  SmallVector<llvm::Instruction *> casts;
  SmallVector<std::pair<llvm::PHINode *, llvm::PHINode *>> phis;
  for (llvm::Instruction *user : users) {
    builder.SetInsertPoint(user);
    auto *phi = dyn_cast<llvm::PHINode>(user);
    llvm::Value *result = nullptr;
    if (phi) {
      result = phis.emplace_back(phi, builder.CreatePHI(sized(phi, 16), 2)).second;
      builder.SetInsertPoint(phi->getParent()->getFirstNonPHIIt());
    } else if (!(result = replacementOf(*user))) {
      continue;
    }
    if (isBFloat(user))
      result = casts.emplace_back(builder.Insert(new llvm::BitCastInst(result, user->getType())));
    user->replaceAllUsesWith(result);
    if (!phi)
      user->eraseFromParent();
  }
  for (auto [old, fresh] : phis) {
    for (auto [value, block] : llvm::zip(old->incoming_values(), old->blocks())) {
      builder.SetInsertPoint(block->getTerminator());
      fresh->addIncoming(bitsOf(value), block);
    }
    old->eraseFromParent();
  }
  for (llvm::Instruction *cast : casts)
    if (cast->use_empty())
      cast->eraseFromParent();
}

} // namespace

void replaceBFloatByBits(llvm::Function &function) {
  if (!function.isDeclaration())
    BitsRewriter(function.getContext()).rewrite(function);
}

} // namespace fervor::codegen
