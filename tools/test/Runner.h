// Compiles the files and runs their tests, each in a process of its own and several at a time.
#pragma once

#include "compiler/driver/CommandLine.h"
#include "tools/common/Child.h"
#include "tools/test/TestFile.h"

#include <deque>
#include <list>

namespace fervor::test {

struct RunOptions {
  const char *executableName = nullptr;
  /// For each file, how to build it. The runner sets the output.
  std::vector<driver::Invocation> invocations;
  /// Where the executables go.
  std::string scratchFolder;
  unsigned jobs = 1;
  /// In seconds, for each test. Zero is no limit.
  double timeout = 0;
  bool measuresCoverage = false;
};

class Runner {
public:
  Runner(llvm::MutableArrayRef<TestFile> files, RunOptions options)
      : files(files), options(std::move(options)) {}

  /// Calls `onProgress` after each new result. Returns the signal that cut the run short, or 0.
  int run(function_ref<void()> onProgress);
  std::string executableOf(size_t file) const {
    return options.scratchFolder + "/" + std::to_string(file);
  }

private:
  /// Compiling a file, or running one of its tests.
  struct Task {
    size_t file;
    std::optional<size_t> test;
    std::unique_ptr<tools::Child> child;
    std::string output;
    size_t bytesLeftOut = 0;
  };

  Result &resultOf(const Task &task);
  std::string verdictPath(const Task &task) const;
  int compile(const Task &task);
  int execute(const Task &task);
  LogicalResult start(Task &task);
  void waitForNews();
  bool collectOutput(Task &task);
  /// False while it is still running.
  bool finish(Task &task);
  void judge(const Task &task, int status);

  llvm::MutableArrayRef<TestFile> files;
  RunOptions options;
  std::deque<Task> waiting;
  std::list<Task> running;
};

} // namespace fervor::test
