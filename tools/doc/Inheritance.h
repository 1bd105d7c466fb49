// Asks the front end which methods a struct gets from the defaults of its traits.
#pragma once

#include "compiler/sema/Sema.h"
#include "llvm/Support/JSON.h"

#include <map>

namespace fervor::doc {

/// It reports nothing: what an error hides is left out.
class Inheritance {
public:
  explicit Inheritance(std::vector<std::string> searchPaths);

  /// Gives `inheritedMethods` to each struct in the description of the file at `path`.
  void addTo(llvm::json::Object &module, StringRef path, StringRef text);

private:
  /// The files of a package share one.
  struct FrontEnd {
    std::unique_ptr<sema::Sema> sema;
    sema::ModuleDecl *package = nullptr;
  };

  std::vector<std::string> searchPaths;
  MLIRContext context{MLIRContext::Threading::DISABLED};
  /// By the folder of the package.
  std::map<std::string, FrontEnd> frontEnds;
};

} // namespace fervor::doc
