// The part of the flow graph that matters to one variable, and the state of its bits there.
#pragma once

#include "compiler/ownership/Accesses.h"
#include "llvm/ADT/SmallBitVector.h"

namespace fervor::ownership {

using Bits = llvm::SmallBitVector;

bool hasAll(const Bits &bits, const Place &place);
bool hasAny(const Bits &bits, const Place &place);

/// Analysing each variable alone, over the blocks of its own range, keeps the cost of a function
/// near the sum of those ranges.
struct VariableFlow {
  /// Everything that one step does to the variable.
  struct Effect {
    unsigned step;
    ArrayRef<Access> accesses;
    /// What must be alive before the step, and what it ends or replaces.
    Bits needed, ended;
    /// What the step leaves to be destroyed, unless it is needed later.
    Bits held;
    Bits initializedAfter, liveAfter;
  };

  struct Edge {
    /// The block that control enters. `node` may lie further on, or be `none` beyond the range.
    unsigned block, node;
    /// What a destructor on this edge needs.
    Bits needed;
  };

  struct Node {
    unsigned block;
    SmallVector<Effect, 0> effects;
    SmallVector<Edge, 2> edges;
    /// What is initialised on every path.
    Bits initializedIn, initializedOut;
    Bits liveIn, liveOut;
  };

  /// Sorts the variable's accesses, of which there must be some, and numbers its bits.
  VariableFlow(Variable &variable, const FlowGraph &graph);

  Variable &variable;
  const FlowGraph &graph;
  unsigned bitCount;
  /// In textual order, from the declaration.
  SmallVector<Node, 1> nodes;
};

/// Solves for what is initialised, and reports the first access that needs something that is not.
LogicalResult checkInitialization(VariableFlow &flow, lit::FnOp function);
/// Adds a note where `place` was moved from on the way to `step`, if it was.
void noteMove(mlir::InFlightDiagnostic &diagnostic, const VariableFlow &flow, const Place &place,
              unsigned step);

/// A place whose life ends after a step.
struct Death {
  unsigned step;
  Place *place;
  /// If set, the step is this copy, which can take the value instead.
  lit::CopyOp lastCopy;
};

/// Solves for what is live, once `checkInitialization` has passed.
FailureOr<SmallVector<Death>> findDeaths(VariableFlow &flow);

} // namespace fervor::ownership
