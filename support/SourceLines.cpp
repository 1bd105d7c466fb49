#include "support/SourceLines.h"

#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Unicode.h"

namespace fervor {

static std::vector<StringRef> splitLines(StringRef text) {
  text.consume_front("\xEF\xBB\xBF");
  std::vector<StringRef> lines;
  for (size_t end; (end = text.find_first_of("\r\n")) != StringRef::npos;) {
    lines.push_back(text.take_front(end));
    text = text.drop_front(end + (text.substr(end, 2) == "\r\n" ? 2 : 1));
  }
  lines.push_back(text);
  return lines;
}

std::optional<StringRef> SourceLines::line(StringRef path, unsigned number) {
  auto [entry, isNew] = files.try_emplace(path);
  File &file = entry->second;
  // Opening a pipe for a second time could block.
  if (isNew && llvm::sys::fs::is_regular_file(path)) {
    if (auto buffer = llvm::MemoryBuffer::getFile(path)) {
      file.buffer = std::move(*buffer);
      file.lines = splitLines(file.buffer->getBuffer());
    }
  }
  if (number == 0 || number > file.lines.size())
    return std::nullopt;
  return file.lines[number - 1];
}

/// Appends the first character of `rest`, advances `column`, and returns how many bytes it took.
static size_t appendCharacter(StringRef rest, std::string &text, unsigned &column) {
  constexpr unsigned tabWidth = 4;
  if (rest.front() == '\t') {
    unsigned spaces = tabWidth - column % tabWidth;
    text.append(spaces, ' ');
    column += spaces;
    return 1;
  }
  StringRef character = rest.take_front(llvm::getNumBytesForUTF8(rest.front()));
  int width = llvm::sys::unicode::columnWidthUTF8(character);
  if (width < 0) {
    std::string escape = "<" + llvm::toHex(rest.take_front()) + ">";
    text += escape;
    column += escape.size();
    return 1;
  }
  text += character;
  column += width;
  return character.size();
}

Excerpt Excerpt::of(StringRef line, size_t offset, size_t length) {
  constexpr size_t maxBytes = 160;
  constexpr StringRef ellipsis = "...";
  offset = std::min(offset, line.size());
  size_t position = 0;
  if (line.size() > maxBytes && offset > maxBytes / 2) {
    position = offset - maxBytes / 2;
    while (position < offset && (line[position] & 0xC0) == 0x80)
      ++position;
  }
  size_t end = std::min(line.size(), position + maxBytes);

  Excerpt excerpt;
  if (position > 0)
    excerpt.text = ellipsis;
  unsigned column = excerpt.text.size();
  auto appendUpTo = [&](size_t limit) {
    while (position < std::min(limit, end))
      position += appendCharacter(line.drop_front(position), excerpt.text, column);
  };
  appendUpTo(offset);
  excerpt.markStart = column;
  appendUpTo(offset + length);
  excerpt.markWidth = column - excerpt.markStart;
  appendUpTo(end);
  if (position < line.size())
    excerpt.text += ellipsis;
  return excerpt;
}

} // namespace fervor
