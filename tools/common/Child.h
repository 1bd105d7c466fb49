// Runs work in a copy of this process, so that its crash, its hang and its memory end with it.
#pragma once

#include "support/LLVM.h"
#include "llvm/Support/Error.h"

#include <chrono>
#include <sys/types.h>

namespace fervor::tools {

class Child {
public:
  using Clock = std::chrono::steady_clock;

  /// `work` gets the writing end of a pipe, and returns the exit status. The child leads a process
  /// group of its own, and does not outlive the calling thread.
  static llvm::Expected<std::unique_ptr<Child>> start(function_ref<int(int pipe)> work);
  /// Kills whatever is left of the group.
  ~Child();
  Child(const Child &) = delete;
  Child &operator=(const Child &) = delete;

  /// The reading end, which never blocks; -1 once it has ended.
  int pipe() const { return descriptor; }
  /// Appends a share of what has arrived. False if there was nothing.
  bool read(std::string &output);
  /// The status as `waitpid` gives it, once the child has ended. Its group is then killed.
  std::optional<int> status(bool waits);
  std::chrono::duration<double> age() const { return Clock::now() - started; }

private:
  Child(pid_t process, int descriptor) : process(process), descriptor(descriptor) {}

  pid_t process;
  int descriptor;
  std::optional<int> ended;
  Clock::time_point started = Clock::now();
};

/// As in "aborted", "exited with status 3" or "was ended by a signal: Killed".
std::string describeStatus(int status);

/// Gives up, silently, if the reader has gone.
void writeAll(int descriptor, StringRef bytes);

} // namespace fervor::tools
