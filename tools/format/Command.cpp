#include "compiler/driver/Process.h"
#include "tools/Tools.h"
#include "tools/common/Arguments.h"

namespace fervor::tools {
namespace {

constexpr Option options[] = {
    {"--check", "", "write nothing, and fail if a file would change"},
    {"--line-length", "N", "the columns that a line may fill; the default is 80", "-l"},
};

int run(ArrayRef<char *> commandLine) {
  Arguments arguments(formatCommand, commandLine);
  driver::exitWithError("the command 'format' is not supported yet");
}

} // namespace

constinit const Subcommand formatCommand{"format", "[OPTION...] PATH...",
                                         "lay out Mojo files in the standard style", options, run};

} // namespace fervor::tools
