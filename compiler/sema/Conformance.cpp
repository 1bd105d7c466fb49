// What types conform to, and the members that witness it.
#include "compiler/sema/Checker.h"

namespace fervor::sema {

using kgen::Lifecycle;

StructDecl *Sema::structOf(Param type) {
  if (!type.is(ParamKind::StructType))
    return nullptr;
  auto *decl = dyn_cast_or_null<StructDecl>(findSymbol(type.text()));
  if (!decl) {
    error(mlir::UnknownLoc::get(context))
        << "a package needs the struct " << type.text()
        << ", which cannot be found; precompile the package again, or add its dependency with -I";
    std::exit(EXIT_FAILURE);
  }
  if (decl->signature == Step::Pending)
    (void)resolveSignature(decl);
  return decl;
}

TraitDecl *Sema::traitOf(Param trait) {
  if (!trait.is(ParamKind::Trait))
    return nullptr;
  auto *decl = dyn_cast_or_null<TraitDecl>(findSymbol(trait.text()));
  return decl && succeeded(resolveSignature(decl)) ? decl : nullptr;
}

kgen::Substitution Sema::bindingsOf(Param structType) {
  kgen::Substitution substitute(params);
  substitute.bindInputs(structOf(structType)->parameters, structType.operands());
  return substitute;
}

ArrayRef<Param> Sema::lineageOf(const Param &trait) {
  TraitDecl *decl = traitOf(trait);
  return decl ? ArrayRef<Param>(decl->lineage) : ArrayRef<Param>(trait);
}

ArrayRef<kgen::Field> Sema::fields(Param type) {
  auto found = fieldCache.find(type);
  if (found != fieldCache.end())
    return found->second;
  StructDecl *decl = structOf(type);
  if (!decl)
    return {};
  (void)resolveFields(decl);
  kgen::Substitution substitute = bindingsOf(type);
  SmallVector<kgen::Field> bound;
  for (const kgen::Field &field : decl->fields)
    bound.push_back({field.name, substitute(field.type)});
  return fieldCache[type] = ArrayRef(bound).copy(syntaxArena);
}

Param Sema::minimumAlignment(Param type) { return bindingsOf(type)(structOf(type)->alignment); }

StringRef Sema::linearMessage(Param type) {
  StructDecl *decl = structOf(type);
  if (!decl || failed(resolveConformances(decl)) || !decl->linearMessage)
    return {};
  return decl->linearMessage.getValue();
}

std::string Sema::whyNot(Param type, Param trait) {
  if (StructDecl *decl = structOf(type))
    for (const Conformance &entry : decl->conformances)
      if (entry.trait == trait && !entry.reason.empty())
        return ": " + entry.reason.str();
  return {};
}

bool Sema::isRegisterStruct(StringAttr symbol) {
  auto found = registerCache.find(symbol);
  if (found != registerCache.end())
    return found->second;
  auto *decl = dyn_cast_or_null<StructDecl>(findSymbol(symbol));
  if (!decl || decl->isClosure)
    return false;
  bool isRegister =
      structConformance(decl, knownTrait(Known::TrivialRegisterPassable)) == params.boolean(true);
  if (decl->listing != Step::Running)
    registerCache[symbol] = isRegister;
  return isRegister;
}

Param Sema::lifecycleTrait(Lifecycle operation) {
  constexpr Known traits[] = {Known::Copyable, Known::Movable, Known::Deinitable};
  return knownTrait(traits[static_cast<size_t>(operation)]);
}

FunctionDecl *Sema::lifecycleFunction(StructDecl *decl, Lifecycle operation) {
  bool destroys = operation == Lifecycle::Destroy;
  StringRef keyword = operation == Lifecycle::Copy ? "copy" : "move";
  for (Decl *member : DeclList(members(decl, destroys ? "__deinit__" : "__init__"))) {
    auto *function = dyn_cast<FunctionDecl>(member);
    // The syntax tells most initializers apart without resolving them.
    if (!function ||
        (!destroys && function->syntax &&
         llvm::none_of(function->syntax->function->arguments,
                       [&](const syntax::Input &input) { return input.name == keyword; })))
      continue;
    if ((!function->syntax && !function->stored) || failed(resolveSignature(function)) ||
        function->type.arguments().size() != 1)
      continue;
    Input source = Input::from(function->type.arguments()[0]);
    if (source.type == decl->selfType &&
        (destroys || (source.name == keyword && source.binding == Binding::Keyword)))
      return function;
  }
  return nullptr;
}

kgen::LifecycleMember Sema::lifecycle(Param type, Lifecycle operation) {
  constexpr llvm::StringLiteral promises[] = {"__copy_ctor_is_trivial", "__move_ctor_is_trivial",
                                              "__del__is_trivial"};
  StructDecl *decl = structOf(type);
  FunctionDecl *function = lifecycleFunction(decl, operation);
  if (!function)
    return {};
  kgen::LifecycleMember member;
  member.function = params.make(ParamKind::Function, {}, type.operands(), function->symbol);
  for (Decl *promise : members(decl, promises[static_cast<size_t>(operation)]))
    if (auto *alias = dyn_cast<AliasDecl>(promise);
        alias && succeeded(resolveSignature(alias)) && isKnown(alias->value.type(), Known::Bool))
      member.isTrivial = bindingsOf(type)(unwrap(alias->value));
  return member;
}

bool Sema::refines(Param trait, Param parent) {
  if (trait == parent)
    return true;
  if (!trait.is(ParamKind::FunctionType))
    return llvm::any_of(lineageOf(trait), [&](Param ancestor) {
      return ancestor == parent ||
             (ancestor.is(ParamKind::FunctionType) && refines(ancestor, parent));
    });
  if (parent.is(ParamKind::FunctionType))
    return Checker(*this, prelude, prelude).isCompatible(Signature(trait), Signature(parent));
  return parent == knownTrait(Known::Movable) || parent == knownTrait(Known::Deinitable);
}

/// A struct is movable and destructible if its fields are, or if it says how.
Param Sema::impliedConformance(StructDecl *decl, Param trait) {
  auto [entry, isNew] = decl->implied.try_emplace(trait, params.boolean(true));
  if (!isNew)
    return entry->second;
  if (decl->layout == Step::Running) {
    // A field's type asks, as in `List[Node]` inside `Node`. The fields are checked later.
    decl->implied.erase(trait);
    return params.boolean(true);
  }
  Param condition = params.boolean(true);
  FunctionDecl *own = nullptr;
  if (!decl->isClosure)
    own = lifecycleFunction(decl, trait == knownTrait(Known::Movable) ? Lifecycle::Move
                                                                      : Lifecycle::Destroy);
  if (own)
    for (Param constraint : own->type.constraints())
      condition = params.logicalAnd(condition, constraint.operand(0));
  else if (succeeded(resolveFields(decl)))
    for (const kgen::Field &field : decl->fields)
      condition = params.logicalAnd(condition, params.conformsTo(field.type, trait));
  return decl->implied[trait] = condition;
}

Param Sema::structConformance(StructDecl *decl, Param trait) {
  if (failed(resolveConformances(decl)))
    return params.boolean(true);
  for (Conformance entry : SmallVector<Conformance>(decl->conformances))
    if (entry.trait == trait || (entry.trait.is(ParamKind::FunctionType) &&
                                 trait.is(ParamKind::FunctionType) && refines(entry.trait, trait)))
      return entry.condition;
  auto isAnyOf = [&](std::initializer_list<Known> traits) {
    return llvm::any_of(traits, [&](Known which) { return trait == knownTrait(which); });
  };
  if (isAnyOf({Known::Movable, Known::Deinitable}) ||
      (decl->isClosure &&
       isAnyOf({Known::Copyable, Known::ImplicitlyCopyable, Known::RegisterPassable})))
    return impliedConformance(decl, trait);
  return params.boolean(false);
}

Param Sema::conformance(Param type, Param trait) {
  if (!unappliedExtensions.empty())
    applyExtensions();
  if (Param cached = conformanceCache.lookup({type, trait}))
    return cached;
  if (type.isNone() && !refines(knownTrait(Known::TrivialRegisterPassable), trait))
    return conformance(knownType(Known::NoneMembers), trait);
  StructDecl *decl = structOf(type);
  Param condition;
  if (trait.is(ParamKind::FunctionType) && (!decl || decl->isClosure)) {
    condition = params.boolean(Checker(*this, prelude, prelude).isCallableAs(type, trait));
  } else if (decl) {
    condition = bindingsOf(type)(structConformance(decl, trait));
    if (decl->listing == Step::Running || decl->layout == Step::Running)
      return condition;
  } else if (!refines(knownTrait(Known::TrivialRegisterPassable), trait)) {
    // Nothing of type `Never` exists, so it meets any requirement.
    condition = params.boolean(type.isNever());
  } else if (type.is(ParamKind::ArrayType) || type.is(ParamKind::TupleType)) {
    condition = params.conformsTo(type.operands().back(), trait);
  } else {
    condition = params.boolean(true);
  }
  return conformanceCache[{type, trait}] = condition;
}

Param Sema::witnessOf(StructDecl *decl, FunctionDecl *requirement) {
  auto found = witnessCache.find({decl, requirement->symbol});
  if (found != witnessCache.end())
    return found->second;
  witnessCache[{decl, requirement->symbol}] = {};
  Param witness = Checker(*this, decl->module, decl).findWitness(*decl, *requirement);
  return witnessCache[{decl, requirement->symbol}] = witness;
}

/// An associated type has the bounds that any trait of its subject gives it, whichever named it.
static Param withFullBound(Sema &sema, Param member) {
  SmallVector<Param> bounds{member.type()};
  if (Param known = member.operand(0).type(); known.is(ParamKind::TraitSet))
    for (const Param &direct : known.operands())
      for (Param trait : sema.lineageOf(direct))
        if (TraitDecl *decl = sema.traitOf(trait))
          for (Decl *declared : sema.members(decl, member.text()))
            if (auto *alias = dyn_cast<AliasDecl>(declared);
                alias && alias->signature != Step::Running &&
                succeeded(sema.resolveSignature(alias)) &&
                alias->declaredType.is(ParamKind::TraitSet) &&
                !alias->declaredType.has(Param::HasReference))
              bounds.push_back(alias->declaredType);
  return Param::getVerbatim(sema.context, ParamKind::Member,
                            sema.params.make(ParamKind::TraitSet, {}, bounds), member.operands(),
                            member.text());
}

Param Sema::resolve(Param projection) {
  if (Param cached = projectionCache.lookup(projection))
    return cached;
  Param type = projection.operand(0);
  StructDecl *decl = structOf(type.isNone() ? knownType(Known::NoneMembers) : type);
  Param result;
  if (!type.isConcreteKind()) {
    result = withFullBound(*this, projection);
  } else if (projection.is(ParamKind::Member)) {
    if (decl && !type.isNone())
      result = bindingsOf(type)(
          Checker(*this, decl->module, decl).findAssociated(*decl, projection.text()));
  } else if (projection.operands().size() == 2) {
    result = Checker(*this, prelude, prelude).findCallWitness(type, projection.operand(1));
  } else if (auto *requirement = dyn_cast_or_null<FunctionDecl>(findSymbol(projection.text()))) {
    if (decl)
      result = bindingsOf(type.isNone() ? decl->selfType : type)(witnessOf(decl, requirement));
    else if (!requirement->is(FunctionDecl::Requirement))
      result = params.make(ParamKind::Function, {}, type, requirement->symbol);
  }
  return projectionCache[projection] = result;
}

void Sema::checkConformances(StructDecl *decl) {
  if (failed(resolveFields(decl)) || failed(resolveConformances(decl)))
    return;
  if (!decl->stored) {
    Checker checker(*this, decl->module, decl);
    checker.checkContainment(*decl);
    if (!checker.hadError())
      checker.checkLifecycle(*decl);
    if (checker.hadError())
      return;
  }
  for (Conformance entry : SmallVector<Conformance>(decl->conformances)) {
    if (entry.condition == params.boolean(false))
      continue;
    if (entry.trait.is(ParamKind::FunctionType) &&
        !Checker(*this, decl->module, decl).isCallableAs(decl->selfType, entry.trait))
      error(decl->location) << decl->name << " has no '__call__' method that fits " << entry.trait;
    TraitDecl *trait = traitOf(entry.trait);
    if (!trait)
      continue;
    declareMembers(trait);
    for (Decl *member : trait->ordered) {
      if (failed(resolveSignature(member)))
        continue;
      if (auto *requirement = dyn_cast<FunctionDecl>(member))
        witnessOf(decl, requirement);
      else
        Checker(*this, decl->module, decl)
            .checkAssociated(*decl, *cast<AliasDecl>(member), entry.condition);
    }
  }
}

} // namespace fervor::sema
