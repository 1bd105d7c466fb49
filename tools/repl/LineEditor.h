// Reads a line from the standard input: on a terminal, with a prompt, editing keys and a history.
#pragma once

#include "support/LLVM.h"

namespace fervor::repl {

class LineEditor {
public:
  enum class Status : uint8_t { Line, Cancelled, End };

  LineEditor();

  /// `line` has no ending.
  Status read(StringRef prompt, std::string &line);
  /// Whether more input arrives by itself, as from a paste or a script.
  bool hasMore() const;

  const bool isInteractive;

private:
  Status readPlainly(std::string &line);
  Status edit(StringRef prompt);
  /// False if the key is none of its own.
  bool applyKey(int key);
  void recall(size_t index);
  void draw(StringRef prompt) const;
  size_t previous(size_t offset) const;
  size_t next(size_t offset) const;

  bool canEdit;
  std::vector<std::string> history;
  /// The line that is being edited.
  std::string text;
  size_t cursor = 0;
  size_t recalled = 0;
};

} // namespace fervor::repl
