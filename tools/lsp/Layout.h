// The statements and declarations of a text, found from its tokens alone, so even if it does not
// parse.
#pragma once

#include "compiler/syntax/Token.h"
#include "tools/lsp/Text.h"
#include "llvm/Support/Allocator.h"

namespace fervor::lsp {

using syntax::Tok;
using syntax::Token;

/// A line and those that its brackets join to it, as the tokens from `first` up to `end`.
struct Line {
  size_t first, end;
  /// If not, `end` is a guess.
  bool closesBrackets;
};

/// Its numbers are those of tokens.
struct Declaration {
  enum class Kind : uint8_t { Function, Struct, Trait, Extension, Alias, Field };

  Kind kind;
  /// The first of its decorators, or else its keyword.
  size_t first;
  size_t name;
  /// The colon before the body; or the end of the line, if there is no such colon.
  size_t headerEnd;
  size_t end;
  StringRef docstring;
  std::vector<Declaration> members;
};

class Layout {
public:
  /// `text` must outlive this.
  Layout(MLIRContext &context, const Text &text);

  ArrayRef<Token> between(size_t first, size_t end) const {
    return ArrayRef(tokens).slice(first, end - first);
  }
  /// The first token that begins at `offset` or later.
  size_t tokenFrom(size_t offset) const;
  size_t tokenFrom(syntax::Position position) const {
    return tokenFrom(text.offsetOf(position.line, position.column));
  }
  /// The name that holds `offset`, or else ends there.
  const Token *nameAt(size_t offset) const;
  /// The last line that begins at the token or before it.
  const Line *lineOf(size_t token) const;
  /// The declarations that hold a token, the outermost first.
  SmallVector<const Declaration *> around(size_t token) const;
  /// Null unless the token is the name of a declaration.
  const Declaration *declaredAt(size_t token) const;
  /// The brackets that are open before a token, the outermost first.
  SmallVector<size_t> openBrackets(size_t token) const;
  /// The tokens on one line, without comments.
  std::string spell(size_t first, size_t end) const;
  Range rangeOf(size_t first, size_t end) const {
    return text.rangeOf(tokens[first].begin, tokens[end - 1].end);
  }

  const Text &text;
  /// The last is `End`.
  std::vector<Token> tokens;
  std::vector<Line> lines;
  std::vector<Declaration> declarations;

private:
  Line readLine(size_t first) const;
  std::optional<Declaration::Kind> kindOf(const Line &line, bool holdsFields) const;
  size_t findHeaderEnd(ArrayRef<Line> own) const;
  void collect(ArrayRef<Line> block, bool holdsFields, std::vector<Declaration> &found,
               unsigned depth) const;

  llvm::BumpPtrAllocator arena;
};

bool mentions(ArrayRef<Token> tokens, StringRef name);
bool endsOperand(const Token &token);

} // namespace fervor::lsp
