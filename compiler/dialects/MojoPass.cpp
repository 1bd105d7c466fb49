#include "compiler/dialects/MojoPass.h"

#include "compiler/dialects/Dialects.h"
#include "compiler/dialects/kgen/IRDeclarations.h"
#include "support/SimplePass.h"

namespace fervor {

void registerMojoPass(StringRef name, StringRef description,
                      std::function<LogicalResult(mlir::ModuleOp, kgen::Params &)> run) {
  auto runWithDeclarations = [run = std::move(run)](mlir::ModuleOp module) {
    kgen::IRDeclarations declarations(module);
    return succeeded(declarations.verify()) ? run(module, declarations.params()) : failure();
  };
  registerSimplePass(name, description, runWithDeclarations, registerDialects);
}

} // namespace fervor
