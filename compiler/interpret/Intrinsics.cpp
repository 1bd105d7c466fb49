#include "compiler/interpret/Foreign.h"

#include "compiler/dialects/kgen/Layout.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Intrinsics.h"
#include "llvm/IR/Module.h"

namespace fervor::interpret {
namespace {

using kgen::DType;

/// Folding builds and drops a whole LLVM context.
constexpr uint64_t stepsPerFold = 2000;

/// Null for a type that holds anything but SIMD values.
llvm::Type *convert(mlir::Type type, llvm::LLVMContext &context) {
  if (auto structure = dyn_cast<kgen::StructType>(type)) {
    auto fields = llvm::map_to_vector(structure.getFields(),
                                      [&](mlir::Type field) { return convert(field, context); });
    return llvm::is_contained(fields, nullptr) ? nullptr : llvm::StructType::get(context, fields);
  }
  auto simd = dyn_cast<kgen::SimdType>(type);
  if (!simd)
    return nullptr;
  DType dtype = simd.getDtype();
  llvm::Type *lane =
      isFloat(dtype)
          ? llvm::Type::getFloatingPointTy(context, floatSemantics(dtype))
          : llvm::Type::getIntNTy(context, dtype == DType::Bool ? 1 : 8 * byteWidth(dtype));
  return simd.getLength() == 1 ? lane : llvm::FixedVectorType::get(lane, simd.getLength());
}

llvm::Constant *readConstant(kgen::SimdType type, llvm::Type *converted, const char *bytes) {
  unsigned width = byteWidth(type.getDtype());
  SmallVector<llvm::Constant *> lanes;
  for (unsigned lane = 0; lane < type.getLength(); ++lane) {
    APInt bits(8 * width, 0);
    llvm::LoadIntFromMemory(bits, reinterpret_cast<const uint8_t *>(bytes + lane * width), width);
    lanes.push_back(llvm::ConstantExpr::getBitCast(
        llvm::ConstantInt::get(converted->getContext(),
                               bits.zextOrTrunc(converted->getScalarSizeInBits())),
        converted->getScalarType()));
  }
  return lanes.size() == 1 ? lanes.front() : llvm::ConstantVector::get(lanes);
}

LogicalResult writeConstant(llvm::Constant *value, mlir::Type type, char *bytes) {
  if (!value)
    return failure();
  if (auto structure = dyn_cast<kgen::StructType>(type)) {
    for (auto [index, field] : llvm::enumerate(structure.getFields()))
      if (failed(writeConstant(value->getAggregateElement(index), field,
                               bytes + fieldOffset(structure, index))))
        return failure();
    return success();
  }
  auto simd = cast<kgen::SimdType>(type);
  unsigned width = byteWidth(simd.getDtype());
  for (unsigned lane = 0; lane < simd.getLength(); ++lane) {
    llvm::Constant *element = simd.getLength() == 1 ? value : value->getAggregateElement(lane);
    APInt bits;
    if (auto *integer = dyn_cast_or_null<llvm::ConstantInt>(element))
      bits = integer->getValue();
    else if (auto *number = dyn_cast_or_null<llvm::ConstantFP>(element))
      bits = number->getValueAPF().bitcastToAPInt();
    else
      return failure();
    llvm::StoreIntToMemory(bits, reinterpret_cast<uint8_t *>(bytes + lane * width), width);
  }
  return success();
}

} // namespace

LogicalResult foldIntrinsic(ForeignCall &call) {
  call.steps = stepsPerFold;
  llvm::Intrinsic::ID id = llvm::Intrinsic::lookupIntrinsicID(call.name);
  if (id == llvm::Intrinsic::not_intrinsic || call.op->getNumResults() != 1)
    return failure();
  llvm::LLVMContext context;
  llvm::Module module("", context);
  SmallVector<llvm::Type *> types;
  SmallVector<llvm::Constant *> arguments;
  for (auto [type, bytes] : llvm::zip(call.op->getOperandTypes(), call.arguments)) {
    auto simd = dyn_cast<kgen::SimdType>(type);
    if (!simd)
      return failure();
    types.push_back(convert(simd, context));
    arguments.push_back(readConstant(simd, types.back(), bytes));
  }
  mlir::Type resultType = call.op->getResult(0).getType();
  llvm::Type *result = convert(resultType, context);
  SmallVector<llvm::Type *> overloads;
  if (!result || !llvm::Intrinsic::getIntrinsicSignature(
                     id, llvm::FunctionType::get(result, types, /*isVarArg=*/false), overloads))
    return failure();

  llvm::Function *function = llvm::Intrinsic::getOrInsertDeclaration(&module, id, overloads);
  llvm::unique_value owner(llvm::CallInst::Create(
      function, SmallVector<llvm::Value *>(arguments.begin(), arguments.end())));
  auto *instruction = cast<llvm::CallInst>(owner.get());
  if (!llvm::canConstantFoldCallTo(instruction, function))
    return failure();
  return writeConstant(llvm::ConstantFoldCall(instruction, function, arguments), resultType,
                       call.result);
}

} // namespace fervor::interpret
