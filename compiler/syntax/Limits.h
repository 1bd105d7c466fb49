// Bounds on source text, which keep the compiler's memory and stack use in hand.
#pragma once

#include <cstdint>

namespace fervor::syntax {

/// Each limit has the flag of the same name, such as `--max-source-size`.
struct Limits {
  /// In bytes, for each file.
  uint64_t maxSourceSize = uint64_t{16} << 20;
  /// Brackets, blocks and prefix operators inside one another.
  uint64_t maxNesting = 256;
  /// The depth of the tree, which each link of an operator, call, attribute or `elif` chain adds
  /// to.
  uint64_t maxChainLength = 4096;
};

/// Set by the language.
inline constexpr unsigned maxTStringNesting = 20;
/// The number of syntax errors after which the rest of a file is left unread.
inline constexpr unsigned maxSyntaxErrors = 50;

} // namespace fervor::syntax
