#include "compiler/ownership/Ownership.h"

#include "compiler/ownership/Interior.h"
#include "compiler/ownership/VariableFlow.h"

namespace fervor::ownership {
namespace {

using kgen::Param;
using kgen::ParamKind;
using mlir::Operation;
using mlir::Value;

//===-- Values that are computed from the one they replace ----------------===//

bool readsItsDestination(mlir::OpOperand &destination, OriginFinder &origins) {
  Param written = originOf(destination.get());
  Value base = baseOf(destination.get());
  if (!written || (base.getDefiningOp() && !base.getDefiningOp<lit::VarOp>()) ||
      !originOf(base).is(ParamKind::Reference))
    return false;
  auto overlaps = [&](Param origin) { return holds(origin, written) || holds(written, origin); };
  Operation *op = destination.getOwner();
  for (mlir::OpOperand &operand : op->getOpOperands())
    if (roleOf(operand) < OperandRole::Initialize &&
        llvm::any_of(origins(typeOf(operand.get())), overlaps))
      return true;
  auto call = dyn_cast<lit::CallOp>(op);
  return call && llvm::any_of(origins.captured(call.getCalleeAttr()), overlaps);
}

/// In `x = f(x)` the old value is needed until the new one exists, so that is built elsewhere.
void separateDestinations(lit::FnOp function, kgen::Params &params, OriginFinder &origins) {
  SmallVector<mlir::OpOperand *> destinations;
  function.walk([&](Operation *op) {
    if (!isa<lit::CallOp, lit::CopyOp, lit::MoveOp>(op))
      return;
    for (mlir::OpOperand &operand : op->getOpOperands())
      if (OperandRole role = roleOf(operand);
          (role == OperandRole::Initialize || role == OperandRole::Result) &&
          readsItsDestination(operand, origins))
        destinations.push_back(&operand);
  });
  for (auto [index, operand] : llvm::enumerate(destinations)) {
    Operation *op = operand->getOwner();
    Value destination = operand->get();
    Param origin = params.make(ParamKind::Reference, originOf(destination).type(), {},
                               params.text("replacement." + Twine(index) + "'"));
    mlir::OpBuilder builder(op);
    Value temporary = lit::VarOp::create(
        builder, op->getLoc(),
        kgen::ParamType::get(params.context, params.pointerType(pointeeOf(destination), origin)),
        "");
    operand->set(temporary);
    builder.setInsertionPointAfter(op);
    lit::MoveOp::create(builder, op->getLoc(), temporary, destination);
  }
}

//===-- Resolution --------------------------------------------------------===//

class Resolver {
public:
  Resolver(lit::FnOp function, kgen::Params &params, OriginFinder &origins)
      : function(function), params(params), origins(origins), graph(function, params),
        accesses(function, graph, params, origins) {}

  LogicalResult run() {
    checkReturns();
    for (Variable *variable : newestFirst())
      resolveWithReferrers(*variable);
    // A reference into a container that was moved has been reported as such.
    if (!isValid || failed(checkInteriorReferences(graph, accesses, origins, params)))
      return failure();

    for (lit::CopyOp copy : lastCopies) {
      mlir::OpBuilder builder(copy);
      lit::MoveOp::create(builder, copy.getLoc(), copy.getSource(), copy.getDestination());
      copy.erase();
    }
    for (Variable &variable : accesses.variables)
      if (variable.scope != variable.address.getParentBlock())
        variable.address.getDefiningOp()->moveBefore(&variable.scope->front());
    return success();
  }

private:
  void checkReturns() {
    bool needsValue =
        function.getFunctionType().getNumResults() &&
        !llvm::is_contained(function.getPassing(), static_cast<int8_t>(kgen::Passing::ErrorSlot));
    for (const Step &step : graph.steps) {
      auto exit = dyn_cast<lit::ReturnOp>(step.op);
      if (!exit || !(function.getNoReturn() || (needsValue && !exit.getValue())))
        continue;
      mlir::emitError(exit.getImplicit() ? function.getLoc() : exit.getLoc())
          << (function.getNoReturn()
                  ? "a function whose result is 'Never' must not return, but this one can"
                  : "missing 'return': control can reach the end of a function that has a result");
      isValid = false;
      return;
    }
  }

