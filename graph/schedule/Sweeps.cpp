// Turns a sweep into nested loops. Each value is computed in the outermost loop that can.
#include "graph/schedule/RowPasses.h"
#include "graph/schedule/Schedule.h"

namespace fervor::graph {
namespace {

class SweepScheduler {
public:
  SweepScheduler(map::SweepOp sweep, KernelSite &kernel)
      : sweep(sweep), kernel(kernel), rowPasses(sweep), location(sweep.getLoc()) {}

  void run();

private:
  struct Scope {
    /// Inserts before the loop that is open inside this one, if there is any.
    OpBuilder builder;
    /// Counters below this have their values here.
    unsigned counters;
    DenseMap<Value, Value> values = DenseMap<Value, Value>();
  };

  void chooseLoops();
  /// Undoes `chooseLoops`, but for whether neighbours in memory lie along the row.
  Operation *makeThreads();
  Exprs accessOffsets(bool alongRow);
  Expr moved(const Expr &expr) const { return domain.substituteLoops(expr, site.counters); }
  Expr workIn(unsigned firstLoop);

  void enter(Operation *loop, unsigned counters);
  mogg::LoopOp openLoop(unsigned counter, map::ReduceOp reduction);
  void emitPass(unsigned pass);
  void emitStores(ArrayRef<std::pair<Value, map::StoreOp>> stores, unsigned pass);
  /// Returns the value's copy, and the depth of the scope that holds it.
  std::pair<Value, size_t> emit(Value value, unsigned pass);

  map::SweepOp sweep;
  KernelSite &kernel;
  RowPasses rowPasses;
  Location location;

