// Loads a file as the module that it is in its package, so that its relative imports are found.
#pragma once

#include "compiler/sema/Sema.h"

namespace fervor::tools {

class ModulePlace {
public:
  explicit ModulePlace(StringRef path);

  /// `further`, after the folder that holds the package.
  std::vector<std::string> searchPaths(std::vector<std::string> further) const;
  /// Null for a file outside any package.
  sema::ModuleDecl *loadPackage(sema::Sema &sema) const;
  /// `package` is what `loadPackage` gave. A file that it does not hold becomes the main module.
  sema::ModuleDecl *loadModule(sema::Sema &sema, sema::ModuleDecl *package) const;

  const std::string path;
  /// The outermost folder with an `__init__.mojo` around the file, or empty.
  std::string packageFolder;

private:
  /// The names that lead from the package to the module.
  std::vector<std::string> steps;
};

} // namespace fervor::tools
