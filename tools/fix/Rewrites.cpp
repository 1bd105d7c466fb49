#include "tools/fix/Rewrites.h"

namespace fervor::fix {
namespace {

using syntax::OlderSpelling;

/// The first token of the line on which the statement at `index` stands.
size_t lineOf(const Tokens &tokens, size_t index) {
  while (tokens[index].indent == 0 || tokens.role(index) != Role::StartsLine)
    --index;
  return index;
}

/// The first statement after `index` that is indented less than `column`.
size_t endOfBlock(const Tokens &tokens, size_t index, size_t column) {
  do
    index = tokens.nextStatement(index);
  while (tokens[index].kind != Tok::End &&
         (tokens[index].indent == 0 || tokens[index].indent >= column));
  return index;
}

size_t endOfFunction(const Tokens &tokens, size_t line) {
  size_t header = line;
  while (header > 0 && tokens[header].kind != Tok::Def)
    for (size_t column = tokens[header].indent; header > 0 && tokens[header].indent >= column;)
      header = lineOf(tokens, header - 1);
  return endOfBlock(tokens, line, tokens[header].indent + 1);
}

/// Such a variable belonged to the whole function, and `var` confines it to its block.
bool isUsedAfterItsBlock(const Tokens &tokens, size_t name) {
  size_t line = lineOf(tokens, name);
  bool followsColon = tokens[tokens.nextStatement(line) - 1].kind == Tok::Colon;
  size_t end = endOfFunction(tokens, line);
  size_t index = endOfBlock(tokens, name, tokens[line].indent + followsColon);
  for (; index < end; ++index)
    if (tokens.isVariable(index) && tokens[index].text == tokens[name].text)
      return true;
  return false;
}

/// Puts `var` before an assignment whose targets are all new.
std::optional<Fix> declareVariables(const Tokens &tokens, size_t name,
                                    const DenseSet<size_t> &news) {
  size_t first = tokens.statementOf(name), index = first;
  for (;; index += 2) {
    if (!tokens[index].isWord("_") && (!news.contains(index) || isUsedAfterItsBlock(tokens, index)))
      return std::nullopt;
    if (tokens[index + 1].kind != Tok::Comma)
      break;
  }
  if (name > index ||
      (tokens[index + 1].kind != Tok::Equal && tokens[index + 1].kind != Tok::Colon))
    return std::nullopt;
  return Fix{tokens.insertBefore(first, "var ")};
}

Fix fixItOf(const Tokens &tokens, const OlderSpelling &spelling) {
  Fix fix;
  for (const syntax::LegacyReporter::Edit &edit : spelling.edits) {
    size_t begin = tokens.offsetOf(edit.location);
    fix.push_back({begin, begin + edit.length, edit.replacement});
  }
  return fix;
}

/// Whether the struct that the decorator at `index` marks has an initializer that takes each field.
bool hasFieldwiseInitializer(const Tokens &tokens, size_t index) {
  using syntax::Stmt;
  const Stmt *structure = *llvm::find_if(tokens.module(), [&](const Stmt *statement) {
    return statement->position.line > tokens[index].position.line;
  });
  syntax::Block members = structure->blocks.front();
  size_t fields = llvm::count_if(
      members, [](const Stmt *member) { return member->kind == syntax::StmtKind::Assign; });
  return llvm::any_of(members, [&](const Stmt *member) {
    return member->function && member->name == "__init__" &&
           member->function->arguments.size() == fields + 1 &&
           member->function->arguments.back().binding != syntax::Binding::Keyword;
  });
}

/// `import math` binds `math`, and `import std.math` would not.
std::optional<Fix> importFromStd(const Tokens &tokens, size_t name) {
  if (tokens[name + 1].kind == Tok::Dot)
    return std::nullopt;
  Fix fix{tokens.insertBefore(name, "std.")};
  if (tokens[name + 1].kind != Tok::As)
    fix.push_back(tokens.insertAfter(name, " as " + tokens.spelling(name)));
  return fix;
}

std::optional<Fix> spellTupleType(const Tokens &tokens, size_t open) {
  if (tokens[open].kind != Tok::LeftParen)
    return std::nullopt;
  size_t close = tokens.partner(open);
  return Fix{tokens.replace(open, open, "Tuple["), tokens.replace(close, close, "]")};
}

} // namespace

Proposals proposeFixes(const Tokens &tokens, ArrayRef<OlderSpelling> spellings) {
  constexpr StringRef implicitDeclaration = "implicit declaration";
  DenseSet<size_t> newVariables;
  for (const OlderSpelling &spelling : spellings)
    if (spelling.kind == implicitDeclaration)
      newVariables.insert(tokens.indexOf(spelling.location));

  Proposals proposals;
  SmallVector<const OlderSpelling *> deprecated;
  for (const OlderSpelling &spelling : spellings) {
    size_t index = tokens.indexOf(spelling.location);
    std::optional<Fix> fix;
    if (StringRef(spelling.message).contains("' is deprecated: "))
      deprecated.push_back(&spelling);
    else if (spelling.kind == implicitDeclaration)
      fix = declareVariables(tokens, index, newVariables);
    else if (spelling.kind == "import without std" && tokens[index - 1].kind != Tok::From)
      fix = importFromStd(tokens, index);
    else if (spelling.kind == "tuple type")
      fix = spellTupleType(tokens, index);
    else if (!spelling.edits.empty())
      fix = fixItOf(tokens, spelling);
    if (spelling.kind == "@value" && hasFieldwiseInitializer(tokens, index))
      fix->front().replacement.clear();
    if (fix)
      proposals.certain.push_back(*fix);
  }
  proposeLibraryFixes(tokens, deprecated, proposals);
  return proposals;
}

} // namespace fervor::fix
