#include "tools/lsp/Index.h"

#include "compiler/sema/Checker.h"

namespace fervor::lsp {

using namespace sema;

constexpr StringRef precompiledMark = "package:";

bool isPrecompiled(StringRef key) { return key.starts_with(precompiledMark); }

std::string Index::keyOf(const Decl *decl) const {
  const auto *holder = dyn_cast<ModuleDecl>(decl);
  if (!holder)
    return keyOf(decl->parent) + "::" + decl->name.str();
  return holder->file ? sourcePath(holder->file)
                      : (precompiledMark + holder->symbol.getValue()).str();
}

Symbol Index::symbolOf(ArrayRef<Decl *> decls) const {
  using enum Symbol::Kind;
  Decl *first = decls.front();
  Symbol::Kind kind = isa<ModuleDecl>(first)     ? Module
                      : isa<StructDecl>(first)   ? Struct
                      : isa<TraitDecl>(first)    ? Trait
                      : isa<FunctionDecl>(first) ? Function
                                                 : Alias;
  bool isMember = first->parent && !isa<ModuleDecl>(first->parent);
  return {kind, first->name, keyOf(first), DeclList(decls), isMember ? first->parent : nullptr};
}

Symbol Index::memberSymbol(Symbol::Kind kind, ScopeDecl *owner, StringRef name) const {
  return {kind, name, (keyOf(owner) + "::" + name).str(), {}, owner};
}

Symbol Index::localSymbol(StringRef declaration) const {
  StringRef file = fileHolding(declaration);
  if (file.empty())
    return {.name = declaration};
  const Text &text = texts.at(file);
  Position position = text.positionOf(text.offsetOf(declaration));
  return {.name = declaration, .key = llvm::formatv("{0}:{1}", file, position)};
}

static void forEachField(const Stmt &structure, function_ref<void(StringRef)> visit) {
  for (const Stmt *member : structure.blocks[0])
    if (member->kind == StmtKind::Assign)
      visit((*member->exprs[2])[0]->text);
}

std::vector<Symbol> Index::membersOf(ScopeDecl *scope) {
  std::vector<Symbol> symbols;
  if (auto *structure = dyn_cast<StructDecl>(scope)) {
    auto addField = [&](StringRef name) {
      symbols.push_back(memberSymbol(Symbol::Kind::Field, scope, name));
    };
    // The syntax has even the fields whose types are faulty.
    if (structure->syntax)
      forEachField(*structure->syntax, addField);
    else
      for (const kgen::Field &field : structure->fields)
        addField(field.name);
    for (Param input : structure->parameters)
      if (!input.text().getValue().starts_with("."))
        symbols.push_back(memberSymbol(Symbol::Kind::Parameter, scope, input.text()));
  }
  (void)sema.members(scope, {});
  for (const auto &entry : scope->members)
    if (!entry.second.empty())
      symbols.push_back(symbolOf(entry.second));
  return symbols;
}

std::optional<Symbol> Index::findMember(ScopeDecl *scope, StringRef name) {
  if (auto *holder = dyn_cast<ModuleDecl>(scope)) {
    bool broken = false;
    if (DeclList found = sema.lookupInModule(holder, name, broken); !found.empty())
      return symbolOf(found);
    Decl *submodule = holder->isPackage ? sema.findSubmodule(holder, name) : nullptr;
    return submodule ? std::optional(symbolOf(submodule)) : std::nullopt;
  }
  if (ArrayRef<Decl *> found = sema.members(scope, name); !found.empty())
    return symbolOf(found);
  auto *structure = dyn_cast<StructDecl>(scope);
  if (!structure)
    return std::nullopt;
  if (llvm::any_of(scope->parameters, [&](Param input) { return input.text() == name; }))
    return memberSymbol(Symbol::Kind::Parameter, scope, name);
  if (llvm::any_of(structure->fields, [&](const kgen::Field &field) { return field.name == name; }))
    return memberSymbol(Symbol::Kind::Field, scope, name);
  return std::nullopt;
}

ModuleDecl *Index::findImported(StringRef dotted) {
  auto *import = sema.create<ImportDecl>(module->location);
  import->name = sema.text(dotted);
  import->path = dotted.str();
  import->module = module;
  ArrayRef<Decl *> targets = sema.resolveImport(import);
  return targets.empty() ? nullptr : cast<ModuleDecl>(targets[0]);
}

SmallVector<FunctionDecl *> Index::calleesOf(const Occurrence &occurrence) {
  const Value &value = occurrence.value;
  SmallVector<FunctionDecl *> callees;
  if (value.is(Form::Function)) {
    for (const Callee &callee : value.pending->callees)
      if (callee.decl)
        callees.push_back(callee.decl);
  } else if (value.hasType()) {
    bool isType = value.is(Form::Constant) && value.type.isBound();
    Param type = isType ? value.constant : value.type;
    if (StructDecl *decl = sema.structOf(type.is(ParamKind::Lambda) ? type.operand(1) : type))
      for (Decl *member : sema.members(decl, isType ? "__init__" : "__call__"))
        if (auto *function = dyn_cast<FunctionDecl>(member))
          callees.push_back(function);
  }
  return callees;
}

Occurrence *Index::add(StringRef spelling, Symbol symbol, const Value &value) {
  if (spelling.empty() || !layout.text.holds(spelling))
    return nullptr;
  Occurrence &occurrence =
      occurrences.try_emplace(spelling.data(), Occurrence{spelling, std::move(symbol)})
          .first->second;
  if (value)
    occurrence.value = value;
  return &occurrence;
}

const Occurrence *Index::at(const Token &token) const {
  auto found = occurrences.find(token.text.data());
  return found == occurrences.end() ? nullptr : &found->second;
}

void Index::addDeclarations(ScopeDecl *scope) {
  auto declare = [&](StringRef spelling, Symbol symbol) {
    Occurrence *occurrence = add(spelling, std::move(symbol));
    if (occurrence) {
      occurrence->isDeclaration = true;
      occurrence->isBare = !occurrence->symbol.owner;
    }
    return occurrence;
  };
  sema.declareMembers(scope);
  if (isa<StructDecl>(scope) && scope->syntax) {
    forEachField(*scope->syntax, [&](StringRef name) {
      declare(name, memberSymbol(Symbol::Kind::Field, scope, name));
    });
    for (const syntax::Input &input : scope->syntax->parameters)
      declare(input.name, memberSymbol(Symbol::Kind::Parameter, scope, input.name));
  }
  for (Decl *decl : std::vector<Decl *>(scope->ordered)) {
    if (!decl->syntax || decl->module != module || isa<ImportDecl>(decl))
      continue;
    if (Occurrence *own = declare(decl->syntax->name, symbolOf(scope->members[decl->name])))
      own->overload = dyn_cast<FunctionDecl>(decl);
    if (auto *inner = dyn_cast<ScopeDecl>(decl))
      addDeclarations(inner);
  }
}

void Index::addImports(const Line &line) {
  ArrayRef<Token> tokens = layout.between(line.first, line.end);
  bool isFrom = tokens.front().kind == Tok::From, readsMembers = false;
  std::string dotted;
  ModuleDecl *source = nullptr;
  std::optional<Symbol> last;
  for (const Token &token : tokens.drop_front()) {
    if (token.kind == Tok::Semicolon)
      break;
    if (token.kind == Tok::Import) {
      readsMembers = true;
      source = findImported(dotted);
    } else if (token.kind == Tok::Comma && !isFrom) {
      dotted.clear();
    } else if (token.kind == Tok::Dot || token.kind == Tok::Ellipsis) {
      dotted += token.text;
    } else if (token.kind == Tok::Name) {
      if ((&token - 1)->kind != Tok::As && readsMembers) {
        last = source ? findMember(source, token.text) : std::nullopt;
      } else if ((&token - 1)->kind != Tok::As) {
        Decl *step = findImported(dotted += token.text);
        last = step ? std::optional(symbolOf(step)) : std::nullopt;
      }
      if (last)
        add(token.text, *last)->isBare = readsMembers == isFrom;
    }
  }
}

void Index::build(std::function<bool(const Declaration &)> wanted) {
  isWanted = std::move(wanted);
  if (!load())
    return;
  addDeclarations(module);
  sema.checkWhole(module);
  for (auto [source, target] : llvm::to_vector(sema.extended))
    if (source == module)
      addDeclarations(target);
  bool broken = false;
  for (const Stmt *extension : module->extensions)
    if (DeclList found = sema.lookupGlobal(module, extension->name, broken); !found.empty())
      add(extension->name, symbolOf(found));
  for (const Line &line : layout.lines)
    if (llvm::is_contained({Tok::From, Tok::Import}, layout.tokens[line.first].kind))
      addImports(line);
}

void Index::buildAround(const Token &token) {
  size_t index = &token - layout.tokens.data();
  build([=](const Declaration &each) { return each.first <= index && index < each.end; });
}

const Occurrence *Index::buildAt(Position position) {
  const Token *token = layout.nameAt(layout.text.offsetOf(position));
  if (!token)
    return nullptr;
  buildAround(*token);
  return at(*token);
}

bool Index::wantsBody(FunctionDecl &function) {
  const Declaration *declaration = declarationOf(function);
  return declaration && isWanted(*declaration);
}

void Index::declared(Local local, StringRef name) {
  Occurrence *occurrence = add(name, localSymbol(name), *local);
  if (occurrence)
    occurrence->isDeclaration = occurrence->isBare = true;
  // A name that the source does not spell, or spells in an older way, has no place.
  locals[local] = occurrence ? occurrence->symbol : Symbol{.name = sema.text(name)};
}

void Index::imported(Local local, ArrayRef<Decl *> decls) {
  if (decls.empty())
    locals.erase(local);
  else
    locals[local] = symbolOf(decls);
}

std::optional<Symbol> Index::symbolOfLocal(Checker &checker, StringRef name, Local local) {
  ScopeDecl *container = containerOf(checker);
  if (name == "Self")
    return std::nullopt;
  if (isa<StructDecl>(container))
    for (Param input : container->parameters)
      if (input.text() == name && input.operand(1) == local->constant)
        return memberSymbol(Symbol::Kind::Parameter, container, name);
  auto found = locals.find(local);
  return found == locals.end() ? std::nullopt : std::optional(found->second);
}

void Index::addName(Checker &checker, StringRef name, const Value &value) {
  ScopeDecl *container = containerOf(checker);
  std::optional<Symbol> symbol;
  bool broken = false;
  if (name == "Self" && container != moduleOf(checker))
    symbol = symbolOf(static_cast<Decl *>(container));
  else if (Local local = findLocal(checker, name))
    symbol = symbolOfLocal(checker, name, local);
  else if (DeclList found = sema.lookupGlobal(moduleOf(checker), name, broken); !found.empty())
    symbol = symbolOf(found);
  else if (value && container != moduleOf(checker))
    symbol = findMember(container, name);
  if (symbol)
    add(name, std::move(*symbol), value)->isBare = true;
}

/// The name that is called or subscripted.
Occurrence *Index::headOf(const Expr &expr) {
  const Expr *head = expr[0];
  while (head->kind == ExprKind::Subscript)
    head = (*head)[0];
  auto found = occurrences.find(head->text.data());
  return found == occurrences.end() ? nullptr : &found->second;
}

void Index::addKeywords(const Expr &expr, const Occurrence &head) {
  bool isCall = expr.kind == ExprKind::Call;
  FunctionDecl *function = head.overload;
  SmallVector<FunctionDecl *> callees = calleesOf(head);
  if (!function && callees.size() == 1)
    function = callees[0];
  Decl *target = function;
  if (!isCall && !head.value.is(Form::Function))
    target = head.symbol.decls.empty() ? nullptr : head.symbol.decls.front();
  if (!target)
    return;
  ArrayRef<syntax::Input> inputs;
  if (const Stmt *written = target->syntax)
    inputs = !written->function ? written->parameters
             : isCall           ? written->function->arguments
                                : written->function->parameters;
  for (const Expr *operand : expr.children.drop_front()) {
    if (operand->kind != ExprKind::Keyword)
      continue;
    StringRef name = operand->text;
    const auto *input =
        llvm::find_if(inputs, [&](const syntax::Input &each) { return each.name == name; });
    std::optional<Symbol> symbol;
    if (auto *structure = dyn_cast<StructDecl>(target))
      symbol = findMember(structure, name);
    else if (input != inputs.end())
      symbol = localSymbol(input->name);
    else if (target->stored)
      symbol = {.name = name, .key = (keyOf(target) + "::" + name).str()};
    else if (!target->syntax && isa<StructDecl>(target->parent))
      symbol = findMember(target->parent, name);
    if (symbol)
      add(name, std::move(*symbol));
  }
}

void Index::evaluated(Checker &checker, const Expr &expr, const Value &value) {
  FunctionDecl *function = std::exchange(lastCalled, nullptr);
  if (moduleOf(checker) != module)
    return;
  if (expr.kind == ExprKind::Name && layout.text.holds(expr.text))
    addName(checker, expr.text, value);
  if (expr.kind != ExprKind::Call && expr.kind != ExprKind::Subscript)
    return;
  Occurrence *head = headOf(expr);
  if (!head)
    return;
  if (expr.kind == ExprKind::Call && value && llvm::is_contained(calleesOf(*head), function))
    head->overload = function;
  addKeywords(expr, *head);
  if (expr.kind == ExprKind::Call && expr[0]->kind == ExprKind::Subscript)
    addKeywords(*expr[0], *head);
}

SmallVector<ScopeDecl *> Index::holdersOf(Checker &checker, const Value &base) {
  if (base.is(Form::Module))
    return {cast<ScopeDecl>(base.decl)};
  if (base.is(Form::Constant) && base.type.isBound())
    return scopesOf(checker, base.constant);
  SmallVector<ScopeDecl *> holders;
  if (base.hasType())
    holders = scopesOf(checker, base.type);
  // A literal also has the members of the type that it becomes.
  if (Param type = base ? checker.defaultType(base) : Param(); type && type != base.type)
    llvm::append_range(holders, scopesOf(checker, type));
  return holders;
}

void Index::selected(Checker &checker, const Value &base, StringRef name, const Value &member) {
  if (!layout.text.holds(name))
    return;
  for (ScopeDecl *holder : holdersOf(checker, base))
    if (std::optional<Symbol> symbol = findMember(holder, name)) {
      // Of the types that `.name` is tried on, the last is the one that it gets.
      add(name, *symbol, member)->symbol = *symbol;
      return;
    }
}

} // namespace fervor::lsp
