// Finds the tests that a command line names.
#pragma once

#include "tools/test/Filter.h"
#include "tools/test/TestFile.h"

namespace fervor::test {

/// An operand is a folder, a file or `FILE::TEST`. A file that may hold tests but does not parse is
/// listed without any, so that compiling it shows why. Call this on a deep stack.
llvm::Expected<std::vector<TestFile>> discover(ArrayRef<StringRef> operands, const Filter &filter);

} // namespace fervor::test
