// Gives `fervor fix` every use of an older spelling, where a compilation warns of each kind once.
#pragma once

#include "compiler/syntax/Legacy.h"

#include <vector>

namespace fervor::syntax {

struct OlderSpelling {
  Location location;
  std::string kind;
  std::string message;
  std::vector<LegacyReporter::Edit> edits;
};

/// While it lives, the reporters of this thread add to it and warn of nothing.
class LegacyCollector {
public:
  LegacyCollector();
  ~LegacyCollector();
  LegacyCollector(const LegacyCollector &) = delete;
  LegacyCollector &operator=(const LegacyCollector &) = delete;

  std::vector<OlderSpelling> found;
};

} // namespace fervor::syntax
