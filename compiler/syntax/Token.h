// The tokens of Mojo.
#pragma once

#include "compiler/syntax/Ast.h"

namespace fervor::syntax {

// clang-format off
#define FERVOR_KEYWORDS(X)                                                                         \
  X(And, "and") X(As, "as") X(Assert, "assert") X(Break, "break") X(Comptime, "comptime")          \
  X(Continue, "continue") X(Def, "def") X(Elif, "elif") X(Else, "else") X(Except, "except")        \
  X(False, "False") X(Finally, "finally") X(For, "for") X(From, "from") X(If, "if")                \
  X(Import, "import") X(In, "in") X(Is, "is") X(Lambda, "lambda") X(None, "None") X(Not, "not")    \
  X(Or, "or") X(Pass, "pass") X(Raise, "raise") X(Ref, "ref") X(Return, "return")                  \
  X(Struct, "struct") X(Trait, "trait") X(True, "True") X(Try, "try") X(Var, "var")                \
  X(While, "while") X(With, "with")

// A spelling comes before any other that it starts with.
#define FERVOR_PUNCTUATION(X)                                                                      \
  X(LeftParen, "(") X(RightParen, ")") X(Comma, ",") X(LeftBracket, "[") X(RightBracket, "]")      \
  X(Ellipsis, "...") X(Dot, ".") X(Walrus, ":=") X(Colon, ":") X(EqualEqual, "==") X(Equal, "=")   \
  X(Arrow, "->") X(Minus, "-") X(Plus, "+") X(StarStar, "**") X(Star, "*") X(SlashSlash, "//")     \
  X(Slash, "/") X(ShiftLeft, "<<") X(LessEqual, "<=") X(Less, "<") X(ShiftRight, ">>")             \
  X(GreaterEqual, ">=") X(Greater, ">") X(NotEqual, "!=") X(LeftBrace, "{") X(RightBrace, "}")     \
  X(At, "@") X(Percent, "%") X(Ampersand, "&") X(Bar, "|") X(Caret, "^") X(Tilde, "~")             \
  X(Semicolon, ";")
// clang-format on

enum class Tok : uint8_t {
  End,
  Newline, ///< never lexed: the parser sees one where a statement ends
  Invalid, ///< already reported
  Name,
  Int,
  Float,
  String,
  TStringBegin, ///< followed by String, then any number of `{` tokens `}` String, then TStringEnd
  TStringEnd,
  AugmentedAssign, ///< the text is the operator without `=`
#define FERVOR_TOKEN(name, spelling) name,
  FERVOR_KEYWORDS(FERVOR_TOKEN) FERVOR_PUNCTUATION(FERVOR_TOKEN)
#undef FERVOR_TOKEN
};

struct Token {
  Tok kind = Tok::End;
  bool backticked = false;
  /// The one-based column if this is the first token of its line, otherwise 0.
  uint32_t indent = 0;
  Position position;
  uint32_t begin = 0, end = 0; ///< offsets into the source
  StringRef text;              ///< decoded, as `ExprKind` describes

  bool isKeyword() const { return kind >= Tok::And && kind <= Tok::With; }
  /// Whether this is the given contextual keyword.
  bool isWord(StringRef word) const { return kind == Tok::Name && !backticked && text == word; }
  bool opensBracket() const {
    return kind == Tok::LeftParen || kind == Tok::LeftBracket || kind == Tok::LeftBrace;
  }
  bool closesBracket() const {
    return kind == Tok::RightParen || kind == Tok::RightBracket || kind == Tok::RightBrace;
  }
};

/// The text of a keyword or of punctuation.
StringRef spelling(Tok kind);

} // namespace fervor::syntax
