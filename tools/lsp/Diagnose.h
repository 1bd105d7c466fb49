// Checks a document as the compiler would, up to and including ownership.
#pragma once

#include "tools/lsp/Analysis.h"
#include "tools/lsp/CleanBodies.h"

namespace fervor::lsp {

/// Gives an object with `diagnostics`, the code `actions` that fix them, and the `record` for the
/// next check, if the file parsed.
json::Value diagnose(Environment &environment, StringRef path, const CheckRecord &earlier);

} // namespace fervor::lsp
