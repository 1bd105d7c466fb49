#include "compiler/dialects/lit/LIT.h"

#include "compiler/dialects/lit/LITDialect.cpp.inc"

#define GET_OP_CLASSES
#include "compiler/dialects/lit/LITOps.cpp.inc"

namespace fervor::lit {

using kgen::Passing;

void LITDialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include "compiler/dialects/lit/LITOps.cpp.inc"
      >();
}

static LogicalResult verifyPassing(mlir::Operation *op, ArrayRef<int8_t> passing, size_t count) {
  if (passing.size() != count)
    return op->emitOpError("needs a 'passing' for each argument");
  for (int8_t code : passing)
    if (code < 0 || code > static_cast<int8_t>(Passing::ResultSlot))
      return op->emitOpError() << "has the unknown passing " << int{code};
  return success();
}

LogicalResult FnOp::verify() {
  if (!llvm::equal(getBody().getArgumentTypes(), getFunctionType().getInputs()))
    return emitOpError("has block arguments that differ from its function type");
  if (getArgumentNames().size() != getBody().getNumArguments())
    return emitOpError("needs a name for each argument");
  return verifyPassing(*this, getPassing(), getBody().getNumArguments());
}

LogicalResult VarOp::verify() {
  auto type = dyn_cast<kgen::ParamType>(getType());
  if (!type || !type.getValue().is(kgen::ParamKind::PointerType) ||
      !type.getValue().operand(1).isPresent())
    return emitOpError("must give a reference");
  return success();
}

LogicalResult CallOp::verify() {
  if (getCallee().has_value() == static_cast<bool>(getPointer()))
    return emitOpError("needs either a callee or a pointer");
  if (failed(verifyPassing(*this, getPassing(), getArguments().size())))
    return failure();
  bool raises = llvm::is_contained(getPassing(), static_cast<int8_t>(Passing::ErrorSlot));
  if (raises == getOnError().empty())
    return emitOpError("needs an 'except' region if, and only if, it has an error slot");
  return success();
}

} // namespace fervor::lit
