#include "compiler/codegen/Passes.h"

#include "compiler/codegen/Lower.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Pass/Pass.h"

namespace fervor::codegen {
namespace {

struct LowerToLLVMPass : mlir::PassWrapper<LowerToLLVMPass, mlir::OperationPass<mlir::ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(LowerToLLVMPass)

  LowerToLLVMPass() = default;
  LowerToLLVMPass(const LowerToLLVMPass &other) : PassWrapper(other) {}

  StringRef getArgument() const override { return "lower-to-llvm"; }
  StringRef getDescription() const override {
    return "Lowers an elaborated module to the LLVM dialect";
  }
  void getDependentDialects(mlir::DialectRegistry &registry) const override {
    registry.insert<mlir::LLVM::LLVMDialect>();
  }

  void runOnOperation() override {
    Options options;
    options.target.triple = triple;
    mlir::OwningOpRef<mlir::ModuleOp> lowered =
        lowerToLLVMDialect(wholeProgram(getOperation()), options);
    if (!lowered)
      return signalPassFailure();
    getOperation().getBodyRegion().takeBody(lowered->getBodyRegion());
  }

  Option<std::string> triple{*this, "triple", llvm::cl::desc("The target, which decides the C ABI"),
                             llvm::cl::init("x86_64-unknown-linux-gnu")};
};

} // namespace

void registerCodegenPasses() { mlir::PassRegistration<LowerToLLVMPass>(); }

} // namespace fervor::codegen
