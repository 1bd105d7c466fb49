// The recursive-descent parser, shared by the files that each hold a part of the grammar.
#pragma once

#include "compiler/syntax/Legacy.h"
#include "compiler/syntax/Outline.h"
#include "compiler/syntax/Source.h"
#include "compiler/syntax/Token.h"

#include <vector>

namespace fervor::syntax {

/// After an error the parser *panics*: it sees only `End`, so that every rule returns at once
/// with a placeholder, until the enclosing block picks up again at its next statement.
class Parser {
public:
  Parser(Source &source, std::vector<Token> tokens, LegacyReporter &legacy, Outline *outline)
      : source(source), tokens(std::move(tokens)), legacy(legacy), outline(outline) {}

  Block parseFile();

private:
  using Exprs = SmallVector<const Expr *, 4>;
  enum class Scope : uint8_t { Module, Struct, Trait, Extension, Function };
  enum class SignatureKind : uint8_t { Declaration, Lambda, Type };

  /// How tightly an operator binds, loosest first.
  enum class Precedence : uint8_t {
    None,
    Or,
    And,
    Not,
    Comparison,
    BitOr,
    BitXor,
    BitAnd,
    Shift,
    Sum,
    Product,
    Prefix,
  };

  /// Counts one level of recursion against `maxNesting`.
  class Nested {
  public:
    explicit Nested(Parser &parser);
    ~Nested() { --parser.nesting; }

  private:
    Parser &parser;
  };

  // Parser.cpp: the cursor, errors and nodes.
  /// The next token, or `Newline` if the statement ends before it.
  const Token &peek(size_t ahead = 0) const;
  const Token &tokenAt(size_t index) const { return tokens[std::min(index, tokens.size() - 1)]; }
  const Token &previous() const { return tokens[cursor ? cursor - 1 : 0]; }
  bool at(Tok kind) const { return peek().kind == kind; }
  bool atStatementEnd() const { return at(Tok::Newline) || at(Tok::Semicolon) || at(Tok::End); }
  const Token &take();
  /// Takes an operator, whose right operand may be on the next line at any depth.
  const Token &takeOperator();
  bool accept(Tok kind);
  bool acceptWord(StringRef word);
  void expect(Tok kind, const Twine &context = {});
  const Token &expectName(const Twine &what);
  /// Makes the next token, which begins a line, part of the current statement.
  void enterLine() { enteredLine = cursor; }
  /// Notes the next token's role in the outline, if one is wanted.
  void markNext(Role role) {
    if (outline && !panicking)
      outline->roles[cursor] = role;
  }
  /// Notes the tokens from `first` to the cursor in the same way.
  void markEnclosable(Enclosable::Kind kind, size_t first);
  const Expr *parseEnclosable(Enclosable::Kind kind, const Expr *(Parser::*parse)());
  /// An expression list that a statement assigns, returns or runs over.
  const Expr *parseValue();
  /// The index after the bracket that closes the one at `index`.
  size_t skipBrackets(size_t index) const;
  /// The index of the next of `kinds` outside brackets, or else of the statement's end.
  size_t findOutsideBrackets(ArrayRef<Tok> kinds) const;
  /// Parses `open item, item, ... close`. Returns whether there was a comma.
  bool parseBracketed(Tok open, function_ref<void()> parseItem);
  void fail(Position position, const Twine &message);
  void failExpecting(const Twine &what);
  /// Reports a fault that leaves the parser in step with the text.
  void complain(Position position, const Twine &message);
  void recover(size_t statementStart);
  void checkDepth(Position position, size_t height);
  Expr *make(ExprKind kind, Position position, ArrayRef<const Expr *> children = {},
             StringRef text = {});
  Stmt *make(StmtKind kind, Position position, ArrayRef<const Expr *> exprs = {},
             ArrayRef<Block> blocks = {});

  // ParseExpressions.cpp
  static bool startsExpression(const Token &token);
  static Precedence precedenceOf(Tok kind);
  /// Elements joined by commas, with no brackets around them.
  const Expr *parseList(function_ref<const Expr *()> parseItem);
  const Expr *parseExpressionList();
  const Expr *parseTargetList();
  const Expr *parseTarget();
  const Expr *parseElement();
  const Expr *parseExpression();
  const Expr *parseConditional();
  const Expr *parseType();
  const Expr *parseBinary(Precedence loosest);
  const Expr *parseComparison(const Expr *first);
  const Expr *parsePrefix();
  const Expr *parsePostfix();
  const Expr *parseCall(const Expr *callee);
  const Expr *parseSubscript(const Expr *base);
  const Expr *parseSliceOrElement();
  const Expr *parseKeywordOr(function_ref<const Expr *()> parseOperand);
  void checkKeywords(ArrayRef<const Expr *> operands, bool positionalsFirst);
  const Expr *parsePatternList();
  const Expr *parsePattern();
  const Expr *parseAlternative();

  // ParseAtoms.cpp
  const Expr *parseAtom();
  const Expr *parseName();
  const Expr *parseMember(const Expr *base);
  const Expr *parseStrings();
  const Expr *parseParenthesized();
  const Expr *parseListDisplay();
  const Expr *parseBraces();
  void parseComprehensionClauses(Exprs &parts);

