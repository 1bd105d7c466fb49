#include "compiler/dialects/kgen/Params.h"

#include "compiler/dialects/kgen/Signature.h"

#include <cstring>

namespace fervor::kgen {

using enum ParamKind;

Params::Params(MLIRContext *context, Declarations &declarations)
    : context(context), declarations(declarations) {
  auto opaque = [&](StringRef name) { return verbatim(OpaqueType, {}, {}, text(name)); };
  absent = verbatim(Absent, {});
  noneType = opaque("none");
  neverType = opaque("never");
  stringType = opaque("string");
  intLiteralType = opaque("int_literal");
  floatLiteralType = opaque("float_literal");
  anyType = verbatim(TraitSet, {});
  boolType = simdType({DType::Bool, 1});
  indexType = simdType({DType::Index, 1});
  dtypeType = simdType({DType::UInt8, 1});
  trueValue = integer(boolType, 1);
  falseValue = integer(boolType, 0);
}

Param Params::verbatim(ParamKind kind, Param type, ArrayRef<Param> operands, StringAttr text,
                       int64_t tag) const {
  return Param::getVerbatim(context, kind, type, operands, text, tag);
}

Param Params::make(ParamKind kind, Param type, ArrayRef<Param> operands, StringAttr text,
                   int64_t tag) {
  if (Param folded = foldNode(kind, type, operands, text, tag))
    return folded;
  return verbatim(kind, type, operands, text, tag);
}

static Param withoutRebind(Param value) { return value.is(Rebind) ? value.operand(0) : value; }

Param Params::foldNode(ParamKind kind, Param type, ArrayRef<Param> operands, StringAttr text,
                       int64_t tag) {
  switch (kind) {
  case SimdType: {
    if (operands.empty())
      return {};
    std::optional<int64_t> length = operands[0].asInteger();
    std::optional<int64_t> code = operands[1].asInteger();
    std::optional<DType> dtype = code ? dtypeFromCode(*code) : std::nullopt;
    if (!length || !dtype || *length < 1 || *length > maxSimdLength)
      return {};
    return simdType({*dtype, static_cast<unsigned>(*length)});
  }
  case TraitSet: {
    SmallVector<Param> traits;
    for (Param trait : operands)
      llvm::append_range(traits, trait.is(TraitSet) ? trait.operands() : ArrayRef(trait));
    sortUnique(traits);
    return verbatim(TraitSet, {}, traits);
  }
  case List:
    return list(operands);
  case Aggregate:
    return foldAggregate(type, operands);
  case ParamKind::Field:
    if (operands[0].is(Aggregate) && static_cast<size_t>(tag) < operands[0].operands().size())
      return operands[0].operand(tag);
    return {};
  case Element: {
    Param list = operands[0];
    if (list.type().is(ListType))
      return verbatim(Element, list.type().operand(0), operands);
    std::optional<int64_t> position = operands[1].asInteger();
    if (list.is(List) && position && static_cast<size_t>(*position) < list.operands().size())
      return list.operand(*position);
    return type.isBound() ? verbatim(Element, anyType, operands) : Param();
  }
  case Member:
  case Witness: {
    SmallVector<Param, 2> stripped(operands);
    stripped[0] = withoutRebind(stripped[0]);
    Param projection = verbatim(kind, type, stripped, text, tag);
    Param resolved = stripped[0].isConcreteKind() || (kind == Member && type.is(TraitSet))
                         ? declarations.resolve(projection)
                         : Param();
    return resolved ? resolved : projection;
  }
  case Bind:
    return foldBind(type, operands);
  case Op:
    return foldOp(text.getValue(), type, operands);
  case Cond:
    if (std::optional<int64_t> choice = operands[0].asInteger())
      return operands[*choice ? 1 : 2];
    return operands[1] == operands[2] ? operands[1] : Param();
  case ConformsTo:
    return conformsTo(operands[0], operands[1]);
  case Same:
    return foldSame(withoutRebind(operands[0]), withoutRebind(operands[1]));
  case Rebind: {
    Param value = withoutRebind(operands[0]);
    if (value.type() == type || value.isConcreteKind() || value.is(List))
      return value;
    if (value.is(Function) || value.is(Lambda))
      return verbatim(value.kind(), type, value.operands(), value.text(), value.tag());
    return verbatim(Rebind, type, value);
  }
  case OriginField:
  case OriginInterior:
  case OriginUnion:
  case OriginCast:
    return foldOrigin(kind, type, operands, text);
  default:
    return {};
  }
}

Param Params::mapChildren(Param node, function_ref<Param(Param)> map) {
  if (node.is(Cond))
    if (std::optional<int64_t> choice = map(node.operand(0)).asInteger())
      return map(node.operand(*choice ? 1 : 2));
  Param type = node.type() ? map(node.type()) : Param();
  bool changed = type != node.type();
  SmallVector<Param, 6> operands;
  for (Param operand : node.operands()) {
    operands.push_back(map(operand));
    changed |= operands.back() != operand;
  }
  return changed ? make(node.kind(), type, operands, node.text(), node.tag()) : node;
}

Param Params::simdType(SimdShape shape) {
  return verbatim(SimdType, {}, {}, {},
                  static_cast<int64_t>(shape.length) << 8 | static_cast<int64_t>(shape.dtype));
}

Param Params::pointerType(Param pointee, Param origin) {
  return verbatim(PointerType, {}, {pointee, origin ? origin : absent, index(0)});
}

Param Params::integer(Param type, int64_t value) {
  DType dtype = type.simdShape()->dtype;
  unsigned bits = 8 * byteWidth(dtype);
  if (bits > 64) {
    APInt wide(bits, value, /*isSigned=*/true);
    return simd(type, {reinterpret_cast<const char *>(wide.getRawData()), bits / 8});
  }
  if (isSigned(dtype))
    value = llvm::SignExtend64(value, bits);
  else
    value = static_cast<int64_t>(value & llvm::maxUIntN(dtype == DType::Bool ? 1 : bits));
  return verbatim(Simd, type, {}, {}, value);
}

Param Params::simd(Param type, ArrayRef<char> bytes) {
  if (type.simdShape()->length != 1 || bytes.size() > sizeof(int64_t))
    return verbatim(Simd, type, {}, text(StringRef(bytes.data(), bytes.size())));
  int64_t bits = 0;
  std::memcpy(&bits, bytes.data(), bytes.size());
  return integer(type, bits);
}

Param Params::aggregate(Param type, ArrayRef<Param> fields) {
  return make(Aggregate, type, fields);
}

/// Taking a value apart and putting it together again gives the value.
Param Params::foldAggregate(Param type, ArrayRef<Param> fields) {
  if (fields.empty() || !fields[0].is(ParamKind::Field))
    return {};
  Param whole = fields[0].operand(0);
  for (auto [position, part] : llvm::enumerate(fields))
    if (!part.is(ParamKind::Field) || part.operand(0) != whole ||
        part.tag() != static_cast<int64_t>(position))
      return {};
  return whole.type() == type ? whole : Param();
}

Param Params::field(Param aggregate, unsigned index) {
  if (aggregate.is(Aggregate))
    return aggregate.operand(index);
  return make(ParamKind::Field, declarations.fields(aggregate.type())[index].type, aggregate, {},
              index);
}

Param Params::foldBind(Param type, ArrayRef<Param> operands) {
  Param target = withoutRebind(operands[0]);
  ArrayRef<Param> values = operands.drop_front();
  if (target.is(Lambda) && target.operand(0).operands().size() == values.size()) {
    Substitution substitute(*this);
    substitute.bindInputs(target.operand(0).operands(), values);
    return substitute(target.operand(1));
  }
  if (target.is(Function)) {
    SmallVector<Param> bindings(target.operands());
    llvm::append_range(bindings, values);
    return verbatim(Function, type, bindings, target.text(), target.tag());
  }
  return values.empty() ? target : Param();
}

Param Params::foldSame(Param left, Param right) {
  if (left == right)
    return trueValue;
  auto isSettled = [](Param value) {
    return !value.has(Param::HasReference) && !value.has(Param::HasComputation);
  };
  if (isSettled(left) && isSettled(right))
    return falseValue;
  if (left.isConcreteKind() && right.isConcreteKind() &&
      (left.kind() != right.kind() || left.text() != right.text()))
    return falseValue;
  if (right.stableHash() < left.stableHash())
    std::swap(left, right);
  return verbatim(Same, boolType, {left, right});
}

/// In normal form, a cast stands only at the top, and a union only there or just below it.
Param Params::foldOrigin(ParamKind kind, Param type, ArrayRef<Param> operands, StringAttr text) {
  auto withType = [&](Param origin) {
    if (origin.type() == type)
      return origin;
    if (origin.is(OriginConstant) || origin.is(OriginUnion))
      return verbatim(origin.kind(), type, origin.operands(), {}, origin.tag());
    return verbatim(OriginCast, type, origin);
  };
  SmallVector<Param, 4> parts;
  Param constant;
  for (Param operand : operands) {
    if (operand.is(OriginCast))
      operand = operand.operand(0);
    if (!operand.is(OriginConstant))
      llvm::append_range(parts, operand.is(OriginUnion) ? operand.operands() : ArrayRef(operand));
    else if (operand.tag() == static_cast<int64_t>(OriginClass::Any))
      return withType(operand);
    else if (!constant || operand.tag() == static_cast<int64_t>(OriginClass::Untracked))
      constant = operand;
  }
  if (parts.empty())
    return constant ? withType(constant) : verbatim(OriginConstant, type);
  if (kind == OriginField || kind == OriginInterior)
    for (Param &part : parts)
      part = verbatim(kind, part.type(), part, text);
  sortUnique(parts);
  return parts.size() == 1 ? withType(parts[0]) : verbatim(OriginUnion, type, parts);
}

bool Params::isRegisterType(Param type) {
  switch (type.kind()) {
  case StructType:
    return declarations.isRegisterStruct(type.text());
  case SimdType:
  case PointerType:
  case OpaqueType:
  case FunctionType:
  case FunctionLiteralType:
    return true;
  default:
    return false;
  }
}

Param Params::eraseOrigins(Param value) {
  if (!value.has(Param::HasOrigin))
    return value;
  if (Param known = erased.lookup(value))
    return known;
  Param result;
  if (value.isOrigin())
    result = verbatim(OriginConstant, eraseOrigins(value.type()));
  else if (value.is(PointerType))
    result = verbatim(PointerType, {},
                      {eraseOrigins(value.operand(0)), absent, eraseOrigins(value.operand(2))});
  else
    result = mapChildren(value, [&](Param child) { return eraseOrigins(child); });
  return erased[value] = result;
}

void sortUnique(SmallVectorImpl<Param> &values) {
  llvm::sort(values, [](Param a, Param b) { return a.stableHash() < b.stableHash(); });
  values.erase(llvm::unique(values), values.end());
}

void walk(Param root, Param::Flag flag, function_ref<bool(Param)> visit) {
  if (!root.has(flag))
    return;
  llvm::SmallDenseSet<Param, 16> seen;
  SmallVector<Param, 16> pending{root};
  while (!pending.empty()) {
    Param node = pending.pop_back_val();
    if (!node || !node.has(flag) || !seen.insert(node).second || !visit(node))
      continue;
    pending.push_back(node.type());
    llvm::append_range(pending, llvm::reverse(node.operands()));
  }
}

} // namespace fervor::kgen
