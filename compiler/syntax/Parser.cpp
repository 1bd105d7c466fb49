// The parser's cursor, its errors and its recovery.
#include "compiler/syntax/Parser.h"

#include "compiler/syntax/Lexer.h"
#include "compiler/syntax/Parse.h"
#include "support/Diagnostics.h"
#include "llvm/Support/SaveAndRestore.h"

namespace fervor::syntax {
namespace {

const Token endToken{.kind = Tok::End};
const Token newlineToken{.kind = Tok::Newline};

std::string describe(const Token &token) {
  switch (token.kind) {
  case Tok::End:
    return "the end of the file";
  case Tok::Newline:
    return "the end of the line";
  case Tok::String:
  case Tok::TStringBegin:
    return "a string";
  case Tok::Int:
  case Tok::Float:
    return "a number";
  case Tok::AugmentedAssign:
    return ("'" + token.text + "='").str();
  default:
    return ((token.isKeyword() ? "the keyword '" : "'") + token.text + "'").str();
  }
}

/// Just past the token, unless that is on another line.
Position endOf(const Token &token, const Source &source) {
  Position position = token.position;
  if (source.text.slice(token.begin, token.end).find_first_of("\r\n") == StringRef::npos)
    position.column += token.end - token.begin;
  return position;
}

Tok closerOf(Tok open) {
  return open == Tok::LeftParen     ? Tok::RightParen
         : open == Tok::LeftBracket ? Tok::RightBracket
                                    : Tok::RightBrace;
}

/// Whether a token that begins a line in a statement's own column still belongs to it.
bool continuesStatement(const Token &token, bool inMatch) {
  return token.closesBracket() || (inMatch && token.isWord("case")) ||
         llvm::is_contained({Tok::Elif, Tok::Else, Tok::Except, Tok::Finally}, token.kind);
}

} // namespace

FailureOr<Block> parseModule(StringAttr path, StringRef text, llvm::BumpPtrAllocator &arena,
                             LegacyReporter &legacy, const Limits &limits, Outline *outline) {
  Source source(path, text, arena, limits);
  if (failed(source.checkEncoding()))
    return failure();
  Block module = Parser(source, tokenize(source), legacy, outline).parseFile();
  if (source.hasErrors())
    return failure();
  return module;
}

Parser::Nested::Nested(Parser &parser) : parser(parser) {
  uint64_t limit = parser.source.limits.maxNesting;
  if (++parser.nesting > limit)
    parser.fail(parser.tokenAt(parser.cursor).position,
                "the code is nested deeper than the limit of " + Twine(limit) +
                    "; raise the limit with '--max-nesting'");
}

const Token &Parser::peek(size_t ahead) const {
  if (panicking)
    return endToken;
  for (size_t index = cursor; openBrackets == 0 && index <= cursor + ahead; ++index) {
    uint32_t indent = tokenAt(index).indent;
    if (indent != 0 && indent <= statementColumn && index != enteredLine)
      return newlineToken;
  }
  return tokenAt(cursor + ahead);
}

const Token &Parser::take() {
  const Token &token = tokens[cursor];
  if (!at(Tok::End) && !at(Tok::Newline))
    ++cursor;
  return token;
}

const Token &Parser::takeOperator() {
  const Token &token = take();
  const Token &next = tokens[cursor];
  // A declaration in the statement's column shows that the operand is missing.
  bool declares = llvm::is_contained({Tok::Var, Tok::Ref, Tok::Def, Tok::Comptime}, next.kind);
  if (startsExpression(next) && !declares)
    enterLine();
  return token;
}

bool Parser::accept(Tok kind) {
  if (!at(kind))
    return false;
  take();
  return true;
}

bool Parser::acceptWord(StringRef word) { return peek().isWord(word) && accept(Tok::Name); }

void Parser::expect(Tok kind, const Twine &context) {
  if (accept(kind) || panicking)
    return;
  std::string what =
      ("'" + spelling(kind) + "'" + (context.isTriviallyEmpty() ? "" : " ") + context).str();
  // A deeper line would continue the header, but here it is meant as the body.
  bool endsLine = tokens[cursor].indent != 0 || at(Tok::End);
  if (kind != Tok::Colon || openBrackets != 0 || !endsLine || at(Tok::Invalid))
    return failExpecting(what);
  Position position = endOf(previous(), source);
  mlir::InFlightDiagnostic error =
      source.error(position, "expected " + what + ", but found the end of the line");
  attachFixIt(error, source.locate(position), 0, ":");
  panicking = true;
}

const Token &Parser::expectName(const Twine &what) {
  if (!at(Tok::Name))
    failExpecting(what);
  return take();
}

void Parser::markEnclosable(Enclosable::Kind kind, size_t first) {
  if (outline)
    outline->enclosables.push_back({kind, uint32_t(first), uint32_t(cursor)});
}

const Expr *Parser::parseEnclosable(Enclosable::Kind kind, const Expr *(Parser::*parse)()) {
  size_t first = cursor;
  const Expr *expr = (this->*parse)();
  markEnclosable(kind, first);
  return expr;
}

const Expr *Parser::parseValue() {
  return parseEnclosable(Enclosable::Kind::Value, &Parser::parseExpressionList);
}

size_t Parser::skipBrackets(size_t index) const {
  for (int depth = 0; tokens[index].kind != Tok::End;) {
    depth += tokens[index].opensBracket() - tokens[index].closesBracket();
    ++index;
    if (depth <= 0)
      break;
  }
  return index;
}

size_t Parser::findOutsideBrackets(ArrayRef<Tok> kinds) const {
  for (size_t index = cursor;; index = skipBrackets(index)) {
    const Token &token = tokens[index];
    bool endsStatement = index != cursor && token.indent != 0 && token.indent <= statementColumn;
    if (token.kind == Tok::End || endsStatement || llvm::is_contained(kinds, token.kind))
      return index;
  }
}

bool Parser::parseBracketed(Tok open, function_ref<void()> parseItem) {
  Position opened = peek().position;
  Tok close = closerOf(open);
  expect(open);
  llvm::SaveAndRestore inside(openBrackets, openBrackets + 1);
  auto unclosed = [&] {
    fail(opened, "this '" + spelling(open) + "' is never closed with '" + spelling(close) + "'");
  };
  bool sawComma = false;
  while (!panicking && !at(close)) {
    if (at(Tok::End))
      unclosed();
    parseItem();
    if (!accept(Tok::Comma))
      break;
    sawComma = true;
  }
  if (accept(close))
    return sawComma;
  if (peek().indent != 0 && peek().indent <= statementColumn && !peek().closesBracket())
    unclosed();
  failExpecting("',' or '" + spelling(close) + "'");
  return sawComma;
}

void Parser::fail(Position position, const Twine &message) {
  complain(position, message);
  panicking = true;
}

void Parser::failExpecting(const Twine &what) {
  const Token &found = peek();
  if (found.kind == Tok::Invalid)
    panicking = true;
  bool isPastLine = found.kind == Tok::Newline || found.kind == Tok::End;
  fail(isPastLine ? endOf(previous(), source) : found.position,
       "expected " + what + ", but found " + describe(found));
}

void Parser::complain(Position position, const Twine &message) {
  if (!panicking)
    source.error(position, message);
}

void Parser::recover(size_t statementStart) {
  panicking = false;
  if (source.hasTooManyErrors()) {
    cursor = tokens.size() - 1;
    return;
  }
  bool inMatch =
      tokens[statementStart].isWord("match") || tokens[statementStart + 1].isWord("match");
  size_t earliest = std::max(cursor, statementStart + 1);
  auto resumesAt = [&](size_t index) {
    const Token &token = tokens[index];
    if (index < earliest || token.indent == 0 || token.indent > statementColumn)
      return false;
    return token.indent < statementColumn ? !token.closesBracket()
                                          : !continuesStatement(token, inMatch);
  };
  // Lines inside brackets may stand in any column, so trust the brackets as far as they balance.
  size_t index = statementStart;
  while (tokens[index].kind != Tok::End && !resumesAt(index)) {
    size_t next = skipBrackets(index);
    index = tokens[next].kind == Tok::End ? index + 1 : next;
    if (tokens[next].kind == Tok::End)
      break;
  }
  while (tokens[index].kind != Tok::End && !resumesAt(index))
    ++index;
  cursor = index;
}

void Parser::checkDepth(Position position, size_t height) {
  uint64_t limit = source.limits.maxChainLength;
  if (statementDepth + height > limit)
    fail(position,
         "this chain is longer than the limit of " + Twine(limit) +
             "; split it into several statements, or raise the limit with '--max-chain-length'");
}

Expr *Parser::make(ExprKind kind, Position position, ArrayRef<const Expr *> children,
                   StringRef text) {
  Expr expr{kind, position, text, source.save(children)};
  for (const Expr *child : children)
    if (child)
      expr.height = std::max(expr.height, child->height + 1);
  // Each link or clause runs inside the one before it.
  if (kind == ExprKind::Compare || kind == ExprKind::Comprehension)
    expr.height += children.size();
  tallestExpression = std::max(tallestExpression, expr.height);
  checkDepth(position, expr.height);
  return source.create(expr);
}

Stmt *Parser::make(StmtKind kind, Position position, ArrayRef<const Expr *> exprs,
                   ArrayRef<Block> blocks) {
  return source.create(Stmt{.kind = kind,
                            .position = position,
                            .exprs = source.save(exprs),
                            .blocks = source.save(blocks)});
}

} // namespace fervor::syntax
