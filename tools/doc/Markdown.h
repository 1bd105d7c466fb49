// Turns the Markdown of docstrings into HTML. All else that they hold, tags too, stays text.
#pragma once

#include "support/LLVM.h"

namespace fervor::doc {

std::string escapeHtml(StringRef text);
/// Code spans, bold text, and links to `http` and `https` addresses.
std::string renderInline(StringRef text);
/// Those, in paragraphs, headings, lists, tables and fenced code.
std::string renderBlocks(StringRef text);

} // namespace fervor::doc
