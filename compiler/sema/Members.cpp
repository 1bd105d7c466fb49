// What `base.name` means.
#include "compiler/sema/Checker.h"

namespace fervor::sema {

Value Checker::functionValue(StringRef name, SmallVector<Callee, 1> callees, Location location) {
  return pendingValue(Form::Function, {.name = name, .callees = std::move(callees)}, location);
}

Value Checker::withParameters(Value function, const Operands &parameters) {
  if (!function.is(Form::Function))
    return function;
  auto bound = std::make_shared<Pending>(*function.pending);
  llvm::append_range(bound->parameters, parameters);
  function.pending = std::move(bound);
  return function;
}

Value Checker::wrapList(const Value &list) {
  Param element = list.type.operand(0);
  return constant(
      params.aggregate(element.isBound()
                           ? sema.knownType(Known::TypeList, list.constant)
                           : sema.knownType(Known::ParameterList, {element, list.constant})),
      list.location);
}

/// A total order in which each trait comes before those that it refines.
static bool isMoreRefined(Sema &sema, Param a, Param b) {
  return std::pair(sema.lineageOf(a).size(), a.stableHash()) >
         std::pair(sema.lineageOf(b).size(), b.stableHash());
}

/// Every trait that a symbolic type is known to have, each before those that it refines.
SmallVector<Param> Checker::traitsOf(Param type) {
  SmallVector<Param> direct;
  SmallVector<Param, 2> subjects{type};
  if (type.is(ParamKind::Rebind))
    subjects.push_back(type.operand(0));
  if (subjects.back().is(ParamKind::Element))
    subjects.push_back(subjects.back().operand(0));
  for (Param subject : subjects)
    if (subject.type().is(ParamKind::TraitSet))
      llvm::append_range(direct, subject.type().operands());
  SmallVector<Param> pending(facts);
  while (!pending.empty()) {
    Param fact = pending.pop_back_val();
    if (fact.isOp("pop.and"))
      llvm::append_range(pending, fact.operands());
    else if (fact.is(ParamKind::Cond) && fact.operand(2) == params.boolean(false))
      llvm::append_range(pending, fact.operands().take_front(2));
    else if (fact.is(ParamKind::ConformsTo) && llvm::is_contained(subjects, fact.operand(0)))
      direct.push_back(fact.operand(1));
  }
  // An element of a known list has what all the elements have.
  if (subjects.back().is(ParamKind::List) && !subjects.back().operands().empty())
    if (StructDecl *first = sema.structOf(subjects.back().operand(0));
        first && succeeded(sema.resolveConformances(first)))
      for (const Conformance &entry : first->conformances)
        if (proves(params.conformsTo(type, entry.trait)))
          direct.push_back(entry.trait);
  SmallVector<Param> all;
  for (const Param &trait : direct)
    for (Param ancestor : sema.lineageOf(trait))
      if (!llvm::is_contained(all, ancestor))
        all.push_back(ancestor);
  llvm::sort(all, [&](Param a, Param b) { return isMoreRefined(sema, a, b); });
  return all;
}

/// The traits whose defaults a struct may use, each before those that it refines.
static SmallVector<TraitDecl *> traitsWithDefaults(Sema &sema, StructDecl *decl, StringRef name) {
  SmallVector<TraitDecl *> traits;
  auto add = [&](Param trait) {
    if (TraitDecl *found = sema.traitOf(trait);
        found && !sema.members(found, name).empty() && !llvm::is_contained(traits, found))
      traits.push_back(found);
  };
  if (succeeded(sema.resolveConformances(decl)))
    for (size_t i = 0; i < decl->conformances.size(); ++i)
      if (decl->conformances[i].condition != sema.params.boolean(false))
        add(decl->conformances[i].trait);
  add(sema.knownTrait(Known::Movable));
  add(sema.knownTrait(Known::Deinitable));
  if (decl->isClosure)
    add(sema.knownTrait(Known::Copyable));
  llvm::sort(traits,
             [&](TraitDecl *a, TraitDecl *b) { return isMoreRefined(sema, a->trait, b->trait); });
  return traits;
}

/// Null bindings are to be inferred.
SmallVector<Callee, 1> Checker::structMethods(StructDecl *decl, ArrayRef<Param> bindings,
                                              StringRef name) {
  SmallVector<Callee, 1> callees;
  for (Decl *member : sema.members(decl, name))
    if (auto *method = dyn_cast<FunctionDecl>(member))
      callees.push_back({method, SmallVector<Param, 4>(bindings)});
  if (llvm::is_contained(bindings, Param()) || !decl->selfType || decl->listing == Step::Running)
    return callees;
  for (TraitDecl *trait : traitsWithDefaults(sema, decl, name))
    for (Decl *member : sema.members(trait, name)) {
      auto *method = dyn_cast<FunctionDecl>(member);
      if (!method || method->signature == Step::Running || failed(sema.resolveSignature(method)) ||
          method->is(FunctionDecl::Requirement))
        continue;
      Param self =
          params.make(ParamKind::StructType, {}, bindings, decl->symbol, decl->selfType.tag());
      Callee &fallback = callees.emplace_back(Callee{method, {self}});
      fallback.isFallback = true;
    }
  return callees;
}

SmallVector<Callee, 1> Checker::methodsOf(Param type, StringRef name) {
  if (StructDecl *decl = sema.structOf(type))
    return structMethods(decl, type.operands(), name);
  SmallVector<Callee, 1> callees;
  SmallVector<Param> traits = traitsOf(type);
  if (type.isConcreteKind())
    traits = {sema.knownTrait(Known::Copyable), sema.knownTrait(Known::Movable)};
  for (Param trait : traits) {
    if (trait.is(ParamKind::FunctionType) && name == "__call__") {
      Callee &callee = callees.emplace_back();
      callee.signature = withReceiver(Signature(trait), type, Convention::Ref);
      callee.target = params.make(ParamKind::Witness, {}, {type, trait});
    } else if (TraitDecl *decl = sema.traitOf(trait)) {
      for (Decl *member : sema.members(decl, name))
        if (auto *method = dyn_cast<FunctionDecl>(member))
          callees.emplace_back(Callee{method, {type}}).target =
              params.make(ParamKind::Witness, {}, type, method->symbol);
    }
  }
  return callees;
}

/// The bindings of a partly bound struct, with null for each that is not settled.
SmallVector<Param> Checker::knownBindings(Param generic) {
  if (!generic.is(ParamKind::Lambda))
    return SmallVector<Param>(generic.operands());
  Binder binder(*this, nullptr);
  binder.addSlots(generic.operand(0).operands());
  return llvm::map_to_vector(generic.operand(1).operands(), [&](Param binding) {
    return binder.isResolved(binding) ? binding : Param();
  });
}

std::optional<Value> Checker::findStructMember(Param generic, StringRef name, Location location) {
  Param type = generic.is(ParamKind::Lambda) ? generic.operand(1) : generic;
  StructDecl *decl = sema.structOf(type);
  SmallVector<Param> bindings = knownBindings(generic);
  for (auto [input, binding] : llvm::zip(decl->parameters, bindings)) {
    if (input.text() != name)
      continue;
    if (!binding)
      return error(location) << "the parameter '" << name << "' of " << type << " is not bound";
    return constant(binding, location);
  }
  ArrayRef<Decl *> own = sema.members(decl, name);
  if (auto *alias = own.empty() ? nullptr : dyn_cast<AliasDecl>(own[0])) {
    kgen::Substitution substitute = sema.bindingsOf(type);
    Value value = valueOfAlias(alias, substitute, location);
    if (!value || !generic.is(ParamKind::Lambda))
      return value;
    Binder binder(*this, nullptr);
    binder.addSlots(generic.operand(0).operands());
    if (binder.isResolved(value.constant))
      return value;
    Param closed = closeType(generic, location);
    return closed ? findStructMember(closed, name, location) : Value();
  }
  if (SmallVector<Callee, 1> methods = structMethods(decl, bindings, name); !methods.empty())
    return functionValue(name, std::move(methods), location);
  if (generic.is(ParamKind::Lambda))
    return std::nullopt;
  for (TraitDecl *trait : traitsWithDefaults(sema, decl, name))
    for (Decl *member : sema.members(trait, name))
      if (auto *alias = dyn_cast<AliasDecl>(member);
          alias && succeeded(sema.resolveSignature(alias)) && alias->value) {
        kgen::Substitution substitute(params);
        substitute.bind(trait->selfType, type);
        return valueOfAlias(alias, substitute, location);
      }
  return std::nullopt;
}

std::optional<Value> Checker::findTraitMember(Param type, StringRef name, Location location) {
  for (Param trait : traitsOf(type)) {
    TraitDecl *decl = sema.traitOf(trait);
    ArrayRef<Decl *> found = decl ? sema.members(decl, name) : ArrayRef<Decl *>();
    auto *alias = found.empty() ? nullptr : dyn_cast<AliasDecl>(found[0]);
    if (!alias)
      continue;
    if (failed(sema.resolveSignature(alias)))
      return Value();
    kgen::Substitution substitute(params);
    substitute.bind(decl->selfType, type);
    if (!alias->declaredType)
      return valueOfAlias(alias, substitute, location);
    if (alias->parameters.empty())
      return constant(
          params.make(ParamKind::Member, substitute(alias->declaredType), type, alias->name),
          location);
    SmallVector<Param> operands{params.make(ParamKind::Member, {}, decl->selfType, alias->name)};
    llvm::append_range(operands, referencesOf(alias->parameters));
    Param body = params.make(ParamKind::Bind, alias->declaredType, operands);
    return constant(
        substitute(params.make(ParamKind::Lambda, {}, {params.list(alias->parameters), body})),
        location);
  }
  if (SmallVector<Callee, 1> methods = methodsOf(type, name); !methods.empty())
    return functionValue(name, std::move(methods), location);
  return std::nullopt;
}

std::optional<Value> Checker::findTypeMember(Param type, StringRef name, Location location) {
  if (type.isNone() && name == "_mlir_type")
    return constant(type, location);
  bool isStruct = (type.is(ParamKind::Lambda) ? type.operand(1) : type).is(ParamKind::StructType);
  return isStruct ? findStructMember(type, name, location) : findTraitMember(type, name, location);
}

std::optional<Value> Checker::findMember(const Value &base, StringRef name, Location location) {
  if (base.is(Form::Module)) {
    auto *holder = cast<ModuleDecl>(base.decl);
    bool broken = false;
    DeclList found = sema.lookupInModule(holder, name, broken);
    if (found.empty() && !broken && holder->isPackage)
      if (ModuleDecl *submodule = sema.findSubmodule(holder, name)) {
        if (!module->importedSubmodules.contains(submodule) && !holder->isStandard())
          return error(location) << submodule->symbol << " has not been imported; add 'import "
                                 << submodule->symbol.getValue() << "'";
        found.push_back(submodule);
      }
    if (found.empty())
      return broken ? std::optional(Value()) : std::nullopt;
    return valueOf(found, name, location);
  }
  if (base.is(Form::Constant) && base.type.isBound()) {
    if (base.constant.isBound())
      return std::nullopt;
    return findTypeMember(base.constant, name, location);
  }
  if (Param list = asList(base); list && name == "length")
    return constant(sema.intConstant(params.op("kgen.list.size", params.indexType, list)),
                    location);
  bool isLiteral = base.hasType() && sema.literalKind(base.type) != LiteralKind::None;
  if (!base.hasType() || base.type.is(ParamKind::ListType) ||
      (isLiteral && name != "value" && sema.members(sema.structOf(base.type), name).empty())) {
    Value settled = decay(base);
    return settled ? findMember(settled, name, location) : settled;
  }
  if (base.isRunTime() && refined(base.type) != base.type)
    return findMember(retype(base, refined(base.type)), name, location);
  StructDecl *decl = sema.structOf(base.type);
  if (decl && decl->layout != Step::Running && sema.members(decl, name).empty() &&
      llvm::none_of(decl->parameters, [&](Param input) { return input.text() == name; })) {
    if (failed(sema.resolveFields(decl)))
      return Value();
    for (auto [index, field] : llvm::enumerate(decl->fields))
      if (field.name == name)
        return fieldOf(base, index, location);
  }
  std::optional<Value> member = findTypeMember(base.type, name, location);
  if (member && member->is(Form::Function)) {
    auto bound = std::make_shared<Pending>(*member->pending);
    bound->receiver = base;
    member->pending = std::move(bound);
  }
  return member;
}

Value Checker::emitMember(const Value &base, StringRef name, Location location) {
  if (!base)
    return {};
  std::optional<Value> member = findMember(base, name, location);
  if (!member)
    member = emitMissingMember(base, name, location);
  if (observer())
    observer()->selected(*this, base, name, *member);
  return std::move(*member);
}

/// What `__getattr__` gives for a name that is no member; or else an error.
Value Checker::emitMissingMember(const Value &base, StringRef name, Location location) {
  if (base.hasType() && !base.type.isBound()) {
    Value text = constant(sema.literal(params.string(name)), location);
    if (!methodsOf(base.type, "__getattr__").empty()) {
      Value value = callMethod(base, "__getattr__", {text}, location);
      return withSetter(value, base, "__setattr__", {text});
    }
    if (std::optional<Value> getter = findMember(base, "__getattr_param__", location))
      return call(withParameters(*getter, {text}), {}, location);
  }
  std::vector<std::string> names;
  Report report = error(location);
  if (base.is(Form::Module)) {
    sema.collectNames(cast<ModuleDecl>(base.decl), names);
    return (report << describe(base) << " has no '" << name << "'").suggest(location, name, names);
  }
  Param type = base.type.isBound() ? base.constant : defaultType(base);
  report << type << " has no member '" << name << "'";
  if (StructDecl *decl = sema.structOf(type.is(ParamKind::Lambda) ? type.operand(1) : type)) {
    for (const kgen::Field &field : decl->fields) {
      if (field.name == name)
        return report << " that can be read without a value";
      names.push_back(field.name.str());
    }
    for (StringRef member : decl->members.keys())
      names.push_back(member.str());
  } else if (type.type().isBound()) {
    report << ": all that is known of it is " << type.type();
  }
  return report.suggest(location, name, names);
}

/// `.name`, and whatever is applied to it, is checked only once a type is expected of it.
Value Checker::extendImplicitMember(const Value &base, const Expr *expr) {
  return pendingValue(Form::Deferred,
                      {.name = base ? base.pending->name : expr->text, .expr = expr}, locate(expr));
}

Value Checker::emitAttribute(const Expr *expr) {
  Location location = locate(expr);
  if (expr->kind == ExprKind::ImplicitMember) {
    if (Param type = std::exchange(implicitBase, {}))
      return emitMember(constant(type, location), expr->text, location);
    return extendImplicitMember({}, expr);
  }
  const Expr *holder = (*expr)[0];
  if (holder->isName("__mlir_type") || holder->isName("__mlir_attr"))
    return emitRawText(holder->isName("__mlir_type"), expr, location);
  Value base = emitExpr(holder);
  if (base.is(Form::Deferred) && isImplicitMember(base))
    return extendImplicitMember(base, expr);
  return emitMember(base, expr->text, location);
}

} // namespace fervor::sema
