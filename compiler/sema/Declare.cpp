// The first step of resolution: gives a scope the names of its members, and nothing more.
#include "compiler/sema/Checker.h"
#include "compiler/sema/Package.h"
#include "compiler/sema/Spell.h"
#include "llvm/Support/xxhash.h"

namespace fervor::sema {

/// Tells overloads apart by how they are written, so that a package still finds a function of
/// another after that one has gained or reordered overloads.
static std::string fingerprint(const syntax::Function &function) {
  std::string text;
  for (ArrayRef<syntax::Input> inputs : {function.parameters, function.arguments}) {
    for (const syntax::Input &input : inputs)
      text += llvm::formatv("{0} {1}: {2},", static_cast<int>(input.convention), input.name,
                            input.type ? spell(input.type) : "");
    text += ";";
  }
  for (const syntax::Constraint &constraint : function.constraints)
    text += spell(constraint.condition);
  return llvm::utohexstr(static_cast<uint32_t>(llvm::xxh3_64bits(text)), /*LowerCase=*/true);
}

void Sema::adopt(ScopeDecl *parent, Decl *decl, StringRef name, StringAttr symbol) {
  decl->name = text(name);
  decl->parent = parent;
  parent->ordered.push_back(decl);
  auto *import = dyn_cast<ImportDecl>(decl);
  if (import && import->member == "*") {
    cast<ModuleDecl>(parent)->wildcards.push_back(import);
    return;
  }
  DeclList &sameName = parent->members[name];
  sameName.push_back(decl);
  if (import)
    return;
  if (!symbol) {
    std::string spelling = (parent->symbol.getValue() + "::" + name).str();
    if (isa<FunctionDecl>(decl) && decl->module != mainModule)
      spelling += decl->syntax ? "#" + fingerprint(*decl->syntax->function) : "#";
    if (symbols.contains(text(spelling)))
      spelling += "#" + std::to_string(sameName.size());
    symbol = text(spelling);
  }
  decl->symbol = symbol;
  symbols[symbol] = decl;
}

SmallVector<ImportDecl *> Sema::importsOf(const Stmt &statement, ModuleDecl *module) {
  SmallVector<ImportDecl *> imports;
  for (const syntax::ImportedName &imported : statement.imports) {
    auto *import = create<ImportDecl>(locate(module, imported.position));
    StringRef name = imported.name;
    if (statement.kind == StmtKind::FromImport) {
      import->path = statement.name.str();
      import->member = imported.name.str();
    } else if (imported.alias.empty() && name.contains('.')) {
      name = name.split('.').first;
      import->path = name.str();
      import->alsoLoads = imported.name.str();
    } else {
      import->path = name.str();
    }
    import->name = text(imported.alias.empty() ? name : imported.alias);
    import->module = module;
    import->syntax = &statement;
    imports.push_back(import);
  }
  return imports;
}

static bool hasDecorator(const Stmt &statement, StringRef name) {
  return llvm::any_of(statement.decorators, [&](const Expr *decorator) {
    return (decorator->kind == ExprKind::Call ? (*decorator)[0] : decorator)->isName(name);
  });
}

void Sema::declareStatement(ScopeDecl *scope, ModuleDecl *module, const Stmt &statement) {
  Location location = locate(module, statement.position);
  bool inModule = isa<ModuleDecl>(scope);
  auto add = [&](Decl *decl, StringRef name) {
    for (Decl *earlier : scope->members.lookup(name)) {
      if (earlier->kind == decl->kind && isa<FunctionDecl, ImportDecl>(decl))
        continue;
      (error(decl->location) << "'" << name << "' is already "
                             << (isa<ImportDecl>(earlier) ? "imported" : "defined"))
              .note(earlier->location)
          << "the earlier one is here";
      return;
    }
    decl->syntax = &statement;
    decl->module = module;
    adopt(scope, decl, name);
  };
  switch (statement.kind) {
  case StmtKind::Function:
    return add(create<FunctionDecl>(location), statement.name);
  case StmtKind::Alias:
    return add(create<AliasDecl>(location), statement.name);
  case StmtKind::Pass:
    return;
  case StmtKind::Struct:
  case StmtKind::Trait:
  case StmtKind::Extension:
    if (!inModule)
      error(location) << "a type can be declared only at the top level of a module";
    else if (statement.kind == StmtKind::Struct)
      add(create<StructDecl>(location), statement.name);
    else if (statement.kind == StmtKind::Trait)
      add(create<TraitDecl>(location), statement.name);
    else
      module->extensions.push_back(&statement);
    return;
  case StmtKind::Import:
  case StmtKind::FromImport:
    if (!inModule)
      break;
    for (ImportDecl *import : importsOf(statement, module))
      add(import, import->name);
    return;
  case StmtKind::Assign:
    if (isa<StructDecl>(scope) && scope->module == module &&
        llvm::is_contained(scope->syntax->blocks[0], &statement))
      return;
    error(location) << (inModule ? "a module cannot have variables; use 'comptime' for a constant"
                                 : "only a struct's own declaration can have fields");
    return;
  case StmtKind::Expression:
    if (llvm::is_contained({ExprKind::Ellipsis, ExprKind::String}, statement.exprs[0]->kind))
      return;
    break;
  default:
    break;
  }
  error(location) << "this statement is allowed only inside a function";
}

void Sema::declareMembers(ScopeDecl *scope) {
  if (scope->names != Step::Pending)
    return;
  scope->names = Step::Done;
  if (scope->stored)
    return scope->module->reader->readMembers(scope);
  auto *module = dyn_cast<ModuleDecl>(scope);
  std::optional<syntax::Block> body = syntax::Block();
  if (module && module->file)
    body = observer ? observer->parse(*module) : parseFile(module);
  else if (scope->syntax)
    body = scope->syntax->blocks[0];
  if (!body) {
    scope->names = Step::Failed;
    return;
  }
  for (const Stmt *statement : *body)
    declareStatement(scope, scope->module, *statement);
  if (module && !module->extensions.empty())
    unappliedExtensions.push_back(module);
  if (isa<StructDecl>(scope) && scope->syntax && hasDecorator(*scope->syntax, "fieldwise_init"))
    declareFieldwiseInitializer(*this, cast<StructDecl>(scope));
}

ArrayRef<Decl *> Sema::members(ScopeDecl *scope, StringRef name) {
  declareMembers(scope);
  if (!unappliedExtensions.empty() && isa<StructDecl>(scope))
    applyExtensions();
  auto found = scope->members.find(name);
  return found == scope->members.end() ? ArrayRef<Decl *>() : ArrayRef<Decl *>(found->second);
}

void Sema::applyExtensions() {
  while (!unappliedExtensions.empty()) {
    ModuleDecl *module = unappliedExtensions.pop_back_val();
    for (const Stmt *extension : module->extensions) {
      bool broken = false;
      DeclList found = lookupGlobal(module, extension->name, broken);
      auto *target = found.empty() ? nullptr : dyn_cast<StructDecl>(found.front());
      if (!target) {
        if (!broken)
          error(locate(module, extension->position))
              << "an extension needs a struct, and '" << extension->name << "' is not one";
        continue;
      }
      declareMembers(target);
      for (const Stmt *member : extension->blocks[0])
        declareStatement(target, module, *member);
      if (failed(resolveConformances(target)))
        continue;
      Checker(*this, module, target).addConformances(*target, extension->conformances);
      conformanceCache.clear();
      extended.push_back({module, target});
    }
  }
}

} // namespace fervor::sema
