// Folds operations that have no regions, one at a time and in program order.
#pragma once

#include "compiler/opt/Transforms.h"

namespace fervor::opt {

class Folder {
public:
  Folder(Block &body, kgen::Params *params);

  /// Replaces and erases `op` if something simpler does the same. Returns whether it did.
  /// Constants are replaced by one of each at the top of the function.
  bool fold(Operation *op);
  /// The one constant of the function for this raw bool.
  Value boolean(Type type, bool value);

private:
  Value constant(Type type, mlir::Attribute value);
  Value undefined(Type type);
  Value parametricConstant(Operation *user, kgen::Param value);

  Value simplerValue(Operation *op);
  Value evaluate(Operation *op);
  Value simplifySimd(Operation *op);
  Value simplifyExtract(kgen::StructExtractOp op);
  bool isWithoutEffect(Operation *op) const;
  bool expandParamStore(Operation *op);

  Block &body;
  kgen::Params *params;
  mlir::OpBuilder builder;
  /// The attribute is null for `kgen.undef`.
  DenseMap<std::pair<Type, mlir::Attribute>, Value> constants;
};

} // namespace fervor::opt
