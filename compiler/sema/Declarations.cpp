// The headers of aliases, structs and traits; a struct's fields and its list of traits.
#include "compiler/sema/Checker.h"

#include "llvm/Support/SaveAndRestore.h"

namespace fervor::sema {

void Checker::declareAlias(AliasDecl &decl, const Stmt &statement, bool isInTrait) {
  ConstantMode mode(*this);
  ScopeGuard guard(*this);
  llvm::SaveAndRestore prefix(idPrefix, decl.symbol.str());
  llvm::SaveAndRestore waiting(obligations, std::optional(std::vector<Obligation>()));
  declareParameters(statement.parameters, decl.parameters);
  llvm::append_range(parametersInScope, decl.parameters);
  decl.constraints = declareConstraints(statement.constraints);
  const Expr *annotation = statement.exprs[0];
  const Expr *initial = statement.exprs[1];
  Param type;
  if (annotation) {
    Value written = emitExpr(annotation);
    type = written.is(Form::Constant) && written.constant.isBound()
               ? params.make(ParamKind::TraitSet, {}, written.constant)
               : toType(written, /*mayBeOpen=*/initial != nullptr);
    if (!type)
      return;
  }
  checkObligations();
  if (initial) {
    Value value = emitExpr(initial, type);
    if (value.is(Form::Function) && initial->kind == ExprKind::Name && !type &&
        decl.parent == module && value.pending->callees.size() > 1 && decl.parameters.empty())
      decl.overloads = sema.text(initial->text);
    else if (value.isRunTime() || !type)
      decl.value = value ? toConstant(value) : Param();
    else if (Value converted = convertToOpen(value, type))
      decl.value = toConstant(converted);
  } else if (!isInTrait || !type) {
    error(decl.location) << decl.name << " needs a value" << (isInTrait ? " or a type" : "");
  }
  if (!isInTrait || hadError())
    return;
  // A struct may replace a default, so its type cannot be that of one literal.
  if (!type && !sema.typeOf(decl.value).isBound()) {
    Value settled = decay(constant(decl.value, decl.location));
    decl.value = settled.constant;
    type = settled.type;
  }
  decl.declaredType = type.is(ParamKind::Lambda) ? sema.typeOf(decl.value) : type;
}

void Checker::declare(AliasDecl &decl) {
  applyDecorators(decl, decl.syntax->decorators);
  declareAlias(decl, *decl.syntax, isa<TraitDecl>(decl.parent));
}

void Checker::declare(StructDecl &decl) {
  idPrefix = decl.symbol.str();
  obligations.emplace();
  declareParameters(decl.syntax->parameters, decl.parameters);
  if (hadError())
    return;
  decl.selfType = params.make(ParamKind::StructType, {}, referencesOf(decl.parameters), decl.symbol,
                              &decl == sema.knownDecls(Known::Origin).front());
  scope->names["Self"] = constant(decl.selfType, decl.location);
  decl.constraints = declareConstraints(decl.syntax->constraints);
  checkObligations();
  applyDecorators(decl, decl.syntax->decorators);
}

void Checker::declare(TraitDecl &decl) {
  decl.trait = params.make(ParamKind::Trait, {}, {}, decl.symbol);
  decl.lineage.push_back(decl.trait);
  if (!decl.syntax->parameters.empty())
    error(decl.location) << "a trait cannot have parameters";
  for (const syntax::Conformance &entry : decl.syntax->conformances) {
    if (entry.negated || !entry.constraints.empty())
      error(locate(entry.trait)) << "a trait can refine another only without a condition";
    if (Param bound = emitBound(entry.trait))
      for (const Param &parent : bound.operands())
        for (Param ancestor : sema.lineageOf(parent)) {
          llvm::erase(decl.lineage, ancestor);
          decl.lineage.push_back(ancestor);
        }
  }
  Param bound = params.make(ParamKind::TraitSet, {}, decl.trait);
  decl.selfType = sema.reference(decl.symbol.getValue() + "'Self", bound);
  decl.parameters.push_back(Input{sema.text("Self"), bound, decl.selfType}.toParam());
  applyDecorators(decl, decl.syntax->decorators);
}

void Checker::declareFields(StructDecl &decl) {
  sema.declareMembers(&decl);
  for (const Stmt *statement : decl.syntax->blocks[0]) {
    if (statement->kind != StmtKind::Assign)
      continue;
    const Expr *target = statement->exprs[2];
    Location location = locate(target);
    if (statement->exprs.size() != 3 || target->kind != ExprKind::Binding ||
        target->text != "var" || (*target)[0]->kind != ExprKind::Name || !statement->exprs[0]) {
      error(location) << "a field is declared as 'var name: Type'";
      continue;
    }
    if (statement->exprs[1])
      error(locate(statement->exprs[1]))
          << "a field cannot have a default; set it in an initializer";
    StringAttr name = sema.text((*target)[0]->text);
    if (decl.members.contains(name) ||
        llvm::any_of(decl.fields, [&](const kgen::Field &field) { return field.name == name; }))
      error(locate((*target)[0])) << name << " is already defined";
    if (Param type = emitType(statement->exprs[0]))
      decl.fields.push_back({name, type});
  }
}

void Checker::addConformances(StructDecl &decl, ArrayRef<syntax::Conformance> entries) {
  for (Param node : decl.parameters)
    scope->names[node.text().getValue()] = constant(node.operand(1), decl.location);
  // A trait holds if any entry that lists or refines it does.
  Param never = params.boolean(false);
  for (const syntax::Conformance &entry : entries) {
    Location location = locate(entry.trait);
    Param bound = emitBound(entry.trait);
    ScopeGuard guard(*this);
    Param condition = params.boolean(!entry.negated);
    for (Param constraint : declareConstraints(entry.constraints))
      condition = params.logicalAnd(condition, constraint.operand(0));
    if (!bound)
      continue;
    StringRef message = entry.constraints.empty() ? entry.message : entry.constraints[0].message;
    if (!message.empty() &&
        llvm::is_contained(bound.operands(), sema.knownTrait(Known::Deinitable)))
      decl.linearMessage = sema.text(message);
    for (const Param &trait : bound.operands())
      for (Param implied : condition == never ? ArrayRef(trait) : sema.lineageOf(trait)) {
        // A conditional `Copyable` must not take away the `Movable` that the fields give.
        if (implied != trait && condition != params.boolean(true) &&
            (implied == sema.knownTrait(Known::Movable) ||
             implied == sema.knownTrait(Known::Deinitable)))
          continue;
        auto *known = llvm::find_if(decl.conformances,
                                    [&](const Conformance &each) { return each.trait == implied; });
        if (known == decl.conformances.end()) {
          decl.conformances.push_back({implied, condition, sema.text(message)});
        } else if ((known->condition == never) != (condition == never)) {
          error(location) << decl.name << " both has and refuses " << implied;
        } else if (implied == trait && decl.listing == Step::Done) {
          error(location) << decl.name << " already conforms to " << implied;
        } else {
          Param either = params.logicalOr(known->condition, condition);
          known->condition = params.proves(condition, known->condition)   ? known->condition
                             : params.proves(known->condition, condition) ? condition
                                                                          : either;
        }
      }
  }
}

void Checker::checkContainment(StructDecl &decl) {
  for (const kgen::Field &field : decl.fields) {
    // A type that grows without end is left to the elaborator.
    SmallVector<Param> pending{field.type};
    DenseSet<Param> seen;
    while (!pending.empty() && seen.size() < maxResolutionDepth) {
      Param type = pending.pop_back_val();
      if (type.is(ParamKind::StructType) && type.text() == decl.symbol) {
        error(decl.location) << decl.name << " contains itself, through its field " << field.name
                             << "; hold it behind a pointer or in a 'List'";
        return;
      }
      if (!seen.insert(type).second)
        continue;
      for (const kgen::Field &inner : sema.fields(type))
        pending.push_back(inner.type);
      if (llvm::is_contained(
              {ParamKind::ArrayType, ParamKind::TupleType, ParamKind::UnionType, ParamKind::List},
              type.kind()))
        llvm::append_range(pending, type.operands());
    }
  }
}

/// What the lifecycle traits demand of a struct's fields and of its own members.
void Checker::checkLifecycle(StructDecl &decl) {
  using kgen::Lifecycle;
  auto conditionOf = [&](Known trait) {
    return params.conformsTo(decl.selfType, sema.knownTrait(trait));
  };
  auto requireOfFields = [&](Known trait, Known fieldTrait, StringRef remedy) {
    Param condition = conditionOf(trait);
    if (condition == params.boolean(false))
      return;
    ScopeGuard guard(*this);
    facts.push_back(condition);
    for (const kgen::Field &field : decl.fields)
      if (!provesTrait(field.type, fieldTrait)) {
        error(decl.location) << decl.name << " cannot be " << sema.knownTrait(trait)
                             << ": its field " << field.name << " has the type " << field.type
                             << ", which is not " << sema.knownTrait(fieldTrait) << remedy;
        return;
      }
  };
  bool isTrivial = conditionOf(Known::TrivialRegisterPassable) == params.boolean(true);
  constexpr Known traits[] = {Known::Copyable, Known::Movable, Known::Deinitable};
  for (Lifecycle operation : {Lifecycle::Copy, Lifecycle::Move, Lifecycle::Destroy}) {
    FunctionDecl *own = sema.lifecycleFunction(&decl, operation);
    Known trait = traits[static_cast<size_t>(operation)];
    if (!own && !hadError())
      requireOfFields(trait, trait, "; write the method yourself");
    if (!own && !hadError() && operation == Lifecycle::Copy)
      requireOfFields(Known::ImplicitlyCopyable, Known::ImplicitlyCopyable,
                      "; write the copy initializer yourself");
    if (!own)
      continue;
    if (own->type.raises())
      error(own->location) << "a copy, a move or a destructor cannot raise";
    if (isTrivial || (operation == Lifecycle::Move &&
                      conditionOf(Known::RegisterPassable) == params.boolean(true)))
      error(own->location) << decl.name << " is passed in registers, and cannot have this method";
    Convention convention = Input::from(own->type.arguments()[0]).convention;
    if (convention != (operation == Lifecycle::Copy ? Convention::Imm : Convention::Deinit) ||
        !own->type.parameters().empty())
      error(own->location) << "this method must take its value "
                           << (operation == Lifecycle::Copy ? "immutably" : "as 'deinit'")
                           << ", and have no parameters";
  }
  if (sema.members(&decl, "__deinit__").size() > 1)
    error(decl.location) << "'__deinit__' cannot be overloaded";
  if (!hadError())
    requireOfFields(Known::RegisterPassable, Known::RegisterPassable, "");
  if (!hadError() && isTrivial)
    requireOfFields(Known::TrivialRegisterPassable, Known::TrivialRegisterPassable, "");
}

} // namespace fervor::sema
