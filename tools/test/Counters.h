// The pass that counts how often each statement runs.
#pragma once

#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinOps.h"
#include "support/LLVM.h"

namespace fervor::test {

/// The global that holds the address of the counters, each of 64 bits.
inline constexpr StringRef countersVariable = "fervor.coverage";

/// Leaves a mark that every stage up to elaboration keeps in its place, and the interpreter
/// ignores.
void markStatement(mlir::OpBuilder &builder, Location location);

/// Turns each mark of an elaborated module into an increment. Writes the zeroed counters to
/// `countersPath(executable)`, and their places to `placesPath(executable)`.
LogicalResult insertCounters(mlir::ModuleOp module, StringRef executable);

inline std::string countersPath(StringRef executable) { return (executable + ".counters").str(); }
/// For each counter `LINE:FILE` and a NUL.
inline std::string placesPath(StringRef executable) { return (executable + ".places").str(); }

} // namespace fervor::test
