#include "tools/common/ParsedText.h"

#include "compiler/syntax/Legacy.h"
#include "compiler/syntax/Parse.h"

namespace fervor::tools {

std::unique_ptr<ParsedText> ParsedText::parse(MLIRContext &context, StringRef path,
                                              StringRef content) {
  mlir::ScopedDiagnosticHandler dropWarnings(&context, [](mlir::Diagnostic &diagnostic) {
    return success(diagnostic.getSeverity() == mlir::DiagnosticSeverity::Warning);
  });
  auto parsed = std::make_unique<ParsedText>();
  parsed->text = content;
  parsed->text.consume_front(byteOrderMark);
  syntax::LegacyReporter legacy;
  FailureOr<syntax::Block> module = syntax::parseModule(
      StringAttr::get(&context, path), content, parsed->arena, legacy, {}, &parsed->outline);
  if (failed(module))
    return nullptr;
  parsed->module = *module;
  return parsed;
}

size_t ParsedText::tokenAt(syntax::Position position) const {
  auto found = llvm::partition_point(outline.tokens, [&](const syntax::Token &token) {
    return std::tie(token.position.line, token.position.column) <
           std::tie(position.line, position.column);
  });
  return found - outline.tokens.begin();
}

size_t ParsedText::nextStatement(size_t index) const {
  do
    ++index;
  while (token(index).kind != syntax::Tok::End && outline.roles[index] != syntax::Role::StartsLine);
  return index;
}

std::string spellOnOneLine(StringRef text, ArrayRef<syntax::Token> tokens, size_t first,
                           size_t end) {
  std::string spelling;
  for (size_t index = first; index < end; ++index) {
    const syntax::Token &token = tokens[index];
    if (token.kind == syntax::Tok::Comma && tokens[index + 1].closesBracket() &&
        tokens[index + 1].indent)
      continue;
    if (index > first && tokens[index - 1].end < token.begin && !tokens[index - 1].opensBracket() &&
        !token.closesBracket())
      spelling += ' ';
    spelling += text.slice(token.begin, token.end);
  }
  return spelling;
}

} // namespace fervor::tools
