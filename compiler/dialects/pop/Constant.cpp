// `pop.constant 1.5 : T` fills every lane, and `pop.constant [1, 2] : T` lists them. A float with
// no decimal form is written as `bits 0x7FC00000`.
#include "compiler/dialects/pop/POP.h"

namespace fervor::pop {
namespace {

using kgen::DType;

/// A lane as written, before its type is known.
struct Literal {
  enum Kind : uint8_t { Integer, Float, Bits } kind = Integer;
  APInt integer;
  double real = 0;
};

} // namespace

static mlir::ParseResult parseLiteral(mlir::OpAsmParser &parser, Literal &literal) {
  if (succeeded(parser.parseOptionalKeyword("bits"))) {
    literal.kind = Literal::Bits;
    return parser.parseInteger(literal.integer);
  }
  bool isNegative = succeeded(parser.parseOptionalMinus());
  if (mlir::OptionalParseResult parsed = parser.parseOptionalInteger(literal.integer);
      parsed.has_value()) {
    literal.integer = literal.integer.zext(literal.integer.getBitWidth() + 1);
    if (isNegative)
      literal.integer.negate();
    return *parsed;
  }
  literal.kind = Literal::Float;
  if (parser.parseFloat(literal.real))
    return failure();
  if (isNegative)
    literal.real = -literal.real;
  return success();
}

static APInt floatBits(double value, DType dtype) {
  APFloat converted(value);
  bool losesInfo = false;
  converted.convert(kgen::floatSemantics(dtype), APFloat::rmNearestTiesToEven, &losesInfo);
  return converted.bitcastToAPInt();
}

static std::optional<APInt> laneBits(const Literal &literal, DType dtype) {
  if (literal.kind == Literal::Float)
    return kgen::isFloat(dtype) ? std::optional(floatBits(literal.real, dtype)) : std::nullopt;
  if (literal.kind == Literal::Integer && kgen::isFloat(dtype))
    return floatBits(literal.integer.signedRoundToDouble(), dtype);
  unsigned width = 8 * kgen::byteWidth(dtype);
  bool fits = kgen::isSigned(dtype) ? literal.integer.isSignedIntN(width)
                                    : !literal.integer.isNegative() &&
                                          literal.integer.isIntN(dtype == DType::Bool ? 1 : width);
  return fits ? std::optional(literal.integer.sextOrTrunc(width)) : std::nullopt;
}

mlir::ParseResult ConstantOp::parse(mlir::OpAsmParser &parser, mlir::OperationState &state) {
  llvm::SMLoc start = parser.getCurrentLocation();
  SmallVector<Literal> literals;
  auto parseLane = [&] { return parseLiteral(parser, literals.emplace_back()); };
  if (parser.parseCommaSeparatedList(mlir::AsmParser::Delimiter::OptionalSquare, parseLane) ||
      (literals.empty() && parseLane()))
    return failure();
  kgen::SimdType type;
  if (parser.parseOptionalAttrDict(state.attributes) || parser.parseColonType(type))
    return failure();
  if (literals.size() != 1 && literals.size() != type.getLength())
    return parser.emitError(start) << "expected 1 or " << type.getLength() << " lanes";

  unsigned width = kgen::byteWidth(type.getDtype());
  SmallVector<uint8_t> bytes(type.getShape().byteSize());
  for (size_t lane = 0; lane < type.getLength(); ++lane) {
    std::optional<APInt> bits = laneBits(literals[lane % literals.size()], type.getDtype());
    if (!bits)
      return parser.emitError(start) << "a lane does not fit " << type;
    llvm::StoreIntToMemory(*bits, &bytes[lane * width], width);
  }
  state.getOrAddProperties<Properties>().bytes =
      parser.getBuilder().getStringAttr(llvm::toStringRef(bytes));
  state.addTypes(type);
  return success();
}

static void printLane(llvm::raw_ostream &out, const APInt &bits, DType dtype) {
  if (dtype == DType::Bool) {
    out << llvm::toStringRef(!bits.isZero());
    return;
  }
  if (kgen::isInteger(dtype)) {
    bits.print(out, kgen::isSigned(dtype));
    return;
  }
  APFloat value(kgen::floatSemantics(dtype), bits);
  if (!value.isFinite()) {
    out << "bits 0x" << llvm::toString(bits, 16, /*Signed=*/false);
    return;
  }
  llvm::SmallString<32> text;
  value.toString(text);
  // The lexer takes a number for a float only if it has a point.
  if (!text.str().contains('.'))
    text.insert(text.begin() + std::min(text.find('E'), text.size()), {'.', '0'});
  out << text;
}

void ConstantOp::print(mlir::OpAsmPrinter &printer) {
  auto type = cast<kgen::SimdType>(getType());
  SmallVector<APInt> lanes = getLanes();
  auto print = [&](const APInt &bits) { printLane(printer.getStream(), bits, type.getDtype()); };
  if (llvm::all_equal(lanes)) {
    printer << ' ';
    print(lanes.front());
  } else {
    printer << " [";
    llvm::interleaveComma(lanes, printer, print);
    printer << ']';
  }
  printer.printOptionalAttrDict((*this)->getAttrs(), {getBytesAttrName()});
  printer << " : " << getType();
}

SmallVector<APInt> ConstantOp::getLanes() {
  auto type = cast<kgen::SimdType>(getType());
  unsigned width = kgen::byteWidth(type.getDtype());
  SmallVector<APInt> lanes(type.getLength(), APInt(8 * width, 0));
  for (auto [index, lane] : llvm::enumerate(lanes))
    llvm::LoadIntFromMemory(lane, getBytes().bytes_begin() + index * width, width);
  return lanes;
}

LogicalResult ConstantOp::verify() {
  auto type = dyn_cast<kgen::SimdType>(getType());
  if (!type || type.getShape().byteSize() != getBytes().size())
    return emitOpError("needs a concrete SIMD type of the size of its bytes");
  return success();
}

} // namespace fervor::pop
