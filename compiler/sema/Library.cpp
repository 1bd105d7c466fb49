// The types and constants of `std` that the compiler makes itself. They are built from symbols
// alone, which is what breaks the circle between `Int`, `SIMD`, `Bool` and `Origin`.
#include "compiler/sema/Sema.h"

namespace fervor::sema {

LogicalResult Sema::loadLibrary(Location location) {
  prelude = findModule(preludeModule);
  if (prelude && findModule(hooksModule))
    return success();
  if (errorCount == 0)
    error(location) << "cannot find the standard library: no 'std.mojoc' is beside the compiler";
  return failure();
}

DeclList Sema::knownDecls(Known which) {
  DeclList &found = known[static_cast<size_t>(which)];
  if (found.empty()) {
    bool broken = false;
    StringRef name = knownNames[static_cast<size_t>(which)];
    found = lookupInModule(findModule(hooksModule), name, broken);
    if (found.empty()) {
      error(mlir::UnknownLoc::get(context))
          << "the standard library is unusable: '" << hooksModule << "' has no '" << name << "'";
      std::exit(EXIT_FAILURE);
    }
  }
  return found;
}

StructDecl *Sema::knownStruct(Known which) { return cast<StructDecl>(knownDecls(which).front()); }

Param Sema::knownTrait(Known which) {
  return params.make(ParamKind::Trait, {}, {}, knownDecls(which).front()->symbol);
}

Param Sema::knownType(Known which, ArrayRef<Param> bindings) {
  Decl *decl = knownDecls(which).front();
  if (auto *alias = dyn_cast<AliasDecl>(decl))
    return succeeded(resolveSignature(alias)) ? alias->value : params.neverType;
  return params.make(ParamKind::StructType, {}, bindings, decl->symbol, which == Known::Origin);
}

bool Sema::isKnown(Param type, Known which) {
  // Comparing the last part of the symbol first spares loading the module of each candidate.
  return type.is(ParamKind::StructType) &&
         type.text().getValue().ends_with(knownNames[static_cast<size_t>(which)]) &&
         type.text() == knownDecls(which).front()->symbol;
}

Param Sema::unwrap(Param value) {
  while (value.type().is(ParamKind::StructType)) {
    bool isSingle = value.is(ParamKind::Aggregate) ? value.operands().size() == 1
                                                   : fields(value.type()).size() == 1;
    if (!isSingle)
      break;
    value = params.field(value, 0);
  }
  return value;
}

Param Sema::scalarType(kgen::DType dtype) {
  Param code = params.integer(params.dtypeType, static_cast<int64_t>(dtype));
  return knownType(Known::SIMD,
                   {wrap(Known::DType, code), wrap(Known::SIMDLength, params.index(1))});
}

Param Sema::intType() {
  if (!cachedIntType)
    cachedIntType = scalarType(kgen::DType::Index);
  return cachedIntType;
}

Param Sema::literal(Param raw) {
  Known type = Known::StringLiteral;
  if (raw.type() == params.intLiteralType)
    type = Known::IntLiteral;
  else if (raw.type() == params.floatLiteralType)
    type = Known::FloatLiteral;
  return params.aggregate(knownType(type, raw));
}

LiteralKind Sema::literalKind(Param type) {
  if (!type.is(ParamKind::StructType) || type.operands().size() != 1)
    return LiteralKind::None;
  if (isKnown(type, Known::IntLiteral))
    return LiteralKind::Int;
  if (isKnown(type, Known::FloatLiteral))
    return LiteralKind::Float;
  return isKnown(type, Known::StringLiteral) ? LiteralKind::String : LiteralKind::None;
}

Param Sema::originType(Param rawMutable) {
  return knownType(Known::Origin, wrap(Known::Bool, rawMutable));
}

Param Sema::castOrigin(Param origin, Param rawMutable) {
  return params.make(ParamKind::OriginCast, originType(rawMutable), origin);
}

Param Sema::fixedOrigin(kgen::OriginClass originClass, bool isMutable) {
  return params.make(ParamKind::OriginConstant, originType(isMutable), {}, {},
                     static_cast<int64_t>(originClass));
}

Param Sema::unionOf(ArrayRef<Param> origins) {
  Param isMutable = params.boolean(true);
  for (Param origin : origins)
    isMutable = params.logicalAnd(isMutable, mutabilityOf(origin));
  return params.make(ParamKind::OriginUnion, originType(isMutable), origins);
}

Param Sema::reference(const Twine &id, Param type) {
  return params.make(ParamKind::Reference, type, {}, text(id));
}

Param Sema::typeOf(Param value) {
  if (value.is(ParamKind::List))
    return params.listType(value.operands().empty() || value.operand(0).isType()
                               ? params.anyType
                               : typeOf(value.operand(0)));
  return value.type() ? value.type() : params.anyType;
}

} // namespace fervor::sema
