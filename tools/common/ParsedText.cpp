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

} // namespace fervor::tools
