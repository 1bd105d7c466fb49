// The dialects of the Mojo compiler, as one set.
#pragma once

#include "support/LLVM.h"

namespace mlir {
class DialectRegistry;
} // namespace mlir

namespace fervor {

void registerDialects(mlir::DialectRegistry &registry);
void loadDialects(MLIRContext &context);

} // namespace fervor
