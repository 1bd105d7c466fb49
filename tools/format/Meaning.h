// The formatter's check on its own work.
#pragma once

#include "tools/common/ParsedText.h"

namespace fervor::format {

/// The first place in `before` at which the trees or the comments differ. Positions, the spelling
/// of numbers, and the blanks in docstrings and comments do not count.
std::optional<syntax::Position> findDifference(const tools::ParsedText &before,
                                               const tools::ParsedText &after);

} // namespace fervor::format
