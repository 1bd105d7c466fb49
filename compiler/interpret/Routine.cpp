#include "compiler/interpret/Routine.h"

#include "compiler/dialects/hlcf/HLCF.h"
#include "compiler/dialects/kgen/DebugInfo.h"
#include "compiler/dialects/kgen/Layout.h"
#include "compiler/dialects/pop/POP.h"
#include "llvm/ADT/TypeSwitch.h"

namespace fervor::interpret {
namespace {

using kgen::DType;
using kgen::SimdShape;
using kgen::sizeOf;
using mlir::Operation;
using mlir::Value;
using mlir::ValueRange;
using enum Instruction::Code;

constexpr SimdShape indexShape{DType::Index, 1}, boolShape{DType::Bool, 1};

SimdShape shapeOf(Value value) { return cast<kgen::SimdType>(value.getType()).getShape(); }

uint64_t integerOr(mlir::Attribute attribute, uint64_t fallback) {
  auto integer = dyn_cast_or_null<mlir::IntegerAttr>(attribute);
  return integer ? integer.getInt() : fallback;
}

uint64_t offsetIn(mlir::Type container, uint64_t index) {
  if (auto array = dyn_cast<kgen::ArrayType>(container))
    return index * sizeOf(array.getElement());
  return fieldOffset(cast<kgen::StructType>(container), index);
}

/// Weighs an operation by its time, so that the limit on steps also limits that.
unsigned costOf(Operation *op, ArrayRef<SimdShape> operands, SimdShape result) {
  SimdShape input = operands.front();
  bool isNative = byteWidth(input.dtype) <= 8 && input.dtype != DType::Float16 &&
                  input.dtype != DType::BFloat16 &&
                  isa<pop::AddOp, pop::SubOp, pop::MulOp, pop::DivOp, pop::AndOp, pop::OrOp,
                      pop::XorOp, pop::ShlOp, pop::ShrOp, pop::EqOp, pop::NeOp, pop::LtOp,
                      pop::LeOp, hlcf::ForOp, hlcf::YieldOp>(op);
  bool isWide = isFloat(input.dtype) || byteWidth(input.dtype) > 8;
  return std::max(input.length, result.length) * (isNative ? 1 : isWide ? 20 : 3);
}

class Compiler {
public:
  explicit Compiler(Routine &routine) : routine(routine) {}

  LogicalResult run() {
    mlir::Block &body = routine.function.getBody().front();
    for (Value argument : body.getArguments())
      routine.arguments.push_back(slotOf(argument));
    compileBlock(body);
    return success(isValid);
  }

private:
  /// The start of an enclosing operation's body, and the jumps to its end.
  struct Label {
    size_t start = 0;
    SmallVector<size_t, 2> exits;
  };

  Register reserve(uint64_t size) {
    uint64_t start = routine.frameSize;
    routine.frameSize = llvm::SaturatingAdd(start, llvm::alignTo(size, sizeof(uint64_t)));
    return start;
  }

  Register at(Value value) {
    auto [entry, isNew] = registers.try_emplace(value);
    if (isNew)
      entry->second = reserve(sizeOf(value.getType()));
    return entry->second;
  }

  void alias(Value value, Register existing) { registers[value] = existing; }
  Slot slotOf(Value value) { return {at(value), static_cast<uint32_t>(sizeOf(value.getType()))}; }
  size_t here() const { return routine.instructions.size(); }

  size_t emit(Instruction::Code code, Register result, uint64_t n, Register a = 0, Register b = 0,
              Register c = 0) {
    routine.instructions.push_back({code, result, a, b, c, n});
    routine.sources.push_back(current);
    return here() - 1;
  }

  void emitConstant(Register result, StringRef bytes) {
    emit(Constant, result, bytes.size(), routine.constants.size());
    routine.constants += bytes;
  }

  void emitSimd(StringRef name, Register result, SimdShape resultShape, ArrayRef<SimdShape> shapes,
                ArrayRef<Register> operands) {
    routine.simdForms.push_back({*pop::opcodeOf(name), SmallVector<SimdShape, 3>(shapes),
                                 resultShape, costOf(current, shapes, resultShape)});
    emit(Simd, result, routine.simdForms.size() - 1, operands.front(),
         operands[operands.size() / 2], operands.back());
  }

