// Adds up the counters of the test executables, and writes them as an lcov tracefile.
#pragma once

#include "support/LLVM.h"
#include "llvm/Support/Error.h"

#include <map>

namespace fervor::test {

class Coverage {
public:
  llvm::Error add(StringRef executable);
  /// Each file that a test reached is listed whole. Call this on a deep stack.
  std::string tracefile();

  /// Known once the tracefile is made.
  size_t linesFound = 0, linesHit = 0;

private:
  /// By absolute path, and then by line.
  std::map<std::string, std::map<unsigned, uint64_t>> counts;
};

} // namespace fervor::test
