// Writes a kernel's entry point, and its loops as calls of the kernel library's generators.
#include "graph/glue/KernelText.h"
#include "graph/glue/Routine.h"
#include "llvm/Support/SaveAndRestore.h"

namespace fervor::graph {

using llvm::formatv;

/// As `_BLOCK` in the library.
constexpr int64_t stepsInABlock = 128;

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
