#include "support/SimplePass.h"

#include "mlir/Pass/Pass.h"

namespace fervor {
namespace {

struct Definition {
  StringRef name;
  StringRef description;
  std::function<LogicalResult(mlir::ModuleOp)> run;
  void (*addDialects)(mlir::DialectRegistry &);
};

class SimplePass : public mlir::PassWrapper<SimplePass, mlir::OperationPass<mlir::ModuleOp>> {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(SimplePass)

  explicit SimplePass(Definition definition) : definition(std::move(definition)) {}

  StringRef getArgument() const override { return definition.name; }
  StringRef getDescription() const override { return definition.description; }
  void getDependentDialects(mlir::DialectRegistry &registry) const override {
    definition.addDialects(registry);
  }
  void runOnOperation() override {
    if (failed(definition.run(getOperation())))
      signalPassFailure();
  }

private:
  Definition definition;
};

} // namespace

void registerSimplePass(StringRef name, StringRef description,
                        std::function<LogicalResult(mlir::ModuleOp)> run,
                        void (*addDialects)(mlir::DialectRegistry &)) {
  Definition definition{name, description, std::move(run), addDialects};
  mlir::registerPass([definition] { return std::make_unique<SimplePass>(definition); });
}

} // namespace fervor
