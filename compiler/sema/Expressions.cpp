// The walk over expressions, and the ways of reading its result as a type, a bound or an origin.
#include "compiler/dialects/kgen/Literal.h"
#include "compiler/sema/Checker.h"

#include "llvm/Support/SaveAndRestore.h"

namespace fervor::sema {

Value Checker::emitExpr(const Expr *expr, Param expected) {
  Value value = emitExprUnlocated(expr, expected);
  failedCheck |= !value;
  value.location = locate(expr);
  if (observer())
    observer()->evaluated(*this, *expr, value);
  mlir::Block *block = builder.getInsertionBlock();
  if (value.is(Form::Place) && builder.getInsertionPoint() != block->begin())
    value.evaluatedAfter = &*std::prev(builder.getInsertionPoint());
  else if (value.is(Form::Place) && !constantMode)
    value.evaluatedAfter = kgen::UndefOp::create(builder, value.location, irType(params.noneType));
  return value;
}

Value Checker::emitExprUnlocated(const Expr *expr, Param expected) {
  Location location = locate(expr);
  llvm::SaveAndRestore placeWanted(wantsPlace, wantsPlace && expr->kind == ExprKind::Conditional);
  switch (expr->kind) {
  case ExprKind::Name:
    return emitName(expr);
  case ExprKind::Int:
  case ExprKind::Float:
    if (auto number = kgen::Literal::fromSource(expr->text, expr->kind == ExprKind::Float))
      return constant(sema.literal(number->toParam(params)), location);
    return error(location) << "this number needs more than " << kgen::Literal::maxBits << " bits";
  case ExprKind::String:
    return constant(sema.literal(params.string(expr->text)), location);
  case ExprKind::TString:
    return emitTString(expr);
  case ExprKind::True:
  case ExprKind::False:
    return boolConstant(params.boolean(expr->kind == ExprKind::True), location);
  case ExprKind::None:
    return none(location);
  case ExprKind::Attribute:
  case ExprKind::ImplicitMember:
    return emitAttribute(expr);
  case ExprKind::Call:
    return emitCall(expr, expected);
  case ExprKind::Subscript:
    return emitSubscript(expr);
  case ExprKind::Unary:
  case ExprKind::Not:
    return emitUnary(expr);
  case ExprKind::Binary: {
    Value left = emitExpr((*expr)[0]);
    return emitBinary(expr->text, left, emitExpr((*expr)[1]), location);
  }
  case ExprKind::Compare:
    return emitCompare(emitExpr((*expr)[0]), expr->children.drop_front());
  case ExprKind::And:
  case ExprKind::Or:
    return emitLogical(
        expr->kind == ExprKind::And, emitExpr((*expr)[0]), [&] { return emitExpr((*expr)[1]); },
        location);
  case ExprKind::Conditional:
    return emitConditional(expr, expected);
  case ExprKind::Walrus:
    return emitWalrus(expr);
  case ExprKind::Transfer: {
    Value value = emitExpr((*expr)[0]);
    if (value.isRunTime() && !value.is(Form::Owned) && params.isRegisterType(value.type))
      (warning(location) << "'^' does nothing here: " << value.type
                         << " is trivial, and is copied");
    return transfer(value, location);
  }
  case ExprKind::Comptime: {
    Value value = emitConstant((*expr)[0], expected);
    value.name = {};
    return value;
  }
  case ExprKind::Tuple:
  case ExprKind::List:
  case ExprKind::Braces:
  case ExprKind::Dict:
  case ExprKind::Slice:
    return emitCollection(expr);
  case ExprKind::Comprehension:
    return emitComprehension(expr, expected);
  case ExprKind::Lambda:
    return emitNestedFunction(*expr->function, nullptr, location);
  case ExprKind::FunctionType:
    return emitFunctionType(expr);
  case ExprKind::Ellipsis:
    return error(location) << "'...' is not a value";
  case ExprKind::Star:
  case ExprKind::DoubleStar:
    return error(location) << "a value can be unpacked only as an argument of a call";
  case ExprKind::Keyword:
    return error(location) << "a keyword operand is not allowed here";
  default:
    return error(location) << "a pattern is not allowed here";
  }
}

Value Checker::emitConstant(const Expr *expr, Param expected) {
  ConstantMode mode(*this);
  Value value = emitExpr(expr, expected);
  if (expected && value && !value.isRunTime())
    value = convert(value, expected);
  if (value.is(Form::Constant) || !value)
    return value;
  return constant(toConstant(value), locate(expr));
}

Value Checker::emitUnevaluated(const Expr *expr) {
  mlir::OpBuilder::InsertionGuard insertion(builder);
  llvm::SaveAndRestore reachability(unreachable);
  llvm::SaveAndRestore mode(constantMode, false);
  llvm::SaveAndRestore nothingRuns(unevaluated, true);
  llvm::SaveAndRestore<SmallVectorImpl<Param> *> hidden(hiddenParameters, nullptr);
  enterScratch();
  Value value = emitExpr(expr);
  bool isLiteral = value.hasType() && sema.literalKind(value.type) != LiteralKind::None;
  return isLiteral || (value.is(Form::Constant) && value.type.isBound()) ? value : decay(value);
}

Param Checker::emitType(const Expr *expr, bool mayBeOpen) {
  ConstantMode mode(*this);
  return toType(emitExpr(expr), mayBeOpen);
}

Param Checker::toType(const Value &value, bool mayBeOpen) {
  if (!value) {
    failedCheck = true;
    return {};
  }
  if (value.is(Form::Deferred) && value.pending->expr->kind == ExprKind::Tuple) {
    auto types = llvm::map_to_vector(value.pending->operands,
                                     [&](const Operand &each) { return toType(each.value); });
    if (llvm::is_contained(types, Param()))
      return {};
    if (!quiet)
      module->legacy.report(value.location, "tuple type",
                            "a tuple's type is now spelt 'Tuple[...]'", types.empty() ? 2 : 0,
                            types.empty() ? "Tuple[]" : "");
    return sema.knownType(Known::Tuple, params.list(types));
  }
  if (value.is(Form::Constant)) {
    Param type = value.constant;
    if (value.type.isNone())
      return params.noneType;
    if (type.isType())
      return type;
    if (type.is(ParamKind::Lambda) && type.operand(1).isType())
      return mayBeOpen ? type : closeType(type, value.location);
    if (type.isBound()) {
      Report report = error(value.location);
      report << type << " is a trait, not a type; ";
      if (type.is(ParamKind::FunctionType))
        report << "add 'thin' for a function pointer, or ";
      report << "use it as the bound of a parameter, or in 'Some[...]'";
      return {};
    }
  }
  if (value.isRunTime())
    toConstant(value);
  else
    error(value.location) << "expected a type, and got a value: " << describe(value);
  return {};
}

/// Gives each open parameter a hidden parameter of the enclosing header, or else its default.
Param Checker::closeType(Param generic, Location location) {
  ArrayRef<Param> inputs = generic.operand(0).operands();
  if (hiddenParameters) {
    kgen::Substitution substitute(params);
    for (Param node : inputs) {
      Input input = Input::from(node);
      substitute.bind(input.reference,
                      hiddenParameter(referenceName(input.reference), substitute(input.type)));
    }
    return substitute(generic.operand(1));
  }
  Binder binder(*this, nullptr);
  binder.addSlots(inputs);
  bool isComplete =
      llvm::none_of(inputs, [](Param node) { return Input::from(node).variadic != Variadic::No; });
  if (isComplete && binder.finish(Binder::Missing::Fail))
    return binder.substitute(generic.operand(1));
  const Param *open = llvm::find_if(inputs, [](Param node) {
    return !Input::from(node).defaultValue && Input::from(node).binding != Binding::InferOnly;
  });
  error(location) << "the type " << generic << " needs a value for its parameter "
                  << (open == inputs.end() ? inputs[0] : *open).text();
  return {};
}

Param Checker::emitBound(const Expr *expr) {
  Value value = emitConstant(expr);
  if (!value)
    return {};
  if (value.constant.isBound())
    return params.make(ParamKind::TraitSet, {}, value.constant);
  error(value.location) << "expected a trait, and got " << describe(value);
  return {};
}

Param Checker::emitConstantCondition(const Expr *expr) {
  ConstantMode mode(*this);
  Value value = emitExpr(expr);
  if (value.isRunTime())
    return toConstant(value);
  value = toCondition(value);
  return value ? toConstant(value) : Param();
}

/// The union of the items of `ref[...]` or `origin_of(...)`. Null if they name no origin.
Param Checker::emitOrigins(ArrayRef<const Expr *> items, Location location) {
  SmallVector<Param> origins;
  for (const Expr *item : items) {
    if (item->isName("_"))
      continue;
    Value value = emitUnevaluated(item);
    if (value.is(Form::Constant) && value.constant.isOrigin()) {
      origins.push_back(value.constant);
    } else if (value.is(Form::Place) || (value.is(Form::Register) && value.origin)) {
      origins.push_back(value.origin);
    } else if (value.is(Form::Register) && !value.name.empty()) {
      // A register has no address of its own, and nothing has to keep it alive.
      origins.push_back(sema.fixedOrigin(kgen::OriginClass::Untracked, false));
    } else if (value.hasType() && sema.isKnown(value.type, Known::AddressSpace)) {
      // A reference reaches every address space.
      continue;
    } else if (value) {
      error(value.location) << "this value is a temporary, and has no origin";
    }
    if (failedCheck && origins.empty())
      return sema.fixedOrigin(kgen::OriginClass::Any, true);
  }
  return origins.empty() ? Param() : sema.unionOf(origins);
}

bool Checker::emitOperands(ArrayRef<const Expr *> exprs, Operands &operands, bool areParameters) {
  bool isValid = true;
  for (const Expr *expr : exprs) {
    Operand operand;
    if (expr->kind == ExprKind::Keyword) {
      operand.keyword = expr->text;
      expr = (*expr)[0];
    } else if (expr->kind == ExprKind::Star || expr->kind == ExprKind::DoubleStar) {
      operand.kind = expr->kind == ExprKind::Star ? Operand::Kind::Star : Operand::Kind::DoubleStar;
      expr = (*expr)[0];
    }
    if (areParameters && (expr->isName("_") || expr->kind == ExprKind::Ellipsis)) {
      bool opensAll = expr->kind == ExprKind::Ellipsis || operand.kind != Operand::Kind::Plain;
      operand.kind = opensAll ? Operand::Kind::OpenRest : Operand::Kind::Open;
    } else {
      operand.value = emitExpr(expr);
      if (areParameters && operand.value.isRunTime())
        operand.value = constant(toConstant(operand.value), operand.value.location);
      // Elements that are owned lie side by side; a callee that borrows them expects pointers.
      if (operand.kind == Operand::Kind::Star && operand.value.is(Form::Place) &&
          sema.isKnown(operand.value.type, Known::VariadicList) &&
          operand.value.type.operands().back().asInteger() == 1)
        operand.value = callMethod(callMethod(operand.value, "_pointers", {}, locate(expr)),
                                   "borrowed", {}, locate(expr));
      isValid &= static_cast<bool>(operand.value);
    }
    operands.push_back(std::move(operand));
  }
  return isValid;
}

Value Checker::transfer(Value value, Location location) {
  if (!value.is(Form::Place) || params.isRegisterType(value.type))
    return value.is(Form::Place) ? registerValue(toRegister(value), value.location) : value;
  if (!isMutable(value) || !isTracked(value.ir)) {
    Report report = error(location);
    report << "cannot transfer "
           << (value.name.empty() ? "this value" : "'" + value.name.str() + "'");
    return report << (isMutable(value) ? ": it is reached through a reference, and not owned here"
                                       : ": it is immutable");
  }
  value.form = Form::Owned;
  value.pending = nullptr;
  return value;
}

Value Checker::emitWalrus(const Expr *expr) {
  if (constantMode)
    return error(locate(expr)) << "':=' is not allowed in a compile-time expression";
  const Expr *name = (*expr)[0];
  Target target = emitTarget(name);
  Value value = emitExpr((*expr)[1], target.setter.empty() ? target.base.type : Param());
  if (name->kind == ExprKind::Binding)
    name = (*name)[0];
  if (name->kind == ExprKind::Name || (!target.pattern && target.setter.empty())) {
    store(target, value);
    return target.pattern ? (value ? emitExpr(name) : value) : target.base;
  }
  value = borrowed(toOwned(decay(value)));
  store(target, value);
  return value;
}

} // namespace fervor::sema
