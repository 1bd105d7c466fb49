// What the operations of a bytecode file refer to by number: strings, names, attributes, types and
// properties.
#pragma once

#include "compiler/bytecode/Cursor.h"
#include "mlir/IR/OperationSupport.h"
#include "llvm/ADT/BitVector.h"

#include <vector>

namespace fervor::bytecode {

/// The version of MLIR's format that packages are written in.
constexpr int64_t version = 6;
/// Of attributes, and separately of regions. The compiler's stack holds this with ease.
constexpr unsigned maxDepth = 100'000;

/// An entry is decoded when it is first asked for. A bad index or entry gives null.
class Tables {
public:
  explicit Tables(MLIRContext *context) : context(context) {}

  /// Gives the section of the operations.
  FailureOr<StringRef> open(StringRef file);

  std::optional<StringRef> string(uint64_t index) const;
  std::optional<mlir::RegisteredOperationName> operationName(uint64_t index) const;
  mlir::Attribute attribute(uint64_t index) { return resolve(attributes, index); }
  mlir::Type type(uint64_t index) { return resolve(types, index); }
  LogicalResult readProperties(uint64_t index, mlir::OperationState &state);

  MLIRContext *const context;

private:
  /// Neighbouring entries of one dialect.
  struct Group {
    size_t end;
    mlir::Dialect *dialect;
  };

  template <typename T>
  struct Entries {
    /// Where each begins in `encodings`, and then where the last one ends.
    std::vector<uint32_t> offsets;
    SmallVector<Group> groups;
    std::vector<T> values;
    /// One that is asked for again while it has no value is part of itself, or is malformed.
    llvm::BitVector isVisited;
  };

  bool indexStrings(Cursor cursor);
  bool indexNames(Cursor cursor);
  bool indexEncodings(Cursor cursor);
  bool indexProperties(Cursor cursor);
  mlir::Dialect *readDialect(Cursor &cursor) const;
  template <typename T>
  void indexEntries(Cursor &cursor, size_t count, uint32_t offset, Entries<T> &entries);

  template <typename T>
  T resolve(Entries<T> &entries, uint64_t index) {
    if (index >= entries.values.size())
      return {};
    return entries.values[index] ? entries.values[index] : decode(entries, index);
  }
  template <typename T>
  T decode(Entries<T> &entries, size_t index);

  std::vector<StringRef> strings, properties;
  SmallVector<mlir::Dialect *> dialects;
  std::vector<mlir::RegisteredOperationName> operationNames;
  StringRef encodings;
  Entries<mlir::Attribute> attributes;
  Entries<mlir::Type> types;
  unsigned depth = 0;
};

} // namespace fervor::bytecode
