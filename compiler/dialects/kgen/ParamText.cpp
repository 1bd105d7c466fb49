// The textual form of `Param`.
#include "compiler/dialects/kgen/ParamFormat.h"

namespace fervor::kgen {
namespace {

/// A node is printed in place if it has no more than this many nodes, shared ones counted again.
constexpr int inlineNodeLimit = 16;
constexpr unsigned nestingLimit = 1000;

bool fitsBudget(Param node, int &budget) {
  if (--budget < 0)
    return false;
  if (node.type() && !fitsBudget(node.type(), budget))
    return false;
  return llvm::all_of(node.operands(), [&](Param operand) { return fitsBudget(operand, budget); });
}

bool isPrintedInPlace(Param node) {
  int budget = inlineNodeLimit;
  return fitsBudget(node, budget);
}

std::optional<ParamKind> kindOf(StringRef keyword) {
  for (uint8_t code = 0; !keywordOf(static_cast<ParamKind>(code)).empty(); ++code)
    if (keywordOf(static_cast<ParamKind>(code)) == keyword)
      return static_cast<ParamKind>(code);
  return std::nullopt;
}

class NodeParser {
public:
  explicit NodeParser(mlir::AsmParser &parser) : parser(parser), context(parser.getContext()) {}

  Param parse() {
    if (depth == nestingLimit) {
      parser.emitError(parser.getCurrentLocation(), "the expression is nested too deeply");
      return {};
    }
    ++depth;
    Param node = parseNode();
    --depth;
    return node;
  }

private:
  Param parseNode() {
    llvm::SMLoc start = parser.getCurrentLocation();
    StringRef keyword;
    if (succeeded(parser.parseOptionalKeyword(&keyword)))
      return parseKeyworded(keyword, start);

    APInt digits;
    if (mlir::OptionalParseResult integer = parser.parseOptionalInteger(digits);
        integer.has_value())
      return succeeded(*integer) ? parseIntegerType(digits, start) : Param();

    Param node;
    return succeeded(parser.parseAttribute(node)) ? node : Param();
  }

  Param parseIntegerType(const APInt &value, llvm::SMLoc start) {
    Param type = succeeded(parser.parseColon()) ? parse() : Param();
    if (!type)
      return {};
    if (value.getSignificantBits() > 64) {
      parser.emitError(start, "the integer does not fit in 64 bits");
      return {};
    }
    return build({ParamKind::Simd, type, {}, {}, value.getSExtValue()}, start);
  }

  Param parseKeyworded(StringRef keyword, llvm::SMLoc start) {
    if (keyword == "_")
      return Param::getVerbatim(context, ParamKind::Absent, {});
    if (keyword == "true" || keyword == "false")
      return Param::getVerbatim(context, ParamKind::Simd, simdType({DType::Bool, 1}), {}, {},
                                keyword == "true");
    if (keyword == "none" || keyword == "never")
      return Param::getVerbatim(context, ParamKind::OpaqueType, {}, {},
                                StringAttr::get(context, keyword));
    if (std::optional<DType> dtype = parseDType(keyword))
      return simdType({*dtype, 1});
    if (keyword == "simd") {
      FailureOr<SimdShape> shape = parseSimdShape(parser);
      return succeeded(shape) ? simdType(*shape) : Param();
    }
    if (std::optional<ParamKind> kind = kindOf(keyword))
      return parseParts(*kind, start);
    parser.emitError(start) << "unknown kind of expression '" << keyword << "'";
    return {};
  }

  Param parseParts(ParamKind kind, llvm::SMLoc start) {
    detail::ParamStorage::KeyTy node{kind, {}, {}, {}, 0};
    if (std::string text; succeeded(parser.parseOptionalString(&text)))
      node.text = StringAttr::get(context, text);
    if (succeeded(parser.parseOptionalLSquare()) &&
        (parser.parseInteger(node.tag) || parser.parseRSquare()))
      return {};
    SmallVector<Param> operands;
    if (parser.parseCommaSeparatedList(mlir::AsmParser::Delimiter::OptionalParen, [&] {
          return success(static_cast<bool>(operands.emplace_back(parse())));
        }))
      return {};
    node.operands = operands;
    if (succeeded(parser.parseOptionalColon()) && !(node.type = parse()))
      return {};
    return build(node, start);
  }

