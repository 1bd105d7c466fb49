#include "compiler/ownership/VariableFlow.h"

namespace fervor::ownership {

bool hasAll(const Bits &bits, const Place &place) {
  if (!bits[place.begin] || place.fields.empty())
    return bits[place.begin];
  return static_cast<unsigned>(bits.find_next_unset(place.begin)) >= place.end;
}

bool hasAny(const Bits &bits, const Place &place) {
  if (bits[place.begin] || place.fields.empty())
    return bits[place.begin];
  return static_cast<unsigned>(bits.find_next(place.begin)) < place.end;
}

static unsigned numberBits(Place &place, unsigned first) {
  place.begin = first;
  place.end = first + 1;
  for (Place *field : place.fields)
    place.end = numberBits(*field, place.end);
  return place.end;
}

VariableFlow::VariableFlow(Variable &variable, const FlowGraph &graph)
    : variable(variable), graph(graph), bitCount(numberBits(*variable.place, 0)) {
  if (!llvm::is_sorted(variable.accesses))
    llvm::sort(variable.accesses);
  ArrayRef<Access> accesses = variable.accesses;
  auto accessesFrom = [&](unsigned step) {
    return ArrayRef(llvm::lower_bound(accesses, Access{step, Access::Use}), accesses.end());
  };
  unsigned first = graph.steps[variable.start].block;
  unsigned last = graph.lastBlockReaching(graph.steps[accesses.back().step].block, first);

  // A loop header dominates its loop, so taking the lowest pending block finds them in order.
  SmallVector<unsigned, 8> pending{first};
  while (!pending.empty()) {
    std::pop_heap(pending.begin(), pending.end(), std::greater());
    unsigned block = pending.pop_back_val();
    if (!nodes.empty() && block <= nodes.back().block)
      continue;
    Node &node = nodes.emplace_back(Node{block});

    ArrayRef<Access> rest = accessesFrom(std::max(graph.blocks[block].firstStep, variable.start));
    while (!rest.empty() && rest.front().step < graph.endStep(block)) {
      unsigned step = rest.front().step;
      ArrayRef<Access> same = rest.take_while([&](const Access &a) { return a.step == step; });
      node.effects.push_back({step, same});
      rest = rest.drop_front(same.size());
    }

    for (unsigned successor : graph.blocks[block].successors) {
      unsigned target = none;
      if (successor > first && successor <= last) {
        ArrayRef<Access> later = accessesFrom(graph.blocks[successor].firstStep);
        target =
            graph.skipAhead(successor, later.empty() ? last : graph.steps[later[0].step].block);
        pending.push_back(target);
        std::push_heap(pending.begin(), pending.end(), std::greater());
      }
      node.edges.push_back({successor, target, Bits(bitCount)});
    }
  }

  for (Node &node : nodes)
    for (Edge &edge : node.edges)
      if (edge.node != none)
        edge.node = llvm::partition_point(nodes, [&](Node &n) { return n.block < edge.node; }) -
                    nodes.begin();
}

} // namespace fervor::ownership
