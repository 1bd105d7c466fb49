// Puts a name at the cursor, and lists what the checker could have found in its place.
#include "compiler/sema/Checker.h"
#include "tools/lsp/Present.h"
#include "tools/lsp/Queries.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace fervor::lsp {
namespace {

using namespace sema;
using llvm::lsp::CompletionItemKind;

constexpr StringRef placeholder = "__cursor__";

#define FERVOR_SPELLING(name, spelling) spelling,
constexpr StringRef keywords[] = {FERVOR_KEYWORDS(FERVOR_SPELLING) "raises",
                                  "mut",
                                  "out",
                                  "deinit",
                                  "where",
                                  "match",
                                  "case",
                                  "Self"};
#undef FERVOR_SPELLING

/// The order in which items are offered.
enum class Rank : uint8_t { Near, Declared, Library, Keyword };

CompletionItemKind kindOf(const Symbol &symbol, const Value &value) {
  using enum CompletionItemKind;
  switch (symbol.kind) {
  case Symbol::Kind::Module:
    return Module;
  case Symbol::Kind::Struct:
    return Struct;
  case Symbol::Kind::Trait:
    return Interface;
  case Symbol::Kind::Alias:
    return Constant;
  case Symbol::Kind::Function:
    return symbol.owner ? Method : Function;
  case Symbol::Kind::Field:
    return Field;
  case Symbol::Kind::Parameter:
    return TypeParameter;
  case Symbol::Kind::Local:
    break;
  }
  return value.is(Form::Function) ? Function : value.is(Form::Constant) ? Constant : Variable;
}

bool isPlainName(StringRef name) {
  return !llvm::isDigit(name.front()) &&
         llvm::all_of(name, [](char c) { return llvm::isAlnum(c) || c == '_'; });
}

class Completer final : public Index {
public:
  Completer(Environment &environment, StringRef path, std::string source, StringRef typed)
      : Index(environment, path, std::move(source)), typed(typed) {}

  /// `written` is the layout before any repair, and `token` the placeholder's there.
  json::Array run(const Layout &written, size_t token);

private:
  void evaluated(Checker &checker, const Expr &expr, const Value &value) override;
  void selected(Checker &checker, const Value &base, StringRef name, const Value &member) override;

  bool canOffer(StringRef name);
  void offerPlain(StringRef label, CompletionItemKind kind, Rank rank, json::Object item = {});
  void offer(StringRef name, const Symbol &symbol, Rank rank, const Value &value = {});
  void offerModule(ModuleDecl *source, Rank rank);
  void offerSubmodules(ModuleDecl *parent);
  void offerImports(ArrayRef<Token> before);
  void offerKeywordArguments(const Token &token);

