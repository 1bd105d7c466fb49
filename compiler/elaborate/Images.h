// Converts between evaluated `Param`s and the bytes that they stand for.
//
// A value that points to nothing but static data is an ordinary tree of nodes, so that it is the
// same object however it was computed. Any other is one Memory node, which keeps sharing and
// cycles: its operands are the blocks of its image, each a Memory node without a type.
#pragma once

#include "compiler/elaborate/Types.h"
#include "compiler/interpret/Image.h"

namespace fervor::elaborate {

/// A constant pointer that has no referent, such as null, is this operation on an `index`.
inline constexpr llvm::StringLiteral integerPointerOp = "pop.pointer.from_index";
kgen::Param integerPointer(kgen::Params &params, kgen::Param type, int64_t address);

/// Each null result, or failure, has been reported.
FailureOr<interpret::Image> toImage(Elaborator &elaborator, kgen::Param value, ConcreteType &type);
/// Reads the part of an image's value that starts at `offset`.
kgen::Param fromImage(Elaborator &elaborator, const interpret::Image &image, ConcreteType &type,
                      uint64_t offset = 0);

/// The bytes that a value which starts with a pointer and a length refers to.
std::optional<StringRef> textIn(Elaborator &elaborator, const interpret::Image &image);
/// The type of the temporary that an AddressOf node of type `pointer` points to.
ConcreteType *referentType(Elaborator &elaborator, kgen::Param address, ConcreteType &pointer);

} // namespace fervor::elaborate
