// The `fervor` command.
#pragma once

#include "compiler/codegen/Jit.h"
#include "compiler/driver/CommandLine.h"

namespace fervor::driver {

/// Compiles on a thread of its own. Gives the program to run if the command is `run`, else null.
FailureOr<codegen::MainFunction> compile(Invocation invocation, const char *executableName);

/// Does what the command line says, and ends the process without taking anything apart.
/// `tools` are the other commands, for the help and for suggestions.
[[noreturn]] void runCommand(ArrayRef<char *> commandLine, Subcommands tools);

} // namespace fervor::driver
