#include "tools/common/ModulePlace.h"

#include "tools/common/SourceFiles.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace fervor::tools {

namespace paths = llvm::sys::path;

ModulePlace::ModulePlace(StringRef path) : path(path) {
  llvm::SmallString<256> absolute(path);
  llvm::sys::fs::make_absolute(absolute);
  paths::remove_dots(absolute, /*remove_dot_dot=*/true);
  StringRef inner = absolute;
  for (StringRef folder = paths::parent_path(inner);
       path != "-" && !folder.empty() && findPackageFile(folder);
       folder = paths::parent_path(inner)) {
    if (paths::stem(inner) != "__init__")
      steps.insert(steps.begin(), paths::stem(inner).str());
    packageFolder = inner = folder;
  }
}

std::vector<std::string> ModulePlace::searchPaths(std::vector<std::string> further) const {
  if (!packageFolder.empty())
    further.insert(further.begin(), paths::parent_path(packageFolder).str());
  return further;
}

sema::ModuleDecl *ModulePlace::loadPackage(sema::Sema &sema) const {
  return packageFolder.empty()
             ? nullptr
             : sema.loadSourcePackage(packageFolder, paths::filename(packageFolder));
}

sema::ModuleDecl *ModulePlace::loadModule(sema::Sema &sema, sema::ModuleDecl *package) const {
  sema::ModuleDecl *module = package;
  for (const std::string &step : steps)
    module = module ? sema.findSubmodule(module, step) : nullptr;
  if (!module || !module->file || !llvm::sys::fs::equivalent(module->file.getValue(), path))
    return sema.loadMainModule(path);
  return module;
}

} // namespace fervor::tools
