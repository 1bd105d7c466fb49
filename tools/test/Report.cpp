#include "tools/test/Report.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Regex.h"

namespace fervor::test {

using Colors = llvm::raw_ostream::Colors;

void Tally::add(const TestFile &file) {
  unbuilt += file.build.outcome == Outcome::Broke;
  for (const Test &test : file.tests) {
    passed += test.result.outcome == Outcome::Passed;
    failed += test.result.outcome == Outcome::Failed;
    broke += test.result.outcome == Outcome::Broke;
    skipped += test.result.outcome == Outcome::Skipped && file.build.outcome == Outcome::Passed;
  }
}

std::string placeOfFailure(const TestFile &file, const Test &test) {
  StringRef output = test.result.output;
  StringRef text = test.result.outcome == Outcome::Failed ? test.result.message
                                                          : output.substr(output.rfind("ABORT: "));
  SmallVector<StringRef> groups;
  if (llvm::Regex("^(At|ABORT:) ([^:]+:[0-9]+):[0-9]+").match(text.split('\n').first, &groups))
    return groups[2].str();
  return llvm::formatv("{0}:{1}", file.path, test.line);
}

static llvm::raw_ostream &printLabel(StringRef label, Colors color) {
  llvm::raw_ostream &out = llvm::outs();
  out.enable_colors(out.has_colors() && !llvm::sys::Process::GetEnv("NO_COLOR"));
  out.changeColor(color, /*Bold=*/true) << label;
  return out.resetColor() << ' ';
}

static void printIndented(StringRef text, StringRef margin) {
  if (!text.empty())
    for (StringRef line : llvm::split(text.drop_back(text.ends_with("\n")), '\n'))
      llvm::outs() << margin << line << '\n';
}

void Console::printBuild(const TestFile &file) {
  if (file.build.outcome == Outcome::Broke)
    printLabel("ERROR", Colors::RED) << file.path << ": " << file.build.message << '\n';
  if (file.build.outcome == Outcome::Broke || verbosity != Verbosity::Failures)
    printIndented(file.build.output, "");
}

void Console::printTest(const TestFile &file, const Test &test) {
  const Result &result = test.result;
  bool isFailure = result.outcome == Outcome::Failed || result.outcome == Outcome::Broke;
  if (!isFailure && verbosity == Verbosity::Failures)
    return;
  std::string name = file.path + "::" + test.name;
  if (result.outcome == Outcome::Skipped) {
    printLabel("SKIP", Colors::YELLOW) << name << ": " << result.message << '\n';
    return;
  }
  (isFailure ? printLabel("FAIL", Colors::RED) : printLabel("PASS", Colors::GREEN))
      << llvm::formatv("{0} ({1:F0} ms)\n", name, result.seconds * 1000);
  if (isFailure) {
    std::string place = placeOfFailure(file, test);
    printIndented(StringRef(result.message).contains(place) ? result.message
                                                            : place + ": " + result.message,
                  "  ");
  }
  if (isFailure || verbosity == Verbosity::Output)
    printIndented(result.output, "  | ");
}

void Console::printReady() {
  for (; nextFile < files.size() && files[nextFile].build.outcome != Outcome::Pending;
       ++nextFile, nextTest.reset()) {
    const TestFile &file = files[nextFile];
    if (!nextTest)
      printBuild(file);
    size_t &next = nextTest.emplace(nextTest.value_or(0));
    if (file.build.outcome == Outcome::Broke)
      continue;
    while (next < file.tests.size() && file.tests[next].result.outcome != Outcome::Pending)
      printTest(file, file.tests[next++]);
    if (next < file.tests.size())
      break;
  }
  llvm::outs().flush();
  // If the reader has gone, SIGPIPE ends the run.
  llvm::outs().clear_error();
}

void Console::printSummary(const Tally &tally, double seconds) {
  llvm::raw_ostream &out = llvm::outs();
  out << llvm::formatv("{0} passed, {1} failed", tally.passed, tally.failed + tally.broke);
  if (tally.skipped > 0)
    out << ", " << tally.skipped << " skipped";
  if (tally.unbuilt > 0)
    out << ", " << tally.unbuilt << (tally.unbuilt == 1 ? " file" : " files") << " not compiled";
  out << llvm::formatv(" in {0:F2} s\n", seconds);
}

} // namespace fervor::test
