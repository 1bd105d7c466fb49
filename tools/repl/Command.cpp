#include "compiler/dialects/Dialects.h"
#include "compiler/driver/Process.h"
#include "compiler/driver/Version.h"
#include "support/CrashContext.h"
#include "tools/Tools.h"
#include "tools/common/Arguments.h"
#include "tools/repl/Reader.h"
#include "tools/repl/Session.h"

#include <unistd.h>

namespace fervor::tools {
namespace {

using namespace repl;

constexpr Option options[] = {
    {"-I", "DIR", "look for imports in DIR as well"},
    {"-D", "KEY=VALUE", "define a name that entries can read at compile time"},
    {"-O", "0|1|2|3", "0 compiles fastest and 3, the default, runs fastest"},
    {"--disable-warnings", "", "show no warnings"},
};

constexpr StringRef help =
    R"(Type a statement, an expression or a declaration. An empty line ends a block.
  :vars   list the variables and their types
  :help   print this text
  :quit   leave, as Ctrl-D does
)";

driver::Invocation invocationFor(const Arguments &arguments) {
  SmallVector<StringRef> words = arguments.wordsFor(options);
  // The driver wants an input, and never reads this one.
  words.push_back("/dev/null");
  return orExit(driver::parseCommandLine(words, {}));
}

[[noreturn]] void converse(const Arguments &arguments, Checkpoints &checkpoints) {
  MLIRContext context(MLIRContext::Threading::DISABLED);
  context.printOpOnDiagnostic(false);
  loadDialects(context);
  Session session(context, invocationFor(arguments),
                  driver::findLibraryDirectory(arguments.executableName), checkpoints);
  if (failed(session.start()))
    driver::exitAtOnce(1);
  Reader reader(context);
  if (reader.editor.isInteractive)
    llvm::outs() << "Fervor " FERVOR_VERSION " (Mojo 1.2). Type :help for help.\n";
  while (true) {
    llvm::outs().flush();
    std::optional<std::string> entry = reader.nextEntry();
    StringRef command = entry ? StringRef(*entry).trim() : ":quit";
    if (llvm::is_contained({":quit", ":q", ":exit", "quit()", "exit()"}, command))
      driver::exitAtOnce(0);
    if (command == ":help")
      llvm::outs() << help;
    else if (command == ":vars")
      session.printVariables();
    else if (command.starts_with(":"))
      llvm::errs() << "error: unknown command '" << command << "'; ':help' lists them\n";
    else if (entry)
      session.enter(*entry);
  }
}

int run(ArrayRef<char *> commandLine) {
  Arguments arguments(replCommand, commandLine);
  if (!arguments.operands.empty())
    arguments.refuse("'repl' takes no files; it reads the standard input");
  return Checkpoints::supervise(isatty(STDIN_FILENO), [&](Checkpoints &checkpoints) {
    runOnDeepStack([&] { converse(arguments, checkpoints); });
    return 1;
  });
}

} // namespace

constinit const Subcommand replCommand{"repl", "[OPTION...]", "run Mojo one statement at a time",
                                       options, run};

} // namespace fervor::tools
