// The text of a kernel that holds a `plan.routine`.
#pragma once

#include "graph/dialects/plan/Plan.h"
#include "graph/glue/MojoText.h"

namespace fervor::graph {

void writeRoutine(MojoText &text, mogg::KernelOp kernel);
/// Writes the body of a kernel that is only loops, where its buffers are already in scope.
void writeLoops(MojoText &text, Block &body);

} // namespace fervor::graph
