// What a bare name means.
#include "compiler/sema/Checker.h"

namespace fervor::sema {

Checker::Scope *Checker::findScope(StringRef name) {
  for (Scope *current = scope; current; current = current->parent)
    if (current->names.contains(name))
      return current;
  return nullptr;
}

Value Checker::emitName(const Expr *expr) {
  StringRef name = expr->text;
  Location location = locate(expr);
  if (Scope *holder = findScope(name)) {
    Value value = holder->names.find(name)->second;
    // A function is warned of when an overload is chosen.
    if (Decl *imported = holder->wildcardImports.lookup(name);
        imported && !isa<FunctionDecl>(imported))
      warnIfDeprecated(imported, imported->name, location);
    if (holder->owner != this && value)
      value = capture(name, value, holder->owner, location);
    value.name = value.owner = name;
    return value;
  }
  if (name == "Self" && container->selfType)
    return constant(container->selfType, location);
  if (name == "_")
    return error(location) << "'_' discards a value, and cannot be read";
  if (name == "__is_run_in_comptime_interpreter")
    return constantMode
               ? boolConstant(params.boolean(true), location)
               : wrapRaw(sema.knownType(Known::Bool),
                         registerValue(
                             build("pop.is_comptime", location, {}, params.boolType)->getResult(0),
                             location));
  bool broken = false;
  DeclList found = sema.lookupGlobal(module, name, broken);
  if (!found.empty()) {
    Value value = valueOf(found, name, location);
    value.name = name;
    return value;
  }
  if (broken)
    return {};
  if (container->selfType && !container->members.lookup(name).empty() &&
      isa<AliasDecl>(container->members.lookup(name).front()))
    if (std::optional<Value> member = findTypeMember(container->selfType, name, location)) {
      module->legacy.report(location, "bare member", "a member is now spelt 'Self." + name + "'",
                            name.size(), ("Self." + name).str());
      return *member;
    }
  for (Param input : container->parameters)
    if (input.text() == name) {
      module->legacy.report(location, "bare parameter",
                            "a struct's parameter is now spelt 'Self." + name + "'", name.size(),
                            ("Self." + name).str());
      return constant(input.operand(1), location);
    }
  return reportUnknownName(expr);
}

Value Checker::reportUnknownName(const Expr *expr) {
  StringRef name = expr->text;
  Report report = error(locate(expr));
  if (name == "Self")
    return report << "'Self' has a meaning only inside a struct or a trait";
  report << "unknown name '" << name << "'";
  if (findScope("self") && container->selfType) {
    auto *structure = dyn_cast<StructDecl>(container);
    if (container->members.contains(name) ||
        (structure && llvm::any_of(structure->fields,
                                   [&](const kgen::Field &field) { return field.name == name; })))
      return (report << "; did you mean 'self." << name << "'?")
          .fixIt(locate(expr), name.size(), ("self." + name).str());
  }
  ModuleDecl *standard = sema.findModule("std");
  for (const std::string &package : sema.submoduleNames(standard)) {
    ModuleDecl *holder = sema.findSubmodule(standard, package);
    bool broken = false;
    DeclList found = holder ? sema.lookupInModule(holder, name, broken) : DeclList();
    if (!found.empty() && name.size() > 2 && !name.starts_with("_") &&
        found.front()->symbol.getValue().starts_with(holder->symbol))
      return report << "; add 'from std." << package << " import " << name << "'";
  }
  std::vector<std::string> names;
  for (Scope *current = scope; current; current = current->parent)
    for (StringRef local : current->names.keys())
      names.push_back(local.str());
  sema.collectNames(module, names);
  sema.collectNames(sema.findModule(preludeModule), names);
  return report.suggest(locate(expr), name, names);
}

Value Checker::valueOfAlias(AliasDecl *alias, kgen::Substitution &substitute, Location location) {
  if (failed(sema.resolveSignature(alias)))
    return {};
  warnIfDeprecated(alias, alias->name, location);
  bool broken = false;
  if (alias->overloads)
    return valueOf(sema.lookupGlobal(alias->module, alias->overloads, broken), alias->name,
                   location);
  Param value = alias->value;
  if (!alias->parameters.empty()) {
    Value generic = constant(
        substitute(params.make(ParamKind::Lambda, {}, {params.list(alias->parameters), value})),
        location);
    generic.constraints = substitute(params.list(alias->constraints));
    return generic;
  }
  for (Param constraint : alias->constraints)
    require(substitute(constraint.operand(0)), location,
            "'" + alias->name.str() + "' needs " + constraint.text().str());
  return constant(substitute(value), location);
}

Value Checker::valueOf(ArrayRef<Decl *> decls, StringRef name, Location location) {
  Decl *first = decls.front();
  if (isa<FunctionDecl>(first)) {
    SmallVector<Callee, 1> callees;
    for (Decl *decl : decls)
      if (auto *candidate = dyn_cast<FunctionDecl>(decl))
        callees.push_back({candidate});
    return functionValue(first->name, std::move(callees), location);
  }
  if (isa<ModuleDecl>(first)) {
    Value value;
    value.form = Form::Module;
    value.decl = first;
    value.location = location;
    return value;
  }
  if (auto *alias = dyn_cast<AliasDecl>(first)) {
    kgen::Substitution nothing(params);
    return valueOfAlias(alias, nothing, location);
  }
  // A struct's header may be under way, and still its name is good once it has a type.
  auto *type = cast<ScopeDecl>(first);
  if (!(type->signature == Step::Running && type->selfType) && failed(sema.resolveSignature(type)))
    return {};
  warnIfDeprecated(first, first->name, location);
  if (auto *trait = dyn_cast<TraitDecl>(first))
    return constant(trait->trait == sema.knownTrait(Known::AnyType)
                        ? params.anyType
                        : params.make(ParamKind::TraitSet, {}, trait->trait),
                    location);
  if (type->parameters.empty())
    return constant(type->selfType, location);
  return constant(
      params.make(ParamKind::Lambda, {}, {params.list(type->parameters), type->selfType}),
      location);
}

} // namespace fervor::sema
