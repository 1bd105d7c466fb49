// The `fervor` command.
#pragma once

#include "compiler/driver/Subcommand.h"

namespace fervor::driver {

/// Does what the command line says, and ends the process without taking anything apart.
/// `tools` are the other commands, for the help and for suggestions.
[[noreturn]] void runCommand(ArrayRef<char *> commandLine, Subcommands tools);

} // namespace fervor::driver
