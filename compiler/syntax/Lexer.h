// Turns source text into tokens.
#pragma once

#include "compiler/syntax/Source.h"
#include "compiler/syntax/Token.h"

#include <vector>

namespace fervor::syntax {

/// The last token is `End`. Each fault is reported, and leaves an `Invalid` token.
std::vector<Token> tokenize(Source &source);

} // namespace fervor::syntax
