#include "tools/format/Page.h"

namespace fervor::format {

using enum Entry::Kind;

static unsigned separation(size_t depth) { return depth == 0 ? 2 : 1; }

void Page::add(Entry entry) {
  unsigned blankLines = entries.empty() ? 0 : blankLinesBefore(entry);
  if (!entry.keepsBlankLines)
    entry.blankLinesBefore = blankLines;
  if (entry.kind == Function || entry.kind == Type)
    definitions.push_back(entry.depth);
  if (entry.kind == Comment &&
      (blankLines > 0 || entries.empty() || entries.back().kind != Comment))
    leadingComment = entries.size();
  entries.push_back(std::move(entry));
}

unsigned Page::blankLinesBefore(const Entry &entry) {
  const Entry &previous = entries.back();
  unsigned count = std::min(entry.blankLinesBefore, separation(entry.depth));
  for (; !definitions.empty() && definitions.back() >= entry.depth; definitions.pop_back())
    count = separation(entry.depth);
  if (entry.kind == Decorator || entry.kind == Function || entry.kind == Type)
    return blankLinesBeforeDefinition(entry, count);
  if (previous.opensBlock || previous.kind == Decorator)
    return 0;
  bool endsImports =
      previous.kind == Import && entry.kind != Import && previous.depth == entry.depth;
  bool followsTypeDocstring =
      previous.kind == Docstring && entries.size() >= 2 && entries.end()[-2].kind == Type;
  return std::max<unsigned>(count, endsImports || followsTypeDocstring);
}

unsigned Page::blankLinesBeforeDefinition(const Entry &entry, unsigned written) {
  const Entry &previous = entries.back();
  if (previous.kind == Decorator ||
      (previous.depth < entry.depth && (previous.kind == Function || previous.kind == Type)))
    return 0;
  if (previous.kind != Comment || previous.depth != entry.depth || written > 0)
    return separation(entry.depth);
  // The comments above a definition belong to it, so the blank lines go before them.
  if (Entry &comment = entries[leadingComment]; leadingComment > 0 && !comment.keepsBlankLines) {
    const Entry &above = entries[leadingComment - 1];
    if (!above.opensBlock && above.kind != Decorator)
      comment.blankLinesBefore = separation(entry.depth);
  }
  return 0;
}

std::string Page::text() const {
  std::string text;
  for (const Entry &entry : entries)
    text.append(entry.blankLinesBefore, '\n').append(entry.text);
  return text;
}

} // namespace fervor::format
