#include "compiler/sema/Observer.h"

#include "compiler/sema/Checker.h"

namespace fervor::sema {

ModuleDecl *Observer::moduleOf(const Checker &checker) { return checker.module; }

ScopeDecl *Observer::containerOf(const Checker &checker) { return checker.container; }

Observer::Local Observer::findLocal(Checker &checker, StringRef name) {
  Checker::Scope *holder = checker.findScope(name);
  return holder ? &holder->names.find(name)->second : nullptr;
}

SmallVector<std::pair<StringRef, Observer::Local>> Observer::localsOf(const Checker &checker) {
  SmallVector<std::pair<StringRef, Local>> locals;
  for (const Checker::Scope *scope = checker.scope; scope; scope = scope->parent)
    for (const auto &entry : scope->names)
      locals.emplace_back(entry.first(), &entry.second);
  return locals;
}

SmallVector<ScopeDecl *> Observer::scopesOf(Checker &checker, Param type) {
  Sema &sema = checker.sema;
  type = type.is(ParamKind::Lambda) ? type.operand(1) : checker.refined(type);
  SmallVector<ScopeDecl *> scopes;
  SmallVector<Param> traits;
  if (StructDecl *decl = sema.structOf(type)) {
    scopes.push_back(decl);
    for (const Conformance &entry : decl->conformances)
      if (entry.condition != sema.params.boolean(false))
        traits.push_back(entry.trait);
  } else if (type.isType()) {
    traits = checker.traitsOf(type);
  }
  for (Param trait : traits)
    if (TraitDecl *decl = sema.traitOf(trait))
      scopes.push_back(decl);
  return scopes;
}

} // namespace fervor::sema
