// A line on its way to the page: a whole statement at first, and then the pieces of one.
#pragma once

#include "compiler/syntax/Outline.h"
#include "llvm/Support/StringSaver.h"

namespace fervor::format {

using syntax::Role;
using syntax::Tok;

inline constexpr size_t indentWidth = 4;

/// In code points.
size_t widthOf(StringRef text);

/// How readily a line breaks at a place, least readily first.
enum class Priority : uint8_t {
  None,
  Dot,
  Power,
  Product,
  Sum,
  Shift,
  BitAnd,
  BitXor,
  BitOr,
  Comparison,
  Strings,
  Logic,
  Comma,
  Comprehension,
};

/// A token, a whole t-string, or a comment that has a line to itself.
struct Leaf {
  static constexpr Tok commentKind = Tok::Newline;

  Tok kind;
  /// Empty for an optional parenthesis, which shows only if the line breaks at it.
  StringRef text;
  Role role = Role::Plain;
  bool spaceBefore = false;
  Priority breakBefore = Priority::None;
  Priority breakAfter = Priority::None;
  /// Of a string: it is a whole item in a list, beside a comma.
  bool isListItem = false;
  /// The comments that followed it on its line.
  StringRef comment;
  /// Of a string that was written in pieces: the offsets in its body at which they ended.
  ArrayRef<uint32_t> writtenBreaks;

  static Leaf of(Tok kind, bool spaceBefore = false);

  bool opens() const {
    return kind == Tok::LeftParen || kind == Tok::LeftBracket || kind == Tok::LeftBrace;
  }
  bool closes() const {
    return kind == Tok::RightParen || kind == Tok::RightBracket || kind == Tok::RightBrace;
  }
  bool isOptional() const { return text.empty(); }
  bool isComment() const { return kind == commentKind; }
  bool isMultiline() const { return kind == Tok::String && text.contains('\n'); }
  /// With the space before it and the comment after it.
  size_t width() const;
};

void addComment(Leaf &leaf, StringRef comment, llvm::StringSaver &saver);

/// The bracket structure of a run of leaves.
class Brackets {
public:
  static constexpr size_t none = -1;

  explicit Brackets(ArrayRef<Leaf> leaves);

  /// The index of the matching bracket, or `none` if that is not on this line.
  size_t partner(size_t index) const { return partners[index]; }
  bool isOutermost(size_t index) const { return outermost[index]; }
  /// How readily the line breaks between this leaf and the next, outside brackets.
  Priority breakAfter(size_t index) const;
  /// A comma that ends the line counts only if asked.
  Priority highestPriority(bool withLastComma = true) const;
  size_t countBreaks(Priority priority) const;
  /// Whether the bracket at `closer` follows a comma that asks for one item on each line.
  bool hasMagicComma(size_t closer) const;

private:
  ArrayRef<Leaf> leaves;
  SmallVector<size_t, 64> partners;
  SmallVector<bool, 64> outermost;
};

struct Line {
  std::vector<Leaf> leaves;
  size_t depth = 0;
  bool insideBrackets = false;
  /// The items of a collection, or of a list with a trailing comma, each take a line.
  bool explodes = false;
  /// It starts with the bracket that closes the lines above. A comma alone does not break it.
  bool isTail = false;

  bool startsWith(Tok kind) const { return leaves.front().kind == kind; }
  bool hasCommentLine() const;
  bool hasMultilineString() const;
  bool hasMagicComma() const;
  bool fits(size_t lineLength) const;
  void print(std::string &out) const;
};

using Lines = std::vector<Line>;

} // namespace fervor::format
