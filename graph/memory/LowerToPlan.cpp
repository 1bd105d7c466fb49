#include "graph/dialects/map/Map.h"
#include "graph/memory/Memory.h"
#include "graph/memory/Overwrites.h"
#include "graph/schedule/ReportEntry.h"

namespace fervor::graph {
namespace {

/// The tensor whose memory this one is.
Value rootOf(Value tensor) {
  while (auto alias = tensor.getDefiningOp<map::AliasOp>())
    tensor = alias.getInput();
  return tensor;
}

SmallVector<Value> outputsOf(mo::GraphOp graph) {
  return llvm::map_to_vector(graph.getBody()->getTerminator()->getOperands(), rootOf);
}

/// The uses of a tensor's memory, under any shape.
SmallVector<mlir::OpOperand *> usesOf(Value tensor) {
  SmallVector<mlir::OpOperand *> uses;
  for (mlir::OpOperand &use : tensor.getUses())
    if (auto alias = dyn_cast<map::AliasOp>(use.getOwner()))
      uses.append(usesOf(alias));
    else
      uses.push_back(&use);
  return uses;
}

mlir::DictionaryAttr about(Operation *branchOrLoop) {
  ReportEntry entry(branchOrLoop, branchOrLoop->getName().stripDialect());
  entry.addLineOf(branchOrLoop);
  return entry.write();
}

class PlanBuilder {
public:
  explicit PlanBuilder(plan::ProgramOp program)
      : builder(OpBuilder::atBlockEnd(&program.getRegion().emplaceBlock())),
        bufferType(plan::BufferType::get(program.getContext())),
        kernels(program->getParentOfType<mlir::ModuleOp>()),
        isOnHost(program.getDevice() == "cpu") {}

  LogicalResult lowerProgram(mo::GraphOp graph);

private:
  LogicalResult lowerOperations(mo::GraphOp graph);
  /// The last `slices` of the destinations are none of the inputs.
  LogicalResult lowerBody(mo::GraphOp body, ValueRange inputs, ValueRange destinations,
                          size_t slices = 0);
  LogicalResult lowerBranch(mo::BranchOp branch);
  LogicalResult lowerLoop(mo::LoopOp loop);
  bool canUpdateInPlace(Value carried, Value successor, ArrayRef<Value> outputs) const;

  Value temporary(Location location, TensorType type);
  /// Allocates for a tensor that has not been given a place.
  Value bufferOf(Value tensor);
  SmallVector<Value> buffersOf(ValueRange tensors) {
    return llvm::map_to_vector(tensors, [&](Value tensor) { return bufferOf(tensor); });
  }
  void copy(Value tensor, Value destination);

