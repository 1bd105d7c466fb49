#include "tools/lsp/Search.h"

#include "tools/lsp/Index.h"
#include "tools/lsp/Job.h"
#include "llvm/ADT/StringSet.h"

namespace fervor::lsp {

using namespace sema;

static json::Value toJSON(const Use &use) {
  return json::Object{{"key", validText(use.key)},
                      {"range", use.range},
                      {"declares", use.isDeclaration},
                      {"alike", use.isSpeltAlike},
                      {"clashes", use.clashes}};
}

static bool fromJSON(const json::Value &value, Use &use, json::Path path) {
  json::ObjectMapper mapper(value, path);
  return mapper && mapper.map("key", use.key) && mapper.map("range", use.range) &&
         mapper.map("declares", use.isDeclaration) && mapper.map("alike", use.isSpeltAlike) &&
         mapper.map("clashes", use.clashes);
}

static bool fromJSON(const json::Value &value, Findings &findings, json::Path path) {
  json::ObjectMapper mapper(value, path);
  return mapper && mapper.map("uses", findings.uses) && mapper.map("links", findings.links) &&
         mapper.map("doubts", findings.doubts) && mapper.map("strays", findings.strays);
}

static bool fromJSON(const json::Value &value, Target &target, json::Path path) {
  json::ObjectMapper mapper(value, path);
  return mapper && mapper.map("key", target.key) && mapper.map("name", target.name) &&
         mapper.map("spelling", target.spelling) && mapper.map("range", target.range) &&
         mapper.map("isModule", target.isModule) && mapper.map("isLocal", target.isLocal) &&
         mapper.map("mayBeKeyword", target.mayBeKeyword) && mapper.map("isMember", target.isMember);
}

namespace {

template <typename T>
llvm::Expected<T> runJob(Job::Work work) {
  llvm::Expected<json::Value> value = Job(work).result();
  if (!value)
    return value.takeError();
  T result;
  json::Path::Root root;
  if (!fromJSON(*value, result, root))
    return root.getError();
  return result;
}

/// The function or else the declaration that holds a token; the outermost, if several do.
const Declaration *regionOf(const Layout &layout, const Token &token) {
  SmallVector<const Declaration *> around = layout.around(&token - layout.tokens.data());
  for (const Declaration *each : around)
    if (each->kind == Declaration::Kind::Function)
      return each;
  return around.empty() ? nullptr : around.back();
}

json::Value findTarget(Environment &environment, const Cursor &cursor) {
  Index index(environment, cursor.path, cursor.text.whole());
  const Layout &layout = index.layout;
  const Occurrence *occurrence = index.buildAt(cursor.position);
  if (!occurrence || occurrence->symbol.key.empty())
    return nullptr;
  const Symbol &symbol = occurrence->symbol;
  bool isLocal = false;
  bool mayBeKeyword = symbol.decls.empty();
  if (symbol.kind == Symbol::Kind::Local && layout.text.holds(symbol.name)) {
    const Token &declaration = *layout.nameAt(layout.text.offsetOf(symbol.name));
    const Declaration *region = regionOf(layout, declaration);
    isLocal = region && &declaration > &layout.tokens[region->headerEnd];
    mayBeKeyword = !layout.openBrackets(&declaration - layout.tokens.data()).empty();
  }
  return json::Object{{"key", validText(symbol.key)},
                      {"name", symbol.name.str()},
                      {"spelling", occurrence->spelling.str()},
                      {"range", layout.text.rangeOf(occurrence->spelling)},
                      {"isModule", symbol.kind == Symbol::Kind::Module},
                      {"isLocal", isLocal},
                      {"mayBeKeyword", mayBeKeyword},
                      {"isMember", symbol.owner != nullptr}};
}

class Search {
public:
  Search(Environment &environment, StringRef path, const std::string &source, const Target &target,
         StringRef newName)
      : index(environment, path, source), layout(index.layout), source(source), target(target),
        newName(newName) {}

  json::Value run();

private:
  bool clashes(const Occurrence &occurrence);
  void addDocstringEntry(const Occurrence &argument);
  void addLinks(ScopeDecl *scope);
  json::Array findDoubts();
  json::Array findStrays();

