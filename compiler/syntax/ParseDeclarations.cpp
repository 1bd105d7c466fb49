// Functions, structs, traits, aliases and imports.
#include "compiler/syntax/Parser.h"

namespace fervor::syntax {

Parser::Exprs Parser::parseDecorators() {
  Exprs decorators;
  while (accept(Tok::At)) {
    decorators.push_back(parsePostfix());
    if (!at(Tok::Newline))
      failExpecting("a new line after the decorator");
    else if (tokens[cursor].indent != statementColumn || tokens[cursor].kind == Tok::End)
      fail(decorators.back()->position, "a decorator must be followed by a declaration");
    enterLine();
    markNext(Role::StartsLine);
  }
  return decorators;
}

const Token &Parser::parseDeclaredName() {
  const Token &keyword = take();
  if (at(Tok::Name) && peek().indent != 0)
    fail(keyword.position, "the name must be on the same line as '" + keyword.text + "'");
  return expectName("a name after '" + keyword.text + "'");
}

Stmt *Parser::parseFunction(ArrayRef<const Expr *> decorators) {
  const Token &name = parseDeclaredName();
  if ((scope == Scope::Module || scope == Scope::Function) && !name.backticked &&
      llvm::is_contained<StringRef>({"class", "del", "match", "yield"}, name.text))
    complain(name.position, "'" + name.text + "' is reserved, and cannot name a free function");
  Stmt *declaration = make(StmtKind::Function, name.position);
  declaration->name = name.text;
  declaration->decorators = source.save(decorators);
  Function function = parseSignature(SignatureKind::Declaration, name.text);
  function.body = parseBody(Scope::Function, &declaration->docstring);
  if (!panicking)
    upgradeFunction(*declaration, function);
  declaration->function = source.create(function);
  return declaration;
}

Stmt *Parser::parseAggregate(StmtKind kind, ArrayRef<const Expr *> decorators) {
  const Token &name = parseDeclaredName();
  Stmt *declaration = make(kind, name.position);
  declaration->name = name.text;
  declaration->decorators = source.save(decorators);
  if (kind == StmtKind::Trait && at(Tok::LeftBracket))
    fail(peek().position, "a trait cannot have parameters; declare a 'comptime' member");
  if (kind == StmtKind::Extension && at(Tok::LeftBracket))
    fail(peek().position, "an extension names its struct bare; reach a parameter as 'Self.T'");

  SmallVector<Constraint> constraints;
  SmallVector<Conformance> conformances;
  declaration->parameters = parseParameters(SignatureKind::Declaration, constraints);
  if (at(Tok::LeftParen)) {
    markNext(Role::Declaring);
    parseBracketed(Tok::LeftParen, [&] { conformances.push_back(parseConformance()); });
  }
  if (kind == StmtKind::Struct)
    parseConstraints(constraints);
  declaration->conformances = source.save(conformances);
  declaration->constraints = source.save(constraints);
  if (kind == StmtKind::Struct)
    upgradeStruct(*declaration);

  Scope bodyScope = kind == StmtKind::Struct  ? Scope::Struct
                    : kind == StmtKind::Trait ? Scope::Trait
                                              : Scope::Extension;
  Block members = parseBody(bodyScope, &declaration->docstring);
  declaration->blocks = source.save(ArrayRef<Block>(members));
  return declaration;
}

Conformance Parser::parseConformance() {
  Conformance conformance;
  conformance.negated = accept(Tok::Not);
  conformance.trait = parseBinary(Precedence::BitOr);
  if (conformance.negated) {
    if (accept(Tok::Else))
      conformance.message = parseMessage();
    return conformance;
  }
  SmallVector<Constraint> constraints;
  parseConstraints(constraints);
  if (constraints.size() == 1 && constraints.front().condition->kind == ExprKind::False) {
    conformance.negated = true;
    conformance.message = constraints.front().message;
  } else {
    conformance.constraints = source.save(constraints);
  }
  return conformance;
}

Stmt *Parser::parseAlias() {
  const Token &name = parseDeclaredName();
  SmallVector<Constraint> constraints;
  ArrayRef<Input> parameters = parseParameters(SignatureKind::Declaration, constraints);
  const Expr *annotation = accept(Tok::Colon) ? parseType() : nullptr;
  parseConstraints(constraints);
  const Expr *value = nullptr;
  if (at(Tok::Equal)) {
    takeOperator();
    value = parseExpressionList();
  } else if (!annotation) {
    failExpecting("'=' and a value");
  }
  Stmt *alias = make(StmtKind::Alias, name.position, {annotation, value});
  alias->name = name.text;
  alias->parameters = parameters;
  alias->constraints = source.save(constraints);
  return alias;
}

bool Parser::atUnpackingAlias() const {
  if (!at(Tok::Comptime))
    return false;
  return peek(1).kind == Tok::LeftParen ? tokens[skipBrackets(cursor + 1)].kind == Tok::Equal
                                        : peek(1).kind == Tok::Name && peek(2).kind == Tok::Comma;
}

/// `comptime a, b = value` declares each name as one element of the value.
void Parser::parseUnpackingAlias(SmallVectorImpl<Stmt *> &statements) {
  Position start = take().position;
  SmallVector<Token, 4> names;
  auto parseName = [&] { names.push_back(expectName("a name")); };
  bool unpacks = true;
  if (at(Tok::LeftParen)) {
    unpacks = parseBracketed(Tok::LeftParen, parseName);
  } else {
    do
      parseName();
    while (accept(Tok::Comma) && !at(Tok::Equal));
  }
  if (!at(Tok::Equal))
    failExpecting("'=' and a value");
  takeOperator();
  const Expr *value = parseExpressionList();
  auto number = [&](size_t n) {
    return make(ExprKind::Int, start, {}, source.save(StringRef(std::to_string(n))));
  };

  std::string mismatch = "the value must have " + std::to_string(names.size()) + " elements";
  if (unpacks && value->kind == ExprKind::Tuple && value->children.size() != names.size())
    complain(value->position, mismatch);
  Stmt *check = make(StmtKind::Pass, start);
  if (unpacks && scope == Scope::Function) {
    const Expr *length =
        make(ExprKind::Call, start, {make(ExprKind::Attribute, start, {value}, "__len__")});
    const Expr *link = make(ExprKind::CompareLink, start, {number(names.size())}, "==");
    check = make(StmtKind::Assert, start,
                 {make(ExprKind::Compare, start, {length, link}),
                  make(ExprKind::String, start, {}, source.save(StringRef(mismatch)))});
    check->comptime = true;
  }
  statements.push_back(check);
  for (auto [index, name] : llvm::enumerate(names)) {
    if (name.isWord("_"))
      continue;
    const Expr *element =
        unpacks ? make(ExprKind::Subscript, name.position, {value, number(index)}) : value;
    statements.push_back(make(StmtKind::Alias, name.position, {nullptr, element}));
    statements.back()->name = name.text;
  }
}

StringRef Parser::parseLeadingDots() {
  std::string dots;
  while (at(Tok::Dot) || at(Tok::Ellipsis))
    dots += take().text;
  return source.save(StringRef(dots));
}

StringRef Parser::parseDottedName() {
  std::string name = expectName("the name of a module").text.str();
  while (accept(Tok::Dot))
    name += "." + expectName("a name after '.'").text.str();
  return source.save(StringRef(name));
}

StringRef Parser::parseImportAlias() {
  return accept(Tok::As) ? expectName("a name after 'as'").text : StringRef();
}

Stmt *Parser::parseImport() {
  const Token &keyword = take();
  if (at(Tok::Dot) || at(Tok::Ellipsis))
    return upgradeRelativeImport(keyword);
  SmallVector<ImportedName> imports;
  do
    imports.push_back({peek().position, parseDottedName(), parseImportAlias()});
  while (accept(Tok::Comma) && !atStatementEnd());
  Stmt *statement = make(StmtKind::Import, keyword.position);
  statement->imports = source.save(imports);
  return statement;
}

Stmt *Parser::parseFromImport() {
  take();
  Stmt *statement = make(StmtKind::FromImport, peek().position);
  std::string module = parseLeadingDots().str();
  if (module.empty() || !at(Tok::Import))
    module += parseDottedName();
  statement->name = source.save(StringRef(module));
  expect(Tok::Import, "after the module");

  SmallVector<ImportedName> imports;
  auto parseImported = [&] {
    const Token &name = expectName("a name to import");
    imports.push_back({name.position, name.text, parseImportAlias()});
  };
  size_t first = cursor;
  bool importsAll = at(Tok::Star);
  if (importsAll) {
    imports.push_back({take().position, "*", {}});
  } else if (at(Tok::LeftParen)) {
    parseBracketed(Tok::LeftParen, parseImported);
    if (imports.empty())
      complain(previous().position, "the list of names to import is empty");
  } else {
    do
      parseImported();
    while (accept(Tok::Comma) && !atStatementEnd());
  }
  if (!importsAll)
    markEnclosable(Enclosable::Kind::Names, first);
  statement->imports = source.save(imports);
  return statement;
}

} // namespace fervor::syntax
