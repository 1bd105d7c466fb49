#include "graph/dialects/mo/KernelStructure.h"
#include "graph/fusion/Fusion.h"
#include "graph/simplify/Simplify.h"

namespace fervor::graph {
namespace {

/// Work that may be repeated for each use, rather than stored.
constexpr unsigned maxRepeatedCost = 4;
/// The same for work that reads no memory, such as a mask made from indices.
constexpr unsigned maxGeneratedCost = 16;
/// Each reshape of a transposed tensor can double the length of an index.
constexpr size_t maxIndexAtoms = 200;

map::NestOp nestOf(map::LoadOp load) { return cast<map::NestOp>(load->getParentOp()); }

Site siteOf(map::LoadOp load) {
  return {Exprs(load.getIndices()), load.getValues(), load.getMask()};
}

SmallVector<map::LoadOp> loadsFrom(map::NestOp producer) {
  SmallVector<map::LoadOp> loads;
  for (Operation *user : producer->getUsers())
    if (auto load = dyn_cast<map::LoadOp>(user))
      loads.push_back(load);
  return loads;
}

/// Whether the body only moves elements, or widens them.
bool isView(Block &body) {
  Value element = body.back().getOperand(0);
  if (auto widening = element.getDefiningOp<map::CastOp>())
    if (mo::byteSize(widening.getInput().getType()) <= mo::byteSize(element.getType()))
      element = widening.getInput();
  auto load = element.getDefiningOp<map::LoadOp>();
  return load && load->getNumOperands() == 1;
}

/// Whether the load reads each element several times.
bool rereads(map::LoadOp load) {
  map::NestOp nest = nestOf(load);
  if (!load.getValues().empty())
    return true;
  if (nest.getLazy())
    for (mlir::OpOperand &use : nest->getUses())
      if (auto kernel = dyn_cast<map::KernelOp>(use.getOwner()))
        if (mo::KernelStructure::read(kernel.getStructure()).inputs[use.getOperandNumber()] ==
            mo::KernelStructure::Access::Repeated)
          return true;
  Expr offset = offsetOf(load);
  std::optional<int64_t> reads = product(nest.getSizes()).constant();
  std::optional<int64_t> count = typeOf(load.getTensor()).count().constant();
  return (reads && count && !load.getMask() && *reads > *count) ||
         llvm::any_of(llvm::enumerate(nest.getSizes()), [&](auto loop) {
           return loop.value() != 1 && !offset.uses(Atom::Kind::Loop, loop.index());
         });
}

/// The offsets that the producer's loads would have in place of `load`.
Exprs offsetsInPlaceOf(map::NestOp producer, map::LoadOp load) {
  Domain domain(nestOf(load).getSizes());
  Exprs offsets;
  for (Operation &op : *producer.getBody()) {
    auto inner = dyn_cast<map::LoadOp>(op);
    for (const Expr &index : inner ? Exprs{offsetOf(inner)} : indicesOf(&op))
      offsets.push_back(domain.substituteLoops(index, load.getIndices()));
  }
  return offsets;
}

/// A kernel's own loops cannot be cut, so a division by lanes would stay in its prologue.
bool suitsPort(ArrayRef<Expr> offsets, map::NestOp port) {
  auto isStridedAlong = [&](unsigned loop) {
    return llvm::all_of(offsets, [&](const Expr &offset) { return !!strideOf(offset, loop); });
  };
  auto isDenseAlong = [&](unsigned loop) {
    return port.getSizes()[loop] != 1 && llvm::all_of(offsets, [&](const Expr &offset) {
             return strideOf(offset, loop) == 0 || strideOf(offset, loop) == 1;
           });
  };
  if (!llvm::all_of(port->getUsers(), llvm::IsaPred<map::MatmulOp>))
    return isStridedAlong(2);
  return (isStridedAlong(1) && isStridedAlong(2)) || isDenseAlong(1) || isDenseAlong(2);
}

size_t atomCount(const Expr &expr) {
  size_t count = 0;
  expr.anyAtom([&](const Atom &) { return ++count > maxIndexAtoms; });
  return count;
}

Value behindViews(Value tensor) {
  auto nest = tensor.getDefiningOp<map::NestOp>();
  if (!nest || nest.getInner() > 0 || !isView(*nest.getBody()))
    return tensor;
  return behindViews((*nest.getOps<map::LoadOp>().begin()).getTensor());
}

/// A kernel could not update an input in place if its other operands read that input meanwhile.
bool readsWhatIsUpdated(map::NestOp producer, map::NestOp port) {
  return llvm::any_of(port->getUses(), [&](mlir::OpOperand &use) {
    auto kernel = dyn_cast<map::KernelOp>(use.getOwner());
    if (!kernel || use.getOperandNumber() == 0 ||
        !mo::KernelStructure::read(kernel.getStructure()).updatesInput)
      return false;
    Value target = behindViews(kernel->getOperand(0));
    return target.getDefiningOp<mo::InputOp>() &&
           llvm::any_of(producer.getOps<map::LoadOp>(),
                        [&](map::LoadOp load) { return behindViews(load.getTensor()) == target; });
  });
}

bool fits(map::NestOp producer, map::LoadOp load) {
  map::NestOp nest = nestOf(load);
  if (nest.getLazy() && readsWhatIsUpdated(producer, nest))
    return false;
  // An offset is not an index for each of the producer's loops.
  if (load.getIndices().size() != producer.getSizes().size())
    return false;
  unsigned cost = costOf(*producer.getBody());
  if (cost > 1 && cost + costOf(*nest.getBody()) > maxKernelCost)
    return false;
  Exprs offsets = offsetsInPlaceOf(producer, load);
  return llvm::all_of(offsets, [](const Expr &expr) { return atomCount(expr) <= maxIndexAtoms; }) &&
         (!nest.getLazy() || suitsPort(offsets, nest));
}

void inlineAt(map::NestOp producer, map::LoadOp load) {
  ElementBuilder make(OpBuilder(load), load.getLoc(), nestOf(load).getSizes());
  load.replaceAllUsesWith(make.copyBody(producer, siteOf(load)));
  load.erase();
}

void inlineEverywhere(map::NestOp producer) {
  for (map::LoadOp load : loadsFrom(producer))
    if (fits(producer, load))
      inlineAt(producer, load);
}

class Inliner {
public:
  void noteSources(map::NestOp nest);
  void visit(map::NestOp producer);

private:
  bool paysAt(map::NestOp producer, map::LoadOp load) const;

