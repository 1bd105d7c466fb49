// What the name under the cursor is, and where else it stands in its file.
#include "tools/lsp/Present.h"
#include "tools/lsp/Queries.h"

namespace fervor::lsp {

using namespace sema;

constexpr size_t maxOverloadsShown = 8;

/// Those of the overload that is meant, where that is known.
static SmallVector<Site, 1> sitesOf(Index &index, const Occurrence &occurrence) {
  if (occurrence.overload && occurrence.symbol.kind == Symbol::Kind::Function)
    return {siteOf(index, occurrence.overload)};
  return sitesOf(index, occurrence.symbol, occurrence.value);
}

/// What the declaration leaves unsaid: the type of a generic field here, or an alias's value.
static std::string remarkOn(Index &index, const Occurrence &occurrence, StringRef label) {
  const Value &value = occurrence.value;
  std::string text;
  if (occurrence.symbol.kind == Symbol::Kind::Field && value.hasType())
    text = index.sema.describe(value.type);
  else if (label.starts_with("comptime") && value.is(Form::Constant))
    text = index.sema.describe(value.constant);
  return label.ends_with(text) || text == occurrence.spelling ? "" : "  # " + text;
}

json::Value hover(Environment &environment, const Cursor &cursor) {
  Index index(environment, cursor.path, cursor.text.whole());
  const Occurrence *occurrence = index.buildAt(cursor.position);
  if (!occurrence)
    return nullptr;
  SmallVector<Site, 1> sites = sitesOf(index, *occurrence);
  if (occurrence->overload && occurrence->symbol.kind != Symbol::Kind::Function &&
      occurrence->overload->is(FunctionDecl::Initializer))
    sites.push_back(siteOf(index, occurrence->overload));
  std::string code;
  for (const Site &site : ArrayRef(sites).take_front(maxOverloadsShown))
    code += site.label + remarkOn(index, *occurrence, site.label) + "\n";
  if (sites.size() > maxOverloadsShown)
    code += llvm::formatv("# and {0} more\n", sites.size() - maxOverloadsShown);
  std::string fence = "```";
  while (StringRef(code).contains(fence))
    fence += '`';
  std::string text = fence + "mojo\n" + code + fence;
  const auto *documented =
      llvm::find_if(sites, [](const Site &site) { return !site.docstring.empty(); });
  if (documented != sites.end())
    text += "\n\n" + renderDocstring(documented->docstring);
  return json::Object{{"contents", markdown(text)},
                      {"range", index.layout.text.rangeOf(occurrence->spelling)}};
}

json::Value definition(Environment &environment, const Cursor &cursor) {
  Index index(environment, cursor.path, cursor.text.whole());
  json::Array locations;
  if (const Occurrence *occurrence = index.buildAt(cursor.position))
    for (const Site &site : sitesOf(index, *occurrence))
      if (site.layout)
        locations.push_back(
            json::Object{{"uri", environment.workspace.uriOf(site.path)}, {"range", site.range}});
  return locations;
}

json::Value highlights(Environment &environment, const Cursor &cursor) {
  Index index(environment, cursor.path, cursor.text.whole());
  const Layout &layout = index.layout;
  const Token *token = layout.nameAt(layout.text.offsetOf(cursor.position));
  if (!token)
    return nullptr;
  index.build([&](const Declaration &each) {
    return mentions(layout.between(each.first, each.end), token->text);
  });
  json::Array ranges;
  if (const Occurrence *chosen = index.at(*token))
    for (const Occurrence &each : llvm::make_second_range(index.occurrences))
      if (each.spelling == chosen->spelling && each.symbol.key == chosen->symbol.key)
        ranges.push_back(json::Object{{"range", layout.text.rangeOf(each.spelling)}});
  return ranges;
}

} // namespace fervor::lsp
