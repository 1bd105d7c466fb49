#include "compiler/ownership/FlowGraph.h"

namespace fervor::ownership {

using kgen::Param;
using mlir::Operation;

/// The value of a condition that is written as a constant, as in `while True`.
static std::optional<int64_t> constantOf(mlir::Value condition) {
  while (auto extract = condition.getDefiningOp<kgen::StructExtractOp>())
    condition = extract.getContainer();
  auto constant = condition.getDefiningOp<kgen::ParamConstantOp>();
  return constant ? constant.getValue().asInteger() : std::nullopt;
}

class FlowGraphBuilder {
public:
  FlowGraphBuilder(FlowGraph &graph, kgen::Params &params) : graph(graph), params(params) {}

  void build(lit::FnOp function) {
    openFactScope(function.getFacts().operands());
    visitRegion(function.getBody(), Step::Enter, {});
    for (unsigned index = graph.blocks.size(); index--;) {
      FlowBlock &block = graph.blocks[index];
      if (!block.successors.empty())
        block.isDoomed = llvm::all_of(block.successors, [&](unsigned successor) {
          return successor > index && graph.blocks[successor].isDoomed;
        });
    }
  }

private:
  /// An enclosing operation, and the blocks that leave it so far.
  struct Target {
    Operation *op;
    unsigned header = none;
    SmallVector<unsigned, 2> exits;
  };

  void link(unsigned from, unsigned to) {
    graph.blocks[from].successors.push_back(to);
    graph.blocks[to].predecessors.push_back(from);
  }

  void addStep(Step::Kind kind, Operation *op, Operation *next) {
    graph.steps.push_back({kind, op, next, current, factScope});
  }

  void startBlock(Step::Kind kind, Operation *op, Operation *next, ArrayRef<unsigned> from,
                  unsigned chain = none) {
    current = graph.blocks.size();
    if (chain == none) {
      chain = graph.chains.size();
      graph.chains.emplace_back();
    }
    graph.chains[chain].push_back(current);
    graph.blocks.push_back({static_cast<unsigned>(graph.steps.size()), loop, chain});
    for (unsigned predecessor : from)
      link(predecessor, current);
    addStep(kind, op, next);
  }

  void openFactScope(ArrayRef<Param> facts) {
    graph.factScopes.push_back({factScope, SmallVector<Param, 2>(facts)});
    factScope = graph.factScopes.size() - 1;
  }

  void openLoop() {
    unsigned header = graph.blocks.size();
    graph.loops.push_back({loop, header, none});
    loop = graph.loops.size() - 1;
    targets.back().header = header;
  }

  void closeLoop() {
    graph.loops[loop].lastBlock = graph.blocks.size() - 1;
    loop = graph.loops[loop].parent;
  }

  void visitRegion(mlir::Region &region, Step::Kind kind, ArrayRef<unsigned> from) {
    mlir::Block &body = region.front();
    unsigned begin = graph.steps.size();
    startBlock(kind, region.getParentOp(), &body.front(), from);
    for (Operation &op : body) {
      if (op.getNumRegions() && !op.getRegion(0).empty())
        visitCompound(&op);
      else
        visitSimple(&op);
      if (current == none)
        break;
    }
    graph.blockSteps[&body] = {begin, static_cast<unsigned>(graph.steps.size())};
  }

  void visitSimple(Operation *op) {
    addStep(Step::Run, op, op->getNextNode());
    bool endsProgram = isa<hlcf::UnreachableOp, pop::TrapOp>(op);
    if (auto assertion = dyn_cast<kgen::ParamAssertOp>(op)) {
      // Its whole scope is elaborated or fails together, so the fact holds before it too.
      graph.factScopes[factScope].facts.push_back(assertion.getCondition());
      endsProgram = assertion.getCondition() == params.boolean(false);
    }
    if (endsProgram)
      graph.blocks[current].isDoomed = true;
    else if (isa<hlcf::YieldOp, hlcf::BreakOp, hlcf::ContinueOp>(op))
      visitExit(op);
    else if (!op->getNextNode())
      outermostExit = 0;
    else
      return;
    graph.steps.back().next = nullptr;
    current = none;
  }

