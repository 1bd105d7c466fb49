// The one definition of each pure SIMD operation, shared by folding and by the interpreter.
#pragma once

#include "compiler/dialects/kgen/DType.h"

namespace fervor::pop {

/// One for each operation of POP.td that derives from `SimdOp`.
enum class Opcode : uint8_t;

/// `name` includes the dialect, as in `pop.add`.
std::optional<Opcode> opcodeOf(StringRef name);

struct SimdOperand {
  kgen::SimdShape shape;
  const char *bytes;
};

/// Writes the memory image of the result. Fails if the operation has no such form, or no defined
/// result.
LogicalResult evaluate(Opcode opcode, ArrayRef<SimdOperand> operands, kgen::SimdShape resultShape,
                       char *result);

} // namespace fervor::pop
