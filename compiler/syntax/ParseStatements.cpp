// Blocks, and every statement that is not a declaration.
#include "compiler/syntax/Parser.h"

#include "llvm/Support/SaveAndRestore.h"

namespace fervor::syntax {
namespace {

bool isExpressionOf(const Stmt &statement, ExprKind kind) {
  return statement.kind == StmtKind::Expression && statement.exprs[0]->kind == kind;
}

bool isField(const Stmt &statement) {
  if (statement.kind != StmtKind::Assign || statement.exprs.size() != 3)
    return false;
  const Expr &target = *statement.exprs[2];
  return target.kind == ExprKind::Binding && target.text == "var" &&
         target[0]->kind == ExprKind::Name;
}

} // namespace

Block Parser::parseFile() {
  SmallVector<Stmt *> statements;
  if (outline)
    outline->roles.assign(tokens.size(), Role::Plain);
  parseLines(1, [&] { parseLine(statements); });
  if (outline)
    outline->tokens = std::move(tokens);
  return finishBlock(statements, outline ? &outline->moduleDocstring : nullptr);
}

Block Parser::parseBody(Scope bodyScope, StringRef *docstring) {
  expect(Tok::Colon, "before the body");
  Nested nested(*this);
  if (panicking)
    return {};
  llvm::SaveAndRestore inner(scope, bodyScope);
  llvm::SaveAndRestore deeper(statementDepth, statementDepth + 1);
  SmallVector<Stmt *> statements;
  const Token &first = tokens[cursor];
  if (first.indent == 0)
    parseSimpleStatements(statements);
  else if (first.indent > statementColumn)
    parseLines(first.indent, [&] { parseLine(statements); });
  else
    fail(previous().position, "expected an indented block after ':'");
  return finishBlock(statements, docstring);
}

void Parser::parseLines(uint32_t column, function_ref<void()> parseOne,
                        function_ref<bool()> continues) {
  llvm::SaveAndRestore block(statementColumn, column);
  while (tokens[cursor].kind != Tok::End && tokens[cursor].indent >= column &&
         (!continues || continues())) {
    size_t start = cursor;
    enterLine();
    markNext(Role::StartsLine);
    if (tokens[cursor].indent > column)
      fail(peek().position, "the indentation of this line matches no enclosing block");
    else
      parseOne();
    if (panicking)
      recover(start);
  }
}

/// Takes the docstrings out.
Block Parser::finishBlock(ArrayRef<Stmt *> statements, StringRef *docstring) {
  SmallVector<const Stmt *> kept;
  for (Stmt *statement : statements) {
    if (!isExpressionOf(*statement, ExprKind::String)) {
      if (scope != Scope::Function && isExpressionOf(*statement, ExprKind::Ellipsis))
        statement = make(StmtKind::Pass, statement->position);
      kept.push_back(statement);
      bool documentable = statement->kind == StmtKind::Alias || isField(*statement);
      docstring = documentable ? &statement->docstring : nullptr;
    } else if (docstring) {
      *std::exchange(docstring, nullptr) = statement->exprs[0]->text;
    }
  }
  if (kept.empty() && !statements.empty() && scope != Scope::Module)
    kept.push_back(make(StmtKind::Pass, statements.front()->position));
  return source.save(kept);
}

void Parser::parseLine(SmallVectorImpl<Stmt *> &statements) {
  Exprs decorators = parseDecorators();
  if (Stmt *statement = parseCompoundStatement(decorators)) {
    checkPlacement(*statement);
    statements.push_back(statement);
    return;
  }
  size_t first = statements.size();
  parseSimpleStatements(statements);
  if (decorators.empty())
    return;
  Stmt &decorated = *statements[first];
  if (!llvm::is_contained({StmtKind::Alias, StmtKind::Import, StmtKind::FromImport},
                          decorated.kind) &&
      !(scope == Scope::Struct && isField(decorated)))
    complain(decorators.front()->position, "a decorator must be followed by a declaration");
  decorated.decorators = source.save(decorators);
}

void Parser::parseSimpleStatements(SmallVectorImpl<Stmt *> &statements) {
  size_t first = statements.size();
  do {
    markNext(Role::StartsLine);
    upgradeKeyword();
    if (atUnpackingAlias())
      parseUnpackingAlias(statements);
    else
      statements.push_back(parseSimpleStatement());
  } while (accept(Tok::Semicolon) && tokens[cursor].indent == 0);
  if (!at(Tok::Newline) && peek().indent != 0 && !at(Tok::Invalid))
    fail(peek().position, "unexpected indentation: this line does not continue the one above");
  else if (!at(Tok::Newline))
    failExpecting("the end of the statement");
  for (const Stmt *statement : llvm::drop_begin(statements, first))
    checkPlacement(*statement);
}

void Parser::checkPlacement(const Stmt &statement) {
  auto refuse = [&](const Twine &message) { complain(statement.position, message); };
  switch (statement.kind) {
  case StmtKind::Struct:
  case StmtKind::Trait:
  case StmtKind::Extension:
    if (scope != Scope::Module)
      refuse("a struct, a trait or an extension can be declared only at module level");
    return;
  case StmtKind::Alias:
    if (!statement.exprs[1] && scope != Scope::Trait)
      refuse("'" + statement.name + "' needs a value; only a trait can leave it out");
    return;
  case StmtKind::Function:
  case StmtKind::Import:
  case StmtKind::FromImport:
  case StmtKind::Pass:
    return;
  default:
    break;
  }
  if (scope == Scope::Function || isExpressionOf(statement, ExprKind::String) ||
      isExpressionOf(statement, ExprKind::Ellipsis))
    return;
  if (statement.kind != StmtKind::Assign)
    refuse("only declarations can stand here; this statement belongs in a function");
  else if (scope == Scope::Module)
    refuse("there are no global variables; use 'comptime' for a constant");
  else if (scope != Scope::Struct)
    refuse(Twine(scope == Scope::Trait ? "a trait" : "an extension") + " cannot have fields");
  else if (!isField(statement) || !statement.exprs[0])
    refuse("a field is declared as 'var name: Type'");
  else if (statement.exprs[1])
    refuse("a field cannot have a default value; set it in '__init__'");
}

/// Returns null if the next statement is a simple one.
Stmt *Parser::parseCompoundStatement(ArrayRef<const Expr *> written) {
  upgradeKeyword();
  switch (peek().kind) {
  case Tok::Def:
    return parseFunction(written);
  case Tok::Struct:
    return parseAggregate(StmtKind::Struct, written);
  case Tok::Trait:
    return parseAggregate(StmtKind::Trait, written);
  default:
    if (peek().isWord("__extension") && peek(1).kind == Tok::Name)
      return parseAggregate(StmtKind::Extension, written);
  }

  bool comptime = at(Tok::Comptime) &&
                  (peek(1).kind == Tok::If || peek(1).kind == Tok::For || atMatch(/*ahead=*/1));
  if (comptime)
    take();
  Exprs decorators(written);
  upgradeDecoratedKeyword(decorators, comptime);
  Stmt *statement = at(Tok::If)                                        ? parseIf(comptime)
                    : at(Tok::For)                                     ? parseFor(comptime)
                    : at(Tok::While)                                   ? parseWhile()
                    : at(Tok::Try)                                     ? parseTry()
                    : at(Tok::With)                                    ? parseWith()
                    : peek().isWord("guard") && peek(1).isWord("case") ? parseGuard()
                    : atMatch(0)                                       ? parseMatch(comptime)
                                                                       : nullptr;
  if (statement && !decorators.empty())
    complain(decorators.front()->position, "a decorator must be followed by a declaration");
  return statement;
}

Stmt *Parser::parseSimpleStatement() {
  Position start = peek().position;
  switch (peek().kind) {
  case Tok::Pass:
    return make(StmtKind::Pass, take().position);
  case Tok::Break:
    return make(StmtKind::Break, take().position);
  case Tok::Continue:
    return make(StmtKind::Continue, take().position);
  case Tok::Return:
  case Tok::Raise: {
    StmtKind kind = take().kind == Tok::Return ? StmtKind::Return : StmtKind::Raise;
    const Expr *value = atStatementEnd()           ? nullptr
                        : kind == StmtKind::Return ? parseValue()
                                                   : parseExpressionList();
    return make(kind, start, {value});
  }
  case Tok::Assert:
    return parseAssert(/*comptime=*/false);
  case Tok::Import:
    return parseImport();
  case Tok::From:
    return parseFromImport();
  case Tok::Comptime:
    if (peek(1).kind == Tok::LeftParen)
      break;
    if (peek(1).kind != Tok::Assert)
      return parseAlias();
    take();
    return parseAssert(/*comptime=*/true);
  default:
    if (peek().isWord("__comptime_assert")) {
      reportLegacy(peek(), "comptime assert");
      return parseAssert(/*comptime=*/true);
    }
    refuseUnsupportedStatement();
  }
  return parseAssignmentOrExpression();
}

void Parser::refuseUnsupportedStatement() {
  const Token &word = peek();
  bool hasOperand = peek(1).kind == Tok::Name;
  if (llvm::is_contained({Tok::Elif, Tok::Else, Tok::Except, Tok::Finally}, word.kind))
    fail(word.position, "'" + word.text + "' continues no statement at this indentation");
  else if (word.isWord("__mlir_region"))
    fail(word.position, "'__mlir_region' is not supported: it is unstable in Mojo 1.2");
  else if (word.isWord("class") && hasOperand)
    fail(word.position, "there are no classes; declare a 'struct'");
  else if (hasOperand && word.kind == Tok::Name &&
           llvm::is_contained<StringRef>({"del", "yield", "global", "nonlocal", "enum"}, word.text))
    fail(word.position, "Mojo 1.2 has no '" + word.text + "' statement");
}

Stmt *Parser::parseAssert(bool comptime) {
  Position start = take().position;
  auto parsePart = [&] {
    return parseEnclosable(Enclosable::Kind::Value, &Parser::parseExpression);
  };
  const Expr *condition = parsePart();
  const Expr *message = accept(Tok::Comma) ? parsePart() : nullptr;
  Stmt *statement = make(StmtKind::Assert, start, {condition, message});
  statement->comptime = comptime;
  return statement;
}

Stmt *Parser::parseAssignmentOrExpression() {
  Position start = peek().position;
  size_t firstToken = cursor;
  const Expr *first = parseExpressionList();
  if (at(Tok::AugmentedAssign)) {
    StringRef op = takeOperator().text;
    Stmt *statement = make(StmtKind::AugAssign, start, {first, parseValue()});
    statement->name = op;
    return statement;
  }
  if (first->kind == ExprKind::Tuple && at(Tok::Equal) && tokens[firstToken].kind == Tok::Name)
    markEnclosable(Enclosable::Kind::Value, firstToken);
  const Expr *annotation = accept(Tok::Colon) ? parseType() : nullptr;
  Exprs parts{annotation, nullptr, first};
  while (at(Tok::Equal)) {
    takeOperator();
    parts.push_back(parseValue());
  }
  if (parts.size() > 3)
    parts[1] = parts.pop_back_val();
  if (annotation || parts[1])
    return make(StmtKind::Assign, start, parts);
  if (first->kind == ExprKind::Binding && atStatementEnd())
    fail(start, "this declaration needs a type or a value");
  if (Stmt *assertion = upgradeConstrained(first, firstToken))
    return assertion;
  return make(StmtKind::Expression, start, {first});
}

bool Parser::acceptClause(Tok keyword) {
  if (panicking || tokens[cursor].kind != keyword || tokens[cursor].indent != statementColumn)
    return false;
  enterLine();
  markNext(Role::StartsLine);
  take();
  return true;
}

const Expr *Parser::parseCondition() {
  if (peek().isWord("case") &&
      tokens[findOutsideBrackets({Tok::Equal, Tok::Colon})].kind == Tok::Equal) {
    Position start = take().position;
    const Expr *pattern = parsePatternList();
    expect(Tok::Equal, "after the pattern");
    return make(ExprKind::CaseTest, start, {pattern, parseExpressionList()});
  }
  const Expr *condition = parseEnclosable(Enclosable::Kind::Condition, &Parser::parseExpression);
  if (at(Tok::Equal))
    fail(peek().position, "a condition cannot assign with '='; comparison is written '=='");
  return condition;
}

Stmt *Parser::parseIf(bool comptime) {
  struct Branch {
    Position position;
    const Expr *condition;
    Block body;
  };
  SmallVector<Branch> branches;
  llvm::SaveAndRestore depth(statementDepth);
  take();
  do {
    branches.push_back({previous().position, parseCondition(), parseBody()});
    ++statementDepth;
  } while (acceptClause(Tok::Elif));
  Block otherwise;
  if (acceptClause(Tok::Else)) {
    if (at(Tok::If))
      fail(previous().position, "'else if' is written 'elif'");
    otherwise = parseBody();
  }
  Stmt *statement = nullptr;
  for (const Branch &branch : llvm::reverse(branches)) {
    statement = make(StmtKind::If, branch.position, {branch.condition}, {branch.body, otherwise});
    statement->comptime = comptime;
    otherwise = source.save(Block({statement}));
  }
  return statement;
}

Stmt *Parser::parseGuard() {
  Position start = take().position;
  const Expr *condition = parseCondition();
  if (condition->kind != ExprKind::CaseTest)
    fail(start, "a guard is written 'guard case pattern = value else:'");
  expect(Tok::Else, "after the value of 'guard case'");
  return make(StmtKind::Guard, start, {condition}, {parseBody()});
}

Stmt *Parser::parseWhile() {
  Position start = take().position;
  const Expr *condition = parseCondition();
  Block body = parseBody();
  Block otherwise = acceptClause(Tok::Else) ? parseBody() : Block();
  return make(StmtKind::While, start, {condition}, {body, otherwise});
}

Stmt *Parser::parseFor(bool comptime) {
  Position start = take().position;
  const Expr *target = parseEnclosable(Enclosable::Kind::Target, &Parser::parseTargetList);
  expect(Tok::In, "after the target of 'for'");
  const Expr *iterable = parseValue();
  Block body = parseBody();
  Block otherwise = acceptClause(Tok::Else) ? parseBody() : Block();
  Stmt *statement = make(StmtKind::For, start, {target, iterable}, {body, otherwise});
  statement->comptime = comptime;
  return statement;
}

Stmt *Parser::parseTry() {
  Position start = take().position;
  Block body = parseBody(), handler, otherwise, cleanup;
  StringRef errorName;
  bool handles = acceptClause(Tok::Except);
  if (handles) {
    if (at(Tok::Name))
      errorName = take().text;
    if (at(Tok::As) || at(Tok::LeftParen) || at(Tok::Dot))
      fail(peek().position, "'except' takes a name for the error, and no type filter");
    handler = parseBody();
    if (acceptClause(Tok::Except))
      fail(previous().position, "a 'try' can have only one 'except'");
    if (acceptClause(Tok::Else))
      otherwise = parseBody();
  }
  if (acceptClause(Tok::Finally))
    cleanup = parseBody();
  else if (!handles)
    fail(start, "'try' needs an 'except' or a 'finally'");
  Stmt *statement = make(StmtKind::Try, start, {}, {body, handler, otherwise, cleanup});
  if (errorName != "_")
    statement->name = errorName;
  return statement;
}

Stmt *Parser::parseWith() {
  Position start = take().position;
  SmallVector<std::pair<const Expr *, const Expr *>> managers;
  llvm::SaveAndRestore depth(statementDepth);
  auto parseManager = [&] {
    const Expr *manager = parseExpression();
    managers.emplace_back(manager, accept(Tok::As) ? parseTarget() : nullptr);
    ++statementDepth;
  };
  if (at(Tok::LeftParen) && !peek(1).closesBracket() &&
      tokens[skipBrackets(cursor)].kind == Tok::Colon) {
    parseBracketed(Tok::LeftParen, parseManager);
  } else {
    do
      parseManager();
    while (accept(Tok::Comma) && !at(Tok::Colon));
  }
  Block body = parseBody();
  Stmt *statement = make(StmtKind::Pass, start);
  for (auto [manager, target] : llvm::reverse(managers)) {
    statement = make(StmtKind::With, start, {manager, target}, {body});
    body = source.save(Block({statement}));
  }
  return statement;
}

/// `match` is an ordinary name, unless a subject and a colon that ends the line follow it.
bool Parser::atMatch(size_t ahead) const {
  if ((!peek(ahead).isWord("match") && !peek(ahead).isWord("__match")) ||
      !startsExpression(peek(ahead + 1)))
    return false;
  size_t colon = findOutsideBrackets({Tok::Colon, Tok::Equal});
  return tokens[colon].kind == Tok::Colon && tokens[colon + 1].indent != 0;
}

Stmt *Parser::parseMatch(bool comptime) {
  Position start = take().position;
  const Expr *subject = parseValue();
  expect(Tok::Colon, "after the subject of 'match'");
  const Token &first = tokens[cursor];
  if (!first.isWord("case") || first.indent < statementColumn)
    fail(start, "'match' needs at least one 'case'");

  SmallVector<const Stmt *> cases;
  auto parseCase = [&] {
    Position position = peek().position;
    if (!acceptWord("case"))
      failExpecting("'case'");
    const Expr *pattern = parsePatternList();
    const Expr *guard = accept(Tok::If) ? parseExpression() : nullptr;
    cases.push_back(make(StmtKind::Case, position, {pattern, guard}, {parseBody()}));
  };
  bool aligned = first.indent == statementColumn;
  if (!panicking)
    parseLines(first.indent, parseCase, [&] { return !aligned || tokens[cursor].isWord("case"); });
  Stmt *statement = make(StmtKind::Match, start, {subject}, {source.save(cases)});
  statement->comptime = comptime;
  return statement;
}

} // namespace fervor::syntax
