// Writes a kernel's loops and ports as calls of the kernel library's generators.
#include "graph/dialects/mo/KernelStructure.h"
#include "graph/glue/KernelText.h"
#include "graph/glue/Routine.h"
#include "llvm/Support/SaveAndRestore.h"

namespace fervor::graph {
namespace {

using llvm::formatv;

/// As `_BLOCK` in the library.
constexpr int64_t stepsInABlock = 128;

std::string batchOffset(mogg::MemoryOp port) {
  return spellIndex(Domain().substituteLoops(port.getOffset(), {Expr::loop(0), 0, 0}));
}

} // namespace

ArrayRef<Expr> KernelText::shapeOfPort(Operation *port) {
  auto memory = dyn_cast<mogg::MemoryOp>(port);
  return memory ? memory.getShape() : cast<mogg::ClosureOp>(port).getShape();
}

Type KernelText::elementOfPort(Operation *port) {
  auto memory = dyn_cast<mogg::MemoryOp>(port);
  return memory ? memory.getBuffer().getType().getElement()
                : cast<mogg::ClosureOp>(port).getElement();
}

std::string KernelText::closure(StringRef stem, const Twine &arguments, const Twine &result,
                                function_ref<void()> body) {
  std::string name = text.freshName(stem), type = result.str();
  text.line("@always_inline");
  text.block("def " + name + "(" + arguments + ") {var}" + (type.empty() ? "" : " -> " + type),
             body);
  return name;
}

void KernelText::writeArguments(Operation *user) {
  for (mlir::BlockArgument buffer : owner->getRegion(0).getArguments())
    if (llvm::any_of(buffer.getUsers(), [&](Operation *op) { return user->isAncestor(op); }))
      text.line("var b{0} = launch.buffer[{1}]({0})", buffer.getArgNumber(),
                spellDType(cast<mogg::BufferType>(buffer.getType()).getElement()));
  for (uint64_t symbol = 0; kernel && symbol < kernel.getSymbols(); ++symbol)
    text.line("var s{0} = launch.size({0})", symbol);
}

void KernelText::writeOperation(Operation &op) {
  if (auto tile = tiles.find(&op); tile != tiles.end())
    return elements.define(op.getResult(0), true,
                           formatv("lanes.load({0}.row(index - first), d{1} - begin)", tile->second,
                                   elements.vectors->counter));
  llvm::TypeSwitch<Operation *>(&op)
      .Case([&](mogg::RowsOp rows) { writeRows(rows); })
      .Case([&](mogg::LoopOp loop) { writeLoop(loop); })
      .Case([&](mogg::YieldOp yield) { text.line("return {0}", elements.wide(yield.getValue())); })
      .Default([&](Operation *) { elements.write(&op); });
}

void KernelText::writeBody(Block &body) {
  for (Operation &op : body)
    writeOperation(op);
}

std::string KernelText::writeRange(mogg::LoopOp loop, const std::string &range) {
  auto body = [&] { writeBody(*loop.getBody()); };
  std::string counter = formatv("d{0}", loop.getCounter());
  std::optional<Function> function = loop.getFunction();
  if (!function && !loop.getWidth()) {
    text.block("for " + counter + " in range(" + range + ")", body);
    return {};
  }

  auto width = static_cast<int64_t>(loop.getWidth().value_or(1));
  Type held = function ? mo::computedAs(loop.getResult().getType()) : Type();
  std::string parameters, identity;
  if (function) {
    bool isBlocked = *function == Function::Add && held.isFloat() &&
                     mayExceed(loop.getSize(), stepsInABlock * width);
    parameters =
        formatv("loops.Combine.{0}, {1}", mo::infoOf(*function).name, spellBool(isBlocked));
    identity = spellNumber(mo::identityOf(*function, held), elements.width(!!elements.vectors));
  }
  if (!loop.getWidth()) {
    std::string term = closure("term", counter + ": Int",
                               spellVector(held, elements.width(!!elements.vectors)), body);
    return formatv("loops.fold[{0}]({1}, {2}, {3})", parameters, range, identity, term);
  }

  llvm::SaveAndRestore vectors(
      elements.vectors,
      std::optional(ElementText::Vectors{unsigned(loop.getCounter()), std::to_string(width)}));
  auto lanes = [&](bool isPartial) {
    return formatv("{0}, {1}", width, spellBool(isPartial)).str();
  };
  auto step = [&](bool isPartial) {
    return closure("step", counter + ": Int, lanes: Lanes[" + lanes(isPartial) + "]",
                   function ? spellVector(held, elements.width(true)) : "", body);
  };
  bool isPartial = !divideExactly(loop.getSize(), width);
  int64_t size = loop.getSize().constant().value_or(0), rest = size % width;
  bool peels = peelsTails && range == "0, " + spellIndex(loop.getSize()) && size > width && rest;
  if (function && peels)
    return formatv("loops.reduce_ragged[{0}, {1}]({2}, {3}, {4})", parameters, width, size,
                   identity, llvm::join(SmallVector{step(false), step(true)}, ", "));
  if (function)
    return formatv("loops.reduce[{0}, {1}]({2}, {3}, {4})", parameters, lanes(isPartial), range,
                   identity, step(isPartial));
  if (peels)
    text.line("loops.sweep[{0}](0, {1}, {2})", lanes(false), size - rest, step(false));
  // Without a loop around a single step, LLVM can keep what a routine carries in registers.
  if (int64_t first = peels ? size - rest : 0; size > 0 && size - first <= width)
    text.line("{0}({1}, Lanes[{2}]({3}))", step(isPartial), first, lanes(isPartial), size - first);
  else
    text.line("loops.sweep[{0}]({1}, {2})", lanes(isPartial), range, step(isPartial));
  return {};
}

void KernelText::writeLoop(mogg::LoopOp loop) {
  std::string size = spellIndex(loop.getSize()), value;
  uint64_t granule = loop.getWidth().value_or(1);
  if (!loop.getCost() || !mayExceed(loop.getSize() * *loop.getCost(), leastSharedCost)) {
    value = writeRange(loop, loop.getPiece() ? "begin, end" : "0, " + size);
  } else if (!loop.getFunction()) {
    std::string piece = closure("piece", "row: Int, begin: Int, end: Int", "",
                                [&] { writeRange(loop, "begin, end"); });
    text.line("loops.rows(1, {0}, {1}, {2}, {3})", size, granule, spellIndex(*loop.getCost()),
              piece);
  } else {
    std::string part = closure("part", "begin: Int, end: Int",
                               spellVector(mo::computedAs(loop.getResult().getType()), "1"),
                               [&] { text.line("return {0}", writeRange(loop, "begin, end")); });
    value = formatv("loops.reduce_parts[loops.Combine.{0}]({1}, {2}, {3}, {4})",
                    mo::infoOf(*loop.getFunction()).name, size, granule,
                    spellIndex(*loop.getCost()), part);
  }
  if (!loop.getFunction())
    return;
  // A half float is rounded once, after the outermost loop of its reduction.
  Type element = loop.getResult().getType();
  if (auto parent = dyn_cast<mogg::LoopOp>(loop->getParentOp()); !parent || !parent.getFunction())
    value = ElementText::widened(element, ElementText::narrowed(element, value));
  elements.define(loop.getResult(), elements.vectors.has_value(), value);
}

void KernelText::writeClosureBody(mogg::ClosureOp port, const std::string &width) {
  llvm::SaveAndRestore vectors(
      elements.vectors, std::optional(ElementText::Vectors{unsigned(port.getCounter()), width}));
  Type element = port.getElement();
  std::string type = spellVector(element, width);
  for (Value argument : port.getBody()->getArguments())
    elements.define(argument, true, ElementText::widened(element, "rebind[" + type + "](value)"));
  for (Operation &op : *port.getBody()) {
    if (auto yield = dyn_cast<mogg::YieldOp>(op))
      text.line("var result = {0}",
                ElementText::narrowed(element, elements.wide(yield.getValue())));
    else
      elements.write(&op);
  }
}

std::string KernelText::writeMatmulPort(Operation *port, bool isResult, Type element) {
  std::string dtype = spellDType(element), name = text.freshName("port");
  if (auto memory = dyn_cast<mogg::MemoryOp>(port)) {
    std::string buffer = ElementText::bufferName(memory.getBuffer());
    if (isResult)
      return formatv("Result[{0}]({1})", dtype, buffer);
    text.block("def " + name + "(launch: Launch, d0: Int) -> Int", [&] {
      writeArguments(port);
      text.line("return {0}", batchOffset(memory));
    });
    return formatv("Operand[{0}]({1}, {2}, {3}, {4})", dtype, buffer,
                   spellIndex(*strideOf(memory.getOffset(), 1)),
                   spellIndex(*strideOf(memory.getOffset(), 2)), name);
  }

  auto fused = cast<mogg::ClosureOp>(port);
  bool isTransposed = fused.getCounter() == 1;
  std::string width = std::to_string(fused.getWidth()), vector = spellVector(element, width);
  text.block("def " + name + "(launch: Launch, block: Block[" + dtype + "])", [&] {
    writeArguments(port);
    text.line("var d0 = block.batch");
    std::string arguments =
        formatv("d{0}: Int, d{1}: Int, lanes: Lanes[{2}, True]{3}", isTransposed ? 2 : 1,
                fused.getCounter(), width, isResult ? ", value: " + vector : "");
    std::string step = closure("step", arguments, isResult ? "" : vector, [&] {
      writeClosureBody(fused, width);
      if (!isResult)
        text.line("return result");
    });
    text.line("loops.{0}_block[{1}](block, {2})", isResult ? "finish" : "fill", width, step);
  });
  return isResult ? formatv("Result[{0}]({1})", dtype, name).str()
                  : formatv("Operand[{0}]({1}, {2})", dtype, name, spellBool(isTransposed)).str();
}

void KernelText::writeMatmul(mogg::MatmulOp matmul) {
  text.usesMatmul = true;
  auto ports = llvm::to_vector(llvm::make_pointer_range(*matmul.getBody()));
  Type element = elementOfPort(ports[0]);
  SmallVector<std::string> operands;
  for (Operation *port : ports)
    operands.push_back(writeMatmulPort(port, port == ports.back(), element));
  ArrayRef<Expr> lhs = shapeOfPort(ports[0]);
  writeEntryPoint([&] {
    text.line("matmul[{0}](launch, {1}, {2}, {3}, {4}, {5})", spellDType(element),
              spellIndex(lhs[0]), spellIndex(lhs[1]), spellIndex(shapeOfPort(ports[1])[2]),
              spellIndex(lhs[2]), llvm::join(operands, ", "));
  });
}

std::string KernelText::writeTensorPort(Operation *port, bool isResult, bool isForDevice) {
  TensorType type = TensorType::get(shapeOfPort(port), elementOfPort(port));
  if (auto memory = dyn_cast<mogg::MemoryOp>(port))
    return tensorValue(isResult, type, isForDevice ? "ports.DeviceMemory" : "ports.Memory",
                       formatv("ports.Place(launch, {0}, {1}.unsafe_offset({2}))",
                               isForDevice ? "faults.watch(launch)" : "d0",
                               ElementText::bufferName(memory.getBuffer()), batchOffset(memory))
                           .str());
  std::string name = text.freshName("Port");
  text.block("struct " + name + "(ports.Port)", [&] {
    text.line("@always_inline");
    text.line("@staticmethod");
    text.block(formatv("def {0}[dtype: DType, width: Int](place: ports.Place, d1: Int, d2: Int{1}",
                       isResult ? "store" : "load",
                       isResult ? ", value: SIMD[dtype, width])" : ") -> SIMD[dtype, width]"),
               [&] {
                 text.line("var launch = place.launch");
                 text.line("var d0 = place.batch");
                 text.line("var lanes = Lanes[width, False](width)");
                 writeArguments(port);
                 writeClosureBody(cast<mogg::ClosureOp>(port), "width");
                 if (!isResult)
                   text.line("return rebind[SIMD[dtype, width]](result)");
               });
  });
  return tensorValue(isResult, type, name, "ports.Place(launch, d0)");
}

SmallVector<std::string> KernelText::writeTensorPorts(mogg::ExecuteOp execute, bool isForDevice) {
  SmallVector<std::string> tensors;
  for (auto [position, port] : llvm::enumerate(*execute.getBody()))
    tensors.push_back(writeTensorPort(&port, position >= execute.getInputs(), isForDevice));
  std::rotate(tensors.begin(), tensors.begin() + execute.getInputs(), tensors.end());
  return tensors;
}

void KernelText::writeExecute(mogg::ExecuteOp execute) {
  if (mo::KernelStructure::read(execute.getStructure()).placement !=
      mo::KernelStructure::Placement::Host)
    return writeExecuteOnDevice(execute);
  SmallVector<std::string> tensors = writeTensorPorts(execute);
  Expr count;
  for (Operation &port : *execute.getBody())
    count = count + product(shapeOfPort(&port));
  auto callForEachBatch = [&] {
    if (execute.getBatches() == 1) {
      text.line("var d0 = 0");
      return text.callKernel(execute.getStructure(), tensors);
    }
    std::string batch = closure("batch", "d0: Int, begin: Int, end: Int", "",
                                [&] { text.callKernel(execute.getStructure(), tensors); });
    constexpr int64_t guessedCost = 16;
    text.line("loops.rows({0}, 1, 1, {1}, {2})", spellIndex(execute.getBatches()),
              spellIndex(count * guessedCost), batch);
  };
  writeEntryPoint(callForEachBatch,
                  /*isGuarded=*/!mo::KernelStructure::read(execute.getStructure()).path.empty());
}

void KernelText::writeEntryPoint(function_ref<void()> body, bool isGuarded) {
  auto function = [&](StringRef name, function_ref<void()> content) {
    text.block("def " + name + "(launch: Launch) abi(\"C\")", content);
  };
  auto whole = [&] {
    writeArguments(kernel);
    body();
  };
  std::string guarded = isGuarded ? text.freshName("guarded") : "";
  if (isGuarded)
    function(guarded, whole);
  auto run = [&] {
    if (isGuarded)
      text.line("launch.run_guarded({0})", guarded);
    else
      whole();
  };
  auto execute = dyn_cast<mogg::ExecuteOp>(kernel.getBody()->back());
  std::string onHost = execute && execute.getFetched() ? text.freshName("on_host") : "";
  if (!onHost.empty())
    function(onHost, run);
  text.line("@export");
  function(kernel.getSymName(), [&] { onHost.empty() ? run() : writeTransfers(execute, onHost); });
}

void KernelText::write() {
  text.line("");
  llvm::TypeSwitch<Operation *>(&kernel.getBody()->back())
      .Case([&](mogg::MatmulOp matmul) {
        matmul.getOnDevice() ? writeTiles(matmul) : writeMatmul(matmul);
      })
      .Case([&](mogg::ThreadsOp threads) { writeThreads(threads); })
      .Case([&](mogg::ExecuteOp execute) { writeExecute(execute); })
      .Case([&](plan::RoutineOp) { writeRoutine(text, kernel); })
      .Default([&](Operation *) { writeEntryPoint([&] { writeBody(*kernel.getBody()); }); });
}

void KernelText::writeInlined(const Twine &header) {
  Block &body = owner->getRegion(0).front();
  auto execute = dyn_cast<mogg::ExecuteOp>(body.back());
  SmallVector<std::string> tensors;
  if (execute)
    tensors = writeTensorPorts(execute);
  text.line("@always_inline");
  text.block(header, [&] {
    if (!execute)
      return writeBody(body);
    // Fused ports find their buffers through the launch.
    bool isFused = !execute.getOps<mogg::ClosureOp>().empty();
    if (isFused) {
      text.line("var frame = routines.Frame[{0}]()", body.getNumArguments());
      for (unsigned slot = 0; slot < body.getNumArguments(); ++slot)
        text.line("frame.set({0}, Int(b{0}))", slot);
      text.line("frame.lend(launch, {0})", body.getNumArguments());
    }
    text.line("var d0 = 0");
    text.callKernel(execute.getStructure(), tensors);
    if (isFused)
      text.line("_ = frame^");
  });
}

Glue writeGlue(ArrayRef<mogg::KernelOp> kernels) {
  MojoText text;
  for (mogg::KernelOp kernel : kernels)
    KernelText(text, kernel).write();
  return text.finish();
}

} // namespace fervor::graph
