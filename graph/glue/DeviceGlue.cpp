// Writes a kernel for a device, as calls of `tensor_kernels.device`. Its entry point is the host's.
#include "graph/dialects/mo/KernelStructure.h"
#include "graph/glue/KernelText.h"

namespace fervor::graph {

using llvm::formatv;
using Placement = mo::KernelStructure::Placement;

void KernelText::writeGrid(function_ref<void()> work, function_ref<void()> start, bool mayFault) {
  text.usesDevice = true;
  std::string name = text.freshName("work");
  text.block("def " + name + "(launch: Launch)", [&] {
    writeArguments(kernel);
    for (Operation &sameForAll : llvm::drop_end(*kernel.getBody()))
      elements.write(&sameForAll);
    work();
  });
  kernel.walk([&](map::PositionOp) { mayFault = true; });
  writeEntryPoint([&] {
    text.line("var grid = Grid[{0}, {1}, {2}](launch{3})", name,
              kernel.getBody()->getNumArguments(), kernel.getSymbols(),
              mayFault ? ", faults.watch(launch)" : "");
    start();
  });
}

void KernelText::writeTeam(mogg::ThreadsOp threads, size_t reductionCount) {
  text.line("var d0 = team.row");
  unsigned reductions = 0;
  for (Operation &op : *threads.getBody()) {
    auto loop = dyn_cast<mogg::LoopOp>(op);
    auto body = [&] { writeBody(*loop.getBody()); };
    if (isa<mogg::StoreOp>(op)) {
      text.block("if team.leads", [&] { elements.write(&op); });
    } else if (!loop) {
      elements.write(&op);
    } else if (std::optional<Function> function = loop.getFunction()) {
      Type element = loop.getResult().getType(), held = mo::computedAs(element);
      std::string term = closure("term", "d1: Int", spellVector(held, "1"), body);
      std::string total = formatv("team.reduce[loops.Combine.{0}, {1}, {2}]({3}, {4}, {5})",
                                  mo::infoOf(*function).name, spellBool(threads.getAcross()),
                                  spellBool(reductions + 1 == reductionCount), reductions,
                                  spellNumber(mo::identityOf(*function, held), "1"), term);
      ++reductions;
      elements.define(loop.getResult(), false,
                      ElementText::widened(element, ElementText::narrowed(element, total)));
    } else {
      text.line("team.sweep({0})", closure("step", "d1: Int", "", body));
    }
  }
}

void KernelText::writeThreads(mogg::ThreadsOp threads) {
  std::string rows = spellIndex(threads.getRows());
  size_t reductions = llvm::count_if(threads.getOps<mogg::LoopOp>(),
                                     [](mogg::LoopOp loop) { return loop.getFunction(); });
  if (reductions == 0)
    return writeGrid(
        [&] {
          text.line("var d0 = thread_number()");
          text.block("if d0 < " + rows, [&] { writeBody(*threads.getBody()); });
        },
        [&] { text.line("grid.run_threads({0})", rows); });
  bool endsInSweep = !llvm::hasNItems(threads.getOps<mogg::LoopOp>(), reductions);
  std::string teams = formatv("Teams({0}, {1}, {2})", rows, spellIndex(threads.getLength()),
                              spellBool(threads.getAcross()));
  writeGrid(
      [&] {
        text.line("var team = Team(launch, {0})", teams);
        writeTeam(threads, reductions);
      },
      [&] { text.line("{0}.run(grid, {1}, {2})", teams, reductions, spellBool(endsInSweep)); });
}

std::string KernelText::writeTilePort(Operation *port, bool isResult) {
  std::string scalar = spellVector(elementOfPort(port), "1");
  std::string arguments = "d0: Int, d1: Int, d2: Int" + (isResult ? ", value: " + scalar : "");
  return closure("port", arguments, isResult ? "" : scalar, [&] {
    if (auto memory = dyn_cast<mogg::MemoryOp>(port))
      return text.line(isResult ? "ONE.store({0}, {1}, value)" : "return ONE.load({0}, {1})",
                       ElementText::bufferName(memory.getBuffer()), spellIndex(memory.getOffset()));
    text.line("var lanes = ONE");
    writeClosureBody(cast<mogg::ClosureOp>(port), "1");
    if (!isResult)
      text.line("return result");
  });
}

/// Whether an operand's columns lie closer together in memory than its rows.
static bool runsDown(Operation *port) {
  if (auto memory = dyn_cast<mogg::MemoryOp>(port))
    return strideOf(memory.getOffset(), 1) == 1 && strideOf(memory.getOffset(), 2) != 1;
  return cast<mogg::ClosureOp>(port).getCounter() == 1;
}

void KernelText::writeTiles(mogg::MatmulOp matmul) {
  auto ports = llvm::to_vector(llvm::make_pointer_range(*matmul.getBody()));
  ArrayRef<Expr> lhs = shapeOfPort(ports[0]);
  const Expr &columns = shapeOfPort(ports[1])[2];
  std::string tiles =
      formatv("Tiles[{0}, {1}, {2}]({3}, {4}, {5}, {6})", spellDType(elementOfPort(ports[0])),
              lhs[1].constant().value_or(0), columns.constant().value_or(0), spellIndex(lhs[0]),
              spellIndex(lhs[1]), spellIndex(columns), spellIndex(lhs[2]));
  writeGrid(
      [&] {
        SmallVector<std::string> closures;
        for (Operation *port : ports)
          closures.push_back(writeTilePort(port, port == ports.back()));
        text.line("{0}.multiply[{1}, {2}](launch, {3})", tiles, spellBool(runsDown(ports[0])),
                  spellBool(runsDown(ports[1])), llvm::join(closures, ", "));
      },
      [&] { text.line("{0}.run(grid)", tiles); });
}

void KernelText::writeExecuteOnDevice(mogg::ExecuteOp execute) {
  mlir::DictionaryAttr structure = execute.getStructure();
  Placement placement = mo::KernelStructure::read(structure).placement;
  SmallVector<std::string> tensors = writeTensorPorts(execute, placement == Placement::Enqueues);
  auto call = [&] { text.callKernel(structure, tensors); };
  if (placement == Placement::Enqueues) {
    text.usesDevice = true;
    return writeEntryPoint(
        [&] { text.block("for d0 in range(" + spellIndex(execute.getBatches()) + ")", call); },
        /*isGuarded=*/true);
  }
  if (placement == Placement::Stages)
    return writeGrid(
        [&] {
          text.line("var d0 = 0");
          call();
        },
        [&] {
          text.line("var d0 = 0");
          text.line("{0}.enqueue(grid, {1})", text.kernelName(structure),
                    llvm::join(tensors, ", "));
        });

  Expr each = product(shapeOfPort(&execute.getBody()->back()));
  std::string count = spellIndex(each * execute.getBatches());
  writeGrid(
      [&] {
        text.block("if thread_number() < " + count, [&] {
          text.line("var d0 = quotient(thread_number(), {0})", spellIndex(each));
          call();
        });
      },
      [&] { text.line("grid.run_threads({0})", count); }, /*mayFault=*/true);
}

void KernelText::writeTransfers(mogg::ExecuteOp execute, StringRef function) {
  ArrayRef<Expr> fetched = *execute.getFetched(), returned = *execute.getReturned();
  writeArguments(kernel);
  text.line(
      "launch.run_on_host[{0}, {1}]({2}, {3})", fetched.size(), returned.size(), function,
      llvm::join(llvm::map_range(llvm::concat<const Expr>(fetched, returned), spellIndex), ", "));
}

} // namespace fervor::graph
