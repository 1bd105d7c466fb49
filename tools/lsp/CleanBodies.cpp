#include "tools/lsp/CleanBodies.h"

#include "llvm/Support/xxhash.h"

namespace fervor::lsp {

using Kind = Declaration::Kind;

/// It stands for every function of the file.
constexpr StringRef allFunctions = "__functions_in_module";

static json::Object toObject(const std::map<std::string, uint64_t> &hashes) {
  json::Object object;
  for (const auto &[name, hash] : hashes)
    object[validText(name)] = hash;
  return object;
}

json::Value toJSON(const CheckRecord &record) {
  return json::Object{{"surroundings", record.surroundings},
                      {"interfaces", toObject(record.interfaces)},
                      {"cleanBodies", record.cleanBodies},
                      {"imports", toObject(record.imports)},
                      {"warnings", record.warnings}};
}

bool fromJSON(const json::Value &value, CheckRecord &record, json::Path path) {
  json::ObjectMapper mapper(value, path);
  return mapper && mapper.map("surroundings", record.surroundings) &&
         mapper.map("interfaces", record.interfaces) &&
         mapper.map("cleanBodies", record.cleanBodies) && mapper.map("imports", record.imports) &&
         mapper.map("warnings", record.warnings);
}

/// Comments and blank lines do not count. The top bit stays clear, for the keys of a `DenseSet`.
static uint64_t extendHash(uint64_t hash, ArrayRef<Token> tokens) {
  for (const Token &token : tokens)
    hash = llvm::hash_combine(hash, token.kind, token.indent, token.backticked,
                              llvm::xxh3_64bits(token.text));
  return hash >> 1;
}

CleanBodies::CleanBodies(const Layout &layout, const CheckRecord &earlier,
                         ArrayRef<std::string> importedTexts)
    : layout(layout) {
  size_t next = 0;
  for (const Declaration &declaration : layout.declarations) {
    if (next < declaration.first)
      record.surroundings =
          extendHash(record.surroundings, layout.between(next, declaration.first));
    uint64_t &hash = declaration.kind == Kind::Extension
                         ? record.surroundings
                         : record.interfaces[layout.tokens[declaration.name].text.str()];
    for (ArrayRef<Token> part : interfaceOf(declaration))
      hash = extendHash(hash, part);
    next = declaration.end;
  }
  record.surroundings = extendHash(record.surroundings, layout.between(next, layout.tokens.size()));
  if (earlier.cleanBodies.empty() || record.surroundings != earlier.surroundings)
    return;

  findAffected(earlier);
  // An imported module may import this one in turn, and hand a name back under another.
  for (StringRef text : importedTexts)
    if (llvm::any_of(affected.keys(), [&](StringRef name) { return text.contains(name); }))
      return;
  for (const Declaration &declaration : layout.declarations)
    if (declaration.kind == Kind::Extension && !affected.empty())
      return;
  if (!affected.empty())
    affected.insert(allFunctions);
  wereClean.insert_range(earlier.cleanBodies);
}

/// The body of a `builtin` function is evaluated in its callers.
bool CleanBodies::hidesBody(const Declaration &declaration) const {
  return declaration.kind == Kind::Function &&
         llvm::none_of(layout.between(declaration.first, declaration.name),
                       [](const Token &token) { return token.text == "builtin"; });
}

SmallVector<ArrayRef<Token>> CleanBodies::interfaceOf(const Declaration &declaration) const {
  if (hidesBody(declaration))
    return {layout.between(declaration.first, declaration.headerEnd)};
  SmallVector<ArrayRef<Token>> parts;
  size_t next = declaration.first;
  // In a trait, the body tells a requirement from a default.
  if (declaration.kind == Kind::Struct || declaration.kind == Kind::Extension)
    for (const Declaration &member : declaration.members)
      if (hidesBody(member)) {
        parts.push_back(layout.between(next, member.headerEnd));
        next = member.end;
      }
  parts.push_back(layout.between(next, declaration.end));
  return parts;
}

void CleanBodies::findAffected(const CheckRecord &earlier) {
  std::vector<std::pair<std::string, uint64_t>> changed;
  std::ranges::set_symmetric_difference(record.interfaces, earlier.interfaces,
                                        std::back_inserter(changed));
  if (changed.empty())
    return;
  llvm::StringMap<SmallVector<StringRef>> users;
  for (const Declaration &declaration : layout.declarations)
    for (ArrayRef<Token> part : interfaceOf(declaration))
      for (const Token &token : part)
        if (token.kind == Tok::Name)
          users[token.text].push_back(layout.tokens[declaration.name].text);
  SmallVector<StringRef> pending = users.lookup(allFunctions);
  llvm::append_range(pending, llvm::make_first_range(changed));
  while (!pending.empty())
    if (StringRef name = pending.pop_back_val(); affected.insert(name).second)
      llvm::append_range(pending, users.lookup(name));
}

const Declaration &CleanBodies::outermost(const Declaration &function) const {
  return *layout.around(function.name).front();
}

uint64_t CleanBodies::keyOf(const Declaration &function) const {
  return extendHash(extendHash(0, layout.tokens[outermost(function).name]),
                    layout.between(function.first, function.end));
}

bool CleanBodies::isStillClean(const Declaration &function) const {
  if (!wereClean.contains(keyOf(function)))
    return false;
  auto isAffected = [&](const Token &token) {
    return token.kind == Tok::Name && affected.contains(token.text);
  };
  return affected.empty() ||
         (!isAffected(layout.tokens[outermost(function).name]) &&
          llvm::none_of(layout.between(function.first, function.end), isAffected));
}

void CleanBodies::markClean(const Declaration &function) {
  record.cleanBodies.push_back(keyOf(function));
}

} // namespace fervor::lsp
