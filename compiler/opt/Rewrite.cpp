#include "compiler/opt/Rewrite.h"

#include "compiler/dialects/kgen/DebugInfo.h"

namespace fervor::opt {

mlir::MutableOperandRange initialValues(Operation *loop) {
  unsigned bounds = isa<hlcf::ForOp>(loop) ? 2 : 0;
  return {loop, bounds, loop->getNumOperands() - bounds};
}

llvm::MutableArrayRef<mlir::BlockArgument> carriedArguments(Operation *loop) {
  return loop->getRegion(0).getArguments().drop_front(isa<hlcf::ForOp>(loop) ? 1 : 0);
}

bool isRemovable(Operation *op) {
  return isa<pop::LoadOp, pop::StackAllocationOp>(op) || mlir::isMemoryEffectFree(op);
}

bool isDefinedOutside(Value value, Operation *op) {
  // A value that is visible in `op` is defined in it, beside it, or further out.
  Operation *parent = op->getParentOp();
  for (Operation *owner = value.getParentBlock()->getParentOp(); owner && owner != parent;
       owner = owner->getParentOp())
    if (owner == op)
      return false;
  return true;
}

std::optional<int64_t> constantInteger(Value value) {
  if (auto constant = value.getDefiningOp<kgen::ParamConstantOp>())
    return constant.getValue().is(kgen::ParamKind::Simd) ? constant.getValue().asInteger()
                                                         : std::nullopt;
  auto constant = value.getDefiningOp<pop::ConstantOp>();
  if (!constant)
    return std::nullopt;
  kgen::SimdShape shape = cast<kgen::SimdType>(value.getType()).getShape();
  if (shape.length != 1 || kgen::isFloat(shape.dtype) || shape.byteSize() > sizeof(int64_t))
    return std::nullopt;
  int64_t bits = 0;
  std::memcpy(&bits, constant.getBytes().data(), shape.byteSize());
  return kgen::isSigned(shape.dtype) ? llvm::SignExtend64(bits, 8 * shape.byteSize()) : bits;
}

unsigned countOperations(Block &block, unsigned limit) {
  unsigned count = 0;
  block.walk<mlir::WalkOrder::PreOrder>([&](Operation *op) {
    count += !isa<pop::ConstantOp, kgen::UndefOp, kgen::AddressOfOp, kgen::StructCreateOp,
                  kgen::StructExtractOp, hlcf::YieldOp, hlcf::BlockOp, hlcf::UnreachableOp>(op) &&
             !kgen::isVariableMark(op);
    return count > limit ? mlir::WalkResult::interrupt() : mlir::WalkResult::advance();
  });
  return count;
}

kgen::Param registerPointee(Value pointer, kgen::Params &params) {
  auto type = dyn_cast<kgen::ParamType>(pointer.getType());
  if (!type || !type.getValue().is(kgen::ParamKind::PointerType))
    return {};
  kgen::Param pointee = type.getValue().operand(0);
  return params.isRegisterType(pointee) ? pointee : kgen::Param();
}

Value createInteger(mlir::OpBuilder &builder, Location location, Type type, int64_t value) {
  unsigned size = cast<kgen::SimdType>(type).getShape().byteSize();
  StringRef bytes(reinterpret_cast<const char *>(&value), size);
  return pop::ConstantOp::create(builder, location, type, builder.getStringAttr(bytes));
}

Operation *rebuildWithResults(Operation *op, mlir::TypeRange types) {
  Operation *rebuilt = Operation::create(op->getLoc(), op->getName(), types, op->getOperands(),
                                         op->getDiscardableAttrDictionary(),
                                         op->getPropertiesStorage(), {}, op->getNumRegions());
  for (auto [to, from] : llvm::zip(rebuilt->getRegions(), op->getRegions()))
    to.takeBody(from);
  op->getBlock()->getOperations().insert(op->getIterator(), rebuilt);
  return rebuilt;
}

void eraseToEnd(Operation *first) {
  Block *block = first->getBlock();
  while (&block->back() != first)
    block->back().erase();
  first->erase();
}

void replaceByBlock(Operation *op, Block &block) {
  Operation *exit = &block.back();
  bool continuesAfter = isa<hlcf::YieldOp, hlcf::BreakOp>(exit) && hlcf::exitTarget(exit) == op;
  op->getBlock()->getOperations().splice(op->getIterator(), block.getOperations());
  if (!continuesAfter)
    return eraseToEnd(op);
  op->replaceAllUsesWith(exit->getOperands());
  exit->erase();
  op->erase();
}

} // namespace fervor::opt
