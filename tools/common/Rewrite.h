// What `format` and `fix` share: they replace the text of the files that a command line names.
#pragma once

#include "tools/common/Arguments.h"

namespace fervor::tools {

inline constexpr Option checkOption{"--check", "",
                                    "write nothing, and fail if a file would change"};
inline constexpr Option diffOption{"--diff", "", "write nothing, and print the changes"};

/// Gives a file's new text, or else nothing after saying why.
using Rewrite = function_ref<std::optional<std::string>(StringRef path, StringRef text)>;

/// Carries out `--check`, `--diff` and `--quiet`, and returns the exit status. `verb` is a past
/// participle, such as `reformatted`.
int rewriteFiles(const Arguments &arguments, StringRef verb, Rewrite rewrite);

/// What a message calls the file.
inline StringRef shownPath(StringRef path) { return path == "-" ? "<stdin>" : path; }

} // namespace fervor::tools
