#include "tools/format/Literals.h"

#include "tools/format/Line.h"

namespace fervor::format {
namespace {

constexpr StringRef blanks = " \t\n";

size_t interpolationLength(StringRef body) {
  size_t depth = 0, length = 0;
  while (length < body.size()) {
    char c = body[length++];
    depth += (c == '{') - (c == '}');
    if (depth == 0)
      break;
    if (c != '"' && c != '\'' && c != '`')
      continue;
    bool nests = c != '`' && llvm::toLower(body[length - 2]) == 't';
    while (length < body.size() && body[length] != c)
      length += c == '`' ? 1 : unitLength(body.substr(length), nests);
    ++length;
  }
  return std::min(length, body.size());
}

/// A tab counts up to the next multiple of four.
size_t indentationOf(StringRef line) {
  size_t column = 0;
  for (char c : line.take_while([](char c) { return c == ' ' || c == '\t'; }))
    column += c == '\t' ? indentWidth - column % indentWidth : 1;
  return column;
}

/// Moves the lines after the first as one block, so that the leftmost has `indentation`.
std::string reindent(StringRef body, size_t indentation) {
  auto lines = llvm::to_vector(llvm::split(body, '\n'));
  size_t margin = SIZE_MAX;
  for (StringRef line : llvm::drop_begin(lines))
    if (!line.trim(blanks).empty())
      margin = std::min(margin, indentationOf(line));
  std::string text = lines.front().trim(blanks).str();
  if (margin == SIZE_MAX && lines.size() > 1)
    return text + '\n' + std::string(indentation, ' ');
  for (size_t index = 1; index < lines.size(); ++index) {
    text += '\n';
    if (StringRef words = lines[index].trim(blanks); !words.empty())
      text += std::string(indentation + indentationOf(lines[index]) - margin, ' ') + words.str();
    else if (index + 1 == lines.size())
      text.append(indentation, ' ');
  }
  return text;
}

} // namespace

StringParts::StringParts(StringRef literal) : prefix(literal.take_while(llvm::isAlpha)) {
  literal = literal.drop_front(prefix.size());
  bool triple = literal.size() >= 6 && literal[1] == literal[0] && literal[2] == literal[0];
  quote = literal.take_front(triple ? 3 : 1);
  body = literal.drop_front(quote.size()).drop_back(quote.size());
}

size_t unitLength(StringRef body, bool interpolates) {
  if (interpolates && body.starts_with("{") && !body.starts_with("{{"))
    return interpolationLength(body);
  bool isPair = body.starts_with("\\") || (interpolates && body.starts_with("{{"));
  return std::min<size_t>(isPair ? 2 : 1, body.size());
}

std::optional<std::string> requote(const StringParts &string, char quote) {
  std::string result;
  for (StringRef rest = string.body; !rest.empty();) {
    StringRef unit = rest.take_front(unitLength(rest, string.interpolates()));
    rest = rest.drop_front(unit.size());
    if (unit.front() == '{' && unit.contains(quote) && quote != string.quote.front())
      return std::nullopt;
    if (unit == "\\'" || unit == "\\\"")
      unit = unit.drop_front();
    if (unit.front() == quote)
      result += '\\';
    result += unit;
  }
  return result;
}

std::string normalizeNumber(StringRef literal) {
  std::string lower = literal.lower();
  StringRef text = lower;
  if (text.starts_with("0x"))
    return "0x" + text.drop_front(2).upper();
  auto [mantissa, exponent] = text.split('e');
  exponent.consume_front("+");
  return (Twine(mantissa.starts_with(".") ? "0" : "") + mantissa +
          (mantissa.ends_with(".") ? "0" : "") + (exponent.empty() ? "" : "e") + exponent)
      .str();
}

std::string normalizeString(StringRef literal) {
  StringParts string(literal);
  if (string.isRaw() || string.isTriple()) {
    bool clashes = string.isTriple() && !string.interpolates()
                       ? string.body.contains("\"\"\"") || string.body.ends_with("\"")
                       : string.body.contains('"');
    if (!clashes)
      string.quote = string.isTriple() ? "\"\"\"" : "\"";
    return string.with(string.body);
  }
  std::optional<std::string> doubled = requote(string, '"'), single = requote(string, '\'');
  bool prefersDouble = doubled && (!single || doubled->size() <= single->size());
  string.quote = prefersDouble ? "\"" : "'";
  return string.with(prefersDouble ? *doubled : *single);
}

std::string normalizeDocstring(StringRef literal, size_t indentation, size_t lineLength) {
  std::string normal = normalizeString(literal);
  StringParts string(normal);
  // Without its blanks, a backslash would join two lines.
  auto lines = llvm::to_vector(llvm::split(string.body, '\n'));
  for (StringRef line : llvm::drop_end(lines))
    if (line.rtrim(blanks).ends_with("\\"))
      return normal;
  std::string body = reindent(string.body, indentation);
  StringRef text = body;
  bool startsWithQuote = text.starts_with(string.quote.take_front());
  bool needsSpace = text.ends_with(string.quote.take_front()) ||
                    (text.size() - text.rtrim('\\').size()) % 2 == 1 ||
                    (text.empty() && !string.body.empty());
  body = (startsWithQuote ? " " : "") + body + (needsSpace ? " " : "");

  size_t lastBreak = body.rfind('\n');
  StringRef lastLine = StringRef(body).substr(lastBreak + 1);
  size_t end = widthOf(lastLine) + string.quote.size();
  if (lastBreak == std::string::npos)
    end += indentation + string.prefix.size();
  if (string.isTriple() && end > lineLength && !lastLine.trim(blanks).empty() && !needsSpace)
    body += '\n' + std::string(indentation, ' ');
  return string.with(body);
}

std::string normalizeComment(StringRef comment) {
  StringRef words = comment.rtrim(blanks).drop_front();
  bool needsSpace = !words.empty() && !StringRef(" \t!:#'%").contains(words.front());
  return ((needsSpace ? "# " : "#") + words).str();
}

} // namespace fervor::format
