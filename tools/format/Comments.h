// Finds the comments and blank lines, which the lexer passes over.
#pragma once

#include "tools/common/ParsedText.h"

namespace fervor::format {

struct Comment {
  StringRef text;
  /// What precedes it on its line, if only blanks do.
  std::optional<StringRef> indentation;
  unsigned blankLinesBefore = 0;

  bool isTrailing() const { return !indentation; }
  /// Whether this is `# fmt: WORD`.
  bool directs(StringRef word) const;
};

/// What lies between a token and the one before it.
struct Gap {
  Gap(const tools::ParsedText &parsed, size_t token);

  SmallVector<Comment, 1> comments;
  /// After the last comment.
  unsigned blankLines = 0;
};

} // namespace fervor::format
