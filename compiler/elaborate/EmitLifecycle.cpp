// Copies, moves and destructors of concrete types.
#include "compiler/elaborate/BodyBuilder.h"

namespace fervor::elaborate {

using kgen::Lifecycle;
using kgen::Passing;

/// An operation that takes more calls than this gets a function of its own.
static constexpr unsigned maxInlineWeight = 4;

LogicalResult BodyBuilder::emitLifecycleOperation(Operation *op) {
  auto [source, pointer] = lookUp(op->getOperand(0));
  ConcreteType *type = elaborator.types.pointee(*pointer);
  if (!type)
    return failure();
  if (auto destroy = dyn_cast<kgen::DestroyOp>(op))
    return destroy.getFieldwise() ? emitFieldwise(Lifecycle::Destroy, *type, source, {})
                                  : emitLifecycle(Lifecycle::Destroy, *type, source);
  return emitLifecycle(isa<kgen::CopyOp>(op) ? Lifecycle::Copy : Lifecycle::Move, *type, source,
                       valueOf(op->getOperand(1)));
}

void BodyBuilder::copyBits(ConcreteType &type, Value source, Value destination) {
  if (type.size == 0)
    return;
  if (type.suitsRegisters)
    store(load(type.lowered, source), destination);
  else
    create<pop::MemcpyOp>(destination, source, index(type.size));
}

LogicalResult BodyBuilder::emitLifecycle(Lifecycle operation, ConcreteType &type, Value source,
                                         Value destination) {
  // An inlined member may have ended the program.
  if (exit.kind != Exit::None)
    return success();
  FailureOr<LifecyclePlan> plan = elaborator.types.plan(type, operation);
  if (failed(plan))
    return failure();
  if (plan->weight == 0) {
    if (destination)
      copyBits(type, source, destination);
    return success();
  }
  if (!plan->function && (plan->weight <= maxInlineWeight || type.isFlattened))
    return emitFieldwise(operation, type, source, destination);

  Call call;
  call.add(operation == Lifecycle::Copy ? Passing::Borrowed : Passing::Deinit, source);
  call.resultSlot = destination;
  if (plan->function)
    return emitCall(plan->function, call);
  Instance *outlined = elaborator.instances.fieldwise(type, operation);
  return outlined ? LogicalResult(emitCall(*outlined, call)) : failure();
}

LogicalResult BodyBuilder::emitFieldwise(Lifecycle operation, ConcreteType &type, Value source,
                                         Value destination) {
  if (!type.isArray()) {
    for (auto [position, field] : llvm::enumerate(type.fields)) {
      FailureOr<LifecyclePlan> plan = elaborator.types.plan(*field, operation);
      if (failed(plan))
        return failure();
      if (exit.kind != Exit::None || (plan->weight == 0 && (!destination || field->size == 0)))
        continue;
      Value from = fieldAddress(type, source, position);
      Value to = destination ? fieldAddress(type, destination, position) : Value();
      if (failed(emitLifecycle(operation, *field, from, to)))
        return failure();
    }
    return success();
  }

  Value start = index(0), stop = index(type.fieldCount());
  auto loop = create<hlcf::ForOp>(mlir::TypeRange(), start, stop, /*step=*/1, mlir::ValueRange());
  mlir::OpBuilder::InsertionGuard guard(builder);
  Value counter =
      builder.createBlock(&loop.getBody(), {}, start.getType(), location)->getArgument(0);
  ConcreteType &element = type.field(0);
  Value from = offset(source, counter, element.lowered);
  Value to = destination ? offset(destination, counter, element.lowered) : Value();
  if (failed(emitLifecycle(operation, element, from, to)))
    return failure();
  if (exit.kind == Exit::None)
    exit.kind = Exit::Yield;
  terminate();
  return success();
}

} // namespace fervor::elaborate
