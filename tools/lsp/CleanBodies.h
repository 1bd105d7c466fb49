// Remembers which function bodies had no diagnostic, and tells which of them an edit cannot have
// changed. Those need no second check.
#pragma once

#include "tools/lsp/Layout.h"
#include "llvm/ADT/StringSet.h"

namespace fervor::lsp {

/// What one check of a file leaves for the next. Each number is a hash of tokens.
struct CheckRecord {
  /// Of the imports and the extensions, which may bear on any body.
  uint64_t surroundings = 0;
  /// For each top-level name, of what others can see of it.
  std::map<std::string, uint64_t> interfaces;
  std::vector<uint64_t> cleanBodies;
  /// For each other file that was read, of its text.
  std::map<std::string, uint64_t> imports;
  std::vector<std::string> warnings;
};
json::Value toJSON(const CheckRecord &record);
bool fromJSON(const json::Value &value, CheckRecord &record, json::Path path);

class CleanBodies {
public:
  /// `importedTexts` are those of `earlier.imports`, which must not have changed.
  CleanBodies(const Layout &layout, const CheckRecord &earlier,
              ArrayRef<std::string> importedTexts);

  bool isStillClean(const Declaration &function) const;
  void markClean(const Declaration &function);

  CheckRecord record;

private:
  const Declaration &outermost(const Declaration &function) const;
  uint64_t keyOf(const Declaration &function) const;
  SmallVector<ArrayRef<Token>> interfaceOf(const Declaration &declaration) const;
  bool hidesBody(const Declaration &declaration) const;
  void findAffected(const CheckRecord &earlier);

  const Layout &layout;
  DenseSet<uint64_t> wereClean;
  /// The top-level names whose meaning may have changed.
  llvm::StringSet<> affected;
};

} // namespace fervor::lsp
