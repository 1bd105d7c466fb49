// Implicit conversions: what each costs, and how it is made.
#include "compiler/dialects/kgen/Origins.h"
#include "compiler/sema/Checker.h"

namespace fervor::sema {

static bool isWithin(Param part, Param whole) {
  // A container's elements are reached through its fields.
  Param container = whole.is(ParamKind::OriginInterior) ? holderOf(whole) : Param();
  return holds(whole, part) || (container && part != container && holds(container, part));
}

static bool hasInitializers(Param type) {
  return type.is(ParamKind::StructType) || type.type().isBound();
}

static ArrayRef<Param> partsOf(const Param &origin) {
  return origin.is(ParamKind::OriginUnion) || origin.is(ParamKind::OriginCast) ? origin.operands()
                                                                               : ArrayRef(origin);
}

bool Checker::covers(Param wanted, Param actual) {
  if (wanted == actual)
    return true;
  Param needsWrite = sema.mutabilityOf(wanted);
  Param allowsWrite = sema.mutabilityOf(actual);
  if (needsWrite != params.boolean(false) && !proves(allowsWrite) &&
      !params.proves(needsWrite, allowsWrite))
    return false;
  if (isAnyOrigin(wanted) || actual.is(ParamKind::OriginConstant))
    return true;
  return llvm::all_of(partsOf(actual), [&](Param part) {
    return llvm::any_of(partsOf(wanted), [&](Param whole) { return isWithin(part, whole); });
  });
}

Param Checker::refined(Param type) {
  if (!type.type().isBound())
    return type;
  for (const Param &fact : facts)
    for (Param part : fact.isOp("pop.and") ? fact.operands() : ArrayRef(fact))
      if (part.is(ParamKind::Same) && llvm::is_contained(part.operands(), type))
        if (Param other = part.operand(part.operand(0) == type); other.isConcreteKind())
          return other;
  return type;
}

bool Checker::weakens(Param from, Param to, bool mayLoseMutability) {
  if (from == to || refined(from) == refined(to))
    return true;
  if (from.isOrigin() && to.isOrigin())
    return (mayLoseMutability || from.type() == to.type()) && covers(to, from);
  if (from.is(ParamKind::Rebind) || to.is(ParamKind::Rebind))
    return weakens(from.is(ParamKind::Rebind) ? from.operand(0) : from,
                   to.is(ParamKind::Rebind) ? to.operand(0) : to, mayLoseMutability);
  if (from.is(ParamKind::Constraint) && to.is(ParamKind::Constraint))
    return from.operand(0) == to.operand(0);
  if (from.kind() != to.kind() || from.text() != to.text() || from.tag() != to.tag() ||
      from.operands().size() != to.operands().size())
    return false;
  if (from.is(ParamKind::Input))
    return weakens(from.operand(0), to.operand(0), false);
  if (from.operands().empty() || (from.is(ParamKind::Aggregate) && from.type() != to.type()))
    return false;
  bool isView = mayLoseMutability && from.isConcreteKind() && from.has(Param::HasOrigin) &&
                (params.isRegisterType(from) || sema.isKnown(from, Known::VariadicList) ||
                 sema.isKnown(from, Known::VariadicPack));
  StructDecl *decl = isView ? sema.structOf(from) : nullptr;
  for (auto [index, part, wanted] : llvm::enumerate(from.operands(), to.operands())) {
    // The `mut` parameter of a view changes along with its origin.
    bool typesAnOrigin = decl && llvm::any_of(decl->parameters, [&](Param input) {
                           return input.operand(0).isOriginType() &&
                                  input.operand(0).operand(0) == decl->parameters[index].operand(1);
                         });
    // A pack has one layout whoever owns its elements, so an owned one can be borrowed.
    bool isBorrowedPack = decl && sema.isKnown(to, Known::VariadicPack) && wanted.asInteger() == 0;
    if (!typesAnOrigin && !isBorrowedPack && !weakens(part, wanted, isView && part.isOrigin()))
      return false;
  }
  return true;
}

bool Checker::isLiteralConversion(Param from, Param to) {
  LiteralKind kind = sema.literalKind(from);
  if (kind != LiteralKind::Int && kind != LiteralKind::Float)
    return false;
  if (sema.isKnown(to, Known::SIMDLength))
    return kind == LiteralKind::Int;
  if (!sema.isKnown(to, Known::SIMD))
    return false;
  std::optional<kgen::DType> dtype = kgen::dtypeFromCode(to.operand(0).asInteger().value_or(0));
  return !dtype || kgen::isFloat(*dtype) || (kgen::isInteger(*dtype) && kind == LiteralKind::Int);
}

bool Checker::isLengthConversion(Param from, Param to) {
  return (from == sema.intType() && sema.isKnown(to, Known::SIMDLength)) ||
         (to == sema.intType() && sema.isKnown(from, Known::SIMDLength));
}

Value Checker::convertLiteral(const Value &value, Param type) {
  Param raw = params.indexType;
  if (sema.isKnown(type, Known::SIMD))
    raw = params.make(ParamKind::SimdType, {},
                      {sema.unwrap(type.operand(1)), sema.unwrap(type.operand(0))});
  return constant(
      params.aggregate(type, params.op("kgen.literal_cast", raw, value.type.operand(0))),
      value.location);
}

/// Gives a value another type with the same layout.
Value Checker::retype(const Value &value, Param type) {
  if (value.type == type)
    return value;
  Location location = value.location;
  bool isSameInstance = params.eraseOrigins(value.type) == params.eraseOrigins(type);
  if (value.inMemory() && isSameInstance) {
    Value same = value;
    same.type = type;
    return same;
  }
  bool isSymbolic = !type.isConcreteKind() || !value.type.isConcreteKind();
  if (isSymbolic && value.is(Form::Constant))
    return constant(params.make(ParamKind::Rebind, type, value.constant), location);
  if (isSymbolic && !value.inMemory())
    return retype(toMemory(value), type);
  if (value.inMemory() && (isSymbolic || !params.isRegisterType(type))) {
    Value cast = value;
    cast.type = type;
    cast.evaluatedAfter = nullptr;
    cast.ir = build(sema.isKnown(type, Known::VariadicPack) ? "pop.pointer.cast" : "kgen.rebind",
                    location, value.ir, params.pointerType(type, value.origin))
                  ->getResult(0);
    return cast;
  }
  if (value.is(Form::Constant) && (isSameInstance || !type.is(ParamKind::StructType)))
    return constant(value.constant.is(ParamKind::Aggregate)
                        ? params.aggregate(type, value.constant.operands())
                        : params.make(ParamKind::Rebind, type, value.constant),
                    location);
  Value source = value.is(Form::Constant) ? value : registerValue(toRegister(value), location);
  if (!isSameInstance && (type.is(ParamKind::PointerType) || type.is(ParamKind::FunctionType)))
    return popOp("pop.pointer.cast", type, source, location);
  if (isSameInstance || !type.is(ParamKind::StructType))
    return registerValue(kgen::RebindOp::create(builder, location, irType(type), source.ir),
                         location);
  SmallVector<Value> parts;
  for (auto [index, field] : llvm::enumerate(sema.fields(type)))
    parts.push_back(retype(fieldOf(source, index, location), field.type));
  if (source.is(Form::Constant))
    return constant(
        params.aggregate(
            type, llvm::map_to_vector(parts, [](const Value &part) { return part.constant; })),
        location);
  auto fields = llvm::map_to_vector(parts, [&](const Value &part) { return toRegister(part); });
  return registerValue(kgen::StructCreateOp::create(builder, location, irType(type), fields),
                       location);
}

Param Checker::defaultType(const Value &value) {
  if (value.is(Form::Deferred))
    return deferredType(value);
  if (value.is(Form::Function)) {
    Param function = functionConstant(value);
    if (!function)
      return {};
    Signature signature(function.type());
    bool hasAddress = signature.has(Signature::Thin) &&
                      llvm::all_of(signature.parameters(),
                                   [](Param input) { return input.operand(0).isOriginType(); });
    return hasAddress ? signature.node : params.make(ParamKind::FunctionLiteralType, {}, function);
  }
  if (!value.hasType() || value.type.isBound())
    return {};
  if (value.type.is(ParamKind::ListType))
    return wrapList(value).type;
  switch (sema.literalKind(value.type)) {
  case LiteralKind::Int:
    return sema.intType();
  case LiteralKind::Float:
    return sema.scalarType(kgen::DType::Float64);
  case LiteralKind::String:
    return sema.knownType(Known::String);
  default:
    return value.type;
  }
}

SmallVector<Callee, 1> Checker::initializersOf(Param structType, ArrayRef<Param> bindings) {
  StructDecl *decl = sema.structOf(structType);
  return decl ? structMethods(decl, bindings, "__init__") : methodsOf(structType, "__init__");
}

/// The initializer that would turn `operand` into the struct: an `@implicit` one, or that of a
/// collection literal. Null bindings are inferred. The match points into `storage` or `operand`.
std::optional<Match> Checker::matchInitializer(Param structType, ArrayRef<Param> bindings,
                                               const Operand &operand, bool allowImplicit,
                                               Operands &storage) {
  SmallVector<Callee, 1> initializers = initializersOf(structType, bindings);
  const Value &value = operand.value;
  if (value.is(Form::Deferred))
    for (bool asInitializerList : {false, true}) {
      std::optional<Operands> operands = literalOperands(value, structType, asInitializerList);
      if (!operands)
        continue;
      storage = std::move(*operands);
      if (std::optional<Match> match = selectOverload(*this, {initializers, storage})) {
        match->cost = asInitializerList || match->cost > 0 ? Adjusted : Exact;
        if (value.pending->expr->kind == ExprKind::Slice && structType != defaultType(value))
          match->cost = Converted;
        return match;
      }
    }
  if (!allowImplicit)
    return std::nullopt;
  CallRequest request{initializers, operand};
  request.allowImplicit = false;
  request.implicitOnly = true;
  std::optional<Match> match = selectOverload(*this, request);
  if (match)
    match->cost = Converted + std::min<unsigned>(match->cost, FromLiteral);
  return match;
}

/// The conversions that exist only for compile-time values: of types, origins and lists.
std::optional<unsigned> Checker::parameterCost(const Value &value, Param type) {
  if (!value.is(Form::Constant))
    return std::nullopt;
  if (type.isOriginType() && value.constant.isOrigin())
    return covers(params.make(ParamKind::OriginCast, type, value.constant), value.constant)
               ? std::optional<unsigned>(Adjusted)
               : std::nullopt;
  if (type == params.stringType && sema.literalKind(value.type) == LiteralKind::String)
    return Adjusted;
  if (value.type.is(ParamKind::ListType) && wrapList(value).type == type)
    return Adjusted;
  return std::nullopt;
}

std::optional<unsigned> Checker::conversionCost(const Operand &operand, Param type,
                                                bool allowImplicit) {
  const Value &value = operand.value;
  if (!value || value.is(Form::Module))
    return std::nullopt;
  bool isText = false;
  if (value.hasType()) {
    if (value.type == type)
      return Exact;
    if (value.type.isBound())
      return std::nullopt;
    if (value.type.isNever() || weakens(value.type, type) || isLengthConversion(value.type, type))
      return Adjusted;
    if (isLiteralConversion(value.type, type))
      return type == defaultType(value) ? Adjusted : FromLiteral;
    if (std::optional<unsigned> cost = parameterCost(value, type))
      return cost;
    isText = sema.literalKind(value.type) == LiteralKind::String &&
             (sema.isKnown(type, Known::String) || sema.isKnown(type, Known::StringSpan));
  }
  if (type.is(ParamKind::FunctionType) || type.is(ParamKind::FunctionLiteralType)) {
    ConstantMode mode(*this);
    return convertFunction(value, type) ? std::optional<unsigned>(Adjusted) : std::nullopt;
  }
  if (value.is(Form::Deferred))
    if (std::optional<unsigned> cost = deferredCost(value, type))
      return cost;
  if (!hasInitializers(type) || (!allowImplicit && !isText && value.hasType()))
    return std::nullopt;
  if (isText && sema.isKnown(type, Known::String))
    return Adjusted;
  Operands storage;
  std::optional<Match> match =
      matchInitializer(type, type.operands(), operand, allowImplicit || isText, storage);
  if (!match || !weakens(match->result(), type))
    return std::nullopt;
  return isText ? FromLiteral : match->cost;
}

/// An Error value, silently, if the function does not fit.
Value Checker::convertFunction(const Value &value, Param type) {
  Location location = value.location;
  bool isKnownFunction = value.is(Form::Function) ||
                         value.type.is(ParamKind::FunctionLiteralType) ||
                         (value.is(Form::Constant) && value.type.is(ParamKind::FunctionType));
  if (type.is(ParamKind::FunctionLiteralType)) {
    Param function = type.operand(0);
    bool isIt =
        isKnownFunction && (value.constant == function || functionConstant(value) == function ||
                            adaptFunction(value, Signature(function.type())) == function);
    return isIt ? constant(params.aggregate(type), location) : Value();
  }
  Signature wanted(type);
  if (isKnownFunction) {
    Param function = adaptFunction(value, wanted);
    return function ? constant(function, location) : Value();
  }
  if (!value.type.is(ParamKind::FunctionType))
    return {};
  // A pointer cannot be adapted, so it must already have the same calling convention.
  Signature actual(value.type);
  if (actual.flags() != wanted.flags() || actual.raises() != wanted.raises() ||
      kgen::CallingConvention::of(params, actual).passing !=
          kgen::CallingConvention::of(params, wanted).passing ||
      !isCompatible(actual, wanted))
    return {};
  return value.ir ? retype(value, type) : value;
}

std::string Checker::describe(const Value &value) {
  if (value.is(Form::Module))
    return "the module '" + value.decl->symbol.str() + "'";
  if (value.is(Form::Function)) {
    Param function = functionConstant(value);
    return "the function '" + value.pending->name.str() + "'" +
           (function ? " of type '" + sema.describe(function.type()) + "'" : "");
  }
  if (value.is(Form::Deferred))
    switch (value.pending->expr->kind) {
    case ExprKind::Tuple:
      if (Param type = defaultType(value))
        return "'" + sema.describe(type) + "'";
      return "a tuple";
    case ExprKind::List:
      return "a list literal";
    case ExprKind::Dict:
      return "a dictionary literal";
    case ExprKind::Braces:
      return "a literal in braces";
    case ExprKind::Slice:
      return "a slice";
    default:
      return "'." + value.pending->name.str() + "'";
    }
  if (!value)
    return "an invalid value";
  if (value.is(Form::Constant) && value.type.isBound())
    return "the type '" + sema.describe(value.constant) + "'";
  if (value.is(Form::Constant) && sema.literalKind(value.type) != LiteralKind::None)
    return "the literal " + sema.describe(value.constant);
  return "'" + sema.describe(value.type) + "'";
}

Value Checker::reportMismatch(const Value &value, Param type) {
  bool isArray = sema.isKnown(type, Known::Array);
  if (value.is(Form::Deferred) && value.pending->expr->kind == ExprKind::List &&
      (isArray || sema.isKnown(type, Known::List))) {
    for (const Operand &element : value.pending->operands)
      if (!conversionCost(element, type.operand(0), true))
        return error(element.value.location) << "this element is " << describe(element.value)
                                             << ", and the list's elements are " << type.operand(0);
    if (isArray)
      return error(value.location) << type << " cannot hold a literal of "
                                   << value.pending->operands.size() << " elements";
  }
  if (value.is(Form::Deferred) && type.is(ParamKind::StructType))
    for (bool asInitializerList : {true, false}) {
      std::optional<Operands> operands = literalOperands(value, type, asInitializerList);
      if (!operands)
        continue;
      // Only the initializers that take this kind of literal are worth explaining.
      SmallVector<Callee, 1> initializers = initializersOf(type, type.operands());
      StringRef tag = asInitializerList || operands->empty() ? "" : operands->back().keyword;
      llvm::erase_if(initializers, [&](const Callee &callee) {
        return !tag.empty() &&
               (!callee.type() || llvm::none_of(callee.type().arguments(),
                                                [&](Param input) { return input.text() == tag; }));
      });
      if (initializers.empty())
        continue;
      explainOverloads(*this, {initializers, *operands}, sema.describe(type), value.location);
      return {};
    }
  Report report = error(value.location);
  report << "cannot convert " << describe(value) << " to " << type;
  if (value.hasType() && sema.isKnown(value.type, Known::SIMD) && sema.isKnown(type, Known::SIMD))
    report << "; numbers convert only on request, as in '" << sema.describe(type) << "(...)'";
  else if (StructDecl *decl = sema.structOf(value.type);
           decl && decl->isClosure && type.is(ParamKind::FunctionType))
    report << ": it captures values, so it is not 'thin'";
  else if (decl && sema.isKnown(type, Known::String) && provesTrait(value.type, Known::Writable))
    report << "; write 'String(...)' to format it";
  else if (decl && type.is(ParamKind::StructType) &&
           params.eraseOrigins(value.type) == params.eraseOrigins(type))
    report << ": their origins differ";
  return report;
}

Value Checker::convert(const Operand &operand, Param type) {
  const Value &value = operand.value;
  if (!value || !type) {
    failedCheck = true;
    return {};
  }
  Location location = value.location;
  if (type.is(ParamKind::TraitSet)) {
    Param bound = toType(value);
    if (bound)
      require(params.conformsTo(bound, type), location,
              "'" + sema.describe(bound) + "' does not conform to '" + sema.describe(type) + "'");
    return constant(bound, location);
  }
  if (value.hasType()) {
    if (value.type == type)
      return value;
    if (value.type.isNever() && value.is(Form::Constant) && constantMode)
      return constant(params.make(ParamKind::Rebind, type, value.constant), location);
    if (value.type.isNever()) {
      emitUnreachable(location);
      return newStorage(type, location);
    }
    if (weakens(value.type, type) || isLengthConversion(value.type, type))
      return retype(value, type);
    if (isLiteralConversion(value.type, type))
      return convertLiteral(value, type);
    if (parameterCost(value, type)) {
      if (type.isOriginType())
        return constant(params.make(ParamKind::OriginCast, type, value.constant), location);
      return type == params.stringType ? constant(value.type.operand(0), location)
                                       : wrapList(value);
    }
  }
  if (type.is(ParamKind::FunctionType) || type.is(ParamKind::FunctionLiteralType))
    if (Value function = convertFunction(value, type))
      return function;
  if (value.is(Form::Deferred) && deferredCost(value, type))
    return convertDeferred(value, type);
  if (hasInitializers(type) && !value.is(Form::Module) && !value.type.isBound()) {
    Operands storage;
    std::optional<Match> match = matchInitializer(type, type.operands(), operand, true, storage);
    if (match && weakens(match->result(), type)) {
      if (match->callee.decl->is(FunctionDecl::DeprecatedImplicit))
        warning(location) << "the implicit conversion to " << type << " is deprecated";
      Value made = emitMatch(*match, location);
      return made ? retype(made, type) : made;
    }
  }
  if (value.is(Form::Deferred) && isImplicitMember(value))
    return convertDeferred(value, type);
  return reportMismatch(value, type);
}

Param Checker::tryConvertConstant(const Value &value, Param type, unsigned *cost) {
  if (value.is(Form::Constant) && value.type == type && !type.isBound())
    return value.constant;
  if (value.is(Form::Constant) && type == params.anyType && value.constant.isType())
    return value.constant;
  ConstantMode mode(*this);
  Probe probe(*this);
  if (type.is(ParamKind::TraitSet))
    return convert(value, type).constant;
  Operand operand(value);
  std::optional<unsigned> price = conversionCost(operand, type, true);
  // As a parameter, a number literal prefers no type.
  if (price && cost)
    *cost += sema.isKnown(type, Known::SIMD) && isLiteralConversion(value.type, type)
                 ? unsigned{Adjusted}
                 : *price;
  return price ? convert(operand, type).constant : Param();
}

} // namespace fervor::sema
