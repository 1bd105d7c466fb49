// Builds the body of one instance, by copying generators with their bindings applied.
#pragma once

#include "compiler/dialects/hlcf/HLCF.h"
#include "compiler/dialects/pop/POP.h"
#include "compiler/elaborate/Elaborator.h"

namespace fervor::elaborate {

/// Each null result, or failure, has been reported.
class BodyBuilder {
public:
  BodyBuilder(Elaborator &elaborator, Instance &instance);

  LogicalResult build();

private:
  using Value = mlir::Value;
  using Operation = mlir::Operation;
  using Param = kgen::Param;

  struct Typed {
    Value value;
    ConcreteType *type;
  };

  using ValueMap = llvm::SmallDenseMap<Value, Typed, 16>;

  /// A generator that is being copied: the instance's own, or one that is inlined.
  struct Frame {
    Specialization &callee;
    Frame *caller;
    Scope *scope;
    /// The call in the caller's source, and the location that it was given.
    Location sourceCall, emittedCall;
    /// Its first entry in `targets`: what `hlcf.return` jumps to, unless it returns for real.
    size_t firstTarget;
    bool returnsForReal;
    ValueMap values = ValueMap();
    SmallVector<std::pair<StringAttr, Value>, 0> captures;
    DebugScopes debugScopes;
  };

  /// A labelled operation around the current position.
  struct Target {
    std::optional<int64_t> sourceLabel;
    int64_t label;
    bool isUsed = false;
  };

  /// How the operations that were emitted last have ended. A yield or a jump stays pending until
  /// the region is known that it ends, so that a block which nothing jumps out of is never made.
  struct Exit {
    enum Kind : uint8_t { None, Yield, Jump, Terminated };
    Kind kind = None;
    size_t target = 0;
    SmallVector<Value, 2> values;
  };

  struct Argument {
    kgen::Passing passing;
    Value value;
  };

  /// A call as its caller sees it.
  struct Call {
    SmallVector<Argument, 6> arguments;
    Value errorSlot, resultSlot;
    /// The type of the direct result, the flag aside.
    mlir::Type result;

    void add(kgen::Passing passing, Value value);
  };

  /// Emits a callee, given operands in its convention. Gives its flag or its direct result.
  using Invoker = function_ref<FailureOr<Value>(ArrayRef<Value>)>;

  // Control flow: BodyBuilder.cpp
  LogicalResult emitOperations(mlir::Block &block);
  LogicalResult emitOperation(Operation *op);
  LogicalResult emitRegion(mlir::Region &source, mlir::Region &region);
  LogicalResult emitLabelled(std::optional<int64_t> sourceLabel, mlir::TypeRange types,
                             function_ref<LogicalResult()> emitBody);
  LogicalResult emit(hlcf::IfOp op);
  LogicalResult emit(hlcf::BlockOp op);
  LogicalResult emit(hlcf::LoopOp op);
  LogicalResult emit(kgen::ParamIfOp op);
  LogicalResult emit(kgen::ParamForOp op);
  LogicalResult emit(kgen::ParamAssertOp op);
  LogicalResult emitExit(Operation *op);
  LogicalResult takeYielded(Operation *op);
  void terminate();
  void emitReturn(Value value);
  LogicalResult define(mlir::ValueRange sources, mlir::ValueRange values);
  FailureOr<SmallVector<mlir::Type, 2>> resultTypes(Operation *op);
  SmallVector<Value, 4> valuesOf(mlir::ValueRange sources);
  Typed lookUp(Value source) const { return frame->values.lookup(source); }
  Value valueOf(Value source) const { return lookUp(source).value; }
  void define(Value source, Value value, ConcreteType *type) {
    frame->values[source] = {value, type};
  }
  Location emittedLocation(Location source);

