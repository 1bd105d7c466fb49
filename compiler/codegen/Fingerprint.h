// Digests all that a unit's machine code depends on.
#pragma once

#include "compiler/codegen/Options.h"
#include "compiler/codegen/Units.h"

namespace fervor::codegen {

/// It remembers what it has seen, so one should serve many units, on one thread.
class Fingerprinter {
public:
  /// `compilerIdentity` changes whenever the compiler does.
  Fingerprinter(StringRef compilerIdentity, const Options &options);

  /// A key for the disk cache.
  std::string keyOf(const Unit &unit);

private:
  void add(mlir::Operation *op, bool withRegions);
  void add(mlir::Block &block);
  template <typename Uniqued>
  void addUniqued(Uniqued item);

  uint64_t settings;
  std::vector<uint64_t> words;
  DenseMap<const void *, uint64_t> digests;
  DenseMap<mlir::Value, uint64_t> numbers;
};

} // namespace fervor::codegen
