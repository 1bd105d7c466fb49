#include "compiler/ownership/Accesses.h"

#include "compiler/dialects/kgen/DebugInfo.h"

namespace fervor::ownership {

using kgen::Param;
using kgen::ParamKind;
using kgen::Passing;
using mlir::Operation;
using mlir::Value;

/// A raw array that is longer than this is tracked only as a whole.
static constexpr int64_t maxTrackedElements = 1 << 20;

static std::string pathOf(const Place &place) {
  if (!place.parent)
    return place.name.str();
  std::string holder = pathOf(*place.parent);
  if (holder.empty() || !place.name)
    return holder.empty() && place.name ? place.name.str() : holder;
  return holder + "." + place.name.str();
}

std::string Place::describe() const {
  std::string path = pathOf(*this);
  if (!path.empty())
    return "'" + path + "'";
  return variable->role == Variable::Result  ? "the result"
         : variable->role == Variable::Error ? "the error"
                                             : "a temporary";
}

Location Variable::location() const {
  if (isa<mlir::UnknownLoc>(address.getLoc()))
    return scope->getParentOp()->getLoc();
  return address.getLoc();
}

static OperandRole roleOfArgument(Passing passing) {
  switch (passing) {
  case Passing::Mutable:
    return OperandRole::Mutate;
  case Passing::Owned:
  case Passing::Deinit:
    return OperandRole::Consume;
  case Passing::ResultSlot:
    return OperandRole::Result;
  case Passing::ErrorSlot:
    return OperandRole::Error;
  default:
    return OperandRole::Read;
  }
}

OperandRole roleOf(mlir::OpOperand &operand) {
  Operation *op = operand.getOwner();
  unsigned position = operand.getOperandNumber();
  if (auto call = dyn_cast<lit::CallOp>(op)) {
    unsigned first = call.getPointer() ? 1 : 0;
    return position < first
               ? OperandRole::Read
               : roleOfArgument(static_cast<Passing>(call.getPassing()[position - first]));
  }
  if (isa<lit::FieldOp, kgen::RebindOp, kgen::CaptureOp>(op))
    return OperandRole::Ignore;
  // A store that follows a mark only writes the value which the mark has announced.
  if (auto mark = dyn_cast_or_null<lit::MarkInitializedOp>(op->getPrevNode());
      mark && isa<kgen::ParamStoreOp>(op) && mark.getAddress() == operand.get())
    return OperandRole::Read;
  if (isa<lit::MarkInitializedOp, kgen::ParamStoreOp>(op) ||
      (position == 1 && isa<lit::StoreOp, lit::CopyOp, lit::MoveOp>(op)))
    return OperandRole::Initialize;
  if (isa<lit::MoveOp, lit::DestroyOp, lit::MarkDestroyedOp>(op))
    return OperandRole::Consume;
  return OperandRole::Read;
}

Accesses::Accesses(lit::FnOp function, const FlowGraph &graph, kgen::Params &params,
                   OriginFinder &origins)
    : graph(graph), params(params), origins(origins) {
  addArguments(function);
  for (auto [index, step] : llvm::enumerate(graph.steps)) {
    if (step.kind == Step::Run) {
      visit(index, step.op);
    } else if (step.kind == Step::Enter && isa<hlcf::LoopOp>(step.op)) {
      keepMutableArguments(index);
    } else if (step.kind == Step::Returned || step.kind == Step::Raised) {
      OperandRole written = step.kind == Step::Raised ? OperandRole::Error : OperandRole::Result;
      for (mlir::OpOperand &operand : step.op->getOpOperands())
        if (roleOf(operand) == written)
          add(index, Access::Initialize, placeAt(operand.get()));
    }
  }
  for (Variable &variable : variables)
    finish(variable);
}

Place *Accesses::addPlace(Variable &variable, Place *parent, Param type, StringAttr name) {
  return &places.emplace_back(Place{&variable, parent, type, name, params.isRegisterType(type),
                                    parent ? parent->depth + 1 : 0});
}

Variable &Accesses::addVariable(Variable::Role role, Value address, StringAttr name,
                                unsigned step) {
  Variable &variable = variables.emplace_back(Variable{role, variables.size(), address});
  variable.place = addresses[address] = addPlace(variable, nullptr, pointeeOf(address), name);
  variable.scope = address.getParentBlock();
  variable.start = step;
  if (Param origin = originOf(address); origin.is(ParamKind::Reference))
    variablesByOrigin[origin.text()] = &variable;
  return variable;
}

static std::optional<Variable::Role> roleOfTracked(Passing passing) {
  switch (passing) {
  case Passing::Mutable:
    return Variable::Mutable;
  case Passing::Owned:
    return Variable::Owned;
  case Passing::Deinit:
    return Variable::Deinit;
  case Passing::ErrorSlot:
    return Variable::Error;
  case Passing::ResultSlot:
    return Variable::Result;
  default:
    return std::nullopt;
  }
}

void Accesses::addArguments(lit::FnOp function) {
  for (auto [argument, passing, name] :
       llvm::zip(function.getBody().getArguments(), function.getPassing(),
                 function.getArgumentNames().getAsRange<StringAttr>())) {
    std::optional<Variable::Role> role = roleOfTracked(static_cast<Passing>(passing));
    Param type = pointeeOf(argument);
    if (!role || !type)
      continue;
    bool isBuilt = role == Variable::Result && function.getInitializer();
    if (isBuilt && type.is(ParamKind::StructType) && params.declarations.fields(type).empty())
      continue;
    Variable &variable = addVariable(*role, argument, name, 0);
    variable.isBuiltByField = isBuilt;
    if (isBuilt || role == Variable::Deinit)
      split(*variable.place);
    if (*role <= Variable::Mutable)
      add(0, Access::Initialize, variable.place);
  }
  argumentCount = variables.size();
}

void Accesses::split(Place &place) {
  if (!place.fields.empty())
    return;
  auto addField = [&](Param type, StringAttr name) {
    place.fields.push_back(addPlace(*place.variable, &place, type, name));
  };
  Param type = place.type;
  if (type.is(ParamKind::StructType)) {
    for (kgen::Field field : SmallVector<kgen::Field>(params.declarations.fields(type)))
      addField(field.type, field.name);
  } else if (type.is(ParamKind::TupleType) && type.operand(0).is(ParamKind::List)) {
    for (Param element : type.operand(0).operands())
      addField(element, {});
  } else if (type.is(ParamKind::ArrayType)) {
    int64_t length = type.operand(0).asInteger().value_or(0);
    for (int64_t index = 0; index < length && length <= maxTrackedElements; ++index)
      addField(type.operand(1), {});
  }
}

Place *Accesses::placeOf(Param origin) {
  if (origin.is(ParamKind::Reference)) {
    Variable *variable = variablesByOrigin.lookup(origin.text());
    return variable ? variable->place : nullptr;
  }
  Param holder = holderOf(origin);
  Place *place = holder ? placeOf(holder) : nullptr;
  // The holder's place stands for it exactly only if no interior origin lies in between.
  if (!place || !origin.is(ParamKind::OriginField) || place->depth != depthOf(holder) ||
      !place->type.is(ParamKind::StructType))
    return place;
  split(*place);
  for (Place *field : place->fields)
    if (field->name == origin.text())
      return field;
  return place;
}

void Accesses::add(unsigned step, Access::Kind kind, Place *place) {
  if (place)
    place->variable->accesses.push_back({step, kind, place});
}

void Accesses::addOrigins(unsigned step, Access::Kind kind, ArrayRef<Param> used) {
  for (Param origin : used) {
    if (!isAnyOrigin(origin))
      add(step, kind, placeOf(origin));
    else if (anyOriginUses.empty() || anyOriginUses.back() != step)
      anyOriginUses.push_back(step);
  }
}

void Accesses::visit(unsigned step, Operation *op) {
  if (kgen::isVariableMark(op))
    return;
  if (auto declaration = dyn_cast<lit::VarOp>(op)) {
    Variable &variable = addVariable(Variable::Local, declaration, declaration.getNameAttr(), step);
    variable.isBuiltByField = declaration.getInitializer();
    return;
  }
  if (isa<lit::FieldOp, kgen::RebindOp>(op)) {
    Place *place = placeAt(op->getOperand(0));
    if (auto field = dyn_cast<lit::FieldOp>(op); field && place) {
      split(*place);
      if (field.getIndex() >= place->fields.size())
        return add(step, Access::Use, place);
      place = place->fields[field.getIndex()];
    }
    if (place)
      addresses[op->getResult(0)] = place;
    return;
  }
  // A value that is handed on keeps its origins alive through its later uses.
  if (!op->getNextNode())
    return visitTerminator(step, op);
  if (!graph.steps[step].next && !isa<lit::CallOp, pop::TrapOp>(op))
    return;
  for (mlir::OpOperand &operand : op->getOpOperands())
    visitOperand(step, operand);
  if (auto call = dyn_cast<lit::CallOp>(op))
    visitCallee(step, call);
}

void Accesses::visitOperand(unsigned step, mlir::OpOperand &operand) {
  OperandRole role = roleOf(operand);
  if (role == OperandRole::Ignore)
    return;
  Operation *op = operand.getOwner();
  Value value = operand.get();
  bool isWritten = role >= OperandRole::Initialize;
  Place *place = placeAt(value);
  if (!place)
    return addOrigins(step, Access::OriginUse,
                      origins(isWritten ? originOf(value) : typeOf(value)));

  if (isWritten) {
    // A raising call initialises its slots on the edges that leave it.
    if (graph.steps[step].next)
      add(step, Access::Initialize, place);
    else if (!place->isRegister)
      add(step, Access::Clobber, place);
    return;
  }
  addOrigins(step, Access::OriginUse, origins(pointeeOf(value)));
  auto copy = dyn_cast<lit::CopyOp>(op);
  if (isa<lit::MarkDestroyedOp>(op))
    add(step, place->isRegister ? Access::Keep : Access::Forget, place);
  else if (role == OperandRole::Consume && !place->isRegister)
    add(step, Access::Consume, place);
  else
    add(step, copy && !copy.getExplicitly() ? Access::ImplicitCopy : Access::Use, place);
}

void Accesses::visitCallee(unsigned step, lit::CallOp call) {
  Param callee = call.getCalleeAttr();
  if (!callee || !callee.has(Param::HasOrigin))
    return;
  addOrigins(step, Access::OriginUse, origins.captured(callee));
  // A binding may be just the origin of an operand, which has been accounted for.
  for (Param origin : origins(callee))
    if (llvm::none_of(call.getArguments(), [&](Value argument) {
          return placeAt(argument) && originOf(argument) == origin;
        }))
      addOrigins(step, Access::Keep, origin);
}

void Accesses::visitTerminator(unsigned step, Operation *op) {
  bool returns = isa<lit::ReturnOp>(op), raises = isa<lit::RaiseOp>(op);
  for (Variable &argument :
       llvm::make_range(variables.begin(), variables.begin() + argumentCount)) {
    bool isMutable = argument.role == Variable::Mutable;
    if ((returns && argument.role == Variable::Result) ||
        (raises && argument.role == Variable::Error) || (isMutable && (returns || raises)))
      add(step, Access::HandBack, argument.place);
  }
  if (isa<hlcf::UnreachableOp>(op))
    keepMutableArguments(step);
}

/// The caller's values must survive a function that never returns, too.
void Accesses::keepMutableArguments(unsigned step) {
  for (Variable &argument : llvm::make_range(variables.begin(), variables.begin() + argumentCount))
    if (argument.role == Variable::Mutable)
      add(step, Access::Keep, argument.place);
}

void Accesses::finish(Variable &variable) {
  for (Param origin : origins(variable.place->type)) {
    variable.refersToAnything |= isAnyOrigin(origin);
    Place *referent = placeOf(origin);
    if (!referent || referent->variable == &variable)
      continue;
    variable.referents.push_back(referent);
    referent->variable->referrers.push_back(&variable);
  }
  if (variable.role != Variable::Local)
    return;

  bool isEverInitialized = llvm::any_of(
      variable.accesses, [](const Access &access) { return access.kind == Access::Initialize; });
  if (variable.isBuiltByField && !isEverInitialized) {
    split(*variable.place);
    if (variable.place->fields.empty())
      variable.accesses.insert(variable.accesses.begin(),
                               {variable.start, Access::Initialize, variable.place});
  }

  // A reference can outlive the block in which its referent arose.
  while (!variable.accesses.empty() &&
         variable.accesses.back().step >= graph.stepsIn(variable.scope).end) {
    variable.scope = variable.scope->getParentOp()->getBlock();
    variable.start = graph.stepsIn(variable.scope).begin;
  }
}

} // namespace fervor::ownership
