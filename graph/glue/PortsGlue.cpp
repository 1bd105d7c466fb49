// Writes the call of a matmul or of a kernel with its own loops, and the ports that it takes.
#include "graph/dialects/mo/KernelStructure.h"
#include "graph/glue/KernelText.h"
#include "llvm/Support/SaveAndRestore.h"

namespace fervor::graph {

using llvm::formatv;

static std::string batchOffset(mogg::MemoryOp port) {
  return spellIndex(Domain().substituteLoops(port.getOffset(), {Expr::loop(0), 0, 0}));
}

ArrayRef<Expr> KernelText::shapeOfPort(Operation *port) {
  auto memory = dyn_cast<mogg::MemoryOp>(port);
  return memory ? memory.getShape() : cast<mogg::ClosureOp>(port).getShape();
}

Type KernelText::elementOfPort(Operation *port) {
  auto memory = dyn_cast<mogg::MemoryOp>(port);
  return memory ? memory.getBuffer().getType().getElement()
                : cast<mogg::ClosureOp>(port).getElement();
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

} // namespace fervor::graph
