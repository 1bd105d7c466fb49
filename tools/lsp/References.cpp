#include "tools/lsp/References.h"

#include "tools/lsp/Index.h"
#include "tools/lsp/Search.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Path.h"

namespace fervor::lsp {
namespace {

using llvm::createStringError;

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
    if (llvm::Error error =
            searchFile(environment, path, source, target, newName).moveInto(results.files[path]))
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
