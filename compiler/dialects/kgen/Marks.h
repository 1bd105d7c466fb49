// Attributes without a value that later stages look for on a `kgen.global`.
#pragma once

#include "llvm/ADT/StringRef.h"

namespace fervor::kgen {

/// The text of a source position. Its name stays the same when the position moves.
constexpr llvm::StringLiteral positionMark = "position";
/// Each block of GPU threads has its own.
constexpr llvm::StringLiteral sharedMemoryMark = "shared";

} // namespace fervor::kgen
