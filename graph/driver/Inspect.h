// The command `fervor inspect`, which describes a saved model.
#pragma once

#include "support/LLVM.h"

namespace fervor::graph {

/// `commandLine` starts with the executable's name, and then `inspect`.
[[noreturn]] void runInspectCommand(ArrayRef<char *> commandLine);

} // namespace fervor::graph
