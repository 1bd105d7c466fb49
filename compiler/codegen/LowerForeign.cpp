// The operations that leave Mojo: for C, for an intrinsic of LLVM, or for assembly.
#include "compiler/codegen/AddressSpaces.h"
#include "compiler/codegen/Emitter.h"
#include "compiler/dialects/kgen/Layout.h"
#include "compiler/dialects/pop/POP.h"
#include "mlir/Target/LLVMIR/TypeToLLVM.h"
#include "llvm/IR/DerivedTypes.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/Support/Error.h"

namespace fervor::codegen {
namespace {

using kgen::sizeOf;
using mlir::Operation;

/// What `malloc` guarantees.
constexpr uint64_t mallocAlignment = 16;

class ForeignLowering {
public:
  ForeignLowering(Emitter &emitter, ValueRange arguments)
      : emitter(emitter), arguments(arguments) {}

  FailureOr<Value> lower(Operation *op) {
    Value result = llvm::TypeSwitch<Operation *, Value>(op)
                       .Case([&](pop::ExternalCallOp call) { return lowerExternalCall(call); })
                       .Case([&](pop::IntrinsicOp call) { return lowerIntrinsic(call); })
                       .Case([&](pop::InlineAsmOp call) { return lowerInlineAsm(call); })
                       .Case([&](pop::AllocOp allocation) { return lowerAlloc(allocation); })
                       .Case([&](pop::FreeOp) {
                         return callLibc("free", op->getOperandTypes(), {}, arguments);
                       });
    if (hasFailed)
      return failure();
    return result;
  }

private:
  template <typename Op, typename... Arguments>
  Op emit(Arguments &&...parts) {
    return emitter.emit<Op>(std::forward<Arguments>(parts)...);
  }
  Value indexOperand(Operation *op, unsigned position) {
    auto type = cast<kgen::SimdType>(op->getOperand(position).getType());
    return emitter.toIndex(arguments[position], kgen::isSigned(type.getDtype()));
  }

  Value callLibc(StringRef name, mlir::TypeRange types, mlir::TypeRange result,
                 ValueRange operands);
  Value lowerAlloc(pop::AllocOp op);
  Value lowerExternalCall(pop::ExternalCallOp op);
  /// Emits an operation on LLVM's own types, given its result type, if any, and its operands.
  using RawEmitter = function_ref<Value(Type, llvm::MutableArrayRef<Value>)>;
  Value lowerUnwrapped(Operation *op, RawEmitter emitRaw);
  Value lowerIntrinsic(pop::IntrinsicOp op);
  Value lowerInlineAsm(pop::InlineAsmOp op);

