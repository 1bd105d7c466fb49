// The tests of a file, and what became of them.
#pragma once

#include "support/LLVM.h"

namespace fervor::test {

enum class Outcome : uint8_t {
  Pending,
  Passed,
  /// It raised an error.
  Failed,
  /// It aborted, crashed, exited or ran out of time; or its file did not compile.
  Broke,
  Skipped,
};

struct Result {
  Outcome outcome = Outcome::Pending;
  /// Why it did not pass.
  std::string message;
  /// What it wrote to both streams.
  std::string output;
  double seconds = 0;
};

struct Test {
  std::string name;
  unsigned line = 0;
  bool raises = false;
  Result result;
};

struct TestFile {
  std::string path;
  std::vector<Test> tests;
  /// Of compiling it.
  Result build;
};

} // namespace fervor::test
