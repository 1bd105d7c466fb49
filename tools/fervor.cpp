#include "compiler/driver/Driver.h"
#include "graph/driver/Command.h"
#include "graph/driver/ModelCommands.h"

int main(int argc, char **argv) {
  if (argc > 1 && llvm::StringRef(argv[1]) == "compile")
    fervor::graph::runCompileCommand({argv, argv + argc});
  if (argc > 1 && llvm::StringRef(argv[1]) == "inspect")
    fervor::graph::runInspectCommand({argv, argv + argc});
  fervor::graph::runIfLanguageModelCommand({argv, argv + argc});
  fervor::driver::runCommand({argv, argv + argc});
}
