// What the name under the cursor is, and where else it stands in its file.
#include "tools/lsp/Present.h"
#include "tools/lsp/Queries.h"

namespace fervor::lsp {

using namespace sema;

constexpr size_t maxOverloadsShown = 8;

static const Occurrence *occurrenceAt(Index &index, Position position) {
  const Token *token = index.layout.nameAt(index.layout.text.offsetOf(position));
  if (!token)
    return nullptr;
  index.buildAround(*token);
  return index.at(*token);
}

/// Those of the overload that is meant, where that is known.
static SmallVector<Origin, 1> originsOf(Index &index, const Occurrence &occurrence) {
  if (occurrence.overload && occurrence.symbol.kind == Symbol::Kind::Function)
    return {originOf(index, occurrence.overload)};
  return originsOf(index, occurrence.symbol, occurrence.value);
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
  const Occurrence *occurrence = occurrenceAt(index, cursor.position);
  if (!occurrence)
    return nullptr;
  SmallVector<Origin, 1> origins = originsOf(index, *occurrence);
  if (occurrence->overload && occurrence->symbol.kind != Symbol::Kind::Function &&
      occurrence->overload->is(FunctionDecl::Initializer))
    origins.push_back(originOf(index, occurrence->overload));
  std::string code;
  for (const Origin &origin : ArrayRef(origins).take_front(maxOverloadsShown))
    code += origin.label + remarkOn(index, *occurrence, origin.label) + "\n";
  if (origins.size() > maxOverloadsShown)
    code += llvm::formatv("# and {0} more\n", origins.size() - maxOverloadsShown);
  std::string fence = "```";
  while (StringRef(code).contains(fence))
    fence += '`';
  std::string text = fence + "mojo\n" + code + fence;
  const auto *documented =
      llvm::find_if(origins, [](const Origin &origin) { return !origin.docstring.empty(); });
  if (documented != origins.end())
    text += "\n\n" + renderDocstring(documented->docstring);
  return json::Object{{"contents", markdown(text)},
                      {"range", index.layout.text.rangeOf(occurrence->spelling)}};
}

json::Value definition(Environment &environment, const Cursor &cursor) {
  Index index(environment, cursor.path, cursor.text.whole());
  json::Array locations;
  if (const Occurrence *occurrence = occurrenceAt(index, cursor.position))
    for (const Origin &origin : originsOf(index, *occurrence))
      if (origin.layout)
        locations.push_back(json::Object{{"uri", environment.workspace.uriOf(origin.path)},
                                         {"range", origin.range}});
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
