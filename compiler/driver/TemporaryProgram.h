// An executable that is built only to be run, for what needs a real file: debug information, and
// the sanitizer's runtime.
#pragma once

#include "compiler/driver/CommandLine.h"

namespace fervor::driver {

/// Each of these ends the process after an error.
class TemporaryProgram {
public:
  TemporaryProgram(Invocation invocation, const char *executableName);
  ~TemporaryProgram();
  TemporaryProgram(const TemporaryProgram &) = delete;
  TemporaryProgram &operator=(const TemporaryProgram &) = delete;

  std::string path;

private:
  std::string folder;
};

/// Runs `program`, which is looked up in `PATH`, on this terminal, and passes on the signals that
/// would end this process. Gives the status as `waitpid` does.
llvm::Expected<int> runAndWait(const std::string &program, std::vector<std::string> arguments);

/// Ends this process as the one with that status has ended.
[[noreturn]] void exitLike(int status);

} // namespace fervor::driver