  // ParseSignatures.cpp
  Function parseSignature(SignatureKind kind, StringRef name = {});
  const Expr *parseFunctionExpression();
  ArrayRef<Input> parseParameters(SignatureKind kind, SmallVectorImpl<Constraint> &constraints);
  ArrayRef<Input> parseInputs(Tok open, function_ref<Input()> parseOne);
  Input parseArgument(SignatureKind kind, StringRef functionName);
  void parseConvention(Input &input, StringRef functionName);
  void parseInputRest(Input &input, SignatureKind kind);
  void checkInputs(ArrayRef<Input> inputs);
  void parseEffects(Function &function, SignatureKind kind);
  void parseCaptures(Function &function);
  ArrayRef<const Expr *> parseOrigins();
  void parseConstraints(SmallVectorImpl<Constraint> &constraints);
  StringRef parseMessage();

  // ParseStatements.cpp
  Block parseBody(Scope bodyScope, StringRef *docstring = nullptr);
  Block parseBody() { return parseBody(Scope::Function); }
  void parseLines(uint32_t column, function_ref<void()> parseOne,
                  function_ref<bool()> continues = nullptr);
  Block finishBlock(ArrayRef<Stmt *> statements, StringRef *docstring);
  void parseLine(SmallVectorImpl<Stmt *> &statements);
  void parseSimpleStatements(SmallVectorImpl<Stmt *> &statements);
  void checkPlacement(const Stmt &statement);
  Stmt *parseCompoundStatement(ArrayRef<const Expr *> written);
  Stmt *parseSimpleStatement();
  Stmt *parseAssert(bool comptime);
  Stmt *parseAssignmentOrExpression();
  void refuseUnsupportedStatement();
  bool acceptClause(Tok keyword);
  const Expr *parseCondition();
  Stmt *parseIf(bool comptime);
  Stmt *parseGuard();
  Stmt *parseWhile();
  Stmt *parseFor(bool comptime);
  Stmt *parseTry();
  Stmt *parseWith();
  bool atMatch(size_t ahead) const;
  Stmt *parseMatch(bool comptime);

  // ParseDeclarations.cpp
  Exprs parseDecorators();
  const Token &parseDeclaredName();
  Stmt *parseFunction(ArrayRef<const Expr *> decorators);
  Stmt *parseAggregate(StmtKind kind, ArrayRef<const Expr *> decorators);
  Conformance parseConformance();
  Stmt *parseAlias();
  bool atUnpackingAlias() const;
  void parseUnpackingAlias(SmallVectorImpl<Stmt *> &statements);
  Stmt *parseImport();
  Stmt *parseFromImport();
  StringRef parseDottedName();
  StringRef parseLeadingDots();
  StringRef parseImportAlias();

  // Legacy.cpp: each older spelling is reported, and rewritten to its 1.2 form.
  void reportLegacy(const Token &token, StringRef current);
  void reportLegacy(Position position, StringRef kind, const Twine &message, StringRef older,
                    StringRef current);
  size_t indexOfToken(Position position) const;
  size_t afterParameters(const Stmt &declaration) const;
  LegacyReporter::Edit editAfter(size_t kept, size_t last, const Twine &replacement) const;
  LegacyReporter::Edit addConformance(const Stmt &declaration, StringRef entry) const;
  bool renameArgument(size_t first, StringRef older, StringRef current,
                      SmallVectorImpl<LegacyReporter::Edit> &edits) const;
  StringRef restOfLine(Position position) const;
  void replaceToken(Tok kind, StringRef text);
  void upgradeKeyword();
  void upgradeDecoratedKeyword(Exprs &decorators, bool &comptime);
  bool atLegacyFunctionType(bool typeExpected) const;
  void upgradeFunctionType(Function &function, size_t keywordIndex);
  bool acceptLegacyEffect();
  void upgradeConvention(StringRef functionName, bool inCaptureList);
  void upgradeKeywordVariadic(Input &input, Position start);
  void upgradeInlineConstraint(SmallVectorImpl<Constraint> &constraints);
  StringRef upgradeName(const Token &token);
  Stmt *upgradeConstrained(const Expr *call, size_t firstToken);
  void upgradeDeclaringWalrus(const Expr *binding);
  Stmt *upgradeRelativeImport(const Token &keyword);
  const Expr *upgradeExport(const Expr *decorator, const Stmt &declaration, Function &function);
  void upgradeFunction(Stmt &declaration, Function &function);
  void upgradeLifecycleMethod(Stmt &declaration, Function &function);
  void upgradeStruct(Stmt &declaration);

  Source &source;
  std::vector<Token> tokens;
  LegacyReporter &legacy;
  Outline *outline;

  size_t cursor = 0;
  size_t enteredLine = 0;
  /// A line that begins here or further left ends the statement, outside brackets.
  uint32_t statementColumn = 1;
  unsigned openBrackets = 0;
  Scope scope = Scope::Module;
  bool inPattern = false;
  bool panicking = false;
  unsigned nesting = 0;
  /// The depth of the current statement in the tree.
  unsigned statementDepth = 0;
  /// The greatest height of an expression within the innermost lambda or function type.
  uint32_t tallestExpression = 0;
};

} // namespace fervor::syntax
