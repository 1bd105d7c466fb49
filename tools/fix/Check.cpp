#include "tools/fix/Check.h"

#include "compiler/driver/Stages.h"
#include "compiler/sema/Sema.h"
#include "support/Diagnostics.h"
#include "tools/common/SourceFiles.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <set>

namespace fervor::fix {

namespace paths = llvm::sys::path;

FileChecker::FileChecker(MLIRContext &context, StringRef path, std::vector<std::string> searchPaths)
    : context(context), path(path), searchPaths(std::move(searchPaths)) {
  llvm::SmallString<256> absolute(path);
  llvm::sys::fs::make_absolute(absolute);
  paths::remove_dots(absolute, /*remove_dot_dot=*/true);
  StringRef inner = absolute;
  for (StringRef folder = paths::parent_path(inner);
       path != "-" && !folder.empty() && tools::findPackageFile(folder);
       folder = paths::parent_path(inner)) {
    if (paths::stem(inner) != "__init__")
      steps.insert(steps.begin(), paths::stem(inner).str());
    packageFolder = inner = folder;
  }
  if (!packageFolder.empty())
    this->searchPaths.insert(this->searchPaths.begin(), paths::parent_path(packageFolder).str());
}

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
  sema::ModuleDecl *module = nullptr;
  if (!packageFolder.empty())
    module = sema.loadSourcePackage(packageFolder, paths::filename(packageFolder));
  for (const std::string &step : steps)
    module = module ? sema.findSubmodule(module, step) : nullptr;
  if (!module || !module->file || !llvm::sys::fs::equivalent(module->file.getValue(), path))
    module = sema.loadMainModule(path);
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
