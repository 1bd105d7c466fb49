#include "tools/format/Split.h"

#include "tools/format/LongStrings.h"
#include "llvm/Support/SaveAndRestore.h"

namespace fervor::format {
namespace {

/// A line broken after an opening bracket and before its partner.
struct BracketSplit {
  Line head, body, tail;
  size_t opener;
  bool wasOptional;

  Lines lines() && {
    if (wasOptional) {
      head.leaves.back().text = "(";
      tail.leaves.front().text = ")";
    }
    return {std::move(head), std::move(body), std::move(tail)};
  }
};

void addTrailingComma(std::vector<Leaf> &leaves) {
  auto last =
      std::find_if(leaves.rbegin(), leaves.rend(), [](auto &it) { return !it.isComment(); });
  if (last != leaves.rend() && last->kind != Tok::Comma)
    leaves.insert(last.base(), Leaf::of(Tok::Comma));
}

BracketSplit splitAt(const Line &line, size_t opener, size_t closer) {
  auto start = line.leaves.begin();
  const Leaf &bracket = line.leaves[opener];
  BracketSplit split{.head = {{start, start + opener + 1}, line.depth},
                     .body = {{start + opener + 1, start + closer}, line.depth + 1, true},
                     .tail = {{start + closer, line.leaves.end()}, line.depth},
                     .opener = opener,
                     .wasOptional = bracket.isOptional()};
  split.tail.isTail = true;
  std::vector<Leaf> &body = split.body.leaves;
  bool isOnlyArgument = line.startsWith(Tok::Def) && bracket.kind == Tok::LeftParen &&
                        bracket.role == Role::Declaring &&
                        llvm::none_of(body, [](auto &leaf) { return leaf.kind == Tok::Comma; });
  if (isOnlyArgument || line.startsWith(Tok::From))
    addTrailingComma(body);
  split.body.explodes =
      Brackets(body).highestPriority(/*withLastComma=*/false) == Priority::Comma &&
      (body.back().kind == Tok::Comma || bracket.role == Role::Plain);
  return split;
}

/// Breaks at the last pair of brackets that holds something and closes before `end`, or before
/// `optionalEnd` if it is optional.
std::optional<BracketSplit> splitAtLastBrackets(const Line &line, const Brackets &brackets,
                                                size_t end, size_t optionalEnd) {
  for (size_t index = optionalEnd; index-- > 0;) {
    const Leaf &leaf = line.leaves[index];
    if (leaf.closes() && (index < end || leaf.isOptional()) &&
        brackets.partner(index) != Brackets::none && !line.leaves[index - 1].opens())
      return splitAt(line, brackets.partner(index), index);
  }
  return std::nullopt;
}

/// A signature breaks at its first list.
std::optional<Lines> splitAtFirstBrackets(const Line &line) {
  Brackets brackets(line.leaves);
  for (auto [index, leaf] : llvm::enumerate(line.leaves))
    if (size_t closer = brackets.partner(index);
        leaf.opens() && closer != Brackets::none && closer != index + 1)
      return splitAt(line, index, closer).lines();
  return std::nullopt;
}

/// Starts a new line after each leaf that `breaksAfter` accepts, and around comment lines.
Lines divide(const Line &line, const Brackets &brackets, function_ref<bool(size_t)> breaksAfter) {
  Lines lines;
  bool startsLine = true;
  for (auto [index, leaf] : llvm::enumerate(line.leaves)) {
    bool standsAlone = leaf.isComment() && brackets.isOutermost(index);
    if (startsLine || standsAlone)
      lines.push_back({.depth = line.depth, .insideBrackets = true});
    lines.back().leaves.push_back(leaf);
    startsLine = standsAlone || breaksAfter(index);
  }
  return lines;
}

std::optional<Lines> splitAtDelimiters(const Line &line) {
  Brackets brackets(line.leaves);
  Priority priority = brackets.highestPriority(/*withLastComma=*/false);
  if (priority == Priority::None ||
      (priority == Priority::Dot && brackets.countBreaks(priority) == 1))
    return std::nullopt;
  Lines lines =
      divide(line, brackets, [&](size_t index) { return brackets.breakAfter(index) == priority; });
  if (priority == Priority::Comma)
    addTrailingComma(lines.back().leaves);
  return lines;
}

std::optional<Lines> splitAtComments(const Line &line) {
  Lines lines = divide(line, Brackets(line.leaves), [](size_t) { return false; });
  return lines.size() > 1 ? std::optional(std::move(lines)) : std::nullopt;
}

class Splitter {
public:
  Splitter(size_t lineLength, llvm::StringSaver &saver) : lineLength(lineLength), saver(saver) {}

  void split(Line line, Lines &out) {
    std::optional<Lines> pieces;
    if (line.explodes || !line.fits(lineLength) || line.hasMagicComma()) {
      pieces = line.startsWith(Tok::Def) ? splitAtFirstBrackets(line) : splitInside(line);
      if (!pieces && splitFromRight(line, out))
        return;
    }
    if (!pieces)
      return out.push_back(std::move(line));
    for (Line &piece : *pieces)
      split(std::move(piece), out);
  }

private:
  std::optional<Lines> splitInside(const Line &line) {
    std::optional<Lines> pieces = splitString(line, lineLength, saver);
    if (!pieces && line.insideBrackets)
      pieces = splitAtDelimiters(line);
    if (!pieces && line.insideBrackets)
      pieces = splitAtComments(line);
    return pieces ? pieces : encloseString(line, lineLength);
  }

