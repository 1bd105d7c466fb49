// Checks initialisation and moves, and places a destructor call after each last use.
#pragma once

#include "compiler/dialects/kgen/Params.h"
#include "compiler/dialects/lit/LIT.h"

namespace fervor::ownership {

LogicalResult resolveOwnership(lit::FnOp function, kgen::Params &params);

} // namespace fervor::ownership
