// Calls: inlining, and bridging the convention that the caller saw to the one the callee has.
#include "compiler/elaborate/BodyBuilder.h"

#include "support/CrashContext.h"
#include "llvm/Support/SaveAndRestore.h"

namespace fervor::elaborate {

using kgen::Lifecycle;
using kgen::Passing;
using mlir::Value;

void BodyBuilder::Call::add(Passing passing, Value value) {
  if (passing == Passing::ErrorSlot)
    errorSlot = value;
  else if (passing == Passing::ResultSlot)
    resultSlot = value;
  else
    arguments.push_back({passing, value});
}

FailureOr<BodyBuilder::Call> BodyBuilder::readCall(Operation *op, ArrayRef<int8_t> passing,
                                                   mlir::ValueRange arguments) {
  if (passing.size() != arguments.size())
    return trace.error() << "a call needs one 'passing' for each argument";
  Call call;
  for (auto [code, argument] : llvm::zip(passing, arguments))
    call.add(static_cast<Passing>(code), valueOf(argument));
  if (op->getNumResults() && !call.errorSlot) {
    ConcreteType *type = frame->scope->typeOf(op->getResult(0).getType());
    if (!type)
      return failure();
    call.result = type->lowered;
  }
  return call;
}

LogicalResult BodyBuilder::defineCallResult(Operation *op, FailureOr<Value> result) {
  if (failed(result) || exit.kind != Exit::None || op->getNumResults() == 0)
    return result;
  return define(op->getResults(), *result);
}

LogicalResult BodyBuilder::emit(kgen::ParamCallOp op) {
  FailureOr<Call> call = readCall(op, op.getPassing(), op.getArguments());
  if (failed(call))
    return failure();
  return defineCallResult(op, emitCall(frame->scope->substitute(op.getCallee()), *call));
}

LogicalResult BodyBuilder::emit(kgen::CallIndirectOp op) {
  FailureOr<Call> call = readCall(op, op.getPassing(), op.getArguments());
  if (failed(call))
    return failure();
  auto [pointer, type] = lookUp(op.getCallee());
  return defineCallResult(op, emitIndirectCall(pointer, type->innermost().source, *call));
}

//===-- Callees -----------------------------------------------------------===//

FailureOr<Value> BodyBuilder::emitCall(Param function, Call &call) {
  if (!(function = elaborator.evaluator.function(function)))
    return failure();
  if (auto receiver = static_cast<kgen::Receiver>(function.tag());
      receiver != kgen::Receiver::Passed) {
    if (call.arguments.empty())
      return trace.error() << "a call of a closure has no receiver";
    Argument first = call.arguments.front();
    call.arguments.erase(call.arguments.begin());
    if (receiver == kgen::Receiver::Called)
      return emitIndirectCall(first.passing == Passing::Value ? first.value
                                                              : load(pointerType, first.value),
                              function.operand(0), call);
  }

  Specialization *callee = elaborator.instances.specialize(function);
  if (!callee)
    return failure();
  bool inlines = callee->inlineLevel == kgen::InlineLevel::Always ||
                 callee->inlineLevel == kgen::InlineLevel::NoDebug;
  // Nested always-inline functions can grow a program exponentially.
  inlines &= !callee->isLarge || callee->needsCaller;
  for (Frame *outer = frame; outer && inlines; outer = outer->caller)
    inlines = &outer->callee != callee;
  if (!inlines) {
    Instance *target = elaborator.instances.of(*callee);
    return target ? emitCall(*target, call) : FailureOr<Value>();
  }
  Trace::Saved saved(trace);
  const Site *site = trace.extend(callee->function);
  if (!site)
    return failure();
  trace.site = site;
  constexpr uint64_t maxOperationsToCopyAgain = 2000;
  uint64_t before = operationsCopied;
  FailureOr<Value> result = emitInlined(*callee, call, /*returnsForReal=*/false);
  callee->isLarge = operationsCopied - before > maxOperationsToCopyAgain;
  return result;
}

void BodyBuilder::requireCallers(uint64_t count) {
  for (Frame *inlined = frame; inlined && count > 0; inlined = inlined->caller, --count)
    inlined->callee.needsCaller = true;
}

static SmallVector<Value, 8> withoutOmitted(const Convention &convention,
                                            ArrayRef<Value> operands) {
  SmallVector<Value, 8> kept;
  for (auto [operand, value] : llvm::zip(convention.operands, operands))
    if (!operand.isOmitted())
      kept.push_back(value);
  return kept;
}

FailureOr<Value> BodyBuilder::emitCall(Instance &callee, Call &call) {
  instance.references.push_back(callee.name());
  return bridge(call, callee.convention, [&](ArrayRef<Value> operands) -> FailureOr<Value> {
    SmallVector<Value, 8> arguments = withoutOmitted(callee.convention, operands);
    for (Param capture : callee.captures)
      if (!arguments.emplace_back(captured(capture)))
        return failure();
    return Value(create<kgen::CallOp>(callee.convention.concreteResult(builder.getContext()),
                                      mlir::FlatSymbolRefAttr::get(callee.name()), arguments)
                     .getResult());
  });
}

FailureOr<Value> BodyBuilder::emitIndirectCall(Value pointer, Param functionType, Call &call) {
  FailureOr<Convention> convention = elaborator.instances.conventionOfPointer(functionType);
  if (failed(convention))
    return failure();
  return bridge(call, *convention, [&](ArrayRef<Value> operands) -> FailureOr<Value> {
    return Value(
        create<kgen::CallIndirectOp>(convention->concreteResult(builder.getContext()), pointer,
                                     builder.getDenseI8ArrayAttr(convention->concretePassing()),
                                     convention->isCAbi ? builder.getUnitAttr() : nullptr,
                                     withoutOmitted(*convention, operands))
            .getResult());
  });
}

FailureOr<Value> BodyBuilder::emitInlined(Specialization &callee, Call &call, bool returnsForReal) {
  const Convention &convention = callee.convention;
  return bridge(call, convention, [&](ArrayRef<Value> operands) -> FailureOr<Value> {
    CrashContext context(callee.generator.getLoc());
    Frame inner{callee,   frame,          &callee.scope, trace.location,
                location, targets.size(), returnsForReal};
    if (!frame || callee.inlineLevel != kgen::InlineLevel::NoDebug)
      inner.debugScopes.function =
          elaborator.debug.functionScope(callee.function, callee.generator.getLoc());
    llvm::SaveAndRestore inCallee(frame, &inner);
    llvm::SaveAndRestore sameLocation(location);
    mlir::Block &body = callee.generator.getBody().front();
    mlir::Type result = convention.result ? convention.result->lowered
                                          : convention.concreteResult(builder.getContext());
    if (failed(define(body.getArguments(), operands)) ||
        failed(emitLabelled(std::nullopt, result ? mlir::TypeRange(result) : mlir::TypeRange(),
                            [&] { return emitOperations(body); })))
      return failure();
    if (exit.kind != Exit::Yield)
      return Value();
    Exit done = std::exchange(exit, {});
    return done.values.empty() ? Value() : done.values.front();
  });
}

//===-- Bridging ----------------------------------------------------------===//

FailureOr<Value> BodyBuilder::adapt(Argument argument, const Convention::Operand &operand) {
  ConcreteType &type = *operand.type;
  mlir::Type expected = argument.passing == Passing::Value ? type.lowered : operand.carrier;
  if (argument.passing != Passing::Value && operand.passing == Passing::Value)
    return load(type.lowered, argument.value);
  if (argument.value.getType() != expected)
    return trace.error() << "an argument does not have the type " << trace.describe(type.source)
                         << " that the callee expects";

  if (argument.passing == Passing::Value && operand.passing != Passing::Value) {
    Value temporary = allocate(type);
    store(argument.value, temporary);
    return temporary;
  }
  if (isLent(argument.passing) && isGiven(operand.passing)) {
    Value temporary = allocate(type);
    if (failed(emitLifecycle(Lifecycle::Copy, type, argument.value, temporary)))
      return failure();
    return temporary;
  }
  return argument.value;
}

FailureOr<Value> BodyBuilder::bridge(Call &call, const Convention &convention, Invoker invoke) {
  if (call.arguments.size() != convention.argumentCount())
    return trace.error() << "a call has " << call.arguments.size()
                         << " arguments, but its callee takes " << convention.argumentCount();
  SmallVector<Value, 8> operands;
  Value resultSlot;
  for (auto [position, operand] : llvm::enumerate(convention.operands)) {
    if (operand.passing == Passing::ResultSlot) {
      operands.push_back(resultSlot = call.resultSlot ? call.resultSlot : allocate(*operand.type));
    } else if (operand.passing == Passing::ErrorSlot) {
      if (!call.errorSlot && !operand.type->source.isNever())
        return trace.error() << "a function that raises " << trace.describe(operand.type->source)
                             << " is called where no error can be handled";
      operands.push_back(call.errorSlot ? call.errorSlot : create<kgen::UndefOp>(operand.carrier));
    } else {
      FailureOr<Value> adapted = adapt(call.arguments[position], operand);
      if (failed(adapted))
        return failure();
      operands.push_back(*adapted);
    }
  }

  FailureOr<Value> returned = invoke(operands);
  if (failed(returned) || exit.kind != Exit::None)
    return returned;
  FailureOr<Value> result = deliver(call, convention, *returned, resultSlot);
  for (auto [argument, operand] : llvm::zip(call.arguments, convention.operands))
    if (succeeded(result) && isGiven(argument.passing) && isLent(operand.passing) &&
        failed(emitLifecycle(Lifecycle::Destroy, *operand.type, argument.value)))
      return failure();
  return result;
}

/// Puts the result where the caller wants it, and gives the caller's flag or direct result.
FailureOr<Value> BodyBuilder::deliver(Call &call, const Convention &convention, Value returned,
                                      Value slot) {
  Value value = convention.result ? returned : Value();
  if (value && call.resultSlot)
    store(value, call.resultSlot);
  if (call.errorSlot) {
    const Convention::Operand *error = convention.slot(Passing::ErrorSlot);
    if (error && !error->type->source.isNever())
      return returned;
    Value flag = constant(kgen::DType::Bool, 0);
    neverRaised.insert(flag);
    return flag;
  }
  if (!call.result)
    return Value();
  if (slot)
    value = load(convention.slot(Passing::ResultSlot)->type->lowered, slot);
  if (value && value.getType() == call.result)
    return value;
  // The callee gives an empty value, or never returns.
  if (!value || value.getDefiningOp<kgen::UndefOp>())
    return Value(create<kgen::UndefOp>(call.result));
  return trace.error() << "the callee's result does not have the type that the call expects";
}

} // namespace fervor::elaborate
