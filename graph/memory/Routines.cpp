// Turns control flow, and runs of small launches, into kernels that call or hold the others.
#include "graph/dialects/map/Map.h"
#include "graph/dialects/mo/KernelStructure.h"
#include "graph/loops/Elements.h"
#include "graph/memory/Memory.h"
#include "graph/memory/Overwrites.h"
#include "mlir/Transforms/RegionUtils.h"

namespace fervor::graph {
namespace {

/// In the units of `mogg.rows`: a few hundred nanoseconds, beside which a launch is not free.
constexpr int64_t maxInlinedCost = 10'000;
/// A kernel with more launches is compiled once and shared, unless it is in a loop.
constexpr unsigned maxInlinedLaunches = 4;
constexpr int64_t maxInlinedUpdates = 1024;
/// LLVM's time grows faster than a function's length.
constexpr size_t maxRunLength = 24;

class Outliner {
public:
  explicit Outliner(plan::ProgramOp program)
      : program(program), kernels(program->getParentOfType<mlir::ModuleOp>()) {
    program.walk([&](plan::LaunchOp launch) { ++launches[launch.getKernel()]; });
  }

  void run();

private:
  bool isSmall(plan::LaunchOp launch);
  void inlineLaunch(plan::LaunchOp launch);
  void outline(ArrayRef<Operation *> run);

