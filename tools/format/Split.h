// Breaks a line that is too long, at its brackets and then at its commas and operators.
#pragma once

#include "tools/format/Line.h"

namespace fervor::format {

/// Appends the pieces to `out`. One that has no place to break stays too long.
void splitLine(Line line, size_t lineLength, llvm::StringSaver &saver, Lines &out);

} // namespace fervor::format
