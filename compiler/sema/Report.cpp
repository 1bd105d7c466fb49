#include "compiler/sema/Report.h"

#include "support/Diagnostics.h"

namespace fervor::sema {

static StringRef closestName(StringRef written, ArrayRef<std::string> names) {
  unsigned best = std::max<unsigned>((written.size() + 1) / 3, 1) + 1;
  StringRef closest;
  for (StringRef name : names) {
    if (name == written || name.starts_with("$") || name.size() <= 1)
      continue;
    unsigned distance = written.edit_distance_insensitive(name, /*AllowReplacements=*/true, best);
    if (distance < best || (distance == best && !closest.empty() && name < closest)) {
      best = distance;
      closest = name;
    }
  }
  return closest;
}

std::string didYouMean(StringRef written, ArrayRef<std::string> names) {
  StringRef closest = closestName(written, names);
  return closest.empty() ? "" : "; did you mean '" + closest.str() + "'?";
}

Report &Report::suggest(Location location, StringRef written, ArrayRef<std::string> names) {
  StringRef closest = closestName(written, names);
  *this << didYouMean(written, names);
  return closest.empty() ? *this : fixIt(location, written.size(), closest);
}

Report &Report::fixIt(Location location, unsigned length, StringRef replacement) {
  if (declarations)
    attachFixIt(diagnostic, location, length, replacement);
  return *this;
}

} // namespace fervor::sema
