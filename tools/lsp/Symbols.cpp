// Lists the declarations of a file, or of the workspace.
#include "tools/lsp/Queries.h"

namespace fervor::lsp {

using llvm::lsp::SymbolKind;

constexpr size_t maxWorkspaceSymbols = 1000;

static int kindOf(const Layout &layout, const Declaration &declaration, const Declaration *parent) {
  using Kind = Declaration::Kind;
  constexpr SymbolKind kinds[] = {SymbolKind::Function,  SymbolKind::Struct,
                                  SymbolKind::Interface, SymbolKind::Namespace,
                                  SymbolKind::Constant,  SymbolKind::Field};
  SymbolKind kind = kinds[llvm::to_underlying(declaration.kind)];
  if (declaration.kind == Kind::Function && parent && parent->kind != Kind::Function)
    kind = layout.tokens[declaration.name].text == "__init__" ? SymbolKind::Constructor
                                                              : SymbolKind::Method;
  return static_cast<int>(kind);
}

static json::Array nestedSymbols(const Layout &layout, const Declaration *parent) {
  json::Array symbols;
  for (const Declaration &each : parent ? parent->members : layout.declarations) {
    bool hasHeader = each.kind != Declaration::Kind::Alias;
    symbols.push_back(
        json::Object{{"name", layout.tokens[each.name].text.str()},
                     {"detail", hasHeader ? layout.spell(each.name - 1, each.headerEnd) : ""},
                     {"kind", kindOf(layout, each, parent)},
                     {"range", layout.rangeOf(each.first, each.end)},
                     {"selectionRange", layout.rangeOf(each.name, each.name + 1)},
                     {"children", nestedSymbols(layout, &each)}});
  }
  return symbols;
}

static void listSymbols(const Layout &layout, const Declaration *parent, const std::string &uri,
                        function_ref<void(StringRef name, json::Object)> visit) {
  for (const Declaration &each : parent ? parent->members : layout.declarations) {
    StringRef name = layout.tokens[each.name].text;
    json::Object location{{"uri", uri}, {"range", layout.rangeOf(each.name, each.name + 1)}};
    json::Object symbol{{"name", name.str()},
                        {"kind", kindOf(layout, each, parent)},
                        {"location", std::move(location)}};
    if (parent)
      symbol["containerName"] = layout.tokens[parent->name].text.str();
    visit(name, std::move(symbol));
    listSymbols(layout, &each, uri, visit);
  }
}

json::Value documentSymbols(Environment &environment, StringRef path, const Text &text,
                            bool nests) {
  Layout layout(environment.context, text);
  if (nests)
    return nestedSymbols(layout, nullptr);
  json::Array symbols;
  listSymbols(layout, nullptr, environment.workspace.uriOf(path),
              [&](StringRef, json::Object symbol) { symbols.push_back(std::move(symbol)); });
  return symbols;
}

/// Lower is closer. Nothing unless the name has the query's letters in their order.
static std::optional<size_t> distanceOf(StringRef name, StringRef query) {
  if (name.contains_insensitive(query))
    return name.equals_insensitive(query) ? 0 : name.starts_with_insensitive(query) ? 1 : 2;
  size_t next = 0;
  for (char letter : query) {
    if ((next = name.find_insensitive(letter, next)) == StringRef::npos)
      return std::nullopt;
    ++next;
  }
  return 3;
}

json::Value workspaceSymbols(Environment &environment, StringRef query) {
  const Workspace &workspace = environment.workspace;
  std::array<json::Array, 4> byDistance;
  for (const std::string &path : workspace.sourceFiles()) {
    Text text(llvm::expectedToOptional(workspace.read(path)).value_or(""));
    listSymbols(Layout(environment.context, text), nullptr, workspace.uriOf(path),
                [&](StringRef name, json::Object symbol) {
                  std::optional<size_t> distance = distanceOf(name, query);
                  if (distance && byDistance[*distance].size() < maxWorkspaceSymbols)
                    byDistance[*distance].push_back(std::move(symbol));
                });
  }
  json::Array symbols;
  for (json::Array &group : byDistance)
    for (json::Value &symbol : group)
      if (symbols.size() < maxWorkspaceSymbols)
        symbols.push_back(std::move(symbol));
  return symbols;
}

} // namespace fervor::lsp
