// The requests that one job answers. Each gives its result in the protocol's form.
#pragma once

#include "tools/lsp/Analysis.h"

namespace fervor::lsp {

/// A place in a file.
struct Cursor {
  std::string path;
  Text text;
  Position position;

  size_t offset() const { return text.offsetOf(position); }
};

// Navigation.cpp
json::Value hover(Environment &environment, const Cursor &cursor);
json::Value definition(Environment &environment, const Cursor &cursor);
json::Value highlights(Environment &environment, const Cursor &cursor);

// Completion.cpp
json::Value complete(Environment &environment, const Cursor &cursor);

// SignatureHelp.cpp
json::Value signatureHelp(Environment &environment, const Cursor &cursor);

// Formatting.cpp
json::Value formatDocument(const Text &text, unsigned lineLength);

// Symbols.cpp
json::Value documentSymbols(Environment &environment, StringRef path, const Text &text, bool nests);
json::Value workspaceSymbols(Environment &environment, StringRef query);

} // namespace fervor::lsp
