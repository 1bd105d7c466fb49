#include "compiler/driver/Process.h"
#include "support/CrashContext.h"
#include "support/Diagnostics.h"
#include "tools/Tools.h"
#include "tools/common/Arguments.h"
#include "tools/common/SourceFiles.h"
#include "tools/doc/Html.h"
#include "tools/doc/Packages.h"
#include "llvm/Support/FileSystem.h"

namespace fervor::tools {
namespace {

/// It changes when a key is removed or comes to mean something else.
constexpr int formatVersion = 1;

constexpr Option options[] = {
    {"-o", "FILE", "where to write the JSON; the default is the standard output"},
    {"--html", "DIR", "write static pages into DIR, and JSON only with -o"},
    {"--diagnose-missing-doc-strings", "", "warn of public declarations with no docstring"},
    {"-Werror", "", "treat warnings as errors"},
    {"-I", "DIR", "look in DIR as well for the traits that structs inherit from"},
};

void write(const Twine &path, StringRef content) {
  if (llvm::Error error = driver::writeFile(path.str(), content))
    driver::exitWithError("cannot write " + llvm::toString(std::move(error)));
}

void writeSite(const llvm::json::Object &root, StringRef folder) {
  if (std::error_code error = llvm::sys::fs::create_directories(folder))
    driver::exitWithError("cannot make the folder '" + folder + "': " + error.message());
  for (const doc::HtmlFile &file : doc::renderSite(root))
    write(folder + "/" + file.name, file.content);
}

int run(ArrayRef<char *> commandLine) {
  Arguments arguments(docCommand, commandLine);
  if (arguments.operands.size() != 1)
    arguments.refuse("expected one Mojo file or package folder");
  StringRef path = arguments.operands.front(), output = arguments.value("-o", "-");
  std::vector<std::string> files = orExit(findSourceFiles(path));
  if (files.empty())
    driver::exitWithError("there is no Mojo file in '" + path + "'");
  if (llvm::any_of(files, [&](StringRef file) { return llvm::sys::fs::equivalent(file, output); }))
    driver::exitWithError("the output '" + output + "' would overwrite the input");

  MLIRContext context(MLIRContext::Threading::DISABLED);
  DiagnosticPrinter printer(&context, llvm::errs(), {.warningsAsErrors = arguments.has("-Werror")});
  llvm::json::Object root;
  runOnDeepStack([&] {
    root = doc::describePath(context, path, searchPathsOf(arguments),
                             arguments.has("--diagnose-missing-doc-strings"));
  });
  if (printer.hadError())
    return 1;
  if (arguments.has("--html"))
    writeSite(root, arguments.value("--html"));
  if (arguments.has("-o") || !arguments.has("--html")) {
    llvm::json::Value whole =
        llvm::json::Object{{"version", formatVersion}, {"decl", std::move(root)}};
    write(output, llvm::formatv("{0:2}\n", whole).str());
  }
  return 0;
}

} // namespace

constinit const Subcommand docCommand{"doc", "[OPTION...] PATH",
                                      "write the reference of a file or a package", options, run};

} // namespace fervor::tools
