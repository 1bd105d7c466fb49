// How a fuzzer states a property.
#pragma once

#include <cstdio>
#include <cstdlib>

namespace fervor::fuzz {

inline void require(bool holds, const char *property) {
  if (holds)
    return;
  std::fprintf(stderr, "this does not hold: %s\n", property);
  std::abort();
}

} // namespace fervor::fuzz
