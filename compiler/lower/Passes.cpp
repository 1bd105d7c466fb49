#include "compiler/lower/Passes.h"

#include "compiler/dialects/MojoPass.h"
#include "compiler/lower/Lower.h"

namespace fervor::lower {

static LogicalResult lowerEach(mlir::ModuleOp module, kgen::Params &params) {
  for (lit::FnOp function : llvm::make_early_inc_range(module.getOps<lit::FnOp>()))
    lowerToGenerator(function, params);
  return success();
}

void registerLowerPasses() {
  registerMojoPass("lower-lit", "Lowers each lit.fn to a kgen.generator", lowerEach);
}

} // namespace fervor::lower
