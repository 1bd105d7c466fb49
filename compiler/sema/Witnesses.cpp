// Fits functions to signatures: for traits, for closures and for function pointers.
#include "compiler/sema/Checker.h"

namespace fervor::sema {

/// Resolves a call whose operands are just what a caller who knows only `wanted` could pass.
std::optional<Match> Checker::matchSignature(ArrayRef<Callee> callees, Signature wanted,
                                             Operands &storage, Fit fit) {
  Location nowhere = mlir::UnknownLoc::get(sema.context);
  for (Param node : wanted.arguments()) {
    Input input = Input::from(node);
    Value value;
    value.form = Form::Place;
    value.type = input.type;
    value.origin = input.reference;
    value.location = nowhere;
    storage.push_back(forwarded(input, value));
  }
  Operands parameters;
  for (Param node : wanted.parameters())
    if (Input input = Input::from(node); input.binding != Binding::InferOnly)
      parameters.emplace_back(constant(input.reference, nowhere),
                              input.binding == Binding::Keyword ? input.name.getValue() : "");
  ScopeGuard guard(*this);
  for (Param constraint : wanted.constraints())
    facts.push_back(constraint.operand(0));
  CallRequest request{callees, storage, false, parameters};
  request.allowImplicit = false;
  request.trusted = fit == Fit::Trusted;
  if (std::optional<Match> match = selectOverload(*this, request))
    return match;
  // The function may infer what the signature has as a parameter.
  request.parameters = {};
  return parameters.empty() ? std::nullopt : selectOverload(*this, request);
}

Operand Checker::forwarded(const Input &input, const Value &value) {
  Operand operand(value);
  if (takesOwnership(input.convention))
    operand.value.form = Form::Owned;
  if (input.variadic != Variadic::No)
    operand.kind =
        input.variadic == Variadic::Keywords ? Operand::Kind::DoubleStar : Operand::Kind::Star;
  else if (input.binding == Binding::Keyword)
    operand.keyword = input.name.getValue();
  return operand;
}

/// Whether a call made by `wanted` can reach the match with no code in between.
bool Checker::fitsExactly(Match &match, Signature wanted, const Operands &operands) {
  Signature actual = match.callee.type();
  if (actual.arguments().size() != wanted.arguments().size() ||
      actual.has(Signature::ReturnsRef) != wanted.has(Signature::ReturnsRef) ||
      actual.has(Signature::CAbi) != wanted.has(Signature::CAbi))
    return false;
  for (auto [index, node] : llvm::enumerate(wanted.arguments())) {
    Input passed = Input::from(node);
    Input taken = Input::from(actual.arguments()[index]);
    if (match.arguments[index].size() != 1 || match.arguments[index][0] != &operands[index] ||
        passed.variadic != taken.variadic || !weakens(passed.type, match.substitute(taken.type)) ||
        (takesOwnership(passed.convention) != takesOwnership(taken.convention) &&
         !params.isRegisterType(passed.type)))
      return false;
  }
  Param raised = match.substitute(actual.error());
  return (raised.isNever() || weakens(raised, wanted.error())) &&
         weakens(match.result(), wanted.result());
}

/// `function`, as a value of the type `wanted`, whose parameters it may mention.
Param Checker::abstractOver(Signature wanted, Param function) {
  if (wanted.parameters().empty())
    return params.make(ParamKind::Rebind, wanted.node, function);
  return params.make(ParamKind::Lambda, wanted.node, {params.list(wanted.parameters()), function});
}

/// The candidates for calling a function value without a receiver.
SmallVector<Callee, 1> Checker::functionCallees(const Value &function) {
  if (function.is(Form::Function) && function.pending->parameters.empty() &&
      !function.pending->receiver)
    return function.pending->callees;
  Callee callee;
  callee.target = functionConstant(function);
  if (!callee.target)
    return {};
  callee.signature = Signature(callee.target.type());
  return {callee};
}

static Signature withArguments(Signature signature, ArrayRef<Param> arguments) {
  return Signature::get(signature.parameters(), arguments, signature.result(), signature.error(),
                        signature.constraints(), signature.flags());
}

/// The signature with an argument for each element of its pack, if that is borrowed and known.
static Signature spreadPack(Signature signature) {
  SmallVector<Param> arguments;
  bool hasPack = false;
  for (Param node : signature.arguments()) {
    Input input = Input::from(node);
    if (input.variadic != Variadic::Pack) {
      arguments.push_back(node);
      continue;
    }
    VariadicShape shape = VariadicShape::of(input.variadic, input.type);
    if (!shape.element.is(ParamKind::List) || shape.convention == Convention::Var)
      return Signature();
    hasPack = true;
    for (Param type : shape.element.operands())
      arguments.push_back(
          Input{input.name, type, shape.origin, {}, shape.convention, Binding::Positional}
              .toParam());
  }
  return hasPack ? withArguments(signature, arguments) : Signature();
}

Param Checker::adaptFunction(const Value &function, Signature wanted) {
  SmallVector<Callee, 1> callees = functionCallees(function);
  auto fitTo = [&](Signature signature) {
    Operands operands;
    std::optional<Match> match = matchSignature(callees, signature, operands);
    if (!match || !fitsExactly(*match, signature, operands) ||
        (match->callee.type().has(Signature::Capturing) && !signature.has(Signature::Capturing)))
      return Param();
    return boundFunction(sema, match->callee, match->bindings);
  };
  if (Param fitted = fitTo(wanted))
    return abstractOver(wanted, fitted);

  // A function with separate arguments stands for one with a pack, through a thunk.
  Signature spread = wanted.has(Signature::Thin) ? spreadPack(wanted) : Signature();
  Param target = spread ? fitTo(spread) : Param();
  if (!target)
    return {};
  SmallVector<Param> inherited(parametersInScope.begin(), parametersInScope.end());
  if (hiddenParameters)
    llvm::append_range(inherited, *hiddenParameters);
  // Overloading asks more than once, and must get one answer.
  Param key = params.list({target, wanted.node, params.list(inherited)});
  std::string name = "$spread$" + llvm::utohexstr(key.stableHash());
  if (sema.members(module, name).empty()) {
    Location location = function.location;
    auto *thunk = sema.create<FunctionDecl>(location);
    thunk->module = module;
    thunk->flags = FunctionDecl::Static;
    thunk->outerParameters.assign(inherited.begin(), inherited.end());
    thunk->type = wanted;
    thunk->signature = thunk->body = Step::Done;
    sema.adopt(module, thunk, name);
    std::unique_ptr<Checker> inner = nestedChecker(inherited);
    inner->emitFunction(*thunk, nullptr, {}, [&](ArrayRef<Value> arguments) {
      Operands operands;
      for (auto [node, argument] : llvm::zip(wanted.arguments(), arguments)) {
        Input input = Input::from(node);
        if (input.variadic != Variadic::Pack) {
          operands.push_back(forwarded(input, argument));
          continue;
        }
        Value getter = inner->emitMember(argument, "__getitem_param__", location);
        for (size_t i = 0; i + arguments.size() <= spread.arguments().size(); ++i) {
          Value index = intConstant(i, location);
          operands.emplace_back(inner->call(withParameters(getter, {index}), {}, location));
        }
      }
      Value result = inner->call(function, std::move(operands), location);
      inner->emitReturn(inner->convert(result, wanted.result()), location);
    });
  }
  SmallVector<Param> bindings = referencesOf(inherited);
  llvm::append_range(bindings, referencesOf(wanted.parameters()));
  return abstractOver(wanted, params.make(ParamKind::Function, {}, bindings,
                                          sema.members(module, name)[0]->symbol));
}

bool Checker::isCompatible(Signature actual, Signature wanted) {
  Callee callee;
  callee.signature = actual;
  Operands operands;
  std::optional<Match> match = matchSignature(callee, wanted, operands);
  return match && fitsExactly(*match, wanted, operands);
}

Signature Checker::withReceiver(Signature signature, Param type, Convention convention) {
  Param origin = sema.fixedOrigin(kgen::OriginClass::Any, false);
  SmallVector<Param> arguments{
      Input{sema.text(".self"), type, origin, {}, convention, Binding::Positional}.toParam()};
  llvm::append_range(arguments, signature.arguments());
  return withArguments(signature, arguments);
}

Signature Checker::callSignature(Param type) {
  if (type.is(ParamKind::FunctionLiteralType))
    return Signature(type.operand(0).type());
  if (type.is(ParamKind::FunctionType))
    return Signature(type);
  SmallVector<Callee, 1> callees = methodsOf(type, "__call__");
  if (callees.size() != 1 || (callees[0].decl && failed(sema.resolveSignature(callees[0].decl))))
    return Signature();
  Signature signature = callees[0].type();
  kgen::Substitution substitute(params);
  if (callees[0].decl)
    substitute.bindInputs(callees[0].decl->outerParameters, callees[0].outerValues);
  if (signature.arguments().empty())
    return Signature();
  return Signature(substitute(withArguments(signature, signature.arguments().drop_front()).node));
}

bool Checker::isCallableAs(Param type, Param closureTrait) {
  Signature wanted(closureTrait);
  if (!type.is(ParamKind::StructType))
    return callSignature(type) && isCompatible(callSignature(type), wanted);
  wanted = withReceiver(wanted, type, Convention::Imm);
  Operands operands;
  SmallVector<Callee, 1> callees = methodsOf(type, "__call__");
  std::optional<Match> match = matchSignature(callees, wanted, operands);
  return match && fitsExactly(*match, wanted, operands);
}

/// `function`, waiting for the parameters of the requirement `wanted` if that has any.
static Param witnessFor(kgen::Params &params, Signature wanted, Param function) {
  if (wanted.parameters().empty())
    return function;
  return params.make(ParamKind::Lambda, {}, {params.list(wanted.parameters()), function});
}

/// By now origins are gone and calls have been evaluated, so the types are not compared again.
Param Checker::findCallWitness(Param type, Param closureTrait) {
  Signature wanted(closureTrait);
  if (type.is(ParamKind::FunctionType))
    return witnessFor(params, wanted,
                      params.make(ParamKind::Function, {}, type, {},
                                  static_cast<int64_t>(kgen::Receiver::Called)));
  bool isStruct = type.is(ParamKind::StructType);
  SmallVector<Callee, 1> callees =
      isStruct ? methodsOf(type, "__call__")
               : functionCallees(constant(params.aggregate(type), container->location));
  Operands operands;
  std::optional<Match> match =
      matchSignature(callees, isStruct ? withReceiver(wanted, type, Convention::Imm) : wanted,
                     operands, callees.size() == 1 ? Fit::Trusted : Fit::Checked);
  if (!match)
    return {};
  Param function = boundFunction(sema, match->callee, match->bindings);
  if (!isStruct && !function.is(ParamKind::Function))
    return {};
  if (!isStruct)
    function = params.make(ParamKind::Function, {}, function.operands(), function.text(),
                           static_cast<int64_t>(kgen::Receiver::Dropped));
  return witnessFor(params, wanted, function);
}

/// A function with the requirement's signature that calls the struct's method.
Param Checker::makeThunk(StructDecl &decl, FunctionDecl &requirement, Signature wanted,
                         ArrayRef<Callee> callees, Location location) {
  std::string name = "$" + requirement.symbol.str();
  llvm::replace(name, ':', '.');
  ArrayRef<Decl *> existing = sema.members(&decl, name);
  auto *thunk = existing.empty() ? nullptr : cast<FunctionDecl>(existing[0]);
  if (!thunk) {
    thunk = sema.create<FunctionDecl>(location);
    thunk->module = decl.module;
    thunk->flags = FunctionDecl::Static;
    thunk->outerParameters.assign(decl.parameters.begin(), decl.parameters.end());
    thunk->type = wanted;
    thunk->inlineLevel = params.index(static_cast<int64_t>(kgen::InlineLevel::NoDebug));
    thunk->signature = thunk->body = Step::Done;
    sema.adopt(&decl, thunk, name);
    Checker inner(sema, module, container);
    inner.facts = facts;
    inner.emitThunk(*thunk, callees, requirement.name);
  }
  SmallVector<Param> bindings = referencesOf(decl.parameters);
  llvm::append_range(bindings, referencesOf(wanted.parameters()));
  return params.make(ParamKind::Function, {}, bindings, thunk->symbol);
}

void Checker::emitThunk(FunctionDecl &thunk, ArrayRef<Callee> callees, StringRef name) {
  Location location = thunk.location;
  emitFunction(thunk, nullptr, {}, [&](ArrayRef<Value> arguments) {
    Operands operands;
    for (auto [node, argument] : llvm::zip(thunk.type.arguments(), arguments))
      operands.push_back(forwarded(Input::from(node), argument));
    Operands parameters;
    for (Param node : thunk.type.parameters())
      if (Input::from(node).binding != Binding::InferOnly)
        parameters.emplace_back(constant(node.operand(1), location));
    CallRequest request{callees, operands, false, parameters};
    if (!selectOverload(*this, request))
      request.parameters = {};
    Value result = callRequest(request, name, location);
    if (result.is(Form::Place) && !params.isRegisterType(result.type)) {
      // A reference serves for a value. Whether it can be copied is known for each instance.
      Value copy = newStorage(result.type, location);
      lit::CopyOp::create(builder, location, result.ir, copy.ir, /*explicitly=*/true);
      facts.push_back(params.conformsTo(result.type, sema.knownTrait(Known::Movable)));
      result = copy;
    }
    emitReturn(convert(result, thunk.type.result()), location);
  });
}

Param Checker::findWitness(StructDecl &decl, FunctionDecl &requirement) {
  auto *trait = cast<TraitDecl>(requirement.parent);
  facts.push_back(params.conformsTo(decl.selfType, trait->trait));
  kgen::Substitution substitute(params);
  substitute.bind(trait->selfType, decl.selfType);
  Signature wanted(substitute(requirement.type.node));
  SmallVector<Callee, 1> callees = structMethods(&decl, decl.selfType.operands(), requirement.name);
  llvm::erase_if(callees, [&](const Callee &callee) {
    return failed(sema.resolveSignature(callee.decl)) ||
           callee.decl->is(FunctionDecl::Static) != requirement.is(FunctionDecl::Static);
  });
  Operands operands;
  std::optional<Match> match = matchSignature(callees, wanted, operands);
  if (match && match->callee.isFallback)
    checkCompetingDefaults(decl, *match->callee.decl, callees);
  if (match && fitsExactly(*match, wanted, operands))
    return witnessFor(params, wanted, boundFunction(sema, match->callee, match->bindings));
  if (match && !wanted.has(Signature::ReturnsRef)) {
    bool givesReference = match->callee.type().has(Signature::ReturnsRef);
    Param result = givesReference ? match->result().operand(0) : match->result();
    if (weakens(result, wanted.result()) &&
        (wanted.raises() || match->substitute(match->callee.type().error()).isNever()))
      return witnessFor(
          params, wanted,
          makeThunk(decl, requirement, wanted, callees, match->callee.decl->location));
  }
  for (Decl *member : sema.members(&decl, requirement.name))
    if (member->signature == Step::Failed)
      return {};
  if (!requirement.is(FunctionDecl::Requirement) && !match) {
    SmallVector<Param> bindings{decl.selfType};
    llvm::append_range(bindings, referencesOf(wanted.parameters()));
    return witnessFor(params, wanted,
                      params.make(ParamKind::Function, {}, bindings, requirement.symbol));
  }
  Report report = error(decl.location);
  report << decl.name << " does not conform to " << trait->name << ": it has no method "
         << requirement.name << " of the type " << wanted.node;
  report.note(requirement.location) << "the trait requires it here";
  for (const Callee &callee : callees)
    if (!callee.isFallback)
      report.note(callee.decl->location) << "this one has the type " << callee.type().node;
  return {};
}

void Checker::checkCompetingDefaults(StructDecl &decl, FunctionDecl &chosen,
                                     ArrayRef<Callee> callees) {
  auto *winner = cast<TraitDecl>(chosen.parent);
  auto keyOf = [&](FunctionDecl &method) {
    kgen::Substitution substitute(params);
    substitute.bind(method.parent->selfType, decl.selfType);
    return substitute(overloadKey(sema, method));
  };
  for (const Callee &rival : callees)
    if (rival.isFallback &&
        !sema.refines(winner->trait, cast<TraitDecl>(rival.decl->parent)->trait) &&
        keyOf(*rival.decl) == keyOf(chosen))
      error(decl.location) << decl.name << " must define " << chosen.name
                           << " itself: " << winner->name << " and " << rival.decl->parent->name
                           << " both give it a default";
}

/// The struct's value for an associated member, in the type that its traits declare.
Param Checker::findAssociated(StructDecl &decl, StringAttr name) {
  std::optional<Value> member = findStructMember(decl.selfType, name, decl.location);
  if (!member || !member->is(Form::Constant))
    return {};
  for (size_t i = 0; i < decl.conformances.size(); ++i)
    if (TraitDecl *trait = sema.traitOf(decl.conformances[i].trait))
      for (Decl *declared : sema.members(trait, name)) {
        auto *alias = dyn_cast<AliasDecl>(declared);
        if (!alias || failed(sema.resolveSignature(alias)) || !alias->declaredType ||
            alias->declaredType.isBound() || !alias->parameters.empty())
          continue;
        kgen::Substitution substitute(params);
        substitute.bind(trait->selfType, decl.selfType);
        return tryConvertConstant(*member, substitute(alias->declaredType));
      }
  return member->constant;
}

void Checker::checkAssociated(StructDecl &decl, AliasDecl &requirement, Param condition) {
  facts.push_back(condition);
  std::optional<Value> member = findStructMember(decl.selfType, requirement.name, decl.location);
  if (member && (!*member || !requirement.declaredType))
    return;
  kgen::Substitution substitute(params);
  substitute.bind(requirement.parent->selfType, decl.selfType);
  Param type = substitute(requirement.declaredType);
  bool fits = member && member->is(Form::Constant);
  if (fits && !requirement.parameters.empty())
    fits = member->constant.is(ParamKind::Lambda) &&
           member->constant.operand(0).operands().size() == requirement.parameters.size();
  else if (fits)
    fits = static_cast<bool>(tryConvertConstant(*member, type));
  if (!fits)
    (error(decl.location) << decl.name << " does not conform to " << requirement.parent->name
                          << ": it has no 'comptime' member " << requirement.name << " that is "
                          << type)
            .note(requirement.location)
        << "the trait requires it here";
}

} // namespace fervor::sema
