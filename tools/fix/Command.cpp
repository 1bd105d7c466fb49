#include "compiler/dialects/Dialects.h"
#include "support/CrashContext.h"
#include "support/Diagnostics.h"
#include "tools/Tools.h"
#include "tools/common/Rewrite.h"
#include "tools/fix/Check.h"
#include "tools/fix/Rewrites.h"

namespace fervor::tools {
namespace {

using fix::Fix;

constexpr Option options[] = {
    checkOption,
    diffOption,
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

std::optional<std::string> fixFile(StringRef path, StringRef text,
                                   const std::vector<std::string> &searchPaths) {
  MLIRContext context(MLIRContext::Threading::DISABLED);
  DiagnosticPrinter printer(&context, llvm::errs(), {});
  std::unique_ptr<ParsedText> parsed = ParsedText::parse(context, shownPath(path), text);
  if (!parsed)
    return std::nullopt;
  loadDialects(context);
  fix::FileChecker checker(context, path, searchPaths);
  FileFixer fixer(context, checker, parsed->text.str());
  fixer.run();
  reportWhatIsLeft(shownPath(path), fixer.findings);
  StringRef mark = text.drop_back(parsed->text.size());
  return mark.str() + fixer.text;
}

int run(ArrayRef<char *> commandLine) {
  Arguments arguments(fixCommand, commandLine);
  std::vector<std::string> searchPaths = searchPathsOf(arguments);
  auto rewrite = [&](StringRef path, StringRef text) { return fixFile(path, text, searchPaths); };
  int status = 0;
  runOnCompilerThread([&] { status = rewriteFiles(arguments, "fixed", rewrite); });
  return status;
}

} // namespace

constinit const Subcommand fixCommand{"fix", "[OPTION...] PATH...",
                                      "rewrite older spellings as Mojo 1.2", options, run};

} // namespace fervor::tools
