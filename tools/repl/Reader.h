// Gathers lines into entries: one statement each, with its blocks.
#pragma once

#include "tools/repl/LineEditor.h"

#include <deque>

namespace fervor::repl {

class Reader {
public:
  explicit Reader(MLIRContext &context) : context(context) {}

  /// Nothing at the end of the input.
  std::optional<std::string> nextEntry();

  LineEditor editor;

private:
  struct Shape;

  Shape shapeOf(StringRef text) const;
  LineEditor::Status nextLine(bool isFirst, std::string &line);
  std::string withoutStrayLines(const std::string &entry);

  MLIRContext &context;
  /// Lines that were read to see whether an entry had ended.
  std::deque<std::string> unread;
  bool hasEnded = false;
};

/// Whether the entry declares a function, a struct, a trait or an extension.
bool isDeclaration(StringRef entry);

} // namespace fervor::repl
