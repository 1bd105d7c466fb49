// The text of a kernel that holds a `plan.routine`.
#pragma once

#include "graph/dialects/plan/Plan.h"
#include "graph/glue/MojoText.h"

namespace fervor::graph {

void writeRoutine(MojoText &text, mogg::KernelOp kernel);

} // namespace fervor::graph
