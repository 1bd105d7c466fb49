#include "tools/format/Comments.h"

namespace fervor::format {

bool Comment::directs(StringRef word) const {
  return llvm::any_of(llvm::split(text, '#'), [&](StringRef part) {
    part = part.trim();
    return part.consume_front("fmt:") && part.ltrim() == word;
  });
}

Gap::Gap(const tools::ParsedText &parsed, size_t token) {
  const std::vector<syntax::Token> &tokens = parsed.outline.tokens;
  StringRef rest = parsed.text.slice(token == 0 ? 0 : tokens[token - 1].end, tokens[token].begin);
  for (bool hasCode = token != 0; !rest.empty(); hasCode = false) {
    StringRef line = rest.take_front(rest.find_first_of("\n\f\v"));
    rest = rest.drop_front(line.size());
    if (size_t start = line.find('#'); start != StringRef::npos)
      comments.push_back({line.substr(start),
                          hasCode ? std::nullopt : std::optional(line.take_front(start)),
                          std::exchange(blankLines, 0)});
    else if (!hasCode && rest.starts_with("\n"))
      ++blankLines;
    rest = rest.substr(1);
  }
}

} // namespace fervor::format
