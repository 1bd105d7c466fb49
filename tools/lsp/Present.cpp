#include "tools/lsp/Present.h"

#include "support/Diagnostics.h"

namespace fervor::lsp {

using namespace sema;

constexpr size_t maxLabelLength = 1000;

static std::string spellInputs(Sema &sema, ArrayRef<Param> inputs) {
  SmallVector<std::string> parts;
  for (Param node : inputs) {
    Input input = Input::from(node);
    if (input.binding == Binding::InferOnly)
      continue;
    parts.push_back((input.variadic == Variadic::No ? "" : "*") + sema.describe(node));
    if (input.defaultValue)
      parts.back() += " = " + sema.describe(input.defaultValue);
  }
  return llvm::join(parts, ", ");
}

/// For a declaration that has no source, or none at hand.
static std::string composeLabel(Sema &sema, Decl *decl) {
  std::string name = decl->name.str();
  auto bracketed = [&](ArrayRef<Param> inputs) {
    std::string list = spellInputs(sema, inputs);
    return list.empty() ? list : "[" + list + "]";
  };
  if (isa<TraitDecl>(decl))
    return "trait " + name;
  if (failed(sema.resolveSignature(decl)))
    return name;
  if (auto *structure = dyn_cast<StructDecl>(decl))
    return "struct " + name + bracketed(structure->parameters);
  if (auto *alias = dyn_cast<AliasDecl>(decl))
    return "comptime " + name + bracketed(alias->parameters) +
           (alias->value ? " = " + sema.describe(alias->value) : "");
  auto *function = dyn_cast<FunctionDecl>(decl);
  if (!function)
    return name;
  Signature type = function->type;
  std::string arguments = spellInputs(sema, type.arguments());
  bool initializes = function->is(FunctionDecl::Initializer);
  if (initializes)
    arguments = arguments.empty() ? "out self" : "out self, " + arguments;
  return "def " + StringRef(name).rsplit('$').second.str() + (name.starts_with("$") ? "" : name) +
         bracketed(type.parameters()) + "(" + arguments + ")" + (type.raises() ? " raises" : "") +
         (initializes || type.result().isNone() ? "" : " -> " + sema.describe(type.result()));
}

static void describeAt(Site &site, size_t token) {
  const Layout &layout = *site.layout;
  site.range = layout.text.rangeOf(layout.tokens[token].text);
  if (const Declaration *declaration = layout.declaredAt(token)) {
    site.label = layout.spell(token - 1, declaration->headerEnd);
    site.docstring = declaration->docstring;
  }
  if (site.label.size() > maxLabelLength)
    site.label = site.label.substr(0, maxLabelLength) + " ...";
}

/// The token of a declaration's name, after which `site` has its file.
static std::optional<size_t> locate(Index &index, Decl *decl, Site &site) {
  mlir::FileLineColLoc position = sourcePosition(decl->location);
  const Layout *layout = position ? index.layoutOf(position.getFilename()) : nullptr;
  if (!layout)
    return std::nullopt;
  size_t token = layout->tokenFrom(layout->text.offsetOf(position.getLine(), position.getColumn()));
  // The source of a package may have changed since it was precompiled.
  bool isStale = decl->stored && !isa<ModuleDecl>(decl) &&
                 layout->tokens[token].text != decl->name &&
                 layout->tokens[token].text != decl->parent->name;
  if (isStale || (!isa<ModuleDecl>(decl) && layout->tokens[token].kind != Tok::Name))
    return std::nullopt;
  site.layout = layout;
  site.path = index.sourcePath(position.getFilename());
  return token;
}

Site siteOf(Index &index, Decl *decl) {
  Site site;
  std::optional<size_t> token = locate(index, decl, site);
  if (isa<ModuleDecl>(decl)) {
    site.label = "import " + decl->symbol.getValue().ltrim('$').str();
    if (token && site.layout->tokens.front().kind == Tok::String)
      site.docstring = site.layout->tokens.front().text;
    return site;
  }
  if (token)
    describeAt(site, *token);
  // The initializer that `@fieldwise_init` makes has the place of its struct.
  if (site.label.empty() || (isa<FunctionDecl>(decl) && site.label.starts_with("struct")))
    site.label = composeLabel(index.sema, decl);
  return site;
}

/// The text of the parameter or the argument whose name is `token`, if it is one.
static std::string spellInput(const Layout &layout, size_t token) {
  SmallVector<const Declaration *> around = layout.around(token);
  SmallVector<size_t> open = layout.openBrackets(token);
  if (around.empty() || token >= around.back()->headerEnd || open.size() != 1)
    return {};
  size_t first = open[0] + 1;
  int depth = 0;
  for (size_t index = first; index < around.back()->headerEnd; ++index) {
    const Token &each = layout.tokens[index];
    depth += each.opensBracket() - each.closesBracket();
    if (depth > 0 || (depth == 0 && each.kind != Tok::Comma))
      continue;
    if (index > token)
      return layout.spell(first, index);
    first = index + 1;
  }
  return {};
}

static Site siteOfMember(Index &index, const Symbol &symbol, const Value &value) {
  Site site;
  std::optional<size_t> owner = locate(index, symbol.owner, site);
  const Declaration *structure = owner ? site.layout->declaredAt(*owner) : nullptr;
  if (structure && symbol.kind == Symbol::Kind::Field)
    for (const Declaration &member : structure->members)
      if (site.layout->tokens[member.name].text == symbol.name)
        describeAt(site, member.name);
  if (structure && symbol.kind == Symbol::Kind::Parameter)
    for (size_t token = *owner + 1; token < structure->headerEnd && site.label.empty(); ++token)
      if (site.layout->tokens[token].text == symbol.name &&
          site.layout->tokens[token + 1].kind == Tok::Colon) {
        describeAt(site, token);
        site.label = spellInput(*site.layout, token);
      }
  if (site.label.empty()) {
    site = {.label = symbol.name.str()};
    if (value.hasType())
      site.label += ": " + index.sema.describe(value.type);
  }
  return site;
}

static Site siteOfLocal(Index &index, const Symbol &symbol, const Value &value) {
  Site site{.path = index.fileHolding(symbol.name).str()};
  std::string keyword;
  if (!site.path.empty()) {
    const Layout &layout = *(site.layout = index.layoutOf(site.path));
    size_t token = layout.nameAt(layout.text.offsetOf(symbol.name)) - layout.tokens.data();
    describeAt(site, token);
    if (site.label.empty())
      site.label = spellInput(layout, token);
    // `self` says more with its type.
    if (StringRef(site.label).contains(':') || layout.declaredAt(token))
      return site;
    if (token > 0 && site.label.empty() &&
        llvm::is_contained({Tok::Var, Tok::Ref}, layout.tokens[token - 1].kind))
      keyword = layout.tokens[token - 1].text.str() + " ";
  }
  if (site.label.empty())
    site.label = keyword + symbol.name.str();
  if (value.hasType())
    site.label += ": " + index.sema.describe(value.type);
  return site;
}

SmallVector<Site, 1> sitesOf(Index &index, const Symbol &symbol, const Value &value) {
  if (!symbol.decls.empty())
    return llvm::map_to_vector<1>(symbol.decls, [&](Decl *decl) { return siteOf(index, decl); });
  return {symbol.owner ? siteOfMember(index, symbol, value) : siteOfLocal(index, symbol, value)};
}

std::string renderDocstring(StringRef docstring) {
  SmallVector<StringRef> lines;
  docstring.trim().split(lines, '\n');
  auto indentOf = [](StringRef line) { return line.size() - line.ltrim().size(); };
  size_t margin = StringRef::npos;
  for (StringRef line : llvm::drop_begin(lines))
    if (!line.trim().empty())
      margin = std::min(margin, indentOf(line));
  std::string text;
  bool inFence = false, inSection = false, isList = false;
  size_t sectionIndent = 0;
  for (auto [number, whole] : llvm::enumerate(lines)) {
    StringRef line = whole.substr(number == 0 ? 0 : margin).rtrim();
    if (!inFence && !line.empty() && indentOf(line) == 0) {
      isList = line == "Args:" || line == "Parameters:";
      inSection = line.ends_with(":") && !line.contains(' ');
      sectionIndent = 0;
      if (inSection) {
        text += ("**" + line + "**\n\n").str();
        continue;
      }
    }
    if (inSection && !line.empty()) {
      sectionIndent = sectionIndent ? sectionIndent : indentOf(line);
      bool isEntry = isList && indentOf(line) == sectionIndent && line.contains(':');
      line = line.drop_front(std::min(sectionIndent, indentOf(line)));
      if (isEntry) {
        text += ("- `" + line.split(':').first + "`:").str();
        line = line.split(':').second;
      }
    }
    inFence ^= line.ltrim().starts_with("```");
    text += (line + "\n").str();
  }
  return StringRef(text).rtrim().str();
}

json::Object markdown(StringRef text) {
  return json::Object{{"kind", "markdown"}, {"value", validText(text)}};
}

} // namespace fervor::lsp