  /// An integer of any width, as 64 bits.
  Register wordAt(Value value) {
    if (sizeOf(value.getType()) == sizeof(uint64_t))
      return at(value);
    Register word = reserve(sizeof(uint64_t));
    emitSimd("pop.cast", word, indexShape, shapeOf(value), at(value));
    return word;
  }

  void assign(ValueRange destinations, ValueRange sources) {
    // The values of a loop may trade places, so all are read before any is written.
    SmallVector<Register> staged;
    for (Value source : sources) {
      staged.push_back(sources.size() == 1 ? at(source) : reserve(sizeOf(source.getType())));
      if (sources.size() > 1)
        emit(Copy, staged.back(), sizeOf(source.getType()), at(source));
    }
    for (auto [destination, source] : llvm::zip(destinations, staged))
      emit(Copy, at(destination), sizeOf(destination.getType()), source);
  }

  void compileBlock(mlir::Block &block) {
    for (Operation &op : block) {
      current = &op;
      compileOperation(&op);
    }
  }

  void compileOperation(Operation *op) {
    if (kgen::isVariableMark(op))
      return;
    if (pop::opcodeOf(op->getName().getStringRef())) {
      emitSimd(op->getName().getStringRef(), at(op->getResult(0)), shapeOf(op->getResult(0)),
               llvm::map_to_vector<3>(op->getOperands(), shapeOf),
               llvm::map_to_vector<3>(op->getOperands(), [&](Value value) { return at(value); }));
      return;
    }
    llvm::TypeSwitch<Operation *>(op)
        .Case<hlcf::IfOp, hlcf::BlockOp, hlcf::LoopOp, hlcf::ForOp, hlcf::ContinueOp,
              hlcf::ReturnOp, kgen::StructCreateOp, kgen::StructExtractOp, kgen::StructAddressOp,
              kgen::AddressOfOp, pop::ShuffleOp, pop::SelectOp, pop::StackAllocationOp, pop::LoadOp,
              pop::StoreOp, pop::OffsetOp, pop::AtomicLoadOp, pop::AtomicStoreOp,
              pop::AtomicUpdateOp, pop::AtomicCompareExchangeOp>(
            [&](auto typed) { compile(typed); })
        .Case<hlcf::YieldOp, hlcf::BreakOp>([&](auto) { compileExit(op); })
        .Case([&](hlcf::UnreachableOp) { emit(Unreachable, 0, 0); })
        .Case<kgen::UndefOp, pop::AtomicFenceOp>([](auto) {})
        .Case([&](pop::ConstantOp constant) { emitConstant(at(constant), constant.getBytes()); })
        .Case([&](pop::IsComptimeOp query) { emitConstant(at(query), "\1"); })
        .Case<pop::PointerCastOp, pop::PointerToIndexOp, pop::IndexToPointerOp>(
            [&](auto conversion) { alias(conversion, wordAt(conversion.getInput())); })
        .Case<pop::MemcpyOp, pop::MemmoveOp>([&](auto copy) {
          emit(Move, 0, 0, at(copy.getDestination()), at(copy.getSource()),
               wordAt(copy.getBytes()));
        })
        .Case([&](pop::MemsetOp fill) {
          emit(Fill, 0, 0, at(fill.getDestination()), at(fill.getValue()), wordAt(fill.getBytes()));
        })
        .Case([&](pop::AllocOp allocation) {
          Register size = wordAt(allocation.getBytes());
          emit(Allocate, at(allocation), 0, size, wordAt(allocation.getAlignment()));
        })
        .Case([&](pop::FreeOp release) { emit(Free, 0, 0, at(release.getAddress())); })
        .Case([&](pop::TrapOp trap) {
          emit(Trap, 0, 0, at(trap.getMessage()), wordAt(trap.getLength()));
        })
        .Case([&](kgen::CallOp call) {
          compileCall(Call, call.getArguments(), call.getCalleeAttr().getAttr());
        })
        .Case([&](kgen::CallIndirectOp call) {
          compileCall(CallIndirect, call.getArguments(), {}, at(call.getCallee()));
        })
        .Case<pop::ExternalCallOp, pop::IntrinsicOp, pop::InlineAsmOp>([&](auto call) {
          compileCall(CallForeign, call.getArguments(), cast<StringAttr>(call.getNameAttr()));
        })
        .Default([&](Operation *) {
          mlir::emitError(op->getLoc()) << "'" << op->getName() << "' cannot run at compile time";
          isValid = false;
        });
  }

