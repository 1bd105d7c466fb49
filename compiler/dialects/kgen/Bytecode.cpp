// The form of `Param` and of the `kgen` types in packages.
#include "compiler/dialects/kgen/KGEN.h"
#include "compiler/dialects/kgen/ParamFormat.h"

namespace fervor::kgen {
namespace {

/// A node starts with one number: its kind, and below that a bit for each part that follows.
enum Part : uint8_t { HasType = 1, HasText = 2, HasTag = 4, HasOperands = 8 };
constexpr unsigned partBits = 4;

enum class TypeCode : uint8_t { Param, Simd, Pointer, Struct, Array, Union };

/// Grows the list as it reads, since a damaged count must not decide how much is allocated.
template <typename T, typename Read>
LogicalResult readItems(mlir::DialectBytecodeReader &reader, SmallVectorImpl<T> &items, Read read) {
  uint64_t count = 0;
  if (failed(reader.readVarInt(count)))
    return failure();
  while (count--)
    if (failed(read(items.emplace_back())))
      return failure();
  return success();
}

mlir::Type damagedType(mlir::DialectBytecodeReader &reader) {
  reader.emitError("malformed kgen type");
  return {};
}

} // namespace

mlir::Attribute BytecodeInterface::readAttribute(mlir::DialectBytecodeReader &reader) const {
  uint64_t header = 0;
  if (failed(reader.readVarInt(header)))
    return {};
  detail::ParamStorage::KeyTy node{
      static_cast<ParamKind>(std::min<uint64_t>(header >> partBits, UINT8_MAX)), {}, {}, {}, 0};
  SmallVector<Param, 8> operands;
  if (((header & HasType) && failed(reader.readAttribute(node.type))) ||
      ((header & HasText) && failed(reader.readAttribute(node.text))) ||
      ((header & HasTag) && failed(reader.readSignedVarInt(node.tag))) ||
      ((header & HasOperands) && failed(readItems(reader, operands, [&](Param &operand) {
         return reader.readAttribute(operand);
       }))))
    return {};
  node.operands = operands;
  if (StringRef problem = findMalformation(node); !problem.empty()) {
    reader.emitError() << "malformed '" << keywordOf(node.kind) << "': " << problem;
    return {};
  }
  return Param::getVerbatim(getContext(), node.kind, node.type, operands, node.text, node.tag);
}

LogicalResult BytecodeInterface::writeAttribute(mlir::Attribute attribute,
                                                mlir::DialectBytecodeWriter &writer) const {
  auto node = cast<Param>(attribute);
  writer.writeVarInt(static_cast<uint64_t>(node.kind()) << partBits | (node.type() ? HasType : 0) |
                     (node.text() ? HasText : 0) | (node.tag() ? HasTag : 0) |
                     (node.operands().empty() ? 0 : HasOperands));
  if (node.type())
    writer.writeAttribute(node.type());
  if (node.text())
    writer.writeAttribute(node.text());
  if (node.tag())
    writer.writeSignedVarInt(node.tag());
  if (!node.operands().empty())
    writer.writeAttributes(node.operands());
  return success();
}

mlir::Type BytecodeInterface::readType(mlir::DialectBytecodeReader &reader) const {
  MLIRContext *context = getContext();
  uint64_t code = 0, first = 0, second = 0;
  if (failed(reader.readVarInt(code)))
    return {};
  if (code == static_cast<uint64_t>(TypeCode::Param)) {
    Param value;
    return succeeded(reader.readAttribute(value)) ? ParamType::get(context, value) : mlir::Type();
  }
  if (failed(reader.readVarInt(first)))
    return {};

  switch (static_cast<TypeCode>(std::min<uint64_t>(code, UINT8_MAX))) {
  case TypeCode::Simd: {
    std::optional<DType> dtype = dtypeFromCode(first & 0xFF);
    uint64_t length = first >> 8;
    if (!dtype || length == 0 || length > maxSimdLength)
      return damagedType(reader);
    return SimdType::get(context, length, *dtype);
  }
  case TypeCode::Pointer:
    return PointerType::get(context, first);
  case TypeCode::Struct: {
    SmallVector<mlir::Type> fields;
    if (failed(
            readItems(reader, fields, [&](mlir::Type &field) { return reader.readType(field); })))
      return {};
    return StructType::get(context, fields, first);
  }
  case TypeCode::Array: {
    mlir::Type element;
    return succeeded(reader.readType(element)) ? ArrayType::get(context, first, element)
                                               : mlir::Type();
  }
  case TypeCode::Union:
    if (failed(reader.readVarInt(second)))
      return {};
    return llvm::isPowerOf2_64(second) ? UnionType::get(context, first, second)
                                       : damagedType(reader);
  default:
    return damagedType(reader);
  }
}

LogicalResult BytecodeInterface::writeType(mlir::Type type,
                                           mlir::DialectBytecodeWriter &writer) const {
  auto start = [&](TypeCode code, uint64_t first) {
    writer.writeVarInt(static_cast<uint64_t>(code));
    writer.writeVarInt(first);
  };
  if (auto symbolic = dyn_cast<ParamType>(type)) {
    writer.writeVarInt(static_cast<uint64_t>(TypeCode::Param));
    writer.writeAttribute(symbolic.getValue());
  } else if (auto simd = dyn_cast<SimdType>(type)) {
    start(TypeCode::Simd, uint64_t{simd.getLength()} << 8 | static_cast<uint64_t>(simd.getDtype()));
  } else if (auto pointer = dyn_cast<PointerType>(type)) {
    start(TypeCode::Pointer, pointer.getAddressSpace());
  } else if (auto structure = dyn_cast<StructType>(type)) {
    start(TypeCode::Struct, structure.getAlignment());
    writer.writeTypes(structure.getFields());
  } else if (auto array = dyn_cast<ArrayType>(type)) {
    start(TypeCode::Array, array.getLength());
    writer.writeType(array.getElement());
  } else {
    auto alternatives = cast<UnionType>(type);
    start(TypeCode::Union, alternatives.getSize());
    writer.writeVarInt(alternatives.getAlignment());
  }
  return success();
}

} // namespace fervor::kgen