  Index index;
  const Layout &layout;
  Text source;
  const Target &target;
  StringRef newName;
  SmallVector<const Token *> namesakes;
  json::Array uses, links;
};

bool Search::clashes(const Occurrence &occurrence) {
  const Symbol &symbol = occurrence.symbol;
  if (symbol.owner && occurrence.isDeclaration && index.findMember(symbol.owner, newName))
    return true;
  if (!occurrence.isBare)
    return false;
  const Declaration *region =
      regionOf(layout, *layout.nameAt(layout.text.offsetOf(occurrence.spelling)));
  return llvm::any_of(namesakes, [&](const Token *token) {
    const Occurrence *other = index.at(*token);
    if (!other || !other->isBare)
      return false;
    bool areGlobal = !symbol.decls.empty() && !other->symbol.decls.empty();
    return areGlobal || regionOf(layout, *token) == region;
  });
}

/// The compiler warns of an entry under `Args:` that names no argument.
void Search::addDocstringEntry(const Occurrence &argument) {
  size_t token = layout.nameAt(layout.text.offsetOf(argument.spelling)) - layout.tokens.data();
  SmallVector<const Declaration *> around = layout.around(token);
  if (around.empty() || token >= around.back()->headerEnd || token == around.back()->name ||
      around.back()->docstring.empty() || around.back()->headerEnd == around.back()->end)
    return;
  const Token &docstring = layout.tokens[around.back()->headerEnd + 1];
  bool isListed = false;
  for (StringRef line :
       llvm::split(layout.text.content().slice(docstring.begin, docstring.end), '\n')) {
    line = line.trim();
    if (line.ends_with(":") && !line.contains(' '))
      isListed = line == "Args:" || line == "Parameters:";
    if (StringRef name = line.split(':').first.trim("*`");
        isListed && name == argument.spelling && line.contains(':'))
      uses.push_back(Use{argument.symbol.key, layout.text.rangeOf(name), false, true});
  }
}

void Search::addLinks(ScopeDecl *scope) {
  SmallVector<Param> traits;
  if (auto *trait = dyn_cast<TraitDecl>(scope))
    traits = trait->lineage;
  else if (auto *structure = dyn_cast<StructDecl>(scope))
    for (const Conformance &entry : structure->conformances)
      traits.push_back(entry.trait);
  std::optional<Symbol> own = index.findMember(scope, target.name);
  for (Param trait : traits)
    if (TraitDecl *decl = index.sema.traitOf(trait); decl && own)
      if (std::optional<Symbol> required = index.findMember(decl, target.name))
        links.push_back({validText(own->key), validText(required->key)});
}

json::Array Search::findDoubts() {
  json::Array doubts;
  if (!index.hasErrors() && source.whole() == layout.text.whole())
    return doubts;
  Layout written(index.environment.context, source);
  const Token *chosen =
      target.isLocal ? written.nameAt(source.offsetOf(target.range.start)) : nullptr;
  for (const Token &token : written.tokens) {
    if (token.kind != Tok::Name || token.text != target.spelling ||
        (chosen && regionOf(written, token) != regionOf(written, *chosen)))
      continue;
    const Token *repaired =
        layout.nameAt(layout.text.offsetOf(token.position.line, token.position.column));
    if (!repaired || !index.at(*repaired))
      doubts.push_back(source.rangeOf(token.text));
  }
  return doubts;
}

json::Array Search::findStrays() {
  json::Array strays;
  for (auto [number, token] : llvm::enumerate(layout.tokens)) {
    if (number < 2 || token.kind != Tok::Name || token.text != target.spelling || index.at(token))
      continue;
    bool isKeyword =
        layout.tokens[number + 1].kind == Tok::Equal && !layout.openBrackets(number).empty();
    bool isImplicit =
        layout.tokens[number - 1].kind == Tok::Dot && !endsOperand(layout.tokens[number - 2]);
    if ((isKeyword && target.mayBeKeyword) || (isImplicit && target.isMember))
      strays.push_back(layout.text.rangeOf(token.text));
  }
  return strays;
}

json::Value Search::run() {
  llvm::StringSet<> spellings{target.name, target.spelling};
  for (const Token &token : layout.tokens) {
    if (token.kind == Tok::Name && token.text == target.name && (&token + 1)->kind == Tok::As)
      spellings.insert((&token + 2)->text);
    if (token.kind == Tok::Name && token.text == newName)
      namesakes.push_back(&token);
  }
  index.build([&](const Declaration &each) {
    return llvm::any_of(layout.between(each.first, each.end), [&](const Token &token) {
      return token.kind == Tok::Name && (spellings.contains(token.text) || token.text == newName);
    });
  });
  for (const Occurrence &each : llvm::make_second_range(index.occurrences)) {
    if (each.symbol.name != target.name || each.spelling == "Self")
      continue;
    bool isSpeltAlike = each.spelling == target.spelling;
    uses.push_back(Use{each.symbol.key, layout.text.rangeOf(each.spelling), each.isDeclaration,
                       isSpeltAlike, isSpeltAlike && !newName.empty() && clashes(each)});
    if (each.isDeclaration && each.symbol.owner)
      addLinks(each.symbol.owner);
    if (each.isDeclaration && each.symbol.decls.empty() && !newName.empty())
      addDocstringEntry(each);
  }
  return json::Object{{"uses", std::move(uses)},
                      {"links", std::move(links)},
                      {"doubts", findDoubts()},
                      {"strays", findStrays()}};
}

} // namespace

llvm::Expected<std::optional<Target>> targetAt(Environment &environment, const Cursor &cursor) {
  return runJob<std::optional<Target>>([&] { return findTarget(environment, cursor); });
}

llvm::Expected<Findings> searchFile(Environment &environment, StringRef path,
                                    const std::string &source, const Target &target,
                                    StringRef newName) {
  return runJob<Findings>([&] { return Search(environment, path, source, target, newName).run(); });
}

} // namespace fervor::lsp
