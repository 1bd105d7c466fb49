#include "compiler/sema/Overloads.h"

#include "compiler/sema/Checker.h"

namespace fervor::sema {

VariadicShape VariadicShape::of(Variadic variadic, Param container) {
  ArrayRef<Param> bindings = container.operands();
  if (variadic == Variadic::Keywords)
    return {bindings[1], {}, Convention::Var};
  bool isPack = variadic == Variadic::Pack;
  Convention convention = Convention::Imm;
  if (bindings[isPack ? 2 : 3].asInteger() == 1)
    convention = Convention::Var;
  else if (bindings[0].asInteger() == 1)
    convention = Convention::Mut;
  return {bindings[isPack ? 3 : 1], bindings[isPack ? 1 : 2], convention};
}

namespace {

/// Tries one candidate.
class Matcher {
public:
  Matcher(Checker &checker, const CallRequest &request, const Callee &callee, std::string *reason)
      : checker(checker), sema(checker.sema), request(request), callee(callee),
        binder(checker, reason) {}

  std::optional<Match> run();

private:
  bool distribute(ArrayRef<Operand> operands);
  bool distributeOne(const Operand &operand, size_t &next);
  void fillDefaults();
  void inferAll();
  void inferArgument(size_t index, bool fromLiterals);
  void inferVariadic(size_t index);
  bool verify(size_t index);
  bool verifyOperand(const Input &argument, const Operand &operand, Param type,
                     Convention convention);
  Param placeOf(const Operand &operand, Param pattern);
  std::string label(const Input &argument) const;

