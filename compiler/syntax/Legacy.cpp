// Every spelling from before Mojo 1.2 that the parser accepts, and its rewriting.
#include "compiler/syntax/Legacy.h"

#include "compiler/syntax/LegacyCollector.h"
#include "compiler/syntax/Parser.h"
#include "support/Diagnostics.h"

namespace fervor::syntax {
namespace {

/// The name of a decorator, with or without operands.
StringRef decoratorName(const Expr &decorator) {
  const Expr &callee = decorator.kind == ExprKind::Call ? *decorator[0] : decorator;
  return callee.kind == ExprKind::Name ? callee.text : StringRef();
}

bool isInitializer(StringRef name) {
  return name == "__init__" || name == "__copyinit__" || name == "__moveinit__";
}

thread_local LegacyCollector *collector = nullptr;

} // namespace

LegacyCollector::LegacyCollector() { collector = this; }
LegacyCollector::~LegacyCollector() { collector = nullptr; }

void LegacyReporter::report(Location location, StringRef older, StringRef current) {
  report(location, older, "'" + older + "' is an older spelling; write '" + current + "'",
         older.size(), current);
}

void LegacyReporter::report(Location location, StringRef kind, const Twine &message,
                            unsigned length, StringRef replacement) {
  SmallVector<Edit, 1> edits;
  if (length != 0 || !replacement.empty())
    edits.push_back({location, length, replacement.str()});
  report(location, kind, message, edits);
}

void LegacyReporter::report(Location location, StringRef kind, const Twine &message,
                            ArrayRef<Edit> edits) {
  if (collector)
    return collector->found.push_back({location, kind.str(), message.str(), edits});
  if (!reported.insert(kind).second)
    return;
  mlir::InFlightDiagnostic warning = mlir::emitWarning(location, message);
  for (const Edit &edit : edits)
    attachFixIt(warning, edit.location, edit.length, edit.replacement);
}

void Parser::reportLegacy(const Token &token, StringRef current) {
  if (!panicking)
    legacy.report(source.locate(token.position), token.text, current);
}

void Parser::reportLegacy(Position position, StringRef kind, const Twine &message, StringRef older,
                          StringRef current) {
  if (!panicking)
    legacy.report(source.locate(position), kind, message, older.size(), current);
}

size_t Parser::indexOfToken(Position position) const {
  auto found = llvm::partition_point(tokens, [&](const Token &token) {
    return std::tie(token.position.line, token.position.column) <
           std::tie(position.line, position.column);
  });
  return found - tokens.begin();
}

/// The index of the token after a declaration's name and parameters.
size_t Parser::afterParameters(const Stmt &declaration) const {
  size_t index = indexOfToken(declaration.position) + 1;
  return tokens[index].kind == Tok::LeftBracket ? skipBrackets(index) : index;
}

/// Replaces what lies between the end of one token and the end of the same or a later one.
LegacyReporter::Edit Parser::editAfter(size_t kept, size_t last, const Twine &replacement) const {
  return {source.locate(source.positionOf(tokens[kept].end)), tokens[last].end - tokens[kept].end,
          replacement.str()};
}

/// Adds the edits that rename an argument in the function that has just been parsed, from the token
/// at `first`. Fails if the new name has another use there.
bool Parser::renameArgument(size_t first, StringRef older, StringRef current,
                            SmallVectorImpl<LegacyReporter::Edit> &edits) const {
  for (size_t index = first; index < cursor && older != current; ++index) {
    const Token &token = tokens[index];
    bool followsSeparator =
        tokens[index - 1].kind == Tok::Comma || tokens[index - 1].opensBracket();
    if (token.kind != Tok::Name || tokens[index - 1].kind == Tok::Dot ||
        (followsSeparator && tokens[index + 1].kind == Tok::Equal))
      continue;
    if (token.text == current)
      return false;
    if (token.text == older)
      edits.push_back({source.locate(token.position), token.end - token.begin, current.str()});
  }
  return true;
}

/// The text from `position` to the end of the last token on its line.
StringRef Parser::restOfLine(Position position) const {
  auto first = tokens.begin() + static_cast<ptrdiff_t>(indexOfToken(position));
  auto next =
      std::find_if(first + 1, tokens.end(), [&](const Token &token) { return token.indent != 0; });
  return source.text.slice(first->begin, std::prev(next)->end);
}

void Parser::replaceToken(Tok kind, StringRef text) {
  Token &token = tokens[cursor];
  reportLegacy(token, text);
  token.kind = kind;
  token.text = text;
}

void Parser::upgradeKeyword() {
  if (!at(Tok::Name) || peek(1).kind != Tok::Name)
    return;
  if (peek().isWord("fn"))
    replaceToken(Tok::Def, "def");
  else if (peek().isWord("alias"))
    replaceToken(Tok::Comptime, "comptime");
  else if (peek().isWord("let"))
    replaceToken(Tok::Var, "var");
}

void Parser::upgradeDecoratedKeyword(Exprs &decorators, bool &comptime) {
  if (decorators.size() != 1 || !decorators.front()->isName("parameter") ||
      (!at(Tok::If) && !at(Tok::For)))
    return;
  const Token &sign = tokens[cursor - 2], &keyword = peek();
  reportLegacy(sign.position, ("@parameter " + keyword.text).str(),
               "'@parameter " + keyword.text + "' is an older spelling; write 'comptime " +
                   keyword.text + "'",
               source.text.slice(sign.begin, keyword.begin), "comptime ");
  decorators.clear();
  comptime = true;
}

/// Elsewhere `fn(x)` is a call, so what follows the arguments must show that it is a type.
bool Parser::atLegacyFunctionType(bool typeExpected) const {
  if (!peek().isWord("fn"))
    return false;
  size_t index = cursor + 1;
  if (tokens[index].kind == Tok::LeftBracket)
    index = skipBrackets(index);
  if (tokens[index].kind != Tok::LeftParen)
    return false;
  const Token &next = tokens[skipBrackets(index)];
  return typeExpected || next.kind == Tok::Arrow ||
         llvm::any_of(
             std::initializer_list<StringRef>{"raises", "thin", "capturing", "escaping", "unified"},
             [&](StringRef effect) { return next.isWord(effect); });
}

void Parser::upgradeFunctionType(Function &function, size_t keywordIndex) {
  if (panicking)
    return;
  const Token &keyword = tokens[keywordIndex];
  size_t end = keywordIndex + 1;
  if (tokens[end].kind == Tok::LeftBracket)
    end = skipBrackets(end);
  end = skipBrackets(end);
  bool unified = false;
  for (size_t index = end; index < cursor && tokens[index].kind == Tok::Name; ++index)
    unified |= tokens[index].isWord("unified");
  bool becomesThin = !function.thin && !function.capturing && !unified;
  function.thin |= becomesThin;
  StringRef older = source.text.slice(keyword.begin, tokens[end - 1].end);
  reportLegacy(keyword.position, "fn(...)",
               Twine("'fn(...)' is an older spelling; write 'def(...)") +
                   (becomesThin ? " thin'" : "'"),
               older, ("def" + older.drop_front(2) + (becomesThin ? " thin" : "")).str());
}

bool Parser::acceptLegacyEffect() {
  if (!acceptWord("unified") && !acceptWord("register_passable"))
    return false;
  const Token &effect = previous();
  reportLegacy(effect.position, effect.text,
               "the '" + effect.text + "' effect is an older spelling; remove it", effect.text, "");
  return true;
}

void Parser::upgradeConvention(StringRef functionName, bool inCaptureList) {
  const Token &next = peek(1);
  bool precedesInput = next.kind == Tok::Name || next.kind == Tok::Star ||
                       next.kind == Tok::StarStar || next.kind == Tok::Def;
  if (!precedesInput && !(inCaptureList && peek().isWord("read")))
    return;
  bool initializesSelf = isInitializer(functionName) && next.isWord("self");
  if (peek().isWord("read") || peek().isWord("borrowed")) {
    replaceToken(Tok::Name, "imm");
  } else if (initializesSelf && (peek().isWord("inout") || peek().isWord("mut"))) {
    reportLegacy(peek().position, "inout self",
                 "'" + peek().text +
                     " self' in an initializer is an older spelling; write 'out self'",
                 peek().text, "out");
    tokens[cursor].text = "out";
  } else if (peek().isWord("inout")) {
    replaceToken(Tok::Name, "mut");
  } else if (peek().isWord("owned")) {
    if (functionName == "__del__" || functionName == "__moveinit__")
      replaceToken(Tok::Name, "deinit");
    else
      replaceToken(Tok::Var, "var");
  }
}

void Parser::upgradeKeywordVariadic(Input &input, Position start) {
  if (input.variadic != Variadic::Keyword || input.convention != Convention::Imm)
    return;
  reportLegacy(start, "**kwargs", "a '**' argument without 'var' is an older spelling", "", "var ");
  input.convention = Convention::Var;
}

void Parser::upgradeInlineConstraint(SmallVectorImpl<Constraint> &constraints) {
  if (!peek().isWord("where"))
    return;
  size_t first = cursor;
  parseConstraints(constraints);
  if (panicking || legacy.hasReported("inline where"))
    return;
  // The signature ends at the first `:` outside brackets, unless it is that of an alias.
  size_t end = cursor;
  while (tokens[end].kind != Tok::End && !tokens[end].closesBracket())
    end = skipBrackets(end);
  end = std::min(end + 1, tokens.size() - 1);
  SmallVector<LegacyReporter::Edit, 2> edits;
  bool isAlias = tokens[enteredLine].kind == Tok::Comptime;
  while (tokens[end].kind != Tok::End && !tokens[end].closesBracket() &&
         tokens[end].kind != (isAlias ? Tok::Equal : Tok::Colon))
    end = skipBrackets(end);
  if (openBrackets == 1 && tokens[end].kind != Tok::End)
    edits = {
        editAfter(first - 1, cursor - 1, ""),
        editAfter(end - 1, end - 1, " " + source.text.slice(tokens[first].begin, previous().end))};
  legacy.report(source.locate(tokens[first].position), "inline where",
                "'where' inside a parameter list is an older spelling; move the clause to the end "
                "of the declaration",
                edits);
}

StringRef Parser::upgradeName(const Token &token) {
  static constexpr std::pair<llvm::StringLiteral, llvm::StringLiteral> renamed[] = {
      {"__type_of", "type_of"}, {"__origin_of", "origin_of"}, {"__del__", "__deinit__"}};
  bool decorates = cursor >= 2 && tokens[cursor - 2].kind == Tok::At;
  if (decorates && token.isWord("doc_private")) {
    reportLegacy(token, "doc_hidden");
    return "doc_hidden";
  }
  for (auto [older, current] : renamed) {
    if (token.isWord(older)) {
      reportLegacy(token, current);
      return current;
    }
  }
  return token.text;
}

/// Returns null unless `call` is `constrained[condition, message...]()`.
Stmt *Parser::upgradeConstrained(const Expr *call, size_t firstToken) {
  if (call->kind != ExprKind::Call || call->children.size() != 1 || panicking)
    return nullptr;
  const Expr &callee = *(*call)[0];
  if (callee.kind != ExprKind::Subscript || !callee[0]->isName("constrained") ||
      callee.children.size() < 2 || !tokens[firstToken].isWord("constrained"))
    return nullptr;
  Exprs operands;
  for (const Expr *operand : callee.children.drop_front())
    operands.push_back(operand->kind == ExprKind::Keyword ? (*operand)[0] : operand);
  const Expr *condition = operands.front();
  const Expr *message = operands.size() == 2 ? operands.back() : nullptr;
  if (operands.size() > 2) {
    operands.front() = make(ExprKind::Name, call->position, {}, "String");
    message = make(ExprKind::Call, call->position, operands);
  }
  StringRef inside = source.text.slice(tokens[firstToken + 1].end, tokens[cursor - 3].begin);
  reportLegacy(call->position, "constrained",
               "'constrained[...]()' is an older spelling; write 'comptime assert'",
               source.text.slice(tokens[firstToken].begin, previous().end),
               ("comptime assert " + inside.trim().rtrim(',')).str());
  Stmt *assertion = make(StmtKind::Assert, call->position, {condition, message});
  assertion->comptime = true;
  return assertion;
}

void Parser::upgradeDeclaringWalrus(const Expr *binding) {
  reportLegacy(binding->position,
               "var :=", "declaring with ':=' is an older spelling; declare the variable first",
               "var ", "");
}

Stmt *Parser::upgradeRelativeImport(const Token &keyword) {
  Stmt *statement = make(StmtKind::FromImport, peek().position);
  StringRef dots = parseLeadingDots();
  Position position = peek().position;
  StringRef path = parseDottedName();
  StringRef name = path.substr(path.rfind('.') + 1);
  statement->name = source.save(StringRef((dots + path.drop_back(name.size()).rtrim('.')).str()));
  std::string current = ("from " + statement->name + " import " + name).str();
  reportLegacy(keyword.position, "import .",
               "a relative 'import' is an older spelling; write '" + current + "'",
               source.text.slice(keyword.begin, previous().end), current);
  ImportedName imported{position, name, parseImportAlias()};
  statement->imports = source.save(ArrayRef<ImportedName>(imported));
  return statement;
}

const Expr *Parser::upgradeExport(const Expr *decorator, const Stmt &declaration,
                                  Function &function) {
  const Expr *option = decorator->kind == ExprKind::Call ? decorator->children.back() : nullptr;
  bool namesAbi = option && option->kind == ExprKind::Keyword && option->text == "ABI";
  if (function.hasAbi && !namesAbi)
    return decorator;
  bool hadAbi = std::exchange(function.hasAbi, true);
  if (!hadAbi)
    function.cAbi = namesAbi ? (*option)[0]->text == "C" : !function.raises;

  StringRef kind = namesAbi ? "@export(ABI=)" : "@export";
  if (!legacy.hasReported(kind)) {
    StringRef effect = function.cAbi ? "abi(\"C\")" : "abi(\"Mojo\")";
    SmallVector<LegacyReporter::Edit, 2> edits;
    if (namesAbi) {
      size_t separator = indexOfToken(option->position) - 1;
      bool isAlone = tokens[separator].kind == Tok::LeftParen;
      edits.push_back(
          editAfter(separator - 1, isAlone ? skipBrackets(separator) - 1 : separator + 3, ""));
    }
    if (size_t closer = skipBrackets(afterParameters(declaration)) - 1; !hadAbi)
      edits.push_back(editAfter(closer, closer, " " + effect));
    legacy.report(source.locate(namesAbi ? option->position : decorator->position), kind,
                  Twine(namesAbi ? "'ABI='" : "'@export' with no 'abi'") +
                      " is an older spelling; write " + effect + " after the arguments",
                  edits);
  }
  if (!namesAbi)
    return decorator;
  ArrayRef<const Expr *> rest = decorator->children.drop_back();
  return rest.size() == 1 ? rest.front() : make(ExprKind::Call, decorator->position, rest);
}

void Parser::upgradeFunction(Stmt &declaration, Function &function) {
  Exprs decorators(declaration.decorators);
  for (const Expr *&decorator : decorators) {
    if (decorator->isName("parameter")) {
      reportLegacy(decorator->position, "@parameter",
                   "'@parameter' on a function is an older spelling; write '@__parameter', or use "
                   "a capture list",
                   "parameter", "__parameter");
      decorator = make(ExprKind::Name, decorator->position, {}, "__parameter");
    } else if (decoratorName(*decorator) == "export") {
      decorator = upgradeExport(decorator, declaration, function);
    }
  }
  declaration.decorators = source.save(decorators);
  if (scope != Scope::Module && scope != Scope::Function)
    upgradeLifecycleMethod(declaration, function);
}

void Parser::upgradeLifecycleMethod(Stmt &declaration, Function &function) {
  SmallVector<Input> arguments(function.arguments);
  StringRef name = declaration.name;
  if (name == "__del__" && !arguments.empty()) {
    SmallVector<LegacyReporter::Edit, 2> edits{
        {source.locate(declaration.position), unsigned(name.size()), "__deinit__"}};
    size_t self = indexOfToken(arguments.front().position);
    if (arguments.front().convention != Convention::Deinit)
      edits.push_back(editAfter(afterParameters(declaration), self, "deinit " + tokens[self].text));
    legacy.report(edits.front().location, name,
                  "'__del__' is an older spelling; write '__deinit__'", edits);
    declaration.name = "__deinit__";
    arguments.front().convention = Convention::Deinit;
    function.arguments = source.save(arguments);
    return;
  }
  if (arguments.size() != 2)
    return;
  Input &other = arguments.back();
  bool copies = name == "__copyinit__";
  StringRef keyword = copies ? "copy" : "move";
  SmallVector<LegacyReporter::Edit> edits;
  if (copies || name == "__moveinit__") {
    std::string current =
        ("__init__(out self, *, " + Twine(copies ? "" : "deinit ") + keyword + ": Self)").str();
    Location location = source.locate(declaration.position);
    size_t body = skipBrackets(afterParameters(declaration));
    edits.push_back({location,
                     tokens[body - 1].end - tokens[indexOfToken(declaration.position)].begin,
                     current});
    if (!renameArgument(body, other.name, keyword, edits))
      edits.clear();
    legacy.report(location, name, "'" + name + "' is an older spelling; write '" + current + "'",
                  edits);
  } else if (name == "__init__" && other.name == "take" && other.binding == Binding::Keyword &&
             other.convention == Convention::Deinit) {
    if (!renameArgument(indexOfToken(other.position), "take", "move", edits))
      edits.clear();
    legacy.report(source.locate(other.position),
                  "take=", "'take' in a move initializer is an older spelling; write 'move'",
                  edits);
  } else {
    return;
  }

  bool isRequirement = function.body.size() == 1 &&
                       function.body[0]->kind == StmtKind::Expression &&
                       function.body[0]->exprs[0]->kind == ExprKind::Ellipsis;
  if (other.name != keyword && !isRequirement) {
    const Expr *older = make(ExprKind::Name, other.position, {}, other.name);
    const Expr *value = make(ExprKind::Name, other.position, {}, keyword);
    const Expr *binding = make(ExprKind::Binding, other.position, {older}, "ref");
    SmallVector<const Stmt *> body{
        make(StmtKind::Assign, other.position, {nullptr, value, binding})};
    llvm::append_range(body, function.body);
    function.body = source.save(body);
  }
  declaration.name = "__init__";
  arguments.front().binding = Binding::PositionalOrKeyword;
  other.name = keyword;
  other.binding = Binding::Keyword;
  if (!copies)
    other.convention = Convention::Deinit;
  function.arguments = source.save(arguments);
}

LegacyReporter::Edit Parser::addConformance(const Stmt &declaration, StringRef entry) const {
  size_t list = afterParameters(declaration);
  if (tokens[list].kind != Tok::LeftParen)
    return editAfter(list - 1, list - 1, "(" + entry + ")");
  return editAfter(list, list, entry + (declaration.conformances.empty() ? "" : ", "));
}

void Parser::upgradeStruct(Stmt &declaration) {
  if (panicking)
    return;
  Exprs decorators;
  SmallVector<Conformance> conformances(declaration.conformances);
  for (const Expr *decorator : declaration.decorators) {
    Position position = decorator->position;
    auto replace = [&](StringRef trait, bool negated, StringRef replacement) {
      if (llvm::none_of(conformances, [&](auto &listed) { return listed.trait->isName(trait); }))
        conformances.push_back({make(ExprKind::Name, position, {}, trait), negated});
      std::string kind = ("@" + decoratorName(*decorator)).str();
      if (legacy.hasReported(kind))
        return;
      std::string entry = ((negated ? "not " : "") + trait).str();
      Location sign = source.locate({position.line, position.column - 1});
      SmallVector<LegacyReporter::Edit, 2> edits{
          {sign, static_cast<unsigned>(restOfLine(position).size() + 1), replacement.str()}};
      if (llvm::none_of(declaration.conformances,
                        [&](auto &listed) { return listed.trait->isName(trait); }))
        edits.push_back(addConformance(declaration, entry));
      legacy.report(sign, kind,
                    "'" + kind + "' is an older spelling; " +
                        (replacement.empty() ? "" : ("write '" + replacement + "' and ").str()) +
                        "list '" + entry + "' after the struct's name",
                    edits);
    };
    if (decorator->isName("value")) {
      replace("ImplicitlyCopyable", false, "@fieldwise_init");
      decorators.push_back(make(ExprKind::Call, position,
                                {make(ExprKind::Name, position, {}, "fieldwise_init"),
                                 make(ExprKind::String, position, {}, "unless_written")}));
    } else if (decoratorName(*decorator) == "register_passable") {
      bool trivial = decorator->children.size() == 2 && (*decorator)[1]->text == "trivial";
      replace(trivial ? "TrivialRegisterPassable" : "RegisterPassable", false, "");
    } else if (decorator->isName("explicit_destroy")) {
      replace("Deinitable", true, "");
    } else {
      decorators.push_back(decorator);
    }
  }
  declaration.decorators = source.save(decorators);
  declaration.conformances = source.save(conformances);
}

} // namespace fervor::syntax
