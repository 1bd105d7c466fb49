#include "compiler/driver/Driver.h"

#include "compiler/codegen/JitSymbols.h"
#include "compiler/driver/Compilation.h"
#include "compiler/driver/Process.h"
#include "compiler/driver/TemporaryProgram.h"
#include "compiler/driver/Version.h"
#include "support/CrashContext.h"
#include "support/Timing.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/BuryPointer.h"

#include <dlfcn.h>

namespace fervor::driver {

FailureOr<codegen::MainFunction> compile(Invocation invocation, const char *executableName) {
  FailureOr<codegen::MainFunction> main;
  runOnCompilerThread([&] {
    if (invocation.timing)
      startTiming();
    chooseColors(invocation.color);
    invocation.diagnostics.onTooManyErrors = [] { exitAtOnce(1); };
    auto *compilation = new Compilation(std::move(invocation), executableName);
    llvm::BuryPointer(compilation);
    if (succeeded(compilation->perform()))
      main = compilation->loadedMain();
    printTiming(llvm::errs());
  });
  return main;
}

/// Code that is loaded into this process would have no file to hold its debug information.
[[noreturn]] static void runExecutable(const Invocation &invocation, const char *executableName) {
  std::vector<std::string> arguments{invocation.input};
  llvm::append_range(arguments, invocation.programArguments);
  llvm::Expected<int> status =
      runAndWait(TemporaryProgram(invocation, executableName).path, arguments);
  if (!status)
    exitWithError(llvm::toString(status.takeError()));
  exitLike(*status);
}

[[noreturn]] static void runProgram(codegen::MainFunction main, Invocation &invocation) {
  codegen::reportCrashesOfLoadedCode();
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

  FailureOr<codegen::MainFunction> main = codegen::MainFunction();
  if (invocation->command == Command::Help)
    printHelp(llvm::outs(), tools);
  else if (invocation->command == Command::Version)
    llvm::outs() << "Fervor " FERVOR_VERSION " (Mojo 1.2, LLVM " LLVM_VERSION_STRING ")\n";
  else if (invocation->command == Command::Devices)
    listDevices(commandLine.front());
  else if (invocation->command == Command::Run && invocation->isDebugged())
    runExecutable(*invocation, commandLine.front());
  else
    main = compile(*invocation, commandLine.front());
  if (succeeded(main) && *main)
    runProgram(*main, *invocation);
  exitAtOnce(succeeded(main) ? 0 : 1);
}

} // namespace fervor::driver
