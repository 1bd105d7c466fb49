#include "compiler/driver/Driver.h"

#include "compiler/driver/Compilation.h"
#include "compiler/driver/Process.h"
#include "compiler/driver/Version.h"
#include "support/CrashContext.h"
#include "support/Timing.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/BuryPointer.h"

#include <dlfcn.h>

namespace fervor::driver {

/// Returns the program to run, if the command is `run`. Ends the process after an error.
static codegen::MainFunction compile(Invocation invocation, const char *executableName) {
  if (invocation.timing)
    startTiming();
  chooseColors(invocation.color);
  invocation.diagnostics.onTooManyErrors = [] { exitAtOnce(1); };
  auto *compilation = new Compilation(std::move(invocation), executableName);
  llvm::BuryPointer(compilation);
  LogicalResult result = compilation->perform();
  printTiming(llvm::errs());
  if (failed(result))
    exitAtOnce(1);
  return compilation->loadedMain();
}

[[noreturn]] static void runProgram(codegen::MainFunction main, Invocation &invocation) {
  std::vector<char *> arguments{invocation.input.data()};
  for (std::string &argument : invocation.programArguments)
    arguments.push_back(argument.data());
  arguments.push_back(nullptr);
  std::exit(main(static_cast<int>(arguments.size() - 1), arguments.data()));
}

/// The runtime is opened only here, so that no other command pays for loading it.
static void listDevices(const char *executableName) {
  std::string path = findLibraryDirectory(executableName) + "/libfervor_runtime.so";
  void *runtime = dlopen(path.c_str(), RTLD_NOW);
  void *list = runtime ? dlsym(runtime, "fervor_list_devices") : nullptr;
  if (!list)
    exitWithError(std::string("cannot load the runtime: ") + dlerror());
  llvm::outs() << reinterpret_cast<const char *(*)()>(list)();
}

void runCommand(ArrayRef<char *> commandLine, Subcommands tools) {
  reportFatalErrorsPlainly();
  llvm::Expected<Invocation> invocation =
      parseCommandLine(llvm::to_vector_of<StringRef>(commandLine.drop_front()), tools);
  if (!invocation)
    exitWithError(llvm::toString(invocation.takeError()));

  codegen::MainFunction main = nullptr;
  if (invocation->command == Command::Help)
    printHelp(llvm::outs(), tools);
  else if (invocation->command == Command::Version)
    llvm::outs() << "Fervor " FERVOR_VERSION " (Mojo 1.2, LLVM " LLVM_VERSION_STRING ")\n";
  else if (invocation->command == Command::Devices)
    listDevices(commandLine.front());
  else
    runOnCompilerThread([&] { main = compile(*invocation, commandLine.front()); });
  if (main)
    runProgram(main, *invocation);
  exitAtOnce(0);
}

} // namespace fervor::driver
