// Runs the front end on one file's text, to find its older spellings and to try rewritings.
#pragma once

#include "compiler/syntax/LegacyCollector.h"
#include "tools/common/ModulePlace.h"

namespace fervor::fix {

struct Findings {
  /// Those in the file itself, once each.
  std::vector<syntax::OlderSpelling> spellings;
  /// In the file or in what it imports, as `FILE:LINE:COLUMN: MESSAGE`.
  std::vector<std::string> errors;
};

class FileChecker {
public:
  /// A file below a folder with an `__init__.mojo` is checked as a module of that package.
  FileChecker(MLIRContext &context, StringRef path, std::vector<std::string> searchPaths)
      : context(context), place(path), searchPaths(place.searchPaths(std::move(searchPaths))) {}

  /// Takes `text` for the file's content.
  Findings check(StringRef text) const;

private:
  MLIRContext &context;
  tools::ModulePlace place;
  std::vector<std::string> searchPaths;
};

} // namespace fervor::fix
