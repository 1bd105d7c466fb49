// Gives a matmul, or a kernel with its own loops, its operands and results: as memory where that is
// all they are, and otherwise as closures.
#include "graph/dialects/mo/KernelStructure.h"
#include "graph/loops/LowerToLoops.h"
#include "graph/schedule/Schedule.h"

namespace fervor::graph {
namespace {

class PortWriter {
public:
  PortWriter(Operation *own, KernelSite &kernel)
      : custom(dyn_cast<map::KernelOp>(own)), batchRank(batchRankOf(own)), kernel(kernel),
        location(own->getLoc()) {}

  void writeInput(Value tensor);
  void writeResult(map::SweepOp sweep);

private:
  Domain loopsOf(Value tensor) { return Domain(portSizes(typeOf(tensor), batchRank)); }
  Exprs shapeOf(Value tensor) {
    return custom ? Exprs(typeOf(tensor).getShape().drop_front(batchRank)) : loopsOf(tensor).sizes;
  }
  bool isInPlace(const Expr &offset, const Domain &loops) const;
  ElementBuilder openClosure(Value tensor, Block &body, unsigned counter);

  map::KernelOp custom;
  size_t batchRank;
  KernelSite &kernel;
  Location location;
};

/// A matmul takes any strides, and other kernels only dense matrices.
bool PortWriter::isInPlace(const Expr &offset, const Domain &loops) const {
  std::optional<Expr> down = strideOf(offset, 1), across = strideOf(offset, 2);
  if (!custom)
    return down && across;
  return (loops.sizes[1] == 1 || down == loops.sizes[2]) && (loops.sizes[2] == 1 || across == 1);
}

ElementBuilder PortWriter::openClosure(Value tensor, Block &body, unsigned counter) {
  Domain loops = loopsOf(tensor);
  auto closure = mogg::ClosureOp::create(
      kernel.builder, location, shapeOf(tensor), typeOf(tensor).getElement(), counter,
      vectorWidth(body, loops.sizes[counter], costOf(body) > shortStep ? product(loops.sizes) : 0,
                  kernel.vectorBits));
  return {OpBuilder::atBlockEnd(&closure.getRegion().emplaceBlock()), location, loops};
}

void PortWriter::writeInput(Value tensor) {
  Domain loops = loopsOf(tensor);
  if (Value buffer = kernel.inputs.lookupOrNull(tensor)) {
    mogg::MemoryOp::create(kernel.builder, location, buffer, shapeOf(tensor),
                           offsetOf(loops.counters(), loops.sizes));
    return;
  }
  Block &body = *tensor.getDefiningOp<map::NestOp>().getBody();
  if (map::LoadOp load = plainLoad(body); load && isInPlace(offsetOf(load), loops)) {
    mogg::MemoryOp::create(kernel.builder, location, kernel.inputs.lookup(load.getTensor()),
                           shapeOf(tensor), offsetOf(load));
    return;
  }
  auto offsets = llvm::map_to_vector(body.getOps<map::LoadOp>(),
                                     [](map::LoadOp load) { return offsetOf(load); });
  bool runsDown = !custom && loops.sizes[1] != 1 &&
                  (loops.sizes[2] == 1 || scatteredCount(offsets, 1) < scatteredCount(offsets, 2));
  ElementBuilder make = openClosure(tensor, body, runsDown ? 1 : 2);
  mlir::IRMapping mapping = kernel.inputs;
  for (Operation &op : body.without_terminator())
    make.copy(&op, {loops.counters()}, mapping);
  mogg::YieldOp::create(make.builder, location, mapping.lookup(body.back().getOperand(0)));
}

void PortWriter::writeResult(map::SweepOp sweep) {
  Value tensor = sweep.getSource();
  Domain loops = loopsOf(tensor);
  Site site{{offsetOf(loops.counters(), loops.sizes), 0}};
  Block &body = *sweep.getBody();
  if (auto store = dyn_cast<map::StoreOp>(body.front());
      store && llvm::hasSingleElement(body) &&
      store.getOffset() == Domain(sweep.getSizes()).counters()[0]) {
    mogg::MemoryOp::create(kernel.builder, location, kernel.results[store.getTarget()],
                           shapeOf(tensor), site.counters[0]);
    return;
  }
  ElementBuilder make = openClosure(tensor, body, 2);
  mlir::IRMapping mapping = kernel.inputs;
  mapping.map(body.getArgument(0),
              make.builder.getBlock()->addArgument(typeOf(tensor).getElement(), location));
  for (Operation &op : body)
    if (!isa<map::StoreOp>(op))
      make.copy(&op, site, mapping);
  for (map::StoreOp store : body.getOps<map::StoreOp>())
    mogg::StoreOp::create(make.builder, location, mapping.lookup(store.getValue()),
                          kernel.results[store.getTarget()],
                          loops.substituteLoops(store.getOffset(), site.counters));
}

/// Gives a library kernel its twin for devices, and has the host run any that has no place there.
void placeOnDevice(mogg::ExecuteOp execute, KernelSite &kernel, ValueRange results) {
  using Placement = mo::KernelStructure::Placement;
  auto structure = mo::KernelStructure::read(execute.getStructure());
  StringRef symbol = structure.symbol;
  if (structure.path.empty() && symbol.consume_front("tensor_kernels.") &&
      llvm::is_contained({"cumulate::Cumulate", "scatter::Scatter"}, symbol)) {
    structure.symbol = kernel.builder.getStringAttr("tensor_kernels.device." + symbol);
    structure.placement = Placement::Stages;
    execute.setStructureAttr(structure.write());
  }
  if (structure.placement != Placement::Host)
    return;
  auto bytesOf = [](Value tensor) {
    return typeOf(tensor).count() * mo::byteSize(typeOf(tensor).getElement());
  };
  Exprs fetched(kernel.inputs.getValueMap().size());
  for (auto [tensor, buffer] : kernel.inputs.getValueMap())
    fetched[cast<mlir::BlockArgument>(buffer).getArgNumber()] = bytesOf(tensor);
  execute.setFetchedAttr(mo::ExprsAttr::get(execute.getContext(), fetched));
  execute.setReturnedAttr(
      mo::ExprsAttr::get(execute.getContext(), llvm::map_to_vector(results, bytesOf)));
}

} // namespace

void schedulePorts(Operation *own, KernelSite &kernel) {
  Operation *call = nullptr;
  if (auto custom = dyn_cast<map::KernelOp>(own))
    call = mogg::ExecuteOp::create(
        kernel.builder, own->getLoc(), custom.getStructure(), own->getNumOperands(),
        portSizes(typeOf(own->getResult(0)), custom.getBatch())[0], nullptr, nullptr);
  else
    call = mogg::MatmulOp::create(kernel.builder, own->getLoc(), kernel.isForDevice());
  if (auto execute = dyn_cast<mogg::ExecuteOp>(call); execute && kernel.isForDevice())
    placeOnDevice(execute, kernel, own->getParentOp()->getResults());
  kernel.builder.createBlock(&call->getRegion(0));
  PortWriter ports(own, kernel);
  for (Value input : own->getOperands())
    ports.writeInput(input);
  for (map::SweepOp sweep : own->getBlock()->getOps<map::SweepOp>())
    ports.writeResult(sweep);
}

} // namespace fervor::graph
