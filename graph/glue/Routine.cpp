// Writes a routine: the loops and branches of a plan, around calls of other kernels.
#include "graph/glue/Routine.h"

#include "graph/glue/KernelText.h"

namespace fervor::graph {
namespace {

using llvm::formatv;

/// A step of inlined kernels takes so little time that asking about Ctrl-C would dominate it.
constexpr int stepsBetweenChecks = 1024;

class RoutineText {
public:
  explicit RoutineText(MojoText &text) : text(text) {}

  void write(mogg::KernelOp kernel);

private:
  std::string define(Value buffer, const std::string &address);
  void writeInlined(plan::InlineOp inlined);
  void writeBlock(Block &block);
  void writeLaunch(plan::LaunchOp launch);
  void writeInlinedCall(plan::InlineOp inlined);
  void writeCopy(plan::CopyOp copy);
  void writeBranch(plan::BranchOp branch);
  void writeLoop(plan::LoopOp loop);
  void returnIf(const Twine &condition) {
    text.block("if " + condition, [&] { text.line("return"); });
  }

  MojoText &text;
  DenseMap<Value, std::string> names;
  DenseMap<Operation *, std::string> functions;
};

std::string RoutineText::define(Value buffer, const std::string &address) {
  std::string name = text.freshName("p");
  text.line("var {0} = {1}", name, address);
  // Last, because `address` may be an entry of `names`, which the insertion can move.
  names[buffer] = name;
  return name;
}

std::string dtypeOf(Value buffer) {
  return spellDType(cast<mogg::BufferType>(buffer.getType()).getElement());
}

void RoutineText::writeInlined(plan::InlineOp inlined) {
  std::string name = functions[inlined] = text.freshName("inlined"), arguments;
  for (mlir::BlockArgument buffer : inlined.getBody()->getArguments())
    arguments += formatv(", b{0}: Address[{1}]", buffer.getArgNumber(), dtypeOf(buffer));
  KernelText(text, inlined).writeInlined("def " + name + "(launch: Launch" + arguments + ")");
}

void RoutineText::writeInlinedCall(plan::InlineOp inlined) {
  std::string arguments;
  for (auto [buffer, own] : llvm::zip(inlined.getBuffers(), inlined.getBody()->getArguments()))
    arguments += formatv(", routines.typed[{0}]({1})", dtypeOf(own), names.at(buffer));
  text.line("{0}(launch{1})", functions.at(inlined), arguments);
  auto findFailure = [](Operation *op) {
    return isa<map::PositionOp, map::CallOp, mogg::ExecuteOp>(op) ? mlir::WalkResult::interrupt()
                                                                  : mlir::WalkResult::advance();
  };
  if (inlined.walk(findFailure).wasInterrupted())
    returnIf("routines.has_failed(launch)");
}

void RoutineText::writeLaunch(plan::LaunchOp launch) {
  std::string frame = text.freshName("frame");
  text.line("var {0} = routines.Frame[{1}]()", frame,
            launch.getBuffers().size() + launch.getSizes().size());
  size_t slot = 0;
  for (Value buffer : launch.getBuffers())
    text.line("{0}.set({1}, Int({2}))", frame, slot++, names.at(buffer));
  for (const Expr &size : launch.getSizes())
    text.line("{0}.set({1}, {2})", frame, slot++, spellIndex(size));
  returnIf(formatv("not {0}.run[\"{1}\"](launch, {2})", frame, launch.getKernel(),
                   launch.getBuffers().size()));
}

/// The type as which an inlined kernel reads or writes a buffer, or null.
Type elementOf(Value buffer) {
  for (mlir::OpOperand &use : buffer.getUses())
    if (auto inlined = dyn_cast<plan::InlineOp>(use.getOwner()))
      return cast<mogg::BufferType>(
                 inlined.getBody()->getArgument(use.getOperandNumber()).getType())
          .getElement();
  return {};
}

void RoutineText::writeCopy(plan::CopyOp copy) {
  const std::string &destination = names.at(copy.getDestination());
  const std::string &source = names.at(copy.getSource());
  Type element = elementOf(copy.getDestination());
  element = element ? element : elementOf(copy.getSource());
  // As bytes, a float that a loop carries would end up in a register for integers.
  if (element && element.isFloat() && !mo::isHalf(element) &&
      copy.getBytes() == mo::byteSize(element))
    return text.line("routines.typed[{0}]({1})[] = routines.typed[{0}]({2})[]", spellDType(element),
                     destination, source);
  text.line("launch.copy({0}, {1}, {2})", destination, source, spellIndex(copy.getBytes()));
}

void RoutineText::writeBranch(plan::BranchOp branch) {
  std::string choice = text.freshName("choice");
  text.line("var {0} = launch.read(routines.typed[DType.int32]({1}))", choice,
            names.at(branch.getChoice()));
  for (auto [number, body] : llvm::enumerate(branch.getBodies())) {
    bool isLast = number + 1 == branch.getBodies().size();
    if (isLast && number == 0)
      return writeBlock(body.front());
    text.block(isLast ? "else"
                      : formatv("{0} {1} == {2}", number ? "elif" : "if", choice, number).str(),
               [&] { writeBlock(body.front()); });
  }
}

void RoutineText::writeLoop(plan::LoopOp loop) {
  ValueRange swapped = loop.getSwapped(), arguments = loop.getBody()->getArguments();
  for (auto [argument, buffer] : llvm::zip(arguments, swapped))
    define(argument, names.at(buffer));
  std::string step = text.freshName("step"), times = spellIndex(loop.getTimes().value_or(0));
  std::string position = loop.getReversed() ? formatv("({0} - 1 - {1})", times, step).str() : step;
  bool callsOut =
      loop.walk([](plan::LaunchOp) { return mlir::WalkResult::interrupt(); }).wasInterrupted();

  text.line("var {0} = 0", step);
  std::string test = loop.getTimes() ? formatv("{0} < {1}", step, times).str()
                                     : formatv("launch.read(routines.typed[DType.bool]({0}))",
                                               names.at(loop.getCondition()))
                                           .str();
  text.block("while " + test, [&] {
    for (auto [argument, buffer, stride] :
         llvm::zip(arguments.drop_front(swapped.size()), loop.getStepped(), loop.getStrides()))
      define(argument, formatv("{0}.unsafe_offset({1} * ({2}))", names.at(buffer), position,
                               spellIndex(stride)));
    writeBlock(*loop.getBody());
    for (size_t pair = 0; pair < swapped.size(); pair += 2)
      text.line("swap({0}, {1})", names.at(arguments[pair]), names.at(arguments[pair + 1]));
    text.line("{0} += 1", step);
    returnIf(formatv("routines.must_stop[{0}](patience)", callsOut ? 1 : stepsBetweenChecks));
  });
  if (!swapped.empty())
    text.block("if " + step + " & 1", [&] {
      for (auto [pair, bytes] : llvm::enumerate(loop.getBytes()))
        text.line("launch.copy({0}, {1}, {2})", names.at(swapped[2 * pair]),
                  names.at(swapped[2 * pair + 1]), spellIndex(bytes));
    });
}

void RoutineText::writeBlock(Block &block) {
  for (Operation &op : block)
    llvm::TypeSwitch<Operation *>(&op)
        .Case([&](plan::TemporaryOp own) {
          define(own, formatv("loops.local[DType.uint8, {0}]()", spellIndex(own.getBytes())));
        })
        .Case([&](plan::LaunchOp launch) { writeLaunch(launch); })
        .Case([&](plan::InlineOp inlined) { writeInlinedCall(inlined); })
        .Case([&](plan::BranchOp branch) { writeBranch(branch); })
        .Case([&](plan::LoopOp loop) { writeLoop(loop); })
        .Case([&](plan::CopyOp copy) { writeCopy(copy); });
}

void RoutineText::write(mogg::KernelOp kernel) {
  auto routine = cast<plan::RoutineOp>(kernel.getBody()->back());
  text.usesRoutines = true;
  routine.walk([&](plan::InlineOp inlined) { writeInlined(inlined); });
  std::string body = text.freshName("routine");
  text.block("def " + body + "(launch: Launch) abi(\"C\")", [&] {
    for (mlir::BlockArgument buffer : kernel.getBody()->getArguments())
      define(buffer, formatv("launch.buffer[DType.uint8]({0})", buffer.getArgNumber()));
    for (auto [position, symbol] : llvm::enumerate(routine.getSymbols()))
      text.line("var {0} = launch.size({1})", symbol.str(), position);
    text.line("var patience = 0");
    writeBlock(*routine.getBody());
  });
  text.line("@export");
  text.block("def " + kernel.getSymName() + "(launch: Launch) abi(\"C\")",
             [&] { text.line("routines.run(launch, {0})", body); });
}

} // namespace

void writeRoutine(MojoText &text, mogg::KernelOp kernel) { RoutineText(text).write(kernel); }

} // namespace fervor::graph
