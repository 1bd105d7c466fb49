// Operators, calls, subscripts and patterns.
#include "compiler/syntax/Parser.h"

#include "llvm/Support/SaveAndRestore.h"

namespace fervor::syntax {

bool Parser::startsExpression(const Token &token) {
  switch (token.kind) {
  case Tok::Invalid:
  case Tok::Name:
  case Tok::Int:
  case Tok::Float:
  case Tok::String:
  case Tok::TStringBegin:
  case Tok::True:
  case Tok::False:
  case Tok::None:
  case Tok::Ellipsis:
  case Tok::Dot:
  case Tok::Plus:
  case Tok::Minus:
  case Tok::Tilde:
  case Tok::Not:
  case Tok::Lambda:
  case Tok::Def:
  case Tok::Comptime:
  case Tok::Var:
  case Tok::Ref:
    return true;
  default:
    return token.opensBracket();
  }
}

Parser::Precedence Parser::precedenceOf(Tok kind) {
  switch (kind) {
  case Tok::Or:
    return Precedence::Or;
  case Tok::And:
    return Precedence::And;
  case Tok::EqualEqual:
  case Tok::NotEqual:
  case Tok::Less:
  case Tok::LessEqual:
  case Tok::Greater:
  case Tok::GreaterEqual:
  case Tok::In:
  case Tok::Not:
  case Tok::Is:
    return Precedence::Comparison;
  case Tok::Bar:
    return Precedence::BitOr;
  case Tok::Caret:
    return Precedence::BitXor;
  case Tok::Ampersand:
    return Precedence::BitAnd;
  case Tok::ShiftLeft:
  case Tok::ShiftRight:
    return Precedence::Shift;
  case Tok::Plus:
  case Tok::Minus:
    return Precedence::Sum;
  case Tok::Star:
  case Tok::At:
  case Tok::Slash:
  case Tok::SlashSlash:
  case Tok::Percent:
    return Precedence::Product;
  default:
    return Precedence::None;
  }
}

const Expr *Parser::parseList(function_ref<const Expr *()> parseItem) {
  Nested nested(*this);
  Position start = peek().position;
  if (at(Tok::Var) || at(Tok::Ref)) {
    StringRef keyword = take().text;
    return make(ExprKind::Binding, start, {parseList(parseItem)}, keyword);
  }
  Exprs items{parseItem()};
  if (!at(Tok::Comma))
    return items.front();
  while (accept(Tok::Comma) &&
         (startsExpression(peek()) || at(Tok::Star) || (inPattern && at(Tok::EqualEqual))))
    items.push_back(parseItem());
  return make(ExprKind::Tuple, start, items);
}

const Expr *Parser::parseExpressionList() {
  return parseList([&] { return parseElement(); });
}

const Expr *Parser::parseTargetList() {
  return parseList([&] { return parseTarget(); });
}

/// Stops short of `in`.
const Expr *Parser::parseTarget() {
  Nested nested(*this);
  if (!at(Tok::Var) && !at(Tok::Ref))
    return parseBinary(Precedence::BitOr);
  const Token &keyword = take();
  return make(ExprKind::Binding, keyword.position, {parseTarget()}, keyword.text);
}

const Expr *Parser::parseElement() {
  if (inPattern)
    return parsePattern();
  if (at(Tok::Star) || at(Tok::StarStar)) {
    const Token &star = take();
    return make(star.kind == Tok::Star ? ExprKind::Star : ExprKind::DoubleStar, star.position,
                {parseBinary(Precedence::BitOr)});
  }
  return parseExpression();
}

const Expr *Parser::parseExpression() {
  bool binds = at(Tok::Var) || at(Tok::Ref);
  const Expr *target = binds ? parseTarget() : parseConditional();
  if (!at(Tok::Walrus))
    return target;
  if (binds)
    upgradeDeclaringWalrus(target);
  Position position = takeOperator().position;
  return make(ExprKind::Walrus, position, {target, parseConditional()});
}

const Expr *Parser::parseConditional() {
  const Expr *last = parseBinary(Precedence::Or);
  struct Arm {
    Position position;
    const Expr *condition, *value;
  };
  SmallVector<Arm, 2> arms;
  while (at(Tok::If)) {
    markNext(Role::Conditional);
    Position position = takeOperator().position;
    arms.push_back({position, parseBinary(Precedence::Or), last});
    if (!at(Tok::Else))
      failExpecting("'else' to complete the conditional expression");
    markNext(Role::Conditional);
    takeOperator();
    last = parseBinary(Precedence::Or);
  }
  for (const Arm &arm : llvm::reverse(arms))
    last = make(ExprKind::Conditional, arm.position, {arm.condition, arm.value, last});
  return last;
}

const Expr *Parser::parseType() {
  if (atLegacyFunctionType(/*typeExpected=*/true))
    return parseFunctionExpression();
  if (!startsExpression(peek()))
    failExpecting("a type");
  return parseConditional();
}

const Expr *Parser::parseBinary(Precedence loosest) {
  const Expr *left;
  if (at(Tok::Not) && loosest <= Precedence::Not) {
    Nested nested(*this);
    Position position = takeOperator().position;
    left = make(ExprKind::Not, position, {parseBinary(Precedence::Not)});
  } else {
    left = parsePrefix();
  }
  while (true) {
    Precedence precedence = precedenceOf(peek().kind);
    if (precedence < loosest)
      return left;
    if (precedence == Precedence::Comparison) {
      left = parseComparison(left);
      continue;
    }
    markNext(Role::Infix);
    const Token &op = takeOperator();
    const Expr *right = parseBinary(static_cast<Precedence>(static_cast<uint8_t>(precedence) + 1));
    if (op.kind == Tok::And || op.kind == Tok::Or)
      left = make(op.kind == Tok::And ? ExprKind::And : ExprKind::Or, op.position, {left, right});
    else
      left = make(ExprKind::Binary, op.position, {left, right}, op.text);
  }
}

const Expr *Parser::parseComparison(const Expr *first) {
  Exprs parts{first};
  while (precedenceOf(peek().kind) == Precedence::Comparison) {
    markNext(Role::Infix);
    const Token &op = takeOperator();
    StringRef text = op.text;
    if (op.kind == Tok::Not) {
      if (!at(Tok::In))
        failExpecting("'in' after 'not'");
      takeOperator();
      text = "not in";
    } else if (op.kind == Tok::Is && at(Tok::Not)) {
      takeOperator();
      text = "is not";
    }
    parts.push_back(
        make(ExprKind::CompareLink, op.position, {parseBinary(Precedence::BitOr)}, text));
  }
  return make(ExprKind::Compare, parts[1]->position, parts);
}

const Expr *Parser::parsePrefix() {
  Nested nested(*this);
  if (at(Tok::Plus) || at(Tok::Minus) || at(Tok::Tilde)) {
    const Token &op = takeOperator();
    return make(ExprKind::Unary, op.position, {parsePrefix()}, op.text);
  }
  const Expr *base = parsePostfix();
  if (!at(Tok::StarStar))
    return base;
  markNext(Role::Infix);
  const Token &op = takeOperator();
  return make(ExprKind::Binary, op.position, {base, parsePrefix()}, op.text);
}

const Expr *Parser::parsePostfix() {
  auto isTransfer = [&] {
    const Token &next = peek(1);
    return !startsExpression(next) || next.kind == Tok::Not || next.isWord("where") ||
           (next.kind == Tok::Dot && (next.begin == peek().end || next.indent != 0));
  };
  const Expr *value = parseAtom();
  while (true) {
    Tok next = peek().kind;
    bool transfers = next == Tok::Caret && isTransfer();
    if (!transfers && next != Tok::LeftParen && next != Tok::LeftBracket && next != Tok::Dot)
      return value;
    markNext(transfers ? Role::Transfer : Role::Trailer);
    if (next == Tok::LeftParen)
      value = parseCall(value);
    else if (next == Tok::LeftBracket)
      value = parseSubscript(value);
    else if (next == Tok::Dot)
      value = parseMember(value);
    else
      value = make(ExprKind::Transfer, take().position, {value});
  }
}

const Expr *Parser::parseKeywordOr(function_ref<const Expr *()> parseOperand) {
  if (peek(1).kind != Tok::Equal || (!at(Tok::Name) && !peek().isKeyword()))
    return parseOperand();
  const Token &name = take();
  markNext(Role::KeywordEquals);
  take();
  return make(ExprKind::Keyword, name.position, {parseOperand()}, name.text);
}

void Parser::checkKeywords(ArrayRef<const Expr *> operands, bool positionalsFirst) {
  llvm::SmallDenseSet<StringRef> keywords;
  bool forwardsKeywords = false;
  for (const Expr *operand : operands) {
    if (operand->kind == ExprKind::Keyword) {
      if (!keywords.insert(operand->text).second)
        complain(operand->position, "the keyword '" + operand->text + "' is given twice");
    } else if (operand->kind == ExprKind::DoubleStar) {
      forwardsKeywords = true;
    } else if (positionalsFirst &&
               (forwardsKeywords || (!keywords.empty() && operand->kind != ExprKind::Star))) {
      return complain(operand->position, "a positional argument cannot follow a keyword argument");
    }
  }
}

const Expr *Parser::parseCall(const Expr *callee) {
  Exprs parts{callee};
  parseBracketed(Tok::LeftParen, [&] {
    parts.push_back(parseKeywordOr([&] { return parseElement(); }));
    if (at(Tok::For) && parts.size() == 2 && peek().indent == 0)
      fail(peek().position, "there are no generator expressions; put the comprehension in '[]'");
  });
  checkKeywords(ArrayRef(parts).drop_front(), /*positionalsFirst=*/true);
  return make(ExprKind::Call, callee->position, parts);
}

const Expr *Parser::parseSubscript(const Expr *base) {
  llvm::SaveAndRestore plain(inPattern, false);
  Exprs parts{base};
  parseBracketed(Tok::LeftBracket,
                 [&] { parts.push_back(parseKeywordOr([&] { return parseSliceOrElement(); })); });
  checkKeywords(ArrayRef(parts).drop_front(), /*positionalsFirst=*/false);
  return make(ExprKind::Subscript, base->position, parts);
}

const Expr *Parser::parseSliceOrElement() {
  Position start = peek().position;
  Exprs bounds{at(Tok::Colon) ? nullptr : parseElement()};
  while (bounds.size() < 3 && at(Tok::Colon)) {
    markNext(Role::SliceColon);
    take();
    bounds.push_back(startsExpression(peek()) ? parseExpression() : nullptr);
  }
  return bounds.size() == 1 ? bounds.front() : make(ExprKind::Slice, start, bounds);
}

const Expr *Parser::parsePatternList() {
  llvm::SaveAndRestore pattern(inPattern, true);
  return parseList([&] { return parsePattern(); });
}

const Expr *Parser::parsePattern() {
  const Expr *pattern = parseAlternative();
  while (at(Tok::Bar)) {
    markNext(Role::Infix);
    const Token &bar = takeOperator();
    pattern = make(ExprKind::Binary, bar.position, {pattern, parseAlternative()}, bar.text);
  }
  if (!accept(Tok::As))
    return pattern;
  const Token &name = expectName("a name after 'as'");
  return make(ExprKind::AsPattern, name.position, {pattern}, name.text);
}

const Expr *Parser::parseAlternative() {
  Position start = peek().position;
  if (accept(Tok::EqualEqual)) {
    llvm::SaveAndRestore plain(inPattern, false);
    return make(ExprKind::EqualsPattern, start, {parseBinary(Precedence::BitXor)});
  }
  if (at(Tok::Var) || at(Tok::Ref) || at(Tok::Star)) {
    Nested nested(*this);
    const Token &prefix = take();
    if (prefix.kind == Tok::Star)
      return make(ExprKind::Star, start, {parseAlternative()});
    return make(ExprKind::Binding, start, {parseAlternative()}, prefix.text);
  }
  if (!startsExpression(peek()))
    failExpecting("a pattern");
  return parseBinary(Precedence::BitXor);
}

} // namespace fervor::syntax
