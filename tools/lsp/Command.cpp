#include "compiler/driver/Process.h"
#include "support/CrashContext.h"
#include "tools/Tools.h"
#include "tools/common/Arguments.h"
#include "tools/format/Format.h"
#include "tools/lsp/Server.h"

#include <unistd.h>

namespace fervor::tools {
namespace {

constexpr Option options[] = {
    {"-I", "DIR", "look for imports in DIR as well"},
    {"--line-length", "N", "the columns that a formatted line may fill; the default is 80", "-l"},
    {"--stdio", "", "talk over the standard input and output, as is always done"},
};

int run(ArrayRef<char *> commandLine) {
  Arguments arguments(lspCommand, commandLine);
  if (!arguments.operands.empty())
    arguments.refuse("'lsp' takes no files, since the editor opens them");
  unsigned lineLength = arguments.number("--line-length", format::defaultLineLength, 1, 100'000);
  // Whatever else is printed must not end up among the messages.
  llvm::raw_fd_ostream output(dup(STDOUT_FILENO), /*shouldClose=*/false);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  runOnCompilerThread([&] {
    lsp::Environment environment;
    lsp::Workspace &workspace = environment.workspace;
    workspace.libraryDirectory = driver::findLibraryDirectory(arguments.executableName);
    for (StringRef folder : arguments.values("-I"))
      workspace.importPaths.push_back(lsp::canonicalPath(folder));
    environment.warmUp();
    driver::exitAtOnce(lsp::Server(environment, STDIN_FILENO, output, lineLength).run());
  });
  return 1;
}

} // namespace

constinit const Subcommand lspCommand{
    "lsp", "[OPTION...]", "serve an editor by the Language Server Protocol", options, run};

} // namespace fervor::tools
