#include "compiler/codegen/LowerFunction.h"

#include "compiler/dialects/hlcf/HLCF.h"
#include "compiler/dialects/kgen/Layout.h"
#include "compiler/dialects/pop/Atomics.h"
#include "support/CrashContext.h"
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/Support/SaveAndRestore.h"

namespace fervor::codegen {
namespace {

using kgen::alignOf;
using kgen::sizeOf;
using mlir::Block;
using mlir::Operation;

/// An aggregate above this size is copied as memory, where that is possible.
constexpr uint64_t largestRegisterCopy = 64;

uint64_t integerOr(mlir::Attribute attribute, uint64_t fallback) {
  return attribute ? cast<mlir::IntegerAttr>(attribute).getInt() : fallback;
}

uint64_t accessAlignment(mlir::Attribute stated, Type type) {
  uint64_t alignment = integerOr(stated, 0);
  return alignment > 0 ? alignment : alignOf(type);
}

/// The load that `store` only copies, if the value is large and nothing is written between them.
pop::LoadOp copiedLoad(pop::StoreOp store) {
  auto load = store.getValue().getDefiningOp<pop::LoadOp>();
  if (!load || !load->hasOneUse() || load->getBlock() != store->getBlock() ||
      isa<kgen::SimdType>(load.getType()) || sizeOf(load.getType()) <= largestRegisterCopy)
    return {};
  for (Operation *op = load->getNextNode(); op != store; op = op->getNextNode())
    if (!isa<pop::StackAllocationOp, pop::LoadOp>(op) &&
        (op->getNumRegions() > 0 || !mlir::isMemoryEffectFree(op)))
      return {};
  return load;
}

class FunctionLowering {
public:
  FunctionLowering(Emitter &emitter, const LoweredSymbols &symbols, const LoweredSymbol &symbol)
      : emitter(emitter), symbols(symbols), symbol(symbol), function(symbol.function) {}

  LogicalResult lower();

private:
  /// Where the exits that name an operation go.
  struct Targets {
    /// Made by the first exit that needs it, so that no block is unreachable.
    Block *after = nullptr;
    Block *header = nullptr;
  };

  struct Edge {
    Block *block = nullptr;
    SmallVector<Value> values;
  };

  template <typename Op, typename... Arguments>
  Op emit(Arguments &&...arguments) {
    return emitter.emit<Op>(std::forward<Arguments>(arguments)...);
  }
  Value get(Value value) const { return values.lookup(value); }
  SmallVector<Value> get(ValueRange range) const {
    return llvm::map_to_vector(range, [&](Value value) { return get(value); });
  }
  Value getIndex(Value value) {
    auto type = cast<kgen::SimdType>(value.getType());
    return emitter.toIndex(get(value), kgen::isSigned(type.getDtype()));
  }
  void bind(ValueRange sources, ValueRange lowered) {
    for (auto [source, value] : llvm::zip_equal(sources, lowered))
      values[source] = value;
  }
  Block *makeBlock(mlir::TypeRange arguments = {});
  void enter(Block *block);

  void lowerBlock(Block &block);
  Block *blockAfter(Operation *op);
  void lowerRegions(Operation *op);
  bool isRaiseFlag(Value condition) const;
  void lowerIf(hlcf::IfOp op);
  void lowerFor(hlcf::ForOp op);
  void lowerExit(Operation *op);
  Edge edgeOf(Operation *exit);

  void declareVariable(Operation *mark);
  Value lowerPlain(Operation *op);
  Value lowerAggregateOrAddress(Operation *op);
  Value lowerEffect(Operation *op);
  Value giveUp(Operation *op);
  Value lowerLoad(pop::LoadOp op);
  void lowerStore(pop::StoreOp op);
  Value lowerCall(kgen::CallOp op);
  Value lowerCallIndirect(kgen::CallIndirectOp op);

