// Finds and lays out the source lines that diagnostics quote.
#pragma once

#include "support/LLVM.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/MemoryBuffer.h"

namespace fervor {

class SourceLines {
public:
  /// Line `number`, counted from 1, without its ending. Nothing if the file has no such line.
  std::optional<StringRef> line(StringRef path, unsigned number);

private:
  struct File {
    std::unique_ptr<llvm::MemoryBuffer> buffer;
    std::vector<StringRef> lines;
  };
  llvm::StringMap<File> files;
};

/// A source line made fit for a terminal, and a marked range of it in terminal columns.
struct Excerpt {
  std::string text;
  unsigned markStart = 0;
  unsigned markWidth = 0;

  /// Marks `length` bytes from `offset`. Tabs are expanded, bytes that cannot be printed are
  /// escaped, and a long line is clipped around the mark.
  static Excerpt of(StringRef line, size_t offset, size_t length);
};

} // namespace fervor