  Emitter &emitter;
  ValueRange arguments;
  bool hasFailed = false;
};

Value ForeignLowering::callLibc(StringRef name, mlir::TypeRange types, mlir::TypeRange result,
                                ValueRange operands) {
  return emitter.callC(emitter.getStringAttr(name),
                       CSignature::of(emitter.architecture, types, result), operands);
}

Value ForeignLowering::lowerAlloc(pop::AllocOp op) {
  Type size = kgen::SimdType::get(op.getContext(), 1, kgen::DType::UIndex);
  Value bytes = indexOperand(op, 0);
  if (auto constant = op.getAlignment().getDefiningOp<pop::ConstantOp>();
      constant && constant.getLanes().front().ule(mallocAlignment))
    return callLibc("malloc", size, op.getType(), bytes);

  // `aligned_alloc` wants a size that is a multiple of the alignment.
  Value alignment = emit<LLVM::UMaxOp>(indexOperand(op, 1), emitter.index(mallocAlignment));
  Value padded = emit<LLVM::UAddSat>(bytes, emit<LLVM::SubOp>(alignment, emitter.index(1)));
  Value rounded = emit<LLVM::AndOp>(padded, emit<LLVM::SubOp>(emitter.index(0), alignment));
  return callLibc("aligned_alloc", {size, size}, op.getType(), {alignment, rounded});
}

Value ForeignLowering::lowerExternalCall(pop::ExternalCallOp op) {
  std::optional<size_t> fixedCount;
  if (auto count = dyn_cast_or_null<mlir::IntegerAttr>(op.getFixedArgumentsAttr());
      count && count.getInt() >= 0)
    fixedCount = count.getInt();
  CSignature signature =
      CSignature::of(emitter.architecture, op.getArguments().getTypes(), op->getResultTypes());
  return emitter.callC(cast<StringAttr>(op.getName()), signature, arguments, fixedCount);
}

/// The library's scalars, vectors and pointers are structs around the value that LLVM expects.
Type unwrap(Type type, SmallVectorImpl<int64_t> &path) {
  for (kgen::StructType wrapper;
       (wrapper = dyn_cast<kgen::StructType>(type)) && wrapper.getFields().size() == 1;) {
    type = wrapper.getFields().front();
    path.push_back(0);
  }
  return type;
}

Value ForeignLowering::lowerUnwrapped(Operation *op, RawEmitter emitRaw) {
  SmallVector<Value> operands;
  for (auto [type, argument] : llvm::zip(op->getOperandTypes(), arguments)) {
    SmallVector<int64_t> path;
    unwrap(type, path);
    operands.push_back(path.empty() ? argument : emit<LLVM::ExtractValueOp>(argument, path));
  }
  Type resultType = op->getNumResults() > 0 ? op->getResult(0).getType() : Type();
  if (!resultType || sizeOf(resultType) == 0) {
    emitRaw({}, operands);
    return resultType ? emit<LLVM::UndefOp>(emitter.lower(resultType)) : Value();
  }

  // Several results come as a flat struct, whose fields may each need wrapping.
  SmallVector<int64_t> path;
  Type type = unwrap(resultType, path);
  Value wrapped = emit<LLVM::UndefOp>(emitter.lower(resultType));
  auto several = dyn_cast<kgen::StructType>(type);
  if (!several) {
    Value result = emitRaw(emitter.lower(type), operands);
    return path.empty() ? result : emit<LLVM::InsertValueOp>(wrapped, result, path);
  }
  SmallVector<SmallVector<int64_t>> paths;
  SmallVector<Type> types;
  for (auto [index, field] : llvm::enumerate(several.getFields())) {
    paths.emplace_back(path).push_back(static_cast<int64_t>(index));
    types.push_back(emitter.lower(unwrap(field, paths.back())));
  }
  Value results = emitRaw(LLVM::LLVMStructType::getLiteral(op->getContext(), types), operands);
  for (auto [index, fieldPath] : llvm::enumerate(paths))
    wrapped = emit<LLVM::InsertValueOp>(
        wrapped, emit<LLVM::ExtractValueOp>(results, ArrayRef<int64_t>(index)), fieldPath);
  return wrapped;
}

Value ForeignLowering::lowerIntrinsic(pop::IntrinsicOp op) {
  auto name = cast<StringAttr>(op.getName());
  return lowerUnwrapped(op, [&](Type result, llvm::MutableArrayRef<Value> operands) -> Value {
    // Mojo has no vector of pointers, so the addresses of a gather or a scatter are integers.
    size_t position = name == "llvm.masked.scatter" ? 1 : 0;
    if ((position > 0 || name == "llvm.masked.gather") && position < operands.size())
      if (auto addresses = dyn_cast<mlir::VectorType>(operands[position].getType());
          addresses && addresses.getElementType().isInteger(64))
        operands[position] =
            emit<LLVM::IntToPtrOp>(addresses.clone(emitter.pointerType), operands[position]);
    // AMD's launch parameters lie in constant memory, and every pointer in Mojo is generic.
    if (result == emitter.pointerType && name.getValue().starts_with("llvm.amdgcn.") &&
        name.getValue().ends_with(".ptr")) {
      Type constant = LLVM::LLVMPointerType::get(emitter.getContext(), amdConstantSpace);
      return emit<LLVM::AddrSpaceCastOp>(
          result, emit<LLVM::CallIntrinsicOp>(constant, name, ValueRange(operands)).getResult(0));
    }
    if (result)
      return emit<LLVM::CallIntrinsicOp>(result, name, ValueRange(operands)).getResult(0);
    emit<LLVM::CallIntrinsicOp>(name, ValueRange(operands));
    return {};
  });
}

/// LLVM's back end crashes on constraints that do not match the operands.
llvm::Error checkConstraints(StringRef constraints, Type result, ValueRange operands) {
  llvm::LLVMContext context;
  auto type = LLVM::LLVMFunctionType::get(result, llvm::to_vector(operands.getTypes()));
  llvm::Type *translated = LLVM::TypeToLLVMIRTranslator(context).translateType(type);
  return llvm::InlineAsm::verify(cast<llvm::FunctionType>(translated), constraints);
}

Value ForeignLowering::lowerInlineAsm(pop::InlineAsmOp op) {
  auto constraints = cast<StringAttr>(op.getConstraints());
  bool hasSideEffect = cast<mlir::IntegerAttr>(op.getHasSideEffect()).getInt() != 0;
  return lowerUnwrapped(op, [&](Type result, llvm::MutableArrayRef<Value> operands) -> Value {
    if (llvm::Error fault = checkConstraints(
            constraints, result ? result : LLVM::LLVMVoidType::get(op.getContext()), operands)) {
      mlir::emitError(op.getLoc()) << "the constraints " << constraints
                                   << " do not fit: " << llvm::toString(std::move(fault));
      hasFailed = true;
    }
    return emit<LLVM::InlineAsmOp>(result, ValueRange(operands),
                                   cast<StringAttr>(op.getName()).getValue(),
                                   constraints.getValue(), hasSideEffect,
                                   /*is_align_stack=*/false, LLVM::TailCallKind::None,
                                   LLVM::AsmDialectAttr(), mlir::ArrayAttr())
        .getRes();
  });
}

} // namespace

FailureOr<Value> lowerForeignCall(Emitter &emitter, Operation *op, ValueRange operands) {
  return ForeignLowering(emitter, operands).lower(op);
}

} // namespace fervor::codegen
