#include "support/FileFacts.h"

#include "support/Digest.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

namespace fervor {

namespace fs = llvm::sys::fs;

static thread_local FileFacts *listener = nullptr;

/// Any longer finding is the digest of a file's content.
static constexpr StringRef file = "f", directory = "d", neither = "-";

static StringRef kindOf(const Twine &path) {
  fs::file_status status;
  if (fs::status(path, status))
    return neither;
  return fs::is_regular_file(status) ? file : fs::is_directory(status) ? directory : neither;
}

static bool holds(StringRef path, StringRef finding) {
  if (finding.size() == 1)
    return kindOf(path) == finding;
  // Reading a pipe would take away what the compiler is about to need.
  if (kindOf(path) != file)
    return false;
  auto content =
      llvm::MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  return content && digestOf((*content)->getBuffer()) == finding;
}

/// Whether `test` accepts every path with its finding.
static bool allFacts(StringRef text, function_ref<bool(StringRef, StringRef)> test) {
  while (!text.empty()) {
    auto [path, rest] = text.split('\0');
    StringRef finding;
    std::tie(finding, text) = rest.split('\0');
    if (!test(path, finding))
      return false;
  }
  return true;
}

FileFacts::FileFacts() : outer(std::exchange(listener, this)) {}
FileFacts::~FileFacts() { listener = outer; }

bool FileFacts::stillHold(StringRef text) { return allFacts(text, holds); }

bool FileFacts::hasRead(StringRef wanted) const {
  return !allFacts(facts, [&](StringRef path, StringRef finding) {
    return path != wanted || finding.size() == 1;
  });
}

void FileFacts::note(StringRef path, StringRef finding) {
  if (listener)
    listener->facts.append(path).append(1, '\0').append(finding).append(1, '\0');
}

bool FileFacts::isFile(const Twine &path) {
  StringRef kind = kindOf(path);
  note(path.str(), kind);
  return kind == file;
}

bool FileFacts::isDirectory(const Twine &path) {
  StringRef kind = kindOf(path);
  note(path.str(), kind);
  return kind == directory;
}

void FileFacts::noteContent(StringRef path, StringRef content) {
  if (listener)
    note(path, digestOf(content));
}

} // namespace fervor
