// Finds the uses of a symbol in one file. Each function here runs a job.
#pragma once

#include "tools/lsp/Queries.h"

namespace fervor::lsp {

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

/// Nothing if the cursor is on no symbol.
llvm::Expected<std::optional<Target>> targetAt(Environment &environment, const Cursor &cursor);
/// `newName` is empty unless the target is being renamed.
llvm::Expected<Findings> searchFile(Environment &environment, StringRef path,
                                    const std::string &source, const Target &target,
                                    StringRef newName);

} // namespace fervor::lsp