  /// The loops that threads share, then perhaps one of vectors, then those along the row.
  Domain domain;
  Site site;
  unsigned sharedLoops = 0, outerLoops = 0, vectorLoop = 0, width = 1;
  bool walksStrips = false;
  SmallVector<Scope, 8> scopes;
};

Exprs SweepScheduler::accessOffsets(bool alongRow) {
  Exprs offsets;
  for (Operation &op : *sweep.getBody())
    if (isa<map::LoadOp, map::StoreOp>(op) && (!alongRow || rowPasses.varies(&op)))
      offsets.push_back(moved(indicesOf(&op).front()));
  return offsets;
}

void SweepScheduler::chooseLoops() {
  Exprs indices;
  for (Operation &op : *sweep.getBody())
    indices.append(indicesOf(&op));
  Refinement refined = refine(Domain(sweep.getSizes()), indices);
  domain = refined.domain;
  site.counters = refined.counters;

  bool reduces = rowPasses.passes.size() > 1;
  Exprs offsets = accessOffsets(reduces);
  SmallVector<unsigned> outer, inner;
  std::optional<unsigned> best;
  for (auto [loop, size] : llvm::enumerate(domain.sizes)) {
    if (refined.parents[loop] == 1 && !reduces)
      continue;
    (refined.parents[loop] == 0 ? outer : inner).push_back(loop);
    if (!best || domain.sizes[*best] == 1 ||
        (size != 1 && scatteredCount(offsets, loop) <= scatteredCount(offsets, *best)))
      best = loop;
  }
  bool runsAlongRow = refined.parents[*best] == 1;
  SmallVector<unsigned> &level = runsAlongRow ? inner : outer;
  auto moveLast = [&](unsigned loop) {
    llvm::erase(level, loop);
    level.push_back(loop);
  };
  if (const unsigned *other = llvm::find_if(outer,
                                            [&](unsigned loop) {
                                              return loop != *best &&
                                                     llvm::any_of(offsets, [&](const Expr &offset) {
                                                       return strideOf(offset, loop) == 1 &&
                                                              scatteredCount(offset, *best) > 0;
                                                     });
                                            });
      !reduces && other != outer.end()) {
    moveLast(*other);
    walksStrips = true;
  }
  moveLast(*best);
  width = vectorWidth(*sweep.getBody(), domain.sizes[*best],
                      scatteredCount(offsets, *best) == 0 ? product(domain.sizes) : 0,
                      kernel.vectorBits);

  // A masked store costs more than a few plain ones.
  if (!reduces && domain.sizes[*best] == 3 && costOf(*sweep.getBody()) <= 2 * shortStep)
    width = 1;

  outerLoops = outer.size();
  sharedLoops = outerLoops - !runsAlongRow;
  vectorLoop = outerLoops - 1 + (runsAlongRow ? inner.size() : 0);
  Exprs renumbered(domain.sizes.size()), sizes;
  for (unsigned loop : llvm::concat<unsigned>(outer, inner)) {
    renumbered[loop] = Expr::loop(sizes.size());
    sizes.push_back(domain.sizes[loop]);
  }
  domain.sizes = sizes;
  for (Expr &counter : site.counters)
    counter = domain.substituteLoops(counter, renumbered);
}

Operation *SweepScheduler::makeThreads() {
  bool reduces = rowPasses.passes.size() > 1, runsAcross = reduces && vectorLoop < outerLoops;
  domain.sizes = Exprs(sweep.getSizes());
  site.counters = domain.counters();
  domain.sizes.resize(1 + reduces);
  sharedLoops = outerLoops = 1;
  vectorLoop = domain.sizes.size();
  return mogg::ThreadsOp::create(kernel.builder, location, domain.sizes[0],
                                 reduces ? domain.sizes[1] : 1, runsAcross);
}

/// The cost of one count of the loop before `firstLoop`, in the units of `tensor_kernels.tasks`.
Expr SweepScheduler::workIn(unsigned firstLoop) {
  constexpr unsigned fullWidth = 16;
  unsigned lanes = std::min({width, kernel.vectorBits / 32, fullWidth});
  return product(ArrayRef(domain.sizes).drop_front(firstLoop)) *
         (std::max(costOf(*sweep.getBody()), 1U) * fullWidth / lanes);
}

void SweepScheduler::enter(Operation *loop, unsigned counters) {
  scopes.back().builder.setInsertionPoint(loop);
  scopes.push_back({OpBuilder::atBlockEnd(&loop->getRegion(0).emplaceBlock()), counters});
}

mogg::LoopOp SweepScheduler::openLoop(unsigned counter, map::ReduceOp reduction) {
  OpBuilder &builder = scopes.back().builder;
  auto loop = mogg::LoopOp::create(builder, reduction ? reduction.getLoc() : location,
                                   reduction ? reduction.getType() : Type(), counter,
                                   domain.sizes[counter], nullptr, false, nullptr,
                                   reduction ? reduction.getFunctionAttr() : nullptr);
  if (counter == vectorLoop)
    loop.setWidth(width);
  // With only one row, threads must share the work along it.
  if (counter == outerLoops && vectorLoop >= outerLoops && sweep.getSizes()[0] == 1 &&
      !kernel.isForDevice())
    loop.setCostAttr(mo::ExprAttr::get(builder.getContext(), workIn(counter + 1)));
  enter(loop, counter + 1);
  return loop;
}

std::pair<Value, size_t> SweepScheduler::emit(Value value, unsigned pass) {
  for (auto [depth, scope] : llvm::enumerate(scopes))
    if (Value copy = scope.values.lookup(value))
      return {copy, depth};
  Operation *op = value.getDefiningOp();
  map::StoreOp saved = rowPasses.savedBefore(value, pass);
  size_t depth = saved ? scopes.size() - 1 : 0;
  mlir::IRMapping mapping;
  if (!saved) {
    for (Value input : op->getOperands()) {
      auto [copy, inputDepth] = isa<TensorType>(input.getType())
                                    ? std::pair(kernel.inputs.lookup(input), size_t{0})
                                    : emit(input, pass);
      mapping.map(input, copy);
      depth = std::max(depth, inputDepth);
    }
    for (const Expr &index : indicesOf(op))
      moved(index).anyAtom([&](const Atom &atom) {
        while (atom.kind == Atom::Kind::Loop && atom.index >= scopes[depth].counters)
          ++depth;
        return false;
      });
  }
  Scope &scope = scopes[depth];
  ElementBuilder make(scope.builder, op->getLoc(), domain);
  scope.values[value] = saved ? make.load(kernel.results[saved.getTarget()], value.getType(),
                                          {moved(saved.getOffset())})
                              : make.copy(op, site, mapping);
  return {scope.values[value], depth};
}

void SweepScheduler::emitStores(ArrayRef<std::pair<Value, map::StoreOp>> stores, unsigned pass) {
  // A store may overwrite a value that was saved in its place, so all are computed first.
  auto values =
      llvm::map_to_vector(stores, [&](auto entry) { return emit(entry.first, pass).first; });
  for (auto [value, entry] : llvm::zip(values, stores)) {
    map::StoreOp store = entry.second;
    mogg::StoreOp::create(scopes.back().builder, location, value, kernel.results[store.getTarget()],
                          moved(store.getOffset()));
  }
}

void SweepScheduler::emitPass(unsigned pass) {
  auto &[reduction, stores] = rowPasses.passes[pass];
  if (!reduction && stores.empty())
    return;
  SmallVector<mogg::LoopOp> loops;
  for (unsigned counter = outerLoops; counter < domain.sizes.size(); ++counter)
    loops.push_back(openLoop(counter, reduction));
  Value term = reduction ? emit(reduction.getInput(), pass).first : nullptr;
  emitStores(stores, pass);
  for (mogg::LoopOp loop : llvm::reverse(loops)) {
    if (reduction) {
      mogg::YieldOp::create(scopes.back().builder, location, term);
      term = loop.getResult();
    }
    scopes.pop_back();
    scopes.back().builder.setInsertionPointAfter(loop);
  }
  if (reduction)
    scopes.back().values[reduction] = term;
}

void SweepScheduler::run() {
  chooseLoops();
  bool hasColumns = sharedLoops < outerLoops && !kernel.isForDevice();
  scopes.push_back({kernel.builder, 0});
  Operation *rows = kernel.isForDevice()
                        ? makeThreads()
                        : mogg::RowsOp::create(kernel.builder, location,
                                               ArrayRef(domain.sizes).take_front(sharedLoops),
                                               hasColumns ? domain.sizes[vectorLoop] : 1,
                                               workIn(outerLoops), walksStrips);
  enter(rows, sharedLoops);
  if (hasColumns)
    openLoop(vectorLoop, nullptr).setPiece(true);
  for (unsigned pass = 0; pass < rowPasses.passes.size(); ++pass)
    emitPass(pass);
  SmallVector<std::pair<Value, map::StoreOp>> stores;
  for (map::StoreOp store : sweep.getOps<map::StoreOp>())
    if (!rowPasses.varies(store))
      stores.emplace_back(store.getValue(), store);
  emitStores(stores, 0);
}

} // namespace

void scheduleSweep(map::SweepOp sweep, KernelSite &kernel) { SweepScheduler(sweep, kernel).run(); }

} // namespace fervor::graph
