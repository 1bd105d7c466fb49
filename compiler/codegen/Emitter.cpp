#include "compiler/codegen/Emitter.h"

#include "compiler/codegen/AddressSpaces.h"
#include "compiler/dialects/kgen/Layout.h"

namespace fervor::codegen {

using kgen::DType;

Emitter::Emitter(mlir::ModuleOp output, const Options &options)
    : OpBuilder(output.getContext()), options(options),
      architecture(llvm::Triple(options.target.triple).getArch()),
      pointerType(LLVM::LLVMPointerType::get(
          context, architecture == llvm::Triple::spirv64 ? spirvGenericSpace : 0)),
      output(output), location(output.getLoc()) {}

/// A union is held as an array of the widest words that its alignment allows.
static kgen::ArrayType asWords(kgen::UnionType type) {
  constexpr DType words[] = {DType::UInt8, DType::UInt16, DType::UInt32, DType::UInt64};
  DType word = words[llvm::Log2_64(std::min<uint64_t>(kgen::alignOf(type), 8))];
  return kgen::ArrayType::get(type.getContext(), kgen::sizeOf(type) / kgen::byteWidth(word),
                              kgen::SimdType::get(type.getContext(), 1, word));
}

Type Emitter::lower(kgen::SimdShape shape) {
  Type lane = [&]() -> Type {
    switch (shape.dtype) {
    case DType::Bool:
      return getI1Type();
    case DType::Float16:
      return getF16Type();
    case DType::BFloat16:
      return getBF16Type();
    case DType::Float32:
      return getF32Type();
    case DType::Float64:
      return getF64Type();
    default:
      return getIntegerType(8 * kgen::byteWidth(shape.dtype));
    }
  }();
  return shape.length == 1 ? lane : mlir::VectorType::get(shape.length, lane);
}

Type Emitter::lowerUncached(Type type) {
  if (auto simd = dyn_cast<kgen::SimdType>(type))
    return lower(simd.getShape());
  if (auto structure = dyn_cast<kgen::StructType>(type))
    return LLVM::LLVMStructType::getLiteral(
        context,
        llvm::map_to_vector(structure.getFields(), [&](Type field) { return lower(field); }));
  if (auto array = dyn_cast<kgen::ArrayType>(type))
    return LLVM::LLVMArrayType::get(lower(array.getElement()), array.getLength());
  if (auto alternatives = dyn_cast<kgen::UnionType>(type))
    return lower(asWords(alternatives));
  unsigned space = cast<kgen::PointerType>(type).getAddressSpace();
  return space == 0 ? pointerType : LLVM::LLVMPointerType::get(context, space);
}

Type Emitter::lower(Type type) {
  if (Type known = loweredTypes.lookup(type))
    return known;
  Type lowered = lowerUncached(type);
  return loweredTypes[type] = lowered;
}

Value Emitter::constant(Type type, ArrayRef<APInt> lanes) {
  auto vector = dyn_cast<mlir::VectorType>(type);
  Type laneType = vector ? vector.getElementType() : type;
  auto attributes = llvm::map_to_vector(lanes, [&](const APInt &bits) -> mlir::Attribute {
    if (auto floatType = dyn_cast<mlir::FloatType>(laneType))
      return getFloatAttr(laneType, APFloat(floatType.getFloatSemantics(), bits));
    return getIntegerAttr(laneType, bits.sextOrTrunc(laneType.getIntOrFloatBitWidth()));
  });
  return emit<LLVM::ConstantOp>(type, vector ? mlir::DenseElementsAttr::get(vector, attributes)
                                             : attributes.front());
}

Value Emitter::toIndex(Value value, bool isSigned) {
  unsigned width = value.getType().getIntOrFloatBitWidth();
  if (width == 64)
    return value;
  if (width > 64)
    return emit<LLVM::TruncOp>(getI64Type(), value);
  if (isSigned)
    return emit<LLVM::SExtOp>(getI64Type(), value);
  return emit<LLVM::ZExtOp>(getI64Type(), value);
}

static Value asGeneric(Emitter &emitter, Value address) {
  if (address.getType() == emitter.pointerType)
    return address;
  return emitter.emit<LLVM::AddrSpaceCastOp>(emitter.pointerType, address);
}

Value Emitter::addressOf(StringAttr name) {
  return asGeneric(*this,
                   emit<LLVM::AddressOfOp>(
                       LLVM::LLVMPointerType::get(context, addressSpaces.lookup(name)), name));
}

Value Emitter::offset(Value address, uint64_t bytes) {
  if (bytes == 0)
    return address;
  return emit<LLVM::GEPOp>(address.getType(), getI8Type(), address,
                           ValueRange{index(static_cast<int64_t>(bytes))},
                           LLVM::GEPNoWrapFlags::inbounds);
}

Value Emitter::allocate(uint64_t size, uint64_t alignment) {
  InsertionGuard guard(*this);
  setInsertionPointToStart(entryBlock);
  auto type =
      LLVM::LLVMPointerType::get(context, architecture == llvm::Triple::amdgcn ? amdStackSpace : 0);
  return asGeneric(*this,
                   emit<LLVM::AllocaOp>(type, LLVM::LLVMArrayType::get(getI8Type(), size),
                                        emit<LLVM::ConstantOp>(getI32IntegerAttr(1)), alignment));
}

/// Whether LLVM lays out `type` as we do, so that one instruction can move all of it.
static bool hasNativeLayout(Type type) {
  if (auto array = dyn_cast<kgen::ArrayType>(type))
    return hasNativeLayout(array.getElement());
  if (auto simd = dyn_cast<kgen::SimdType>(type))
    return simd.getDtype() != DType::Bool;
  return !isa<kgen::StructType>(type);
}

/// Visits each field or element that has any bytes.
static void forEachPart(Type type, function_ref<void(int64_t, Type, uint64_t)> visit) {
  if (auto structure = dyn_cast<kgen::StructType>(type)) {
    for (auto [index, field] : llvm::enumerate(structure.getFields()))
      if (kgen::sizeOf(field) > 0)
        visit(static_cast<int64_t>(index), field, kgen::fieldOffset(structure, index));
    return;
  }
  auto array = cast<kgen::ArrayType>(type);
  uint64_t stride = kgen::sizeOf(array.getElement());
  for (uint64_t index = 0; stride > 0 && index < array.getLength(); ++index)
    visit(static_cast<int64_t>(index), array.getElement(), index * stride);
}

Value Emitter::load(Type type, Value address, uint64_t alignment) {
  if (hasNativeLayout(type))
    return emit<LLVM::LoadOp>(lower(type), address, alignment);
  if (auto bools = dyn_cast<kgen::SimdType>(type)) {
    Type bytes = lower(kgen::SimdShape{DType::UInt8, bools.getLength()});
    return emit<LLVM::TruncOp>(lower(type), emit<LLVM::LoadOp>(bytes, address, alignment));
  }
  Value aggregate = emit<LLVM::UndefOp>(lower(type));
  forEachPart(type, [&](int64_t position, Type part, uint64_t start) {
    Value loaded = load(part, offset(address, start), llvm::MinAlign(alignment, start));
    aggregate = emit<LLVM::InsertValueOp>(aggregate, loaded, ArrayRef(position));
  });
  return aggregate;
}

void Emitter::store(Type type, Value value, Value address, uint64_t alignment) {
  if (hasNativeLayout(type)) {
    emit<LLVM::StoreOp>(value, address, alignment);
  } else if (auto bools = dyn_cast<kgen::SimdType>(type)) {
    Type bytes = lower(kgen::SimdShape{DType::UInt8, bools.getLength()});
    emit<LLVM::StoreOp>(emit<LLVM::ZExtOp>(bytes, value), address, alignment);
  } else {
    forEachPart(type, [&](int64_t position, Type part, uint64_t start) {
      store(part, emit<LLVM::ExtractValueOp>(value, ArrayRef(position)), offset(address, start),
            llvm::MinAlign(alignment, start));
    });
  }
}

} // namespace fervor::codegen
