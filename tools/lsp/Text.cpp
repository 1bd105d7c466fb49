#include "tools/lsp/Text.h"

#include "tools/common/ParsedText.h"

namespace fervor::lsp {

static size_t unitsStartedBy(char byte) {
  auto bits = static_cast<unsigned char>(byte);
  return (bits & 0xC0) == 0x80 ? 0 : bits >= 0xF0 ? 2 : 1;
}

size_t unitsOf(StringRef text) {
  size_t units = 0;
  for (char byte : text)
    units += unitsStartedBy(byte);
  return units;
}

std::string validText(StringRef text) {
  return json::isUTF8(text) ? text.str() : json::fixUTF8(text);
}

Text::Text(std::string whole)
    : bytes(std::move(whole)),
      markSize(bytes.starts_with(tools::byteOrderMark) ? tools::byteOrderMark.size() : 0),
      lineStarts{0} {
  StringRef text = content();
  for (size_t i = 0; i < text.size(); ++i)
    if (text[i] == '\n' || (text[i] == '\r' && !text.substr(i).starts_with("\r\n")))
      lineStarts.push_back(i + 1);
}

bool Text::holds(StringRef part) const {
  return std::less_equal()(content().begin(), part.begin()) &&
         std::less_equal()(part.end(), content().end());
}

StringRef Text::lineAt(size_t index) const {
  size_t end = index + 1 < lineStarts.size() ? lineStarts[index + 1] : StringRef::npos;
  return content().slice(lineStarts[index], end).rtrim("\r\n");
}

size_t Text::offsetOf(Position position) const {
  size_t index = std::max(position.line, 0);
  if (index >= lineStarts.size())
    return content().size();
  int64_t units = int64_t{position.character} - (index == 0 && markSize);
  StringRef line = lineAt(index);
  size_t length = 0;
  while (length < line.size() && (units -= unitsStartedBy(line[length])) >= 0)
    ++length;
  return lineStarts[index] + length;
}

size_t Text::offsetOf(unsigned line, unsigned column) const {
  size_t index = std::max(line, 1U) - 1;
  if (index >= lineStarts.size())
    return content().size();
  return lineStarts[index] + std::min<size_t>(std::max(column, 1U) - 1, lineAt(index).size());
}

Position Text::positionOf(size_t offset) const {
  size_t index = llvm::upper_bound(lineStarts, offset) - lineStarts.begin() - 1;
  size_t units = unitsOf(content().slice(lineStarts[index], offset)) + (index == 0 && markSize);
  return {static_cast<int>(index), static_cast<int>(units)};
}

std::string Text::replaced(size_t begin, size_t end, StringRef replacement) const {
  return std::string(bytes).replace(markSize + begin, std::max(begin, end) - begin, replacement);
}

std::string Text::replaced(Range range, StringRef replacement) const {
  auto inBytes = [&](Position position) {
    return position == Position() ? 0 : markSize + offsetOf(position);
  };
  size_t begin = inBytes(range.start);
  return std::string(bytes).replace(begin, std::max(begin, inBytes(range.end)) - begin,
                                    replacement);
}

} // namespace fervor::lsp
