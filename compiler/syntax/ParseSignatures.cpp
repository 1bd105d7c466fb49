// What a function, a lambda and a function type have in common.
#include "compiler/syntax/Parser.h"

#include "llvm/Support/SaveAndRestore.h"

namespace fervor::syntax {
namespace {

std::optional<Convention> conventionNamed(const Token &token) {
  if (token.kind == Tok::Var)
    return Convention::Var;
  if (token.kind == Tok::Ref)
    return Convention::Ref;
  if (token.isWord("imm"))
    return Convention::Imm;
  if (token.isWord("mut"))
    return Convention::Mut;
  if (token.isWord("out"))
    return Convention::Out;
  if (token.isWord("deinit"))
    return Convention::Deinit;
  return std::nullopt;
}

bool endsErrorType(const Token &token) {
  return llvm::any_of(std::initializer_list<StringRef>{"thin", "abi", "capturing", "where",
                                                       "raises", "escaping", "unified",
                                                       "register_passable"},
                      [&](StringRef word) { return token.isWord(word); });
}

bool isOut(const Input &input) { return input.convention == Convention::Out; }

} // namespace

Function Parser::parseSignature(SignatureKind kind, StringRef name) {
  Function function;
  SmallVector<Constraint> constraints;
  function.parameters = parseParameters(kind, constraints);
  if (kind == SignatureKind::Lambda && at(Tok::Name) && !endsErrorType(peek()))
    fail(peek().position, "the arguments of a lambda need parentheses and types");
  if (kind != SignatureKind::Lambda || at(Tok::LeftParen))
    function.arguments = parseInputs(Tok::LeftParen, [&] { return parseArgument(kind, name); });
  parseEffects(function, kind);
  if (kind != SignatureKind::Type && at(Tok::LeftBrace))
    parseCaptures(function);

  if (at(Tok::Arrow)) {
    Position arrow = takeOperator().position;
    if (llvm::any_of(function.arguments, isOut))
      complain(arrow, "a function with an 'out' argument cannot also have a result type");
    function.returnsRef = accept(Tok::Ref);
    if (function.returnsRef && !at(Tok::LeftBracket))
      failExpecting("the origin of the result, as in 'ref[self]'");
    if (function.returnsRef)
      function.resultOrigins = parseOrigins();
    size_t first = cursor;
    function.resultType = parseType();
    if (kind == SignatureKind::Declaration && !function.returnsRef &&
        function.resultType->kind != ExprKind::FunctionType)
      markEnclosable(Enclosable::Kind::ResultType, first);
  }
  if (kind == SignatureKind::Declaration || function.thin)
    parseConstraints(constraints);
  function.constraints = source.save(constraints);
  return function;
}

const Expr *Parser::parseFunctionExpression() {
  Nested nested(*this);
  llvm::SaveAndRestore plain(inPattern, false);
  uint32_t tallestOutside = std::exchange(tallestExpression, 0);
  size_t keywordIndex = cursor;
  const Token &keyword = take();
  bool isLambda = keyword.kind == Tok::Lambda;
  Function function = parseSignature(isLambda ? SignatureKind::Lambda : SignatureKind::Type);
  if (isLambda) {
    if (!at(Tok::Colon))
      failExpecting("':' before the body of the lambda");
    takeOperator();
    const Expr *body = parseConditional();
    const Stmt *result = make(StmtKind::Return, body->position, {body});
    function.body = source.save(Block(result));
  } else if (keyword.kind != Tok::Def) {
    upgradeFunctionType(function, keywordIndex);
  }
  Expr *expr = make(isLambda ? ExprKind::Lambda : ExprKind::FunctionType, keyword.position);
  expr->function = source.create(function);
  expr->height = tallestExpression + 1;
  tallestExpression = std::max(tallestOutside, expr->height);
  return expr;
}

ArrayRef<Input> Parser::parseParameters(SignatureKind kind,
                                        SmallVectorImpl<Constraint> &constraints) {
  if (!at(Tok::LeftBracket))
    return {};
  return parseInputs(Tok::LeftBracket, [&] {
    Input input;
    parseInputRest(input, kind);
    if (input.variadic == Variadic::Keyword)
      complain(input.position, "there are no '**' parameters");
    else if (!input.type)
      complain(input.position, "the parameter '" + input.name + "' needs a type");
    upgradeInlineConstraint(constraints);
    if (!input.defaultValue && accept(Tok::Equal))
      input.defaultValue = parseConditional();
    return input;
  });
}

ArrayRef<Input> Parser::parseInputs(Tok open, function_ref<Input()> parseOne) {
  // The markers, in the order that they must come in.
  enum class Marker { None, InferOnly, PositionalOnly, KeywordOnly };
  Marker last = Marker::None;
  bool sawMarker = false;
  std::optional<Position> danglingStar;
  SmallVector<Input> inputs;

  auto mark = [&](Marker marker, Position position) {
    if (marker <= last)
      complain(position, "the markers come in the order '//', '/', '*', and once each");
    last = marker;
  };
  auto rebindEarlier = [&](Binding binding, const Token &marker) {
    if (inputs.empty())
      complain(marker.position, "'" + marker.text + "' cannot come first");
    for (Input &input : inputs)
      if (input.binding == Binding::PositionalOrKeyword)
        input.binding = binding;
  };
  markNext(Role::Declaring);
  parseBracketed(open, [&] {
    Position position = peek().position;
    if (at(Tok::SlashSlash)) {
      if (open != Tok::LeftBracket)
        complain(position, "'//' marks infer-only parameters, and cannot stand among arguments");
      // A variadic may be infer-only, and then does not make what follows keyword-only.
      if (!sawMarker) {
        last = Marker::None;
        for (Input &input : inputs)
          input.binding = Binding::PositionalOrKeyword;
      }
      mark(Marker::InferOnly, position);
      rebindEarlier(Binding::InferOnly, take());
    } else if (at(Tok::Slash)) {
      mark(Marker::PositionalOnly, position);
      rebindEarlier(Binding::Positional, take());
    } else if (at(Tok::Star) && (peek(1).kind == Tok::Comma || peek(1).closesBracket())) {
      take();
      mark(Marker::KeywordOnly, position);
      danglingStar = position;
    } else {
      Input input = parseOne();
      danglingStar.reset();
      if (last == Marker::KeywordOnly || input.variadic == Variadic::Keyword)
        input.binding = Binding::Keyword;
      if (input.variadic == Variadic::Positional) {
        input.binding = Binding::Positional;
        mark(Marker::KeywordOnly, position);
      }
      inputs.push_back(input);
      return;
    }
    sawMarker = true;
  });
  if (danglingStar)
    complain(*danglingStar, "'*' cannot come last");
  checkInputs(inputs);
  return source.save(inputs);
}

void Parser::checkInputs(ArrayRef<Input> inputs) {
  llvm::SmallDenseSet<StringRef> names;
  bool sawDefault = false, sawOut = false, sawKeywordVariadic = false;
  for (const Input &input : inputs) {
    bool variadic = input.variadic != Variadic::No;
    auto refuse = [&](const Twine &message) { complain(input.position, message); };
    if (!input.name.empty() && input.name != "_" && !names.insert(input.name).second)
      refuse("'" + input.name + "' is declared twice");
    if (isOut(input)) {
      if (std::exchange(sawOut, true))
        refuse("a function can have only one 'out' argument");
      if (variadic || input.defaultValue)
        refuse("an 'out' argument cannot be variadic or have a default");
      continue;
    }
    if (sawKeywordVariadic)
      refuse("nothing can follow a '**' argument");
    sawKeywordVariadic = input.variadic == Variadic::Keyword;
    if (input.defaultValue && (variadic || input.convention == Convention::Mut))
      refuse(Twine(variadic ? "a variadic input" : "a 'mut' argument") + " cannot have a default");
    if (variadic || input.binding == Binding::Keyword || input.binding == Binding::InferOnly)
      continue;
    if (sawDefault && !input.defaultValue)
      refuse("'" + input.name + "' needs a default, because it follows one");
    sawDefault |= input.defaultValue != nullptr;
  }
}

Input Parser::parseArgument(SignatureKind kind, StringRef functionName) {
  Input input;
  Position start = peek().position;
  parseConvention(input, functionName);
  // Published code has `mut out: String`, where the word cannot be a convention.
  bool hasConvention = peek().position.column != start.column;
  if (!hasConvention && peek().kind == Tok::Name && peek(1).kind == Tok::Colon &&
      conventionNamed(peek()))
    complain(peek().position, "'" + peek().text + "' is a convention, and cannot name an argument");
  parseInputRest(input, kind);
  upgradeKeywordVariadic(input, start);
  if (peek().isWord("where"))
    fail(peek().position, "a 'where' clause belongs at the end of the signature");
  if (kind == SignatureKind::Type && input.convention == Convention::Deinit)
    complain(input.position, "a function type cannot have a 'deinit' argument; use 'var'");
  return input;
}

void Parser::parseConvention(Input &input, StringRef functionName) {
  upgradeConvention(functionName, /*inCaptureList=*/false);
  std::optional<Convention> convention = conventionNamed(peek());
  Tok next = peek(1).kind;
  bool namesInput = next == Tok::Colon || next == Tok::Comma || peek(1).closesBracket();
  if (!convention || (at(Tok::Name) && namesInput))
    return;
  take();
  input.convention = *convention;
  if (at(Tok::LeftBracket) && (convention == Convention::Ref || convention == Convention::Out))
    input.origins = parseOrigins();
}

void Parser::parseInputRest(Input &input, SignatureKind kind) {
  input.position = peek().position;
  if (accept(Tok::Star))
    input.variadic = Variadic::Positional;
  else if (accept(Tok::StarStar))
    input.variadic = Variadic::Keyword;
  bool unnamed = kind == SignatureKind::Type && peek(1).kind != Tok::Colon;
  if (!unnamed) {
    const Token &name = expectName("a name");
    input.name = name.text;
    input.position = name.position;
  }
  if (unnamed || accept(Tok::Colon)) {
    Position start = peek().position;
    input.type = accept(Tok::Star) ? make(ExprKind::Star, start, {parseType()}) : parseType();
  }
  if (accept(Tok::Equal))
    input.defaultValue = parseConditional();
}

ArrayRef<const Expr *> Parser::parseOrigins() {
  Exprs origins;
  markNext(Role::Declaring);
  parseBracketed(Tok::LeftBracket, [&] { origins.push_back(parseConditional()); });
  return source.save(origins);
}

void Parser::parseEffects(Function &function, SignatureKind kind) {
  Position first = peek().position;
  auto acceptEffect = [&](StringRef word, bool &flag) {
    if (!acceptWord(word))
      return false;
    if (std::exchange(flag, true))
      complain(previous().position, "'" + word + "' is given twice");
    return true;
  };
  while (true) {
    if (acceptEffect("raises", function.raises)) {
      if ((at(Tok::Name) && !endsErrorType(peek())) || at(Tok::LeftParen))
        function.errorType = parsePostfix();
    } else if (acceptEffect("thin", function.thin)) {
      if (kind != SignatureKind::Type)
        complain(previous().position, "only a function type can be 'thin'");
    } else if (acceptEffect("capturing", function.capturing)) {
      // The captured origins follow from the closure itself.
      if (at(Tok::LeftBracket))
        (void)parseOrigins();
    } else if (acceptEffect("abi", function.hasAbi)) {
      markNext(Role::Trailer);
      expect(Tok::LeftParen, "after 'abi'");
      llvm::SaveAndRestore inside(openBrackets, openBrackets + 1);
      if (!at(Tok::String) || (peek().text != "C" && peek().text != "Mojo"))
        failExpecting("\"C\" or \"Mojo\"");
      function.cAbi = take().text == "C";
      expect(Tok::RightParen);
    } else if (acceptWord("escaping")) {
      complain(previous().position, "there are no 'escaping' closures; use a capture list");
    } else if (!acceptLegacyEffect()) {
      break;
    }
  }
  if (function.cAbi && function.raises)
    complain(first, "a function with abi(\"C\") cannot raise");
}

void Parser::parseCaptures(Function &function) {
  SmallVector<Capture> captures;
  llvm::SmallDenseSet<StringRef> names;
  markNext(Role::Declaring);
  parseBracketed(Tok::LeftBrace, [&] {
    upgradeConvention(/*functionName=*/"", /*inCaptureList=*/true);
    Capture capture{.position = peek().position};
    std::optional<CaptureMode> mode;
    if (accept(Tok::Var))
      mode = CaptureMode::Copy;
    else if (accept(Tok::Ref))
      mode = CaptureMode::Ref;
    else if (acceptWord("mut"))
      mode = CaptureMode::Mut;
    else if (acceptWord("imm"))
      mode = CaptureMode::Imm;
    if (!mode || at(Tok::Name)) {
      const Token &name = expectName("a capture");
      capture.name = name.text;
      capture.position = name.position;
    }
    if (at(Tok::Caret)) {
      markNext(Role::Transfer);
      take();
      if (mode && mode != CaptureMode::Copy)
        complain(previous().position, "only a 'var' capture can transfer with '^'");
      mode = CaptureMode::Move;
    }
    capture.mode = mode.value_or(CaptureMode::Imm);
    if (!names.insert(capture.name).second)
      complain(capture.position, capture.name.empty()
                                     ? "a capture list can have only one default"
                                     : ("'" + capture.name + "' is captured twice").str());
    captures.push_back(capture);
  });
  function.hasCaptureList = true;
  function.captures = source.save(captures);
}

void Parser::parseConstraints(SmallVectorImpl<Constraint> &constraints) {
  while (acceptWord("where")) {
    Constraint constraint{parseBinary(Precedence::Or)};
    const Expr &written = *constraint.condition;
    if (written.kind == ExprKind::Tuple && written.children.size() == 2) {
      if (written[1]->kind != ExprKind::String)
        complain(written[1]->position, "the message must be a string literal");
      constraint = {written[0], written[1]->text};
    } else if (accept(Tok::Else)) {
      constraint.message = parseMessage();
    }
    constraints.push_back(constraint);
  }
}

StringRef Parser::parseMessage() {
  const Expr *message = parsePrefix();
  if (message->kind != ExprKind::String)
    complain(message->position, "the message must be a string literal");
  return message->text;
}

} // namespace fervor::syntax
