#include "graph/fusion/Groups.h"

#include "graph/dialects/mo/KernelStructure.h"
#include "graph/loops/LowerToLoops.h"

#include <queue>

namespace fervor::graph {

using Kind = Group::Kind;

constexpr size_t maxMembers = 64;
/// The search for a cycle gives up after this many uses, and then there is no merge.
constexpr unsigned maxSearchSteps = 4000;

constexpr StringRef otherElements = "it is read at other indices than those being written";

static bool isLazy(Operation *op) {
  auto nest = dyn_cast<map::NestOp>(op);
  return nest && nest.getLazy();
}

static bool takesEpilogue(Operation *kernel) {
  auto custom = dyn_cast<map::KernelOp>(kernel);
  return !custom || mo::KernelStructure::read(custom.getStructure()).takesEpilogue;
}

Group *Groups::of(Operation *op) const {
  auto found = memberships.find(isa<map::LoadOp>(op) ? op->getParentOp() : op);
  return found == memberships.end() ? nullptr : found->second.group;
}

Site Groups::site(Operation *member) const {
  return {{position(member), of(member)->domain.counters()[1]}};
}

void Groups::add(Operation *op) {
  if (isLazy(op))
    return;
  Group &group = groups.emplace_back(Kind::Alias, Domain({typeOf(op->getResult(0)).count(), 1}));
  if (auto nest = dyn_cast<map::NestOp>(op)) {
    group.kind = nest.getInner() ? Kind::Reduction : Kind::Elementwise;
    llvm::copy(nest.getSizes(), group.domain.sizes.begin());
    group.cost = costOf(*nest.getBody());
  } else if (isa<mo::BranchOp, mo::LoopOp>(op)) {
    group.kind = Kind::Control;
  } else if (!isa<map::AliasOp>(op)) {
    group.kind = Kind::Kernel;
    group.kernel = op;
    for (Value operand : op->getOperands())
      if (isLazy(operand.getDefiningOp()))
        group.members.push_back(operand.getDefiningOp());
  }
  group.members.push_back(op);
  for (Operation *member : group.members)
    memberships[member] = {&group, group.domain.counters()[0], memberships.size()};
}

Expr Groups::offsetIn(const Domain &domain, map::LoadOp load) const {
  return domain.substituteLoops(offsetOf(load),
                                {position(load->getParentOp()), domain.counters()[1]});
}

namespace {

/// An offset as the sum of the counters of nested loops, each times a stride.
struct Digits {
  Exprs sizes;
  Exprs strides;

