// What the parser learns about the text itself, which the tree leaves out. Only tools ask for it.
#pragma once

#include "compiler/syntax/Token.h"

#include <vector>

namespace fervor::syntax {

/// What a token does, where its kind alone does not say.
enum class Role : uint8_t {
  Plain,
  StartsLine,    ///< the first of a statement, a decorator or a clause such as `else`
  Infix,         ///< a binary operator, or the first word of one
  Conditional,   ///< `if` and `else` in an expression
  Comprehension, ///< `for` and `if` in a comprehension
  Trailer,       ///< the bracket of a call or a subscript, or the dot of an attribute
  Transfer,      ///< the `^` after a value
  Declaring,     ///< the bracket of a list in a signature
  KeywordEquals,
  SliceColon,
};

/// A part of a statement that means the same with and without parentheses around it.
struct Enclosable {
  enum class Kind : uint8_t { Value, Condition, Target, ResultType, Names };
  Kind kind;
  uint32_t first, end; ///< indices of tokens
};

struct Outline {
  /// Their offsets count from after any byte-order mark. An older keyword has its 1.2 kind.
  std::vector<Token> tokens;
  std::vector<Role> roles;
  /// In the order of the text. None is inside another.
  std::vector<Enclosable> enclosables;
  StringRef moduleDocstring;
};

} // namespace fervor::syntax
