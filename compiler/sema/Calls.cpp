// Turns whatever is called into candidates, and has one chosen.
#include "compiler/sema/Checker.h"

namespace fervor::sema {

Value Checker::emitCall(const Expr *expr, Param expected, StringRef tag) {
  if (std::optional<Value> special = emitCompilerCall(expr))
    return *special;
  const Expr *target = (*expr)[0];
  Value callee = target->kind == ExprKind::Subscript ? emitSubscript(target, /*isCallee=*/true)
                                                     : emitExpr(target);
  if (callee.is(Form::Deferred) && isImplicitMember(callee))
    return extendImplicitMember(callee, expr);
  callee.location = locate(target);
  Operands operands;
  if (!emitOperands(expr->children.drop_front(), operands))
    return {};
  auto takesKeywords = [](const Callee &each) {
    if (each.decl && each.decl->syntax)
      return llvm::any_of(each.decl->syntax->function->arguments, [](const syntax::Input &input) {
        return input.variadic == syntax::Variadic::Keyword;
      });
    return each.type() && llvm::any_of(each.type().arguments(), [](Param input) {
             return Input::from(input).variadic == Variadic::Keywords;
           });
  };
  if (constantMode && callee.is(Form::Function) &&
      llvm::any_of(callee.pending->callees, takesKeywords))
    return outline(expr, {});
  auto takesTag = [&](const Callee &each) {
    return each.decl && succeeded(sema.resolveSignature(each.decl)) &&
           llvm::any_of(each.type().arguments(), [&](Param input) { return input.text() == tag; });
  };
  if (!tag.empty() && callee.is(Form::Function) && llvm::any_of(callee.pending->callees, takesTag))
    operands.emplace_back(none(locate(expr)), tag);
  // In `var xs: List[Int] = List()`, only the expected type can settle the parameters.
  Param generic = callee.constant;
  if (generic.is(ParamKind::Lambda) && generic.operand(1).is(ParamKind::StructType) &&
      expected.is(ParamKind::StructType) && generic.operand(1).text() == expected.text()) {
    bool agrees = true;
    for (auto [known, wanted] : llvm::zip(knownBindings(generic), expected.operands()))
      agrees &= !known || known == wanted;
    if (agrees && selectOverload(*this, {initializersOf(expected, expected.operands()), operands}))
      callee = constant(expected, callee.location);
  }
  return call(callee, std::move(operands), locate(expr));
}

/// The candidates for calling a value that is not an overload set.
SmallVector<Callee, 1> Checker::calleesOf(const Value &value, bool &takesReceiver) {
  Callee callee;
  if (value.type.is(ParamKind::FunctionLiteralType)) {
    callee.target = value.type.operand(0);
    callee.signature = Signature(callee.target.type());
  } else if (value.type.is(ParamKind::FunctionType)) {
    callee.signature = Signature(value.type);
    if (value.is(Form::Constant))
      callee.target = value.constant;
    else if (value.ir)
      callee.pointer = toRegister(value);
  } else {
    takesReceiver = true;
    return methodsOf(value.type, "__call__");
  }
  return {callee};
}

Value Checker::call(const Value &callee, Operands operands, Location location) {
  if (!callee)
    return {};
  if (callee.is(Form::Constant) && callee.type.isBound())
    return construct(callee.constant, std::move(operands), location);
  if (callee.is(Form::Function)) {
    const Pending &function = *callee.pending;
    if (function.receiver)
      operands.insert(operands.begin(), *function.receiver);
    return callRequest(
        {function.callees, operands, function.receiver.has_value(), function.parameters},
        function.name, location);
  }
  bool takesReceiver = false;
  SmallVector<Callee, 1> callees;
  if (callee.hasType())
    callees = calleesOf(callee, takesReceiver);
  if (callees.empty())
    return error(location) << "cannot call " << (callee.hasType() ? "a value of type " : "")
                           << describe(callee) << ": it has no '__call__' method";
  if (takesReceiver)
    operands.insert(operands.begin(), callee);
  return callRequest({callees, operands, takesReceiver},
                     callee.name.empty() ? "__call__" : callee.name, location);
}

Value Checker::construct(Param generic, Operands operands, Location location) {
  Param type = generic.is(ParamKind::Lambda) ? generic.operand(1) : generic;
  if (!type.isType())
    return error(location) << "cannot call " << generic << ": it is not a type";
  if (operands.size() == 1 && operands[0].keyword.empty() &&
      operands[0].kind == Operand::Kind::Plain) {
    const Value &only = operands[0].value;
    if (type.isOriginType() && only.is(Form::Constant) && only.constant.isOrigin())
      return type == generic
                 ? constant(params.make(ParamKind::OriginCast, type, only.constant), location)
                 : only;
    if (type == generic && only.hasType() &&
        (isLiteralConversion(only.type, type) || isLengthConversion(only.type, type)))
      return convert(only, type);
  }
  if (type.isNone() && operands.empty())
    return none(location);
  StructDecl *decl = sema.structOf(type);
  SmallVector<Callee, 1> initializers = initializersOf(type, knownBindings(generic));
  auto isInherited = [](const Callee &callee) { return callee.isFallback; };
  std::string name = decl ? decl->name.str() : sema.describe(type);
  CallRequest request{initializers, operands};
  std::optional<Match> match = selectOverload(*this, request);
  // A default initializer cannot infer the struct's parameters, but its operand has them.
  if (!match && type != generic && decl) {
    Param closed = tryConvertConstant(constant(generic, location), params.anyType);
    if (operands.size() == 1 && operands[0].value.hasType() &&
        operands[0].value.type.is(ParamKind::StructType) &&
        operands[0].value.type.text() == type.text() && !operands[0].keyword.empty())
      closed = operands[0].value.type;
    if (closed && !hiddenParameters)
      return construct(closed, std::move(operands), location);
  }
  if (!match && llvm::all_of(initializers, isInherited) &&
      (operands.size() != 1 || operands[0].keyword.empty()) &&
      (!operands.empty() || initializers.size() <= 2)) {
    Report report = error(location);
    report << type << " has no initializer that fits this call";
    return decl ? report << "; add '@fieldwise_init' or an '__init__' method" : report;
  }
  if (!match) {
    if (!llvm::all_of(initializers, isInherited))
      llvm::erase_if(initializers, isInherited);
    explainOverloads(*this, {initializers, operands}, name, location);
    return {};
  }
  Value made = emitMatch(*match, location);
  if (observer())
    observer()->called(match->callee.decl);
  return made && type == generic && weakens(made.type, type) ? retype(made, type) : made;
}

Value Checker::callRequest(const CallRequest &request, StringRef name, Location location) {
  if (std::optional<Match> match = selectOverload(*this, request)) {
    Value result = emitMatch(*match, location);
    if (observer())
      observer()->called(match->callee.decl);
    return result;
  }
  explainOverloads(*this, request, name, location);
  return {};
}

Value Checker::callMethod(const Value &receiver, StringRef name, Operands operands,
                          Location location) {
  if (llvm::any_of(operands, [](const Operand &operand) { return !operand.value; }))
    return {};
  return call(emitMember(receiver, name, location), std::move(operands), location);
}

std::optional<Value> Checker::tryMethod(const Value &receiver, StringRef name, Operands operands,
                                        Location location) {
  SmallVector<Callee, 1> methods = methodsOf(receiver.type, name);
  operands.insert(operands.begin(), receiver);
  std::optional<Match> match = selectOverload(*this, {methods, operands, true});
  return match ? std::optional(emitMatch(*match, location)) : std::nullopt;
}

Value Checker::callHook(Known hook, Operands operands, Location location) {
  if (llvm::any_of(operands, [](const Operand &operand) { return !operand.value; }))
    return {};
  return call(valueOf(sema.knownDecls(hook), {}, location), std::move(operands), location);
}

Param Checker::functionConstant(const Value &value) {
  if (value.is(Form::Constant) && value.type.is(ParamKind::FunctionType))
    return value.constant;
  if (value.type.is(ParamKind::FunctionLiteralType))
    return value.type.operand(0);
  if (!value.is(Form::Function))
    return {};
  const Pending &function = *value.pending;
  Param found;
  for (const Callee &callee : function.callees) {
    FunctionDecl *decl = callee.decl;
    if (callee.pointer || (callee.isFallback && found) ||
        (decl && (decl->signature == Step::Running || failed(sema.resolveSignature(decl)))) ||
        (function.receiver && !(decl && decl->is(FunctionDecl::Static))))
      continue;
    Signature declared = callee.type();
    Binder binder(*this, nullptr);
    if (decl)
      binder.addSlots(decl->outerParameters, callee.outerValues);
    size_t outerCount = binder.slots.size();
    binder.addSlots(declared.parameters());
    if (!binder.assign(function.parameters, outerCount) ||
        !binder.finish(function.parameters.empty() ? Binder::Missing::LeaveOpenAsIs
                                                   : Binder::Missing::LeaveOpen))
      continue;
    if (binder.openInputs.empty() && !binder.checkConstraints(declared.constraints()))
      continue;
    if (found)
      return {};
    auto substituted = [&](ArrayRef<Param> parts) {
      return llvm::map_to_vector(parts, [&](Param part) { return binder.substitute(part); });
    };
    Signature type = Signature::get(
        binder.openInputs, substituted(declared.arguments()), binder.substitute(declared.result()),
        binder.substitute(declared.error()),
        binder.openInputs.empty() ? SmallVector<Param>() : substituted(declared.constraints()),
        declared.flags());
    found = abstractOver(type, boundFunction(sema, callee, binder.values()));
  }
  return found;
}

} // namespace fervor::sema