  /// The order in which values that die together are destroyed.
  std::vector<Variable *> newestFirst() {
    std::vector<Variable *> order;
    for (Variable &variable : accesses.variables)
      if (!variable.accesses.empty())
        order.push_back(&variable);
    llvm::sort(order, [](const Variable *a, const Variable *b) {
      return std::tuple(a->refersToAnything, a->accesses.front().step, a->number) >
             std::tuple(b->refersToAnything, b->accesses.front().step, b->number);
    });
    return order;
  }

  /// A destructor uses the origins in its value's type, so what refers to a variable goes first.
  void resolveWithReferrers(Variable &variable) {
    if (!resolved.insert(&variable).second)
      return;
    for (Variable *referrer : llvm::reverse(variable.referrers))
      resolveWithReferrers(*referrer);
    if (!needsNothing(variable))
      isValid &= succeeded(resolve(variable));
  }

  /// Most variables are registers that are set where they are declared, or borrowed `self`s.
  bool needsNothing(const Variable &variable) {
    if (variable.accesses.empty())
      return true;
    if (variable.role == Variable::Mutable)
      return llvm::all_of(llvm::drop_begin(variable.accesses), [](const Access &access) {
        return access.place->isRegister || access.kind < Access::Consume ||
               access.kind == Access::HandBack;
      });
    const Access &first = variable.accesses.front();
    return variable.place->isRegister && first.kind == Access::Initialize &&
           first.place == variable.place &&
           graph.steps[first.step].next->getBlock() == variable.scope;
  }

  /// A value with the `any` origin may refer to whatever is in scope.
  void keepAcrossAnyOriginUses(Variable &variable) {
    ArrayRef<unsigned> uses = accesses.anyOriginUses;
    if (uses.empty())
      return;
    llvm::sort(variable.accesses);
    size_t ownCount = variable.accesses.size(), own = 0;
    unsigned scopeEnd = graph.stepsIn(variable.scope).end;
    const unsigned *use = llvm::upper_bound(uses, variable.start);
    while (use != uses.end() && *use < scopeEnd) {
      while (own < ownCount && variable.accesses[own].step < *use)
        ++own;
      unsigned ownStep = own < ownCount ? variable.accesses[own].step : none;
      if (ownStep == *use) {
        if (!isOverwrittenAt(variable, *use))
          variable.accesses.push_back({*use, Access::Keep, variable.place});
        ++use;
        continue;
      }
      // Of a straight run of uses, the last says all.
      use = llvm::lower_bound(uses, std::min(ownStep, graph.endStep(graph.steps[*use].block)));
      variable.accesses.push_back({use[-1], Access::Keep, variable.place});
    }
  }

  static bool isOverwrittenAt(const Variable &variable, unsigned step) {
    return llvm::any_of(variable.accesses, [&](const Access &access) {
      return access.step == step &&
             (access.kind == Access::Clobber || access.kind == Access::Initialize);
    });
  }

  LogicalResult resolve(Variable &variable) {
    if (!variable.place->isRegister)
      keepAcrossAnyOriginUses(variable);
    VariableFlow flow(variable, graph);
    if (failed(checkInitialization(flow, function)))
      return failure();
    if (variable.place->isRegister)
      return success();
    FailureOr<SmallVector<Death>> deaths = findDeaths(flow);
    if (failed(deaths))
      return failure();
    for (const Death &death : *deaths) {
      if (death.lastCopy)
        lastCopies.push_back(death.lastCopy);
      else if (failed(destroy(*death.place, death.step)))
        return failure();
    }
    return success();
  }