  void compileCall(Instruction::Code code, ValueRange arguments, StringAttr symbol,
                   Register pointer = 0) {
    routine.calls.push_back(
        {llvm::map_to_vector<4>(arguments, [&](Value value) { return slotOf(value); }),
         current->getNumResults() ? slotOf(current->getResult(0)) : Slot{}, symbol});
    emit(code, 0, routine.calls.size() - 1, pointer);
  }

  //===-- Control flow ----------------------------------------------------===//

  void patch(size_t jump) { routine.instructions[jump].n = here(); }

  void closeLabel(Operation *op) {
    for (size_t jump : labels[op].exits)
      patch(jump);
    labels.erase(op);
  }

  void compile(hlcf::IfOp op) {
    size_t skipThen = emit(JumpUnless, 0, 0, at(op.getCondition()));
    compileBlock(op.getThenRegion().front());
    patch(skipThen);
    compileBlock(op.getElseRegion().front());
    closeLabel(op);
  }

  void compile(hlcf::BlockOp op) {
    compileBlock(op.getBody().front());
    closeLabel(op);
  }

  void compile(hlcf::LoopOp op) {
    assign(op.getBody().getArguments(), op.getInitial());
    labels[op].start = here();
    compileBlock(op.getBody().front());
    closeLabel(op);
  }

  void compile(hlcf::ForOp op) {
    Value counter = op.getBody().getArgument(0);
    ValueRange carried = op.getBody().getArguments().drop_front();
    assign(counter, op.getStart());
    assign(carried, op.getInitial());
    SimdShape shape = shapeOf(counter);
    APInt step = APInt(64, op.getStep()).sextOrTrunc(8 * shape.byteSize());
    Register stepRegister = reserve(shape.byteSize()), goesOn = reserve(1);
    emitConstant(stepRegister,
                 {reinterpret_cast<const char *>(step.getRawData()), shape.byteSize()});

    size_t start = here();
    Register low = at(counter), high = at(op.getStop());
    if (static_cast<int64_t>(op.getStep()) < 0)
      std::swap(low, high);
    emitSimd("pop.lt", goesOn, boolShape, {shape, shape}, {low, high});
    size_t leave = emit(JumpUnless, 0, 0, goesOn);
    compileBlock(op.getBody().front());
    current = op;
    emitSimd("pop.add", at(counter), shape, {shape, shape}, {at(counter), stepRegister});
    emit(Jump, 0, start);
    patch(leave);
    assign(op.getResults(), carried);
  }

  void compileExit(Operation *exit) {
    Operation *target = hlcf::exitTarget(exit);
    if (auto loop = dyn_cast<hlcf::ForOp>(target))
      return assign(loop.getBody().getArguments().drop_front(), exit->getOperands());
    assign(target->getResults(), exit->getOperands());
    if (exit->getParentRegion() != &target->getRegions().back())
      labels[target].exits.push_back(emit(Jump, 0, 0));
  }

  void compile(hlcf::ContinueOp op) {
    Operation *loop = hlcf::exitTarget(op);
    assign(loop->getRegion(0).getArguments(), op.getValues());
    emit(Jump, 0, labels[loop].start);
  }

  void compile(hlcf::ReturnOp op) {
    Slot value = op.getValues().empty() ? Slot{} : slotOf(op.getValues().front());
    emit(Return, 0, value.size, value.offset);
  }

  //===-- Values and memory -----------------------------------------------===//

  void compile(kgen::StructCreateOp op) {
    Register whole = at(op);
    for (auto [index, field] : llvm::enumerate(op.getFields()))
      emit(Copy, whole + offsetIn(op.getType(), index), sizeOf(field.getType()), at(field));
  }

