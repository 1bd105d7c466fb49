// Decides where a statement has spaces, and where it may break.
#pragma once

#include "tools/format/Line.h"

namespace fervor::format {

void placeSpaces(llvm::MutableArrayRef<Leaf> leaves);
void placeBreaks(llvm::MutableArrayRef<Leaf> leaves);

} // namespace fervor::format
