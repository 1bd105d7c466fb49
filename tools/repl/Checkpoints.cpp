#include "tools/repl/Checkpoints.h"

#include "compiler/driver/Process.h"
#include "tools/common/Child.h"
#include "llvm/Support/Errno.h"

#include <csignal>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace fervor::repl {

using llvm::sys::RetryAfterSignal;

[[noreturn]] static void exitForLack() {
  driver::exitWithError("cannot start a process for the session: " + llvm::sys::StrError());
}

int Checkpoints::supervise(bool isInteractive, function_ref<int(Checkpoints &)> session) {
  Checkpoints checkpoints;
  checkpoints.isInteractive = isInteractive;
  void *memory =
      mmap(nullptr, sizeof(Shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  // A copy becomes this process's child when its own parent dies.
  if (memory == MAP_FAILED || pipe2(checkpoints.wakeUp, O_CLOEXEC) != 0 ||
      prctl(PR_SET_CHILD_SUBREAPER, 1) != 0)
    exitForLack();
  checkpoints.shared = new (memory) Shared();
  if (isInteractive)
    std::signal(SIGINT, SIG_IGN);
  std::signal(SIGCHLD, SIG_DFL);
  llvm::outs().flush();
  pid_t first = fork();
  if (first < 0)
    exitForLack();
  if (first == 0) {
    close(checkpoints.wakeUp[1]);
    checkpoints.becomeSession();
    driver::exitAtOnce(session(checkpoints));
  }
  checkpoints.shared->session = first;
  return checkpoints.watch();
}

int Checkpoints::watch() {
  while (true) {
    int status = 0;
    pid_t ended = RetryAfterSignal(-1, waitpid, -1, &status, 0);
    if (ended < 0)
      return 1;
    if (ended != shared->session)
      continue;
    Phase phase = shared->phase.exchange(Phase::Idle);
    int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    // The copy sees the pipe close, and ends too.
    if (phase == Phase::Idle || (phase == Phase::Running && !signal) || signal == SIGPIPE)
      return signal ? 128 + signal : WEXITSTATUS(status);
    if (signal == SIGINT)
      llvm::errs() << "\ninterrupted";
    else if (signal)
      llvm::errs() << (phase == Phase::Running ? "the statement " : "the compiler ")
                   << tools::describeStatus(status);
    if (signal)
      llvm::errs() << "; the session is as it was before\n";
    shared->session = shared->copy.load();
    tools::writeAll(wakeUp[1], "!");
  }
}

void Checkpoints::becomeSession() { prctl(PR_SET_PDEATHSIG, SIGKILL); }

bool Checkpoints::take() {
  llvm::outs().flush();
  std::fflush(nullptr);
  pid_t copy = fork();
  if (copy < 0) {
    llvm::errs() << "error: cannot copy the session, so the statement is not run: "
                 << llvm::sys::StrError() << '\n';
    return false;
  }
  if (copy == 0) {
    char byte = 0;
    if (RetryAfterSignal(-1, read, wakeUp[0], &byte, 1) != 1)
      std::_Exit(0);
    becomeSession();
    return false;
  }
  shared->copy = copy;
  shared->phase = Phase::Compiling;
  if (isInteractive)
    std::signal(SIGINT, SIG_DFL);
  return true;
}

void Checkpoints::startRunning() { shared->phase = Phase::Running; }

void Checkpoints::commit() {
  if (isInteractive)
    std::signal(SIGINT, SIG_IGN);
  shared->phase = Phase::Idle;
  kill(shared->copy, SIGKILL);
  RetryAfterSignal(-1, waitpid, shared->copy.load(), nullptr, 0);
}

void Checkpoints::rollBack() {
  shared->phase = Phase::Refused;
  driver::exitAtOnce(1);
}

} // namespace fervor::repl