  plan::ProgramOp program;
  KernelTable kernels;
  llvm::StringMap<unsigned> launches;
  unsigned routines = 0;
};

/// Whether a library kernel writes a few elements into its first operand.
bool isSmallUpdate(plan::LaunchOp launch, mogg::ExecuteOp execute) {
  auto structure = mo::KernelStructure::read(execute.getStructure());
  auto ports = llvm::to_vector(llvm::make_pointer_range(*execute.getBody()));
  auto bufferOf = [&](Operation *port) {
    auto memory = dyn_cast<mogg::MemoryOp>(port);
    return memory
               ? launch.getBuffers()[cast<mlir::BlockArgument>(memory.getBuffer()).getArgNumber()]
               : Value();
  };
  auto isShort = [](Operation *port) {
    auto memory = dyn_cast<mogg::MemoryOp>(port);
    Expr count = product(memory ? memory.getShape() : cast<mogg::ClosureOp>(port).getShape());
    return count.constant().value_or(INT64_MAX) <= maxInlinedUpdates;
  };
  return structure.updatesInput && structure.path.empty() && execute.getBatches() == 1 &&
         bufferOf(ports.front()) && bufferOf(ports.front()) == bufferOf(ports.back()) &&
         llvm::all_of(ArrayRef(ports).drop_front().drop_back(), isShort);
}

bool Outliner::isSmall(plan::LaunchOp launch) {
  mogg::KernelOp kernel = kernels.find(launch.getKernel());
  if (!kernel || program.getDevice() != "cpu" || !launch.getSizes().empty())
    return false;
  if (auto execute = dyn_cast<mogg::ExecuteOp>(kernel.getBody()->back()))
    return launch->getParentOfType<plan::LoopOp>() && isSmallUpdate(launch, execute);
  auto rows = dyn_cast<mogg::RowsOp>(kernel.getBody()->back());
  if (!rows)
    return false;
  std::optional<int64_t> cost =
      (product(rows.getSizes()) * rows.getColumns() * rows.getCost()).constant();
  return cost && *cost <= maxInlinedCost &&
         (launch->getParentOfType<plan::LoopOp>() ||
          launches.lookup(launch.getKernel()) <= maxInlinedLaunches);
}

void Outliner::inlineLaunch(plan::LaunchOp launch) {
  OpBuilder builder(launch);
  auto inlined = plan::InlineOp::create(builder, launch.getLoc(), launch.getBuffers());
  mlir::IRMapping mapping;
  kernels.find(launch.getKernel()).getRegion().cloneInto(&inlined.getRegion(), mapping);
  launch.erase();
}

Exprs symbolsIn(Operation *routine) {
  llvm::SetVector<unsigned> symbols;
  auto note = [&](const Expr &expr) {
    expr.anyAtom([&](const Atom &atom) {
      return atom.kind == Atom::Kind::Symbol && (symbols.insert(atom.index), false);
    });
  };
  routine->walk([&](Operation *op) {
    for (mlir::NamedAttribute entry : op->getAttrDictionary())
      if (auto one = dyn_cast<mo::ExprAttr>(entry.getValue()))
        note(one.getValue());
      else if (auto list = dyn_cast<mo::ExprsAttr>(entry.getValue()))
        llvm::for_each(list.getValue(), note);
  });
  return llvm::map_to_vector<4>(symbols, Expr::symbol);
}

/// What a profile calls the routine.
mlir::DictionaryAttr describeRun(ArrayRef<Operation *> run, mlir::Builder &builder) {
  SmallVector<mlir::Attribute> parts;
  for (Operation *op : run)
    if (auto about = op->getAttrOfType<mlir::DictionaryAttr>("about"))
      if (mlir::Attribute name = about.get("name"))
        parts.push_back(name);
  return builder.getDictionaryAttr(builder.getNamedAttr("parts", builder.getArrayAttr(parts)));
}

void Outliner::outline(ArrayRef<Operation *> run) {
  Location location = run.back()->getLoc();
  OpBuilder builder(program);
  mlir::DictionaryAttr about = describeRun(run, builder);
  auto kernel =
      mogg::KernelOp::create(builder, location, "routine_" + std::to_string(routines++), 0);
  Block *entry = builder.createBlock(&kernel.getRegion());
  auto routine = plan::RoutineOp::create(builder, location, Exprs());
  Block *body = builder.createBlock(&routine.getRegion());

  Operation *next = run.back()->getNextNode();
  for (Operation *op : run)
    op->moveBefore(body, body->end());
  routine.walk([&](Operation *op) {
    if (isa<plan::TemporaryOp, plan::RequireOp>(op))
      op->moveBefore(next);
    else if (auto launch = dyn_cast<plan::LaunchOp>(op); launch && isSmall(launch))
      inlineLaunch(launch);
  });

  llvm::SetVector<Value> buffers;
  routine.walk([&](Operation *op) {
    for (Value buffer : op->getOperands())
      if (buffer.getParentBlock() == program.getBody())
        buffers.insert(buffer);
  });
  // What is small and the routine's own moves to its stack, and so perhaps into registers.
  buffers.remove_if([&](Value buffer) {
    auto temporary = buffer.getDefiningOp<plan::TemporaryOp>();
    if (!temporary || program.getDevice() != "cpu" || !fitsRegister(temporary.getBytes()) ||
        !llvm::all_of(buffer.getUsers(), [&](Operation *op) { return routine->isAncestor(op); }))
      return false;
    temporary->moveBefore(body, body->begin());
    temporary.removeOffsetAttr();
    return true;
  });
  for (Value buffer : buffers)
    mlir::replaceAllUsesInRegionWith(buffer, entry->addArgument(buffer.getType(), location),
                                     routine.getRegion());
  Exprs symbols = symbolsIn(routine);
  routine.setSymbols(symbols);
  kernel.setSymbols(symbols.size());
  builder.setInsertionPoint(next);
  plan::LaunchOp::create(builder, location, kernel.getSymName(), buffers.getArrayRef(), symbols,
                         about);
}

void Outliner::run() {
  SmallVector<SmallVector<Operation *>> runs(1);
  for (Operation &op : *program.getBody()) {
    auto launch = dyn_cast<plan::LaunchOp>(op);
    if (!launch && !isa<plan::CopyOp, plan::BranchOp, plan::LoopOp>(op))
      continue;
    bool joins = !launch || isSmall(launch);
    if (!joins || runs.back().size() >= maxRunLength)
      runs.emplace_back();
    if (joins)
      runs.back().push_back(&op);
  }
  for (ArrayRef<Operation *> run : runs)
    if (run.size() > 1 || (run.size() == 1 && !isa<plan::LaunchOp>(run.front())))
      outline(run);

  auto module = program->getParentOfType<mlir::ModuleOp>();
  DenseSet<StringRef> launched;
  module.walk([&](plan::LaunchOp launch) { launched.insert(launch.getKernel()); });
  for (mogg::KernelOp kernel : llvm::make_early_inc_range(module.getOps<mogg::KernelOp>()))
    if (!launched.contains(kernel.getSymName()))
      kernel.erase();
}

} // namespace

void formRoutines(plan::ProgramOp program) { Outliner(program).run(); }

} // namespace fervor::graph
