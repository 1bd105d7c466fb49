// The backward analysis: where each part of a variable stops being needed.
#include "compiler/ownership/VariableFlow.h"

namespace fervor::ownership {
namespace {

using Edge = VariableFlow::Edge;
using Effect = VariableFlow::Effect;
using Node = VariableFlow::Node;

/// A point at which some bits die: after a step, or on an edge.
struct Ending {
  unsigned step;
  Bits dying;
  const Bits &live, &initialized;
  Effect *effect;
  Edge *edge;
};

class Liveness {
public:
  explicit Liveness(VariableFlow &flow)
      : flow(flow), graph(flow.graph), variable(flow.variable), nothing(flow.bitCount) {}

  FailureOr<SmallVector<Death>> run() {
    for (Node &node : flow.nodes)
      node.liveIn = nothing;
    solve();
    // A destructor needs every field, so where a value dies decides how long its fields live.
    for (SmallVector<Place *> level{variable.place}; !level.empty();) {
      llvm::erase_if(level,
                     [](Place *place) { return place->fields.empty() || place->isRegister; });
      if (!level.empty() && failed(keepFieldsForDestructors(level)))
        return failure();
      SmallVector<Place *> below;
      for (Place *place : level)
        llvm::append_range(below, place->fields);
      level = std::move(below);
    }
    forEachEnding([&](Ending &ending) { collect(ending, *variable.place); });
    return std::move(deaths);
  }

private:
  const Bits &liveOn(const Edge &edge) {
    return edge.node == none ? nothing : flow.nodes[edge.node].liveIn;
  }

  void solve() {
    bool hasLoop = false;
    for (bool again = true; again; again &= hasLoop) {
      again = false;
      for (Node &node : llvm::reverse(flow.nodes)) {
        Bits live = nothing;
        for (const Edge &edge : node.edges) {
          hasLoop |= edge.node != none && flow.nodes[edge.node].block <= node.block;
          live |= liveOn(edge);
          live |= edge.needed;
        }
        node.liveOut = live;
        for (Effect &effect : llvm::reverse(node.effects)) {
          effect.liveAfter = live;
          live.reset(effect.ended) |= effect.needed;
        }
        again |= live != node.liveIn;
        node.liveIn = std::move(live);
      }
    }
  }

  void forEachEnding(function_ref<void(Ending &)> visit) {
    auto visitIfAny = [&](Ending ending) {
      if (ending.dying.reset(ending.live).any())
        visit(ending);
    };
    for (Node &node : flow.nodes) {
      Bits held = node.liveOut;
      for (Effect &effect : node.effects) {
        mlir::Operation *next = graph.steps[effect.step].next;
        if (!next)
          held |= effect.held;
        else if (!isa<hlcf::UnreachableOp>(next))
          visitIfAny(
              {effect.step, effect.held, effect.liveAfter, effect.initializedAfter, &effect});
      }
      if (node.edges.size() < 2)
        continue;
      // A path that turns off to end the program owes no cleanup.
      for (Edge &edge : node.edges)
        if (graph.blocks[edge.block].isDoomed == graph.blocks[node.block].isDoomed)
          visitIfAny({graph.blocks[edge.block].firstStep, held, liveOn(edge), node.initializedOut,
                      nullptr, &edge});
    }
  }

  bool isTakenApart(const Place &place) {
    return !place.parent && variable.role == Variable::Deinit;
  }

  LogicalResult keepFieldsForDestructors(ArrayRef<Place *> places) {
    LogicalResult result = success();
    forEachEnding([&](Ending &ending) {
      for (Place *place : places) {
        if (failed(result) || isTakenApart(*place) || !ending.dying[place->begin] ||
            hasAny(ending.live, *place))
          continue;
        if (!hasAll(ending.initialized, *place)) {
          result = checkHole(*place, ending);
          continue;
        }
        Bits whole = nothing;
        whole.set(place->begin, place->end);
        if (ending.edge) {
          ending.edge->needed |= whole;
        } else {
          ending.effect->held |= whole;
          ending.effect->needed |= whole.reset(ending.effect->ended);
        }
      }
    });
    solve();
    return result;
  }

  /// An initializer may take its own value apart again; nothing else may leave a field empty.
  LogicalResult checkHole(const Place &whole, const Ending &ending) {
    const Step &step = graph.steps[ending.step];
    if (graph.blocks[step.block].isDoomed ||
        (!whole.parent && variable.isBuiltByField && variable.role == Variable::Result))
      return success();
    const Place *hole = &whole;
    while (ending.initialized[hole->begin])
      hole = *llvm::find_if(hole->fields,
                            [&](Place *field) { return !hasAll(ending.initialized, *field); });
    mlir::InFlightDiagnostic error = mlir::emitError(step.op->getLoc());
    error << "cannot destroy " << whole.describe() << " while its field " << hole->describe()
          << " is moved out; give the field a new value first";
    noteMove(error, flow, *hole, ending.step - (ending.edge ? 1 : 0));
    error.attachNote(variable.location()) << variable.place->describe() << " is declared here";
    return failure();
  }

  void collect(const Ending &ending, Place &place) {
    if (place.isRegister || !hasAny(ending.dying, place))
      return;
    bool isWhole = place.fields.empty() || (hasAll(ending.dying, place) && !isTakenApart(place));
    if (!isWhole) {
      for (Place *field : place.fields)
        collect(ending, *field);
      return;
    }
    const Step &step = graph.steps[ending.step];
    if (!variable.isOwned() && graph.blocks[step.block].isDoomed)
      return;
    Death &death = deaths.emplace_back(Death{ending.step, &place});
    if (ending.effect && ending.effect->accesses.size() == 1 && !place.parent &&
        variable.role <= Variable::Owned)
      if (const Access &access = ending.effect->accesses.front();
          access.kind == Access::ImplicitCopy && access.place == &place)
        death.lastCopy = cast<lit::CopyOp>(step.op);
  }

  VariableFlow &flow;
  const FlowGraph &graph;
  const Variable &variable;
  const Bits nothing;
  SmallVector<Death> deaths;
};

} // namespace

FailureOr<SmallVector<Death>> findDeaths(VariableFlow &flow) { return Liveness(flow).run(); }

} // namespace fervor::ownership
