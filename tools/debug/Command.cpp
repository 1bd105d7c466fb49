// `fervor debug`: builds a program with debug information, and starts gdb on it.
#include "compiler/driver/Process.h"
#include "compiler/driver/TemporaryProgram.h"
#include "tools/Tools.h"
#include "tools/common/Arguments.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Support/Program.h"

namespace fervor::tools {
namespace {

constexpr size_t compilerOptionCount = 5;
constexpr Option options[] = {
    {"-I", "DIR", "look for imports in DIR as well"},
    {"-D", "KEY=VALUE", "define a name that the program can read at compile time"},
    {"-O", "0|1|2|3", "how much to optimise; the default here is 0"},
    {"--sanitize", "address", "check each access to memory as the program runs"},
    {"-Xlinker", "ARGUMENT", "pass ARGUMENT to the linker"},
    {"--command", "TEXT", "run a command of gdb's at the start; repeatable", "-x"},
    {"--batch", "", "leave gdb after those commands"},
};

bool isExecutable(StringRef path) {
  llvm::file_magic magic;
  return !llvm::identify_magic(path, magic) && (magic == llvm::file_magic::elf_executable ||
                                                magic == llvm::file_magic::elf_shared_object);
}

driver::Invocation invocationFor(const Arguments &arguments) {
  SmallVector<StringRef> words{"run", "-g", "-O0"};
  words.append(arguments.wordsFor(ArrayRef(options).take_front(compilerOptionCount)));
  words.push_back(arguments.operands.front());
  return orExit(driver::parseCommandLine(words, {}));
}

llvm::Expected<int> debug(const Arguments &arguments) {
  StringRef program = arguments.operands.front();
  std::optional<driver::TemporaryProgram> built;
  if (!isExecutable(program))
    program = built.emplace(invocationFor(arguments), arguments.executableName).path;

  std::string library = driver::findLibraryDirectory(arguments.executableName);
  std::vector<std::string> words{"gdb", "--quiet", "--directory=" + library + "/source",
                                 "--init-command=" + library + "/gdb_printers.py"};
  if (arguments.has("--batch"))
    words.emplace_back("--batch");
  for (StringRef command : arguments.values("--command"))
    words.push_back("--eval-command=" + command.str());
  llvm::append_values(words, "--args", program.str());
  for (StringRef word : llvm::drop_begin(arguments.operands))
    words.push_back(word.str());
  return driver::runAndWait("gdb", std::move(words));
}

int run(ArrayRef<char *> commandLine) {
  Arguments arguments(debugCommand, commandLine, Arguments::Order::OptionsFirst);
  if (arguments.operands.empty())
    arguments.refuse("expected a Mojo file or an executable");
  if (!llvm::sys::findProgramByName("gdb"))
    driver::exitWithError("cannot find gdb; install the package of that name");
  driver::exitLike(orExit(debug(arguments)));
}

} // namespace

constinit const Subcommand debugCommand{"debug", "[OPTION...] FILE [ARGUMENT...]",
                                        "run FILE, or an executable, under gdb", options, run};

} // namespace fervor::tools
