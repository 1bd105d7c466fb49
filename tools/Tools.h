// The commands that work on Mojo source without being the compiler. Each has a folder here.
#pragma once

#include "compiler/driver/Subcommand.h"

namespace fervor::tools {

/// A tool defines its entry with `constinit`, so that it costs nothing at start-up.
extern const driver::Subcommand completionCommand;
extern const driver::Subcommand debugCommand;
extern const driver::Subcommand docCommand;
extern const driver::Subcommand fixCommand;
extern const driver::Subcommand formatCommand;
extern const driver::Subcommand lspCommand;
extern const driver::Subcommand replCommand;
extern const driver::Subcommand testCommand;

driver::Subcommands allTools();

} // namespace fervor::tools
