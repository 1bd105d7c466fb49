// Parses one text on its own, for a tool that needs no imports.
#pragma once

#include "compiler/syntax/Outline.h"
#include "llvm/Support/Allocator.h"

namespace fervor::tools {

inline constexpr StringRef byteOrderMark = "\xEF\xBB\xBF";

struct ParsedText {
  /// Errors go to the handlers of `context`, under the name `path`. Older spellings pass in
  /// silence. `content` must outlive the result, which is null after an error.
  static std::unique_ptr<ParsedText> parse(MLIRContext &context, StringRef path, StringRef content);

  /// `End`, for any index past the last.
  const syntax::Token &token(size_t index) const {
    return outline.tokens[std::min(index, outline.tokens.size() - 1)];
  }
  /// The token as it is written.
  StringRef spelling(size_t index) const {
    return text.slice(token(index).begin, token(index).end);
  }
  /// The index of the first token that does not begin before `position`.
  size_t tokenAt(syntax::Position position) const;
  /// The index of the next token that starts a statement or a clause, or else of `End`.
  size_t nextStatement(size_t index) const;

  /// Without any byte-order mark.
  StringRef text;
  llvm::BumpPtrAllocator arena;
  syntax::Outline outline;
  syntax::Block module;
};

/// The tokens from `first` up to `end` on one line, without comments or the commas that only end a
/// line. `tokens` are all those of `text`.
std::string spellOnOneLine(StringRef text, ArrayRef<syntax::Token> tokens, size_t first,
                           size_t end);

} // namespace fervor::tools
