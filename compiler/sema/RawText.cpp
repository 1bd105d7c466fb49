// Reads the text of `__mlir_type` and `__mlir_attr`. docs/intrinsics.md lists what they accept.
#include "compiler/dialects/kgen/Literal.h"
#include "compiler/sema/Checker.h"

#include "llvm/Support/SaveAndRestore.h"

namespace fervor::sema {
namespace {

/// A word or a punctuation mark of the text, or a spliced value.
struct Piece {
  StringRef text;
  Param value;
};

void tokenize(StringRef text, SmallVectorImpl<Piece> &pieces) {
  auto isWordPart = [](char c) { return llvm::isAlnum(c) || StringRef("_.!#-+").contains(c); };
  while (!(text = text.ltrim()).empty()) {
    size_t length = std::max<size_t>(text.take_while(isWordPart).size(), 1);
    if (text[0] == '"')
      length = std::min(text.find('"', 1), text.size() - 1) + 1;
    pieces.push_back({text.take_front(length), {}});
    text = text.drop_front(length);
  }
}

/// Each method gives null if the text is not what it reads.
class RawParser {
public:
  RawParser(Sema &sema, ArrayRef<Piece> pieces) : sema(sema), params(sema.params), rest(pieces) {}

  Param parseWhole(bool isType) {
    Param result = isType ? parseType() : parseAttribute();
    return rest.empty() ? result : Param();
  }

private:
  static constexpr unsigned maxDepth = 64;

  bool take(StringRef text) {
    if (rest.empty() || rest.front().text != text)
      return false;
    rest.consume_front();
    return true;
  }
  Piece next() { return rest.empty() ? Piece() : rest.consume_front(); }

  static std::optional<kgen::DType> builtinDType(StringRef word) {
    if (word == "i1")
      return kgen::DType::Bool;
    return kgen::parseDType(word.starts_with("i") && word != "index" ? "s" + word.str()
                                                                     : word.str());
  }

  Param parseNumber(Param type) {
    Piece piece = next();
    int64_t number = 0;
    if (piece.value && sema.literalKind(piece.value.type()) == LiteralKind::Int)
      return params.op("kgen.literal_cast", type, piece.value.type().operand(0));
    if (piece.value)
      return sema.unwrap(piece.value).type() == type ? sema.unwrap(piece.value) : Param();
    if (std::optional<kgen::DType> dtype = kgen::parseDType(piece.text);
        dtype && type == params.dtypeType)
      return params.integer(type, static_cast<int64_t>(*dtype));
    return piece.text.getAsInteger(10, number) ? Param() : params.integer(type, number);
  }

  Param parseSpliced(function_ref<bool(Param)> isRight) {
    Param value = next().value;
    return value && isRight(value) ? value : Param();
  }

  Param parseOperands(StringRef name) {
    auto node = [&](ParamKind kind, ArrayRef<Param> operands) {
      return llvm::is_contained(operands, Param()) ? Param() : params.make(kind, {}, operands);
    };
    auto after = [&](auto parse) { return take(",") ? parse() : Param(); };
    if (name == "scalar")
      return node(ParamKind::SimdType, {params.index(1), parseNumber(params.dtypeType)});
    if (name == "simd")
      return node(ParamKind::SimdType, {parseNumber(params.indexType),
                                        after([&] { return parseNumber(params.dtypeType); })});
    if (name == "array")
      return node(ParamKind::ArrayType,
                  {parseNumber(params.indexType), after([&] { return parseType(); })});
    if (name == "tuple" || name == "union")
      return node(name == "tuple" ? ParamKind::TupleType : ParamKind::UnionType, parseTypeList());
    if (name != "pointer" && name != "ref")
      return {};
    Param pointee = parseType();
    Param origin = params.absent;
    if (name == "ref")
      origin = after([&] { return parseSpliced([](Param value) { return value.isOrigin(); }); });
    Param space = take(",") ? parseNumber(params.indexType) : params.index(0);
    return node(ParamKind::PointerType, {pointee, origin, space});
  }

  Param parseTypeList() {
    if (!rest.empty() && rest.front().value && !rest.front().value.isType())
      return parseSpliced([&](Param value) {
        return sema.typeOf(value).is(ParamKind::ListType) &&
               sema.typeOf(value).operand(0).isBound();
      });
    SmallVector<Param> types{parseType()};
    while (take(","))
      types.push_back(parseType());
    return llvm::is_contained(types, Param()) ? Param() : params.list(types);
  }

  Param parseType() {
    llvm::SaveAndRestore nesting(depth, depth + 1);
    Piece piece = next();
    if (piece.value || depth > maxDepth)
      return piece.value && piece.value.isType() ? piece.value : Param();
    if (std::optional<kgen::DType> dtype = builtinDType(piece.text))
      return params.simdType({*dtype, 1});
    StringRef name = piece.text;
    if (!name.consume_front("!kgen.") && !name.consume_front("!pop.") &&
        !name.consume_front("!lit."))
      return {};
    if (!take("<"))
      return llvm::StringSwitch<Param>(name)
          .Case("dtype", params.dtypeType)
          .Case("string", params.stringType)
          .Case("int_literal", params.intLiteralType)
          .Case("float_literal", params.floatLiteralType)
          .Case("none", params.noneType)
          .Case("never", params.neverType)
          .Default({});
    Param type = parseOperands(name);
    return take(">") ? type : Param();
  }

