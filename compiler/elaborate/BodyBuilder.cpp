#include "compiler/elaborate/BodyBuilder.h"

#include "support/CrashContext.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

namespace fervor::elaborate {

using kgen::ParamKind;

/// With its operands and its location.
static constexpr uint64_t bytesPerOperation = 160;

BodyBuilder::BodyBuilder(Elaborator &elaborator, Instance &instance)
    : elaborator(elaborator), trace(elaborator.trace), instance(instance),
      builder(elaborator.params.context),
      pointerType(kgen::PointerType::get(elaborator.params.context, 0)),
      location(instance.op->getLoc()) {}

LogicalResult BodyBuilder::build() {
  CrashContext context(location);
  if (mlir::ArrayAttr scope = elaborator.debug.functionScope(instance.subject, location))
    instance.op.get()->setLoc(location = kgen::inScope(location, scope));
  ArrayRef<mlir::Type> inputs = instance.op->getFunctionType().getInputs();
  mlir::Block *body = builder.createBlock(&instance.op->getBody(), {}, inputs,
                                          SmallVector<Location>(inputs.size(), location));
  const Convention &convention = instance.convention;
  Call call;
  call.result = convention.result ? convention.result->lowered : mlir::Type();
  unsigned position = 0;
  for (const Convention::Operand &operand : convention.operands)
    call.add(operand.passing, operand.isOmitted() ? Value(create<kgen::UndefOp>(operand.carrier))
                                                  : body->getArgument(position++));
  receiveCaptures();

  FailureOr<Value> result = Value();
  if (instance.kind == Instance::Kind::Fieldwise) {
    if (failed(emitFieldwise(instance.operation, *convention.operands.front().type,
                             call.arguments.front().value, call.resultSlot)))
      return failure();
  } else if (instance.kind == Instance::Kind::Thunk || instance.kind == Instance::Kind::Entry) {
    result = emitCall(instance.subject, call);
  } else {
    Specialization &own = *elaborator.instances.specialize(instance.subject);
    bool hasSameSlots = own.convention.operands.size() == convention.operands.size();
    result = emitInlined(own, call, /*returnsForReal=*/hasSameSlots);
  }
  if (succeeded(result) && exit.kind == Exit::None)
    emitReturn(*result);
  return result;
}

void BodyBuilder::emitReturn(Value value) {
  bool hasResult = instance.op->getFunctionType().getNumResults() != 0;
  create<hlcf::ReturnOp>(hasResult ? mlir::ValueRange(value) : mlir::ValueRange());
  exit = {Exit::Terminated};
}

//===-- Values ------------------------------------------------------------===//

LogicalResult BodyBuilder::define(mlir::ValueRange sources, mlir::ValueRange values) {
  for (auto [source, value] : llvm::zip(sources, values)) {
    ConcreteType *type = frame->scope->typeOf(source.getType());
    if (!type)
      return failure();
    define(source, value, type);
  }
  return success();
}

FailureOr<SmallVector<mlir::Type, 2>> BodyBuilder::resultTypes(Operation *op) {
  SmallVector<mlir::Type, 2> types;
  for (mlir::Type source : op->getResultTypes()) {
    ConcreteType *type = frame->scope->typeOf(source);
    if (!type)
      return failure();
    types.push_back(type->lowered);
  }
  return types;
}

SmallVector<mlir::Value, 4> BodyBuilder::valuesOf(mlir::ValueRange sources) {
  return llvm::map_to_vector<4>(sources, [&](Value source) { return valueOf(source); });
}

Location BodyBuilder::emittedLocation(Location source) {
  if (frame->caller && frame->callee.inlineLevel == kgen::InlineLevel::NoDebug)
    return frame->emittedCall;
  source = frame->debugScopes.locate(source);
  return frame->caller ? mlir::CallSiteLoc::get(source, frame->emittedCall) : source;
}

void BodyBuilder::emitVariableMark(Operation *op) {
  if (elaborator.options.debugLevel != DebugLevel::Full || !frame->debugScopes.function)
    return;
  kgen::DebugVariable variable = kgen::DebugVariable::of(op);
  auto [value, type] = lookUp(op->getOperand(0));
  if (variable.isAddress)
    type = elaborator.types.pointee(*type);
  if (!type || type->size == 0)
    return;
  Location declared = frame->debugScopes.declare(op->getLoc(), variable);
  if (frame->caller)
    declared = mlir::CallSiteLoc::get(declared, frame->emittedCall);
  elaborator.debug.addVariable(variable.mark(builder, declared, value), *type);
}

//===-- Sequences and regions ---------------------------------------------===//

LogicalResult BodyBuilder::emitOperations(mlir::Block &block) {
  mlir::LocationAttr source, emitted;
  for (Operation &op : block) {
    if (mlir::LocationAttr(op.getLoc()) != source) {
      source = op.getLoc();
      emitted = emittedLocation(source);
    }
    trace.location = source;
    location = emitted;
    ++operationsCopied;
    if (auto allocation = dyn_cast<pop::StackAllocationOp>(op);
        allocation && allocation.getEscapes())
      requireCallers(UINT64_MAX);
    if (failed(trace.charge(bytesPerOperation)) || failed(emitOperation(&op)))
      return failure();
    if (exit.kind != Exit::None)
      return success();
  }
  return trace.error() << "a region of a generator has no terminator";
}

LogicalResult BodyBuilder::emitOperation(Operation *op) {
  if (!op->getNextNode())
    return emitExit(op);
  return llvm::TypeSwitch<Operation *, LogicalResult>(op)
      .Case<kgen::ParamCallOp, hlcf::IfOp, hlcf::BlockOp, hlcf::LoopOp, kgen::ParamIfOp,
            kgen::ParamForOp, kgen::ParamAssertOp, kgen::CallIndirectOp>(
          [&](auto typed) { return emit(typed); })
      .Case<kgen::CopyOp, kgen::MoveOp, kgen::DestroyOp>(
          [&](auto) { return emitLifecycleOperation(op); })
      .Default([&](Operation *) { return emitPlain(op); });
}

LogicalResult BodyBuilder::emitExit(Operation *op) {
  SmallVector<Value, 2> values(valuesOf(op->getOperands()));
  if (isa<hlcf::YieldOp>(op)) {
    exit = {Exit::Yield, 0, std::move(values)};
  } else if (isa<hlcf::UnreachableOp>(op)) {
    create<hlcf::UnreachableOp>();
    exit = {Exit::Terminated};
  } else if (isa<hlcf::ReturnOp>(op)) {
    if (frame->returnsForReal)
      emitReturn(values.empty() ? Value() : values.front());
    else
      exit = {Exit::Jump, frame->firstTarget, std::move(values)};
  } else if (isa<hlcf::BreakOp, hlcf::ContinueOp>(op)) {
    auto repeat = dyn_cast<hlcf::ContinueOp>(op);
    int64_t label = repeat ? repeat.getLabel() : cast<hlcf::BreakOp>(op).getLabel();
    size_t target = targets.size() - 1;
    while (targets[target].sourceLabel != label)
      --target;
    if (repeat)
      create<hlcf::ContinueOp>(targets[target].label, values);
    exit = {repeat ? Exit::Terminated : Exit::Jump, target, std::move(values)};
  } else {
    return trace.error() << "'" << op->getName() << "' cannot end a region of a generator";
  }
  return success();
}

void BodyBuilder::terminate() {
  if (exit.kind == Exit::Yield) {
    create<hlcf::YieldOp>(exit.values);
  } else if (exit.kind == Exit::Jump) {
    targets[exit.target].isUsed = true;
    create<hlcf::BreakOp>(targets[exit.target].label, exit.values);
  }
  exit = {};
}

/// `region` must have its block, with the arguments that `source` has.
LogicalResult BodyBuilder::emitRegion(mlir::Region &source, mlir::Region &region) {
  mlir::OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToEnd(&region.front());
  if (failed(define(source.getArguments(), region.getArguments())) ||
      failed(emitOperations(source.front())))
    return failure();
  terminate();
  return success();
}

/// Leaves a pending yield of the results, unless control goes elsewhere.
LogicalResult BodyBuilder::emitLabelled(std::optional<int64_t> sourceLabel, mlir::TypeRange types,
                                        function_ref<LogicalResult()> emitBody) {
  mlir::Block *block = builder.getInsertionBlock();
  Operation *before = block->empty() ? nullptr : &block->back();
  Location start = location;
  targets.push_back({sourceLabel, nextLabel++});
  if (failed(emitBody()))
    return failure();
  Target target = targets.pop_back_val();
  if (exit.kind == Exit::Jump && exit.target == targets.size())
    exit.kind = Exit::Yield;
  if (!target.isUsed)
    return success();

  terminate();
  auto *body = new mlir::Block;
  body->getOperations().splice(body->end(), block->getOperations(),
                               before ? std::next(before->getIterator()) : block->begin(),
                               block->end());
  auto wrapper = hlcf::BlockOp::create(builder, start, types, target.label);
  wrapper.getBody().push_back(body);
  exit = {Exit::Yield, 0, SmallVector<Value, 2>(wrapper.getResults())};
  return success();
}

/// Makes the values of a pending yield the results of `op`, whose region was emitted in line.
LogicalResult BodyBuilder::takeYielded(Operation *op) {
  if (exit.kind != Exit::Yield)
    return success();
  return define(op->getResults(), std::exchange(exit, {}).values);
}

//===-- Run-time control flow ---------------------------------------------===//

LogicalResult BodyBuilder::emit(hlcf::IfOp op) {
  Value condition = valueOf(op.getCondition());
  // The handler of a `never` error need not even be valid for that type.
  if (neverRaised.contains(condition))
    return failed(emitOperations(op.getElseRegion().front())) ? failure() : takeYielded(op);
  auto flag = dyn_cast<kgen::SimdType>(condition.getType());
  if (!flag || flag.getShape() != kgen::SimdShape{kgen::DType::Bool, 1})
    return trace.error() << "a condition must be a single bool, not a value of type "
                         << trace.describe(lookUp(op.getCondition()).type->source);
  FailureOr<SmallVector<mlir::Type, 2>> types = resultTypes(op);
  if (failed(types))
    return failure();
  auto branch = create<hlcf::IfOp>(*types, condition);
  for (auto [source, region] : llvm::zip(op->getRegions(), branch->getRegions())) {
    region.emplaceBlock();
    if (failed(emitRegion(source, region)))
      return failure();
  }
  return define(op.getResults(), branch.getResults());
}

LogicalResult BodyBuilder::emit(hlcf::BlockOp op) {
  FailureOr<SmallVector<mlir::Type, 2>> types = resultTypes(op);
  if (failed(types) || failed(emitLabelled(op.getLabel(), *types,
                                           [&] { return emitOperations(op.getBody().front()); })))
    return failure();
  return takeYielded(op);
}

LogicalResult BodyBuilder::emit(hlcf::LoopOp op) {
  FailureOr<SmallVector<mlir::Type, 2>> types = resultTypes(op);
  if (failed(types))
    return failure();
  targets.push_back({op.getLabel(), nextLabel++});
  auto loop = create<hlcf::LoopOp>(*types, targets.back().label, valuesOf(op.getInitial()));
  mlir::Block &body = loop.getBody().emplaceBlock();
  for (Value initial : loop.getInitial())
    body.addArgument(initial.getType(), location);
  if (failed(emitRegion(op.getBody(), loop.getBody())))
    return failure();
  targets.pop_back();
  return define(op.getResults(), loop.getResults());
}

//===-- Compile-time control flow -----------------------------------------===//

LogicalResult BodyBuilder::emit(kgen::ParamIfOp op) {
  FailureOr<int64_t> holds =
      elaborator.evaluator.integer(frame->scope->substitute(op.getCondition()));
  if (failed(holds) || failed(emitOperations(op->getRegion(*holds ? 0 : 1).front())))
    return failure();
  return takeYielded(op);
}

LogicalResult BodyBuilder::emit(kgen::ParamForOp op) {
  Param elements = frame->scope->evaluate(op.getElements());
  if (!elements)
    return failure();
  if (!elements.is(ParamKind::List))
    return trace.error() << "'comptime for' cannot iterate over " << trace.describe(elements);
  SmallVector<Value, 2> carried(valuesOf(op.getInitial()));
  for (Param element : elements.operands()) {
    Scope round(elaborator, frame->scope);
    round.bind(op.getVariable(), element);
    llvm::SaveAndRestore inRound(frame->scope, &round);
    if (failed(define(op.getBody().getArguments(), carried)) ||
        failed(emitOperations(op.getBody().front())))
      return failure();
    if (exit.kind != Exit::Yield)
      return success();
    carried = std::exchange(exit, {}).values;
  }
  return define(op.getResults(), carried);
}

LogicalResult BodyBuilder::emit(kgen::ParamAssertOp op) {
  Evaluator &evaluator = elaborator.evaluator;
  FailureOr<int64_t> holds = evaluator.integer(frame->scope->substitute(op.getCondition()));
  if (failed(holds) || *holds)
    return holds;
  FailureOr<std::string> message = evaluator.text(frame->scope->substitute(op.getMessage()));
  if (failed(message))
    return failure();
  return trace.error() << "comptime assert failed" << (message->empty() ? "" : ": ") << *message;
}

} // namespace fervor::elaborate
