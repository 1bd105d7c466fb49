// How scopes, variables and their types travel to code generation. Each is an array of builtin
// attributes, and code that is compiled without debug information has none.
#pragma once

#include "mlir/IR/Builders.h"
#include "support/LLVM.h"

namespace fervor::kgen {

/// A function, or the part of one where some variable is visible. Each position of a location
/// carries its scope as the metadata of a FusedLoc.
struct DebugScope {
  /// Null for a function.
  mlir::ArrayAttr parent;
  StringAttr name, file, directory;
  int64_t line = 0;
  /// Tells apart the instances of a function, and the blocks of one.
  int64_t identity = 0;

  static DebugScope from(mlir::ArrayAttr record);
  mlir::ArrayAttr record() const;
};

Location inScope(Location position, mlir::ArrayAttr scope);
/// That of the innermost position, or null.
mlir::ArrayAttr scopeOf(Location location);
/// Takes a chain of inlined calls apart.
void appendInnermostFirst(Location location, SmallVectorImpl<Location> &positions);

struct DebugType {
  enum class Kind : uint8_t {
    Boolean,
    Signed,
    Unsigned,
    Float,
    Pointer,  ///< its part, if it has one, is the pointee
    Vector,   ///< its part is a lane
    Array,    ///< its part is an element
    Struct,   ///< its parts are fields
    Union,    ///< its parts are alternatives
    Declared, ///< stands for the struct of this name, inside that struct itself
  };
  struct Part {
    StringAttr name;
    int64_t offset;
    mlir::ArrayAttr type;
  };

  Kind kind;
  StringAttr name;
  int64_t size = 0;
  SmallVector<Part> parts;

  static DebugType from(mlir::ArrayAttr record);
  mlir::ArrayAttr record() const;
};

/// What a mark says. A mark is a call of the intrinsic `llvm.dbg.declare` on a variable's value or
/// address. It is no use to the ownership pass and does nothing in the interpreter, but our mem2reg
/// and SROA leave its operand alone, and LLVM's then keep track of the variable.
struct DebugVariable {
  static constexpr int64_t local = 0, functionWide = -1;

  StringAttr name;
  /// One of the above, or the position of an argument, counted from 1.
  int64_t role = local;
  bool isAddress = false;
  /// A local is visible from the line after its own to this one.
  int64_t lastLine = 0;
  /// Null until it is elaborated.
  mlir::ArrayAttr type;

  static DebugVariable of(mlir::Operation *mark);
  void attachTo(mlir::Operation *mark) const;
  mlir::Operation *mark(mlir::OpBuilder &builder, Location location, mlir::Value operand) const;
};

bool isVariableMark(mlir::Operation *op);

/// Sets the `lastLine` of each mark in a function whose blocks still follow those of the source.
void boundVariables(mlir::Operation *function);

} // namespace fervor::kgen
