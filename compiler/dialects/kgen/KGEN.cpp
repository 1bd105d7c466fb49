#include "compiler/dialects/kgen/KGEN.h"

#include "compiler/dialects/kgen/ParamFormat.h"
#include "compiler/dialects/kgen/StructTypeStorage.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

#include "compiler/dialects/kgen/KGENDialect.cpp.inc"

#define GET_TYPEDEF_CLASSES
#include "compiler/dialects/kgen/KGENTypes.cpp.inc"

#define GET_OP_CLASSES
#include "compiler/dialects/kgen/KGENOps.cpp.inc"

namespace fervor::kgen {

void KGENDialect::initialize() {
  addAttributes<Param>();
  addTypes<
#define GET_TYPEDEF_LIST
#include "compiler/dialects/kgen/KGENTypes.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "compiler/dialects/kgen/KGENOps.cpp.inc"
      >();
  addInterfaces<AliasInterface, BytecodeInterface>();
}

mlir::Attribute KGENDialect::parseAttribute(mlir::DialectAsmParser &parser, mlir::Type) const {
  if (parser.parseKeyword("expr") || parser.parseLess())
    return {};
  Param node = parseParam(parser);
  return node && succeeded(parser.parseGreater()) ? node : Param();
}

void KGENDialect::printAttribute(mlir::Attribute attribute,
                                 mlir::DialectAsmPrinter &printer) const {
  printer << "expr<";
  printParam(printer, cast<Param>(attribute));
  printer << '>';
}

//===-- Types -------------------------------------------------------------===//

mlir::Type ParamType::parse(mlir::AsmParser &parser) {
  Param value = succeeded(parser.parseLess()) ? parseParam(parser) : Param();
  if (!value || parser.parseGreater())
    return {};
  return get(parser.getContext(), value);
}

void ParamType::print(mlir::AsmPrinter &printer) const {
  printer << '<';
  printNestedParam(printer, getValue());
  printer << '>';
}

mlir::Type SimdType::parse(mlir::AsmParser &parser) {
  FailureOr<SimdShape> shape = parseSimdShape(parser);
  if (failed(shape))
    return {};
  return get(parser.getContext(), shape->length, shape->dtype);
}

void SimdType::print(mlir::AsmPrinter &printer) const {
  printer << '<' << getLength() << ", " << spelling(getDtype()) << '>';
}

ArrayRef<mlir::Type> StructType::getFields() const { return getImpl()->fields; }
uint64_t StructType::getAlignment() const { return getImpl()->minimumAlignment; }

// `<(!kgen.pointer, !kgen.simd<1, index>) align 64>`
mlir::Type StructType::parse(mlir::AsmParser &parser) {
  SmallVector<mlir::Type> fields;
  uint64_t alignment = 0;
  if (parser.parseLess() || parser.parseCommaSeparatedList(mlir::AsmParser::Delimiter::Paren, [&] {
        return parser.parseType(fields.emplace_back());
      }))
    return {};
  if (succeeded(parser.parseOptionalKeyword("align"))) {
    llvm::SMLoc start = parser.getCurrentLocation();
    if (parser.parseInteger(alignment))
      return {};
    if (!llvm::isPowerOf2_64(alignment)) {
      parser.emitError(start, "an alignment must be a power of two");
      return {};
    }
  }
  if (parser.parseGreater())
    return {};
  return get(parser.getContext(), fields, alignment);
}

void StructType::print(mlir::AsmPrinter &printer) const {
  printer << "<(" << getFields() << ')';
  if (getAlignment())
    printer << " align " << getAlignment();
  printer << '>';
}

LogicalResult UnionType::verify(function_ref<mlir::InFlightDiagnostic()> emitError, uint64_t size,
                                uint64_t alignment) {
  if (!llvm::isPowerOf2_64(alignment))
    return emitError() << "an alignment must be a power of two";
  return success();
}

//===-- Operations --------------------------------------------------------===//

static LogicalResult verifyFunction(mlir::Operation *op, mlir::FunctionType type,
                                    std::optional<ArrayRef<int8_t>> passing) {
  if (type.getNumResults() > 1)
    return op->emitOpError("has more than one result");
  mlir::Region &body = op->getRegion(0);
  if (!body.empty() && !llvm::equal(body.getArgumentTypes(), type.getInputs()))
    return op->emitOpError("has a body whose arguments differ from its type's");
  if (!passing)
    return success();
  if (passing->size() != type.getNumInputs())
    return op->emitOpError("needs one 'passing' for each argument");
  for (int8_t code : *passing)
    if (code < 0 || code > static_cast<int8_t>(Passing::ResultSlot))
      return op->emitOpError("has an unknown 'passing'");
  return success();
}

LogicalResult GeneratorOp::verify() {
  Param parameters = getParameters();
  if (!parameters.is(ParamKind::List) || !llvm::all_of(parameters.operands(), [](Param parameter) {
        return parameter.is(ParamKind::Reference);
      }))
    return emitOpError("needs a list of references as its parameters");
  return verifyFunction(*this, getFunctionType(), getPassing());
}

LogicalResult FuncOp::verify() {
  if (getPointees() && getPointees()->size() != getFunctionType().getNumInputs())
    return emitOpError("needs one of 'pointees' for each argument");
  return verifyFunction(*this, getFunctionType(), getPassing());
}

LogicalResult CallOp::verifySymbolUses(mlir::SymbolTableCollection &symbols) {
  auto callee = symbols.lookupNearestSymbolFrom<FuncOp>(*this, getCalleeAttr());
  if (!callee)
    return emitOpError() << "calls " << getCalleeAttr() << ", which is not a function";
  mlir::FunctionType type = callee.getFunctionType();
  if (!llvm::equal(getOperandTypes(), type.getInputs()) ||
      !llvm::equal((*this)->getResultTypes(), type.getResults()))
    return emitOpError() << "does not match the callee's type " << type;
  return success();
}

/// The type of a field of a concrete struct or array; null if there is none.
static mlir::Type fieldType(mlir::Type container, uint64_t index) {
  if (auto structure = dyn_cast<StructType>(container))
    return index < structure.getFields().size() ? structure.getFields()[index] : mlir::Type();
  auto array = dyn_cast<ArrayType>(container);
  return array && index < array.getLength() ? array.getElement() : mlir::Type();
}

LogicalResult StructCreateOp::verify() {
  if (isa<ParamType>(getType()))
    return success();
  bool matches = isa<StructType, ArrayType>(getType()) && !fieldType(getType(), getNumOperands());
  for (auto [index, field] : llvm::enumerate(getFields()))
    matches &= fieldType(getType(), index) == field.getType();
  if (!matches)
    return emitOpError() << "has operands that are not the fields of " << getType();
  return success();
}

LogicalResult StructExtractOp::verify() {
  mlir::Type container = getContainer().getType();
  if (!isa<ParamType>(container) && fieldType(container, getIndex()) != getType())
    return emitOpError() << "finds no field " << getIndex() << " of type " << getType() << " in "
                         << container;
  return success();
}

LogicalResult StructAddressOp::verify() {
  if (isa<ParamType>(getBase().getType()))
    return success();
  auto index = dyn_cast<mlir::IntegerAttr>(getIndex());
  if (!isa<PointerType>(getBase().getType()) || !isa<PointerType>(getType()))
    return emitOpError("takes a pointer and gives a pointer");
  if (!index || !getContainer() || !isa<StructType>(*getContainer()) ||
      !fieldType(*getContainer(), index.getInt()))
    return emitOpError("needs a 'container' struct and the index of one of its fields");
  return success();
}

} // namespace fervor::kgen
