#include "compiler/ownership/Interior.h"

#include "llvm/ADT/MapVector.h"

namespace fervor::ownership {
namespace {

using kgen::Param;
using kgen::ParamKind;
using mlir::Value;

struct Change {
  unsigned step;
  Param origin;
};

/// An SSA value or a variable whose type has an interior origin.
struct Carrier {
  /// The steps that give it a fresh value, in order.
  SmallVector<unsigned, 1> definitions;
  SmallVector<unsigned, 2> uses;
};

/// The container whose changes invalidate `origin`, or null.
Param containerOf(Param origin) {
  while (origin && !origin.is(ParamKind::OriginInterior))
    origin = holderOf(origin);
  return origin ? holderOf(origin) : Param();
}

/// The types of a closure's fields, which its last binding lists. Empty for any other type.
ArrayRef<Param> capturesOf(Param type) {
  bool isClosure = type.is(ParamKind::StructType) && type.text().getValue().contains("::$") &&
                   !type.operands().empty() && type.operands().back().is(ParamKind::List);
  return isClosure ? type.operands().back().operands() : ArrayRef<Param>();
}

class InteriorChecker {
public:
  InteriorChecker(const FlowGraph &graph, Accesses &accesses, OriginFinder &origins,
                  kgen::Params &params)
      : graph(graph), accesses(accesses), origins(origins), params(params) {}

  LogicalResult run() {
    for (auto [index, step] : llvm::enumerate(graph.steps))
      findCarriers(index, step);
    if (carriers.empty())
      return success();
    for (auto [index, step] : llvm::enumerate(graph.steps))
      if (step.kind == Step::Run)
        for (mlir::OpOperand &operand : step.op->getOpOperands())
          findChange(index, operand);

    bool isValid = true;
    for (auto &[value, carrier] : carriers)
      isValid &= llvm::all_of(origins(typeOf(value)), [&, &carrier = carrier](Param origin) {
        Param container = containerOf(origin);
        return !container || succeeded(check(carrier, container));
      });
    return success(isValid);
  }

private:
  void define(Value value, unsigned step) {
    if (baseOf(value) == value && llvm::any_of(origins(typeOf(value)), containerOf))
      carriers[value].definitions.push_back(step);
  }

  void findCarriers(unsigned index, const Step &step) {
    if (step.kind == Step::Enter && step.next)
      for (Value argument : step.next->getBlock()->getArguments())
        define(argument, index);
    if (step.kind == Step::Leave || (step.kind == Step::Run && step.next))
      for (Value result : step.op->getResults())
        define(result, index);
    if (step.kind != Step::Run || carriers.empty())
      return;

    for (mlir::OpOperand &operand : step.op->getOpOperands()) {
      OperandRole role = roleOf(operand);
      auto *found =
          role == OperandRole::Ignore ? carriers.end() : carriers.find(baseOf(operand.get()));
      if (found == carriers.end())
        continue;
      Place *place = accesses.placeAt(operand.get());
      if (place && role >= OperandRole::Initialize) {
        if (!place->parent || place->variable->isBuiltByField)
          found->second.definitions.push_back(index);
      } else if (!place || llvm::any_of(origins(place->type), containerOf)) {
        found->second.uses.push_back(index);
      }
    }
  }

  /// A pointer into a container can have the container's origin; writing through it moves nothing.
  bool standsForWholeOrigin(Param pointee, Param origin) {
    Place *place = accesses.placeOf(origin);
    if (place && place->depth == depthOf(origin))
      return params.eraseOrigins(place->type) == params.eraseOrigins(pointee);
    return !params.isRegisterType(pointee);
  }

  /// A call that is given a closure may change whatever the closure has captured by `mut`.
  void findCapturedChanges(unsigned step, Param type) {
    if (type.is(ParamKind::PointerType))
      type = type.operand(0);
    for (Param capture : capturesOf(type)) {
      findCapturedChanges(step, capture);
      if (!capture.is(ParamKind::PointerType) || !capture.operand(1).isOrigin() ||
          capture.operand(1).type().operand(0).asInteger() == 0)
        continue;
      for (Param origin : origins(capture.operand(1)))
        if (standsForWholeOrigin(capture.operand(0), origin))
          changes[outermostHolderOf(origin)].push_back({step, origin});
    }
  }

  void findChange(unsigned step, mlir::OpOperand &operand) {
    if (isa<lit::CallOp>(operand.getOwner()))
      findCapturedChanges(step, typeOf(operand.get()));
    OperandRole role = roleOf(operand);
    if (role == OperandRole::Read || role == OperandRole::Ignore ||
        isa<lit::MarkDestroyedOp, lit::MarkInitializedOp>(operand.getOwner()))
      return;
    for (Param origin : origins(originOf(operand.get())))
      if (accesses.placeAt(operand.get()) || standsForWholeOrigin(pointeeOf(operand.get()), origin))
        changes[outermostHolderOf(origin)].push_back({step, origin});
  }

  /// Walks back from each use, until it meets a definition or a change of `container`.
  LogicalResult check(const Carrier &carrier, Param container) {
    auto found = changes.find(outermostHolderOf(container));
    if (found == changes.end())
      return success();
    ArrayRef<Change> candidates = found->second;
    llvm::SmallDenseSet<unsigned> seen;
    unsigned previousUse = 0;
    for (unsigned use : carrier.uses) {
      SmallVector<StepRange> pending{{graph.blocks[graph.steps[use].block].firstStep, use}};
      // What comes before an earlier use in the same block has been searched.
      unsigned searched = std::exchange(previousUse, use);
      while (!pending.empty()) {
        auto [begin, end] = pending.pop_back_val();
        unsigned floor = end == use ? std::max(begin, searched) : begin;
        const unsigned *definition = llvm::lower_bound(carrier.definitions, end);
        if (definition != carrier.definitions.begin())
          floor = std::max(floor, definition[-1] + 1);
        for (const Change *change =
                 llvm::partition_point(candidates, [&](const Change &c) { return c.step < floor; });
             change != candidates.end() && change->step < end; ++change)
          if (holds(change->origin, container))
            return report(use, *change, container);
        if (floor > begin)
          continue;
        for (unsigned block : graph.blocks[graph.steps[begin].block].predecessors)
          if (seen.insert(block).second)
            pending.push_back({graph.blocks[block].firstStep, graph.endStep(block)});
      }
    }
    return success();
  }

  LogicalResult report(unsigned use, const Change &change, Param container) {
    mlir::InFlightDiagnostic error = mlir::emitError(graph.steps[use].op->getLoc());
    error << "use of a reference into '" << describeOrigin(container) << "' that was invalidated";
    error.attachNote(graph.steps[change.step].op->getLoc())
        << "'" << describeOrigin(change.origin)
        << "' is changed here, which may move or destroy what it holds";
    return failure();
  }

  const FlowGraph &graph;
  Accesses &accesses;
  OriginFinder &origins;
  kgen::Params &params;
  llvm::MapVector<Value, Carrier> carriers;
  /// By the outermost holder of what is changed, in order.
  DenseMap<Param, SmallVector<Change>> changes;
};

} // namespace

LogicalResult checkInteriorReferences(const FlowGraph &graph, Accesses &accesses,
                                      OriginFinder &origins, kgen::Params &params) {
  return InteriorChecker(graph, accesses, origins, params).run();
}

} // namespace fervor::ownership
