// Changes to a text.
#pragma once

#include "support/LLVM.h"

namespace fervor::fix {

struct Edit {
  size_t begin, end;
  std::string replacement;
};

/// Edits that are made together or not at all.
using Fix = std::vector<Edit>;

/// Whether the two touch the same text, so that only one can be made at a time.
bool clash(const Fix &left, const Fix &right);

/// A deletion takes with it the space or the line that it would leave empty.
std::string applyFixes(StringRef text, ArrayRef<Fix> fixes);

} // namespace fervor::fix
