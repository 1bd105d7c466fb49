// Turns the records of kgen/DebugInfo.h into the LLVM dialect's, for one unit.
#pragma once

#include "compiler/dialects/kgen/DebugInfo.h"
#include "mlir/Dialect/LLVMIR/LLVMAttrs.h"

namespace fervor::codegen {

class DebugEmitter {
public:
  /// Gives the location of the LLVM function for one at `source`, whose body comes next.
  Location enterFunction(Location source, bool isOptimized);
  /// Gives `source` itself unless the current function has a scope.
  Location locate(Location source);
  mlir::LLVM::DILocalVariableAttr variable(mlir::Operation *mark);

private:
  mlir::LLVM::DISubprogramAttr subprogram(const kgen::DebugScope &source);
  mlir::LLVM::DIScopeAttr scope(mlir::ArrayAttr record, bool isInlined);
  Location locatePosition(Location position, bool isInlined);
  mlir::LLVM::DITypeAttr type(mlir::ArrayAttr record);
  mlir::LLVM::DITypeAttr unnamedType(const kgen::DebugType &source);

  mlir::LLVM::DICompileUnitAttr unit;
  mlir::LLVM::DISubprogramAttr function;
  /// A function's own scopes are not those of its inlined copies.
  DenseMap<mlir::Attribute, mlir::LLVM::DIScopeAttr> ownScopes, inlinedScopes;
  DenseMap<Location, mlir::LocationAttr> locations;
  DenseMap<mlir::Attribute, mlir::LLVM::DITypeAttr> types;
};

} // namespace fervor::codegen
