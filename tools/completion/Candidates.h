// What may come next on a command line of `fervor`.
#pragma once

#include "support/LLVM.h"

namespace fervor::completion {

struct Candidates {
  enum class Paths : uint8_t { None, Folders, Files };

  /// The shell finds these itself.
  Paths paths = Paths::None;
  /// Each word, and what it does.
  std::vector<std::pair<std::string, std::string>> words;
};

/// `words` follow the name of the executable, and the last is the one being typed.
Candidates findCandidates(ArrayRef<StringRef> words, const char *executableName);

} // namespace fervor::completion
