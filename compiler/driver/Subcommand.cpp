#include "compiler/driver/Subcommand.h"

namespace fervor::driver {

std::string suggestion(StringRef word, ArrayRef<StringRef> candidates) {
  auto distance = [&](StringRef candidate) { return word.edit_distance(candidate); };
  const StringRef *best = llvm::min_element(candidates, [&](StringRef left, StringRef right) {
    return distance(left) < distance(right);
  });
  if (best == candidates.end() || distance(*best) > std::min<size_t>(2, word.size() / 2))
    return "";
  return ("; did you mean '" + *best + "'?").str();
}

} // namespace fervor::driver