  OpBuilder builder;
  Type bufferType;
  KernelTable kernels;
  bool isOnHost;
  DenseSet<Value> kept;
  DenseMap<Value, Value> buffers;
};

Value PlanBuilder::temporary(Location location, TensorType type) {
  return plan::TemporaryOp::create(builder, location, bufferType, bytesOf(type), nullptr);
}

Value PlanBuilder::bufferOf(Value tensor) {
  tensor = rootOf(tensor);
  Value &buffer = buffers[tensor];
  if (!buffer && kept.contains(tensor))
    buffer = plan::ResultOp::create(builder, tensor.getLoc(), bufferType, bytesOf(typeOf(tensor)),
                                    ValueRange());
  else if (!buffer)
    buffer = temporary(tensor.getLoc(), typeOf(tensor));
  return buffer;
}

void PlanBuilder::copy(Value tensor, Value destination) {
  if (Value source = bufferOf(tensor); source != destination && typeOf(tensor).count() != 0)
    plan::CopyOp::create(builder, tensor.getLoc(), source, destination, bytesOf(typeOf(tensor)));
}

LogicalResult PlanBuilder::lowerBody(mo::GraphOp body, ValueRange inputs, ValueRange destinations,
                                     size_t slices) {
  for (auto [input, buffer] : llvm::zip_equal(body.getOps<mo::InputOp>(), inputs))
    buffers[input] = buffer;
  SmallVector<Value> outputs = outputsOf(body);
  for (auto [output, destination] : llvm::zip_equal(outputs, destinations))
    buffers.try_emplace(output, destination);
  // A slice that is an input is copied first, which leaves that input free to be overwritten.
  auto copyOutputs = [&](bool isFirst) {
    for (auto [position, output] : llvm::enumerate(outputs))
      if (isFirst == (position + slices >= outputs.size() && output.getDefiningOp<mo::InputOp>()))
        copy(output, destinations[position]);
  };
  copyOutputs(true);
  if (failed(lowerOperations(body)))
    return failure();
  copyOutputs(false);
  return success();
}

LogicalResult PlanBuilder::lowerBranch(mo::BranchOp branch) {
  SmallVector<Value> inputs = buffersOf(branch.getInputs()),
                     results = buffersOf(branch.getResults());
  auto lowered = plan::BranchOp::create(builder, branch.getLoc(), bufferOf(branch.getChoice()),
                                        about(branch), branch.getBodies().size());
  OpBuilder::InsertionGuard insertion(builder);
  for (auto [body, region] : llvm::zip(mo::bodiesOf(branch), lowered.getBodies())) {
    builder.createBlock(&region);
    if (failed(lowerBody(body, inputs, results)))
      return failure();
  }
  return success();
}

/// Whether a step can put the next value of what a loop carries where the present one is.
bool PlanBuilder::canUpdateInPlace(Value carried, Value successor, ArrayRef<Value> outputs) const {
  if (successor == carried)
    return true;
  // Outputs that have no place of their own are copied when all else is done.
  if (llvm::is_contained(outputs, carried))
    return false;
  Operation *writer = successor.getDefiningOp();
  SmallVector<mlir::OpOperand *> uses = usesOf(carried);
  unsigned result = cast<mlir::OpResult>(successor).getResultNumber();
  return isa<mo::InputOp>(writer) || llvm::all_of(uses, [&](mlir::OpOperand *use) {
           // The only output that it can be is a slice, which is copied before the step.
           if (Operation *user = use->getOwner(); user != writer)
             return user->isBeforeInBlock(writer) || user->hasTrait<mlir::OpTrait::IsTerminator>();
           if (auto loop = dyn_cast<mo::LoopOp>(writer))
             return result < loop.getCarried() &&
                    use->getOperandNumber() == !loop.getTimes() + loop.getShared() + result;
           auto launch = dyn_cast<mogg::LaunchOp>(writer);
           return launch && canOverwrite(kernels.find(launch.getKernel()), use->getOperandNumber(),
                                         launch.getInputs().size() + result);
         });
}

LogicalResult PlanBuilder::lowerLoop(mo::LoopOp loop) {
  mo::GraphOp body = mo::bodiesOf(loop).front();
  auto taken = llvm::to_vector_of<Value>(body.getOps<mo::InputOp>());
  SmallVector<Value> given = outputsOf(body);
  size_t shared = loop.getShared(), carried = loop.getCarried(), flags = !loop.getTimes();
  SmallVector<Value> inputs = buffersOf(loop.passed()), outputs = buffersOf(loop.getResults());

  Value condition;
  if (flags) {
    condition = temporary(loop.getLoc(), typeOf(loop.getInputs().front()));
    copy(loop.getInputs().front(), condition);
  }
  // Each entry of these is replaced by an argument of the loop's body.
  SmallVector<Value *> moving;
  SmallVector<Value> swapped, stepped;
  Exprs bytes, strides;
  struct Move {
    Value source, destination;
    Expr bytes;
  };
  SmallVector<Move> afterStep, afterLoop;
  auto write = [&](ArrayRef<Move> moves) {
    for (const Move &move : moves)
      plan::CopyOp::create(builder, loop.getLoc(), move.source, move.destination, move.bytes);
  };
  for (size_t index = 0; index < carried; ++index) {
    Value &input = inputs[shared + index], &output = outputs[index];
    TensorType type = typeOf(taken[shared + index]);
    // A small value gets memory of the loop's own, which a routine can turn into a register.
    bool isSmall = isOnHost && fitsRegister(bytesOf(type));
    if (isSmall) {
      Value own = temporary(loop.getLoc(), type);
      afterLoop.push_back({own, std::exchange(output, own), bytesOf(type)});
    }
    copy(loop.passed()[shared + index], output);
    input = output;
    if (canUpdateInPlace(taken[shared + index], given[flags + index],
                         ArrayRef(given).take_front(flags + carried)))
      continue;
    if (isSmall && llvm::isPowerOf2_64(*type.count().constant())) {
      output = temporary(loop.getLoc(), type);
      afterStep.push_back({output, input, bytesOf(type)});
      continue;
    }
    swapped.append({output, temporary(loop.getLoc(), type)});
    bytes.push_back(bytesOf(type));
    moving.append({&input, &output});
  }
  auto step = [&](Value &buffer, Value slice) {
    stepped.push_back(buffer);
    strides.push_back(bytesOf(typeOf(slice)));
    moving.push_back(&buffer);
  };
  for (size_t index = shared + carried; index < inputs.size(); ++index)
    step(inputs[index], taken[index]);
  for (size_t index = carried; index < outputs.size(); ++index)
    step(outputs[index], given[index]);

  auto lowered = plan::LoopOp::create(builder, loop.getLoc(), condition, swapped, stepped,
                                      mo::ExprsAttr::get(loop.getContext(), bytes),
                                      mo::ExprsAttr::get(loop.getContext(), strides),
                                      loop.getTimesAttr(), loop.getReversedAttr(), about(loop));
  write(afterLoop);
  OpBuilder::InsertionGuard insertion(builder);
  Block *block = builder.createBlock(&lowered.getRegion());
  for (Value *buffer : moving)
    *buffer = block->addArgument(bufferType, loop.getLoc());
  if (condition)
    outputs.insert(outputs.begin(), condition);
  if (failed(lowerBody(body, inputs, outputs, loop.getNumResults() - carried)))
    return failure();
  write(afterStep);
  return success();
}

LogicalResult PlanBuilder::lowerOperations(mo::GraphOp graph) {
  for (Operation &op : graph.getBody()->without_terminator()) {
    LogicalResult outcome = success();
    if (auto require = dyn_cast<mo::RequireOp>(op)) {
      plan::RequireOp::create(builder, op.getLoc(), require.getValue(), require.getMessage());
    } else if (auto launch = dyn_cast<mogg::LaunchOp>(op)) {
      SmallVector<Value> operands = buffersOf(launch.getInputs());
      operands.append(buffersOf(launch.getResults()));
      plan::LaunchOp::create(builder, op.getLoc(), launch.getKernel(), operands, launch.getSizes(),
                             launch.getAbout());
    } else if (auto branch = dyn_cast<mo::BranchOp>(op)) {
      outcome = lowerBranch(branch);
    } else if (auto loop = dyn_cast<mo::LoopOp>(op)) {
      outcome = lowerLoop(loop);
    } else if (isa<mo::ConstantOp>(op) && typeOf(op.getResult(0)).count() == 0) {
      bufferOf(op.getResult(0));
    } else if (!isa<mo::InputOp, map::AliasOp>(op)) {
      outcome = op.emitOpError("has not been bound to a kernel");
    }
    if (failed(outcome))
      return failure();
  }
  return success();
}

LogicalResult PlanBuilder::lowerProgram(mo::GraphOp graph) {
  kept.insert_range(outputsOf(graph));
  for (mo::InputOp input : graph.getOps<mo::InputOp>())
    buffers[input] = plan::InputOp::create(builder, input.getLoc(), bufferType, input.getType());
  if (failed(lowerOperations(graph)))
    return failure();
  Operation *output = graph.getBody()->getTerminator();
  plan::OutputOp::create(builder, output->getLoc(), buffersOf(output->getOperands()),
                         builder.getTypeArrayAttr(output->getOperandTypes()));
  return success();
}

void eraseWithBodies(mo::GraphOp graph) {
  SmallVector<mo::GraphOp> bodies;
  for (Operation &op : *graph.getBody())
    bodies.append(mo::bodiesOf(&op));
  graph.erase();
  for (mo::GraphOp body : bodies)
    eraseWithBodies(body);
}

} // namespace

plan::ProgramOp lowerToPlan(mo::GraphOp graph) {
  OpBuilder builder(graph);
  auto program =
      plan::ProgramOp::create(builder, graph.getLoc(), graph.getDevice().value_or("cpu"), nullptr);
  if (failed(PlanBuilder(program).lowerProgram(graph))) {
    program.erase();
    return {};
  }
  eraseWithBodies(graph);
  return program;
}

} // namespace fervor::graph
