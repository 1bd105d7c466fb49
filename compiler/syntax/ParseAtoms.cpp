// Names, literals and whatever stands in brackets.
#include "compiler/syntax/Parser.h"

#include "llvm/Support/SaveAndRestore.h"

namespace fervor::syntax {

const Expr *Parser::parseAtom() {
  Position start = peek().position;
  auto leaf = [&](ExprKind kind, StringRef text = {}) {
    take();
    return make(kind, start, {}, text);
  };
  switch (peek().kind) {
  case Tok::Name:
    return parseName();
  case Tok::Int:
    return leaf(ExprKind::Int, peek().text);
  case Tok::Float:
    return leaf(ExprKind::Float, peek().text);
  case Tok::True:
    return leaf(ExprKind::True);
  case Tok::False:
    return leaf(ExprKind::False);
  case Tok::None:
    return leaf(ExprKind::None);
  case Tok::Ellipsis:
    return leaf(ExprKind::Ellipsis);
  case Tok::String:
  case Tok::TStringBegin:
    return parseStrings();
  case Tok::Dot:
    return parseMember(nullptr);
  case Tok::LeftParen:
    return parseParenthesized();
  case Tok::LeftBracket:
    return parseListDisplay();
  case Tok::LeftBrace:
    return parseBraces();
  case Tok::Def:
  case Tok::Lambda:
    return parseFunctionExpression();
  case Tok::Comptime:
    take();
    if (!at(Tok::LeftParen))
      failExpecting("parentheses around the operand of 'comptime'");
    return make(ExprKind::Comptime, start, {parseParenthesized()});
  default:
    failExpecting("an expression");
    return make(ExprKind::None, start);
  }
}

const Expr *Parser::parseName() {
  if (atLegacyFunctionType(/*typeExpected=*/false))
    return parseFunctionExpression();
  const Token &name = take();
  if (name.isWord("__await") || name.isWord("__async") || (name.isWord("await") && at(Tok::Name)) ||
      (name.isWord("async") && at(Tok::Def)))
    fail(name.position, "'" + name.text + "' is not supported: async is unstable in Mojo 1.2");
  Expr *expr = make(ExprKind::Name, name.position, {}, upgradeName(name));
  expr->backticked = name.backticked;
  return expr;
}

/// With no base, this is an implicit member.
const Expr *Parser::parseMember(const Expr *base) {
  Position dot = take().position;
  const Token &name = peek().isKeyword() ? take() : expectName("a name after '.'");
  Expr *expr = base ? make(ExprKind::Attribute, name.position, {base}, upgradeName(name))
                    : make(ExprKind::ImplicitMember, dot, {}, name.text);
  expr->backticked = name.backticked;
  return expr;
}

const Expr *Parser::parseStrings() {
  Position start = peek().position;
  if (at(Tok::String) && peek(1).kind != Tok::String && peek(1).kind != Tok::TStringBegin)
    return make(ExprKind::String, start, {}, take().text);

  llvm::SaveAndRestore plain(inPattern, false);
  Exprs parts;
  std::string text;
  bool interpolates = false;
  auto finishText = [&] {
    parts.push_back(make(ExprKind::String, start, {}, source.save(StringRef(text))));
    text.clear();
  };
  while (at(Tok::String) || at(Tok::TStringBegin)) {
    if (!accept(Tok::TStringBegin)) {
      text += take().text;
      continue;
    }
    interpolates = true;
    llvm::SaveAndRestore inside(openBrackets, openBrackets + 1);
    text += take().text;
    while (accept(Tok::LeftBrace)) {
      finishText();
      parts.push_back(parseExpressionList());
      expect(Tok::RightBrace, "after the value in a t-string");
      text += take().text;
    }
    take();
  }
  finishText();
  return interpolates ? make(ExprKind::TString, start, parts) : parts.front();
}

const Expr *Parser::parseParenthesized() {
  Position start = peek().position;
  Exprs elements;
  bool sawComma = parseBracketed(Tok::LeftParen, [&] {
    elements.push_back(parseElement());
    if (at(Tok::For) && peek().indent == 0)
      fail(peek().position, "there are no generator expressions; put the comprehension in '[]'");
  });
  if (elements.size() == 1 && !sawComma && elements.front()->kind != ExprKind::Star)
    return elements.front();
  return make(ExprKind::Tuple, start, elements);
}

void Parser::parseComprehensionClauses(Exprs &parts) {
  while (at(Tok::For) || at(Tok::If)) {
    markNext(Role::Comprehension);
    const Token &keyword = take();
    if (keyword.kind == Tok::If) {
      parts.push_back(make(ExprKind::IfClause, keyword.position, {parseBinary(Precedence::Or)}));
      continue;
    }
    const Expr *target = parseTargetList();
    expect(Tok::In, "after the target of 'for'");
    parts.push_back(
        make(ExprKind::ForClause, keyword.position, {target, parseBinary(Precedence::Or)}));
  }
  if (at(Tok::Comma))
    failExpecting("the end of the comprehension");
}

const Expr *Parser::parseListDisplay() {
  Position start = peek().position;
  Exprs parts;
  bool comprehension = false;
  parseBracketed(Tok::LeftBracket, [&] {
    parts.push_back(parseElement());
    comprehension = parts.size() == 1 && at(Tok::For);
    if (comprehension)
      parseComprehensionClauses(parts);
  });
  if (comprehension)
    return make(ExprKind::Comprehension, start, parts, "list");
  return make(ExprKind::List, start, parts);
}

const Expr *Parser::parseBraces() {
  Position start = peek().position;
  Exprs parts;
  bool dictionary = false, comprehension = false;
  parseBracketed(Tok::LeftBrace, [&] {
    bool first = parts.empty();
    Position item = peek().position;
    parts.push_back(parseKeywordOr([&] { return parseElement(); }));
    bool pair = parts.back()->kind != ExprKind::Keyword && accept(Tok::Colon);
    if (!first && pair != dictionary)
      fail(item, "'key: value' pairs cannot be mixed with other items");
    dictionary = pair;
    if (pair)
      parts.push_back(parseElement());
    comprehension = first && at(Tok::For);
    if (comprehension)
      parseComprehensionClauses(parts);
  });
  if (comprehension)
    return make(ExprKind::Comprehension, start, parts, dictionary ? "dict" : "set");
  if (dictionary)
    return make(ExprKind::Dict, start, parts);
  checkKeywords(parts, /*positionalsFirst=*/true);
  return make(ExprKind::Braces, start, parts);
}

} // namespace fervor::syntax
