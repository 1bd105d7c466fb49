// Bounds on source text, which keep the compiler's memory and stack use in hand.
#pragma once

#include <cstddef>

namespace fervor::syntax {

inline constexpr size_t maxSourceBytes = size_t{16} << 20;
/// Brackets, blocks and prefix operators inside one another.
inline constexpr unsigned maxNesting = 256;
/// The depth of the tree, to which each link of an operator, call, attribute or `elif` chain adds.
inline constexpr unsigned maxTreeDepth = 4096;
inline constexpr unsigned maxTStringNesting = 20;
/// The number of syntax errors after which the rest of a file is left unread.
inline constexpr unsigned maxSyntaxErrors = 50;

} // namespace fervor::syntax
