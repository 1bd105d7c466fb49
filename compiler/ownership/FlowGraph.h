// The control-flow graph of a structured body. It holds only what control can reach.
#pragma once

#include "compiler/dialects/kgen/Params.h"
#include "compiler/dialects/lit/LIT.h"

namespace fervor::ownership {

inline constexpr unsigned none = ~0U;

/// A point at which values can be used, made or destroyed. Steps are numbered in textual order.
struct Step {
  enum Kind : uint8_t {
    Run,      ///< `op` runs
    Enter,    ///< control enters a region of `op`
    Leave,    ///< `op`, which has regions, completes
    Returned, ///< the raising call `op` has returned normally
    Raised,   ///< it has raised
  };

  Kind kind;
  mlir::Operation *op;
  /// Code that is to follow the step goes before this. Null if control branches here.
  mlir::Operation *next;
  unsigned block;
  unsigned factScope;
};

/// A straight run of steps. One with several successors is the only predecessor of each.
struct FlowBlock {
  unsigned firstStep;
  /// The innermost loop around it, or `none`.
  unsigned loop;
  /// See `FlowGraph::skipAhead`.
  unsigned chain;
  /// Whether every path from here soon ends the program.
  bool isDoomed = false;
  SmallVector<unsigned, 2> successors, predecessors;
};

struct StepRange {
  unsigned begin, end;
};

class FlowGraph {
public:
  FlowGraph(lit::FnOp function, kgen::Params &params);

  std::vector<Step> steps;
  std::vector<FlowBlock> blocks;

  /// The steps within a block of the IR that control reaches, nested ones included.
  StepRange stepsIn(mlir::Block *block) const { return blockSteps.lookup(block); }
  unsigned endStep(unsigned block) const {
    return block + 1 < blocks.size() ? blocks[block + 1].firstStep : steps.size();
  }
  /// The raw bools that hold wherever `step` is elaborated.
  SmallVector<kgen::Param> factsAt(unsigned step) const;
  /// The last block from which control can get to `block` without passing through `start`.
  unsigned lastBlockReaching(unsigned block, unsigned start) const;
  /// The furthest block up to `limit` that control must get to from `block`, passing only through
  /// the blocks between them, unless it ends the program.
  unsigned skipAhead(unsigned block, unsigned limit) const;

private:
  friend class FlowGraphBuilder;

  struct Loop {
    unsigned parent, header, lastBlock;
  };
  struct FactScope {
    unsigned parent;
    SmallVector<kgen::Param, 2> facts;
  };

  std::vector<Loop> loops;
  std::vector<FactScope> factScopes;
  std::vector<SmallVector<unsigned, 2>> chains;
  DenseMap<mlir::Block *, StepRange> blockSteps;
};

} // namespace fervor::ownership
