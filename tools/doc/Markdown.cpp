#include "tools/doc/Markdown.h"

namespace fervor::doc {
namespace {

/// Takes `open`, some text and `close` off the front of `rest`, if it starts so.
std::optional<StringRef> takeEnclosed(StringRef &rest, StringRef open, StringRef close) {
  size_t end = rest.starts_with(open) ? rest.find(close, open.size()) : StringRef::npos;
  if (end == StringRef::npos || end == open.size())
    return std::nullopt;
  StringRef inside = rest.slice(open.size(), end);
  rest = rest.drop_front(end + close.size());
  return inside;
}

std::optional<std::string> takeLink(StringRef &rest) {
  StringRef after = rest;
  std::optional<StringRef> label = takeEnclosed(after, "[", "]");
  std::optional<StringRef> address = label ? takeEnclosed(after, "(", ")") : std::nullopt;
  if (!address || (!address->starts_with("https://") && !address->starts_with("http://")))
    return std::nullopt;
  rest = after;
  return "<a href=\"" + escapeHtml(*address) + "\">" + renderInline(*label) + "</a>";
}

bool isFence(StringRef line) { return line.ltrim().starts_with("```"); }

/// The text of a list item, if the line starts one.
std::optional<StringRef> itemText(StringRef line) {
  line = line.ltrim();
  StringRef afterNumber = line.drop_while(llvm::isDigit);
  if (afterNumber.size() < line.size() && afterNumber.consume_front(". "))
    return afterNumber;
  return line.consume_front("- ") || line.consume_front("* ") ? std::optional(line) : std::nullopt;
}

bool continuesText(StringRef line) { return !line.empty() && !isFence(line) && !itemText(line); }

std::string takeText(StringRef first, ArrayRef<StringRef> &lines) {
  std::string text = first.trim().str();
  while (!lines.empty() && continuesText(lines.front()))
    text.append(" ").append(lines.consume_front().trim());
  return renderInline(text);
}

std::string takeCode(StringRef fence, ArrayRef<StringRef> &lines) {
  std::string code;
  StringRef margin = fence.take_front(fence.find('`'));
  while (!lines.empty()) {
    StringRef line = lines.consume_front();
    if (isFence(line))
      break;
    line.consume_front(margin);
    code += escapeHtml(line) + '\n';
  }
  return "<pre><code>" + code + "</code></pre>\n";
}

std::string takeList(ArrayRef<StringRef> &lines) {
  std::string tag = llvm::isDigit(lines.front().ltrim().front()) ? "ol>\n" : "ul>\n", items;
  while (!lines.empty() && itemText(lines.front())) {
    StringRef first = *itemText(lines.consume_front());
    items += "<li>" + takeText(first, lines) + "</li>\n";
  }
  return "<" + tag + items + "</" + tag;
}

std::string takeTable(ArrayRef<StringRef> &lines) {
  std::string html = "<table>\n";
  while (!lines.empty() && lines.front().ltrim().starts_with("|")) {
    StringRef row = lines.consume_front().trim("| ");
    if (row.trim("|-: ").empty())
      continue;
    html += "<tr>";
    for (StringRef cell : llvm::split(row, '|'))
      html += "<td>" + renderInline(cell.trim()) + "</td>";
    html += "</tr>\n";
  }
  return html + "</table>\n";
}

} // namespace

std::string escapeHtml(StringRef text) {
  std::string escaped;
  llvm::raw_string_ostream out(escaped);
  llvm::printHTMLEscaped(text, out);
  return escaped;
}

std::string renderInline(StringRef text) {
  std::string html;
  while (!text.empty()) {
    StringRef ticks = text.take_while([](char c) { return c == '`'; });
    if (auto code = ticks.empty() ? std::nullopt : takeEnclosed(text, ticks, ticks)) {
      html += "<code>" + escapeHtml(*code) + "</code>";
    } else if (auto bold =
                   text.starts_with("** ") ? std::nullopt : takeEnclosed(text, "**", "**")) {
      html += "<strong>" + renderInline(*bold) + "</strong>";
    } else if (std::optional<std::string> link = takeLink(text)) {
      html += *link;
    } else {
      StringRef plain =
          text.take_front(text.find_first_of("`*[", std::max<size_t>(ticks.size(), 1)));
      html += escapeHtml(plain);
      text = text.drop_front(plain.size());
    }
  }
  return html;
}

std::string renderBlocks(StringRef text) {
  auto all = llvm::to_vector(llvm::split(text, '\n'));
  std::string html;
  for (ArrayRef<StringRef> lines = all; !lines.empty();) {
    if (itemText(lines.front())) {
      html += takeList(lines);
      continue;
    }
    if (lines.front().ltrim().starts_with("|")) {
      html += takeTable(lines);
      continue;
    }
    StringRef line = lines.consume_front();
    bool isLabel = line.ends_with(":") && llvm::all_of(line.drop_back(), llvm::isAlpha);
    if (isFence(line))
      html += takeCode(line, lines);
    else if (isLabel || (line.starts_with("#") && line.ltrim('#').starts_with(" ")))
      html += "<h5>" + renderInline(line.ltrim("# ").rtrim(':')) + "</h5>\n";
    else if (!line.empty())
      html += "<p>" + takeText(line, lines) + "</p>\n";
  }
  return html;
}

} // namespace fervor::doc
