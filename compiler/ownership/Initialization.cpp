// The forward analysis: which parts of a variable certainly hold a value.
#include "compiler/ownership/VariableFlow.h"

namespace fervor::ownership {
namespace {

using Effect = VariableFlow::Effect;
using Node = VariableFlow::Node;

/// Whether `place` may be given its fields one by one while it is no value yet.
bool isBuiltByField(const Place &place) {
  return place.variable->isBuiltByField &&
         (!place.parent || !place.type.is(kgen::ParamKind::StructType));
}

bool changesState(const Access &access) {
  return access.kind >= Access::Consume && access.kind <= Access::Initialize;
}

void apply(const Access &access, Bits &initialized) {
  const Place &place = *access.place;
  if (!changesState(access))
    return;
  if (access.kind != Access::Initialize) {
    initialized.reset(place.begin, place.end);
    return;
  }
  initialized.set(place.begin, place.end);
  for (Place *whole = place.parent; whole && isBuiltByField(*whole); whole = whole->parent)
    if (static_cast<unsigned>(initialized.find_next_unset(whole->begin)) >= whole->end)
      initialized.set(whole->begin);
}

void solve(VariableFlow &flow) {
  for (Node &node : flow.nodes)
    node.initializedIn = Bits(flow.bitCount, &node != flow.nodes.begin());
  for (bool again = true; again;) {
    again = false;
    for (auto [index, node] : llvm::enumerate(flow.nodes)) {
      node.initializedOut = node.initializedIn;
      for (const Effect &effect : node.effects)
        for (const Access &access : effect.accesses)
          apply(access, node.initializedOut);
      for (const VariableFlow::Edge &edge : node.edges) {
        if (edge.node == none)
          continue;
        Bits &known = flow.nodes[edge.node].initializedIn;
        again |= edge.node <= index && known.test(node.initializedOut);
        known &= node.initializedOut;
      }
    }
  }
}

/// The accesses that last changed the first bit of `place`, on each path to `before`.
SmallVector<const Access *> lastChanges(const VariableFlow &flow, const Place &place,
                                        const Access &before) {
  std::vector<SmallVector<unsigned, 2>> predecessors(flow.nodes.size());
  unsigned start = 0;
  for (auto [index, node] : llvm::enumerate(flow.nodes)) {
    if (node.block <= flow.graph.steps[before.step].block)
      start = index;
    for (const VariableFlow::Edge &edge : node.edges)
      if (edge.node != none)
        predecessors[edge.node].push_back(index);
  }

  SmallVector<const Access *> changes;
  SmallVector<unsigned> pending;
  auto search = [&](unsigned index, const Access *limit) {
    for (const Effect &effect : llvm::reverse(flow.nodes[index].effects))
      for (const Access &access : llvm::reverse(effect.accesses))
        if ((!limit || access < *limit) && changesState(access) && access.place->holds(place))
          return changes.push_back(&access);
    llvm::append_range(pending, predecessors[index]);
  };
  search(start, &before);
  llvm::BitVector seen(flow.nodes.size());
  while (!pending.empty())
    if (unsigned index = pending.pop_back_val(); !seen[index]) {
      seen.set(index);
      search(index, nullptr);
    }
  return changes;
}

const Access *findKind(ArrayRef<const Access *> accesses, Access::Kind kind) {
  const auto *found = llvm::find_if(accesses, [&](const Access *a) { return a->kind == kind; });
  return found == accesses.end() ? nullptr : *found;
}

/// The part of `place` to blame for its not being whole.
const Place &findHole(const Place &place, const Bits &initialized) {
  if (initialized[place.begin] || isBuiltByField(place))
    for (const Place *field : place.fields)
      if (!hasAll(initialized, *field))
        return findHole(*field, initialized);
  return place;
}

class Checker {
public:
  Checker(VariableFlow &flow, lit::FnOp function) : flow(flow), function(function) {}

  LogicalResult run() {
    for (Node &node : flow.nodes) {
      Bits initialized = node.initializedIn;
      for (Effect &effect : node.effects) {
        effect.needed = effect.ended = effect.held = Bits(flow.bitCount);
        for (const Access &access : effect.accesses) {
          if (failed(check(access, initialized)))
            return failure();
          summarize(access, effect, initialized);
        }
        effect.initializedAfter = initialized;
      }
    }
    return success();
  }

private:
  /// Only what is certainly initialised is ever needed, so no destructor depends on the path taken.
  void summarize(const Access &access, Effect &effect, Bits &initialized) {
    const Place &place = *access.place;
    Bits kept(flow.bitCount);
    for (Place *whole = place.parent; whole; whole = whole->parent)
      kept.set(whole->begin);
    if (access.kind != Access::Initialize && access.kind != Access::Clobber)
      kept.set(place.begin, place.end);
    kept &= initialized;
    effect.held |= kept;
    effect.needed |= kept.reset(effect.ended);
    if (!changesState(access))
      return;

    Bits before = initialized;
    apply(access, initialized);
    Bits changed = before ^ initialized;
    changed.set(place.begin, place.end);
    effect.ended |= changed;
    if (access.kind == Access::Initialize)
      effect.held |= changed;
    else
      effect.held.reset(changed);
  }

