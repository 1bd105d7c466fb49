// Lets the session go back to where it stood before a step that fails.
//
// A checkpoint is a copy of the session's process, which sleeps. If the step succeeds, the copy is
// killed. If the process dies, the first process of all wakes the copy, and that carries on.
#pragma once

#include "support/LLVM.h"

namespace fervor::repl {

class Checkpoints {
public:
  /// Runs `session` in another process, and returns the exit status of its last successor.
  static int supervise(bool isInteractive, function_ref<int(Checkpoints &)> session);

  /// Returns false in the copy, if the step has failed. Otherwise `commit` or `rollBack` must
  /// follow.
  bool take();
  /// From now on, a program that exits means to end the session.
  void startRunning();
  void commit();
  [[noreturn]] void rollBack();

private:
  enum class Phase : uint8_t { Idle, Compiling, Running, Refused };
  /// In memory that all the processes share.
  struct Shared {
    std::atomic<pid_t> session, copy;
    std::atomic<Phase> phase;
  };

  int watch();
  void becomeSession();

  Shared *shared = nullptr;
  /// The pipe on which a copy sleeps.
  int wakeUp[2] = {-1, -1};
  bool isInteractive = false;
};

} // namespace fervor::repl