  /// If doing without optional parentheses leaves the first line too long, tries with them.
  bool splitFromRight(const Line &line, Lines &out) {
    std::optional<Lines> pieces = splitAtBestTrailer(line);
    if (!pieces)
      return false;
    auto countOptional = [](const Line &part) {
      return llvm::count_if(part.leaves, [](const Leaf &leaf) { return leaf.isOptional(); });
    };
    Lines result;
    for (Line &piece : *pieces)
      split(std::move(piece), result);
    auto unused = countOptional(line);
    bool hadOptional = unused > 0;
    for (const Line &part : result)
      unused -= countOptional(part);
    if (hadOptional && unused == 0 && !forcesParentheses && !result.front().fits(lineLength) &&
        !line.hasMultilineString()) {
      llvm::SaveAndRestore forced(forcesParentheses, true);
      Lines second;
      if (splitFromRight(line, second) &&
          llvm::all_of(second, [&](const Line &part) { return part.fits(lineLength); }))
        result = std::move(second);
    }
    std::move(result.begin(), result.end(), std::back_inserter(out));
    return true;
  }

  /// Passes over as many of the last calls and subscripts as it takes for the first line to fit.
  std::optional<Lines> splitAtBestTrailer(const Line &line) {
    Brackets brackets(line.leaves);
    for (size_t end : endsToTry(line, brackets)) {
      std::optional<Lines> pieces = splitBefore(line, brackets, end, line.leaves.size());
      if (!pieces || pieces->front().fits(lineLength))
        return pieces;
    }
    return splitBefore(line, brackets, line.leaves.size(), line.leaves.size());
  }

  /// The places from which the rest of the line would fit on one line, rightmost first.
  SmallVector<size_t> endsToTry(const Line &line, const Brackets &brackets) const {
    SmallVector<size_t> ends;
    if (!line.hasMagicComma())
      ends.push_back(line.leaves.size());
    size_t width = line.depth * indentWidth, skippedFrom = Brackets::none;
    for (size_t index = line.leaves.size(); index-- > 1;) {
      const Leaf &leaf = line.leaves[index];
      width += leaf.width();
      if (width > lineLength || leaf.isComment() || !leaf.comment.empty() || leaf.isMultiline())
        break;
      if (!leaf.closes() || line.leaves[index - 1].opens())
        continue;
      bool isOutside = index < skippedFrom;
      if (isOutside && skippedFrom != Brackets::none)
        ends.push_back(index + 1);
      if (brackets.hasMagicComma(index))
        break;
      if (isOutside && !leaf.isOptional())
        skippedFrom = brackets.partner(index);
    }
    return ends;
  }

  std::optional<Lines> splitBefore(const Line &line, const Brackets &brackets, size_t end,
                                   size_t optionalEnd) {
    std::optional<BracketSplit> split = splitAtLastBrackets(line, brackets, end, optionalEnd);
    if (!split)
      return std::nullopt;
    if (split->wasOptional && !forcesParentheses && !line.startsWith(Tok::From) &&
        canDoWithoutParentheses(split->body)) {
      if (std::optional<Lines> pieces =
              splitBefore(line, brackets, end, brackets.partner(split->opener)))
        return pieces;
      if ((!split->body.fits(lineLength) && split->body.leaves.size() == 1) ||
          split->head.hasMultilineString() || split->tail.hasMultilineString())
        return std::nullopt;
    }
    return std::move(*split).lines();
  }

  /// Whether `body` reads well when it breaks at its own brackets.
  bool canDoWithoutParentheses(const Line &body) const {
    ArrayRef<Leaf> leaves = body.leaves;
    Brackets brackets(leaves);
    Priority priority = brackets.highestPriority();
    if (priority == Priority::None)
      return true;
    if (brackets.countBreaks(priority) > 1)
      return false;
    if (priority == Priority::Dot)
      return true;
    auto fitsUpToBracket = [&](size_t index) {
      size_t width = body.depth * indentWidth - (index == 0 && leaves[0].spaceBefore);
      for (; index < leaves.size() && (width += leaves[index].width()) <= lineLength; ++index)
        if (leaves[index].opens())
          break;
      return width <= lineLength;
    };
    if (leaves[0].opens() && !leaves[1].closes() && fitsUpToBracket(brackets.partner(0)))
      return true;

    size_t last = leaves.size() - 1, opener = brackets.partner(last);
    if (!leaves[last].closes() || opener + 1 == last ||
        (leaves[opener].kind == Tok::LeftBracket && leaves[opener].role == Role::Trailer))
      return false;
    return leaves[0].isMultiline() || fitsUpToBracket(0) ||
           llvm::any_of(leaves.take_front(opener), [](const Leaf &leaf) { return leaf.opens(); });
  }

  size_t lineLength;
  llvm::StringSaver &saver;
  bool forcesParentheses = false;
};

} // namespace

void splitLine(Line line, size_t lineLength, llvm::StringSaver &saver, Lines &out) {
  Splitter(lineLength, saver).split(std::move(line), out);
}

} // namespace fervor::format