  void visitExit(Operation *exit) {
    Operation *destination = hlcf::exitTarget(exit);
    unsigned depth = targets.size();
    while (depth && targets[depth - 1].op != destination)
      --depth;
    outermostExit = std::min(outermostExit, depth);
    if (!depth)
      return;
    Target &target = targets[depth - 1];
    if (target.header != none && !isa<hlcf::BreakOp>(exit))
      link(current, target.header);
    else
      target.exits.push_back(current);
  }

  void visitCompound(Operation *op) {
    addStep(Step::Run, op, nullptr);
    unsigned before = current;
    unsigned exitBefore = std::exchange(outermostExit, none);
    targets.push_back({op});
    visitRegions(op, before);
    bool isClosed = outermostExit >= targets.size();
    outermostExit = std::min(outermostExit, exitBefore);
    Target target = targets.pop_back_val();
    current = none;
    if (!target.exits.empty())
      startBlock(isa<lit::CallOp>(op) ? Step::Returned : Step::Leave, op, op->getNextNode(),
                 target.exits, isClosed ? graph.blocks[before].chain : none);
  }

  void visitRegions(Operation *op, unsigned before) {
    unsigned outerFacts = factScope;
    if (auto branch = dyn_cast<hlcf::IfOp>(op)) {
      std::optional<int64_t> known = constantOf(branch.getCondition());
      for (bool taken : {true, false})
        if (!known || (*known != 0) == taken)
          visitRegion(op->getRegion(!taken), Step::Enter, before);
    } else if (auto choice = dyn_cast<kgen::ParamIfOp>(op)) {
      Param condition = choice.getCondition();
      for (bool taken : {true, false}) {
        if (condition == params.boolean(!taken))
          continue;
        openFactScope(taken ? condition : params.logicalNot(condition));
        visitRegion(op->getRegion(!taken), Step::Enter, before);
        factScope = outerFacts;
      }
    } else if (isa<hlcf::LoopOp>(op)) {
      openLoop();
      visitRegion(op->getRegion(0), Step::Enter, before);
      closeLoop();
    } else if (isa<kgen::ParamForOp, hlcf::ForOp>(op)) {
      openLoop();
      startBlock(Step::Enter, op, nullptr, before);
      unsigned header = current;
      targets.back().exits.push_back(header);
      openFactScope({});
      visitRegion(op->getRegion(0), Step::Enter, header);
      factScope = outerFacts;
      closeLoop();
    } else if (isa<lit::CallOp>(op)) {
      targets.back().exits.push_back(before);
      visitRegion(op->getRegion(0), Step::Raised, before);
    } else {
      visitRegion(op->getRegion(0), Step::Enter, before);
    }
  }

  FlowGraph &graph;
  kgen::Params &params;
  SmallVector<Target> targets;
  unsigned current = none, loop = none, factScope = none;
  /// The least depth, counting `targets` from 1, of the operations that exits have left so far.
  unsigned outermostExit = none;
};

FlowGraph::FlowGraph(lit::FnOp function, kgen::Params &params) {
  FlowGraphBuilder(*this, params).build(function);
}

SmallVector<Param> FlowGraph::factsAt(unsigned step) const {
  SmallVector<Param> facts;
  for (unsigned scope = steps[step].factScope; scope != none; scope = factScopes[scope].parent)
    llvm::append_range(facts, factScopes[scope].facts);
  return facts;
}

unsigned FlowGraph::lastBlockReaching(unsigned block, unsigned start) const {
  unsigned last = block;
  for (unsigned loop = blocks[block].loop; loop != none && loops[loop].header > start;
       loop = loops[loop].parent)
    last = loops[loop].lastBlock;
  return last;
}

unsigned FlowGraph::skipAhead(unsigned block, unsigned limit) const {
  return *std::prev(llvm::upper_bound(chains[blocks[block].chain], limit));
}

} // namespace fervor::ownership
