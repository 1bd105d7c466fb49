// Makes the scopes and the types of kgen/DebugInfo.h.
#pragma once

#include "compiler/dialects/kgen/DebugInfo.h"
#include "compiler/elaborate/Types.h"

namespace fervor::elaborate {

/// The scopes of one copy of a generator. They go by lines, so that no line lies in two: a debugger
/// would stop at it twice.
class DebugScopes {
public:
  /// Null without debug information.
  mlir::ArrayAttr function;

  Location locate(Location source) const;
  /// The scope for a variable that is declared at `source`, which may be a new one.
  Location declare(Location source, const kgen::DebugVariable &variable);

private:
  struct Block {
    int64_t line, column, lastLine;
    mlir::ArrayAttr scope;
  };

  mlir::ArrayAttr scopeAt(int64_t line) const;

  SmallVector<Block, 0> blocks;
};

class DebugRecords {
public:
  explicit DebugRecords(Elaborator &elaborator) : elaborator(elaborator) {}

  /// `subject` is the Function, or the type, that the code at `location` is made for.
  mlir::ArrayAttr functionScope(kgen::Param subject, Location location);
  void addVariable(mlir::Operation *mark, ConcreteType &type) { marks.emplace_back(mark, &type); }
  /// Gives each mark its type. This comes last, since it lays out pointees that no code needs.
  void finish();

private:
  StringAttr directoryOf(StringAttr file);
  StringAttr nameOf(kgen::Param type);
  mlir::ArrayAttr record(ConcreteType &type);
  kgen::DebugType describe(ConcreteType &type, StringAttr name);
  kgen::DebugType describeSimd(kgen::SimdShape shape, StringAttr name);
  mlir::ArrayAttr pointeeOf(ConcreteType &pointer);

  Elaborator &elaborator;
  std::vector<std::pair<mlir::Operation *, ConcreteType *>> marks;
  DenseMap<StringAttr, StringAttr> directories;
  DenseMap<ConcreteType *, mlir::ArrayAttr> types;
  unsigned pointerDepth = 0;
};

} // namespace fervor::elaborate
