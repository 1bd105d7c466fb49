// Spells compile-time values as a user would write them.
#include "compiler/dialects/kgen/Literal.h"
#include "compiler/dialects/kgen/Symbols.h"
#include "compiler/sema/Sema.h"

namespace fervor::sema {
namespace {

/// Shared nodes can make the text exponentially long.
constexpr size_t maxLength = 400;

std::string dtypeName(kgen::DType dtype) {
  StringRef raw = kgen::spelling(dtype);
  for (auto [prefix, name] : {std::pair<StringRef, StringRef>{"index", "int"},
                              {"uindex", "uint"},
                              {"si", "int"},
                              {"ui", "uint"},
                              {"bf", "bfloat"},
                              {"f", "float"}})
    if (raw.consume_front(prefix))
      return (name + raw).str();
  return raw.str();
}

class Describer {
public:
  explicit Describer(Sema &sema) : sema(sema), out(text) {}

  std::string finish(Param value) {
    print(value);
    return text.size() > maxLength ? text.substr(0, maxLength) + "..." : text;
  }

private:
  void print(Param value);
  void printAll(ArrayRef<Param> values, StringRef separator = ", ") {
    llvm::interleave(values, out, [&](Param value) { print(value); }, separator);
  }
  void printEnclosed(StringRef open, ArrayRef<Param> values, StringRef close,
                     StringRef separator = ", ") {
    out << open;
    printAll(values, separator);
    out << close;
  }
  void printName(StringAttr symbol) { out << kgen::baseName(symbol); }
  void printStruct(Param type);
  void printFunction(Param function);
  void printAggregate(Param value);
  void printScalar(Param value);
  void printSignature(Signature signature);
  void printOp(Param value);
  void printOrigin(Param origin);

