// Both sides of a call that follows the C ABI.
#include "compiler/codegen/Emitter.h"
#include "compiler/dialects/kgen/Layout.h"

namespace fervor::codegen {
namespace {

using kgen::alignOf;
using kgen::sizeOf;
using Dialect = LLVM::LLVMDialect;

/// A `CSignature` in LLVM's terms.
struct Prototype {
  LLVM::LLVMFunctionType type;
  /// For every argument, the variadic ones included.
  mlir::ArrayAttr argumentAttributes;
  mlir::ArrayAttr resultAttributes;
};

mlir::DictionaryAttr attributesOf(Emitter &emitter, const CValue &value, bool isResult) {
  mlir::NamedAttrList attributes;
  if (value.kind == CValue::Stack || (value.kind == CValue::Pointer && isResult)) {
    attributes.set(
        isResult ? Dialect::getStructRetAttrName() : Dialect::getByValAttrName(),
        mlir::TypeAttr::get(LLVM::LLVMArrayType::get(emitter.getI8Type(), sizeOf(value.type))));
    uint64_t alignment = std::max<uint64_t>(alignOf(value.type), isResult ? 1 : 8);
    attributes.set(Dialect::getAlignAttrName(),
                   emitter.getI64IntegerAttr(static_cast<int64_t>(alignment)));
  } else if (auto scalar = dyn_cast_or_null<kgen::SimdType>(value.carrier);
             scalar && sizeOf(scalar) < 4 && !kgen::isFloat(scalar.getDtype())) {
    attributes.set(kgen::isSigned(scalar.getDtype()) ? Dialect::getSExtAttrName()
                                                     : Dialect::getZExtAttrName(),
                   emitter.getUnitAttr());
  }
  return attributes.getDictionary(emitter.getContext());
}

Prototype prototypeOf(Emitter &emitter, const CSignature &signature,
                      std::optional<size_t> fixedCount) {
  SmallVector<Type> inputs;
  SmallVector<mlir::Attribute> attributes;
  const CValue &result = signature.result;
  if (result.kind == CValue::Pointer) {
    inputs.push_back(emitter.pointerType);
    attributes.push_back(attributesOf(emitter, result, /*isResult=*/true));
  }
  for (auto [index, argument] : llvm::enumerate(signature.arguments)) {
    if (argument.kind == CValue::Ignored)
      continue;
    if (!fixedCount || index < *fixedCount)
      inputs.push_back(argument.carrier ? emitter.lower(argument.carrier) : emitter.pointerType);
    attributes.push_back(attributesOf(emitter, argument, /*isResult=*/false));
  }
  Type output = result.carrier ? emitter.lower(result.carrier)
                               : LLVM::LLVMVoidType::get(emitter.getContext());
  return {LLVM::LLVMFunctionType::get(output, inputs, fixedCount.has_value()),
          emitter.getArrayAttr(attributes),
          result.carrier ? emitter.getArrayAttr(attributesOf(emitter, result, /*isResult=*/true))
                         : mlir::ArrayAttr()};
}

/// The position of the only leaf of `type` that has any bytes.
SmallVector<int64_t> pathToLeaf(Type type) {
  SmallVector<int64_t> path;
  while (isa<kgen::StructType, kgen::ArrayType>(type)) {
    if (auto array = dyn_cast<kgen::ArrayType>(type)) {
      path.push_back(0);
      type = array.getElement();
      continue;
    }
    ArrayRef<Type> fields = cast<kgen::StructType>(type).getFields();
    path.push_back(llvm::find_if(fields, sizeOf) - fields.begin());
    type = fields[path.back()];
  }
  return path;
}

/// Room for the value and for its carrier, which may be larger.
Value allocateFor(Emitter &emitter, const CValue &value) {
  return emitter.allocate(llvm::alignTo(sizeOf(value.type), 8),
                          std::max<uint64_t>(alignOf(value.type), 8));
}

Value toC(Emitter &emitter, const CValue &value, Value held) {
  if (value.kind == CValue::Direct) {
    SmallVector<int64_t> path = pathToLeaf(value.type);
    return path.empty() ? held : emitter.emit<LLVM::ExtractValueOp>(held, path);
  }
  Value address = allocateFor(emitter, value);
  emitter.store(value.type, held, address, alignOf(value.type));
  return value.carrier ? emitter.load(value.carrier, address, 8) : address;
}

Value fromC(Emitter &emitter, const CValue &value, Value passed) {
  if (value.kind == CValue::Ignored)
    return emitter.emit<LLVM::UndefOp>(emitter.lower(value.type));
  if (value.kind == CValue::Direct) {
    SmallVector<int64_t> path = pathToLeaf(value.type);
    if (path.empty())
      return passed;
    Value empty = emitter.emit<LLVM::UndefOp>(emitter.lower(value.type));
    return emitter.emit<LLVM::InsertValueOp>(empty, passed, path);
  }
  Value address = passed;
  if (value.carrier) {
    address = allocateFor(emitter, value);
    emitter.store(value.carrier, passed, address, 8);
  }
  return emitter.load(value.type, address, alignOf(value.type));
}

/// C widens a float that matches `...` to a double. Small integers are widened by their attribute.
Value promoteVariadic(Emitter &emitter, Value value) {
  if (isa<mlir::FloatType>(value.getType()) && !value.getType().isF64())
    return emitter.emit<LLVM::FPExtOp>(emitter.getF64Type(), value);
  return value;
}

} // namespace

LLVM::LLVMFuncOp Emitter::declareC(StringAttr name, const CSignature &signature,
                                   std::optional<size_t> fixedCount) {
  InsertionGuard guard(*this);
  setInsertionPointToEnd(output.getBody());
  Prototype prototype = prototypeOf(*this, signature, fixedCount);
  // The location of a call would give it the caller's debug scope.
  auto function = LLVM::LLVMFuncOp::create(*this, getUnknownLoc(), name, prototype.type);
  function.setArgAttrsAttr(getArrayAttr(
      prototype.argumentAttributes.getValue().take_front(prototype.type.getNumParams())));
  function.setResAttrsAttr(prototype.resultAttributes);
  function.setNoUnwind(true);
  symbols[name] = function;
  return function;
}

Value Emitter::callC(llvm::PointerUnion<StringAttr, Value> callee, const CSignature &signature,
                     ValueRange operands, std::optional<size_t> fixedCount) {
  Prototype prototype = prototypeOf(*this, signature, fixedCount);
  SmallVector<Value> passed;
  mlir::FlatSymbolRefAttr symbol;
  if (auto name = dyn_cast<StringAttr>(callee)) {
    if (!symbols.contains(name))
      declareC(name, signature, fixedCount);
    // Each call of a C function states its own signature, and the first one made the declaration.
    auto function = dyn_cast<LLVM::LLVMFuncOp>(symbols[name]);
    if (function && function.getFunctionType() == prototype.type)
      symbol = mlir::FlatSymbolRefAttr::get(name);
    else
      passed.push_back(emit<LLVM::AddressOfOp>(pointerType, name));
  } else {
    passed.push_back(cast<Value>(callee));
  }

  const CValue &result = signature.result;
  Value returned;
  if (result.kind == CValue::Pointer)
    returned = passed.emplace_back(allocateFor(*this, result));
  for (auto [position, argument] : llvm::enumerate(signature.arguments)) {
    if (argument.kind == CValue::Ignored)
      continue;
    Value value = toC(*this, argument, operands[position]);
    passed.push_back(fixedCount && position >= *fixedCount ? promoteVariadic(*this, value) : value);
  }

  auto call = symbol ? emit<LLVM::CallOp>(prototype.type, symbol, passed)
                     : emit<LLVM::CallOp>(prototype.type, passed);
  call.setArgAttrsAttr(prototype.argumentAttributes);
  call.setResAttrsAttr(prototype.resultAttributes);
  return result.type ? fromC(*this, result, returned ? returned : call.getResult()) : Value();
}

SmallVector<Value> Emitter::receiveFromC(const CSignature &signature) {
  unsigned next = signature.result.kind == CValue::Pointer ? 1 : 0;
  SmallVector<Value> operands;
  for (const CValue &argument : signature.arguments) {
    Value passed = argument.kind == CValue::Ignored ? Value() : entryBlock->getArgument(next++);
    operands.push_back(fromC(*this, argument, passed));
  }
  return operands;
}

void Emitter::returnToC(const CSignature &signature, Value held) {
  const CValue &result = signature.result;
  if (result.carrier) {
    emit<LLVM::ReturnOp>(toC(*this, result, held));
    return;
  }
  if (result.kind == CValue::Pointer)
    store(result.type, held, entryBlock->getArgument(0), alignOf(result.type));
  emit<LLVM::ReturnOp>(ValueRange());
}

} // namespace fervor::codegen
