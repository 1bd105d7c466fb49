// Instantiates generators from a program's roots, giving a module of concrete functions.
#pragma once

#include "compiler/dialects/kgen/Params.h"
#include "mlir/IR/BuiltinOps.h"
#include "support/Target.h"
#include "llvm/ADT/StringMap.h"

namespace fervor::elaborate {

/// A Function to emit under a fixed, exported name.
struct Root {
  kgen::Param function;
  StringAttr linkName;
};

struct Options {
  Target target;
  llvm::StringMap<std::string> defines;
};

/// The result holds only what the roots reach at run time. Null after an error.
mlir::OwningOpRef<mlir::ModuleOp> elaborate(ArrayRef<Root> roots, kgen::Params &params,
                                            const Options &options);

} // namespace fervor::elaborate