  Checker &checker;
  Sema &sema;
  const CallRequest &request;
  const Callee &callee;
  Binder binder;
  SmallVector<Input, 4> inputs;
  SmallVector<SmallVector<const Operand *, 1>, 4> received;
  std::vector<std::unique_ptr<Operand>> defaults;
  unsigned mismatches = 0;
};

bool isSplat(ArrayRef<const Operand *> operands) {
  return operands.size() == 1 && operands[0]->kind != Operand::Kind::Plain;
}

bool mentions(Param holder, Param reference) {
  bool found = false;
  kgen::walk(holder, Param::HasOrigin, [&](Param node) { return !(found |= node == reference); });
  return found;
}

std::string Matcher::label(const Input &argument) const {
  return argument.name.empty() ? "the argument" : "the argument '" + argument.name.str() + "'";
}

bool Matcher::distributeOne(const Operand &operand, size_t &next) {
  auto find = [&](auto matches) { return llvm::find_if(inputs, matches) - inputs.begin(); };
  auto takesKeywords = [](const Input &input) { return input.variadic == Variadic::Keywords; };
  size_t index = next;
  if (operand.kind == Operand::Kind::DoubleStar) {
    index = find(takesKeywords);
    if (index == inputs.size())
      return binder.fail("it takes no '**' argument");
  } else if (!operand.keyword.empty() && !request.implicitOnly) {
    index = find([&](const Input &input) {
      return input.name == operand.keyword && input.binding != Binding::Positional &&
             input.variadic == Variadic::No;
    });
    if (index == inputs.size())
      index = find(takesKeywords);
    if (index == inputs.size())
      return binder.explains() &&
             binder.fail(
                 "it has no argument named '", operand.keyword, "'",
                 didYouMean(operand.keyword, llvm::map_to_vector(inputs, [](const Input &each) {
                              return each.name.str();
                            })));
    if (inputs[index].variadic == Variadic::No && !received[index].empty())
      return binder.fail("the argument '", operand.keyword, "' is given twice");
  } else if (next == inputs.size() || inputs[next].binding == Binding::Keyword ||
             inputs[next].variadic == Variadic::Keywords) {
    return binder.fail("too many positional arguments are given");
  } else if (inputs[next].variadic == Variadic::No) {
    if (operand.kind == Operand::Kind::Star)
      return binder.fail("'*' can be passed only to a variadic argument");
    ++next;
  }
  Param type = operand.value.type;
  if (operand.kind == Operand::Kind::Star && !(type && type.text() == inputs[index].type.text()))
    return binder.explains() &&
           binder.fail("'*' forwards only a variadic argument of the same kind, and this is ",
                       checker.describe(operand.value));
  if (!received[index].empty() &&
      (operand.kind != Operand::Kind::Plain || isSplat(received[index])))
    return binder.fail("an unpacked value must be all that a variadic argument receives");
  received[index].push_back(&operand);
  return true;
}

bool Matcher::distribute(ArrayRef<Operand> operands) {
  for (Param node : callee.type().arguments())
    inputs.push_back(Input::from(node));
  received.resize(inputs.size());
  size_t next = 0;
  for (const Operand &operand : operands)
    if (!distributeOne(operand, next))
      return false;
  for (auto [input, given] : llvm::zip(inputs, received))
    if (given.empty() && input.variadic == Variadic::No && !input.defaultValue)
      return binder.explains() && binder.fail(label(input), " is missing");
  return true;
}

/// The origin of the memory in which the callee will see the operand.
Param Matcher::placeOf(const Operand &operand, Param pattern) {
  const Value &value = operand.value;
  bool converts = !value.hasType() || (binder.isResolved(pattern) &&
                                       !checker.weakens(value.type, binder.substitute(pattern)));
  return checker.originOf(operand, converts);
}

void Matcher::inferVariadic(size_t index) {
  const Input &input = inputs[index];
  VariadicShape shape = VariadicShape::of(input.variadic, input.type);
  if (input.variadic == Variadic::Pack && !binder.isResolved(shape.element)) {
    SmallVector<Param> types;
    for (const Operand *operand : received[index])
      types.push_back(checker.defaultType(operand->value));
    if (!llvm::is_contained(types, Param()))
      binder.infer(shape.element, sema.params.list(types));
  } else if (input.variadic != Variadic::Pack) {
    // A float among integer literals decides for all.
    for (const Operand *operand : received[index])
      if (sema.literalKind(operand->value.type) == LiteralKind::Float)
        binder.inferFromValue(shape.element, *operand, request.allowImplicit);
    for (const Operand *operand : received[index])
      binder.inferFromValue(shape.element, *operand, request.allowImplicit);
  }
  if (!shape.origin)
    return;

  SmallVector<Param> origins;
  if (shape.convention != Convention::Var)
    for (auto [position, operand] : llvm::enumerate(received[index])) {
      Param type = shape.element;
      if (input.variadic == Variadic::Pack)
        type = sema.params.make(ParamKind::Element, sema.params.anyType,
                                {type, sema.params.index(static_cast<int64_t>(position))});
      // A spilled register value needs no destructor, so nothing has to keep it alive.
      bool isBits = !operand->value.inMemory() && binder.isResolved(type) &&
                    sema.params.isRegisterType(binder.substitute(type));
      if (!isBits)
        origins.push_back(placeOf(*operand, type));
    }
  binder.infer(shape.origin, sema.unionOf(origins));
}

void Matcher::inferArgument(size_t index, bool fromLiterals) {
  const Input &input = inputs[index];
  if (input.variadic != Variadic::No && !isSplat(received[index])) {
    if (fromLiterals)
      return inferVariadic(index);
    if (input.variadic == Variadic::Pack)
      return;
  }
  Param pattern = input.variadic == Variadic::No || isSplat(received[index])
                      ? input.type
                      : VariadicShape::of(input.variadic, input.type).element;
  for (const Operand *operand : received[index]) {
    const Value &value = operand->value;
    bool isLiteral = !value.hasType() || sema.literalKind(value.type) != LiteralKind::None;
    if (isLiteral != fromLiterals)
      continue;
    binder.inferFromValue(pattern, *operand, request.allowImplicit);
    if (input.convention == Convention::Ref && !binder.isResolved(input.reference))
      binder.infer(input.reference, placeOf(*operand, pattern));
  }
}

void Matcher::fillDefaults() {
  for (auto [input, given] : llvm::zip(inputs, received)) {
    if (!given.empty() || !input.defaultValue)
      continue;
    Value value = checker.constant(input.defaultValue, mlir::UnknownLoc::get(sema.context));
    value.isTemporary = true;
    given.push_back(defaults.emplace_back(std::make_unique<Operand>(value)).get());
    if (!input.defaultValue.has(Param::HasReference))
      binder.inferFromValue(input.type, *given[0], true);
  }
}

void Matcher::inferAll() {
  Signature signature = callee.type();
  FunctionDecl *decl = callee.decl;
  // An initializer may say which instance it makes, as in `out self: Span[T, origin_of(list)]`.
  Param selfType = decl && decl->is(FunctionDecl::Initializer) ? decl->parent->selfType : Param();
  bool hasOwnResult =
      selfType && signature.result() != selfType && signature.result().text() == selfType.text();
  if (hasOwnResult)
    for (auto [part, known] : llvm::zip(signature.result().operands(), callee.outerValues))
      if (!part.isOrigin())
        binder.infer(part, known);
  for (bool fromLiterals : {false, true})
    for (size_t index = 0; index < inputs.size(); ++index)
      inferArgument(index, fromLiterals);
  fillDefaults();
  for (auto [input, given] : llvm::zip(inputs, received)) {
    if (input.convention == Convention::Ref || given.size() != 1 || !input.reference)
      continue;
    auto isUsedBy = [&](Param part) { return mentions(part, input.reference); };
    if (!isUsedBy(signature.result()) && !isUsedBy(signature.error()) &&
        llvm::none_of(inputs, [&](const Input &other) { return isUsedBy(other.type); }))
      continue;
    binder.substitute.bind(input.reference, sema.castOrigin(placeOf(*given[0], input.type),
                                                            sema.mutabilityOf(input.reference)));
  }
  if (hasOwnResult)
    for (auto [part, made] : llvm::zip(selfType.operands(), signature.result().operands()))
      if (binder.isResolved(made))
        binder.infer(part, binder.substitute(made));
}

bool Matcher::verifyOperand(const Input &argument, const Operand &operand, Param type,
                            Convention convention) {
  const Value &value = operand.value;
  if (convention == Convention::Mut) {
    if (value.isRunTime() &&
        !(checker.weakens(value.type, type) && checker.weakens(type, value.type)))
      return binder.explains() &&
             binder.fail(label(argument), " needs ", type, ", and got ", checker.describe(value));
    if (checker.isMutable(value))
      return true;
    if (!binder.explains())
      return false;
    return binder.fail(label(argument), " is 'mut', and ", checker.whyImmutable(value));
  }
  std::optional<unsigned> cost = checker.conversionCost(operand, type, request.allowImplicit);
  if (!cost)
    return binder.explains() &&
           binder.fail(label(argument), " needs ", type, ", and got ", checker.describe(value));
  binder.cost += *cost;
  mismatches += takesOwnership(convention) == (value.is(Form::Place) && *cost < Converted);
  if (convention != Convention::Ref)
    return true;
  Param wanted = binder.substitute(argument.reference);
  Param actual = placeOf(operand, argument.type);
  return checker.covers(wanted, actual) ||
         (binder.explains() &&
          binder.fail(label(argument), " needs the origin ", wanted, ", and got ", actual));
}

bool Matcher::verify(size_t index) {
  const Input &input = inputs[index];
  ArrayRef<const Operand *> operands = received[index];
  Param type = binder.substitute(input.type);
  for (const auto &fallback : defaults)
    if (!operands.empty() && operands[0] == fallback.get()) {
      fallback->value =
          checker.constant(binder.substitute(input.defaultValue), fallback->value.location);
      fallback->value.isTemporary = true;
      return checker.conversionCost(*fallback, type, true) ||
             binder.fail("the default of ", input.name, " is not ", type);
    }
  if (input.variadic == Variadic::No || isSplat(operands))
    return verifyOperand(input, *operands[0], type, input.convention);
  VariadicShape shape = VariadicShape::of(input.variadic, type);
  if (operands.empty() && input.variadic != Variadic::Keywords)
    binder.cost += Converted;
  bool isPack = input.variadic == Variadic::Pack;
  if (isPack &&
      (!shape.element.is(ParamKind::List) || shape.element.operands().size() != operands.size()))
    return binder.fail("the pack ", input.name, " needs ", shape.element, ", and got ",
                       operands.size(), " values");
  for (auto [position, operand] : llvm::enumerate(operands))
    if (!verifyOperand(input, *operand, isPack ? shape.element.operand(position) : shape.element,
                       shape.convention))
      return false;
  return true;
}

std::optional<Match> Matcher::run() {
  FunctionDecl *decl = callee.decl;
  bool dropsReceiver = request.hasReceiver && decl && decl->is(FunctionDecl::Static);
  if (!distribute(request.operands.drop_front(dropsReceiver)))
    return std::nullopt;
  if (decl)
    binder.addSlots(decl->outerParameters, callee.outerValues);
  size_t outerCount = binder.slots.size();
  binder.addSlots(callee.type().parameters());
  ArrayRef<Operand> parameters = request.parameters;
  if (request.trusted) {
    for (Binder::Slot &slot : llvm::drop_begin(binder.slots, outerCount))
      if (slot.input.binding != Binding::InferOnly && !parameters.empty())
        binder.infer(slot.input.reference, parameters.consume_front().value.constant);
  } else if (!binder.assign(parameters, outerCount)) {
    return std::nullopt;
  }
  inferAll();
  if (!binder.finish(request.trusted ? Binder::Missing::AssumeUntracked : Binder::Missing::Fail)) {
    // A parameter that could not be inferred is most often an operand of the wrong type.
    if (binder.explains())
      for (auto [input, given] : llvm::zip(inputs, received))
        if (input.variadic == Variadic::No && !binder.isResolved(input.type) &&
            input.type.isConcreteKind()) {
          binder.fail("; ", label(input), " needs ", input.type, ", and got ",
                      checker.describe(given[0]->value));
          break;
        }
    return std::nullopt;
  }
  if (!request.trusted) {
    for (size_t index = 0; index < inputs.size(); ++index)
      if (!verify(index))
        return std::nullopt;
    if (!binder.checkConstraints(callee.type().constraints()))
      return std::nullopt;
    auto *owner = decl ? dyn_cast<StructDecl>(decl->parent) : nullptr;
    if (owner && llvm::is_contained(callee.outerValues, Param()) &&
        !binder.checkConstraints(owner->constraints))
      return std::nullopt;
    if (callee.isFallback && !checker.proves(sema.params.conformsTo(
                                 callee.outerValues[0], cast<TraitDecl>(decl->parent)->trait))) {
      binder.fail(callee.outerValues[0], " does not conform to ", decl->parent->name);
      return std::nullopt;
    }
  }
  bool fillsVariadic = false;
  for (auto [input, given] : llvm::zip(inputs, received))
    fillsVariadic |= input.variadic != Variadic::No && !given.empty();
  return Match{callee,
               binder.values(),
               std::move(binder.substitute),
               std::move(received),
               std::move(defaults),
               binder.cost,
               fillsVariadic,
               mismatches};
}

bool isCandidate(Sema &sema, const CallRequest &request, const Callee &callee,
                 bool explaining = false) {
  FunctionDecl *decl = callee.decl;
  if (!decl)
    return true;
  if (request.implicitOnly && decl->signature == Step::Pending && decl->syntax &&
      decl->syntax->decorators.empty())
    return false;
  // Ruling a candidate out by its syntax spares resolving it, and so avoids many cycles.
  if (decl->signature == Step::Pending && decl->syntax && !explaining && !request.implicitOnly)
    for (const Operand &operand : request.operands)
      if (!operand.keyword.empty() &&
          llvm::none_of(decl->syntax->function->arguments, [&](const syntax::Input &input) {
            return input.name == operand.keyword || input.variadic == syntax::Variadic::Keyword;
          }))
        return false;
  // A signature may call an overload of its own name, and then it is not a candidate itself.
  if (decl->signature == Step::Running || failed(sema.resolveSignature(decl)))
    return false;
  return !request.implicitOnly || decl->is(FunctionDecl::Implicit);
}

auto rank(const CallRequest &request, const Match &match) {
  FunctionDecl *decl = match.callee.decl;
  return std::tuple(match.cost, match.fillsVariadic, match.conventionMismatches,
                    match.callee.type().parameters().size(),
                    request.hasReceiver && decl && decl->is(FunctionDecl::Static),
                    decl && decl->is(FunctionDecl::Implicit));
}

SmallVector<Match, 1> bestMatches(Checker &checker, const CallRequest &request) {
  SmallVector<Match, 1> best;
  for (const Callee &callee : request.callees) {
    if (callee.isFallback && !best.empty() && !best[0].callee.isFallback)
      break;
    if (!isCandidate(checker.sema, request, callee))
      continue;
    std::optional<Match> match = Matcher(checker, request, callee, nullptr).run();
    if (!match)
      continue;
    if (!best.empty()) {
      auto order = rank(request, *match) <=> rank(request, best[0]);
      // Traits list the most refined method first, and equal ones reach the same witness.
      if (order > 0 || (order == 0 && (callee.isFallback || callee.target)))
        continue;
      if (order < 0)
        best.clear();
    }
    best.push_back(std::move(*match));
  }
  return best;
}

} // namespace

std::optional<Match> selectOverload(Checker &checker, const CallRequest &request) {
  SmallVector<Match, 1> best = bestMatches(checker, request);
  if (best.size() != 1)
    return std::nullopt;
  return std::move(best[0]);
}

void explainOverloads(Checker &checker, const CallRequest &request, StringRef name,
                      Location location, const Twine &headline) {
  constexpr size_t maxNotes = 12;
  auto where = [&](const Callee &callee) { return callee.decl ? callee.decl->location : location; };
  if (SmallVector<Match, 1> best = bestMatches(checker, request); !best.empty()) {
    Report report = checker.error(location);
    report << "the call of '" << name << "' is ambiguous";
    for (const Match &match : best)
      report.note(where(match.callee)) << "this candidate fits as well as any";
    return;
  }
  SmallVector<std::pair<const Callee *, std::string>> reasons;
  for (const Callee &callee : request.callees) {
    if (callee.decl && callee.decl->signature == Step::Failed)
      return checker.noteEarlierError();
    if (callee.decl && callee.decl->signature == Step::Running)
      reasons.emplace_back(&callee, "its own signature depends on this call");
    else if (isCandidate(checker.sema, request, callee, /*explaining=*/true))
      Matcher(checker, request, callee, &reasons.emplace_back(&callee, "").second).run();
  }
  Report report = checker.error(location);
  if (reasons.size() == 1 && headline.isTriviallyEmpty()) {
    report << "cannot call '" << name << "': " << reasons[0].second;
    if (reasons[0].first->decl)
      report.note(where(*reasons[0].first)) << "it is declared here";
    return;
  }
  // A candidate that takes the operands' number and names is the likelier one to be meant.
  auto hasWrongShape = [](StringRef reason) {
    return reason.starts_with("too many") || reason.starts_with("it has no") ||
           reason.ends_with("is missing");
  };
  llvm::sort(reasons, [&](const auto &a, const auto &b) {
    return std::pair(hasWrongShape(a.second), a.first) <
           std::pair(hasWrongShape(b.second), b.first);
  });
  if (headline.isTriviallyEmpty())
    report << "no overload of '" << name << "' fits this call";
  else
    report << headline;
  for (const auto &[callee, reason] : ArrayRef(reasons).take_front(maxNotes))
    report.note(where(*callee)) << (headline.isTriviallyEmpty() ? "this one does not: "
                                                                : "this method does not fit: ")
                                << reason;
}

Param boundFunction(Sema &sema, const Callee &callee, ArrayRef<Param> bindings) {
  if (!callee.target)
    return sema.params.make(ParamKind::Function, {}, bindings, callee.decl->symbol);
  SmallVector<Param> operands{callee.target};
  llvm::append_range(operands, bindings.take_back(callee.type().parameters().size()));
  return operands.size() == 1 ? callee.target : sema.params.make(ParamKind::Bind, {}, operands);
}

Param overloadKey(Sema &sema, const FunctionDecl &function) {
  kgen::Substitution rename(sema.params);
  SmallVector<Param> parts{sema.params.boolean(function.is(FunctionDecl::Static))};
  auto add = [&](Input input, bool isParameter) {
    Param reference = input.reference;
    input.type = rename(input.type);
    if (reference && (isParameter || input.convention != Convention::Ref))
      rename.bind(reference, sema.reference(Twine(parts.size()), rename(reference.type())));
    if (input.binding != Binding::Keyword) {
      input.name = {};
      if (input.binding == Binding::Positional)
        input.binding = Binding::PositionalOrKeyword;
    }
    input.reference = input.convention == Convention::Ref ? rename(reference) : Param();
    input.defaultValue = {};
    if (input.convention == Convention::Mut)
      input.convention = Convention::Imm;
    parts.push_back(input.toParam());
  };
  for (Param parameter : function.type.parameters())
    add(Input::from(parameter), true);
  parts.push_back(sema.params.absent);
  for (Param argument : function.type.arguments())
    add(Input::from(argument), false);
  for (Param constraint : function.type.constraints())
    parts.push_back(rename(constraint.operand(0)));
  if (function.is(FunctionDecl::Initializer))
    parts.push_back(rename(function.type.result()));
  return sema.params.list(parts);
}

} // namespace fervor::sema
