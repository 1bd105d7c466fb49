// Sizes, alignments and field offsets of concrete types. Every supported target has 64-bit
// pointers.
#pragma once

#include "compiler/dialects/kgen/KGEN.h"

namespace fervor::kgen {

/// The array stride: a multiple of the alignment.
uint64_t sizeOf(mlir::Type type);
uint64_t alignOf(mlir::Type type);
uint64_t fieldOffset(StructType type, unsigned index);

} // namespace fervor::kgen
