#include "tools/lsp/Layout.h"

#include "compiler/syntax/Lexer.h"
#include "tools/common/ParsedText.h"

namespace fervor::lsp {

bool mentions(ArrayRef<Token> tokens, StringRef name) {
  return llvm::any_of(
      tokens, [&](const Token &token) { return token.kind == Tok::Name && token.text == name; });
}

static bool isAtom(const Token &token) {
  return llvm::is_contained({Tok::Name, Tok::Int, Tok::Float, Tok::String, Tok::True, Tok::False,
                             Tok::None, Tok::Ellipsis},
                            token.kind);
}

bool endsOperand(const Token &token) {
  return isAtom(token) || token.closesBracket() ||
         llvm::is_contained({Tok::TStringEnd, Tok::Caret, Tok::Invalid}, token.kind);
}

Layout::Layout(MLIRContext &context, const Text &text) : text(text) {
  mlir::ScopedDiagnosticHandler silence(&context, [](mlir::Diagnostic &) {});
  syntax::Source source(StringAttr::get(&context), text.whole(), arena, {});
  tokens = succeeded(source.checkEncoding()) ? syntax::tokenize(source) : std::vector<Token>(1);
  for (size_t next = 0; tokens[next].kind != Tok::End; next = lines.back().end)
    lines.push_back(readLine(next));
  collect(lines, /*holdsFields=*/false, declarations, 0);
}

Line Layout::readLine(size_t first) const {
  size_t depth = 0;
  // Where the line would end if its brackets turn out never to close.
  size_t guess = 0;
  for (size_t index = first;; ++index) {
    const Token &token = tokens[index];
    if (index > first && token.indent != 0) {
      if (depth == 0)
        return {first, index, true};
      const Token &before = tokens[index - 1];
      bool isOutdented = token.indent <= tokens[first].indent && !token.closesBracket();
      bool startsStatement =
          token.kind == Tok::Name ||
          llvm::is_contained({Tok::Var, Tok::Return, Tok::Pass, Tok::Raise}, token.kind);
      if (!guess &&
          (isOutdented || (startsStatement && (endsOperand(before) || before.kind == Tok::Colon))))
        guess = index;
      bool declares = llvm::is_contained({Tok::Def, Tok::Struct, Tok::Trait}, token.kind) &&
                      tokens[index + 1].kind == Tok::Name;
      if (token.kind == Tok::End || declares)
        return {first, guess ? guess : index, false};
    }
    if (token.opensBracket())
      ++depth;
    else if (token.closesBracket() && depth > 0)
      --depth;
  }
}

std::optional<Declaration::Kind> Layout::kindOf(const Line &line, bool holdsFields) const {
  using enum Declaration::Kind;
  const Token &keyword = tokens[line.first];
  if (line.end - line.first < 2 || tokens[line.first + 1].kind != Tok::Name)
    return std::nullopt;
  if (keyword.kind == Tok::Def || keyword.isWord("fn"))
    return Function;
  if (keyword.kind == Tok::Struct)
    return Struct;
  if (keyword.kind == Tok::Trait)
    return Trait;
  if (keyword.isWord("__extension"))
    return Extension;
  if (keyword.kind == Tok::Var && holdsFields)
    return Field;
  if ((keyword.kind == Tok::Comptime || keyword.isWord("alias")) &&
      llvm::is_contained({Tok::Equal, Tok::Colon, Tok::LeftBracket}, tokens[line.first + 2].kind))
    return Alias;
  return std::nullopt;
}

size_t Layout::findHeaderEnd(ArrayRef<Line> own) const {
  for (const Line &line : own) {
    const Token &first = tokens[line.first];
    if (&line != own.begin() && first.kind != Tok::Arrow && !first.isWord("raises") &&
        !first.isWord("where"))
      return line.first;
    int depth = 0;
    for (size_t index = line.first; index < line.end; ++index) {
      depth += tokens[index].opensBracket() - tokens[index].closesBracket();
      if (depth <= 0 && tokens[index].kind == Tok::Colon)
        return index;
    }
  }
  return own.back().end;
}

void Layout::collect(ArrayRef<Line> block, bool holdsFields, std::vector<Declaration> &found,
                     unsigned depth) const {
  using Kind = Declaration::Kind;
  std::optional<size_t> decorated;
  while (!block.empty() && depth < syntax::Limits().maxNesting) {
    const Line &line = block.front();
    const Token &keyword = tokens[line.first];
    size_t first = decorated.value_or(line.first);
    decorated = keyword.kind == Tok::At ? std::optional(first) : std::nullopt;
    std::optional<Kind> kind = kindOf(line, holdsFields);
    if (!kind) {
      block = block.drop_front();
      continue;
    }
    ArrayRef<Line> body = block.drop_front().take_while(
        [&](const Line &each) { return tokens[each.first].indent > keyword.indent; });
    ArrayRef<Line> own = block.take_front(body.size() + 1);
    block = block.drop_front(own.size());
    Declaration declaration{*kind, first, line.first + 1, own.back().end, own.back().end};
    size_t docstring = declaration.end;
    if (*kind != Kind::Alias && *kind != Kind::Field) {
      declaration.headerEnd = findHeaderEnd(own);
      docstring = std::min(declaration.headerEnd + 1, declaration.end - 1);
      collect(body, *kind == Kind::Struct, declaration.members, depth + 1);
    }
    if (tokens[docstring].kind == Tok::String && tokens[docstring].indent >= keyword.indent)
      declaration.docstring = tokens[docstring].text;
    found.push_back(std::move(declaration));
  }
}

size_t Layout::tokenFrom(size_t offset) const {
  auto found =
      llvm::partition_point(tokens, [&](const Token &token) { return token.begin < offset; });
  return std::min<size_t>(found - tokens.begin(), tokens.size() - 1);
}

const Token *Layout::nameAt(size_t offset) const {
  size_t next = tokenFrom(offset);
  if (tokens[next].kind == Tok::Name && tokens[next].begin == offset)
    return &tokens[next];
  if (next > 0 && tokens[next - 1].kind == Tok::Name && tokens[next - 1].end >= offset)
    return &tokens[next - 1];
  return nullptr;
}

const Line *Layout::lineOf(size_t token) const {
  auto after = llvm::partition_point(lines, [&](const Line &line) { return line.first <= token; });
  return after == lines.begin() ? nullptr : &*std::prev(after);
}

SmallVector<const Declaration *> Layout::around(size_t token) const {
  SmallVector<const Declaration *> chain;
  for (ArrayRef<Declaration> level = declarations;; level = chain.back()->members) {
    const auto *found =
        llvm::partition_point(level, [&](const Declaration &each) { return each.end <= token; });
    if (found == level.end() || found->first > token)
      return chain;
    chain.push_back(found);
  }
}

const Declaration *Layout::declaredAt(size_t token) const {
  SmallVector<const Declaration *> chain = around(token);
  return !chain.empty() && chain.back()->name == token ? chain.back() : nullptr;
}

SmallVector<size_t> Layout::openBrackets(size_t token) const {
  SmallVector<size_t> open;
  const Line *line = token == 0 ? nullptr : lineOf(token - 1);
  for (size_t index = line ? line->first : token; index < token; ++index) {
    if (tokens[index].opensBracket())
      open.push_back(index);
    else if (tokens[index].closesBracket() && !open.empty())
      open.pop_back();
  }
  return open;
}

std::string Layout::spell(size_t first, size_t end) const {
  return tools::spellOnOneLine(text.content(), tokens, first, end);
}

} // namespace fervor::lsp
