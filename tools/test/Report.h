// Shows the results: on the terminal as they come, and as JUnit XML.
#pragma once

#include "tools/test/TestFile.h"

namespace fervor::test {

struct Tally {
  void add(const TestFile &file);
  size_t total() const { return passed + failed + broke + skipped + unbuilt; }
  bool isSuccess() const { return failed + broke + unbuilt == 0; }

  size_t passed = 0, failed = 0, broke = 0, skipped = 0;
  /// The files that did not compile.
  size_t unbuilt = 0;
};

/// `FILE:LINE` that a failure names, or else that of the test.
std::string placeOfFailure(const TestFile &file, const Test &test);

enum class Verbosity : uint8_t { Failures, Results, Output };

/// Prints in the order of the files and of their tests, whichever ends first.
class Console {
public:
  Console(ArrayRef<TestFile> files, Verbosity verbosity) : files(files), verbosity(verbosity) {}

  void printReady();
  void printSummary(const Tally &tally, double seconds);

private:
  void printBuild(const TestFile &file);
  void printTest(const TestFile &file, const Test &test);

  ArrayRef<TestFile> files;
  Verbosity verbosity;
  size_t nextFile = 0;
  /// Unset until the file's build has been printed.
  std::optional<size_t> nextTest;
};

std::string junitXml(ArrayRef<TestFile> files, double seconds);

} // namespace fervor::test
