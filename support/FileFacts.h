// What a compilation has learnt from the file system, so that its result can be reused while all of
// that still holds.
#pragma once

#include "support/LLVM.h"

namespace fervor {

/// While one lives, it hears what the functions below find on its thread.
class FileFacts {
public:
  FileFacts();
  ~FileFacts();
  FileFacts(const FileFacts &) = delete;
  FileFacts &operator=(const FileFacts &) = delete;

  /// The form that `stillHold` takes.
  StringRef text() const { return facts; }
  static bool stillHold(StringRef text);
  bool hasRead(StringRef path) const;

  static bool isFile(const Twine &path);
  static bool isDirectory(const Twine &path);
  static void noteContent(StringRef path, StringRef content);

private:
  static void note(StringRef path, StringRef finding);

  /// A path and a finding in turn, each with a NUL after it.
  std::string facts;
  FileFacts *outer;
};

} // namespace fervor
