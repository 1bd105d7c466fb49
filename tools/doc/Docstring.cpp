#include "tools/doc/Docstring.h"

namespace fervor::doc {
namespace {

using Lines = SmallVector<StringRef>;

size_t indentationOf(StringRef line) { return line.size() - line.ltrim().size(); }

void removeMargin(llvm::MutableArrayRef<StringRef> lines) {
  size_t margin = SIZE_MAX;
  for (StringRef line : lines)
    if (!line.empty())
      margin = std::min(margin, indentationOf(line));
  for (StringRef &line : lines)
    line = line.substr(margin);
}

std::string textOf(ArrayRef<StringRef> lines) {
  return StringRef(llvm::join(lines, "\n")).trim("\n").str();
}

/// Reads `name: text` entries, whose further lines are indented.
void readEntries(ArrayRef<StringRef> lines, llvm::StringMap<std::string> &entries) {
  std::string *entry = nullptr;
  for (StringRef line : lines) {
    auto [name, text] = line.split(':');
    if (indentationOf(line) == 0 && line.contains(':'))
      entry = &(entries[name.trim("*` ")] = text.trim().str());
    else if (entry && !line.empty())
      entry->append(entry->empty() ? "" : " ").append(line.trim());
  }
}

} // namespace

Docstring::Docstring(StringRef text) {
  Lines lines;
  for (StringRef line : llvm::split(text, '\n'))
    if (!line.ltrim().starts_with("%#"))
      lines.push_back(lines.empty() ? line.trim() : line.rtrim());
  if (!lines.empty())
    removeMargin(llvm::MutableArrayRef(lines).drop_front());

  auto isLabel = [](StringRef line) {
    return llvm::is_contained({"Parameters:", "Args:", "Returns:", "Raises:", "Constraints:"},
                              line);
  };
  ArrayRef<StringRef> rest =
      ArrayRef(lines).drop_while([](StringRef line) { return line.empty(); });
  while (!rest.empty() && !rest[0].empty() && !isLabel(rest[0]) && !rest[0].starts_with("```"))
    summary.append(summary.empty() ? "" : " ").append(rest.consume_front().trim());

  Lines prose;
  bool inCode = false;
  while (!rest.empty()) {
    StringRef line = rest.consume_front();
    inCode ^= line.ltrim().starts_with("```");
    if (inCode || !isLabel(line)) {
      prose.push_back(line);
      continue;
    }
    Lines body(rest.take_while([](StringRef next) { return next.empty() || indentationOf(next); }));
    rest = rest.drop_front(body.size());
    removeMargin(body);
    if (line == "Parameters:" || line == "Args:")
      readEntries(body, line == "Args:" ? arguments : parameters);
    else
      (line == "Returns:" ? returns : line == "Raises:" ? raises : constraints) = textOf(body);
  }
  description = textOf(prose);
}

} // namespace fervor::doc