  std::string typed;
  bool wasReached = false;
  llvm::StringSet<> offered;
  DenseSet<ModuleDecl *> visited;
  json::Array items;
};

bool Completer::canOffer(StringRef name) {
  return !name.empty() && !name.starts_with("$") && !name.starts_with(".") &&
         !name.contains(placeholder) && !offered.contains(name);
}

void Completer::offerPlain(StringRef label, CompletionItemKind kind, Rank rank, json::Object item) {
  if (!offered.insert(label).second)
    return;
  item["label"] = validText(label);
  item["kind"] = static_cast<int>(kind);
  item["sortText"] = validText(llvm::formatv("{0}{1}{2}", static_cast<int>(label.starts_with("_")),
                                             static_cast<int>(rank), label)
                                   .str());
  items.push_back(std::move(item));
}

void Completer::offer(StringRef name, const Symbol &symbol, Rank rank, const Value &value) {
  // A library's private name is offered once its underscore has been typed.
  bool isHidden = name.starts_with("_") && !typed.starts_with("_") && isPrecompiled(symbol.key);
  if (!canOffer(name) || isHidden)
    return;
  Site site = symbol.decls.empty() ? sitesOf(*this, symbol, value).front()
                                   : siteOf(*this, symbol.decls.front());
  if (symbol.decls.size() > 1)
    site.label += llvm::formatv("  # and {0} more", symbol.decls.size() - 1);
  json::Object item{{"detail", validText(site.label)}};
  if (!site.docstring.empty())
    item["documentation"] = markdown(renderDocstring(site.docstring));
  if (!isPlainName(name))
    item["insertText"] = validText(("`" + name + "`").str());
  if (!symbol.decls.empty() &&
      llvm::all_of(symbol.decls, [](Decl *decl) { return decl->deprecation; })) {
    item["deprecated"] = true;
    rank = Rank::Keyword;
  }
  offerPlain(name, kindOf(symbol, value), rank, std::move(item));
}

void Completer::offerModule(ModuleDecl *source, Rank rank) {
  if (!source || !visited.insert(source).second)
    return;
  std::vector<std::string> names;
  sema.collectNames(source, names);
  for (const std::string &name : names)
    if (canOffer(name))
      if (std::optional<Symbol> symbol = findMember(source, name))
        offer(sema.text(name), *symbol, rank);
  for (ImportDecl *wildcard : source->wildcards)
    for (Decl *target : sema.resolveImport(wildcard))
      offerModule(cast<ModuleDecl>(target), rank);
}

void Completer::offerSubmodules(ModuleDecl *parent) {
  if (parent)
    sema.declareMembers(parent);
  std::vector<std::string> names = sema.submoduleNames(parent);
  // Packages that are precompiled have no source to list.
  for (const std::string &folder : parent ? std::vector<std::string>() : sema.options.searchPaths) {
    std::error_code fault;
    for (llvm::sys::fs::directory_iterator entry(folder, fault), end; entry != end && !fault;
         entry.increment(fault))
      if (llvm::sys::path::extension(entry->path()) == ".mojoc")
        names.push_back(llvm::sys::path::stem(entry->path()).str());
  }
  for (const std::string &name : names) {
    ModuleDecl *found = isPlainName(name) ? sema.findSubmodule(parent, name) : nullptr;
    bool isLibraryFolder = found && !found->file && !found->stored &&
                           StringRef(found->directories.empty() ? "" : found->directories[0])
                               .starts_with(environment.workspace.libraryDirectory);
    if (found && !isLibraryFolder && canOffer(name) &&
        (!name.starts_with("_") || typed.starts_with("_")))
      offerPlain(name, CompletionItemKind::Module, Rank::Declared);
  }
}

void Completer::offerImports(ArrayRef<Token> before) {
  bool isFrom = before.front().kind == Tok::From, readsMembers = false;
  std::string dotted;
  for (const Token &token : before.drop_front()) {
    readsMembers |= token.kind == Tok::Import;
    if (token.kind == Tok::Comma && !isFrom)
      dotted.clear();
    else if (!readsMembers)
      dotted += token.text;
  }
  if (!readsMembers && !dotted.empty() && !dotted.ends_with("."))
    return offerPlain(isFrom ? "import" : "as", CompletionItemKind::Keyword, Rank::Keyword);
  StringRef name = dotted;
  if (!name.trim('.').empty())
    name = name.rtrim('.');
  ModuleDecl *source = name.empty() ? nullptr : findImported(name);
  if (readsMembers)
    offerModule(source, Rank::Near);
  if (source || name.empty())
    offerSubmodules(source);
}

void Completer::offerKeywordArguments(const Token &token) {
  size_t index = &token - layout.tokens.data();
  SmallVector<size_t> open = layout.openBrackets(index);
  if (open.empty() || open.back() == 0 || layout.tokens[open.back()].kind != Tok::LeftParen ||
      !llvm::is_contained({Tok::LeftParen, Tok::Comma}, layout.tokens[index - 1].kind))
    return;
  const Occurrence *callee = at(layout.tokens[open.back() - 1]);
  for (FunctionDecl *function : callee ? calleesOf(*callee) : SmallVector<FunctionDecl *>())
    if (succeeded(sema.resolveSignature(function)))
      for (Param node : function->type.arguments())
        if (Input input = Input::from(node);
            input.binding >= Binding::PositionalOrKeyword && input.variadic == Variadic::No &&
            input.name != "self" && !input.name.getValue().starts_with("_"))
          offerPlain(input.name.str() + "=", CompletionItemKind::Property, Rank::Declared,
                     json::Object{{"detail", validText(sema.describe(node))}});
}

void Completer::evaluated(Checker &checker, const Expr &expr, const Value &value) {
  Index::evaluated(checker, expr, value);
  if (expr.kind != ExprKind::Name || !expr.text.contains(placeholder))
    return;
  wasReached = true;
  for (auto [name, local] : localsOf(checker))
    if (std::optional<Symbol> symbol = symbolOfLocal(checker, name, local))
      offer(name, *symbol, Rank::Near, *local);
}

void Completer::selected(Checker &checker, const Value &base, StringRef name, const Value &member) {
  Index::selected(checker, base, name, member);
  if (!name.contains(placeholder))
    return;
  bool isType = base.is(Form::Constant) && base.type.isBound();
  Rank rank = Rank::Near;
  for (ScopeDecl *holder : holdersOf(checker, base)) {
    if (auto *source = dyn_cast<ModuleDecl>(holder)) {
      offerModule(source, rank);
      return offerSubmodules(source);
    }
    for (const Symbol &symbol : membersOf(holder))
      if (!isType || symbol.kind != Symbol::Kind::Field)
        offer(symbol.name, symbol, rank);
    rank = Rank::Declared;
  }
}

json::Array Completer::run(const Layout &written, size_t token) {
  const Line &line = *written.lineOf(token);
  ArrayRef<Token> before = written.between(line.first, token);
  Tok previous = before.empty() ? Tok::Newline : before.back().kind;
  // A new name is being made up.
  if (llvm::is_contained({Tok::Var, Tok::Def, Tok::Struct, Tok::Trait, Tok::For, Tok::As},
                         previous))
    return {};
  const Token &repaired = layout.tokens[layout.tokenFrom(written.tokens[token].position)];
  buildAround(repaired);
  if (!before.empty() && llvm::is_contained({Tok::From, Tok::Import}, before.front().kind)) {
    offerImports(before);
  } else if (previous != Tok::Dot) {
    if (wasReached)
      offerKeywordArguments(repaired);
    offerModule(module, Rank::Declared);
    offerModule(sema.findModule(preludeModule), Rank::Library);
    for (StringRef keyword : keywords)
      offerPlain(keyword, CompletionItemKind::Keyword, Rank::Keyword);
    // The body of a function whose header is faulty is not checked, but its words are a fair guess.
    SmallVector<const Declaration *> around = written.around(token);
    if (!wasReached && !around.empty())
      for (const Token &word : written.between(around.back()->first, token))
        if (word.kind == Tok::Name && (&word - 1)->kind != Tok::Dot && canOffer(word.text))
          offerPlain(word.text, CompletionItemKind::Text, Rank::Near);
  }
  return std::move(items);
}

/// Whether the token starts an operand that follows a keyword one, and so must have a keyword too.
bool needsKeyword(const Layout &layout, size_t token) {
  SmallVector<size_t> open = layout.openBrackets(token);
  if (open.empty() || layout.tokens[token - 1].kind != Tok::Comma ||
      layout.tokens[token + 1].kind == Tok::Equal)
    return false;
  int depth = 0;
  return llvm::any_of(layout.between(open.back() + 1, token), [&](const Token &each) {
    depth += each.opensBracket() - each.closesBracket();
    return depth == 0 && each.kind == Tok::Equal;
  });
}

} // namespace

json::Value complete(Environment &environment, const Cursor &cursor) {
  size_t offset = cursor.offset();
  Text text(cursor.text.replaced(offset, offset, placeholder));
  Layout written(environment.context, text);
  const Token *token = written.nameAt(offset + 1);
  json::Array items;
  // In a string or a comment, there is no such token.
  if (token && token->text.contains(placeholder)) {
    size_t index = token - written.tokens.data();
    std::string source = needsKeyword(written, index)
                             ? text.replaced(token->end, token->end, ("=" + placeholder).str())
                             : text.whole();
    StringRef typed = text.content().slice(token->begin, offset);
    items = Completer(environment, cursor.path, std::move(source), typed).run(written, index);
  }
  // The first underscore brings more names.
  bool isStarting = token && token->begin == offset;
  return json::Object{{"isIncomplete", isStarting}, {"items", std::move(items)}};
}

} // namespace fervor::lsp