  Sema &sema;
  std::string text;
  llvm::raw_string_ostream out;
};

void Describer::printStruct(Param type) {
  if (sema.isKnown(type, Known::SIMD) && type.operand(1).asInteger() == 1) {
    std::optional<kgen::DType> dtype = kgen::dtypeFromCode(type.operand(0).asInteger().value_or(0));
    if (!dtype || *dtype == kgen::DType::Bool)
      return printEnclosed("Scalar[", type.operand(0), "]");
    std::string name = dtypeName(*dtype);
    size_t capitals = name[0] == 'u' || name[0] == 'b' ? 2 : 1;
    out << StringRef(name).take_front(capitals).upper() << name.substr(capitals);
    return;
  }
  if (sema.isKnown(type, Known::StringSpan) && type == sema.knownType(Known::StaticString))
    return printEnclosed("StaticString", {}, "");
  StructDecl *decl = sema.structOf(type);
  if (decl->isClosure)
    out << "closure ";
  printName(type.text());
  SmallVector<Param> shown;
  for (auto [node, value] : llvm::zip(decl->parameters, type.operands()))
    if (Input input = Input::from(node);
        input.binding != Binding::InferOnly && input.defaultValue != value)
      llvm::append_range(shown, value.is(ParamKind::List) ? value.operands() : ArrayRef(value));
  if (!decl->isClosure && (!shown.empty() || sema.isKnown(type, Known::Tuple)))
    printEnclosed(type.isOriginType() ? "[mut=" : "[", shown, "]");
}

void Describer::printFunction(Param function) {
  auto *decl = dyn_cast_or_null<FunctionDecl>(sema.findSymbol(function.text()));
  if (decl && isa<StructDecl>(decl->parent)) {
    printName(decl->parent->symbol);
    out << ".";
  }
  printName(function.text());
  if (!decl || !decl->type || function.operands().size() < decl->outerParameters.size())
    return;
  SmallVector<Param> shown;
  for (auto [node, value] : llvm::zip(decl->type.parameters(),
                                      function.operands().drop_front(decl->outerParameters.size())))
    if (Input::from(node).binding != Binding::InferOnly && !value.is(ParamKind::Reference))
      llvm::append_range(shown, value.is(ParamKind::List) ? value.operands() : ArrayRef(value));
  if (!shown.empty())
    printEnclosed("[", shown, "]");
}

void Describer::printAggregate(Param value) {
  Param type = value.type();
  std::optional<int64_t> code = value.asInteger();
  if (sema.isKnown(type, Known::DType) && code && kgen::dtypeFromCode(*code))
    out << "DType." << dtypeName(*kgen::dtypeFromCode(*code));
  else if (sema.literalKind(type) != LiteralKind::None)
    print(type.operand(0));
  else if (std::optional<StringRef> content = value.asText())
    print(sema.params.string(*content));
  else if (type.isNone())
    out << "None";
  else if (value.operands().size() == 1 && value.operand(0).type().is(ParamKind::SimdType))
    print(value.operand(0));
  else {
    print(type);
    printEnclosed("(", value.operands(), ")");
  }
}

void Describer::printScalar(Param value) {
  kgen::SimdShape shape = *value.type().simdShape();
  SmallVector<char, 16> bytes = value.simdBytes();
  unsigned width = kgen::byteWidth(shape.dtype);
  for (unsigned lane = 0; lane < shape.length && text.size() <= maxLength; ++lane) {
    APInt bits(8 * width, 0);
    llvm::LoadIntFromMemory(
        bits, reinterpret_cast<const uint8_t *>(bytes.data()) + static_cast<size_t>(lane * width),
        width);
    llvm::SmallString<32> digits;
    if (shape.dtype == kgen::DType::Bool)
      digits = bits.isZero() ? "False" : "True";
    else if (kgen::isFloat(shape.dtype))
      APFloat(kgen::floatSemantics(shape.dtype), bits).toString(digits, 15);
    else
      bits.toString(digits, 10, kgen::isSigned(shape.dtype));
    out << (lane ? ", " : "") << digits;
  }
}

void Describer::printSignature(Signature signature) {
  out << "def";
  SmallVector<Param> written;
  llvm::copy_if(signature.parameters(), std::back_inserter(written),
                [](Param node) { return Input::from(node).binding != Binding::InferOnly; });
  if (!written.empty())
    printEnclosed("[", written, "]");
  printEnclosed("(", signature.arguments(), ")");
  if (signature.raises())
    out << " raises";
  if (signature.raises() && !sema.isKnown(signature.error(), Known::Error))
    printEnclosed(" ", signature.error(), "");
  out << (signature.has(Signature::Thin) ? " thin" : "")
      << (signature.has(Signature::Capturing) ? " capturing" : "")
      << (signature.has(Signature::CAbi) ? " abi(\"C\")" : "") << " -> ";
  print(signature.result());
  for (Param constraint : signature.constraints())
    printEnclosed(" where ", constraint, "");
}

void Describer::printOp(Param value) {
  StringRef name = value.text().getValue();
  if (name == "pop.le" && value.operand(0).asInteger())
    return printAll({value.operand(1), value.operand(0)}, " >= ");
  StringRef infix = llvm::StringSwitch<StringRef>(name)
                        .Case("pop.add", " + ")
                        .Case("pop.sub", " - ")
                        .Case("pop.mul", " * ")
                        .Case("pop.div", " / ")
                        .Case("pop.floordiv", " // ")
                        .Case("pop.mod", " % ")
                        .Case("pop.eq", " == ")
                        .Case("pop.lt", " < ")
                        .Case("pop.le", " <= ")
                        .Case("pop.and", value.type() == sema.params.boolType ? " and " : " & ")
                        .Case("pop.or", value.type() == sema.params.boolType ? " or " : " | ")
                        .Default("");
  if (!infix.empty())
    return text.empty() ? printAll(value.operands(), infix)
                        : printEnclosed("(", value.operands(), ")", infix);
  out << name.split('.').second;
  printEnclosed("(", value.operands(), ")");
}

void Describer::printOrigin(Param origin) {
  if (origin.is(ParamKind::OriginConstant)) {
    constexpr llvm::StringLiteral classes[] = {"Untracked", "Static", "UnsafeAny"};
    out << (sema.mutabilityOf(origin).asInteger() == 1 ? "Mut" : "Imm") << classes[origin.tag()]
        << "Origin";
  } else if (origin.is(ParamKind::OriginUnion)) {
    printEnclosed("origin_of(", origin.operands(), ")");
  } else if (origin.is(ParamKind::OriginCast)) {
    bool weakens = sema.mutabilityOf(origin).asInteger() == 0;
    printEnclosed(weakens ? "ImmOrigin(" : "", origin.operands(), weakens ? ")" : "");
  } else {
    print(origin.operand(0));
    out << (origin.is(ParamKind::OriginField) ? "." + origin.text().str() : "[...]");
  }
}

void Describer::print(Param value) {
  if (text.size() > maxLength)
    return;
  ArrayRef<Param> operands = value.operands();
  switch (value.kind()) {
  case ParamKind::StructType:
    return printStruct(value);
  case ParamKind::SimdType:
    if (std::optional<kgen::SimdShape> shape = value.simdShape())
      out << "!kgen.simd<" << shape->length << ", " << kgen::spelling(shape->dtype) << ">";
    else
      printEnclosed("!kgen.simd<", operands, ">");
    return;
  case ParamKind::PointerType:
    if (!operands[1].isPresent())
      return printEnclosed("!kgen.pointer<", operands[0], ">");
    printEnclosed("ref[", operands[1], "] ");
    return print(operands[0]);
  case ParamKind::ArrayType:
    return printEnclosed("!kgen.array<", operands, ">");
  case ParamKind::TupleType:
    return printEnclosed("!kgen.tuple<", operands, ">");
  case ParamKind::UnionType:
    return printEnclosed("!kgen.union<", operands, ">");
  case ParamKind::ListType:
    return printEnclosed("*", operands, "");
  case ParamKind::OpaqueType:
    out << (value.isNone() ? "None" : value.isNever() ? "Never" : "!kgen." + value.text().str());
    return;
  case ParamKind::FunctionType:
    return printSignature(Signature(value));
  case ParamKind::FunctionLiteralType:
    return print(sema.typeOf(operands[0]));
  case ParamKind::Trait:
    return printName(value.text());
  case ParamKind::Function:
    return value.text() ? printFunction(value) : printAll(operands);
  case ParamKind::TraitSet:
    return operands.empty() ? printEnclosed("AnyType", {}, "") : printAll(operands, " & ");
  case ParamKind::Simd:
    return printScalar(value);
  case ParamKind::IntLiteral:
    out << value.text().getValue();
    return;
  case ParamKind::FloatLiteral:
    return print(sema.params.op("kgen.literal_cast",
                                sema.params.simdType({kgen::DType::Float64, 1}), value));
  case ParamKind::String:
  case ParamKind::StringAddress:
    out << '"';
    out.write_escaped(value.text().getValue()) << '"';
    return;
  case ParamKind::Aggregate:
    return printAggregate(value);
  case ParamKind::List:
    return printEnclosed("[", operands, "]");
  case ParamKind::Reference:
    out << (referenceName(value).empty() ? "_" : referenceName(value));
    return;
  case ParamKind::Field: {
    print(operands[0]);
    ArrayRef<kgen::Field> fields = sema.fields(operands[0].type());
    if (fields.size() > 1)
      out << "." << fields[value.tag()].name.getValue();
    return;
  }
  case ParamKind::Element:
  case ParamKind::Bind:
    print(operands[0]);
    return printEnclosed("[", operands.drop_front(), "]");
  case ParamKind::Member:
    print(operands[0]);
    out << "." << value.text().getValue();
    return;
  case ParamKind::Witness:
    printEnclosed("", operands[0], ".");
    return value.text() ? printName(value.text()) : printEnclosed("__call__", {}, "");
  case ParamKind::Lambda:
    return print(operands[1]);
  case ParamKind::Op:
    return printOp(value);
  case ParamKind::Cond:
    printEnclosed("(", operands[1], " if ");
    printEnclosed("", operands[0], " else ");
    return printEnclosed("", operands[2], ")");
  case ParamKind::ConformsTo:
    return printEnclosed("conforms_to(", operands, ")");
  case ParamKind::Same:
    return printAll(operands, " == ");
  case ParamKind::Call:
    print(operands[0]);
    return printEnclosed("(", operands.drop_front(), ")");
  case ParamKind::OriginConstant:
  case ParamKind::OriginField:
  case ParamKind::OriginInterior:
  case ParamKind::OriginUnion:
  case ParamKind::OriginCast:
    return printOrigin(value);
  case ParamKind::Input: {
    constexpr llvm::StringLiteral conventions[] = {"", "mut ", "var ", "ref ", "deinit "};
    Input input = Input::from(value);
    out << conventions[static_cast<size_t>(input.convention)];
    if (input.name && !input.name.empty())
      out << input.name.getValue() << ": ";
    return print(input.type);
  }
  case ParamKind::Rebind:
  case ParamKind::AddressOf:
  case ParamKind::Constraint:
    return print(operands[0]);
  default:
    out << "...";
  }
}

} // namespace

std::string Sema::describe(Param value) { return Describer(*this).finish(value); }

} // namespace fervor::sema
