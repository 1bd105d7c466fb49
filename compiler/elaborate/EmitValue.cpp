// The operations that neither branch nor call.
#include "compiler/elaborate/BodyBuilder.h"

#include "compiler/dialects/kgen/Layout.h"
#include "compiler/dialects/pop/Atomics.h"
#include "llvm/ADT/TypeSwitch.h"

namespace fervor::elaborate {

using kgen::DType;
using kgen::ParamKind;
using mlir::Operation;
using mlir::Type;
using mlir::Value;

//===-- Small pieces of IR ------------------------------------------------===//

Value BodyBuilder::constant(DType dtype, uint64_t bits) {
  return create<pop::ConstantOp>(
      kgen::SimdType::get(builder.getContext(), 1, dtype),
      StringRef(reinterpret_cast<const char *>(&bits), byteWidth(dtype)));
}

Value BodyBuilder::addressOf(StringAttr symbol) {
  instance.references.push_back(symbol);
  return create<kgen::AddressOfOp>(pointerType, mlir::FlatSymbolRefAttr::get(symbol));
}

Value BodyBuilder::allocate(ConcreteType &type, bool escapes) {
  return create<pop::StackAllocationOp>(pointerType, /*count=*/nullptr, /*alignment=*/nullptr,
                                        escapes ? builder.getI64IntegerAttr(1) : nullptr,
                                        mlir::TypeAttr::get(type.lowered), /*name=*/nullptr);
}

Value BodyBuilder::load(Type type, Value address) {
  if (kgen::sizeOf(type) == 0)
    return create<kgen::UndefOp>(type);
  return create<pop::LoadOp>(type, address, /*alignment=*/nullptr);
}

void BodyBuilder::store(Value value, Value address) {
  if (kgen::sizeOf(value.getType()) != 0)
    create<pop::StoreOp>(value, address, /*alignment=*/nullptr);
}

Value BodyBuilder::offset(Value base, Value count, Type element) {
  return create<pop::OffsetOp>(base.getType(), base, count, mlir::TypeAttr::get(element));
}

Value BodyBuilder::byteOffset(Value base, uint64_t bytes) {
  Type byte = kgen::SimdType::get(builder.getContext(), 1, DType::UInt8);
  return bytes ? offset(base, index(bytes), byte) : base;
}

Value BodyBuilder::fieldAddress(ConcreteType &container, Value base, uint64_t position) {
  if (container.isFlattened)
    return base;
  if (container.isArray())
    return offset(base, index(position), container.field(0).lowered);
  return create<kgen::StructAddressOp>(base.getType(), base, builder.getI64IntegerAttr(position),
                                       mlir::TypeAttr::get(container.lowered));
}

//===-- kgen --------------------------------------------------------------===//

LogicalResult BodyBuilder::emitPlain(Operation *op) {
  if (kgen::isVariableMark(op)) {
    emitVariableMark(op);
    return success();
  }
  if (auto capture = dyn_cast<kgen::CaptureOp>(op)) {
    frame->captures.emplace_back(capture.getIdAttr(), valueOf(capture.getAddress()));
    return success();
  }
  if (auto initialize = dyn_cast<kgen::ParamStoreOp>(op)) {
    auto [address, pointer] = lookUp(initialize.getAddress());
    Param value = frame->scope->evaluate(initialize.getValue());
    ConcreteType *type = value ? elaborator.types.pointee(*pointer) : nullptr;
    return type ? materializeInto(value, *type, address) : failure();
  }
  if (op->getNumResults() != 1 || op->getNumRegions())
    return emitPopOperation(op, nullptr);
  ConcreteType *type = frame->scope->typeOf(op->getResult(0).getType());
  Value value = type ? emitValue(op, *type) : Value();
  if (value)
    define(op->getResult(0), value, type);
  return success(static_cast<bool>(value));
}

Value BodyBuilder::emitValue(Operation *op, ConcreteType &type) {
  return llvm::TypeSwitch<Operation *, Value>(op)
      .Case([&](kgen::ParamConstantOp constant) {
        // A value that takes no room, such as a named function, has nothing to evaluate.
        Param value = type.size ? frame->scope->evaluate(constant.getValue()) : constant.getValue();
        return value ? materialize(value, type) : Value();
      })
      .Case([&](kgen::StructExtractOp extract) { return emitStructExtract(extract); })
      .Case([&](kgen::StructCreateOp whole) { return emitStructCreate(whole, type); })
      .Case([&](kgen::StructAddressOp field) { return emitStructAddress(field); })
      .Case([&](kgen::RebindOp rebind) { return emitRebind(rebind, type); })
      .Case([&](kgen::UndefOp) -> Value { return create<kgen::UndefOp>(type.lowered); })
      .Case([&](kgen::CapturesOp captures) { return emitCaptures(captures); })
      .Case([&](kgen::EntryPointOp entry) { return emitEntryPoint(entry, type); })
      .Case([&](kgen::GlobalConstantOp global) { return emitGlobalConstant(global, type); })
      .Case([&](kgen::GlobalVariableOp global) { return emitGlobalVariable(global, type); })
      .Case([&](kgen::SourceLocationOp position) { return emitSourceLocation(position); })
      .Default([&](Operation *) -> Value {
        if (isa<pop::PointerCastOp, pop::CastOp, pop::BitcastOp, pop::SplatOp>(op))
          if (Value input = valueOf(op->getOperand(0)); input.getType() == type.lowered)
            return input;
        FailureOr<Operation *> emitted = emitPopOperation(op, &type);
        if (failed(emitted))
          return {};
        bool hasResult = *emitted && (*emitted)->getNumResults();
        return hasResult ? Value((*emitted)->getResult(0)) : create<kgen::UndefOp>(type.lowered);
      });
}

Value BodyBuilder::emitRebind(kgen::RebindOp op, ConcreteType &type) {
  auto [input, inputType] = lookUp(op.getInput());
  Param from = inputType->source, to = type.source;
  if (input.getType() == type.lowered && differOnlyInOrigins(from, to))
    return input;
  // A value in memory is rebound through its address, which the user never sees.
  if (from.is(ParamKind::PointerType) && to.is(ParamKind::PointerType)) {
    std::tie(from, to) = std::pair(from.operand(0), to.operand(0));
    // A reference reaches every address space.
    if (differOnlyInOrigins(from, to))
      return input;
  }
  trace.error() << "cannot rebind " << trace.describe(from) << " to " << trace.describe(to)
                << ": they are different types";
  return {};
}

LogicalResult BodyBuilder::checkField(ConcreteType &container, int64_t position) {
  if (static_cast<uint64_t>(position) < container.fieldCount())
    return success();
  return trace.error() << "index " << position << " is out of bounds for "
                       << trace.describe(container.source) << ", which has "
                       << container.fieldCount() << " fields";
}

Value BodyBuilder::emitStructCreate(kgen::StructCreateOp op, ConcreteType &type) {
  SmallVector<Value, 4> fields = valuesOf(op.getFields());
  bool matches = fields.size() == type.fieldCount();
  for (auto [position, field] : llvm::enumerate(fields))
    matches = matches && field.getType() == type.field(position).lowered;
  if (!matches) {
    trace.error() << "these values are not the fields of " << trace.describe(type.source);
    return {};
  }
  if (type.isFlattened)
    return fields.front();
  if (type.size == 0)
    return create<kgen::UndefOp>(type.lowered);
  return create<kgen::StructCreateOp>(type.lowered, fields);
}

Value BodyBuilder::emitStructExtract(kgen::StructExtractOp op) {
  auto [whole, type] = lookUp(op.getContainer());
  uint64_t position = op.getIndex();
  if (failed(checkField(*type, position)))
    return {};
  if (type->isFlattened)
    return whole;
  if (auto parts = whole.getDefiningOp<kgen::StructCreateOp>())
    return parts.getFields()[position];
  ConcreteType &field = type->field(position);
  if (field.size == 0)
    return create<kgen::UndefOp>(field.lowered);
  return create<kgen::StructExtractOp>(field.lowered, whole, position);
}

Value BodyBuilder::emitStructAddress(kgen::StructAddressOp op) {
  auto [base, pointer] = lookUp(op.getBase());
  ConcreteType *container = elaborator.types.pointee(*pointer);
  FailureOr<mlir::Attribute> position =
      container ? plainAttribute("index", op.getIndex()) : FailureOr<mlir::Attribute>();
  if (failed(position))
    return {};
  int64_t field = cast<mlir::IntegerAttr>(*position).getInt();
  return succeeded(checkField(*container, field)) ? fieldAddress(*container, base, field) : Value();
}

//===-- pop ---------------------------------------------------------------===//

FailureOr<mlir::Attribute> BodyBuilder::plainAttribute(StringRef name, mlir::Attribute attribute) {
  auto expression = dyn_cast<Param>(attribute);
  if (!expression)
    return attribute;
  Evaluator &evaluator = elaborator.evaluator;
  expression = frame->scope->substitute(expression);
  if (name == "name" || name == "combine" || name == "constraints") {
    FailureOr<std::string> text = evaluator.text(expression);
    if (failed(text))
      return failure();
    return mlir::Attribute(builder.getStringAttr(*text));
  }
  if (name == "mask") {
    FailureOr<SmallVector<int64_t>> lanes = evaluator.integers(expression);
    if (failed(lanes))
      return failure();
    return mlir::Attribute(builder.getDenseI64ArrayAttr(*lanes));
  }
  FailureOr<int64_t> value = evaluator.integer(expression);
  if (failed(value))
    return failure();
  if (name == "alignment" && (!llvm::isPowerOf2_64(*value) || *value > INT32_MAX || *value < 0))
    return trace.error() << "an alignment must be a power of two, not " << *value;
  return mlir::Attribute(builder.getI64IntegerAttr(*value));
}

LogicalResult BodyBuilder::expandPack(Param pack, SmallVectorImpl<Value> &operands) {
  if (!(pack = frame->scope->evaluate(pack)))
    return failure();
  if (!pack.is(ParamKind::List) || operands.size() != 1 ||
      !isa<kgen::PointerType>(operands.front().getType()))
    return trace.error() << "a 'pack' is a list of types, and needs one pointer as its operand";
  Value table = operands.pop_back_val();
  for (auto [position, element] : llvm::enumerate(pack.operands())) {
    ConcreteType *type = elaborator.types.get(element);
    if (!type)
      return failure();
    if (type->size)
      operands.push_back(
          load(type->lowered, load(pointerType, offset(table, index(position), pointerType))));
  }
  return success();
}

/// Gives null if the operation has nothing to do.
FailureOr<Operation *> BodyBuilder::emitPopOperation(Operation *op, ConcreteType *type) {
  if (!llvm::isa_and_present<pop::POPDialect>(op->getDialect()))
    return trace.error() << "'" << op->getName() << "' cannot stand in a generator";
  SmallVector<Value, 4> operands = valuesOf(op->getOperands());
  bool isForeign = isa<pop::ExternalCallOp, pop::IntrinsicOp, pop::InlineAsmOp>(op);
  if (isForeign)
    if (auto pack = dyn_cast_or_null<Param>(op->getInherentAttr("pack").value_or(nullptr)))
      if (failed(expandPack(pack, operands)))
        return failure();
  if ((isa<pop::LoadOp>(op) && type->size == 0) ||
      (isa<pop::StoreOp>(op) && kgen::sizeOf(operands.front().getType()) == 0))
    return static_cast<Operation *>(nullptr);

  bool hasResult = type && (type->size || !isForeign);
  Operation *emitted = builder.insert(Operation::create(
      location, op->getName(), hasResult ? mlir::TypeRange(type->lowered) : mlir::TypeRange(),
      operands, op->getRawDictionaryAttrs(), op->getPropertiesStorage(), mlir::BlockRange(), 0));
  for (StringAttr name : op->getName().getAttributeNames()) {
    auto expression = dyn_cast_or_null<Param>(op->getInherentAttr(name).value_or(nullptr));
    if (!expression)
      continue;
    FailureOr<mlir::Attribute> plain =
        name == "pack" ? mlir::Attribute() : plainAttribute(name, expression);
    if (failed(plain))
      return failure();
    emitted->setInherentAttr(name, *plain);
  }

  auto allocation = dyn_cast<pop::StackAllocationOp>(emitted);
  if (auto advance = dyn_cast<pop::OffsetOp>(emitted); allocation || advance) {
    ConcreteType *element =
        elaborator.types.pointee(allocation ? *type : *lookUp(op->getOperand(0)).type);
    if (!element)
      return failure();
    if (advance) {
      advance.setElement(element->lowered);
    } else {
      allocation.setElement(element->lowered);
      auto count = dyn_cast_or_null<mlir::IntegerAttr>(allocation.getCountAttr());
      if (count && static_cast<uint64_t>(count.getInt()) >
                       maxTypeSize / std::max<uint64_t>(element->size, 1))
        return trace.error() << "cannot allocate " << count.getInt() << " values of type "
                             << trace.describe(element->source) << " on the stack";
    }
  }
  if (failed(checkOperandTypes(emitted)))
    return failure();
  return emitted;
}

/// A letter for each operand and then the result: `p`ointer, scalar `i`nteger, `b`ool, or anything.
static StringRef typePatternOf(Operation *op) {
  return llvm::TypeSwitch<Operation *, StringRef>(op)
      .Case<pop::LoadOp>([](auto) { return "p_"; })
      .Case<pop::StoreOp>([](auto) { return "_p"; })
      .Case<pop::OffsetOp>([](auto) { return "pip"; })
      .Case<pop::SelectOp>([](auto) { return "b___"; })
      .Case<pop::IsComptimeOp>([](auto) { return "b"; })
      .Case<pop::PointerCastOp>([](auto) { return "pp"; })
      .Case<pop::PointerToIndexOp, pop::TrapOp>([](auto) { return "pi"; })
      .Case<pop::IndexToPointerOp>([](auto) { return "ip"; })
      .Case<pop::MemcpyOp, pop::MemmoveOp>([](auto) { return "ppi"; })
      .Case<pop::MemsetOp>([](auto) { return "pii"; })
      .Case<pop::AllocOp>([](auto) { return "iip"; })
      .Case<pop::FreeOp>([](auto) { return "p"; })
      .Default(StringRef());
}

static bool fitsPattern(char letter, Type type) {
  auto simd = dyn_cast<kgen::SimdType>(type);
  if (letter == 'i' || letter == 'b')
    return simd && simd.getLength() == 1 &&
           (letter == 'i' ? isInteger(simd.getDtype()) : simd.getDtype() == DType::Bool);
  return letter != 'p' || isa<kgen::PointerType>(type);
}

LogicalResult BodyBuilder::checkOperandTypes(Operation *op) {
  if (op->hasTrait<pop::SimdOperation>())
    return pop::verifySimdOperation(op);
  if (auto shuffle = dyn_cast<pop::ShuffleOp>(op))
    return shuffle.verify();
  if (pop::isAtomic(op))
    return pop::verifyAtomic(op);
  for (auto [position, letter] : llvm::enumerate(typePatternOf(op))) {
    bool isResult = position == op->getNumOperands();
    Type type = isResult ? op->getResult(0).getType() : op->getOperand(position).getType();
    if (!fitsPattern(letter, type))
      return trace.error() << "'" << op->getName() << "' needs "
                           << (letter == 'p'   ? "a pointer"
                               : letter == 'i' ? "a scalar integer"
                                               : "a scalar bool")
                           << " as its "
                           << (isResult ? "result" : "operand " + std::to_string(position + 1))
                           << ", not " << type;
  }
  if (auto select = dyn_cast<pop::SelectOp>(op))
    if (select.getLhs().getType() != select.getType() ||
        select.getRhs().getType() != select.getType())
      return trace.error() << "'" << op->getName() << "' needs two values of its result's type";
  return success();
}

} // namespace fervor::elaborate