  void compile(kgen::StructExtractOp op) {
    alias(op, at(op.getContainer()) + offsetIn(op.getContainer().getType(), op.getIndex()));
  }

  void compile(kgen::StructAddressOp op) {
    if (uint64_t offset = offsetIn(*op.getContainer(), integerOr(op.getIndex(), 0)))
      emit(Advance, at(op), offset, at(op.getBase()));
    else
      alias(op, at(op.getBase()));
  }

  void compile(kgen::AddressOfOp op) {
    routine.symbols.push_back(op.getSymbolAttr().getAttr());
    emit(AddressOf, at(op), routine.symbols.size() - 1);
  }

  void compile(pop::ShuffleOp op) {
    SimdShape shape = shapeOf(op.getLhs());
    unsigned width = byteWidth(shape.dtype);
    for (auto [lane, pick] :
         llvm::enumerate(cast<mlir::DenseI64ArrayAttr>(op.getMask()).asArrayRef()))
      emit(Copy, at(op) + lane * width, width,
           at(pick < shape.length ? op.getLhs() : op.getRhs()) + pick % shape.length * width);
  }

  void compile(pop::SelectOp op) {
    emit(Select, at(op), sizeOf(op.getType()), at(op.getCondition()), at(op.getLhs()),
         at(op.getRhs()));
  }

  void compile(pop::StackAllocationOp op) {
    mlir::Type element = *op.getElement();
    emit(Variable, at(op),
         llvm::SaturatingMultiply(sizeOf(element), integerOr(op.getCountAttr(), 1)),
         std::max(integerOr(op.getAlignmentAttr(), 1), kgen::alignOf(element)),
         integerOr(op.getEscapesAttr(), 0) != 0);
  }

  void compile(pop::LoadOp op) { emit(Load, at(op), sizeOf(op.getType()), at(op.getAddress())); }

  void compile(pop::StoreOp op) {
    emit(Store, 0, sizeOf(op.getValue().getType()), at(op.getAddress()), at(op.getValue()));
  }

  void compile(pop::OffsetOp op) {
    emit(Offset, at(op), sizeOf(*op.getElement()), at(op.getBase()), wordAt(op.getIndex()));
  }

  //===-- Atomics, which have only one thread to fear ---------------------===//

  void compile(pop::AtomicLoadOp op) {
    emit(Load, at(op), sizeOf(op.getType()), at(op.getAddress()));
  }

  void compile(pop::AtomicStoreOp op) {
    emit(Store, 0, sizeOf(op.getValue().getType()), at(op.getAddress()), at(op.getValue()));
  }

  void compile(pop::AtomicUpdateOp op) {
    SimdShape shape = shapeOf(op);
    emit(Load, at(op), shape.byteSize(), at(op.getAddress()));
    Register updated = at(op.getValue());
    if (StringRef name = cast<StringAttr>(op.getCombineAttr()); name != "exchange") {
      updated = reserve(shape.byteSize());
      emitSimd(("pop." + name).str(), updated, shape, {shape, shape}, {at(op), at(op.getValue())});
    }
    emit(Store, 0, shape.byteSize(), at(op.getAddress()), updated);
  }

  void compile(pop::AtomicCompareExchangeOp op) {
    SimdShape shape = shapeOf(op);
    Register matches = reserve(1);
    emit(Load, at(op), shape.byteSize(), at(op.getAddress()));
    emitSimd("pop.eq", matches, boolShape, {shape, shape}, {at(op), at(op.getExpected())});
    size_t skip = emit(JumpUnless, 0, 0, matches);
    emit(Store, 0, shape.byteSize(), at(op.getAddress()), at(op.getDesired()));
    patch(skip);
  }

  Routine &routine;
  Operation *current = nullptr;
  DenseMap<Value, Register> registers;
  DenseMap<Operation *, Label> labels;
  bool isValid = true;
};

} // namespace

std::unique_ptr<Routine> Routine::compile(kgen::FuncOp function) {
  auto routine = std::make_unique<Routine>();
  routine->function = function;
  return succeeded(Compiler(*routine).run()) ? std::move(routine) : nullptr;
}

} // namespace fervor::interpret