  LogicalResult check(const Access &access, const Bits &initialized) {
    const Place &place = *access.place;
    switch (access.kind) {
    case Access::Use:
    case Access::ImplicitCopy:
    case Access::Consume:
      return hasAll(initialized, place) ? success() : reportUse(access, initialized);
    case Access::HandBack:
      return hasAll(initialized, place) ? success() : reportHandBack(access, initialized);
    case Access::OriginUse:
    case Access::DestructorUse:
      return initialized[place.begin] ? success() : checkDanglingOrigin(access);
    case Access::Initialize:
      for (Place *whole = place.parent; whole; whole = whole->parent)
        if (!initialized[whole->begin] && !isBuiltByField(*whole))
          return reportFieldOfNothing(access, *whole);
      return success();
    default:
      return success();
    }
  }

  Location locationOf(const Access &access) { return flow.graph.steps[access.step].op->getLoc(); }

  /// The move that emptied `place`. It may be an earlier operand of the same call.
  const Access *findMove(const Place &place, const Access &access) {
    for (const Access *earlier = flow.variable.accesses.data(); earlier != &access; ++earlier)
      if (earlier->step == access.step && earlier->kind == Access::Consume &&
          earlier->place->holds(place))
        return earlier;
    return findKind(lastChanges(flow, place, access), Access::Consume);
  }

  void explain(mlir::InFlightDiagnostic &error, const Place &hole, const Access &access,
               const Access *move) {
    if (move)
      error.attachNote(locationOf(*move))
          << move->place->describe() << " was moved here"
          << (move->step > access.step || (move == &access) ? ", in an earlier round of the loop"
                                                            : "")
          << ", which left it uninitialized";
    else
      error.attachNote(flow.variable.location())
          << hole.describe() << " is not initialized on every path from here";
  }

  LogicalResult reportUse(const Access &access, const Bits &initialized) {
    const Place &hole = findHole(*access.place, initialized);
    const Access *move = findMove(hole, access);
    mlir::InFlightDiagnostic error = mlir::emitError(locationOf(access));
    if (&hole != access.place)
      error << "use of " << access.place->describe() << " while its field " << hole.describe()
            << (move ? " is moved out" : " is uninitialized");
    else
      error << "use of " << (move ? "moved" : "uninitialized") << " value " << hole.describe();
    explain(error, hole, access, move);
    return failure();
  }

  LogicalResult reportHandBack(const Access &access, const Bits &initialized) {
    const Variable &variable = flow.variable;
    const Place &hole = findHole(*access.place, initialized);
    const Access *move = findMove(hole, access);
    auto exit = dyn_cast<lit::ReturnOp>(flow.graph.steps[access.step].op);
    bool atEnd = exit && exit.getImplicit();
    mlir::InFlightDiagnostic error =
        mlir::emitError(atEnd ? function.getLoc() : locationOf(access));
    if (variable.role == Variable::Result && variable.place->name.empty() && !hole.parent) {
      error << "missing 'return': control can reach the end of a function that has a result";
      return failure();
    }
    if (variable.isBuiltByField && hole.parent)
      error << "field " << hole.describe() << " is not initialized when '__init__' returns";
    else
      error << hole.describe() << " is uninitialized when the function "
            << (exit ? "returns" : "raises");
    if (variable.role == Variable::Mutable)
      error << ", but a 'mut' argument must keep a value";
    if (move)
      explain(error, hole, access, move);
    if (!atEnd)
      error.attachNote(function.getLoc()) << "in the function declared here";
    return failure();
  }

  /// A reference to storage that has never held a value is harmless, and so is one that the library
  /// has marked as destroyed.
  LogicalResult checkDanglingOrigin(const Access &access) {
    const Place &place = *access.place;
    if (place.isRegister)
      return success();
    SmallVector<const Access *> changes = lastChanges(flow, place, access);
    const Access *move = findKind(changes, Access::Consume);
    if (!move && (flow.variable.isBuiltByField || !findKind(changes, Access::Initialize)))
      return success();
    mlir::InFlightDiagnostic error = mlir::emitError(locationOf(access));
    error << (access.kind == Access::DestructorUse ? "destruction of a value that refers to "
                                                   : "use of a reference to ")
          << place.describe() << (move ? " after it was moved" : ", which may be uninitialized");
    explain(error, place, access, move);
    return failure();
  }

  LogicalResult reportFieldOfNothing(const Access &access, const Place &whole) {
    mlir::InFlightDiagnostic error = mlir::emitError(locationOf(access));
    error << "cannot set " << access.place->describe() << " while " << whole.describe()
          << " is uninitialized: setting its fields does not make it a value";
    explain(error, whole, access, findMove(whole, access));
    for (const Access &later : flow.variable.accesses)
      if (access < later && later.kind != Access::Initialize && later.place == &whole) {
        error.attachNote(locationOf(later)) << whole.describe() << " is used here";
        break;
      }
    return failure();
  }

  VariableFlow &flow;
  lit::FnOp function;
};

} // namespace

LogicalResult checkInitialization(VariableFlow &flow, lit::FnOp function) {
  solve(flow);
  return Checker(flow, function).run();
}

void noteMove(mlir::InFlightDiagnostic &diagnostic, const VariableFlow &flow, const Place &place,
              unsigned step) {
  Access afterStep{step, Access::DestructorUse};
  if (const Access *move = findKind(lastChanges(flow, place, afterStep), Access::Consume))
    diagnostic.attachNote(flow.graph.steps[move->step].op->getLoc())
        << move->place->describe() << " was moved here";
}

} // namespace fervor::ownership
