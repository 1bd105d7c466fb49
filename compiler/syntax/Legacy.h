// Warnings for spellings from before Mojo 1.2.
#pragma once

#include "support/LLVM.h"
#include "llvm/ADT/StringSet.h"

namespace fervor::syntax {

/// Warns once per older spelling, for one file.
class LegacyReporter {
public:
  /// `older` is the text at `location`, and `current` the fix-it that replaces it.
  void report(Location location, StringRef older, StringRef current);
  /// For a spelling whose text varies: `kind` names it, and the fix-it replaces `length` bytes.
  void report(Location location, StringRef kind, const Twine &message, unsigned length,
              StringRef replacement);

private:
  llvm::StringSet<> reported;
};

} // namespace fervor::syntax
