// Reads the MLIR bytecode of packages. MLIR's own reader trusts its input: an attribute that holds
// itself makes it hang, and a damaged count makes it run out of memory.
#pragma once

#include "compiler/bytecode/Tables.h"
#include "mlir/IR/Block.h"

namespace fervor::bytecode {

/// It reports no errors, and runs no verifiers. The file must outlive it.
class Reader {
public:
  /// The regions of operations named `lazy` stay empty until `materialize` is called.
  explicit Reader(MLIRContext *context, StringRef lazy = {}) : tables(context), lazy(lazy) {}

  LogicalResult open(StringRef file, mlir::Block &contents);
  /// A failure leaves the regions empty.
  LogicalResult materialize(mlir::Operation *op);

private:
  /// The values that operands can name, since the nearest isolated operation. Those that are not
  /// defined yet are null: control flow is structured, so a use never comes first.
  struct Values {
    /// Each takes a byte of the section at least.
    size_t limit = 0;
    SmallVector<mlir::Value, 64> all;
    /// The next to be defined.
    size_t next = 0;
  };

  bool readIsolated(StringRef section, mlir::Operation *op);
  bool readRegions(Cursor &cursor, Values &values, mlir::Operation *op);
  bool readBlock(Cursor &cursor, Values &values, mlir::Block &block);
  bool readArguments(Cursor &cursor, Values &values, mlir::Block &block);
  bool readOperation(Cursor &cursor, Values &values, mlir::Block &block);
  bool readSignature(Cursor &cursor, const Values &values, uint8_t parts,
                     mlir::OperationState &state);
  static bool define(Values &values, mlir::ValueRange defined);

  Tables tables;
  StringRef lazy;
  DenseMap<mlir::Operation *, StringRef> unread;
  unsigned depth = 0;
};

} // namespace fervor::bytecode
