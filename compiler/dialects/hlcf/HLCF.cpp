#include "compiler/dialects/hlcf/HLCF.h"

#include "compiler/dialects/hlcf/HLCFDialect.cpp.inc"

#define GET_OP_CLASSES
#include "compiler/dialects/hlcf/HLCFOps.cpp.inc"

namespace fervor::hlcf {

using mlir::Operation;
using mlir::TypeRange;

void HLCFDialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include "compiler/dialects/hlcf/HLCFOps.cpp.inc"
      >();
}

static mlir::IntegerAttr labelOf(Operation *op) {
  return llvm::TypeSwitch<Operation *, mlir::IntegerAttr>(op)
      .Case<BlockOp, LoopOp, BreakOp, ContinueOp>(
          [](auto labelled) { return labelled.getLabelAttr(); })
      .Default(mlir::IntegerAttr());
}

Operation *exitTarget(Operation *exit) {
  Operation *target = exit->getParentOp();
  if (mlir::IntegerAttr label = labelOf(exit))
    while (target && labelOf(target) != label)
      target = target->getParentOp();
  return target;
}

/// Two types that are still expressions may yet elaborate to the same one.
static LogicalResult verifyTypes(Operation *op, StringRef what, TypeRange actual,
                                 TypeRange expected) {
  auto agree = [](mlir::Type left, mlir::Type right) {
    return left == right || (isa<kgen::ParamType>(left) && isa<kgen::ParamType>(right));
  };
  if (llvm::equal(actual, expected, agree))
    return success();
  return op->emitOpError() << "has " << what << " of types (" << actual << "), but (" << expected
                           << ") are expected";
}

static LogicalResult verifyNoArguments(Operation *op) {
  for (mlir::Region &region : op->getRegions())
    if (region.getNumArguments() != 0)
      return op->emitOpError("takes no region arguments");
  return success();
}

LogicalResult IfOp::verify() {
  auto simd = dyn_cast<kgen::SimdType>(getCondition().getType());
  if (simd ? simd.getShape() != kgen::SimdShape{kgen::DType::Bool, 1}
           : !isa<kgen::ParamType>(getCondition().getType()))
    return emitOpError("needs a scalar bool as its condition");
  return verifyNoArguments(*this);
}

LogicalResult BlockOp::verify() { return verifyNoArguments(*this); }

LogicalResult LoopOp::verify() {
  return verifyTypes(*this, "region arguments", getBody().getArgumentTypes(),
                     getInitial().getTypes());
}

LogicalResult ForOp::verify() {
  auto counter = dyn_cast<kgen::SimdType>(getStart().getType());
  if (!counter || counter != getStop().getType() || counter.getLength() != 1 ||
      !kgen::isInteger(counter.getDtype()))
    return emitOpError("needs bounds of one scalar integer type");
  if (getStep() == 0)
    return emitOpError("needs a step other than 0");
  SmallVector<mlir::Type> arguments{counter};
  llvm::append_range(arguments, getInitial().getTypes());
  if (failed(verifyTypes(*this, "region arguments", getBody().getArgumentTypes(), arguments)))
    return failure();
  return verifyTypes(*this, "results", getResultTypes(), getInitial().getTypes());
}

LogicalResult YieldOp::verify() {
  Operation *target = exitTarget(*this);
  if (!llvm::isa_and_present<IfOp, BlockOp, ForOp, kgen::ParamIfOp, kgen::ParamForOp>(target))
    return emitOpError("must end a region of an 'if', a 'block' or a 'for'");
  return verifyTypes(*this, "values", getValues().getTypes(), target->getResultTypes());
}

LogicalResult BreakOp::verify() {
  Operation *target = exitTarget(*this);
  if (!target)
    return emitOpError() << "is in no block or loop with the label " << getLabel();
  return verifyTypes(*this, "values", getValues().getTypes(), target->getResultTypes());
}

LogicalResult ContinueOp::verify() {
  auto loop = dyn_cast_or_null<LoopOp>(exitTarget(*this));
  if (!loop)
    return emitOpError() << "is in no loop with the label " << getLabel();
  return verifyTypes(*this, "values", getValues().getTypes(), loop.getInitial().getTypes());
}

LogicalResult ReturnOp::verify() {
  Operation *function = (*this)->getParentWithTrait<mlir::OpTrait::IsIsolatedFromAbove>();
  mlir::FunctionType type;
  if (auto generator = dyn_cast_or_null<kgen::GeneratorOp>(function))
    type = generator.getFunctionType();
  else if (auto instance = dyn_cast_or_null<kgen::FuncOp>(function))
    type = instance.getFunctionType();
  else
    return emitOpError("must be in a 'kgen.generator' or a 'kgen.func'");
  return verifyTypes(*this, "values", getValues().getTypes(), type.getResults());
}

} // namespace fervor::hlcf
