// Works out how each older spelling might be rewritten.
#pragma once

#include "compiler/syntax/LegacyCollector.h"
#include "tools/fix/Tokens.h"

namespace fervor::fix {

struct Proposals {
  /// Right by the syntax alone.
  std::vector<Fix> certain;
  /// Right only if the file still compiles. Of those that clash, the first is the best.
  std::vector<Fix> tentative;
};

Proposals proposeFixes(const Tokens &tokens, ArrayRef<syntax::OlderSpelling> spellings);

/// For the deprecated parts of `std`.
void proposeLibraryFixes(const Tokens &tokens, ArrayRef<const syntax::OlderSpelling *> spellings,
                         Proposals &proposals);

} // namespace fervor::fix
