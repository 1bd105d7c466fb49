// Collects the formatted statements and comments, and decides on the blank lines between them.
#pragma once

#include "support/LLVM.h"

namespace fervor::format {

struct Entry {
  enum class Kind : uint8_t { Other, Comment, Decorator, Function, Type, Import, Docstring };

  Kind kind = Kind::Other;
  size_t depth = 0;
  /// As written, until the page settles them.
  unsigned blankLinesBefore = 0;
  bool opensBlock = false;
  /// It is inside `# fmt: off`.
  bool keepsBlankLines = false;
  /// Whole lines.
  std::string text;
};

class Page {
public:
  void add(Entry entry);
  std::string text() const;

private:
  unsigned blankLinesBefore(const Entry &entry);
  unsigned blankLinesBeforeDefinition(const Entry &entry, unsigned written);

  std::vector<Entry> entries;
  /// The depths of the definitions whose bodies have not ended.
  SmallVector<size_t> definitions;
  /// The first of the comments that stand directly above the next entry.
  size_t leadingComment = 0;
};

} // namespace fervor::format
