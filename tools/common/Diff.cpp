#include "tools/common/Diff.h"

namespace fervor::tools {
namespace {

constexpr size_t contextLines = 3;
/// The texts are taken to agree again at the nearest common line within this distance.
constexpr size_t farthestMatch = 400;

using Lines = std::vector<StringRef>;

Lines linesOf(StringRef text) {
  Lines lines;
  while (!text.empty()) {
    lines.push_back(text.take_front(std::min(text.find('\n'), text.size()) + 1));
    text = text.drop_front(lines.back().size());
  }
  return lines;
}

struct Change {
  size_t oldBegin, newBegin, oldEnd, newEnd;
};

Change changeAt(const Lines &before, const Lines &after, size_t oldBegin, size_t newBegin) {
  for (size_t distance = 1; distance <= farthestMatch; ++distance)
    for (size_t removed = 0; removed <= distance; ++removed) {
      size_t oldEnd = oldBegin + removed, newEnd = newBegin + distance - removed;
      if (oldEnd < before.size() && newEnd < after.size() && before[oldEnd] == after[newEnd])
        return {oldBegin, newBegin, oldEnd, newEnd};
    }
  return {oldBegin, newBegin, std::min(oldBegin + farthestMatch / 2, before.size()),
          std::min(newBegin + farthestMatch / 2, after.size())};
}

void printLines(llvm::raw_ostream &out, char sign, const Lines &lines, size_t begin, size_t end) {
  for (StringRef line : ArrayRef(lines).slice(begin, end - begin))
    out << sign << line << (line.ends_with("\n") ? "" : "\n\\ No newline at end of file\n");
}

void printHunk(llvm::raw_ostream &out, const Lines &before, const Lines &after,
               ArrayRef<Change> changes) {
  const Change &first = changes.front(), &last = changes.back();
  size_t lead = std::min(contextLines, first.oldBegin);
  size_t trail = std::min(contextLines, before.size() - last.oldEnd);
  auto range = [&](size_t begin, size_t end) {
    size_t count = end - begin + lead + trail;
    return std::to_string(begin - lead + (count > 0)) + "," + std::to_string(count);
  };
  out << "@@ -" << range(first.oldBegin, last.oldEnd) << " +" << range(first.newBegin, last.newEnd)
      << " @@\n";
  size_t shown = first.oldBegin - lead;
  for (const Change &change : changes) {
    printLines(out, ' ', before, shown, change.oldBegin);
    printLines(out, '-', before, change.oldBegin, change.oldEnd);
    printLines(out, '+', after, change.newBegin, change.newEnd);
    shown = change.oldEnd;
  }
  printLines(out, ' ', before, shown, shown + trail);
}

} // namespace

void printDiff(llvm::raw_ostream &out, StringRef path, StringRef before, StringRef after) {
  Lines oldLines = linesOf(before), newLines = linesOf(after);
  out << "--- " << path << "\n+++ " << path << '\n';
  SmallVector<Change> hunk;
  for (size_t left = 0, right = 0; left < oldLines.size() || right < newLines.size();) {
    if (left < oldLines.size() && right < newLines.size() && oldLines[left] == newLines[right]) {
      ++left, ++right;
      continue;
    }
    if (!hunk.empty() && left - hunk.back().oldEnd > 2 * contextLines) {
      printHunk(out, oldLines, newLines, hunk);
      hunk.clear();
    }
    hunk.push_back(changeAt(oldLines, newLines, left, right));
    left = hunk.back().oldEnd;
    right = hunk.back().newEnd;
  }
  if (!hunk.empty())
    printHunk(out, oldLines, newLines, hunk);
}

} // namespace fervor::tools