  Param parseOrigin() {
    std::optional<kgen::OriginClass> which =
        llvm::StringSwitch<std::optional<kgen::OriginClass>>(next().text)
            .Case("untracked", kgen::OriginClass::Untracked)
            .Case("static", kgen::OriginClass::Static)
            .Case("any", kgen::OriginClass::Any)
            .Default(std::nullopt);
    Param isMutable = take(",") ? parseAttribute() : Param();
    if (!which || !isMutable || !take(">") || sema.unwrap(isMutable).type() != params.boolType)
      return {};
    return params.make(ParamKind::OriginConstant, sema.originType(sema.unwrap(isMutable)), {}, {},
                       static_cast<int64_t>(*which));
  }

  Param parseTypedNumber(StringRef digits) {
    bool isNegative = digits.consume_front("-");
    Param type = take(":") ? parseType() : params.indexType;
    bool isFloat = digits.contains('.');
    if (!type.is(ParamKind::SimdType) || digits.empty() ||
        digits.find_first_not_of(isFloat ? "0123456789.eE+-" : "0123456789") != StringRef::npos)
      return {};
    std::optional<kgen::Literal> number = kgen::Literal::fromSource(digits, isFloat);
    std::string fault;
    if (number && isNegative)
      number = number->unary("-", fault);
    return number ? params.op("kgen.literal_cast", type, number->toParam(params)) : Param();
  }

  Param parseFieldIndex() {
    Param type = parseType();
    Param name = take(",") ? parseAttribute() : Param();
    return type && name ? params.op("kgen.field_index", params.indexType, {type, name}) : Param();
  }

  /// Only the current target can be named, so that operand is not read.
  Param parseTargetQuery() {
    StringRef query = next().text;
    Param key = take(",") && next().value && take(",") ? parseAttribute() : Param();
    if (!key || (take(":") && !parseType()))
      return {};
    if (query == "target_has_feature")
      return params.op("kgen.target.has_feature", params.boolType, key);
    if (query != "target_get_field" || (key.asText() != "triple" && key.asText() != "arch"))
      return {};
    return params.op(key.asText() == "triple" ? "kgen.target.triple" : "kgen.target.cpu",
                     params.stringType, {});
  }

  /// A dictionary, as a List of names and values in turn.
  Param parseProperties() {
    SmallVector<Param> entries;
    while (!take("}")) {
      entries.push_back(params.string(next().text));
      entries.push_back(take("=") ? parseAttribute() : Param());
      if (!entries.back())
        return {};
      take(",");
    }
    return params.list(entries);
  }

  Param parseAttribute() {
    llvm::SaveAndRestore nesting(depth, depth + 1);
    Piece piece = next();
    if (piece.value || depth > maxDepth)
      return piece.value;
    if (piece.text == "true" || piece.text == "false")
      return params.boolean(piece.text == "true");
    if (piece.text == "{")
      return parseProperties();
    if (piece.text.starts_with("\""))
      return params.string(piece.text.drop_front().rtrim('"'));
    if (!take("<"))
      return parseTypedNumber(piece.text);
    if (piece.text == "#lit.origin")
      return parseOrigin();
    Param value;
    if (piece.text == "#kgen.dtype.constant")
      value = parseNumber(params.dtypeType);
    else if (piece.text == "#kgen.struct_field_index_by_name")
      value = parseFieldIndex();
    else if (piece.text == "#kgen.param.expr")
      value = parseTargetQuery();
    else if (piece.text == "#llvm.overflow" || piece.text == "#index.cmp_predicate" ||
             (piece.text == "#index" && take("cmp_predicate")))
      value = params.string(next().text);
    return take(">") && (!take(":") || parseType()) ? value : Param();
  }

  Sema &sema;
  kgen::Params &params;
  ArrayRef<Piece> rest;
  unsigned depth = 0;
};

} // namespace

Value Checker::emitRawText(bool isType, ArrayRef<const Expr *> parts, Location location) {
  SmallVector<Piece> pieces;
  for (const Expr *part : parts) {
    bool isDotted = part->kind == ExprKind::Attribute && parts.size() == 1 &&
                    (*part)[0]->isName(isType ? "__mlir_type" : "__mlir_attr");
    if (isDotted || (part->kind == ExprKind::Name && part->backticked)) {
      tokenize(part->text, pieces);
      continue;
    }
    Value value = emitConstant(part);
    if (!value)
      return {};
    pieces.push_back({{}, asList(value) ? asList(value) : value.constant});
  }
  if (Param result = RawParser(sema, pieces).parseWhole(isType))
    return constant(result, location);
  return error(location) << "this is not an MLIR " << (isType ? "type" : "attribute")
                         << " that Fervor supports";
}

} // namespace fervor::sema
