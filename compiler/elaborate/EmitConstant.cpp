// Carries compile-time values into run time.
#include "compiler/elaborate/BodyBuilder.h"

#include "compiler/elaborate/Images.h"
#include "support/Diagnostics.h"
#include "llvm/Support/Endian.h"

namespace fervor::elaborate {

using interpret::Image;
using kgen::ParamKind;
using mlir::Value;

/// A larger aggregate is copied from static data, rather than stored field by field.
static constexpr uint64_t maxStoredSize = 128;

static bool isStatic(const Image &image, const Image::Block &block) {
  return llvm::all_of(block.pointers, [&](Image::Pointer pointer) {
    Image::Kind kind = image.blocks[pointer.block].kind;
    return kind == Image::Kind::Symbol || kind == Image::Kind::Released;
  });
}

static bool hasFieldsOf(kgen::Param value, ConcreteType &type) {
  return value.is(ParamKind::Aggregate) && value.operands().size() == type.fieldCount();
}

Value BodyBuilder::materialize(Param value, ConcreteType &type) {
  if (type.size == 0)
    return create<kgen::UndefOp>(type.lowered);
  if (type.isFlattened && !value.is(ParamKind::Memory))
    return materialize(hasFieldsOf(value, type) ? value.operand(0) : value, type.field(0));
  if (value.is(ParamKind::Simd) && value.type() == type.source) {
    SmallVector<char, 16> bytes = value.simdBytes();
    return create<pop::ConstantOp>(type.lowered, StringRef(bytes.data(), bytes.size()));
  }
  if (hasFieldsOf(value, type) && !type.isArray()) {
    SmallVector<Value> fields;
    for (auto [part, field] : llvm::zip(value.operands(), type.fields))
      if (!fields.emplace_back(materialize(part, *field)))
        return {};
    return create<kgen::StructCreateOp>(type.lowered, fields);
  }

  if (isa<kgen::PointerType>(type.lowered)) {
    if (value.is(ParamKind::StringAddress))
      return byteOffset(addressOf(elaborator.globals.string(value.text())), value.tag());
    if (value.is(ParamKind::Capture))
      return captured(value);
    if (value.isOp(integerPointerOp) && value.operand(0).asInteger())
      return create<pop::IndexToPointerOp>(type.lowered, index(*value.operand(0).asInteger()));
    if (value.is(ParamKind::Function) || value.is(ParamKind::Lambda) ||
        value.type().is(ParamKind::FunctionLiteralType)) {
      Instance *target = elaborator.instances.forPointer(value, type);
      return target ? addressOf(target->name()) : Value();
    }
    if (value.is(ParamKind::AddressOf)) {
      ConcreteType *referent = referentType(elaborator, value, type);
      Value temporary = referent ? allocate(*referent, /*escapes=*/true) : Value();
      return temporary && succeeded(materializeInto(value.operand(0), *referent, temporary))
                 ? temporary
                 : Value();
    }
  }

  Value temporary = allocate(type);
  if (hasFieldsOf(value, type))
    return succeeded(materializeInto(value, type, temporary)) ? load(type.lowered, temporary)
                                                              : Value();
  FailureOr<Image> image = toImage(elaborator, value, type);
  if (failed(image) || failed(emitImage(*image, temporary)))
    return {};
  return load(type.lowered, temporary);
}

LogicalResult BodyBuilder::materializeInto(Param value, ConcreteType &type, Value address) {
  if (type.size == 0)
    return success();
  bool isComposite = hasFieldsOf(value, type);
  if (isComposite &&
      (type.size <= maxStoredSize || type.isFlattened || value.has(Param::HasCapture))) {
    for (auto [position, part] : llvm::enumerate(value.operands()))
      if (type.field(position).size &&
          failed(
              materializeInto(part, type.field(position), fieldAddress(type, address, position))))
        return failure();
    return success();
  }
  if (isComposite || value.is(ParamKind::Memory) || value.is(ParamKind::List)) {
    FailureOr<Image> image = toImage(elaborator, value, type);
    return succeeded(image) ? emitImage(*image, address) : failure();
  }
  Value scalar = materialize(value, type);
  if (scalar)
    store(scalar, address);
  return success(static_cast<bool>(scalar));
}

/// Gives each block of the image a place at run time, and then links them.
LogicalResult BodyBuilder::emitImage(const Image &image, Value address) {
  constexpr uint64_t bytesPerBlock = 1024;
  if (failed(trace.charge(image.blocks.size() * bytesPerBlock)))
    return failure();
  SmallVector<Value> places;
  for (const Image::Block &block : image.blocks) {
    Value &place = places.emplace_back();
    if (block.kind == Image::Kind::Symbol || block.kind == Image::Kind::Released)
      continue;
    // Nothing frees what was a variable at compile time, so that is best kept in static data.
    if (places.size() > 1 && block.kind == Image::Kind::Temporary && isStatic(image, block)) {
      place = addressOf(elaborator.globals.data(image, block, /*isWritable=*/true));
      continue;
    }
    Value size = index(block.bytes.size());
    place = places.size() == 1 ? address
                               : create<pop::AllocOp>(pointerType, size, index(block.alignment));
    if (block.pointers.empty() && StringRef(block.bytes).ltrim('\0').empty())
      create<pop::MemsetOp>(place, constant(kgen::DType::UInt8, 0), size);
    else
      create<pop::MemcpyOp>(place, addressOf(elaborator.globals.data(image, block)), size);
  }
  for (auto [block, place] : llvm::zip(image.blocks, places))
    for (Image::Pointer pointer : block.pointers)
      if (Value target = places[pointer.block]) {
        Value link =
            byteOffset(target, llvm::support::endian::read64le(&block.bytes[pointer.offset]));
        store(link, byteOffset(place, pointer.offset));
      }
  return success();
}

Value BodyBuilder::emitGlobalConstant(kgen::GlobalConstantOp op, ConcreteType &pointer) {
  Param value = frame->scope->evaluate(op.getValue());
  ConcreteType *type = value ? elaborator.types.pointee(pointer) : nullptr;
  FailureOr<Image> image = type ? toImage(elaborator, value, *type) : FailureOr<Image>();
  if (failed(image))
    return {};
  if (isStatic(*image, image->blocks.front()))
    return addressOf(elaborator.globals.data(*image, image->blocks.front()));
  trace.error() << "a global constant cannot hold pointers to heap memory, as this value of type "
                << trace.describe(type->source) << " does; use 'materialize' instead";
  return {};
}

Value BodyBuilder::emitGlobalVariable(kgen::GlobalVariableOp op, ConcreteType &pointer) {
  Evaluator &evaluator = elaborator.evaluator;
  FailureOr<std::string> name = evaluator.text(frame->scope->substitute(op.getName()));
  FailureOr<int64_t> isExternal =
      op.getExternal() ? evaluator.integer(frame->scope->substitute(*op.getExternal())) : 0;
  ConcreteType *type = elaborator.types.pointee(pointer);
  if (failed(name) || failed(isExternal) || !type)
    return {};
  StringAttr symbol = elaborator.globals.variable(*name, *type, *isExternal);
  return symbol ? addressOf(symbol) : Value();
}

Value BodyBuilder::emitSourceLocation(kgen::SourceLocationOp op) {
  FailureOr<int64_t> depth = elaborator.evaluator.integer(frame->scope->substitute(op.getDepth()));
  if (failed(depth))
    return {};
  requireCallers(*depth);
  SmallVector<Location> positions;
  kgen::appendInnermostFirst(op.getLoc(), positions);
  for (Frame *inlined = frame; inlined->caller; inlined = inlined->caller)
    kgen::appendInnermostFirst(inlined->sourceCall, positions);
  mlir::FileLineColLoc position =
      sourcePosition(positions[std::min<uint64_t>(*depth, positions.size() - 1)]);
  std::string text = position ? llvm::formatv("{0}:{1}:{2}", position.getFilename().getValue(),
                                              position.getLine(), position.getColumn())
                                    .str()
                              : "<unknown>:0:0";
  return addressOf(elaborator.globals.position(builder.getStringAttr(text), instance.name()));
}

} // namespace fervor::elaborate
