// Finds a file's tokens by position, and the extent of the expressions around them.
#pragma once

#include "support/LLVM.h"
#include "tools/common/ParsedText.h"
#include "tools/fix/Edits.h"

namespace fervor::fix {

using syntax::Role;
using syntax::Tok;

class Tokens {
public:
  explicit Tokens(const tools::ParsedText &parsed);

  const syntax::Token &operator[](size_t index) const { return parsed.token(index); }
  size_t size() const { return parsed.outline.tokens.size(); }
  syntax::Block module() const { return parsed.module; }
  Role role(size_t index) const { return parsed.outline.roles[index]; }
  StringRef spelling(size_t index) const { return parsed.spelling(index); }
  /// From the start of `first` to the end of `last`.
  StringRef text(size_t first, size_t last) const;
  size_t offsetOf(Location location) const;
  size_t indexOf(Location location) const;
  size_t partner(size_t bracket) const { return partners[bracket]; }

  /// The first token of the statement, or of the header, that holds `index`.
  size_t statementOf(size_t index) const;
  size_t nextStatement(size_t index) const;
  /// Whether the name is looked up in scope, and so is neither a member nor a keyword argument.
  bool isVariable(size_t index) const;
  /// The first token of the left operand, and the last of the right, of the `+` or `-` at `index`.
  std::pair<size_t, size_t> operandsOfSum(size_t index) const;
  /// Whether a trailer could follow these tokens without parentheses around them.
  bool isPrimary(size_t first, size_t last) const;

  Edit replace(size_t first, size_t last, const Twine &replacement) const;
  Edit insertBefore(size_t index, const Twine &text) const;
  Edit insertAfter(size_t index, const Twine &text) const;

private:
  bool staysInProduct(size_t index) const;

  const tools::ParsedText &parsed;
  std::vector<size_t> lineStarts, partners;
};

} // namespace fervor::fix
