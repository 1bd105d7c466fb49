#include "tools/format/Statement.h"

#include "tools/format/Comments.h"
#include "tools/format/Literals.h"
#include "tools/format/LongStrings.h"
#include "tools/format/Spacing.h"

namespace fervor::format {
namespace {

using syntax::Enclosable;

/// The search for breaks tries each pair, so a long chain of assignments gets only its last few.
constexpr size_t mostOptionalPairs = 8;

/// What stands directly inside a pair of brackets.
struct Contents {
  explicit Contents(ArrayRef<Leaf> inside) {
    size_t depth = 0;
    for (const Leaf &leaf : inside) {
      if (depth == 0) {
        commas += leaf.kind == Tok::Comma;
        hasWalrus |= leaf.kind == Tok::Walrus;
        hasCommentLine |= leaf.isComment();
      }
      depth += leaf.opens() - leaf.closes();
    }
    isOneTuple = commas == 1 && inside.back().kind == Tok::Comma;
  }

  size_t commas = 0;
  bool hasWalrus = false, hasCommentLine = false, isOneTuple = false;
};

/// Without them `var` would bind more, and `*` would make no tuple.
bool needsParentheses(const Leaf &first) {
  return llvm::is_contained({Tok::Var, Tok::Ref, Tok::Star, Tok::StarStar}, first.kind) ||
         first.text == "case";
}

bool isNeedless(ArrayRef<Leaf> inside, Enclosable::Kind kind) {
  using enum Enclosable::Kind;
  if (inside.empty() || needsParentheses(inside.front()))
    return false;
  Contents contents(inside);
  if (kind == Names)
    return true;
  if (kind == ResultType && (inside.front().kind == Tok::Def || inside.front().text == "fn"))
    return false;
  return (contents.commas == 0 || (kind == Target && !contents.isOneTuple)) &&
         (!contents.hasWalrus || kind == Condition);
}

class StatementReader {
public:
  StatementReader(const tools::ParsedText &parsed, llvm::StringSaver &saver)
      : parsed(parsed), tokens(parsed.outline.tokens), saver(saver) {}

  std::optional<std::vector<Leaf>> read(size_t first, size_t end) {
    const std::vector<Enclosable> &parts = parsed.outline.enclosables;
    auto part =
        llvm::partition_point(parts, [&](const Enclosable &it) { return it.first < first; });
    size_t partStart = 0;
    for (size_t index = first; index < end;) {
      bool inPart = part != parts.end() && part->first <= index;
      if (index != first)
        readComments(index, /*withLines=*/true);
      if (inPart && index == part->first)
        partStart = leaves.size();
      if (tokens[index].kind == Tok::Semicolon)
        ++index;
      else
        index = readToken(index);
      if (inPart && index == part->end) {
        if (size_t(parts.end() - part) <= mostOptionalPairs || part[mostOptionalPairs].first >= end)
          enclose(partStart, part->kind);
        ++part;
      }
    }
    readComments(end, /*withLines=*/false);
    if (Contents(leaves).hasCommentLine)
      return std::nullopt;
    joinStrings(leaves, saver);
    placeSpaces(leaves);
    placeBreaks(leaves);
    return std::move(leaves);
  }

private:
  void readComments(size_t token, bool withLines) {
    for (const Comment &comment : Gap(parsed, token).comments) {
      StringRef text = saver.save(normalizeComment(comment.text));
      if (!comment.isTrailing()) {
        if (withLines)
          leaves.push_back({Leaf::commentKind, text});
        continue;
      }
      // A comment stays beside a lone value if that moves into parentheses.
      bool followsLoneValue = leaves.size() >= 3 && leaves.back().isOptional() &&
                              leaves.end()[-3].opens() && leaves.end()[-3].isOptional();
      addComment(leaves.end()[followsLoneValue ? -2 : -1], text, saver);
    }
  }

  /// Returns the index of the next token.
  size_t readToken(size_t index) {
    Leaf leaf{tokens[index].kind, parsed.spelling(index), parsed.outline.roles[index]};
    if (leaf.role == Role::StartsLine)
      leaf.role = Role::Plain;
    if (leaf.kind == Tok::TStringBegin) {
      size_t begin = tokens[index].begin;
      for (size_t open = 1; open > 0;) {
        Tok kind = tokens[++index].kind;
        open += (kind == Tok::TStringBegin) - (kind == Tok::TStringEnd);
      }
      leaf.kind = Tok::String;
      leaf.text = parsed.text.slice(begin, tokens[index].end);
    }
    if (leaf.kind == Tok::String)
      leaf.text = saver.save(normalizeString(leaf.text));
    else if (leaf.kind == Tok::Int || leaf.kind == Tok::Float)
      leaf.text = saver.save(normalizeNumber(leaf.text));
    leaves.push_back(leaf);
    return index + 1;
  }

  /// Gives the leaves from `start` one pair of optional parentheses, in place of any needless ones.
  void enclose(size_t start, Enclosable::Kind kind) {
    Leaf open{Tok::LeftParen}, close{Tok::RightParen};
    while (true) {
      ArrayRef<Leaf> part = ArrayRef(leaves).drop_front(start);
      if (part.front().kind != Tok::LeftParen || Brackets(part).partner(0) != part.size() - 1 ||
          !isNeedless(part.drop_front().drop_back(), kind))
        break;
      addComment(open, part.front().comment, saver);
      StringRef outerComment = std::exchange(close.comment, part.back().comment);
      addComment(close, outerComment, saver);
      leaves.pop_back();
      leaves.erase(leaves.begin() + start);
    }
    ArrayRef<Leaf> part = ArrayRef(leaves).drop_front(start);
    bool hadComments = !open.comment.empty() || !close.comment.empty();
    if (!hadComments &&
        (needsParentheses(part.front()) || (part.size() == 1 && part[0].isMultiline())))
      return;
    if (Contents contents(part);
        contents.hasCommentLine || (contents.isOneTuple && kind != Enclosable::Kind::Names)) {
      open.text = "(";
      close.text = ")";
    }
    leaves.insert(leaves.begin() + start, open);
    leaves.push_back(close);
  }

  const tools::ParsedText &parsed;
  ArrayRef<syntax::Token> tokens;
  llvm::StringSaver &saver;
  std::vector<Leaf> leaves;
};

} // namespace

std::optional<std::vector<Leaf>> readStatement(const tools::ParsedText &parsed, size_t first,
                                               size_t end, llvm::StringSaver &saver) {
  return StatementReader(parsed, saver).read(first, end);
}

} // namespace fervor::format
