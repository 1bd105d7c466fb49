#include "compiler/interpret/Interpreter.h"

#include "compiler/interpret/Foreign.h"
#include "llvm/Support/Endian.h"

#include <cstring>

namespace fervor::interpret {

using llvm::support::endian::read64le;
using llvm::support::endian::write64le;

/// Moving this many bytes counts as a step.
static constexpr uint64_t bytesPerStep = 32;
static constexpr uint64_t stepsPerAllocation = 6;
/// How many frames are shown at each end of a long call stack.
static constexpr size_t shownFrames = 8;

Routine *Interpreter::routine(StringAttr symbol) {
  if (auto known = routines.find(symbol); known != routines.end())
    return known->second.get();
  kgen::FuncOp function = symbols.function(symbol);
  return function ? (routines[symbol] = Routine::compile(function)).get() : nullptr;
}

Machine::Machine(Interpreter &interpreter, Location location)
    : interpreter(interpreter), location(location), heap(interpreter.memoryLeft) {
  if (interpreter.machineCount++ == 0)
    interpreter.stepsLeft = interpreter.limits.steps;
}

Machine::~Machine() {
  while (!frames.empty())
    pop();
  --interpreter.machineCount;
}

//===-- Errors ------------------------------------------------------------===//

mlir::InFlightDiagnostic Machine::error() {
  // Each frame gives its operation's position, and then those of the calls that were inlined there.
  SmallVector<std::pair<Location, StringAttr>> stack;
  size_t hidden = frames.size() - std::min(frames.size(), 2 * shownFrames);
  StringAttr callee;
  for (auto [depth, frame] : llvm::enumerate(llvm::reverse(frames))) {
    Routine &routine = *frame.routine;
    if (depth < shownFrames || depth >= shownFrames + hidden) {
      Location position = routine.sources[frame.position - routine.instructions.data()]->getLoc();
      for (; auto inlined = dyn_cast<mlir::CallSiteLoc>(position); position = inlined.getCaller())
        stack.emplace_back(inlined.getCallee(), std::exchange(callee, {}));
      stack.emplace_back(position, callee);
    }
    callee = routine.function.getSymNameAttr();
  }
  stack.emplace_back(location, callee);

  mlir::InFlightDiagnostic diagnostic = mlir::emitError(stack.front().first);
  for (auto [position, function] : llvm::drop_begin(stack)) {
    mlir::Diagnostic &note = diagnostic.attachNote(position);
    if (function)
      note << "in the compile-time call of " << interpreter.symbols.describeFunction(function)
           << " here";
    else
      note << "called from here";
  }
  if (hidden)
    diagnostic.attachNote(location) << hidden << " calls in the middle of the stack are not shown";
  return diagnostic;
}

LogicalResult Machine::reportFault(Address address, uint64_t size, bool isWrite) {
  return error() << "at compile time: " << heap.describeFault(address, size, isWrite);
}

LogicalResult Machine::reportLimit(const Twine &what, StringRef flag) {
  interpreter.limitWasHit = true;
  return error() << "compile-time evaluation " << what << "; use " << flag << " to raise the limit";
}

LogicalResult Machine::reportMemoryLimit() {
  return reportLimit("needs more than " + Twine(interpreter.limits.memory) + " bytes of memory",
                     "--max-comptime-memory");
}

LogicalResult Machine::spend(uint64_t steps) {
  if (steps > interpreter.stepsLeft)
    return reportLimit("took more than " + Twine(interpreter.limits.steps) + " steps",
                       "--max-comptime-steps");
  interpreter.stepsLeft -= steps;
  return success();
}

//===-- Memory ------------------------------------------------------------===//

FailureOr<Address> Machine::allocate(uint64_t size, uint64_t alignment, Image::Kind kind,
                                     StringAttr symbol) {
  Address address = heap.allocate(size, alignment, kind, symbol);
  if (!address)
    return reportMemoryLimit();
  if (failed(spend(stepsPerAllocation + size / bytesPerStep)))
    return failure();
  return address;
}

static void addTo(char *word, Address address) { write64le(word, read64le(word) + address); }

FailureOr<Address> Machine::addressOf(StringAttr symbol) {
  if (Address known = symbolAddresses.lookup(symbol))
    return known;
  kgen::GlobalOp global = interpreter.symbols.global(symbol);
  if (global && global.getExternal())
    return error() << "the C variable " << symbol << " cannot be used at compile time";
  FailureOr<Address> address =
      allocate(global ? global.getSize() : 0, global ? global.getAlignment() : 1,
               Image::Kind::Symbol, symbol);
  if (failed(address))
    return failure();
  symbolAddresses[symbol] = *address;
  if (!global)
    return address;

  char *bytes = heap.access(*address, global.getSize(), /*isWrite=*/true);
  llvm::copy(global.getBytes().value_or(""), bytes);
  if (global.getPointerTargets())
    for (auto [offset, target] :
         llvm::zip(*global.getPointerOffsets(),
                   global.getPointerTargets()->getAsRange<mlir::FlatSymbolRefAttr>())) {
      FailureOr<Address> pointee = addressOf(target.getAttr());
      if (failed(pointee))
        return failure();
      addTo(bytes + offset, *pointee);
    }
  if (!global.getWritable())
    heap.makeReadOnly(*address);
  return address;
}

FailureOr<Address> Machine::load(const Image &image) {
  SmallVector<Address> addresses;
  for (const Image::Block &block : image.blocks) {
    FailureOr<Address> address = block.symbol
                                     ? addressOf(block.symbol)
                                     : allocate(block.bytes.size(), block.alignment, block.kind);
    if (failed(address))
      return failure();
    addresses.push_back(*address);
  }
  for (auto [block, address] : llvm::zip(image.blocks, addresses)) {
    if (block.kind == Image::Kind::Released)
      heap.release(address);
    if (block.bytes.empty())
      continue;
    char *bytes = heap.access(address, block.bytes.size(), /*isWrite=*/true);
    llvm::copy(block.bytes, bytes);
    for (Image::Pointer pointer : block.pointers)
      addTo(bytes + pointer.offset, addresses[pointer.block]);
  }
  return addresses.front();
}

FailureOr<StringRef> Machine::read(Address address, uint64_t size) {
  if (size == 0)
    return StringRef();
  if (const char *bytes = heap.access(address, size, /*isWrite=*/false))
    return StringRef(bytes, size);
  return reportFault(address, size, /*isWrite=*/false);
}

FailureOr<Image> Machine::snapshot(Address address, uint64_t size) {
  FailureOr<StringRef> value = read(address, size);
  if (failed(value))
    return failure();
  return heap.snapshot(*value);
}

//===-- Calls -------------------------------------------------------------===//

LogicalResult Machine::push(Routine &routine) {
  if (frames.size() >= interpreter.limits.callDepth)
    return reportLimit("nests more than " + Twine(interpreter.limits.callDepth) + " calls",
                       "--max-comptime-depth");
  if (routine.frameSize > UINT32_MAX || routine.frameSize + sizeof(Frame) > interpreter.memoryLeft)
    return reportMemoryLimit();
  if (failed(spend(2 + routine.frameSize / (4 * bytesPerStep))))
    return failure();
  interpreter.memoryLeft -= routine.frameSize + sizeof(Frame);
  frames.push_back({&routine, routine.instructions.data(), registers.size(), variables.size()});
  registers.resize(registers.size() + routine.frameSize);
  return success();
}

void Machine::pop() {
  const Frame &frame = frames.back();
  for (Address variable : llvm::drop_begin(variables, frame.firstVariable))
    heap.release(variable);
  variables.resize(frame.firstVariable);
  registers.resize(frame.base);
  interpreter.memoryLeft += frame.routine->frameSize + sizeof(Frame);
  frames.pop_back();
}

LogicalResult Machine::enter(CallSite &site, StringAttr symbol) {
  if (!site.callee || site.symbol != symbol) {
    Routine *callee = interpreter.routine(symbol);
    if (!callee)
      return failure();
    auto sameSize = [](Slot a, Slot b) { return a.size == b.size; };
    if (!llvm::equal(site.arguments, callee->arguments, sameSize))
      return error() << "at compile time: call through a pointer to a function of another type";
    site.symbol = symbol;
    site.callee = callee;
  }
  size_t callerBase = frames.back().base;
  if (failed(push(*site.callee)))
    return failure();
  for (auto [from, to] : llvm::zip(site.arguments, site.callee->arguments))
    std::memcpy(&registers[frames.back().base + to.offset], &registers[callerBase + from.offset],
                to.size);
  return success();
}

LogicalResult Machine::call(StringAttr function, ArrayRef<std::string> arguments, Address result) {
  Routine *routine = interpreter.routine(function);
  if (!routine || failed(push(*routine)))
    return failure();
  for (auto [bytes, slot] : llvm::zip(arguments, routine->arguments))
    llvm::copy(StringRef(bytes).take_front(slot.size), registers.data() + slot.offset);
  return run(result);
}

//===-- Instructions ------------------------------------------------------===//

static void moveBytes(char *to, const char *from, uint64_t size) {
  if (size == sizeof(uint64_t))
    write64le(to, read64le(from));
  else
    std::memmove(to, from, size);
}

/// Runs an instruction that neither jumps nor changes frames, and is too rare for the main loop.
LogicalResult Machine::executeSlow(const Instruction &instruction) {
  auto [code, result, a, b, c, n] = instruction;
  Routine &routine = *frames.back().routine;
  char *frame = registers.data() + frames.back().base;
  auto word = [&](Register offset) { return read64le(frame + offset); };
  auto give = [&, result = result](FailureOr<Address> address) {
    if (succeeded(address))
      write64le(frame + result, *address);
    return LogicalResult(address);
  };

  switch (code) {
  case Instruction::Variable:
    if (!b && word(result))
      return success();
    if (failed(give(allocate(n, a))))
      return failure();
    variables.push_back(word(result));
    return success();
  case Instruction::AddressOf:
    return give(addressOf(routine.symbols[n]));
  case Instruction::Allocate:
    if (static_cast<int64_t>(word(a)) < 0)
      return error() << "at compile time: allocation of a negative size";
    return give(allocate(word(a), word(b), Image::Kind::Heap));
  case Instruction::Free:
    if (!word(a))
      return success();
    if (StringRef problem = heap.whyNotFreeable(word(a)); !problem.empty())
      return error() << "at compile time: " << problem;
    heap.release(word(a));
    return success();
  case Instruction::Move:
  case Instruction::Fill: {
    uint64_t size = word(c);
    if (size == 0)
      return success();
    char *destination = heap.access(word(a), size, /*isWrite=*/true);
    if (!destination)
      return reportFault(word(a), size, /*isWrite=*/true);
    if (code == Instruction::Fill)
      std::memset(destination, frame[b], size);
    else if (FailureOr<StringRef> source = read(word(b), size); succeeded(source))
      std::memmove(destination, source->data(), size);
    else
      return failure();
    return spend(size / bytesPerStep);
  }
  case Instruction::CallForeign: {
    const CallSite &site = routine.calls[n];
    ForeignCall call{routine.sources[&instruction - routine.instructions.data()], site.symbol, heap,
                     frame + site.result.offset};
    for (Slot argument : site.arguments)
      call.arguments.push_back(frame + argument.offset);
    if (failed(runForeign(call)))
      return error() << call.problem;
    return spend(call.steps);
  }
  case Instruction::Trap: {
    StringRef message = heap.bytesFrom(word(a)).take_front(word(b)).rtrim();
    return error() << "compile-time evaluation aborted" << (message.empty() ? "" : ": ")
                   << message.str();
  }
  default:
    return error() << "compile-time evaluation reached code that was marked unreachable";
  }
}

LogicalResult Machine::run(Address finalResult) {
  while (true) {
    // These change only when a function is entered or left.
    Frame &state = frames.back();
    Routine &routine = *state.routine;
    char *frame = registers.data() + state.base;
    auto word = [frame](Register offset) { return read64le(frame + offset); };

    for (bool inSameFrame = true; inSameFrame;) {
      if (failed(spend(1)))
        return failure();
      const Instruction &instruction = *state.position;
      auto [code, result, a, b, c, n] = instruction;
      // A large move counts as several steps.
      auto move = [&, size = n](char *to, const char *from) {
        moveBytes(to, from, size);
        interpreter.stepsLeft -= std::min(interpreter.stepsLeft, size / bytesPerStep);
      };

      switch (code) {
      case Instruction::Constant:
        move(frame + result, routine.constants.data() + a);
        break;
      case Instruction::Copy:
        move(frame + result, frame + a);
        break;
      case Instruction::Select:
        move(frame + result, frame + (frame[a] & 1 ? b : c));
        break;
      case Instruction::Simd: {
        const SimdForm &form = routine.simdForms[n];
        size_t count = form.operands.size();
        pop::SimdOperand operands[] = {{form.operands.front(), frame + a},
                                       {form.operands[count / 2], frame + b},
                                       {form.operands.back(), frame + c}};
        if (failed(pop::evaluate(form.opcode, {operands, count}, form.result, frame + result)))
          return error() << "at compile time: a SIMD lane is out of bounds, or the operation has "
                            "no result for this dtype";
        interpreter.stepsLeft -= std::min<uint64_t>(interpreter.stepsLeft, form.cost);
        break;
      }
      case Instruction::Advance:
        write64le(frame + result, word(a) + n);
        break;
      case Instruction::Offset:
        write64le(frame + result, Heap::advance(word(a), word(b), n));
        break;
      case Instruction::Load:
      case Instruction::Store: {
        bool isWrite = code == Instruction::Store;
        if (char *bytes = heap.access(word(a), n, isWrite))
          isWrite ? move(bytes, frame + b) : move(frame + result, bytes);
        else if (n != 0)
          return reportFault(word(a), n, isWrite);
        break;
      }
      case Instruction::JumpUnless:
        if (frame[a] & 1)
          break;
        [[fallthrough]];
      case Instruction::Jump:
        state.position = routine.instructions.data() + n;
        continue;
      case Instruction::Call:
      case Instruction::CallIndirect: {
        StringAttr symbol = routine.calls[n].symbol;
        if (code == Instruction::CallIndirect)
          if (symbol = heap.symbolAt(word(a)); !symbol || interpreter.symbols.global(symbol))
            return error() << "at compile time: call through a pointer that is not a function's";
        if (failed(enter(routine.calls[n], symbol)))
          return failure();
        inSameFrame = false;
        continue;
      }
      case Instruction::Return: {
        if (frames.size() == 1) {
          if (char *bytes = heap.access(finalResult, n, /*isWrite=*/true))
            move(bytes, frame + a);
          pop();
          return success();
        }
        Frame &caller = frames[frames.size() - 2];
        Slot slot = caller.routine->calls[caller.position++->n].result;
        moveBytes(registers.data() + caller.base + slot.offset, frame + a,
                  std::min<uint64_t>(slot.size, n));
        pop();
        inSameFrame = false;
        continue;
      }
      default:
        if (failed(executeSlow(instruction)))
          return failure();
      }
      ++state.position;
    }
  }
}

} // namespace fervor::interpret
