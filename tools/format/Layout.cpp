#include "tools/format/Layout.h"

#include "tools/format/Comments.h"
#include "tools/format/Literals.h"
#include "tools/format/Page.h"
#include "tools/format/Split.h"
#include "tools/format/Statement.h"

namespace fervor::format {
namespace {

class Layout {
public:
  Layout(const tools::ParsedText &parsed, size_t lineLength)
      : parsed(parsed), tokens(parsed.outline.tokens), lineLength(lineLength) {}

  std::string run() {
    size_t first = 0;
    while (true) {
      unsigned blankLines = addComments(first);
      if (tokens[first].kind == Tok::End)
        return page.text();
      size_t end = parsed.nextStatement(first);
      while (tokens[end].indent == 0)
        end = parsed.nextStatement(end);
      addWrittenLine(first, end, blankLines);
      first = end;
    }
  }

private:
  size_t depth() const { return columns.size() - 1; }

  void leaveBlocksRightOf(size_t column) {
    while (columns.back() > column)
      columns.pop_back();
    if (offDepth && depth() < *offDepth)
      offDepth.reset();
  }

  /// Adds the comment lines before a statement, and enters its block. Returns the blank lines
  /// after them. A comment stays in a block that ends if it is indented as far as that block.
  unsigned addComments(size_t token) {
    size_t column = tokens[token].indent;
    if (column > columns.back())
      columns.push_back(column);
    Gap gap(parsed, token);
    for (const Comment &comment : gap.comments) {
      if (comment.isTrailing())
        continue;
      leaveBlocksRightOf(std::max(column, comment.indentation->size() + 1));
      bool isOff = offDepth.has_value();
      std::string text = isOff ? comment.text.str() : normalizeComment(comment.text);
      page.add({.kind = Entry::Kind::Comment,
                .depth = depth(),
                .blankLinesBefore = comment.blankLinesBefore,
                .keepsBlankLines = isOff,
                .text = std::string(depth() * indentWidth, ' ') + text + '\n'});
      if (comment.directs("on"))
        offDepth.reset();
      else if (comment.directs("off") && !isOff)
        offDepth = depth();
    }
    leaveBlocksRightOf(column);
    return gap.blankLines;
  }

  /// Adds a statement with those that follow it on its line, after a colon or a semicolon.
  void addWrittenLine(size_t first, size_t end, unsigned blankLines) {
    SmallVector<Entry, 1> entries;
    bool keepsLayout = offDepth || asksToBeKept(first, end);
    for (size_t start = first, level = depth(); start != end && !keepsLayout;) {
      size_t next = parsed.nextStatement(start);
      Entry &entry = entries.emplace_back(describe(start, next, level));
      keepsLayout = !formatStatement(start, next, entry);
      level += entry.opensBlock;
      start = next;
    }
    if (keepsLayout) {
      entries = {describe(first, end, depth())};
      entries.front().keepsBlankLines = offDepth.has_value();
      entries.front().text = asWritten(first, end);
    }
    entries.front().blankLinesBefore = blankLines;
    for (Entry &entry : entries)
      page.add(std::move(entry));
  }

  bool asksToBeKept(size_t first, size_t end) const {
    for (size_t index = first + 1; index <= end; ++index)
      for (const Comment &comment : Gap(parsed, index).comments)
        if ((index < end || comment.isTrailing()) &&
            (comment.directs("skip") || comment.directs("off")))
          return true;
    return false;
  }

  Entry describe(size_t first, size_t end, size_t level) const {
    using enum Entry::Kind;
    const syntax::Token &token = tokens[first];
    Entry entry{.depth = level, .opensBlock = tokens[end - 1].kind == Tok::Colon};
    if (token.kind == Tok::At)
      entry.kind = Decorator;
    else if (token.kind == Tok::Def)
      entry.kind = Function;
    else if (token.kind == Tok::Struct || token.kind == Tok::Trait || token.isWord("__extension"))
      entry.kind = Type;
    else if (token.kind == Tok::Import || token.kind == Tok::From)
      entry.kind = Import;
    else if (token.kind == Tok::String && end == first + 1 && first > 0 &&
             tokens[first - 1].kind == Tok::Colon)
      entry.kind = Docstring;
    return entry;
  }

  bool formatStatement(size_t first, size_t end, Entry &entry) {
    std::optional<std::vector<Leaf>> leaves = readStatement(parsed, first, end, saver);
    if (!leaves)
      return false;
    if (entry.kind == Entry::Kind::Docstring)
      leaves->front().text = saver.save(
          normalizeDocstring(parsed.spelling(first), entry.depth * indentWidth, lineLength));
    Lines lines;
    splitLine({std::move(*leaves), entry.depth}, lineLength, saver, lines);
    for (const Line &line : lines)
      line.print(entry.text);
    return true;
  }

  /// Only the indentation changes, by the same amount on each line that is not inside a string.
  std::string asWritten(size_t first, size_t end) const {
    std::string newIndentation(depth() * indentWidth, ' '), text = newIndentation;
    StringRef oldIndentation =
        parsed.text.take_front(tokens[first].begin).take_back(tokens[first].indent - 1);
    for (size_t index = first; index < end; ++index) {
      text += parsed.spelling(index);
      auto [rest, below] =
          parsed.text.slice(tokens[index].end, tokens[index + 1].begin).split('\n');
      if (index + 1 == end)
        return text + rest.rtrim().str() + '\n';
      text += rest;
      if (rest.end() == parsed.text.begin() + tokens[index + 1].begin)
        continue;
      for (StringRef line : llvm::split(below, '\n')) {
        bool isBlank = line.empty() && line.end() != parsed.text.begin() + tokens[index + 1].begin;
        text += !isBlank && line.consume_front(oldIndentation) ? '\n' + newIndentation : "\n";
        text += line;
      }
    }
    return text;
  }

  const tools::ParsedText &parsed;
  ArrayRef<syntax::Token> tokens;
  size_t lineLength;
  llvm::BumpPtrAllocator arena;
  llvm::StringSaver saver{arena};
  Page page;
  /// Where each open block was written, outermost first.
  SmallVector<size_t> columns{1};
  /// The depth of the `# fmt: off` in force, which ends with its block.
  std::optional<size_t> offDepth;
};

} // namespace

std::string layOut(const tools::ParsedText &parsed, size_t lineLength) {
  std::string text = Layout(parsed, lineLength).run();
  return text.empty() && parsed.text.contains('\n') ? "\n" : text;
}

} // namespace fervor::format
