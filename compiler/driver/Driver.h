// The `fervor` command.
#pragma once

#include "support/LLVM.h"

namespace fervor::driver {

/// Does what the command line says, and ends the process without taking anything apart.
[[noreturn]] void runCommand(ArrayRef<char *> commandLine);

} // namespace fervor::driver
