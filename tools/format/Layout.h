// One pass of the formatter over a whole file.
#pragma once

#include "tools/common/ParsedText.h"

namespace fervor::format {

/// The lines of `parsed` end in `\n`, as do those of the result.
std::string layOut(const tools::ParsedText &parsed, size_t lineLength);

} // namespace fervor::format
