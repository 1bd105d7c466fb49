// The name and the shape of each kind of `Param`, against which stored nodes are checked.
#include "compiler/dialects/kgen/ParamFormat.h"
#include "compiler/dialects/kgen/Signature.h"

namespace fervor::kgen {
namespace {

using Node = detail::ParamStorage::KeyTy;

constexpr unsigned many = ~0U;
enum Needs : uint8_t { Text = 1, Type = 2 };

struct Shape {
  StringRef keyword;
  unsigned minOperands = 0;
  unsigned maxOperands = 0;
  unsigned needs = 0;
};

Shape shapeOf(ParamKind kind) {
  switch (kind) {
    // clang-format off
  case ParamKind::Absent:              return {"absent"};
  case ParamKind::StructType:          return {"struct", 0, many, Text};
  case ParamKind::SimdType:            return {"simd_type", 0, 2};
  case ParamKind::PointerType:         return {"pointer", 3, 3};
  case ParamKind::ArrayType:           return {"array", 2, 2};
  case ParamKind::TupleType:           return {"tuple", 1, 1};
  case ParamKind::UnionType:           return {"union", 1, 1};
  case ParamKind::ListType:            return {"list_type", 1, 1};
  case ParamKind::OpaqueType:          return {"opaque", 0, 0, Text};
  case ParamKind::FunctionType:        return {"function_type", 5, 5};
  case ParamKind::FunctionLiteralType: return {"function_literal", 1, 1};
  case ParamKind::Trait:               return {"trait", 0, many, Text};
  case ParamKind::TraitSet:            return {"traits", 0, many};
  case ParamKind::Simd:                return {"lanes", 0, 0, Type};
  case ParamKind::IntLiteral:          return {"int_literal", 0, 0, Text};
  case ParamKind::FloatLiteral:        return {"float_literal", 0, 0, Text};
  case ParamKind::String:              return {"string", 0, 0, Text};
  case ParamKind::Aggregate:           return {"aggregate", 0, many};
  case ParamKind::List:                return {"list", 0, many};
  case ParamKind::StringAddress:       return {"string_address", 0, 0, Text};
  case ParamKind::Memory:              return {"memory", 0, many};
  case ParamKind::AddressOf:           return {"address_of", 1, 1};
  case ParamKind::Capture:             return {"capture", 0, many, Text};
  case ParamKind::Function:            return {"function", 0, many};
  case ParamKind::Reference:           return {"ref", 0, 0, Text};
  case ParamKind::Field:               return {"field", 1, 1};
  case ParamKind::Element:             return {"element", 2, 2};
  case ParamKind::Member:              return {"member", 1, many, Text};
  case ParamKind::Witness:             return {"witness", 1, many};
  case ParamKind::Lambda:              return {"lambda", 2, many};
  case ParamKind::Bind:                return {"bind", 1, many};
  case ParamKind::Op:                  return {"op", 0, many, Text};
  case ParamKind::Cond:                return {"cond", 3, 3};
  case ParamKind::ConformsTo:          return {"conforms_to", 2, 2};
  case ParamKind::Same:                return {"same", 2, 2};
  case ParamKind::Rebind:              return {"rebind", 1, 1};
  case ParamKind::Call:                return {"call", 1, many};
  case ParamKind::Iterate:             return {"iterate", 2, 2};
  case ParamKind::OriginConstant:      return {"origin"};
  case ParamKind::OriginField:         return {"origin_field", 1, 1, Text};
  case ParamKind::OriginInterior:      return {"origin_interior", 1, 1};
  case ParamKind::OriginUnion:         return {"origin_union", 0, many};
  case ParamKind::OriginCast:          return {"origin_cast", 1, 1};
  case ParamKind::Input:               return {"input", 3, 3};
  case ParamKind::Constraint:          return {"constraint", 1, many};
    // clang-format on
  }
  return {};
}

bool isListOf(Param list, ParamKind kind) {
  return list.is(ParamKind::List) &&
         llvm::all_of(list.operands(), [&](Param element) { return element.is(kind); });
}

StringRef checkSimdType(const Node &node) {
  if (!node.operands.empty())
    return node.operands.size() == 2 ? "" : "it needs a length and a dtype";
  // A length that the elaborator will refuse can still be written in a package.
  return dtypeFromCode(node.tag & 0xFF) ? "" : "its dtype is unknown";
}

StringRef checkLanes(const Node &node) {
  std::optional<SimdShape> shape = node.type.simdShape();
  if (!shape)
    return "its type is not a known SIMD type";
  uint64_t size = uint64_t{byteWidth(shape->dtype)} * shape->length;
  bool fits = node.text ? node.text.size() == size : size <= sizeof(node.tag);
  return fits ? "" : "its bytes do not fill its type";
}

/// `Input::toParam` packs these.
bool isInputTag(uint64_t tag) {
  return (tag & 0xF) <= llvm::to_underlying(Convention::Deinit) &&
         (tag >> 4 & 0xF) <= llvm::to_underlying(Binding::Keyword) &&
         tag >> 8 <= llvm::to_underlying(Variadic::Keywords);
}

bool isIntegerText(StringRef digits) {
  digits.consume_front("-");
  return !digits.empty() && llvm::all_of(digits, llvm::isDigit);
}

bool isFloatText(StringRef text) {
  if (llvm::is_contained({"-0", "inf", "-inf", "nan"}, text))
    return true;
  auto [numerator, denominator] = text.split('/');
  return isIntegerText(numerator) && isIntegerText(denominator) && !denominator.ltrim('0').empty();
}

} // namespace

StringRef keywordOf(ParamKind kind) { return shapeOf(kind).keyword; }

StringRef findMalformation(const Node &node) {
  Shape shape = shapeOf(node.kind);
  if (shape.keyword.empty())
    return "its kind is unknown";
  if (node.operands.size() < shape.minOperands || node.operands.size() > shape.maxOperands)
    return "it has the wrong number of operands";
  if ((shape.needs & Text) && !node.text)
    return "it has no name";
  if ((shape.needs & Type) && !node.type)
    return "it has no type";

  switch (node.kind) {
  case ParamKind::SimdType:
    return checkSimdType(node);
  case ParamKind::Simd:
    return checkLanes(node);
  case ParamKind::IntLiteral:
    return isIntegerText(node.text) ? "" : "it is not a number";
  case ParamKind::FloatLiteral:
    return isFloatText(node.text) ? "" : "it is not a fraction";
  case ParamKind::FunctionType:
    return isListOf(node.operands[0], ParamKind::Input) &&
                   isListOf(node.operands[1], ParamKind::Input) &&
                   isListOf(node.operands[4], ParamKind::Constraint)
               ? ""
               : "it needs lists of inputs and of constraints";
  case ParamKind::Lambda:
    return isListOf(node.operands[0], ParamKind::Input) ? "" : "it needs a list of inputs";
  case ParamKind::Function:
    if (node.tag == static_cast<int64_t>(Receiver::Called))
      return node.operands.empty() ? "it does not bind a function type" : "";
    return node.text ? "" : "it has no name";
  case ParamKind::OriginConstant:
    return static_cast<uint64_t>(node.tag) <= static_cast<uint64_t>(OriginClass::Any)
               ? ""
               : "its class is unknown";
  case ParamKind::Input:
    return isInputTag(node.tag) ? "" : "its convention, binding or kind of variadic is unknown";
  case ParamKind::Field:
    return node.tag >= 0 ? "" : "its index is negative";
  default:
    return "";
  }
}

} // namespace fervor::kgen
