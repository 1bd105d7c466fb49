// Divides a docstring into its summary, its description and its labelled sections.
#pragma once

#include "support/LLVM.h"
#include "llvm/ADT/StringMap.h"

namespace fervor::doc {

struct Docstring {
  explicit Docstring(StringRef text);

  /// The first paragraph, on one line.
  std::string summary;
  /// Markdown: all that is neither the summary nor one of the sections below.
  std::string description;
  llvm::StringMap<std::string> parameters, arguments;
  std::string returns, raises, constraints;
};

} // namespace fervor::doc
