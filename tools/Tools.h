// The commands that work on Mojo source without being the compiler. Each has a folder here.
#pragma once

#include "compiler/driver/Subcommand.h"

namespace fervor::tools {

/// A tool defines its entry with `constinit`, so that it costs nothing at start-up.
extern const driver::Subcommand formatCommand;

driver::Subcommands allTools();

} // namespace fervor::tools
