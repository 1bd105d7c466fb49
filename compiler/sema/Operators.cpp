// Operators, comparisons, and the expressions that choose between two values.
#include "compiler/dialects/kgen/Literal.h"
#include "compiler/sema/Checker.h"

#include "llvm/Support/SaveAndRestore.h"

namespace fervor::sema {

struct OperatorMethods {
  llvm::StringLiteral spelling, forward, reflected, inPlace;
};

constexpr OperatorMethods operatorMethods[] = {
    {"+", "__add__", "__radd__", "__iadd__"},
    {"-", "__sub__", "__rsub__", "__isub__"},
    {"*", "__mul__", "__rmul__", "__imul__"},
    {"/", "__truediv__", "__rtruediv__", "__itruediv__"},
    {"//", "__floordiv__", "__rfloordiv__", "__ifloordiv__"},
    {"%", "__mod__", "__rmod__", "__imod__"},
    {"**", "__pow__", "__rpow__", "__ipow__"},
    {"@", "__matmul__", "__rmatmul__", "__imatmul__"},
    {"&", "__and__", "__rand__", "__iand__"},
    {"|", "__or__", "__ror__", "__ior__"},
    {"^", "__xor__", "__rxor__", "__ixor__"},
    {"<<", "__lshift__", "__rlshift__", "__ilshift__"},
    {">>", "__rshift__", "__rrshift__", "__irshift__"},
    {"==", "__eq__", "__eq__", ""},
    {"!=", "__ne__", "__ne__", ""},
    {"<", "__lt__", "__gt__", ""},
    {"<=", "__le__", "__ge__", ""},
    {">", "__gt__", "__lt__", ""},
    {">=", "__ge__", "__le__", ""},
    {"is", "__is__", "__is__", ""},
    {"is not", "__isnot__", "__isnot__", ""},
};

static const OperatorMethods &methodsFor(StringRef spelling) {
  return *llvm::find_if(operatorMethods,
                        [&](const OperatorMethods &each) { return each.spelling == spelling; });
}

StringRef inPlaceMethod(StringRef spelling) { return methodsFor(spelling).inPlace; }

static std::optional<kgen::Literal> numberOf(Sema &sema, const Value &value) {
  if (!value.hasType() || sema.literalKind(value.type) == LiteralKind::None)
    return std::nullopt;
  return kgen::Literal::fromParam(value.type.operand(0));
}

Value Checker::emitNot(const Value &value, Location location) {
  Value condition = toCondition(value);
  return condition ? wrapRaw(sema.knownType(Known::Bool),
                             popOp("pop.not", params.boolType, condition, location))
                   : condition;
}

Value Checker::emitUnary(const Expr *expr) {
  Location location = locate(expr);
  Value operand = emitExpr((*expr)[0]);
  if (expr->kind == ExprKind::Not || !operand)
    return emitNot(operand, location);
  if (std::optional<kgen::Literal> number = numberOf(sema, operand)) {
    std::string fault;
    if (std::optional<kgen::Literal> result = number->unary(expr->text, fault))
      return constant(sema.literal(result->toParam(params)), location);
    return error(location) << fault;
  }
  operand = decay(operand);
  StringRef method = expr->text == "-" ? "__neg__" : expr->text == "+" ? "__pos__" : "__invert__";
  if (operand && methodsOf(operand.type, method).empty())
    return error(location) << operand.type << " does not support the unary '" << expr->text
                           << "': it has no '" << method << "' method";
  return callMethod(operand, method, {}, location);
}

/// The operators that the compiler itself defines: on literals, on types and on traits.
std::optional<Value> Checker::foldOperator(StringRef op, const Value &left, const Value &right,
                                           Location location) {
  bool compares = methodsFor(op).inPlace.empty() && !op.starts_with("is");
  std::optional<kgen::Literal> a = numberOf(sema, left);
  if (std::optional<kgen::Literal> b = a ? numberOf(sema, right) : std::nullopt) {
    if (compares)
      return boolConstant(params.boolean(a->compare(op, *b)), location);
    std::string fault;
    if (std::optional<kgen::Literal> result = a->binary(op, *b, fault))
      return constant(sema.literal(result->toParam(params)), location);
    return error(location) << fault;
  }
  if (!left.is(Form::Constant) || !right.is(Form::Constant))
    return std::nullopt;
  if (op == "+" && sema.literalKind(left.type) == LiteralKind::String &&
      sema.literalKind(right.type) == LiteralKind::String)
    return constant(sema.literal(params.op("kgen.string.concat", params.stringType,
                                           {left.type.operand(0), right.type.operand(0)})),
                    location);
  // So that a `where` clause can test a string parameter, which an opaque call would not allow.
  if ((op == "==" || op == "!=") && constantMode &&
      llvm::all_of(ArrayRef({left.type, right.type}), [&](Param type) {
        return sema.literalKind(type) == LiteralKind::String ||
               (sema.isKnown(type, Known::StringSpan) &&
                type == sema.knownType(Known::StaticString));
      })) {
    auto textOf = [&](const Value &value) {
      return sema.literalKind(value.type) == LiteralKind::String ? value.type.operand(0)
                                                                 : value.constant;
    };
    Param same = params.op("kgen.string.equal", params.boolType, {textOf(left), textOf(right)});
    return boolConstant(op == "==" ? same : params.logicalNot(same), location);
  }
  if (op == "&" && left.constant.isBound() && right.constant.isBound()) {
    Param both = params.make(ParamKind::TraitSet, {}, {left.constant, right.constant});
    for (auto [part, rest] :
         {std::pair(left.constant, right.constant), std::pair(right.constant, left.constant)})
      if (part.is(ParamKind::TraitSet) && rest.is(ParamKind::TraitSet) &&
          part.operands().size() == 1 && !module->isStandard() && !left.name.empty() &&
          !right.name.empty() && llvm::any_of(rest.operands(), [&](Param trait) {
            return sema.refines(trait, part.operand(0));
          }))
        warning(location) << part << " is redundant here: " << rest << " implies it";
    return constant(both, location);
  }
  if ((op == "==" || op == "!=") && left.type.isBound() && right.type.isBound()) {
    Param first = toType(left);
    Param second = toType(right);
    if (!first || !second)
      return Value();
    Param same = params.make(ParamKind::Same, params.boolType, {first, second});
    return boolConstant(op == "==" ? same : params.logicalNot(same), location);
  }
  return std::nullopt;
}

Value Checker::emitBinary(StringRef op, Value left, Value right, Location location) {
  if (!left || !right)
    return {};
  if (op == "in" || op == "not in") {
    right = decay(right);
    if (right && methodsOf(right.type, "__contains__").empty())
      return error(location) << right.type
                             << " does not support 'in': it has no '__contains__' method";
    Value found = callMethod(right, "__contains__", {left}, location);
    return op == "in" ? found : emitNot(found, location);
  }
  if (std::optional<Value> folded = foldOperator(op, left, right, location))
    return *folded;
  for (Value *operand : {&left, &right})
    if (operand->hasType() && sema.isKnown(operand->type, Known::SIMDLength))
      *operand = retype(*operand, sema.intType());
    else if (operand->isRunTime())
      *operand = retype(*operand, refined(operand->type));
  // `Int`'s own `==` is written in terms of this one, as in `Self.length == 1`.
  Param integer = sema.intType();
  if ((op == "==" || op == "!=") && left.is(Form::Constant) && left.type == integer &&
      right.is(Form::Constant) &&
      (right.type == integer || isLiteralConversion(right.type, integer)))
    return wrapRaw(
        sema.knownType(Known::Bool),
        popOp(op == "==" ? "pop.eq" : "pop.ne", params.boolType,
              {fieldOf(left, 0, location), fieldOf(convert(right, integer), 0, location)},
              location));
  // A literal beside a typed operand adopts its type, unless that operand has its own idea.
  const OperatorMethods &methods = methodsFor(op);
  bool isTyped =
      right.hasType() && !right.type.isBound() && sema.literalKind(right.type) == LiteralKind::None;
  if (isTyped && (left.hasType() ? isLiteralConversion(left.type, right.type)
                                 : conversionCost(left, right.type, false).has_value()))
    left = convert(left, right.type);
  else if (isTyped && numberOf(sema, left))
    if (std::optional<Value> result = tryMethod(right, methods.reflected, {left}, location))
      return *result;
  Value receiver = decay(left);
  if (!receiver)
    return {};
  if (std::optional<Value> result = tryMethod(receiver, methods.forward, {right}, location))
    return *result;
  if (isTyped) {
    if (std::optional<Value> result = tryMethod(right, methods.reflected, {receiver}, location))
      return *result;
    if (receiver.type != right.type && !methodsOf(right.type, methods.forward).empty() &&
        conversionCost(receiver, right.type, true))
      return callMethod(convert(receiver, right.type), methods.forward, {right}, location);
  }
  if (op == "is not" && !methodsOf(receiver.type, "__is__").empty())
    return emitNot(callMethod(receiver, "__is__", {right}, location), location);
  if (methodsOf(receiver.type, methods.forward).empty())
    return error(location) << receiver.type << " does not support '" << op << "': it has no '"
                           << methods.forward << "' method";
  std::string headline =
      ("cannot apply '" + op + "' to " + describe(receiver) + " and " + describe(right)).str();
  if (sema.isKnown(receiver.type, Known::SIMD) && receiver.type != right.type &&
      (sema.isKnown(right.type, Known::SIMD) || numberOf(sema, right)))
    return error(location) << headline << "; numbers convert only on request";
  explainOverloads(*this, {methodsOf(receiver.type, methods.forward), {receiver, right}, true},
                   methods.forward, location, headline);
  return {};
}

Value Checker::emitCompare(const Value &left, ArrayRef<const Expr *> links) {
  const Expr *link = links.front();
  Value right = emitExpr((*link)[0]);
  if (links.size() == 1)
    return emitBinary(link->text, left, right, locate(link));
  // The operand is shared by two comparisons, so neither may consume it.
  if (right.is(Form::Deferred))
    right = decay(right);
  right = borrowed(right);
  // The second comparison must not see what its own right side does to a variable.
  if (right.is(Form::Place) && !constantMode && params.isRegisterType(right.type))
    right = registerValue(toRegister(right), right.location);
  return emitLogical(
      true, emitBinary(link->text, left, right, locate(link)),
      [&] { return emitCompare(right, links.drop_front()); }, locate(link));
}

/// Emits one of two arms. `meet` gives the type of the result, and may first adjust both values.
Value Checker::emitChoice(const Value &condition, bool atCompileTime, function_ref<Value()> thenArm,
                          function_ref<Value()> elseArm,
                          function_ref<Param(Value &, Value &)> meet) {
  Location location = condition ? Location(condition.location) : container->location;
  Value arms[2];
  mlir::Block *blocks[2] = {};
  bool isPlain = true;
  auto emitArm = [&](unsigned index, function_ref<Value()> arm) {
    mlir::Block *block = builder.getInsertionBlock();
    arms[index] = arm();
    blocks[index] = builder.getInsertionBlock() == block ? block : nullptr;
    isPlain &= block->getOps<lit::VarOp>().empty();
  };
  auto start = kgen::UndefOp::create(builder, location, irType(params.noneType));
  emitIf(condition, atCompileTime, [&] { emitArm(0, thenArm); }, [&] { emitArm(1, elseArm); });
  if (!condition || !arms[0] || !arms[1])
    return {};
  Param type = meet(arms[0], arms[1]);
  if (!type)
    return {};
  bool byReference = isPlain && (wantsPlace || !params.isRegisterType(type)) &&
                     llvm::all_of(arms, [&](const Value &arm) {
                       return arm.is(Form::Place) && arm.type == type && !arm.pending;
                     });
  if (byReference)
    type = params.pointerType(type, sema.unionOf({arms[0].origin, arms[1].origin}));
  Value result;
  {
    mlir::OpBuilder::InsertionGuard insertion(builder);
    builder.setInsertionPoint(start);
    result = newStorage(type, location);
    for (unsigned index : {0, 1}) {
      if (!blocks[index])
        continue;
      llvm::SaveAndRestore reachability(unreachable);
      ScopeGuard guard(*this);
      if (atCompileTime)
        facts.push_back(index == 0 ? condition.constant : params.logicalNot(condition.constant));
      blocks[index]->back().erase();
      builder.setInsertionPointToEnd(blocks[index]);
      Value arm = byReference ? registerValue(arms[index].ir, location) : arms[index];
      Operands storage;
      if (arm.hasType() && arms[1 - index].hasType() && !conversionCost(arm, type, true))
        if (std::optional<Match> merge = matchMerge(arm, arms[1 - index].type, storage))
          arm = emitMatch(*merge, location);
      initialize(result, convert(arm, type));
      if (builder.getInsertionBlock() == blocks[index])
        hlcf::YieldOp::create(builder, location, mlir::ValueRange());
    }
  }
  if (byReference)
    return place(toRegister(result), location);
  return params.isRegisterType(type) ? registerValue(toRegister(result), location) : result;
}

std::optional<Match> Checker::matchMerge(const Value &value, Param other, Operands &storage) {
  storage = {value, constant(other, value.location)};
  SmallVector<Callee, 1> methods = methodsOf(value.type, "__merge_with__");
  return selectOverload(*this, {methods, storage[0], true, storage[1]});
}

Param Checker::meetTypes(const Value &a, const Value &b) {
  auto isSettled = [&](const Value &value) {
    return value.hasType() && sema.literalKind(value.type) == LiteralKind::None &&
           !value.type.isNever();
  };
  if (isSettled(a) && conversionCost(b, a.type, true) &&
      !(isSettled(b) &&
        conversionCost(a, b.type, true).value_or(UINT_MAX) < conversionCost(b, a.type, true)))
    return a.type;
  if (isSettled(b) && conversionCost(a, b.type, true))
    return b.type;
  for (Param type : {defaultType(a), defaultType(b)})
    if (type && conversionCost(a, type, true) && conversionCost(b, type, true))
      return type;
  Operands storage;
  for (auto [value, other] : {std::pair(&a, &b), std::pair(&b, &a)})
    if (isSettled(a) && isSettled(b))
      if (std::optional<Match> merge = matchMerge(*value, other->type, storage)) {
        Param merged = merge->result();
        if (conversionCost(*other, merged, true) || matchMerge(*other, value->type, storage))
          return merged;
      }
  // Two views of different memory meet in a view of both.
  if (isSettled(a) && isSettled(b) && a.type.is(ParamKind::StructType) &&
      a.type.text() == b.type.text()) {
    SmallVector<Param> bindings(a.type.operands());
    for (auto [binding, other] : llvm::zip(bindings, b.type.operands())) {
      if (!binding.isOrigin())
        continue;
      Param both = sema.unionOf({binding, other});
      llvm::replace(bindings, binding.type().operand(0), both.type().operand(0));
      binding = both;
    }
    Param type = params.make(ParamKind::StructType, {}, bindings, a.type.text());
    if (weakens(a.type, type) && weakens(b.type, type))
      return type;
  }
  error(b.location) << "the two sides have different types: " << describe(a) << " and "
                    << describe(b);
  return {};
}

Value Checker::emitLogical(bool isAnd, const Value &written, function_ref<Value()> right,
                           Location location) {
  Param boolType = sema.knownType(Known::Bool);
  Value left = decay(written);
  Value test = toCondition(borrowed(left));
  if (constantMode) {
    Param first = test ? toConstant(test) : Param();
    if (!first)
      return {};
    ScopeGuard guard(*this);
    facts.push_back(isAnd ? first : params.logicalNot(first));
    Value other = toCondition(right());
    Param second = other ? toConstant(other) : Param();
    if (!second)
      return {};
    Param both = isAnd ? params.logicalAnd(first, second) : params.logicalOr(first, second);
    // A call may fail, so it must not run unless it is needed.
    if (second.has(Param::HasCall))
      both = params.make(
          ParamKind::Cond, params.boolType,
          {first, isAnd ? second : params.boolean(true), isAnd ? params.boolean(false) : second});
    return boolConstant(both, location);
  }
  // As in Python, operands of one type give one of themselves.
  Value second;
  auto emitSecond = [&] {
    second = right();
    if (left && second &&
        (left.type == boolType || defaultType(second) != left.type ||
         !(params.isRegisterType(left.type) || provesTrait(left.type, Known::ImplicitlyCopyable))))
      second = wrapRaw(boolType, toCondition(second));
    return second;
  };
  auto emitFirst = [&] { return borrowed(left); };
  auto meet = [&](Value &thenValue, Value &elseValue) {
    if (second.type != boolType)
      return left.type;
    (isAnd ? elseValue : thenValue) = boolConstant(params.boolean(!isAnd), location);
    return boolType;
  };
  return isAnd ? emitChoice(test, false, emitSecond, emitFirst, meet)
               : emitChoice(test, false, emitFirst, emitSecond, meet);
}

Value Checker::emitConditional(const Expr *expr, Param expected) {
  Location location = locate(expr);
  const Expr *test = (*expr)[0];
  if (expected.is(ParamKind::Lambda))
    expected = {};
  bool atCompileTime = constantMode || test->kind == ExprKind::Comptime;
  Value condition =
      atCompileTime ? constant(emitConstantCondition(test), location) : toCondition(emitExpr(test));
  if (!constantMode)
    return emitChoice(
        condition, atCompileTime, [&] { return emitExpr((*expr)[1], expected); },
        [&] { return emitExpr((*expr)[2], expected); },
        [&](Value &a, Value &b) { return expected ? expected : meetTypes(a, b); });
  if (!condition)
    return {};
  Value arms[2];
  for (unsigned index : {0, 1}) {
    ScopeGuard guard(*this);
    facts.push_back(index == 0 ? condition.constant : params.logicalNot(condition.constant));
    arms[index] = emitExpr((*expr)[index + 1], expected);
    if (!arms[index])
      return {};
  }
  Param type = params.anyType;
  if (!arms[0].type.isBound() && !arms[1].type.isBound())
    type = expected ? expected : meetTypes(arms[0], arms[1]);
  SmallVector<Param> operands{condition.constant};
  for (const Value &arm : arms) {
    Value converted = convert(arm, type);
    operands.push_back(converted ? toConstant(converted) : Param());
  }
  if (llvm::is_contained(operands, Param()))
    return {};
  return constant(params.make(ParamKind::Cond, type, operands), location);
}

} // namespace fervor::sema
