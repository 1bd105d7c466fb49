#include "tools/format/Line.h"

namespace fervor::format {

size_t widthOf(StringRef text) {
  return llvm::count_if(text.bytes(), [](uint8_t byte) { return (byte & 0xC0) != 0x80; });
}

Leaf Leaf::of(Tok kind, bool spaceBefore) {
  return {.kind = kind,
          .text = syntax::spelling(kind),
          .spaceBefore = spaceBefore,
          .breakAfter = kind == Tok::Comma ? Priority::Comma : Priority::None};
}

size_t Leaf::width() const {
  return spaceBefore + widthOf(text) + (comment.empty() ? 0 : 2 + widthOf(comment));
}

void addComment(Leaf &leaf, StringRef comment, llvm::StringSaver &saver) {
  if (!comment.empty())
    leaf.comment = leaf.comment.empty() ? comment : saver.save(leaf.comment + "  " + comment);
}

Brackets::Brackets(ArrayRef<Leaf> leaves)
    : leaves(leaves), partners(leaves.size(), none), outermost(leaves.size()) {
  SmallVector<size_t> open;
  for (auto [index, leaf] : llvm::enumerate(leaves)) {
    if (leaf.closes() && !open.empty()) {
      partners[index] = open.pop_back_val();
      partners[partners[index]] = index;
    }
    outermost[index] = open.empty();
    if (leaf.opens())
      open.push_back(index);
  }
}

Priority Brackets::breakAfter(size_t index) const {
  if (!outermost[index] || leaves[index].opens())
    return Priority::None;
  Priority next = index + 1 < leaves.size() ? leaves[index + 1].breakBefore : Priority::None;
  return std::max(leaves[index].breakAfter, next);
}

Priority Brackets::highestPriority(bool withLastComma) const {
  Priority highest = Priority::None;
  for (size_t index = 0; index + !withLastComma < leaves.size(); ++index)
    highest = std::max(highest, breakAfter(index));
  return highest;
}

size_t Brackets::countBreaks(Priority priority) const {
  return llvm::count_if(llvm::seq(leaves.size()),
                        [&](size_t index) { return breakAfter(index) == priority; });
}

bool Brackets::hasMagicComma(size_t closer) const {
  size_t opener = partners[closer];
  if (opener == none || opener > closer || leaves[closer - 1].kind != Tok::Comma)
    return false;
  const Leaf &bracket = leaves[opener];
  bool isTuple = bracket.kind == Tok::LeftParen && bracket.role == Role::Plain;
  if (!isTuple && (bracket.kind != Tok::LeftBracket || bracket.role != Role::Trailer))
    return true;
  // After a single item, this comma is syntax and not a wish.
  for (size_t index = opener + 1; index + 1 < closer; ++index) {
    if (leaves[index].kind == Tok::Comma)
      return true;
    if (leaves[index].opens())
      index = partners[index];
  }
  return leaves.front().kind == Tok::From;
}

bool Line::hasCommentLine() const {
  return llvm::any_of(leaves, [](const Leaf &leaf) { return leaf.isComment(); });
}

bool Line::hasMultilineString() const {
  return llvm::any_of(leaves, [](const Leaf &leaf) { return leaf.isMultiline(); });
}

bool Line::hasMagicComma() const {
  if (isTail)
    return false;
  Brackets brackets(leaves);
  return llvm::any_of(llvm::seq(leaves.size()),
                      [&](size_t index) { return brackets.hasMagicComma(index); });
}

bool Line::fits(size_t lineLength) const {
  size_t width = depth * indentWidth;
  for (const Leaf &leaf : leaves) {
    width += leaf.width() - (&leaf == leaves.data() && leaf.spaceBefore);
    if (width > lineLength || leaf.isComment() || leaf.isMultiline())
      return false;
  }
  return true;
}

void Line::print(std::string &out) const {
  std::string comments;
  bool started = false;
  auto finish = [&] {
    if (std::exchange(started, false))
      out += std::exchange(comments, "") + '\n';
  };
  for (const Leaf &leaf : leaves) {
    if (leaf.isComment())
      finish();
    if (!std::exchange(started, true))
      out.append(depth * indentWidth, ' ');
    else if (leaf.spaceBefore)
      out += ' ';
    out += leaf.text;
    if (!leaf.comment.empty())
      comments += ("  " + leaf.comment).str();
    if (leaf.isComment())
      finish();
  }
  finish();
}

} // namespace fervor::format