  // Calls: EmitCall.cpp
  LogicalResult emit(kgen::ParamCallOp op);
  LogicalResult emit(kgen::CallIndirectOp op);
  FailureOr<Call> readCall(Operation *op, ArrayRef<int8_t> passing, mlir::ValueRange arguments);
  LogicalResult defineCallResult(Operation *op, FailureOr<Value> result);
  FailureOr<Value> emitCall(Param function, Call &call);
  FailureOr<Value> emitCall(Instance &callee, Call &call);
  FailureOr<Value> emitIndirectCall(Value pointer, Param functionType, Call &call);
  FailureOr<Value> emitInlined(Specialization &callee, Call &call, bool returnsForReal);
  /// Keeps the innermost `count` generators inlined at every use.
  void requireCallers(uint64_t count);
  uint64_t operationsCopied = 0;
  FailureOr<Value> bridge(Call &call, const Convention &convention, Invoker invoke);
  FailureOr<Value> adapt(Argument argument, const Convention::Operand &operand);
  FailureOr<Value> deliver(Call &call, const Convention &convention, Value returned, Value slot);

  // What legacy closures capture: EmitCaptures.cpp
  Value captured(Param capture);
  Specialization *specializationOf(Param function);
  Value emitCaptures(kgen::CapturesOp op);
  Value emitEntryPoint(kgen::EntryPointOp op, ConcreteType &type);
  void receiveCaptures();

  // Copies, moves and destructors: EmitLifecycle.cpp
  LogicalResult emitLifecycleOperation(Operation *op);
  LogicalResult emitLifecycle(kgen::Lifecycle operation, ConcreteType &type, Value source,
                              Value destination = {});
  LogicalResult emitFieldwise(kgen::Lifecycle operation, ConcreteType &type, Value source,
                              Value destination);
  void copyBits(ConcreteType &type, Value source, Value destination);

  // Constants: EmitConstant.cpp
  Value materialize(Param value, ConcreteType &type);
  LogicalResult materializeInto(Param value, ConcreteType &type, Value address);
  LogicalResult emitImage(const interpret::Image &image, Value address);
  Value emitGlobalConstant(kgen::GlobalConstantOp op, ConcreteType &pointer);
  Value emitGlobalVariable(kgen::GlobalVariableOp op, ConcreteType &pointer);
  Value emitSourceLocation(kgen::SourceLocationOp op);

  // Every other operation: EmitValue.cpp
  LogicalResult emitPlain(Operation *op);
  void emitVariableMark(Operation *op);
  Value emitValue(Operation *op, ConcreteType &type);
  Value emitRebind(kgen::RebindOp op, ConcreteType &type);
  Value emitStructCreate(kgen::StructCreateOp op, ConcreteType &type);
  Value emitStructExtract(kgen::StructExtractOp op);
  Value emitStructAddress(kgen::StructAddressOp op);
  LogicalResult checkField(ConcreteType &container, int64_t index);
  FailureOr<Operation *> emitPopOperation(Operation *op, ConcreteType *type);
  LogicalResult expandPack(Param pack, SmallVectorImpl<Value> &operands);
  FailureOr<mlir::Attribute> plainAttribute(StringRef name, mlir::Attribute attribute);
  LogicalResult checkOperandTypes(Operation *op);

  // Small pieces of IR: EmitValue.cpp
  template <typename Op, typename... Arguments>
  Op create(Arguments &&...arguments) {
    return Op::create(builder, location, std::forward<Arguments>(arguments)...);
  }
  Value constant(kgen::DType dtype, uint64_t bits);
  Value index(uint64_t value) { return constant(kgen::DType::Index, value); }
  Value addressOf(StringAttr symbol);
  Value allocate(ConcreteType &type, bool escapes = false);
  Value load(mlir::Type type, Value address);
  void store(Value value, Value address);
  Value offset(Value base, Value count, mlir::Type element);
  Value byteOffset(Value base, uint64_t bytes);
  Value fieldAddress(ConcreteType &container, Value base, uint64_t index);

  Elaborator &elaborator;
  Trace &trace;
  Instance &instance;
  mlir::OpBuilder builder;
  mlir::Type pointerType;
  /// What new operations are given.
  Location location;
  Frame *frame = nullptr;
  /// The captures that the instance's caller supplies.
  SmallVector<std::pair<StringAttr, Value>, 0> receivedCaptures;
  SmallVector<Target> targets;
  int64_t nextLabel = 0;
  Exit exit;
  /// The flags of calls that have turned out unable to raise.
  DenseSet<Value> neverRaised;
};

} // namespace fervor::elaborate
