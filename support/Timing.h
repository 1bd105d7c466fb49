// Measures how long each stage takes, for `--timing`.
#pragma once

#include "support/LLVM.h"

namespace fervor {

/// Until this is called, a `TimeScope` measures nothing. Only the calling thread is measured.
void startTiming();
/// Prints each stage in the order of its first scope.
void printTiming(llvm::raw_ostream &out);

/// Charges the time for which it lives to `stage`, less that of the scopes nested in it.
class TimeScope {
public:
  explicit TimeScope(llvm::StringLiteral stage);
  ~TimeScope();
  TimeScope(const TimeScope &) = delete;
  TimeScope &operator=(const TimeScope &) = delete;

private:
  StringRef outerStage;
};

} // namespace fervor
