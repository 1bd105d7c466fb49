#include "compiler/ownership/Passes.h"

#include "compiler/dialects/MojoPass.h"
#include "compiler/ownership/Ownership.h"

namespace fervor::ownership {

static LogicalResult resolveEach(mlir::ModuleOp module, kgen::Params &params) {
  bool isValid = true;
  for (lit::FnOp function : module.getOps<lit::FnOp>())
    isValid &= succeeded(resolveOwnership(function, params));
  return success(isValid);
}

void registerOwnershipPasses() {
  registerMojoPass("resolve-ownership",
                   "Checks moves and initialisation, and inserts destructor calls", resolveEach);
}

} // namespace fervor::ownership