  Emitter &emitter;
  const LoweredSymbols &symbols;
  const LoweredSymbol &symbol;
  LLVM::LLVMFuncOp function;
  DenseMap<Value, Value> values;
  DenseMap<Operation *, Targets> targets;
  bool hasFailed = false;
};

LogicalResult FunctionLowering::lower() {
  kgen::FuncOp source = symbol.source;
  CrashContext crashContext(source.getLoc());
  emitter.location =
      emitter.debug.enterFunction(source.getLoc(), emitter.options.optimizationLevel > 0);
  function->setLoc(emitter.location);
  emitter.entryBlock = function.addEntryBlock(emitter);
  emitter.setInsertionPointToEnd(emitter.entryBlock);
  Block &body = source.getBody().front();
  if (symbol.cSignature)
    bind(body.getArguments(), emitter.receiveFromC(*symbol.cSignature));
  else
    bind(body.getArguments(), emitter.entryBlock->getArguments());
  lowerBlock(body);
  return failure(hasFailed);
}

//===-- Control flow ------------------------------------------------------===//

Block *FunctionLowering::makeBlock(mlir::TypeRange arguments) {
  auto *block = new Block;
  for (Type type : arguments)
    block->addArgument(emitter.lower(type), emitter.location);
  return block;
}

void FunctionLowering::enter(Block *block) {
  function.getBody().push_back(block);
  emitter.setInsertionPointToEnd(block);
}

Block *FunctionLowering::blockAfter(Operation *op) {
  Block *&after = targets[op].after;
  if (!after)
    after = makeBlock(op->getResultTypes());
  return after;
}

void FunctionLowering::lowerBlock(Block &block) {
  for (Operation &op : block) {
    emitter.location = emitter.debug.locate(op.getLoc());
    if (kgen::isVariableMark(&op)) {
      declareVariable(&op);
    } else if (op.getNumRegions() > 0) {
      lowerRegions(&op);
      Block *after = targets.lookup(&op).after;
      if (!after)
        return;
      enter(after);
      bind(op.getResults(), after->getArguments());
    } else if (&op == &block.back()) {
      lowerExit(&op);
    } else if (Value result = lowerPlain(&op)) {
      values[op.getResult(0)] = result;
    }
  }
}

void FunctionLowering::lowerRegions(Operation *op) {
  if (auto branch = dyn_cast<hlcf::IfOp>(op))
    return lowerIf(branch);
  if (auto counted = dyn_cast<hlcf::ForOp>(op))
    return lowerFor(counted);
  Block &body = op->getRegion(0).front();
  if (auto loop = dyn_cast<hlcf::LoopOp>(op)) {
    Block *header = targets[op].header = makeBlock(body.getArgumentTypes());
    emit<LLVM::BrOp>(get(loop.getInitial()), header);
    enter(header);
    bind(body.getArguments(), header->getArguments());
  }
  lowerBlock(body);
}

bool FunctionLowering::isRaiseFlag(Value condition) const {
  ArrayRef<int8_t> passing;
  if (auto call = condition.getDefiningOp<kgen::CallOp>()) {
    kgen::FuncOp callee = symbols.at(call.getCalleeAttr().getAttr()).source;
    passing = callee.getPassing().value_or(passing);
  } else if (auto indirect = condition.getDefiningOp<kgen::CallIndirectOp>()) {
    passing = indirect.getPassing();
  }
  return llvm::is_contained(passing, static_cast<int8_t>(kgen::Passing::ErrorSlot));
}

void FunctionLowering::lowerIf(hlcf::IfOp op) {
  // A region that only jumps needs no block of its own.
  std::array<Edge, 2> edges;
  std::array<bool, 2> needsBlock{};
  for (auto [region, edge, isOwn] : llvm::zip(op->getRegions(), edges, needsBlock)) {
    Operation *first = &region.front().front();
    isOwn = !isa<hlcf::YieldOp, hlcf::BreakOp, hlcf::ContinueOp>(first);
    edge = isOwn ? Edge{makeBlock()} : edgeOf(first);
  }
  auto branch = emit<LLVM::CondBrOp>(get(op.getCondition()), edges[0].block, edges[0].values,
                                     edges[1].block, edges[1].values);
  if (isRaiseFlag(op.getCondition()))
    branch.setBranchWeights(ArrayRef<int32_t>{1, 2000});
  for (auto [region, edge, isOwn] : llvm::zip(op->getRegions(), edges, needsBlock)) {
    if (!isOwn)
      continue;
    enter(edge.block);
    lowerBlock(region.front());
  }
}

void FunctionLowering::lowerFor(hlcf::ForOp op) {
  Block &body = op.getBody().front();
  Block *header = targets[op].header = makeBlock(body.getArgumentTypes());
  SmallVector<Value> initial{get(op.getStart())};
  llvm::append_range(initial, get(op.getInitial()));
  emit<LLVM::BrOp>(initial, header);
  enter(header);
  bind(body.getArguments(), header->getArguments());

  using enum LLVM::ICmpPredicate;
  bool isSigned = kgen::isSigned(cast<kgen::SimdType>(op.getStart().getType()).getDtype());
  bool ascends = op.getStepAttr().getInt() > 0;
  Value continues = emit<LLVM::ICmpOp>(ascends ? (isSigned ? slt : ult) : (isSigned ? sgt : ugt),
                                       header->getArgument(0), get(op.getStop()));
  Block *round = makeBlock();
  emit<LLVM::CondBrOp>(continues, round, ValueRange(), blockAfter(op),
                       header->getArguments().drop_front());
  enter(round);
  lowerBlock(body);
}

void FunctionLowering::lowerExit(Operation *op) {
  SmallVector<Value> operands = get(op->getOperands());
  if (isa<hlcf::UnreachableOp>(op)) {
    emit<LLVM::UnreachableOp>();
  } else if (isa<hlcf::ReturnOp>(op) && symbol.cSignature) {
    emitter.returnToC(*symbol.cSignature, operands.empty() ? Value() : operands.front());
  } else if (isa<hlcf::ReturnOp>(op)) {
    emit<LLVM::ReturnOp>(operands);
  } else {
    Edge edge = edgeOf(op);
    emit<LLVM::BrOp>(edge.values, edge.block);
  }
}

FunctionLowering::Edge FunctionLowering::edgeOf(Operation *exit) {
  Operation *target = hlcf::exitTarget(exit);
  SmallVector<Value> operands = get(exit->getOperands());
  if (auto counted = dyn_cast<hlcf::ForOp>(target)) {
    // The counter has not reached its bound, so a single step cannot overflow.
    const APInt step = counted.getStepAttr().getValue();
    bool cannotOverflow =
        step.abs().isOne() &&
        kgen::isSigned(cast<kgen::SimdType>(counted.getStart().getType()).getDtype());
    Value counter = targets[target].header->getArgument(0);
    operands.insert(operands.begin(),
                    emit<LLVM::AddOp>(counter, emitter.constant(counter.getType(), step),
                                      cannotOverflow ? LLVM::IntegerOverflowFlags::nsw
                                                     : LLVM::IntegerOverflowFlags::none));
  } else if (!isa<hlcf::ContinueOp>(exit)) {
    return {blockAfter(target), operands};
  }
  return {targets[target].header, operands};
}

//===-- Values and memory -------------------------------------------------===//

/// What has no slot of its own in the frame gets one, for its value or for its address.
void FunctionLowering::declareVariable(Operation *mark) {
  LLVM::DILocalVariableAttr variable = emitter.debug.variable(mark);
  if (!variable)
    return;
  kgen::DebugVariable source = kgen::DebugVariable::of(mark);
  Value operand = mark->getOperand(0), slot = get(operand);
  auto allocation = operand.getDefiningOp<pop::StackAllocationOp>();
  SmallVector<LLVM::DIExpressionElemAttr, 1> path;
  if (!source.isAddress || !allocation || allocation.getCountAttr() ||
      std::cmp_not_equal(sizeOf(*allocation.getElement()),
                         kgen::DebugType::from(source.type).size)) {
    // Without a line, the store of an argument belongs to the prologue.
    llvm::SaveAndRestore<Location> nowhere(emitter.location, emitter.getUnknownLoc());
    Type type = operand.getType();
    slot = emitter.allocate(sizeOf(type), alignOf(type));
    emitter.store(type, get(operand), slot, alignOf(type));
    if (source.isAddress)
      path.push_back(
          LLVM::DIExpressionElemAttr::get(mark->getContext(), llvm::dwarf::DW_OP_deref, {}));
  }
  emit<LLVM::DbgDeclareOp>(slot, variable, LLVM::DIExpressionAttr::get(mark->getContext(), path));
}

Value FunctionLowering::lowerPlain(Operation *op) {
  if (auto constant = dyn_cast<pop::ConstantOp>(op))
    return emitter.constant(emitter.lower(constant.getType()), constant.getLanes());
  if (op->hasTrait<pop::SimdOperation>() || isa<pop::ShuffleOp>(op))
    return lowerSimdOperation(emitter, op, get(op->getOperands()));
  if (pop::isAtomic(op))
    return lowerAtomicOperation(emitter, op, get(op->getOperands()));
  if (Value result = lowerAggregateOrAddress(op))
    return result;
  return lowerEffect(op);
}

/// Null for any other operation.
Value FunctionLowering::lowerAggregateOrAddress(Operation *op) {
  if (op->getNumResults() != 1)
    return {};
  Type type = emitter.lower(op->getResult(0).getType());
  return llvm::TypeSwitch<Operation *, Value>(op)
      .Case([&](kgen::UndefOp) { return emit<LLVM::UndefOp>(type); })
      .Case([&](kgen::StructCreateOp create) {
        Value aggregate = emit<LLVM::UndefOp>(type);
        for (auto [index, field] : llvm::enumerate(create.getFields()))
          aggregate = emit<LLVM::InsertValueOp>(aggregate, get(field), ArrayRef<int64_t>(index));
        return aggregate;
      })
      .Case([&](kgen::StructExtractOp extract) {
        return emit<LLVM::ExtractValueOp>(get(extract.getContainer()),
                                          ArrayRef<int64_t>(extract.getIndex()));
      })
      .Case([&](kgen::StructAddressOp field) {
        auto container = cast<kgen::StructType>(*field.getContainer());
        return emitter.offset(get(field.getBase()),
                              kgen::fieldOffset(container, integerOr(field.getIndex(), 0)));
      })
      .Case([&](kgen::AddressOfOp address) {
        return emitter.addressOf(symbols.at(address.getSymbolAttr().getAttr()).name);
      })
      .Case([&](pop::OffsetOp offset) {
        Type stride = LLVM::LLVMArrayType::get(emitter.getI8Type(), sizeOf(*offset.getElement()));
        return emit<LLVM::GEPOp>(type, stride, get(offset.getBase()),
                                 ValueRange{getIndex(offset.getIndex())},
                                 LLVM::GEPNoWrapFlags::inbounds);
      })
      .Case([&](pop::StackAllocationOp allocation) {
        Type element = *allocation.getElement();
        uint64_t alignment =
            std::max(integerOr(allocation.getAlignmentAttr(), 1), alignOf(element));
        Value address =
            emitter.allocate(sizeOf(element) * integerOr(allocation.getCountAttr(), 1), alignment);
        return type == address.getType() ? address : emit<LLVM::AddrSpaceCastOp>(type, address);
      })
      .Case([&](pop::PointerCastOp conversion) {
        Value input = get(conversion.getInput());
        return type == input.getType() ? input : emit<LLVM::AddrSpaceCastOp>(type, input);
      })
      .Case([&](pop::PointerToIndexOp conversion) {
        return emit<LLVM::PtrToIntOp>(type, get(conversion.getInput()));
      })
      .Case([&](pop::IndexToPointerOp conversion) {
        return emit<LLVM::IntToPtrOp>(type, get(conversion.getInput()));
      })
      .Case([&](pop::SelectOp select) {
        return emit<LLVM::SelectOp>(get(select.getCondition()), get(select.getLhs()),
                                    get(select.getRhs()));
      })
      .Case([&](pop::IsComptimeOp) { return emitter.constant(type, APInt::getZero(1)); })
      .Default(Value());
}

Value FunctionLowering::lowerEffect(Operation *op) {
  Value result;
  auto operand = [&](unsigned index) { return get(op->getOperand(index)); };
  auto byteCount = [&] { return getIndex(op->getOperand(2)); };
  llvm::TypeSwitch<Operation *>(op)
      .Case([&](pop::LoadOp load) { result = lowerLoad(load); })
      .Case([&](pop::StoreOp store) { lowerStore(store); })
      .Case([&](kgen::CallOp call) { result = lowerCall(call); })
      .Case([&](kgen::CallIndirectOp call) { result = lowerCallIndirect(call); })
      .Case<pop::ExternalCallOp, pop::IntrinsicOp, pop::InlineAsmOp, pop::AllocOp, pop::FreeOp>(
          [&](auto) {
            FailureOr<Value> lowered = lowerForeignCall(emitter, op, get(op->getOperands()));
            result = succeeded(lowered) ? *lowered : giveUp(op);
          })
      .Case(
          [&](pop::MemcpyOp) { emit<LLVM::MemcpyOp>(operand(0), operand(1), byteCount(), false); })
      .Case([&](pop::MemmoveOp) {
        emit<LLVM::MemmoveOp>(operand(0), operand(1), byteCount(), false);
      })
      .Case(
          [&](pop::MemsetOp) { emit<LLVM::MemsetOp>(operand(0), operand(1), byteCount(), false); })
      .Case([&](pop::TrapOp) { emit<LLVM::Trap>(); })
      .Default([&](Operation *) {
        op->emitOpError("cannot be lowered to LLVM before it is elaborated");
        result = giveUp(op);
      });
  return result;
}

/// Stands in for the result of an operation whose error has been reported.
Value FunctionLowering::giveUp(Operation *op) {
  hasFailed = true;
  if (op->getNumResults() == 0)
    return {};
  return emit<LLVM::UndefOp>(emitter.lower(op->getResult(0).getType()));
}

Value FunctionLowering::lowerLoad(pop::LoadOp op) {
  if (op->hasOneUse())
    if (auto store = dyn_cast<pop::StoreOp>(*op->user_begin()); store && copiedLoad(store) == op)
      return {};
  return emitter.load(op.getType(), get(op.getAddress()),
                      accessAlignment(op.getAlignmentAttr(), op.getType()));
}

void FunctionLowering::lowerStore(pop::StoreOp op) {
  Type type = op.getValue().getType();
  if (pop::LoadOp load = copiedLoad(op))
    emit<LLVM::MemmoveOp>(get(op.getAddress()), get(load.getAddress()),
                          emitter.index(static_cast<int64_t>(sizeOf(type))), false);
  else if (!op.getValue().getDefiningOp<kgen::UndefOp>())
    emitter.store(type, get(op.getValue()), get(op.getAddress()),
                  accessAlignment(op.getAlignmentAttr(), type));
}

//===-- Calls -------------------------------------------------------------===//

Value FunctionLowering::lowerCall(kgen::CallOp op) {
  const LoweredSymbol &callee = symbols.at(op.getCalleeAttr().getAttr());
  if (callee.cSignature)
    return emitter.callC(callee.name, *callee.cSignature, get(op.getArguments()));
  return emit<LLVM::CallOp>(callee.function, get(op.getArguments())).getResult();
}

Value FunctionLowering::lowerCallIndirect(kgen::CallIndirectOp op) {
  if (op.getCAbi()) {
    CSignature signature =
        CSignature::of(emitter.architecture, op.getArguments().getTypes(), op->getResultTypes());
    return emitter.callC(get(op.getCallee()), signature, get(op.getArguments()));
  }
  SmallVector<Value> operands = get(op->getOperands());
  Type result = op.getResult() ? emitter.lower(op.getResult().getType())
                               : LLVM::LLVMVoidType::get(op.getContext());
  auto inputs = llvm::to_vector(ValueRange(operands).drop_front().getTypes());
  return emit<LLVM::CallOp>(LLVM::LLVMFunctionType::get(result, inputs), operands).getResult();
}

} // namespace

LogicalResult lowerFunctionBody(Emitter &emitter, const LoweredSymbols &symbols,
                                const LoweredSymbol &symbol) {
  return FunctionLowering(emitter, symbols, symbol).lower();
}

} // namespace fervor::codegen
