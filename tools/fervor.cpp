#include "compiler/driver/Driver.h"
#include "compiler/driver/Process.h"
#include "graph/driver/Command.h"
#include "graph/driver/Inspect.h"
#include "graph/driver/PythonCommands.h"
#include "tools/Tools.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Support/FileSystem.h"

namespace fervor::tools {

driver::Subcommands allTools() {
  static constexpr const driver::Subcommand *tools[] = {
      &formatCommand, &fixCommand,  &docCommand,   &lspCommand,
      &replCommand,   &testCommand, &debugCommand, &completionCommand,
  };
  return tools;
}

/// A source file that is named like a tool still runs. What `build test.mojo` leaves is no source.
static bool namesSourceFile(StringRef word) {
  llvm::file_magic magic;
  return llvm::sys::fs::is_regular_file(word) && !llvm::identify_magic(word, magic) &&
         magic == llvm::file_magic::unknown;
}

static void runIfTool(ArrayRef<char *> commandLine) {
  for (const driver::Subcommand *tool : allTools())
    if (commandLine.size() > 1 && tool->name == commandLine[1] && !namesSourceFile(tool->name)) {
      driver::reportFatalErrorsPlainly();
      driver::chooseColors(std::nullopt);
      driver::exitAtOnce(tool->run(commandLine));
    }
}

} // namespace fervor::tools

int main(int argc, char **argv) {
  if (argc > 1 && llvm::StringRef(argv[1]) == "compile")
    fervor::graph::runCompileCommand({argv, argv + argc});
  if (argc > 1 && llvm::StringRef(argv[1]) == "inspect")
    fervor::graph::runInspectCommand({argv, argv + argc});
  fervor::graph::runIfLanguageModelCommand({argv, argv + argc});
  fervor::tools::runIfTool({argv, argv + argc});
  fervor::driver::runCommand({argv, argv + argc}, fervor::tools::allTools());
}
