#include "compiler/driver/Process.h"
#include "support/CrashContext.h"
#include "tools/Tools.h"
#include "tools/common/SourceFiles.h"
#include "tools/format/Format.h"

namespace fervor::tools {
namespace {

constexpr Option options[] = {
    {"--check", "", "write nothing, and fail if a file would change"},
    {"--diff", "", "write nothing, and print the changes"},
    {"--line-length", "N", "the columns that a line may fill; the default is 80", "-l"},
    {"--quiet", "", "print only errors", "-q"},
};

void formatFile(StringRef path, unsigned lineLength, Rewriter &rewriter) {
  llvm::Expected<std::string> before = readSourceFile(path);
  if (!before)
    return rewriter.fail(llvm::toString(before.takeError()));
  llvm::Expected<std::string> after = format::formatSource(*before, lineLength);
  if (after)
    return rewriter.offer(path, *before, *after);
  std::string fault = llvm::toString(after.takeError());
  auto [position, message] = StringRef(fault).split(' ');
  llvm::errs() << (path == "-" ? "<stdin>" : path) << ':' << position << " error: " << message
               << '\n';
  rewriter.countFailure();
}

int run(ArrayRef<char *> commandLine) {
  Arguments arguments(formatCommand, commandLine);
  unsigned lineLength = arguments.number("--line-length", format::defaultLineLength, 1, 100'000);
  if (arguments.operands.empty())
    arguments.refuse("expected a Mojo file, a folder or '-'");
  llvm::Expected<std::vector<std::string>> files = findSourceFiles(arguments.operands);
  if (!files)
    driver::exitWithError(llvm::toString(files.takeError()));
  Rewriter rewriter(arguments, "reformatted");
  runOnDeepStack([&] {
    for (const std::string &file : *files)
      formatFile(file, lineLength, rewriter);
  });
  return rewriter.finish();
}

} // namespace

constinit const Subcommand formatCommand{"format", "[OPTION...] PATH...",
                                         "lay out Mojo files in the standard style", options, run};

} // namespace fervor::tools
