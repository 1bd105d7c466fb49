#include "compiler/ownership/Passes.h"

#include "compiler/dialects/kgen/IRDeclarations.h"
#include "compiler/ownership/Ownership.h"
#include "mlir/Pass/Pass.h"

namespace fervor::ownership {
namespace {

struct OwnershipPass : mlir::PassWrapper<OwnershipPass, mlir::OperationPass<mlir::ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(OwnershipPass)

  StringRef getArgument() const override { return "resolve-ownership"; }
  StringRef getDescription() const override {
    return "Checks moves and initialisation, and inserts destructor calls";
  }

  void runOnOperation() override {
    kgen::IRDeclarations declarations(getOperation());
    if (failed(declarations.verify()))
      return signalPassFailure();
    for (lit::FnOp function : getOperation().getOps<lit::FnOp>())
      if (failed(resolveOwnership(function, declarations.params())))
        signalPassFailure();
  }
};

} // namespace

void registerOwnershipPasses() { mlir::PassRegistration<OwnershipPass>(); }

} // namespace fervor::ownership