  /// Null unless the loops with a stride visit each of `count` elements exactly once.
  static std::optional<Digits> of(const Expr &offset, const Domain &domain, const Expr &count);
};

std::optional<Digits> Digits::of(const Expr &offset, const Domain &domain, const Expr &count) {
  Refinement refined = refine(domain, offset);
  Expr rest = refined.domain.substituteLoops(offset, refined.counters);
  Digits digits;
  for (auto [loop, size] : llvm::enumerate(refined.domain.sizes)) {
    std::optional<Expr> stride = strideOf(rest, loop);
    if (!stride)
      return std::nullopt;
    rest = rest - *stride * Expr::loop(loop);
    if (size != 1) {
      digits.sizes.push_back(size);
      digits.strides.push_back(*stride);
    }
  }
  Expr covered = 1;
  for (size_t left = digits.strides.size() - llvm::count(digits.strides, 0); left > 0; --left) {
    auto *next = llvm::find(digits.strides, covered);
    if (next == digits.strides.end())
      return std::nullopt;
    covered = covered * digits.sizes[next - digits.strides.begin()];
  }
  return rest == 0 && covered == count ? std::optional(digits) : std::nullopt;
}

} // namespace

/// Finds the consumer's element that reads what the producer has just computed.
Groups::Alignment Groups::alignConsumer(map::LoadOp load, const Group &producer,
                                        const Group &consumer) const {
  std::optional<Digits> digits = Digits::of(offsetIn(consumer.domain, load), consumer.domain,
                                            typeOf(load.getTensor()).count());
  if (!digits)
    return {{}, otherElements};
  if (!digits->strides.empty() && digits->strides.back() != 0 && digits->strides.back() != 1)
    return {{}, "it is read transposed"};

  const Domain &domain = producer.domain;
  const Expr &written = position(load.getTensor().getDefiningOp());
  Exprs repeats;
  for (auto [size, stride] : llvm::zip(digits->sizes, digits->strides))
    if (stride == 0)
      repeats.push_back(size);
  if (!repeats.empty() &&
      (product(repeats) != domain.sizes[1] || written.uses(Atom::Kind::Loop, 1)))
    return {{}, "each of its elements is read many times"};

  Exprs repeated = domain.indicesOf(domain.counters()[1], repeats), indices;
  const Expr *next = repeated.begin();
  for (auto [size, stride] : llvm::zip(digits->sizes, digits->strides))
    indices.push_back(stride == 0 ? *next++
                                  : domain.floorDivide(written, stride) -
                                        domain.floorDivide(written, stride * size) * size);
  return {offsetOf(indices, digits->sizes), {}};
}

/// Finds the producer's element that the consumer is about to read.
Groups::Alignment Groups::alignProducer(map::LoadOp load, const Group &producer,
                                        const Group &consumer) const {
  Expr offset = offsetIn(consumer.domain, load);
  bool isPerRow = !offset.uses(Atom::Kind::Loop, 1);
  Domain visited({consumer.domain.sizes[0], isPerRow ? 1 : consumer.domain.sizes[1]});
  std::optional<Digits> digits = Digits::of(offset, visited, producer.domain.sizes[0]);
  if (!digits || position(load.getTensor().getDefiningOp()) != producer.domain.counters()[0])
    return {{}, otherElements};
  if (llvm::is_contained(digits->strides, 0))
    return {{}, "each of its elements is read many times"};
  if (!digits->strides.empty() && digits->strides.back() != 1)
    return {{}, "it is read across its rows"};
  return {offset, {}};
}

bool Groups::suitsEpilogue(const Group &moved, const Group &kept) const {
  Domain tile(portSizes(typeOf(kept.kernel->getResult(0)), batchRankOf(kept.kernel)));
  Exprs counters{offsetOf(tile.counters(), tile.sizes), 0};
  auto strideAlongColumns = [&](const Expr &offset) {
    return strideOf(tile.substituteLoops(offset, counters), 2);
  };
  return tile.sizes[2] == 1 || llvm::all_of(moved.members, [&](Operation *member) {
           return strideAlongColumns(position(member)) == 1 &&
                  llvm::all_of(cast<map::NestOp>(member).getOps<map::LoadOp>(), [&](auto load) {
                    return !!strideAlongColumns(offsetIn(kept.domain, load));
                  });
         });
}

StringRef Groups::checkAligned(const Group &producer, const Group &consumer,
                               const Group &kept) const {
  for (Operation *member : consumer.members) {
    for (Value operand : member->getOperands())
      if (of(operand.getDefiningOp()) == &producer)
        return "a kernel takes a pointer to it";
    if (auto nest = dyn_cast<map::NestOp>(member))
      for (map::LoadOp load : nest.getOps<map::LoadOp>())
        if (Operation *source = load.getTensor().getDefiningOp(); of(source) == &producer)
          if (nest.getLazy() ||
              !kept.domain.areEqual(offsetIn(kept.domain, load), position(source)))
            return otherElements;
  }
  if (kept.kernel && !suitsEpilogue(&kept == &producer ? consumer : producer, kept))
    return "the rows of the epilogue would not be contiguous";
  return {};
}

bool Groups::hasPathBetween(const Group &producer, const Group &consumer) const {
  SmallVector<const Group *> pending{&producer};
  DenseSet<const Group *> seen{&producer};
  unsigned steps = 0;
  while (!pending.empty()) {
    const Group *group = pending.pop_back_val();
    for (Operation *member : group->members) {
      for (Operation *user : member->getUsers()) {
        const Group *next = of(user);
        if (++steps > maxSearchSteps || (next == &consumer && group != &producer))
          return true;
        if (next && next != &consumer && seen.insert(next).second)
          pending.push_back(next);
      }
    }
  }
  return false;
}

StringRef Groups::tryMerge(map::LoadOp load) {
  Group &producer = *of(load.getTensor().getDefiningOp()), &consumer = *of(load);
  if (producer.kind == Kind::Control)
    return "nothing fuses with a branch or a loop";
  if (producer.kernel && !takesEpilogue(producer.kernel))
    return "its kernel reads its output or has several, so it takes no epilogue";
  if (producer.cost + consumer.cost > maxKernelCost ||
      producer.members.size() + consumer.members.size() > maxMembers)
    return "one kernel for both would be too large";

  bool movesConsumer = consumer.kind == Kind::Elementwise;
  Alignment alignment;
  if (movesConsumer)
    alignment = alignConsumer(load, producer, consumer);
  else if (producer.kind == Kind::Elementwise)
    alignment = alignProducer(load, producer, consumer);
  else if (producer.kernel || consumer.kernel)
    return "a matmul or a kernel with its own loops fuses only with elementwise work";
  else if (producer.domain.sizes != consumer.domain.sizes)
    return "they reduce over different axes";
  else
    alignment.counter = consumer.domain.counters()[0];
  if (!alignment.refusal.empty())
    return alignment.refusal;

  Group &kept = movesConsumer ? producer : consumer, &moved = movesConsumer ? consumer : producer;
  Exprs before;
  for (Operation *member : moved.members) {
    Expr &position = memberships[member].position;
    before.push_back(position);
    position =
        kept.domain.substituteLoops(position, {alignment.counter, kept.domain.counters()[1]});
  }
  StringRef refusal = checkAligned(producer, consumer, kept);
  if (refusal.empty() && hasPathBetween(producer, consumer))
    refusal = "another kernel must run between them";
  if (!refusal.empty()) {
    for (auto [member, position] : llvm::zip(moved.members, before))
      memberships[member].position = position;
    return refusal;
  }

  for (Operation *member : moved.members)
    memberships[member].group = &kept;
  kept.cost += moved.cost;
  kept.members.append(std::exchange(moved.members, {}));
  llvm::sort(kept.members, [&](Operation *left, Operation *right) {
    return memberships[left].order < memberships[right].order;
  });
  return {};
}

void Groups::mergeWithProducers(map::NestOp nest) {
  auto loads = llvm::filter_to_vector(nest.getOps<map::LoadOp>(), [&](map::LoadOp load) {
    return of(load.getTensor().getDefiningOp()) != nullptr;
  });
  // The latest comes first, since no other producer can be waiting for it.
  auto latest = [&](map::LoadOp load) {
    return memberships[of(load.getTensor().getDefiningOp())->members.back()].order;
  };
  while (!loads.empty()) {
    auto *next = llvm::max_element(
        loads, [&](map::LoadOp left, map::LoadOp right) { return latest(left) < latest(right); });
    map::LoadOp load = *next;
    loads.erase(next);
    if (of(load.getTensor().getDefiningOp()) != of(load))
      refusals[{load.getTensor(), nest}] = tryMerge(load);
  }
}

StringRef Groups::reason(Value tensor, const Group &reader) const {
  for (Operation *member : reader.members)
    if (StringRef refusal = refusals.lookup({tensor, member}); !refusal.empty())
      return refusal;
  if (!reader.kernel)
    return "fusion is off";
  if (llvm::is_contained(reader.kernel->getOperands(), tensor))
    return "this kernel takes a pointer to it";
  return "it is an operand, and only elementwise work on inputs becomes a prologue";
}

SmallVector<Group *> Groups::inOrder() {
  DenseMap<Group *, unsigned> waiting;
  auto forEachReader = [&](Group &group, function_ref<void(Group *)> visit) {
    for (Operation *member : group.members)
      for (Operation *user : member->getUsers())
        if (Group *reader = of(user); reader && reader != &group)
          visit(reader);
  };
  for (Group &group : groups)
    forEachReader(group, [&](Group *reader) { ++waiting[reader]; });

  using Entry = std::pair<unsigned, Group *>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> ready;
  auto release = [&](Group *group) {
    ready.emplace(memberships[group->members.back()].order, group);
  };
  for (Group &group : groups)
    if (!group.members.empty() && waiting[&group] == 0)
      release(&group);
  SmallVector<Group *> ordered;
  while (!ready.empty()) {
    ordered.push_back(ready.top().second);
    ready.pop();
    forEachReader(*ordered.back(), [&](Group *reader) {
      if (--waiting[reader] == 0)
        release(reader);
    });
  }
  return ordered;
}

} // namespace fervor::graph
