// Finds, reads and rewrites the user's Mojo files.
#pragma once

#include "tools/common/Arguments.h"
#include "llvm/Support/Error.h"

namespace fervor::tools {

bool hasMojoExtension(StringRef path);
/// A folder, and not a link to one.
bool isRealFolder(StringRef path);
/// The `__init__.mojo` that makes a folder a package.
std::optional<std::string> findPackageFile(StringRef folder);
/// The paths of the entries that are not hidden, in order.
llvm::Expected<std::vector<std::string>> listFolder(StringRef folder);

/// Each file that `paths` name, and the Mojo files below each folder in order of name, once each.
/// Below a folder, hidden entries and links to folders are passed over.
llvm::Expected<std::vector<std::string>> findSourceFiles(ArrayRef<StringRef> paths);

/// `-` is the standard input.
llvm::Expected<std::string> readSourceFile(StringRef path);

/// Replaces a file's content by a rename. Its permissions stay, and so does a link that names it.
llvm::Error replaceFile(StringRef path, StringRef content);

/// Carries out `--check`, `--diff` and `--quiet` for a tool that rewrites files, and keeps count.
class Rewriter {
public:
  /// `verb` is a past participle, such as `reformatted`.
  Rewriter(const Arguments &arguments, StringRef verb);

  /// Writes the file unless it is the same. For `-`, that is the standard output.
  void offer(StringRef path, StringRef before, StringRef after);
  void fail(const Twine &message);
  /// For a fault that has been reported already.
  void countFailure() { ++failures; }
  /// Prints the counts, and returns the exit status.
  int finish() const;

private:
  StringRef verb;
  bool checks, showsDiff, quiet;
  unsigned changed = 0, unchanged = 0, failures = 0;
};

} // namespace fervor::tools
