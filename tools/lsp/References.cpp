#include "tools/lsp/References.h"

#include "tools/lsp/Index.h"
#include "tools/lsp/Job.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Path.h"

namespace fervor::lsp {
namespace {

using namespace sema;
using llvm::createStringError;

/// The symbol under the cursor.
struct Target {
  std::string key, name, spelling;
  Range range;
  bool isModule = false;
  /// Whether it is declared in a function's body.
  bool isLocal = false;
  /// Whether it can be written as `name=` in brackets, and whether as `.name`.
  bool mayBeKeyword = false, isMember = false;
};

struct Use {
  std::string key;
  Range range;
  bool isDeclaration = false;
  /// Whether it is spelt as the target is, and not as another name that an import gave it.
  bool isSpeltAlike = false;
  /// Whether the new name means something here already.
  bool clashes = false;
};

/// What one file has of the symbols that are named like the target.
struct Findings {
  std::vector<Use> uses;
  /// Pairs of keys: a member of a struct, and that of its trait.
  std::vector<std::vector<std::string>> links;
  /// Where the name stands in code that could not be checked.
  std::vector<Range> doubts;
  /// Where it is a keyword or an implicit member that the index could not follow.
  std::vector<Range> strays;
};

json::Value toJSON(const Use &use) {
  return json::Object{{"key", validText(use.key)},
                      {"range", use.range},
                      {"declares", use.isDeclaration},
                      {"alike", use.isSpeltAlike},
                      {"clashes", use.clashes}};
}

bool fromJSON(const json::Value &value, Use &use, json::Path path) {
  json::ObjectMapper mapper(value, path);
  return mapper && mapper.map("key", use.key) && mapper.map("range", use.range) &&
         mapper.map("declares", use.isDeclaration) && mapper.map("alike", use.isSpeltAlike) &&
         mapper.map("clashes", use.clashes);
}

bool fromJSON(const json::Value &value, Findings &findings, json::Path path) {
  json::ObjectMapper mapper(value, path);
  return mapper && mapper.map("uses", findings.uses) && mapper.map("links", findings.links) &&
         mapper.map("doubts", findings.doubts) && mapper.map("strays", findings.strays);
}

bool fromJSON(const json::Value &value, Target &target, json::Path path) {
  json::ObjectMapper mapper(value, path);
  return mapper && mapper.map("key", target.key) && mapper.map("name", target.name) &&
         mapper.map("spelling", target.spelling) && mapper.map("range", target.range) &&
         mapper.map("isModule", target.isModule) && mapper.map("isLocal", target.isLocal) &&
         mapper.map("mayBeKeyword", target.mayBeKeyword) && mapper.map("isMember", target.isMember);
}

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
  const Token *token = layout.nameAt(layout.text.offsetOf(cursor.position));
  if (!token)
    return nullptr;
  index.buildAround(*token);
  const Occurrence *occurrence = index.at(*token);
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

struct Results {
  /// The target's, and those of the members that traits tie to it.
  llvm::StringSet<> keys;
  std::map<std::string, Findings> files;
};

llvm::Expected<Results> searchFiles(Environment &environment, const Cursor &cursor,
                                    const Target &target, StringRef newName) {
  const Workspace &workspace = environment.workspace;
  std::vector<std::string> pending{cursor.path};
  if (!target.isLocal)
    llvm::append_range(pending, workspace.sourceFiles());
  Results results{.keys = {target.key}};
  auto followKey = [&](StringRef key) {
    if (!isPrecompiled(key))
      pending.push_back(key.take_front(key.find(':', key.split("::").first.rfind('/'))).str());
  };
  // The file that declares it may lie outside the workspace.
  followKey(target.key);
  while (!pending.empty()) {
    std::string path = std::move(pending.back());
    pending.pop_back();
    std::string source = llvm::expectedToOptional(workspace.read(path)).value_or("");
    if (results.files.contains(path) ||
        (!StringRef(source).contains(target.name) && !StringRef(source).contains(target.spelling)))
      continue;
    auto search = [&] { return Search(environment, path, source, target, newName).run(); };
    if (llvm::Error error = runJob<Findings>(search).moveInto(results.files[path]))
      return llvm::createFileError(path, std::move(error));
    for (const std::vector<std::string> &link : results.files[path].links)
      followKey(link[1]);
  }
  for (bool grew = true; std::exchange(grew, false);)
    for (const Findings &findings : llvm::make_second_range(results.files))
      for (const std::vector<std::string> &link : findings.links)
        if (results.keys.contains(link[0]) != results.keys.contains(link[1])) {
          results.keys.insert_range(link);
          grew = true;
        }
  return results;
}

llvm::Expected<std::optional<Target>> targetAt(Environment &environment, const Cursor &cursor) {
  return runJob<std::optional<Target>>([&] { return findTarget(environment, cursor); });
}

bool isInLibrary(const Workspace &workspace, StringRef key) {
  std::string sources = canonicalPath(workspace.librarySources() + "/std") + "/";
  bool isBeingEdited =
      llvm::any_of(llvm::make_first_range(workspace.folders),
                   [&](const std::string &folder) { return sources.starts_with(folder + "/"); });
  return isPrecompiled(key) || (key.starts_with(sources) && !isBeingEdited);
}

llvm::Expected<Target> renamableAt(Environment &environment, const Cursor &cursor) {
  llvm::Expected<std::optional<Target>> found = targetAt(environment, cursor);
  if (!found)
    return found.takeError();
  if (!*found || (*found)->spelling == "Self")
    return createStringError("there is no symbol here that can be renamed");
  Target target = **found;
  StringRef name = target.spelling;
  // The name that an import's `as` gave is the user's own.
  if (name != target.name)
    return target;
  if (target.isModule)
    return createStringError("a module is renamed by renaming its file");
  if (isInLibrary(environment.workspace, target.key))
    return createStringError("'" + name + "' is declared in a precompiled package");
  if (name == "self" || (name.starts_with("__") && name.ends_with("__")))
    return createStringError("the language fixes the name '" + name + "'");
  return target;
}

bool isName(Environment &environment, StringRef word) {
  Text text(word.str());
  Layout layout(environment.context, text);
  return layout.tokens.size() == 2 && layout.tokens[0].isWord(word) &&
         !llvm::is_contained({"_", "Self", "self"}, word);
}

std::string describePlace(StringRef path, Range range) {
  return llvm::formatv("{0}:{1}", llvm::sys::path::filename(path), range.start.line + 1);
}

} // namespace

llvm::Expected<json::Value> references(Environment &environment, const Cursor &cursor,
                                       bool withDeclarations) {
  llvm::Expected<std::optional<Target>> target = targetAt(environment, cursor);
  if (!target)
    return target.takeError();
  json::Array locations;
  if (!*target)
    return locations;
  llvm::Expected<Results> results = searchFiles(environment, cursor, **target, {});
  if (!results)
    return results.takeError();
  for (const auto &[path, findings] : results->files)
    for (const Use &use : findings.uses)
      if (results->keys.contains(use.key) && (withDeclarations || !use.isDeclaration))
        locations.push_back(
            json::Object{{"uri", environment.workspace.uriOf(path)}, {"range", use.range}});
  return locations;
}

llvm::Expected<json::Value> prepareRename(Environment &environment, const Cursor &cursor) {
  llvm::Expected<Target> target = renamableAt(environment, cursor);
  if (!target)
    return target.takeError();
  return json::Object{{"range", target->range}, {"placeholder", target->spelling}};
}

llvm::Expected<json::Value> rename(Environment &environment, const Cursor &cursor,
                                   StringRef newName) {
  llvm::Expected<Target> target = renamableAt(environment, cursor);
  if (!target)
    return target.takeError();
  if (!isName(environment, newName))
    return createStringError("'" + newName + "' is not a valid name");
  json::Object changes;
  if (newName == target->spelling)
    return json::Object{{"changes", std::move(changes)}};
  llvm::Expected<Results> results = searchFiles(environment, cursor, *target, newName);
  if (!results)
    return results.takeError();
  for (StringRef key : results->keys.keys())
    if (key != target->key && isInLibrary(environment.workspace, key))
      return createStringError("a trait of a precompiled package requires the name '" +
                               target->name + "'");
  for (const auto &[path, findings] : results->files) {
    if (!findings.strays.empty())
      return createStringError("cannot tell whether '" + target->spelling + "' at " +
                               describePlace(path, findings.strays[0]) + " is the same symbol");
    json::Array edits;
    for (const Use &use : findings.uses) {
      if (!results->keys.contains(use.key) || !use.isSpeltAlike)
        continue;
      if (use.clashes)
        return createStringError("'" + newName + "' already has a meaning at " +
                                 describePlace(path, use.range));
      edits.push_back(llvm::lsp::TextEdit{use.range, newName.str()});
    }
    if (edits.empty())
      continue;
    if (!findings.doubts.empty())
      return createStringError("an error hides what '" + target->spelling + "' means at " +
                               describePlace(path, findings.doubts[0]) + "; mend it first");
    changes[environment.workspace.uriOf(path)] = std::move(edits);
  }
  return json::Object{{"changes", std::move(changes)}};
}

} // namespace fervor::lsp