  Value addressOf(const Place &place, mlir::OpBuilder &builder, Location location) {
    if (!place.parent)
      return place.variable->address;
    Value base = addressOf(*place.parent, builder, location);
    // A place's fields are listed in the order of their bits.
    ArrayRef<Place *> siblings = place.parent->fields;
    size_t index =
        llvm::partition_point(siblings, [&](Place *other) { return other->begin < place.begin; }) -
        siblings.begin();
    return lit::FieldOp::create(
        builder, location,
        kgen::ParamType::get(params.context, params.pointerType(place.type, originOf(base))), base,
        index, place.name ? place.name.getValue() : "");
  }

  bool isDestructible(Param type, unsigned step) {
    auto [entry, isNew] = destructible.try_emplace(type);
    if (isNew)
      entry->second =
          params.conformsTo(type, params.declarations.lifecycleTrait(kgen::Lifecycle::Destroy));
    return entry->second == params.boolean(true) ||
           params.proves(graph.factsAt(step), entry->second);
  }

  LogicalResult destroy(const Place &place, unsigned stepIndex) {
    const Step &step = graph.steps[stepIndex];
    Variable &variable = *place.variable;
    // A `deinit` argument without known fields is empty, or is a trait's `Self`.
    bool fieldwise = variable.role == Variable::Deinit && !place.parent;
    if (place.type.is(ParamKind::UnionType) || (fieldwise && place.type.is(ParamKind::StructType)))
      return success();
    if (!fieldwise && !isDestructible(place.type, stepIndex))
      return graph.blocks[step.block].isDoomed ? success() : reportAbandoned(place, step);

    mlir::OpBuilder builder(step.next);
    Location location = step.op->getLoc();
    lit::DestroyOp::create(builder, location, addressOf(place, builder, location), fieldwise);
    if (origins(place.type).empty())
      return success();
    for (Place *referent : variable.referents)
      if (!referent->isRegister || referent->parent)
        referent->variable->accesses.push_back({stepIndex, Access::DestructorUse, referent});
    if (variable.refersToAnything)
      accesses.anyOriginUses.insert(llvm::upper_bound(accesses.anyOriginUses, stepIndex),
                                    stepIndex);
    return success();
  }

  LogicalResult reportAbandoned(const Place &place, const Step &step) {
    kgen::Declarations &declarations = params.declarations;
    mlir::InFlightDiagnostic error = mlir::emitError(place.variable->location());
    error << place.describe() << " is abandoned without being explicitly destroyed: ";
    StringRef reason =
        place.type.is(ParamKind::StructType) ? declarations.linearMessage(place.type) : "";
    if (reason.empty())
      error << "its type '" << declarations.describe(place.type) << "' is not "
            << (place.type.has(Param::HasReference) ? "known to be " : "") << "'Deinitable'";
    else
      error << reason;
    auto overwrite = llvm::find_if(place.variable->accesses, [&](const Access &access) {
      return access.step > 0 && access.kind >= Access::Clobber &&
             access.kind <= Access::Initialize && access.place->holds(place);
    });
    if (step.op == function && overwrite != place.variable->accesses.end())
      error.attachNote(graph.steps[overwrite->step].op->getLoc()) << "it is overwritten here";
    if (step.op != function)
      error.attachNote(step.op->getLoc())
          << (step.kind == Step::Raised  ? "it is not consumed if this call raises"
              : step.kind == Step::Enter ? "it is not consumed on one path from here"
                                         : "it is not consumed after this");
    return failure();
  }

  lit::FnOp function;
  kgen::Params &params;
  OriginFinder &origins;
  FlowGraph graph;
  Accesses accesses;
  DenseSet<Variable *> resolved;
  /// For each type, the raw bool under which it is `Deinitable`.
  DenseMap<Param, Param> destructible;
  SmallVector<lit::CopyOp> lastCopies;
  bool isValid = true;
};

} // namespace

LogicalResult resolveOwnership(lit::FnOp function, kgen::Params &params) {
  OriginFinder origins;
  separateDestinations(function, params, origins);
  return Resolver(function, params, origins).run();
}

} // namespace fervor::ownership
