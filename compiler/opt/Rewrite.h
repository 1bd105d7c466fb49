// Small edits and queries that the steps of simplification share.
#pragma once

#include "compiler/opt/Transforms.h"

namespace fervor::opt {

/// Whether the operation runs its body repeatedly, handing values from round to round.
inline bool isLoop(Operation *op) { return isa<hlcf::LoopOp, hlcf::ForOp, kgen::ParamForOp>(op); }
/// The initial values of a loop, and the arguments of its body that carry them.
mlir::MutableOperandRange initialValues(Operation *loop);
llvm::MutableArrayRef<mlir::BlockArgument> carriedArguments(Operation *loop);

/// Whether the operation, which has no regions, can go if its results are not used.
bool isRemovable(Operation *op);
bool isDefinedOutside(Value value, Operation *op);
/// The value of a constant scalar integer or bool of up to 64 bits, concrete or parametric.
std::optional<int64_t> constantInteger(Value value);
/// Adds up the operations that become instructions, and stops counting once past `limit`.
unsigned countOperations(Block &block, unsigned limit);

/// The pointee of a parametric pointer, if its values can be SSA values; else null.
kgen::Param registerPointee(Value pointer, kgen::Params &params);
inline Type asType(kgen::Param type) { return kgen::ParamType::get(type.getContext(), type); }
Value createInteger(mlir::OpBuilder &builder, Location location, Type type, int64_t value);

/// A copy of `op`, placed before it, that has taken its regions and has other results.
Operation *rebuildWithResults(Operation *op, mlir::TypeRange types);
/// Erases `first` and all that follows it in its block.
void eraseToEnd(Operation *first);
/// Replaces `op` by the content of one of its blocks. Only the terminator of that block may exit
/// to `op`; if it goes elsewhere, what follows `op` is erased.
void replaceByBlock(Operation *op, Block &block);

} // namespace fervor::opt
