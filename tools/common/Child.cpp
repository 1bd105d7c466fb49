#include "tools/common/Child.h"

#include "compiler/driver/Process.h"
#include "llvm/Support/Errno.h"

#include <csignal>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace fervor::tools {

using llvm::sys::RetryAfterSignal;

llvm::Expected<std::unique_ptr<Child>> Child::start(function_ref<int(int pipe)> work) {
  auto refuse = [] {
    return llvm::createStringError("cannot start a process: " + llvm::sys::StrError());
  };
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0)
    return refuse();
  llvm::outs().flush();
  pid_t process = fork();
  if (process == 0) {
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    close(ends[0]);
    driver::exitAtOnce(work(ends[1]));
  }
  if (process < 0) {
    llvm::Error error = refuse();
    close(ends[0]);
    close(ends[1]);
    return error;
  }
  // Both sides do this, since either may run first.
  setpgid(process, process);
  close(ends[1]);
  fcntl(ends[0], F_SETFL, O_NONBLOCK);
  return std::unique_ptr<Child>(new Child(process, ends[0]));
}

Child::~Child() {
  if (!ended) {
    kill(process, SIGKILL);
    status(/*waits=*/true);
  }
  if (descriptor >= 0)
    close(descriptor);
}

bool Child::read(std::string &output) {
  if (descriptor < 0)
    return false;
  char buffer[1 << 16];
  ssize_t count = RetryAfterSignal(-1, ::read, descriptor, &buffer[0], sizeof buffer);
  if (count > 0)
    output.append(buffer, count);
  else if (count == 0 || errno != EAGAIN)
    close(std::exchange(descriptor, -1));
  return count > 0;
}

std::optional<int> Child::status(bool waits) {
  if (ended)
    return ended;
  // Until the child is reaped, no other group can have its number.
  siginfo_t info{};
  int flags = WEXITED | WNOWAIT | (waits ? 0 : WNOHANG);
  if (RetryAfterSignal(-1, waitid, P_PID, process, &info, flags) == 0 && info.si_pid == 0)
    return std::nullopt;
  kill(-process, SIGKILL);
  int result = W_EXITCODE(1, 0);
  RetryAfterSignal(-1, waitpid, process, &result, 0);
  return ended = result;
}

std::string describeStatus(int status) {
  // Mojo's `abort` is a trap.
  if (WIFSIGNALED(status) && llvm::is_contained({SIGABRT, SIGILL, SIGTRAP}, WTERMSIG(status)))
    return "aborted";
  if (WIFSIGNALED(status))
    return std::string("was ended by a signal: ") + strsignal(WTERMSIG(status));
  return "exited with status " + std::to_string(WEXITSTATUS(status));
}

void writeAll(int descriptor, StringRef bytes) {
  while (!bytes.empty()) {
    ssize_t count = RetryAfterSignal(-1, write, descriptor, bytes.data(), bytes.size());
    if (count <= 0)
      return;
    bytes = bytes.drop_front(count);
  }
}

} // namespace fervor::tools
