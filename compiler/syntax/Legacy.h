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

  /// Replaces `length` bytes at `location`.
  struct Edit {
    Location location;
    unsigned length;
    std::string replacement;
  };
  /// For a spelling whose fix takes several edits.
  void report(Location location, StringRef kind, const Twine &message, ArrayRef<Edit> edits);
  /// Whether `kind` has had its warning, so that its edits need not be worked out.
  bool hasReported(StringRef kind) const { return reported.contains(kind); }

private:
  llvm::StringSet<> reported;
};

} // namespace fervor::syntax
