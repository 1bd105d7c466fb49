// Lays out Mojo source in the standard style. docs/source-tools.md describes it.
#pragma once

#include "support/LLVM.h"
#include "llvm/Support/Error.h"

namespace fervor::format {

inline constexpr unsigned defaultLineLength = 80;

/// Keeps the byte-order mark and the line endings of `text`. Fails, with a message that starts with
/// `LINE:COLUMN: `, if the text does not parse. Call it on a deep stack (`runOnDeepStack`).
llvm::Expected<std::string> formatSource(StringRef text, unsigned lineLength = defaultLineLength);

} // namespace fervor::format
