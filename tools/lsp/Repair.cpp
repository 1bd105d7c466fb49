#include "tools/lsp/Repair.h"

#include "compiler/syntax/Legacy.h"
#include "compiler/syntax/Parse.h"
#include "support/Diagnostics.h"
#include "tools/lsp/Layout.h"

#include <map>

namespace fervor::lsp {
namespace {

/// One round takes every fault that the parser reports, and a fault may hide others.
constexpr unsigned maxRounds = 24;
constexpr StringRef missingOperand = " __missing__";

/// What is tried on a statement, each if it is still faulty after the one before.
enum class Remedy : uint8_t { Finish, KeepStart, Pass, Remove, None };

/// Replaces the bytes from `begin` to `end`, all but their line ends.
struct Patch {
  size_t begin, end;
  std::string replacement;
};

class Mender {
public:
  Mender(const Layout &layout, const Line &line)
      : layout(layout), line(line), first(layout.tokens[line.first]),
        last(layout.tokens[line.end - 1]), hasBlock(layout.tokens[line.end].indent > first.indent) {
  }

  std::optional<Patch> apply(Remedy remedy) const;

private:
  bool isControlHeader() const;
  std::string ending() const;
  Patch replaceWithBlock(StringRef replacement) const;

  const Layout &layout;
  const Line &line;
  const Token &first, &last;
  bool hasBlock;
};

bool Mender::isControlHeader() const {
  const Token &keyword = layout.tokens[line.first + (first.kind == Tok::Comptime)];
  return llvm::is_contained({Tok::If, Tok::Elif, Tok::Else, Tok::While, Tok::For, Tok::With,
                             Tok::Try, Tok::Except, Tok::Finally},
                            keyword.kind);
}

std::string Mender::ending() const {
  std::string added;
  SmallVector<size_t> open = layout.openBrackets(line.end);
  bool isHeader = isControlHeader() || first.isWord("fn") ||
                  llvm::is_contained({Tok::Def, Tok::Struct, Tok::Trait}, first.kind);
  bool hasColon = isHeader && open.empty() && last.kind == Tok::Colon;
  if (last.kind == Tok::Invalid && (last.text.starts_with("\"") || last.text.starts_with("'")))
    added += last.text.front();
  else if (!endsOperand(last) && !last.opensBracket() && last.kind != Tok::Comma && !hasColon &&
           !(&last == &first &&
             llvm::is_contained({Tok::Else, Tok::Try, Tok::Except, Tok::Finally}, last.kind)))
    added += missingOperand;
  for (size_t bracket : llvm::reverse(open)) {
    Tok kind = layout.tokens[bracket].kind;
    added += kind == Tok::LeftParen ? ')' : kind == Tok::LeftBracket ? ']' : '}';
  }
  if (isHeader && !hasColon)
    added += ':';
  if (isHeader && !hasBlock)
    added += " pass";
  return added;
}

Patch Mender::replaceWithBlock(StringRef replacement) const {
  const Line *final = &line;
  if (isControlHeader() || last.kind == Tok::Colon || layout.declaredAt(line.first + 1) ||
      first.kind == Tok::Def || first.kind == Tok::Struct)
    while (layout.tokens[final->end].indent > first.indent)
      ++final;
  return {first.begin, layout.tokens[final->end - 1].end, replacement.str()};
}

std::optional<Patch> Mender::apply(Remedy remedy) const {
  switch (remedy) {
  case Remedy::Finish:
    if (std::string added = ending(); !added.empty())
      return Patch{last.end, last.end, added};
    return std::nullopt;
  case Remedy::KeepStart:
    if (isControlHeader() && hasBlock)
      return Patch{first.begin, last.end, "if 1:"};
    // The name stays declared.
    for (const Token &token : layout.between(line.first, line.end))
      if (token.kind == Tok::Equal)
        return Patch{token.end, last.end, missingOperand.str()};
    return std::nullopt;
  case Remedy::Pass:
    return replaceWithBlock("pass");
  default:
    return replaceWithBlock("");
  }
}

/// The offsets of the syntax errors.
SmallVector<size_t> findFaults(MLIRContext &context, const Text &text) {
  SmallVector<size_t> faults;
  mlir::ScopedDiagnosticHandler handler(&context, [&](mlir::Diagnostic &diagnostic) {
    if (diagnostic.getSeverity() == mlir::DiagnosticSeverity::Error)
      if (mlir::FileLineColLoc position = sourcePosition(diagnostic.getLocation()))
        faults.push_back(text.offsetOf(position.getLine(), position.getColumn()));
  });
  llvm::BumpPtrAllocator arena;
  syntax::LegacyReporter legacy;
  (void)syntax::parseModule(StringAttr::get(&context), text.whole(), arena, legacy, {});
  return faults;
}

/// In order. An open bracket misleads the parser about all that follows, so those go first.
SmallVector<const Line *> faultyLines(const Layout &layout, ArrayRef<size_t> faults) {
  SmallVector<const Line *> lines;
  for (const Line &line : layout.lines)
    if (!line.closesBrackets)
      lines.push_back(&line);
  if (!lines.empty())
    return lines;
  for (size_t offset : faults) {
    size_t token = layout.tokenFrom(offset);
    bool isAfterToken = layout.tokens[token].begin != offset && token > 0;
    const Line *line = layout.lineOf(token - isAfterToken);
    if (!line)
      continue;
    // A line that ends in an operator has taken this one for its operand.
    const Token &before = layout.tokens[std::max<size_t>(line->first, 1) - 1];
    bool isOperand =
        line->first > 0 && before.kind >= Tok::AugmentedAssign && !endsOperand(before) &&
        !llvm::is_contained({Tok::Colon, Tok::Pass, Tok::Break, Tok::Continue, Tok::Return,
                             Tok::Raise, Tok::Semicolon, Tok::Star, Tok::Comma},
                            before.kind);
    lines.push_back(line - isOperand);
  }
  llvm::sort(lines);
  lines.erase(llvm::unique(lines), lines.end());
  return lines;
}

} // namespace

std::string repair(MLIRContext &context, std::string source) {
  std::map<unsigned, Remedy> remedies;
  for (unsigned round = 0; round < maxRounds; ++round) {
    Text text(source);
    SmallVector<size_t> faults = findFaults(context, text);
    if (faults.empty())
      break;
    Layout layout(context, text);
    StringRef content = text.content();
    std::string mended = source.substr(0, source.size() - content.size());
    size_t copied = 0;
    for (const Line *line : faultyLines(layout, faults)) {
      const Token &first = layout.tokens[line->first];
      std::optional<Patch> patch;
      for (Remedy &next = remedies[first.position.line];
           !patch && next != Remedy::None && first.begin >= copied;
           next = static_cast<Remedy>(llvm::to_underlying(next) + 1))
        patch = Mender(layout, *line).apply(next);
      if (!patch)
        continue;
      mended += content.slice(copied, patch->begin);
      mended += patch->replacement;
      llvm::copy_if(content.slice(patch->begin, patch->end), std::back_inserter(mended),
                    [](char c) { return c == '\n' || c == '\r'; });
      copied = patch->end;
    }
    if (copied == 0)
      break;
    source = mended += content.substr(copied);
  }
  return source;
}

} // namespace fervor::lsp