  /// Nests that compute on a result of their own size, and so may become its epilogue.
  DenseSet<Operation *> followers;
};

void Inliner::noteSources(map::NestOp nest) {
  for (map::LoadOp load : nest.getOps<map::LoadOp>()) {
    Operation *source = load.getTensor().getDefiningOp();
    auto other = dyn_cast<map::NestOp>(source);
    bool isStored =
        other ? other.getInner() > 0 : !isa<mo::InputOp, mo::BranchOp, mo::LoopOp>(source);
    if ((isStored && typeOf(load.getTensor()).count() == nest.getType().count()) ||
        followers.contains(source))
      followers.insert(nest);
  }
}

bool Inliner::paysAt(map::NestOp producer, map::LoadOp load) const {
  // A prologue may run more than once for an element, and an epilogue never does.
  if (nestOf(load).getLazy() && followers.contains(producer))
    return false;
  // Work on a scalar leaves the loops when they are scheduled.
  bool isHoisted = producer.getType().count() == 1 && !nestOf(load).getLazy();
  return isHoisted || !rereads(load) || costOf(*producer.getBody()) <= maxRepeatedCost;
}

void Inliner::visit(map::NestOp producer) {
  if (isView(*producer.getBody()))
    return inlineEverywhere(producer);
  SmallVector<map::LoadOp> loads = loadsFrom(producer);
  if (loads.size() == 1 && producer->hasOneUse() && paysAt(producer, loads[0]) &&
      fits(producer, loads[0]))
    inlineAt(producer, loads[0]);
}

bool canInline(map::NestOp nest) { return nest.getInner() == 0 && !nest.getLazy(); }

} // namespace

void inlineProducers(mo::GraphOp graph) {
  auto nests = llvm::to_vector(graph.getOps<map::NestOp>());
  Inliner inliner;
  for (map::NestOp nest : nests) {
    mergeEqualOperations(*nest.getBody());
    inliner.noteSources(nest);
    if (canInline(nest) && nest.getOps<map::LoadOp>().empty() &&
        costOf(*nest.getBody()) <= maxGeneratedCost)
      inlineEverywhere(nest);
  }
  // Consumers first: each body is copied once, straight to where it ends up.
  for (map::NestOp nest : llvm::reverse(nests)) {
    if (canInline(nest))
      inliner.visit(nest);
    if (nest->use_empty())
      nest.erase();
  }
  for (map::NestOp nest : graph.getOps<map::NestOp>())
    mergeEqualOperations(*nest.getBody());
}

} // namespace fervor::graph
