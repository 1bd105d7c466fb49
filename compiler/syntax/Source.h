// A file that is being parsed: its text, its arena and its errors.
#pragma once

#include "compiler/syntax/Ast.h"
#include "compiler/syntax/Limits.h"
#include "mlir/IR/Diagnostics.h"
#include "llvm/Support/Allocator.h"

namespace fervor::syntax {

class Source {
public:
  /// A byte-order mark is left out of `text`.
  Source(StringAttr path, StringRef content, llvm::BumpPtrAllocator &arena, const Limits &limits);

  /// Refuses text that is too large, or is not UTF-8.
  LogicalResult checkEncoding();

  /// Takes time linear in `offset`.
  Position positionOf(size_t offset) const;
  Location locate(Position position) const;
  /// Inactive once there have been too many errors.
  mlir::InFlightDiagnostic error(Position position, const Twine &message);
  bool hasErrors() const { return errorCount != 0; }
  bool hasTooManyErrors() const;

  StringRef save(StringRef string) { return string.copy(arena); }
  template <typename T>
  ArrayRef<T> save(ArrayRef<T> items) {
    return items.empty() ? ArrayRef<T>() : ArrayRef<T>(items.copy(arena));
  }
  template <typename T>
  ArrayRef<T> save(const SmallVectorImpl<T> &items) {
    return save(ArrayRef<T>(items));
  }
  template <typename T>
  T *create(const T &node) {
    return new (arena) T(node);
  }

  const StringRef text;
  const Limits limits;

private:
  StringAttr path;
  llvm::BumpPtrAllocator &arena;
  unsigned errorCount = 0;
};

} // namespace fervor::syntax
