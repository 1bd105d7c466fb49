#include "tools/format/LongStrings.h"

#include "tools/format/Literals.h"

namespace fervor::format {
namespace {

/// With its quotes.
constexpr size_t shortestPiece = 6;

bool isDivisible(const Leaf &leaf) {
  return leaf.kind == Tok::String && !StringParts(leaf.text).isTriple();
}

/// Whether the digits that start `next` would become part of an octal escape that ends `body`.
bool extendsEscape(StringRef body, StringRef next) {
  return !next.empty() && llvm::isDigit(next.front()) && body.take_back(3).contains('\\');
}

std::optional<Leaf> joined(ArrayRef<Leaf> pieces, llvm::StringSaver &saver) {
  StringParts first(pieces.front().text);
  Leaf result = pieces.front();
  std::string body;
  for (const Leaf &piece : pieces) {
    StringParts string(piece.text);
    if (string.isTriple() || string.isRaw() || string.prefix != first.prefix ||
        piece.isMultiline() || (&piece != &pieces.back() && !piece.comment.empty()))
      return std::nullopt;
    std::optional<std::string> text = requote(string, first.quote.front());
    if (!text || extendsEscape(body, *text))
      return std::nullopt;
    body += *text;
  }
  result.text = saver.save(normalizeString(first.with(body)));
  result.comment = pieces.back().comment;
  SmallVector<uint32_t> breaks;
  char quote = StringParts(result.text).quote.front();
  for (const Leaf &piece : pieces) {
    std::optional<std::string> text = requote(StringParts(piece.text), quote);
    if (!text)
      return std::nullopt;
    breaks.push_back((breaks.empty() ? 0 : breaks.back()) + text->size());
  }
  result.writtenBreaks = ArrayRef(breaks).copy(saver.getAllocator());
  return result;
}

/// The index after the string at `index` and the method call or the `%` that it may lead.
size_t afterTrailers(ArrayRef<Leaf> leaves, const Brackets &brackets, size_t index) {
  auto isAt = [&](size_t at, Tok kind) { return at < leaves.size() && leaves[at].kind == kind; };
  ++index;
  while (isAt(index, Tok::Dot) && isAt(index + 1, Tok::Name)) {
    index += 2;
    if (isAt(index, Tok::LeftParen))
      index = std::min(brackets.partner(index), leaves.size() - 1) + 1;
  }
  return index;
}

void dropParentheses(std::vector<Leaf> &leaves) {
  Brackets brackets(leaves);
  llvm::BitVector dropped(leaves.size());
  for (size_t index = 1; index + 2 < leaves.size(); ++index) {
    const Leaf &before = leaves[index - 1], &open = leaves[index];
    if (open.kind != Tok::LeftParen || open.role != Role::Plain || open.isOptional() ||
        leaves[index + 1].kind != Tok::String || !open.comment.empty() ||
        before.kind == Tok::Colon || llvm::isAlpha(before.text.empty() ? ' ' : before.text.front()))
      continue;
    size_t close = brackets.partner(index);
    if (afterTrailers(leaves, brackets, index + 1) == close && leaves[close].comment.empty() &&
        (close + 1 == leaves.size() || leaves[close + 1].role != Role::Trailer))
      dropped.set(index).set(close);
  }
  llvm::erase_if(leaves, [&](const Leaf &leaf) { return dropped[&leaf - leaves.data()]; });
}

/// Whether the string at `index` would be too long even with the rest of the line broken up.
bool overflows(const Line &line, size_t index, size_t lineLength) {
  ArrayRef<Leaf> before = ArrayRef(line.leaves).take_front(index);
  ArrayRef<Leaf> after = ArrayRef(line.leaves).drop_front(index + 1);
  const Leaf &string = line.leaves[index];
  size_t width = line.depth * indentWidth + string.width() - string.spaceBefore;
  if (before.size() >= 2 && before.back().isOptional())
    before = before.drop_back();
  if (!before.empty() && before.back().kind == Tok::Comma) {
    width += StringRef("), ").size();
  } else if (!before.empty() && !before.back().opens()) {
    ++width;
    for (const Leaf &leaf : llvm::reverse(before)) {
      width += widthOf(leaf.text) + (leaf.spaceBefore && &leaf != before.data());
      if (leaf.closes())
        break;
    }
  }
  if (after.size() >= 2 && after.front().isOptional())
    after = after.drop_front();
  if (!after.empty() && after.front().kind == Tok::Comma)
    ++width;
  else if (after.size() >= 2 && after.front().kind == Tok::Dot)
    width += 1 + widthOf(after[1].text) + (after.size() > 2 && after[2].kind == Tok::LeftParen);
  return width > lineLength;
}

/// Whether nothing but its trailers, an optional parenthesis and a comma follows the string.
bool endsLine(const Line &line, size_t index) {
  if (index >= line.leaves.size() || !isDivisible(line.leaves[index]))
    return false;
  ArrayRef<Leaf> rest =
      ArrayRef(line.leaves).drop_front(afterTrailers(line.leaves, Brackets(line.leaves), index));
  if (!rest.empty() && rest.front().isOptional())
    rest = rest.drop_front();
  return rest.empty() || (rest.size() == 1 && rest.front().kind == Tok::Comma);
}

/// Divides a string's body before spaces, into pieces of at most `room` code points where it can.
/// Fails to if what is left needs dividing and has no place for it.
bool findBreaks(const StringParts &string, int64_t room, int64_t lastRoom,
                SmallVectorImpl<uint32_t> &breaks) {
  struct Place {
    uint32_t offset;
    int64_t column;
  };
  SmallVector<Place> places;
  int64_t total = 0;
  for (uint32_t offset = 0; offset < string.body.size();) {
    if (string.body[offset] == ' ')
      places.push_back({offset, total});
    size_t length = unitLength(string.body.substr(offset), string.interpolates());
    total += widthOf(string.body.substr(offset, length));
    offset += length;
  }
  int64_t opening = string.prefix.size() + 1, start = 0;
  const Place *next = places.begin();
  while (total - start > lastRoom) {
    const Place *chosen = nullptr;
    for (; next != places.end() && (!chosen || next->column - start <= room); ++next)
      if (next->column - start + opening >= int64_t(shortestPiece) &&
          total - next->column + 1 >= int64_t(shortestPiece))
        chosen = next;
    if (!chosen)
      return false;
    breaks.push_back(chosen->offset);
    start = chosen->column;
    next = chosen + 1;
  }
  return true;
}

/// The index of the string that `encloseString` moves, if the line has such a form.
std::optional<size_t> findValueString(const Line &line) {
  ArrayRef<Leaf> leaves = line.leaves;
  if (leaves.front().isListItem)
    return 0;
  Brackets brackets(leaves);
  bool asserts =
      llvm::any_of(leaves.take_front(2), [](auto &it) { return it.kind == Tok::Assert; });
  for (auto [index, leaf] : llvm::enumerate(leaves.drop_back())) {
    bool assigns = leaf.kind == Tok::Equal || leaf.text == "+=";
    bool leadsValue = (assigns && !line.isTail && !line.startsWith(Tok::Def) &&
                       (!line.insideBrackets || leaf.role == Role::KeywordEquals)) ||
                      leaf.kind == Tok::Return || (asserts && leaf.kind == Tok::Comma) ||
                      (line.insideBrackets && leaf.kind == Tok::Colon && leaf.role == Role::Plain);
    size_t value = index + 1 + leaves[index + 1].isOptional();
    if (leadsValue && brackets.isOutermost(index) && endsLine(line, value))
      return value;
  }
  return std::nullopt;
}

} // namespace

void joinStrings(std::vector<Leaf> &leaves, llvm::StringSaver &saver) {
  std::vector<Leaf> result;
  for (ArrayRef<Leaf> rest = leaves; !rest.empty();) {
    ArrayRef<Leaf> run = rest.take_while([](const Leaf &leaf) { return leaf.kind == Tok::String; });
    if (run.empty())
      run = rest.take_front();
    rest = rest.drop_front(run.size());
    std::optional<Leaf> whole;
    if (run.size() > 1 && run.size() < leaves.size())
      whole = joined(run, saver);
    llvm::append_range(result, whole ? ArrayRef(*whole) : run);
  }
  leaves = std::move(result);
  dropParentheses(leaves);
}

std::optional<Lines> splitString(const Line &line, size_t lineLength, llvm::StringSaver &saver) {
  ArrayRef<Leaf> leaves = line.leaves;
  Priority leading =
      leaves.front().role == Role::Infix ? leaves.front().breakBefore : Priority::None;
  size_t index = leading != Priority::None && leading != Priority::Logic;
  index += index == 1 && leaves.size() > 1 && leaves[1].kind == Tok::In;
  if (!line.insideBrackets || !endsLine(line, index) || leaves[index].isListItem ||
      leaves[index].isMultiline() || !overflows(line, index, lineLength))
    return std::nullopt;

  StringParts string(leaves[index].text);
  ArrayRef<Leaf> before = leaves.take_front(index), after = leaves.drop_front(index + 1);
  int64_t room = int64_t(lineLength - line.depth * indentWidth - string.prefix.size() - 2);
  ArrayRef<uint32_t> written = leaves[index].writtenBreaks;
  bool writtenFit = !written.empty();
  for (auto [number, end] : llvm::enumerate(written))
    writtenFit &=
        int64_t(widthOf(string.body.slice(number ? written[number - 1] : 0, end))) <= room;
  for (const Leaf &leaf : before)
    room -= int64_t(leaf.text.size() + 1);
  bool endsWithComma = !after.empty() && after.front().kind == Tok::Comma;
  SmallVector<uint32_t> breaks;
  if (writtenFit || (!findBreaks(string, room, room - endsWithComma, breaks) && !written.empty()))
    breaks.assign(written.begin(), written.end() - 1);
  if (breaks.empty())
    return std::nullopt;
  breaks.push_back(string.body.size());

  Lines lines;
  uint32_t start = 0;
  for (uint32_t end : breaks) {
    Line &piece = lines.emplace_back(Line{.depth = line.depth, .insideBrackets = true});
    if (lines.size() == 1)
      llvm::append_range(piece.leaves, before);
    StringRef body = string.body.slice(std::exchange(start, end), end);
    piece.leaves.push_back({.kind = Tok::String,
                            .text = saver.save(normalizeString(string.with(body))),
                            .spaceBefore = true});
  }
  lines.back().leaves.back().comment = leaves[index].comment;
  llvm::append_range(lines.back().leaves, after);
  return lines;
}

std::optional<Lines> encloseString(const Line &line, size_t lineLength) {
  std::optional<size_t> index = findValueString(line);
  if (!index || !endsLine(line, *index) || !overflows(line, *index, lineLength))
    return std::nullopt;
  const Leaf &string = line.leaves[*index];
  if (!string.text.contains(' ') && string.writtenBreaks.empty() &&
      (line.depth + 1) * indentWidth + widthOf(string.text) > lineLength)
    return std::nullopt;

  auto first = line.leaves.begin() + *index;
  auto end = line.leaves.begin() + afterTrailers(line.leaves, Brackets(line.leaves), *index);
  Line head{{line.leaves.begin(), first}, line.depth};
  Line body{{first, end}, line.depth + 1, /*insideBrackets=*/true};
  Line tail{{end, line.leaves.end()}, line.depth};
  body.leaves.front().isListItem = false;
  if (head.leaves.empty() || !head.leaves.back().isOptional()) {
    head.leaves.push_back(Leaf::of(Tok::LeftParen, string.spaceBefore));
    tail.leaves.insert(tail.leaves.begin(), Leaf::of(Tok::RightParen));
  }
  head.leaves.back().text = "(";
  tail.leaves.front().text = ")";
  return Lines{head, body, tail};
}

} // namespace fervor::format
