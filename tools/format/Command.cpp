#include "support/CrashContext.h"
#include "tools/Tools.h"
#include "tools/common/Rewrite.h"
#include "tools/format/Format.h"

namespace fervor::tools {
namespace {

constexpr Option options[] = {
    checkOption,
    diffOption,
    {"--line-length", "N", "the columns that a line may fill; the default is 80", "-l"},
    {"--quiet", "", "print only errors", "-q"},
};

std::optional<std::string> formatFile(StringRef path, StringRef text, unsigned lineLength) {
  llvm::Expected<std::string> formatted = format::formatSource(text, lineLength);
  if (formatted)
    return std::move(*formatted);
  std::string fault = llvm::toString(formatted.takeError());
  auto [position, message] = StringRef(fault).split(' ');
  llvm::errs() << shownPath(path) << ':' << position << " error: " << message << '\n';
  return std::nullopt;
}

int run(ArrayRef<char *> commandLine) {
  Arguments arguments(formatCommand, commandLine);
  unsigned lineLength = arguments.number("--line-length", format::defaultLineLength, 1, 100'000);
  auto rewrite = [&](StringRef path, StringRef text) { return formatFile(path, text, lineLength); };
  int status = 0;
  runOnDeepStack([&] { status = rewriteFiles(arguments, "reformatted", rewrite); });
  return status;
}

} // namespace

constinit const Subcommand formatCommand{"format", "[OPTION...] PATH...",
                                         "lay out Mojo files in the standard style", options, run};

} // namespace fervor::tools
