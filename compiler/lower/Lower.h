// Lowers `lit` to `kgen`: references become pointers, and origins go.
#pragma once

#include "compiler/dialects/kgen/Params.h"
#include "compiler/dialects/lit/LIT.h"

namespace fervor::lower {

/// Replaces a function whose ownership has been resolved by its generator.
kgen::GeneratorOp lowerToGenerator(lit::FnOp function, kgen::Params &params);

} // namespace fervor::lower
