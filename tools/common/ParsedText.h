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

  /// The token as it is written.
  StringRef spelling(size_t token) const {
    return text.slice(outline.tokens[token].begin, outline.tokens[token].end);
  }

  /// Without any byte-order mark.
  StringRef text;
  llvm::BumpPtrAllocator arena;
  syntax::Outline outline;
  syntax::Block module;
};

} // namespace fervor::tools
