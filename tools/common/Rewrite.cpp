#include "tools/common/Rewrite.h"

#include "tools/common/Diff.h"
#include "tools/common/SourceFiles.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace fervor::tools {
namespace {

namespace fs = llvm::sys::fs;

/// By a rename. The file's permissions stay, and so does a link that names it.
std::error_code replaceFile(StringRef path, StringRef content) {
  llvm::SmallString<256> target;
  fs::file_status status;
  std::error_code error = fs::real_path(path, target);
  if (error || (error = fs::status(target, status)) ||
      (error = fs::access(target, fs::AccessMode::Write)))
    return error;
  llvm::Expected<fs::TempFile> file = fs::TempFile::create(
      llvm::sys::path::parent_path(target) + "/.fervor-%%%%%%%%", fs::owner_read | fs::owner_write);
  if (!file)
    return llvm::errorToErrorCode(file.takeError());
  {
    llvm::raw_fd_ostream out(file->FD, /*shouldClose=*/false);
    out << content;
    out.flush();
    error = out.error();
    out.clear_error();
  }
  // Only a privileged user can give a file away, so this may fail.
  (void)fs::changeFileOwnership(file->FD, status.getUser(), status.getGroup());
  if (error || (error = fs::setPermissions(file->FD, status.permissions())))
    llvm::consumeError(file->discard());
  else
    error = llvm::errorToErrorCode(file->keep(target));
  return error;
}

class Rewriter {
public:
  Rewriter(const Arguments &arguments, StringRef verb)
      : verb(verb), checks(arguments.has("--check")), showsDiff(arguments.has("--diff")),
        quiet(arguments.has("--quiet")) {}

  void visit(StringRef path, Rewrite rewrite);
  /// Prints the counts, and returns the exit status.
  int finish() const;

private:
  bool writes() const { return !checks && !showsDiff; }
  void offer(StringRef path, StringRef before, StringRef after);
  void fail(const Twine &message);

  StringRef verb;
  bool checks, showsDiff, quiet;
  unsigned changed = 0, unchanged = 0, failures = 0;
};

void Rewriter::visit(StringRef path, Rewrite rewrite) {
  llvm::Expected<std::string> before = readSourceFile(path);
  if (!before)
    fail(llvm::toString(before.takeError()));
  else if (std::optional<std::string> after = rewrite(path, *before))
    offer(path, *before, *after);
  else
    ++failures;
}

void Rewriter::offer(StringRef path, StringRef before, StringRef after) {
  if (writes() && path == "-") {
    llvm::outs() << after;
    return;
  }
  if (before == after) {
    ++unchanged;
    return;
  }
  if (showsDiff)
    printDiff(llvm::outs(), path, before, after);
  if (writes())
    if (std::error_code error = replaceFile(path, after))
      return fail("cannot write '" + path + "': " + error.message());
  ++changed;
  if (!quiet)
    llvm::errs() << path << (writes() ? ": " : ": would be ") << verb << '\n';
}

void Rewriter::fail(const Twine &message) {
  llvm::errs() << "fervor: error: " << message << '\n';
  ++failures;
}

int Rewriter::finish() const {
  if (!quiet && changed + unchanged > 0) {
    llvm::errs() << changed << (changed == 1 ? " file" : " files")
                 << (writes() ? " " : " would be ") << verb << ", " << unchanged << " unchanged";
    if (failures > 0)
      llvm::errs() << ", " << failures << " with errors";
    llvm::errs() << '\n';
  }
  llvm::outs().flush();
  if (std::error_code error = llvm::outs().error()) {
    llvm::errs() << "fervor: error: cannot write the output: " << error.message() << '\n';
    return 1;
  }
  return failures > 0 || (checks && changed > 0);
}

} // namespace

int rewriteFiles(const Arguments &arguments, StringRef verb, Rewrite rewrite) {
  if (arguments.operands.empty())
    arguments.refuse("expected a Mojo file, a folder or '-'");
  Rewriter rewriter(arguments, verb);
  for (const std::string &file : orExit(findSourceFiles(arguments.operands)))
    rewriter.visit(file, rewrite);
  return rewriter.finish();
}

} // namespace fervor::tools
