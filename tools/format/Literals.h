// The standard spelling of numbers, strings, docstrings and comments.
#pragma once

#include "support/LLVM.h"

namespace fervor::format {

/// The three parts of a string literal as it is written.
struct StringParts {
  explicit StringParts(StringRef literal);

  bool isRaw() const { return prefix.contains_insensitive('r'); }
  bool interpolates() const { return prefix.contains_insensitive('t'); }
  bool isTriple() const { return quote.size() == 3; }
  std::string with(StringRef newBody) const { return (prefix + quote + newBody + quote).str(); }

  StringRef prefix, quote, body;
};

/// The length of what starts `body` and cannot be divided: an escape, an interpolation, a doubled
/// brace or a byte.
size_t unitLength(StringRef body, bool interpolates);
/// The body of a string that is not raw, for between `quote`s, with only the escapes that those
/// need. Nothing if an interpolation holds that quote.
std::optional<std::string> requote(const StringParts &string, char quote);

std::string normalizeNumber(StringRef literal);
/// Prefers double quotes, unless they need more escapes.
std::string normalizeString(StringRef literal);
std::string normalizeDocstring(StringRef literal, size_t indentation, size_t lineLength);
std::string normalizeComment(StringRef comment);

} // namespace fervor::format
