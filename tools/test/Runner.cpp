#include "tools/test/Runner.h"

#include "compiler/driver/Process.h"
#include "support/CrashContext.h"
#include "tools/common/SourceFiles.h"
#include "tools/test/Counters.h"
#include "tools/test/Launcher.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FormatVariadic.h"

#include <csignal>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

namespace fervor::test {

/// Of longer output, this much is kept of its start and of its end.
constexpr size_t keptOutput = size_t{64} << 10;

static volatile std::sig_atomic_t stopSignal = 0;

/// Each test leads a process group, so the terminal's signals do not reach it.
static void handleStops(void (*handler)(int)) {
  for (int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE})
    std::signal(signal, handler);
}

static void openAs(int descriptor, const std::string &path, int flags) {
  int opened = open(path.c_str(), flags, 0600);
  if (opened < 0)
    driver::exitWithError("cannot open '" + path + "': " + llvm::sys::StrError());
  if (opened != descriptor) {
    dup2(opened, descriptor);
    close(opened);
  }
}

Result &Runner::resultOf(const Task &task) {
  return task.test ? files[task.file].tests[*task.test].result : files[task.file].build;
}

std::string Runner::verdictPath(const Task &task) const {
  return llvm::formatv("{0}.{1}", executableOf(task.file), task.test.value_or(0));
}

int Runner::compile(const Task &task) {
  driver::Invocation &invocation = options.invocations[task.file];
  invocation.output = executableOf(task.file);
  invocation.diagnostics.onTooManyErrors = [] { driver::exitAtOnce(1); };
  driver::chooseColors(false);
  bool isBuilt = false;
  runOnCompilerThread([&] {
    isBuilt = succeeded(buildLauncher(files[task.file], invocation, options.executableName,
                                      options.measuresCoverage));
  });
  return isBuilt ? 0 : 1;
}

int Runner::execute(const Task &task) {
  std::string executable = executableOf(task.file);
  openAs(verdictDescriptor, verdictPath(task), O_WRONLY | O_CREAT | O_TRUNC);
  if (options.measuresCoverage)
    openAs(countersDescriptor, countersPath(executable), O_RDWR);
  setenv(indexVariable, std::to_string(task.test.value_or(0)).c_str(), /*replace=*/1);
  execl(executable.c_str(), files[task.file].path.c_str(), nullptr);
  driver::exitWithError("cannot run '" + executable + "': " + llvm::sys::StrError());
}

LogicalResult Runner::start(Task &task) {
  auto work = [&](int pipe) {
    handleStops(SIG_DFL);
    dup2(pipe, STDOUT_FILENO);
    dup2(pipe, STDERR_FILENO);
    openAs(STDIN_FILENO, "/dev/null", O_RDONLY);
    return task.test ? execute(task) : compile(task);
  };
  if (llvm::Error error = tools::Child::start(work).moveInto(task.child))
    resultOf(task) = {Outcome::Broke, llvm::toString(std::move(error))};
  return success(task.child != nullptr);
}

/// A pipe's end is not its process's: either may come first. So this never waits long.
void Runner::waitForNews() {
  SmallVector<pollfd> watched;
  int milliseconds = 20;
  for (const Task &task : running) {
    watched.push_back({task.child->pipe(), POLLIN});
    if (task.child->pipe() < 0)
      milliseconds = 1;
  }
  poll(watched.data(), watched.size(), milliseconds);
}

bool Runner::collectOutput(Task &task) {
  bool hasMore = task.child->read(task.output);
  if (task.output.size() > 2 * keptOutput) {
    size_t excess = task.output.size() - 2 * keptOutput;
    task.output.erase(keptOutput, excess);
    task.bytesLeftOut += excess;
  }
  return hasMore;
}

void Runner::judge(const Task &task, int status) {
  Result &result = resultOf(task);
  result.outcome = Outcome::Broke;
  if (!task.test) {
    if (status == 0)
      result.outcome = Outcome::Passed;
    else
      result.message = WIFSIGNALED(status) ? "the compiler " + tools::describeStatus(status)
                                           : "the file does not compile";
    return;
  }
  std::string verdict =
      llvm::expectedToOptional(tools::readSourceFile(verdictPath(task))).value_or("");
  if (StringRef error = verdict; error.consume_front(raisedMark)) {
    result.outcome = Outcome::Failed;
    result.message = error.take_front(keptOutput);
  } else if (verdict == passedMark && status == 0) {
    result.outcome = Outcome::Passed;
  } else {
    result.message =
        "the test " + tools::describeStatus(status) + (status == 0 ? " before its end" : "");
  }
}

bool Runner::finish(Task &task) {
  collectOutput(task);
  double seconds = task.child->age().count();
  std::optional<int> status = task.child->status(/*waits=*/false);
  bool isLate = task.test && options.timeout > 0 && seconds > options.timeout;
  if (!status && !isLate)
    return false;
  Result &result = resultOf(task);
  if (status) {
    // What is still in the pipe is little, unless a stray process goes on writing.
    for (unsigned reads = 0; reads < 64 && collectOutput(task);)
      ++reads;
    judge(task, *status);
  } else {
    result = {Outcome::Broke,
              llvm::formatv("the test timed out after {0:F1} s; '--timeout' raises the limit",
                            options.timeout)};
  }
  if (task.bytesLeftOut > 0)
    task.output.insert(keptOutput,
                       llvm::formatv("\n[{0} bytes are left out]\n", task.bytesLeftOut));
  result.output = std::move(task.output);
  result.seconds = seconds;
  return true;
}

int Runner::run(function_ref<void()> onProgress) {
  handleStops([](int signal) { stopSignal = signal; });
  for (size_t file = 0; file < files.size(); ++file)
    waiting.push_back({file});
  while (!stopSignal && !(waiting.empty() && running.empty())) {
    for (; !waiting.empty() && running.size() < options.jobs; waiting.pop_front())
      if (succeeded(start(waiting.front())))
        running.push_back(std::move(waiting.front()));
    waitForNews();
    running.remove_if([&](Task &task) {
      if (!finish(task))
        return false;
      // Its tests go before the other files, so that results come early.
      const TestFile &file = files[task.file];
      for (size_t test = file.tests.size();
           !task.test && file.build.outcome == Outcome::Passed && test-- > 0;)
        if (file.tests[test].result.outcome == Outcome::Pending)
          waiting.push_front({task.file, test});
      return true;
    });
    onProgress();
  }
  running.clear();
  return stopSignal;
}

} // namespace fervor::test
