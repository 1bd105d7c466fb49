#include "tools/fix/Edits.h"

namespace fervor::fix {

bool clash(const Fix &left, const Fix &right) {
  for (const Edit &a : left)
    for (const Edit &b : right)
      if (a.begin == b.begin || (a.begin < b.end && b.begin < a.end))
        return true;
  return false;
}

static void closeGap(std::string &before, StringRef &after) {
  StringRef trimmed = StringRef(before).rtrim(" \t"), rest = after.ltrim(" \t");
  if (trimmed.empty() || trimmed.ends_with("\n") || trimmed.ends_with("\r")) {
    if (rest.consume_front("\r\n") || rest.consume_front("\n") || rest.consume_front("\r"))
      before.resize(trimmed.size());
    after = rest;
  } else if (!after.empty() && StringRef(" :,)]\r\n").contains(after.front())) {
    before.resize(trimmed.size());
  }
}

std::string applyFixes(StringRef text, ArrayRef<Fix> fixes) {
  SmallVector<const Edit *> edits;
  for (const Fix &fix : fixes)
    llvm::append_range(edits, llvm::make_pointer_range(fix));
  llvm::sort(edits, [](const Edit *a, const Edit *b) {
    return std::tie(a->begin, a->end) < std::tie(b->begin, b->end);
  });
  std::string result;
  size_t done = 0;
  for (const Edit *edit : edits) {
    result.append(text.slice(done, edit->begin)).append(edit->replacement);
    StringRef after = text.substr(std::max(done, edit->end));
    if (edit->replacement.empty())
      closeGap(result, after);
    done = text.size() - after.size();
  }
  return result.append(text.substr(done));
}

} // namespace fervor::fix
