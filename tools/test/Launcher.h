// Compiles a file into an executable that runs any one of its tests.
#pragma once

#include "compiler/driver/CommandLine.h"
#include "tools/test/TestFile.h"

namespace fervor::test {

/// The executable finds the index of its test in this variable of the environment.
inline constexpr const char *indexVariable = "FERVOR_TEST_INDEX";
/// To this descriptor it writes `passedMark`, or else `raisedMark` and the error.
inline constexpr int verdictDescriptor = 3;
inline constexpr StringRef passedMark = "+", raisedMark = "-";
/// With coverage, it maps the file of counters from this one.
inline constexpr int countersDescriptor = 4;

/// Takes the place of the file's own `main`. Diagnostics go to the standard error.
LogicalResult buildLauncher(const TestFile &file, driver::Invocation invocation,
                            const char *executableName, bool measuresCoverage);

} // namespace fervor::test
