#include "tools/fix/Check.h"

#include "compiler/driver/Stages.h"
#include "support/Diagnostics.h"

#include <set>

namespace fervor::fix {

Findings FileChecker::check(StringRef text) const {
  Findings findings;
  mlir::ScopedDiagnosticHandler handler(&context, [&](mlir::Diagnostic &diagnostic) {
    if (diagnostic.getSeverity() != mlir::DiagnosticSeverity::Error)
      return;
    std::string place;
    if (mlir::FileLineColLoc at = sourcePosition(diagnostic.getLocation()))
      place =
          llvm::formatv("{0}:{1}:{2}: ", at.getFilename().getValue(), at.getLine(), at.getColumn());
    findings.errors.push_back(place + diagnostic.str());
  });
  syntax::LegacyCollector collector;
  sema::Sema sema(&context, driver::frontEndOptions(searchPaths, /*verify=*/false));
  sema::ModuleDecl *module = place.loadModule(sema, place.loadPackage(sema));
  module->generatedText = StringAttr::get(&context, text);
  if (succeeded(sema.loadLibrary(module->location)))
    sema.checkWhole(module);

  std::set<std::tuple<unsigned, unsigned, std::string>> seen;
  for (syntax::OlderSpelling &spelling : collector.found)
    if (mlir::FileLineColLoc at = sourcePosition(spelling.location);
        at && at.getFilename() == module->file &&
        seen.emplace(at.getLine(), at.getColumn(), spelling.message).second)
      findings.spellings.push_back(std::move(spelling));
  return findings;
}

} // namespace fervor::fix
