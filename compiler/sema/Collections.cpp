// Literals that wait for a type: tuples, lists, braces and slices. Also comprehensions.
#include "compiler/sema/Checker.h"

#include "llvm/Support/SaveAndRestore.h"

namespace fervor::sema {

static Value deferred(const Expr *expr, Operands operands, Location location) {
  return pendingValue(Form::Deferred, {.expr = expr, .operands = std::move(operands)}, location);
}

/// The elements are evaluated now, in order. Only their conversion waits.
Value Checker::emitCollection(const Expr *expr) {
  Operands elements;
  bool isValid = true;
  for (const Expr *child : expr->children) {
    if (child)
      isValid &= emitOperands(child, elements);
    else
      elements.emplace_back(none(locate(expr)));
  }
  for (const Operand &element : elements)
    if (element.kind != Operand::Kind::Plain)
      return error(element.value.location) << "a literal cannot unpack values with '*'";
  return isValid ? deferred(expr, std::move(elements), locate(expr)) : Value();
}

Param Checker::commonType(ArrayRef<Operand> elements, size_t first, size_t step) {
  auto strength = [&](const Value &value) {
    if (!value.hasType())
      return value.is(Form::Deferred) && value.pending->operands.empty() ? 0 : 1;
    LiteralKind kind = sema.literalKind(value.type);
    return kind == LiteralKind::None ? 3 : kind == LiteralKind::Float ? 2 : 1;
  };
  const Value *best = nullptr;
  for (size_t i = first; i < elements.size(); i += step)
    if (!best || strength(elements[i].value) > strength(*best))
      best = &elements[i].value;
  return best ? defaultType(*best) : Param();
}

Param Checker::deferredType(const Value &value) {
  ArrayRef<Operand> elements = value.pending->operands;
  auto instance = [&](Known which, ArrayRef<Param> bindings) -> Param {
    if (llvm::is_contained(bindings, Param()))
      return {};
    StructDecl *decl = sema.knownStruct(which);
    if (failed(sema.resolveSignature(decl)))
      return {};
    Operands given;
    for (Param binding : bindings)
      given.emplace_back(constant(binding, value.location));
    Binder binder(*this, nullptr);
    binder.addSlots(decl->parameters);
    if (!binder.assign(given) || !binder.finish(Binder::Missing::Fail))
      return {};
    return binder.substitute(decl->selfType);
  };
  switch (value.pending->expr->kind) {
  case ExprKind::Tuple: {
    auto types =
        llvm::map_to_vector(elements, [&](const Operand &each) { return defaultType(each.value); });
    return llvm::is_contained(types, Param()) ? Param()
                                              : sema.knownType(Known::Tuple, params.list(types));
  }
  case ExprKind::List:
    return instance(Known::Array,
                    {commonType(elements),
                     sema.intConstant(params.index(static_cast<int64_t>(elements.size())))});
  case ExprKind::Braces:
    if (llvm::any_of(elements, [](const Operand &each) { return !each.keyword.empty(); }))
      return {};
    return instance(Known::Set, {commonType(elements)});
  case ExprKind::Dict:
    return instance(Known::Dict, {commonType(elements, 0, 2), commonType(elements, 1, 2)});
  case ExprKind::Slice:
    return sema.knownType(elements.size() == 2 ? Known::ContiguousSlice : Known::Slice);
  default:
    return {};
  }
}

/// The operands with which an initializer of `type` would be called for a literal.
std::optional<Operands> Checker::literalOperands(const Value &value, Param type,
                                                 bool asInitializerList) {
  static constexpr Expr listSyntax{ExprKind::List};
  ExprKind kind = value.pending->expr->kind;
  Operands operands = value.pending->operands;
  Value tag = none(value.location);
  if (asInitializerList)
    return kind == ExprKind::Braces ? std::optional(operands) : std::nullopt;
  switch (kind) {
  case ExprKind::List:
    if (sema.isKnown(type, Known::Array) && type.operand(1).asInteger())
      return std::nullopt;
    operands.emplace_back(tag, "__list_literal__");
    return operands;
  case ExprKind::Braces:
    // For a dynamic type, such as `PythonObject`, the default value is not an empty dictionary.
    if (operands.empty() && !methodsOf(type, "__getattr__").empty())
      return Operands{deferred(&listSyntax, {}, value.location),
                      deferred(&listSyntax, {}, value.location),
                      {tag, "__dict_literal__"}};
    if (operands.empty() || !operands.back().keyword.empty())
      return std::nullopt;
    operands.emplace_back(tag, "__set_literal__");
    return operands;
  case ExprKind::Dict: {
    Operands halves[2];
    for (auto [position, element] : llvm::enumerate(operands))
      halves[position % 2].push_back(element);
    return Operands{deferred(&listSyntax, halves[0], value.location),
                    deferred(&listSyntax, halves[1], value.location),
                    {tag, "__dict_literal__"}};
  }
  case ExprKind::Slice:
    if (sema.isKnown(type, Known::ContiguousSlice))
      return operands.size() == 2 ? std::optional(operands) : std::nullopt;
    if (operands.size() == 2)
      operands.emplace_back(tag);
    if (!sema.isKnown(type, Known::Slice))
      operands.emplace_back(tag, "__slice_literal__");
    return operands;
  default:
    return std::nullopt;
  }
}

static Param elementType(Sema &sema, Param sequence, size_t index) {
  return sema.isKnown(sequence, Known::Tuple) ? sequence.operand(0).operand(index)
                                              : sequence.operand(0);
}

/// The cost of the conversions that the compiler makes without an initializer.
std::optional<unsigned> Checker::deferredCost(const Value &value, Param type) {
  if (isImplicitMember(value)) {
    ConstantMode mode(*this);
    Probe probe(*this);
    Value base = constant(type, value.location);
    std::optional<Value> member = findMember(base, value.pending->name, value.location);
    // Among parameters, `.name` gets no check that is not quiet.
    if (sema.observer)
      sema.observer->selected(*this, base, value.pending->name, member.value_or(Value()));
    return member ? std::optional<unsigned>(Exact) : std::nullopt;
  }
  ArrayRef<Operand> elements = value.pending->operands;
  ExprKind kind = value.pending->expr->kind;
  bool fits = false;
  if (kind == ExprKind::Tuple && sema.isKnown(type, Known::Tuple))
    fits =
        type.operand(0).is(ParamKind::List) && type.operand(0).operands().size() == elements.size();
  else if (kind == ExprKind::List && sema.isKnown(type, Known::Array))
    fits = type.operand(1).asInteger() == static_cast<int64_t>(elements.size());
  if (!fits)
    return std::nullopt;
  unsigned worst = Exact;
  for (auto [index, element] : llvm::enumerate(elements)) {
    std::optional<unsigned> cost = conversionCost(element, elementType(sema, type, index), true);
    if (!cost)
      return std::nullopt;
    worst = std::max(worst, *cost);
  }
  return worst == Adjusted ? Exact : worst;
}

Value Checker::convertDeferred(const Value &value, Param type) {
  if (!isImplicitMember(value))
    return buildSequence(type, value.pending->operands, value.location);
  Value member;
  {
    llvm::SaveAndRestore base(implicitBase, type);
    member = emitExpr(value.pending->expr);
  }
  return convert(member, type);
}

/// In a long run of literals, one that converts by folding stays a constant, so that they can all
/// be copied from one table.
Value Checker::convertElement(const Operand &element, Param type, size_t count) {
  constexpr size_t shortestTable = 16;
  if (count >= shortestTable && sema.literalKind(element.value.type) != LiteralKind::None)
    if (Param folded = tryConvertConstant(element.value, type);
        folded && !folded.has(Param::HasCall)) {
      Value value = constant(folded, element.value.location);
      value.isTemporary = true;
      return value;
    }
  return convert(element, type);
}

/// Moves `values`, which are constants, registers or owned, to consecutive untracked memory.
void Checker::fillArray(mlir::Value address, Param element, ArrayRef<Value> values,
                        Location location) {
  if (values.size() > 1 && llvm::all_of(values, [&](const Value &each) {
        return each.is(Form::Constant) && (each.isTemporary || params.isRegisterType(element));
      })) {
    Param type = params.make(ParamKind::ArrayType, {},
                             {params.index(static_cast<int64_t>(values.size())), element});
    Param image = params.aggregate(
        type, llvm::map_to_vector(values, [](const Value &each) { return each.constant; }));
    mlir::Value whole =
        build("pop.pointer.cast", location, address, params.pointerType(type))->getResult(0);
    kgen::ParamStoreOp::create(builder, location, image, whole);
    return;
  }
  for (auto [index, value] : llvm::enumerate(values)) {
    mlir::Value offset = toRegister(constant(params.index(static_cast<int64_t>(index)), location));
    initialize(
        place(build("pop.offset", location, {address, offset}, typeOfIr(address))->getResult(0),
              location),
        value);
  }
}

/// Builds a `Tuple` or an `Array`.
Value Checker::buildSequence(Param type, ArrayRef<Operand> elements, Location location) {
  SmallVector<Value> values;
  for (auto [index, element] : llvm::enumerate(elements)) {
    values.push_back(convertElement(element, elementType(sema, type, index), elements.size()));
    if (!values.back())
      return {};
  }
  if (constantMode) {
    auto parts = llvm::map_to_vector(values, [&](const Value &each) { return toConstant(each); });
    if (llvm::is_contained(parts, Param()))
      return {};
    return constant(params.aggregate(type, params.aggregate(sema.fields(type)[0].type, parts)),
                    location);
  }
  Value whole = newStorage(type, location);
  lit::MarkInitializedOp::create(builder, location, whole.ir);
  if (sema.isKnown(type, Known::Tuple)) {
    for (auto [index, value] : llvm::enumerate(values))
      initialize(tupleElement(whole, index, location), value);
  } else {
    Param pointer = params.pointerType(type.operand(0), whole.origin);
    fillArray(build("pop.pointer.cast", location, whole.ir, pointer)->getResult(0), type.operand(0),
              values, location);
  }
  return whole;
}

void Checker::emitClauses(ArrayRef<const Expr *> clauses, function_ref<void()> body) {
  if (clauses.empty())
    return body();
  const Expr &clause = *clauses.front();
  auto rest = [&] { emitClauses(clauses.drop_front(), body); };
  if (clause.kind == ExprKind::ForClause)
    emitFor(clause[0], clause[1], {}, rest);
  else
    emitBranch(clause[0], false, rest, nullptr);
}

Value Checker::emitComprehension(const Expr *expr, Param expected) {
  Location location = locate(expr);
  if (constantMode)
    return outline(expr, expected);
  bool isDict = expr->text == "dict";
  bool isList = expr->text == "list";
  StringRef adder = isDict ? "__setitem__" : isList ? "append" : "add";
  // The elements decide the type, so the collection is made afterwards, at this earlier point.
  auto start = kgen::UndefOp::create(builder, location, irType(params.noneType));
  Value collection;
  emitClauses(expr->children.drop_front(isDict ? 2 : 1), [&] {
    Operands parts;
    if (!emitOperands(expr->children.take_front(isDict ? 2 : 1), parts))
      return;
    Value type = expected ? constant(expected, location) : Value();
    // A dynamic type, such as `PythonObject`, is a collection only once a literal has made it one.
    bool isDynamic =
        expected.is(ParamKind::StructType) && !methodsOf(expected, "__getattr__").empty();
    if (!expected.is(ParamKind::StructType) || (!isDynamic && methodsOf(expected, adder).empty())) {
      Operands types;
      for (Operand &part : parts) {
        part.value = decay(part.value);
        if (!part.value)
          return;
        types.emplace_back(constant(part.value.type, location));
      }
      Known which = isDict ? Known::Dict : isList ? Known::List : Known::Set;
      type = applyParameters(valueOf(sema.knownDecls(which), {}, location), types, false, location);
    }
    {
      mlir::OpBuilder::InsertionGuard insertion(builder);
      builder.setInsertionPoint(start);
      static constexpr Expr dictSyntax{ExprKind::Dict};
      Operands tag;
      if (isDynamic)
        tag.emplace_back(none(location), isList ? "__list_literal__" : "__set_literal__");
      collection =
          toOwned(isDynamic && isDict ? convert(deferred(&dictSyntax, {}, location), expected)
                                      : call(type, tag, location));
    }
    Value target = borrowed(collection);
    if (!isDynamic)
      callMethod(target, adder, parts, location);
    else if (target && isDict)
      callMethod(target, adder, setterOperands(target, adder, {parts[0]}, parts[1].value),
                 location);
    else if (target)
      call(emitMember(target, adder, location), parts, location);
  });
  return collection;
}

Value Checker::emitTString(const Expr *expr) {
  Operands parts;
  for (auto [index, child] : llvm::enumerate(expr->children)) {
    Value part = index % 2 == 0 ? emitAs(child, sema.knownType(Known::StaticString))
                                : decay(emitExpr(child));
    if (!part)
      return {};
    parts.emplace_back(part);
  }
  return callHook(Known::MakeTString, std::move(parts), locate(expr));
}

} // namespace fervor::sema
