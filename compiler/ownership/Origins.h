// Finds the origins in types and in values.
#pragma once

#include "compiler/dialects/kgen/Origins.h"
#include "compiler/dialects/kgen/Params.h"
#include "compiler/dialects/lit/LIT.h"

namespace fervor::ownership {

/// The expression behind a value's type; null if the type is concrete.
kgen::Param typeOf(mlir::Value value);
/// What `address` points to, and its origin. Each is null if there is none.
kgen::Param pointeeOf(mlir::Value address);
kgen::Param originOf(mlir::Value address);
/// The value from which a chain of `lit.field` and `kgen.rebind` starts.
mlir::Value baseOf(mlir::Value value);

/// The name of the variable and the fields that `origin` stands for.
std::string describeOrigin(kgen::Param origin);

class OriginFinder {
public:
  /// The origins anywhere in `value`, which may be null, with unions and casts taken apart.
  ArrayRef<kgen::Param> operator()(kgen::Param value);
  /// The origins of the run-time values that the legacy closures in `callee` capture.
  SmallVector<kgen::Param> captured(kgen::Param callee);

private:
  DenseMap<kgen::Param, std::vector<kgen::Param>> known;
};

} // namespace fervor::ownership
