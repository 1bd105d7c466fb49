// Shows a symbol: where it is declared, how, and with what docstring.
#pragma once

#include "tools/lsp/Index.h"

namespace fervor::lsp {

/// One declaration of a symbol.
struct Site {
  /// Null if the source is not at hand.
  const Layout *layout = nullptr;
  std::string path;
  Range range;
  /// As Mojo, on one line. It may be empty for a local.
  std::string label;
  StringRef docstring;
};

Site siteOf(Index &index, sema::Decl *decl);
/// One for each overload. `value` gives a local its type.
SmallVector<Site, 1> sitesOf(Index &index, const Symbol &symbol, const sema::Value &value);

/// A docstring as Markdown, with the entries of its sections as lists.
std::string renderDocstring(StringRef docstring);
json::Object markdown(StringRef text);

} // namespace fervor::lsp
