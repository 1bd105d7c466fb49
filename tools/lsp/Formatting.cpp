// Gives the formatter's result as an edit.
#include "tools/format/Format.h"
#include "tools/lsp/Queries.h"

namespace fervor::lsp {

/// One edit, of whole lines, so that the editor keeps its marks in the rest.
static json::Value editBetween(const Text &before, const Text &after) {
  StringRef older = before.content(), newer = after.content();
  if (older == newer)
    return json::Array();
  size_t begin = std::ranges::mismatch(older, newer).in1 - older.begin();
  begin = older.take_front(begin).rfind('\n') + 1;
  older = older.drop_front(begin);
  newer = newer.drop_front(begin);
  size_t shared =
      std::ranges::mismatch(llvm::reverse(older), llvm::reverse(newer)).in1 - older.rbegin();
  size_t kept = older.take_back(shared).split('\n').second.size();
  return json::Array{
      llvm::lsp::TextEdit{before.rangeOf(older.drop_back(kept)), newer.drop_back(kept).str()}};
}

/// A file that does not parse is left as it is; its diagnostics say why.
json::Value formatDocument(const Text &text, unsigned lineLength) {
  auto formatted = llvm::expectedToOptional(format::formatSource(text.whole(), lineLength));
  return formatted ? editBetween(text, Text(std::move(*formatted))) : json::Array();
}

} // namespace fervor::lsp