  Param build(const detail::ParamStorage::KeyTy &node, llvm::SMLoc start) {
    if (StringRef problem = findMalformation(node); !problem.empty()) {
      parser.emitError(start) << "malformed '" << keywordOf(node.kind) << "': " << problem;
      return {};
    }
    return Param::getVerbatim(context, node.kind, node.type, node.operands, node.text, node.tag);
  }

  Param simdType(SimdShape shape) {
    return Param::getVerbatim(context, ParamKind::SimdType, {}, {}, {},
                              int64_t{shape.length} << 8 | static_cast<int64_t>(shape.dtype));
  }

  mlir::AsmParser &parser;
  MLIRContext *context;
  unsigned depth = 0;
};

/// Prints the short form of a node, if it has one.
bool printShortForm(mlir::AsmPrinter &printer, Param node) {
  if (node.is(ParamKind::Absent)) {
    printer << '_';
    return true;
  }
  if (node.isNone() || node.isNever()) {
    printer << node.text().getValue();
    return true;
  }
  if (std::optional<SimdShape> shape = node.simdShape()) {
    if (shape->length == 1)
      printer << spelling(shape->dtype);
    else if (shape->length > 1 && shape->length <= maxSimdLength)
      printer << "simd<" << shape->length << ", " << spelling(shape->dtype) << '>';
    else
      return false;
    return true;
  }
  if (!node.is(ParamKind::Simd) || !node.asInteger())
    return false;
  if (node.type().simdShape() == SimdShape{DType::Bool, 1} && (node.tag() & ~1) == 0) {
    printer << (node.tag() ? "true" : "false");
  } else {
    printer << node.tag() << " : ";
    printParam(printer, node.type());
  }
  return true;
}

} // namespace

FailureOr<SimdShape> parseSimdShape(mlir::AsmParser &parser) {
  llvm::SMLoc start = parser.getCurrentLocation();
  unsigned length = 0;
  StringRef name;
  if (parser.parseLess() || parser.parseInteger(length) || parser.parseComma() ||
      parser.parseKeyword(&name) || parser.parseGreater())
    return failure();
  std::optional<DType> dtype = parseDType(name);
  if (!dtype)
    return parser.emitError(start) << "unknown dtype '" << name << "'";
  if (length == 0 || length > maxSimdLength)
    return parser.emitError(start) << "a SIMD type has from 1 to " << maxSimdLength << " lanes";
  return SimdShape{*dtype, length};
}

Param parseParam(mlir::AsmParser &parser) { return NodeParser(parser).parse(); }

void printParam(mlir::AsmPrinter &printer, Param node) {
  if (printShortForm(printer, node))
    return;
  printer << keywordOf(node.kind());
  if (node.text()) {
    printer << ' ';
    printer.printString(node.text());
  }
  if (node.tag())
    printer << '[' << node.tag() << ']';
  if (!node.operands().empty()) {
    printer << '(';
    llvm::interleaveComma(node.operands(), printer,
                          [&](Param operand) { printNestedParam(printer, operand); });
    printer << ')';
  }
  if (node.type()) {
    printer << " : ";
    printNestedParam(printer, node.type());
  }
}

void printNestedParam(mlir::AsmPrinter &printer, Param node) {
  if (isPrintedInPlace(node))
    printParam(printer, node);
  else
    printer.printAttribute(node);
}

mlir::OpAsmDialectInterface::AliasResult AliasInterface::getAlias(mlir::Attribute attribute,
                                                                  llvm::raw_ostream &out) const {
  auto node = dyn_cast<Param>(attribute);
  if (!node || isPrintedInPlace(node))
    return AliasResult::NoAlias;
  out << keywordOf(node.kind());
  return AliasResult::FinalAlias;
}

} // namespace fervor::kgen
