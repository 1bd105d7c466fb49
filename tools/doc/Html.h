// Turns the description of a module or a package into static pages.
#pragma once

#include "support/LLVM.h"
#include "llvm/Support/JSON.h"

namespace fervor::doc {

struct HtmlFile {
  std::string name, content;
};

/// `index.html`, a page for each further package and module, and their style sheet.
std::vector<HtmlFile> renderSite(const llvm::json::Object &root);

} // namespace fervor::doc
