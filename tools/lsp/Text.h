// A file's text, and its positions as the compiler and as the protocol count them.
#pragma once

#include "support/LLVM.h"
#include "llvm/Support/LSP/Protocol.h"

namespace fervor::lsp {

namespace json = llvm::json;
using llvm::lsp::Position;
using llvm::lsp::Range;

/// Offsets leave out a byte-order mark, as the compiler's do.
class Text {
public:
  explicit Text(std::string whole);

  /// With its byte-order mark, if it has one.
  const std::string &whole() const { return bytes; }
  StringRef content() const { return StringRef(bytes).drop_front(markSize); }
  /// Whether `part` points into this text.
  bool holds(StringRef part) const;
  size_t offsetOf(StringRef part) const { return part.data() - content().data(); }

  /// A position past the end of a line, or of the text, stands for that end.
  size_t offsetOf(Position position) const;
  /// Both count from 1, and the column counts bytes.
  size_t offsetOf(unsigned line, unsigned column) const;
  Position positionOf(size_t offset) const;
  Range rangeOf(size_t begin, size_t end) const { return {positionOf(begin), positionOf(end)}; }
  Range rangeOf(StringRef part) const {
    return rangeOf(offsetOf(part), offsetOf(part) + part.size());
  }

  std::string replaced(size_t begin, size_t end, StringRef replacement) const;
  /// The range may cover the byte-order mark.
  std::string replaced(Range range, StringRef replacement) const;

private:
  StringRef lineAt(size_t index) const;

  std::string bytes;
  size_t markSize;
  std::vector<uint32_t> lineStarts;
};

/// The length in UTF-16 code units.
size_t unitsOf(StringRef text);
/// Fit for a JSON string, whatever its bytes.
std::string validText(StringRef text);

} // namespace fervor::lsp
