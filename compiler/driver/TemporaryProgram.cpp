#include "compiler/driver/TemporaryProgram.h"

#include "compiler/driver/Driver.h"
#include "compiler/driver/Process.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <csignal>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace fervor::driver {

namespace fs = llvm::sys::fs;

TemporaryProgram::TemporaryProgram(Invocation invocation, const char *executableName) {
  llvm::SmallString<128> created;
  if (std::error_code error = fs::createUniqueDirectory("fervor", created))
    exitWithError("cannot create a temporary folder: " + error.message());
  folder = created.str();
  path = folder + "/" + llvm::sys::path::stem(invocation.input).str();
  // As with `run`, what the linker finds the loader must find too.
  llvm::append_range(invocation.linkerArguments, codegen::runPathsFor(invocation.linkerArguments));
  invocation.command = Command::Build;
  invocation.output = path;
  if (failed(compile(std::move(invocation), executableName))) {
    (void)fs::remove_directories(folder);
    exitAtOnce(1);
  }
}

TemporaryProgram::~TemporaryProgram() { (void)fs::remove_directories(folder); }

llvm::Expected<int> runAndWait(const std::string &program, std::vector<std::string> arguments) {
  auto words = llvm::map_to_vector(arguments, [](std::string &word) { return word.data(); });
  words.push_back(nullptr);
  sigset_t awaited, previous;
  sigemptyset(&awaited);
  for (int signal : {SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP})
    sigaddset(&awaited, signal);
  std::signal(SIGCHLD, SIG_DFL);
  sigprocmask(SIG_BLOCK, &awaited, &previous);

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &previous);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  pid_t child = 0;
  int error = posix_spawnp(&child, program.c_str(), nullptr, &attributes, words.data(), environ);
  posix_spawnattr_destroy(&attributes);
  if (error != 0)
    return llvm::createStringError("cannot start " + program + ": " + std::strerror(error));

  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    // What the terminal sends has reached the child too.
    siginfo_t sent;
    if (int signal = sigwaitinfo(&awaited, &sent);
        signal > 0 && signal != SIGCHLD && sent.si_code != SI_KERNEL)
      kill(child, signal);
  }
  return status;
}

void exitLike(int status) {
  if (WIFSIGNALED(status)) {
    // A core of this process would take the place of the child's.
    rlimit none{};
    setrlimit(RLIMIT_CORE, &none);
    std::signal(WTERMSIG(status), SIG_DFL);
    sigset_t nothing;
    sigemptyset(&nothing);
    sigprocmask(SIG_SETMASK, &nothing, nullptr);
    std::raise(WTERMSIG(status));
  }
  exitAtOnce(WIFEXITED(status) ? WEXITSTATUS(status) : 1);
}

} // namespace fervor::driver
