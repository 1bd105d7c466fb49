#include "compiler/dialects/Dialects.h"
#include "compiler/driver/Process.h"
#include "support/CrashContext.h"
#include "support/Diagnostics.h"
#include "tools/Tools.h"
#include "tools/common/SourceFiles.h"
#include "tools/fix/Check.h"
#include "tools/fix/Rewrites.h"

namespace fervor::tools {
namespace {

using fix::Fix;

constexpr Option options[] = {
    {"--check", "", "write nothing, and fail if a file would change"},
    {"--diff", "", "write nothing, and print the changes"},
    {"-I", "DIR", "look for imports in DIR as well"},
    {"--quiet", "", "print only errors and warnings", "-q"},
};

/// A round makes the fixes that do not clash, so nested older spellings take a round each.
constexpr unsigned mostRounds = 32;

/// Rewrites one file in rounds. No fix is kept that adds an error or loses a comment.
class FileFixer {
public:
  FileFixer(MLIRContext &context, const fix::FileChecker &checker, std::string content)
      : text(std::move(content)), findings(checker.check(text)), context(context),
        checker(checker) {}

  void run() {
    for (unsigned round = 0; round < mostRounds && !findings.spellings.empty(); ++round) {
      std::unique_ptr<ParsedText> parsed = ParsedText::parse(context, "", text);
      fix::Proposals proposals = proposeFixes(fix::Tokens(*parsed), findings.spellings);
      // In a file with errors, a wrong guess might go unnoticed.
      if (findings.errors.empty())
        llvm::append_range(proposals.certain, proposals.tentative);
      kept.clear();
      keepWhatWorks(proposals.certain);
      if (kept.empty())
        return;
      text = applyFixes(text, kept);
    }
  }

  std::string text;
  fix::Findings findings;

private:
  /// Tries all of `fixes` at once, and failing that each half.
  void keepWhatWorks(ArrayRef<Fix> fixes) {
    std::vector<Fix> trial = kept;
    for (const Fix &fix : fixes)
      if (llvm::none_of(trial, [&](const Fix &other) { return clash(fix, other); }))
        trial.push_back(fix);
    if (trial.size() == kept.size())
      return;
    std::string result = applyFixes(text, trial);
    if (StringRef(result).count('#') >= StringRef(text).count('#') && parses(result))
      if (fix::Findings found = checker.check(result);
          found.errors.size() <= findings.errors.size()) {
        kept = std::move(trial);
        findings = std::move(found);
        return;
      }
    if (fixes.size() > 1) {
      keepWhatWorks(fixes.take_front(fixes.size() / 2));
      keepWhatWorks(fixes.drop_front(fixes.size() / 2));
    }
  }

  bool parses(StringRef candidate) {
    mlir::ScopedDiagnosticHandler silence(&context, [](mlir::Diagnostic &) {});
    return ParsedText::parse(context, "", candidate) != nullptr;
  }

  MLIRContext &context;
  const fix::FileChecker &checker;
  std::vector<Fix> kept;
};

void reportWhatIsLeft(StringRef name, const fix::Findings &findings) {
  for (const syntax::OlderSpelling &spelling : findings.spellings) {
    mlir::FileLineColLoc position = sourcePosition(spelling.location);
    llvm::errs() << name << ':' << position.getLine() << ':' << position.getColumn()
                 << ": warning: not rewritten: " << spelling.message << '\n';
  }
  if (!findings.errors.empty())
    llvm::errs() << name << ": warning: it does not compile, so older spellings may remain\n  "
                 << findings.errors.front() << '\n';
}

void fixFile(StringRef path, const std::vector<std::string> &searchPaths, Rewriter &rewriter) {
  llvm::Expected<std::string> before = readSourceFile(path);
  if (!before)
    return rewriter.fail(llvm::toString(before.takeError()));
  MLIRContext context(MLIRContext::Threading::DISABLED);
  DiagnosticPrinter printer(&context, llvm::errs(), {});
  StringRef name = path == "-" ? "<stdin>" : path;
  std::unique_ptr<ParsedText> parsed = ParsedText::parse(context, name, *before);
  if (!parsed)
    return rewriter.countFailure();
  loadDialects(context);
  fix::FileChecker checker(context, path, searchPaths);
  FileFixer fixer(context, checker, parsed->text.str());
  fixer.run();
  reportWhatIsLeft(name, fixer.findings);
  rewriter.offer(path, *before,
                 before->substr(0, before->size() - parsed->text.size()) + fixer.text);
}

int run(ArrayRef<char *> commandLine) {
  Arguments arguments(fixCommand, commandLine);
  if (arguments.operands.empty())
    arguments.refuse("expected a Mojo file, a folder or '-'");
  llvm::Expected<std::vector<std::string>> files = findSourceFiles(arguments.operands);
  if (!files)
    driver::exitWithError(llvm::toString(files.takeError()));
  std::vector<std::string> searchPaths;
  for (StringRef folder : arguments.values("-I"))
    searchPaths.push_back(folder.str());
  searchPaths.push_back(driver::findLibraryDirectory(arguments.executableName));
  Rewriter rewriter(arguments, "fixed");
  runOnCompilerThread([&] {
    for (const std::string &file : *files)
      fixFile(file, searchPaths, rewriter);
  });
  return rewriter.finish();
}

} // namespace

constinit const Subcommand fixCommand{"fix", "[OPTION...] PATH...",
                                      "rewrite older spellings as Mojo 1.2", options, run};

} // namespace fervor::tools
