// Turns source text into a syntax tree.
#pragma once

#include "compiler/syntax/Ast.h"
#include "compiler/syntax/Limits.h"
#include "llvm/Support/Allocator.h"

namespace fervor::syntax {

class LegacyReporter;
struct Outline;

/// Parses a whole file, reporting faults through the diagnostics of `path`'s context.
/// Older spellings come back as their 1.2 equivalent. The tree points into `text` and `arena`.
FailureOr<Block> parseModule(StringAttr path, StringRef text, llvm::BumpPtrAllocator &arena,
                             LegacyReporter &legacy, const Limits &limits,
                             Outline *outline = nullptr);

} // namespace fervor::syntax
