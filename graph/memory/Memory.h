// From `mogg` to `plan`: tensors become buffers, and those that do not outlive a run share an
// arena.
#pragma once

#include "graph/dialects/plan/Plan.h"
#include "runtime/executor/Plan.h"

namespace fervor::graph {

inline Expr bytesOf(TensorType type) { return type.count() * mo::byteSize(type.getElement()); }
inline bool fitsRegister(const Expr &bytes) {
  constexpr int64_t registerBytes = 64;
  return bytes != 0 && bytes.constant().value_or(INT64_MAX) <= registerBytes;
}

/// Replaces `graph` and its bodies. Null, after an error, if it still holds something other than
/// launches.
plan::ProgramOp lowerToPlan(mo::GraphOp graph);
/// Places the temporaries, so that two overlap only if no launch needs both.
void planArena(plan::ProgramOp program);
/// Notes which results can take the memory of an input that the caller no longer needs.
void offerInputs(plan::ProgramOp program);
/// Replaces control flow, and runs of small launches, by launches of new kernels. The arena must
/// have been planned.
void formRoutines(plan::ProgramOp program);
/// All of the runtime's plan but its code and its report.
runtime::Plan exportPlan(plan::ProgramOp program);

} // namespace fervor::graph
