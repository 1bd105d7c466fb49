// Divides a program into units, which are compiled in parallel and cached one by one.
#pragma once

#include "compiler/codegen/Options.h"
#include "compiler/dialects/kgen/KGEN.h"
#include "mlir/IR/BuiltinOps.h"

namespace fervor::codegen {

/// What a unit holds of a function or a global.
enum class Role : uint8_t {
  Private,  ///< a definition that no other unit names, perhaps a copy
  Shared,   ///< the one definition
  Merged,   ///< one of several equal definitions, of which the linker keeps one
  Declared, ///< only its name and its type
};

struct Unit {
  mlir::ModuleOp module;
  SmallVector<std::pair<mlir::Operation *, Role>, 0> symbols;
  /// An estimate of the instructions that LLVM will have to handle.
  uint64_t weight = 0;
};

Unit wholeProgram(mlir::ModuleOp module);

/// Units of about `options.unitWeight`, or the whole program if it would make only a few. They
/// depend on nothing but the module, and an edit to one function leaves most of them as they were.
std::vector<Unit> divideIntoUnits(mlir::ModuleOp module, const Options &options);

/// The functions that another program could call in the place of its own instances at no loss:
/// they are too large to inline, and have no state, identity or vector argument.
SmallVector<kgen::FuncOp> reusableFunctions(mlir::ModuleOp module);

} // namespace fervor::codegen
