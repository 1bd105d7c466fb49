// Simplification before and after elaboration.
#pragma once

#include "compiler/dialects/kgen/KGEN.h"
#include "compiler/dialects/kgen/Params.h"
#include "mlir/IR/BuiltinOps.h"

namespace fervor::opt {

/// Does once, on the generator, what would otherwise be done on each of its instances.
void simplifyGenerator(kgen::GeneratorOp generator, kgen::Params &params);

/// Simplifies an elaborated module, and raises and unrolls its loops. `level` is that of `-O`.
void simplifyModule(mlir::ModuleOp module, unsigned level);

} // namespace fervor::opt
