#include "compiler/driver/Driver.h"

#include "compiler/driver/Compilation.h"
#include "compiler/driver/Version.h"
#include "support/CrashContext.h"
#include "support/Timing.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/BuryPointer.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Signals.h"

namespace fervor::driver {

[[noreturn]] static void exitAtOnce(int status) {
  llvm::outs().flush();
  std::fflush(nullptr);
  std::_Exit(status);
}

[[noreturn]] static void fail(const Twine &message) {
  llvm::errs() << "fervor: error: " << message << '\n';
  CrashContext::print(llvm::errs());
  llvm::sys::RunInterruptHandlers();
  exitAtOnce(1);
}

static void reportFatalErrorsPlainly() {
  llvm::install_fatal_error_handler([](void *, const char *reason, bool) {
    fail(Twine("LLVM cannot compile the program: ") + reason);
  });
  llvm::install_bad_alloc_error_handler([](void *, const char *, bool) { fail("out of memory"); });
  llvm::install_out_of_memory_new_handler();
}

static std::string findLibraryDirectory(const char *executableName) {
  namespace path = llvm::sys::path;
  std::string executable =
      llvm::sys::fs::getMainExecutable(executableName, reinterpret_cast<void *>(&runCommand));
  return (path::parent_path(path::parent_path(executable)) + "/lib/fervor").str();
}

/// Returns the program to run, if the command is `run`. Ends the process after an error.
static codegen::MainFunction compile(Invocation invocation, const char *executableName) {
  if (invocation.timing)
    startTiming();
  llvm::errs().enable_colors(invocation.color.value_or(llvm::errs().has_colors() &&
                                                       !llvm::sys::Process::GetEnv("NO_COLOR")));
  invocation.diagnostics.onTooManyErrors = [] { exitAtOnce(1); };
  auto *compilation = new Compilation(std::move(invocation), findLibraryDirectory(executableName));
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

void runCommand(ArrayRef<char *> commandLine) {
  reportFatalErrorsPlainly();
  llvm::Expected<Invocation> invocation =
      parseCommandLine(llvm::to_vector_of<StringRef>(commandLine.drop_front()));
  if (!invocation)
    fail(llvm::toString(invocation.takeError()));

  codegen::MainFunction main = nullptr;
  if (invocation->command == Command::Help)
    printHelp(llvm::outs());
  else if (invocation->command == Command::Version)
    llvm::outs() << "Fervor " FERVOR_VERSION " (Mojo 1.2, LLVM " LLVM_VERSION_STRING ")\n";
  else
    runOnCompilerThread([&] { main = compile(*invocation, commandLine.front()); });
  if (main)
    runProgram(main, *invocation);
  exitAtOnce(0);
}

} // namespace fervor::driver
