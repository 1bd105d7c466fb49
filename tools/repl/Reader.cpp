#include "tools/repl/Reader.h"

#include "compiler/syntax/Lexer.h"
#include "llvm/ADT/StringExtras.h"

namespace fervor::repl {

using syntax::Tok;
using syntax::Token;
using Status = LineEditor::Status;

/// How the text of an entry ends so far.
struct Reader::Shape {
  bool isEmpty = true;
  bool isInString = false;
  bool isInBrackets = false;
  /// Whether its last token, such as a comma, calls for more.
  bool awaitsOperand = false;
  bool awaitsDeclaration = false;
  bool hasBlock = false;
};

static StringRef firstWord(StringRef line) {
  return line.take_while([](char c) { return llvm::isAlnum(c) || c == '_'; });
}

bool isDeclaration(StringRef entry) {
  StringRef word = firstWord(entry);
  return entry.starts_with("@") ||
         llvm::is_contained({"def", "struct", "trait", "__extension"}, word) ||
         (word == "fn" && !firstWord(entry.drop_front(2).ltrim()).empty());
}

/// Whether the line, outside brackets, could begin the next entry.
static bool isAtMargin(StringRef line) {
  return !line.empty() && !StringRef(" \t#)]}").contains(line.front());
}

Reader::Shape Reader::shapeOf(StringRef text) const {
  mlir::ScopedDiagnosticHandler silence(&context, [](mlir::Diagnostic &) {});
  llvm::BumpPtrAllocator arena;
  syntax::Source source(StringAttr::get(&context), text, arena, {});
  if (failed(source.checkEncoding()))
    return {.isEmpty = false};
  std::vector<Token> tokens = syntax::tokenize(source);
  tokens.pop_back();
  // The lexer gives up on a block that mixes tabs and spaces.
  if (tokens.empty())
    return {.isEmpty = !source.hasErrors(), .hasBlock = source.hasErrors()};
  Shape shape{.isEmpty = false};
  shape.hasBlock =
      isDeclaration(text) ||
      llvm::is_contained({Tok::If, Tok::For, Tok::While, Tok::Try, Tok::With}, tokens.front().kind);
  unsigned depth = 0;
  for (const Token &token : tokens) {
    if (token.indent != 0 && depth == 0)
      shape.awaitsDeclaration = token.kind == Tok::At && token.indent == 1;
    depth += token.opensBracket() - (token.closesBracket() && depth > 0);
    shape.hasBlock |= depth == 0 && token.kind == Tok::Colon &&
                      (&token == &tokens.back() || (&token + 1)->indent != 0);
  }
  const Token &last = tokens.back();
  StringRef unfinished = last.kind == Tok::Invalid ? last.text.ltrim("rRtT") : "";
  shape.isInString = last.end >= source.text.size() &&
                     (unfinished.starts_with("\"\"\"") || unfinished.starts_with("'''"));
  shape.isInString |= source.text.substr(last.end).trim() == "\\";
  shape.isInBrackets = depth > 0;
  shape.awaitsOperand = last.kind >= Tok::AugmentedAssign && !last.closesBracket() &&
                        !llvm::is_contained({Tok::True, Tok::False, Tok::None}, last.kind);
  return shape;
}

Status Reader::nextLine(bool isFirst, std::string &line) {
  if (!unread.empty()) {
    line = std::move(unread.front());
    unread.pop_front();
    return Status::Line;
  }
  Status status = hasEnded ? Status::End : editor.read(isFirst ? ">>> " : "... ", line);
  // On a terminal, Ctrl-D inside an entry ends only that.
  hasEnded = status == Status::End && (isFirst || !editor.isInteractive);
  if (isFirst && line.starts_with("\xEF\xBB\xBF"))
    line.erase(0, 3);
  return status;
}

/// A bracket that is never closed must not take the following entries with it.
std::string Reader::withoutStrayLines(const std::string &entry) {
  SmallVector<StringRef> lines;
  StringRef(entry).drop_back().split(lines, '\n');
  for (size_t index = 1; index < lines.size(); ++index) {
    StringRef before = StringRef(entry).take_front(lines[index].data() - entry.data());
    if (Shape shape = isAtMargin(lines[index]) ? shapeOf(before) : Shape();
        shape.isInBrackets && !shape.isInString) {
      for (StringRef line : llvm::reverse(llvm::drop_begin(lines, index)))
        unread.push_front(line.str());
      return before.str();
    }
  }
  return entry;
}

std::optional<std::string> Reader::nextEntry() {
  std::string entry, line;
  Shape shape;
  while (true) {
    Status status = nextLine(entry.empty(), line);
    if (status == Status::End && entry.empty())
      return std::nullopt;
    if (status == Status::Cancelled) {
      entry.clear();
      shape = {};
      continue;
    }
    bool startsNext = false;
    if (!entry.empty() && !shape.isInString && isAtMargin(line))
      startsNext = shape.isInBrackets
                       ? !shape.awaitsOperand || isDeclaration(line) || firstWord(line) == "var"
                       : !shape.awaitsDeclaration &&
                             !llvm::is_contained({"else", "elif", "except", "finally", "case"},
                                                 firstWord(line));
    if (startsNext)
      unread.push_front(line);
    if (startsNext || status == Status::End)
      return shape.isInBrackets ? withoutStrayLines(entry) : entry;

    bool isBlank = StringRef(line).trim().empty();
    // A simple statement may be indented, as when it is pasted from a function.
    entry += (entry.empty() ? StringRef(line).ltrim() : StringRef(line)).str() + "\n";
    if (entry.starts_with(":"))
      return entry;
    shape = shapeOf(entry);
    if (shape.isEmpty)
      entry.clear();
    else if (shape.isInString)
      continue;
    else if (isBlank && unread.empty() && !editor.hasMore())
      return shape.isInBrackets ? withoutStrayLines(entry) : entry;
    else if (!shape.isInBrackets && !shape.hasBlock)
      return entry;
  }
}

} // namespace fervor::repl
