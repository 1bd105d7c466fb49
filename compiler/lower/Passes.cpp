#include "compiler/lower/Passes.h"

#include "compiler/dialects/kgen/IRDeclarations.h"
#include "compiler/lower/Lower.h"
#include "mlir/Pass/Pass.h"

namespace fervor::lower {
namespace {

struct LowerPass : mlir::PassWrapper<LowerPass, mlir::OperationPass<mlir::ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(LowerPass)

  StringRef getArgument() const override { return "lower-lit"; }
  StringRef getDescription() const override { return "Lowers each lit.fn to a kgen.generator"; }

  void runOnOperation() override {
    kgen::IRDeclarations declarations(getOperation());
    if (failed(declarations.verify()))
      return signalPassFailure();
    for (lit::FnOp function : llvm::make_early_inc_range(getOperation().getOps<lit::FnOp>()))
      lowerToGenerator(function, declarations.params());
  }
};

} // namespace

void registerLowerPasses() { mlir::PassRegistration<LowerPass>(); }

} // namespace fervor::lower
