// Turns the tokens of one statement, or of one header, into a line.
#pragma once

#include "tools/common/ParsedText.h"
#include "tools/format/Line.h"

namespace fervor::format {

/// The leaves of the tokens from `first` to `end`, spaced, with their literals in standard form and
/// their needless parentheses made optional. Nothing if a comment line stands outside all brackets,
/// where no other layout could hold it.
std::optional<std::vector<Leaf>> readStatement(const tools::ParsedText &parsed, size_t first,
                                               size_t end, llvm::StringSaver &saver);

} // namespace fervor::format
