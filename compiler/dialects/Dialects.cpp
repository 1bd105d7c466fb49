#include "compiler/dialects/Dialects.h"

#include "compiler/dialects/lit/LIT.h"

namespace fervor {

void registerDialects(mlir::DialectRegistry &registry) {
  registry.insert<kgen::KGENDialect, pop::POPDialect, hlcf::HLCFDialect, lit::LITDialect>();
}

void loadDialects(MLIRContext &context) {
  context.loadDialect<kgen::KGENDialect, pop::POPDialect, hlcf::HLCFDialect, lit::LITDialect>();
}

} // namespace fervor
