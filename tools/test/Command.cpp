#include "compiler/driver/Process.h"
#include "support/CrashContext.h"
#include "tools/Tools.h"
#include "tools/common/Arguments.h"
#include "tools/common/SourceFiles.h"
#include "tools/test/Coverage.h"
#include "tools/test/Discovery.h"
#include "tools/test/Report.h"
#include "tools/test/Runner.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Threading.h"

namespace fervor::tools {
namespace {

using namespace test;
using driver::exitWithError;
namespace fs = llvm::sys::fs;

constexpr size_t compilerOptionCount = 8;
constexpr Option options[] = {
    {"-I", "DIR", "look for imports in DIR as well"},
    {"-D", "KEY=VALUE", "define a name that the tests can read at compile time"},
    {"-O", "0|1|2|3", "0 compiles fastest and 3, the default, runs fastest"},
    {"-g", "", "compile with debug information"},
    {"-Xlinker", "ARGUMENT", "pass ARGUMENT to the linker"},
    {"--target-accelerator", "NAME", "compile GPU kernels for cpu, opencl, sm_90 and so on"},
    {"-Werror", "", "treat warnings as errors"},
    {"--disable-warnings", "", "show no warnings"},
    {"-k", "EXPRESSION", "run the tests whose names match, as in 'parse and not slow'"},
    {"--jobs", "N", "run N processes at once; the default is one for each core", "-j"},
    {"--timeout", "SECONDS", "end a test after this long; the default is 60, and 0 is no limit"},
    {"--junit", "FILE", "write the results as JUnit XML"},
    {"--coverage", "", "count the runs of each line, and write them to lcov.info"},
    {"--coverage-output", "FILE", "do the same, and write them to FILE"},
    {"--list", "", "print the names of the tests, and run none"},
    {"--quiet", "", "print only failures and the summary", "-q"},
    {"--verbose", "", "print the output of the tests that pass, too", "-v"},
};

driver::Invocation invocationFor(const Arguments &arguments, StringRef path) {
  std::string input = (path.starts_with("-") ? "./" + path : Twine(path)).str();
  SmallVector<StringRef> words{"build", "-o", "-", input};
  words.append(arguments.wordsFor(ArrayRef(options).take_front(compilerOptionCount)));
  return orExit(driver::parseCommandLine(words, {}));
}

/// A mistake should show before the tests have run.
StringRef checkedOutput(const Arguments &arguments, StringRef option, StringRef otherwise = {}) {
  StringRef path = arguments.value(option, otherwise);
  if (hasMojoExtension(path) || fs::is_directory(path))
    arguments.refuse("'" + option + "' needs the name of a report, and '" + path + "' is not one");
  if (StringRef folder = llvm::sys::path::parent_path(path); !folder.empty())
    if (std::error_code error = fs::create_directories(folder))
      exitWithError("cannot create '" + folder + "': " + error.message());
  return path;
}

RunOptions runOptionsFor(const Arguments &arguments) {
  RunOptions settings{arguments.executableName};
  settings.jobs =
      arguments.number("--jobs", llvm::hardware_concurrency().compute_thread_count(), 1, 512);
  StringRef timeout = arguments.value("--timeout", "60");
  if (timeout.getAsDouble(settings.timeout) || !(settings.timeout >= 0))
    exitWithError("invalid value '" + timeout + "' for '--timeout': expected a number of seconds");
  settings.measuresCoverage = arguments.has("--coverage") || arguments.has("--coverage-output");
  return settings;
}

llvm::Error writeCoverage(const Runner &runner, ArrayRef<TestFile> files, StringRef path) {
  Coverage coverage;
  for (auto [index, file] : llvm::enumerate(files))
    if (file.build.outcome == Outcome::Passed)
      if (llvm::Error error = coverage.add(runner.executableOf(index)))
        return error;
  std::string text;
  runOnDeepStack([&] { text = coverage.tracefile(); });
  llvm::outs() << llvm::formatv("{0} of {1} lines ran; see {2}\n", coverage.linesHit,
                                coverage.linesFound, path);
  return driver::writeFile(path, text);
}

int listTests(ArrayRef<TestFile> files) {
  int status = 0;
  for (const TestFile &file : files) {
    if (file.tests.empty()) {
      llvm::errs() << "fervor: error: '" << file.path << "' does not parse\n";
      status = 1;
    }
    for (const Test &test : file.tests)
      llvm::outs() << file.path << "::" << test.name << '\n';
  }
  return status;
}

int run(ArrayRef<char *> commandLine) {
  auto started = Child::Clock::now();
  Arguments arguments(testCommand, commandLine);
  if (arguments.operands.empty())
    arguments.operands.push_back(".");
  RunOptions settings = runOptionsFor(arguments);
  StringRef junitPath = checkedOutput(arguments, "--junit");
  StringRef coveragePath =
      settings.measuresCoverage ? checkedOutput(arguments, "--coverage-output", "lcov.info") : "";
  std::vector<TestFile> files;
  runOnDeepStack([&] {
    files = orExit(discover(arguments.operands, orExit(Filter::parse(arguments.value("-k")))));
  });
  if (files.empty())
    exitWithError(
        arguments.has("-k")
            ? "no test matches '" + arguments.value("-k") + "'"
            : Twine("found no tests; a test is a function whose name starts with 'test_'"));
  if (arguments.has("--list"))
    return listTests(files);

  for (const TestFile &file : files)
    settings.invocations.push_back(invocationFor(arguments, file.path));
  llvm::SmallString<128> scratch;
  if (std::error_code error = fs::createUniqueDirectory("fervor-test", scratch))
    exitWithError("cannot create a temporary folder: " + error.message());
  settings.scratchFolder = std::string(scratch);
  Console console(files, arguments.has("--verbose") ? Verbosity::Output
                         : arguments.has("--quiet") ? Verbosity::Failures
                                                    : Verbosity::Results);
  Runner runner(files, std::move(settings));
  int signal = runner.run([&] { console.printReady(); });
  llvm::Error error = signal || coveragePath.empty() ? llvm::Error::success()
                                                     : writeCoverage(runner, files, coveragePath);
  (void)fs::remove_directories(scratch);
  constexpr int signalledStatus = 128;
  if (signal)
    driver::exitAtOnce(signalledStatus + signal);

  double seconds = std::chrono::duration<double>(Child::Clock::now() - started).count();
  Tally tally;
  for (const TestFile &file : files)
    tally.add(file);
  console.printSummary(tally, seconds);
  if (!junitPath.empty())
    error =
        llvm::joinErrors(std::move(error), driver::writeFile(junitPath, junitXml(files, seconds)));
  if (error)
    exitWithError("cannot write a report: " + llvm::toString(std::move(error)));
  return tally.isSuccess() ? 0 : 1;
}

} // namespace

constinit const Subcommand testCommand{
    "test", "[OPTION...] [PATH...]", "run the test_ functions in files and folders", options, run};

} // namespace fervor::tools
