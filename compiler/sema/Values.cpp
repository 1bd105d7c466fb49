// Moves values between their forms: constants, registers and memory.
#include "compiler/dialects/kgen/Origins.h"
#include "compiler/sema/Checker.h"

namespace fervor::sema {

Param Checker::typeOfIr(mlir::Value value) {
  return cast<kgen::ParamType>(value.getType()).getValue();
}

Value Checker::constant(Param param, Location location) {
  Value value;
  if (!param) {
    failedCheck = true;
    return value;
  }
  value.form = Form::Constant;
  value.constant = param;
  value.type = sema.typeOf(param);
  value.location = location;
  return value;
}

Value Checker::boolConstant(Param raw, Location location) {
  return constant(sema.wrap(Known::Bool, raw), location);
}

Value Checker::intConstant(size_t number, Location location) {
  return constant(sema.intConstant(params.index(static_cast<int64_t>(number))), location);
}

Value Checker::borrowed(Value value) {
  if (value.is(Form::Owned))
    value.form = Form::Place;
  return value;
}

Value Checker::registerValue(mlir::Value ir, Location location) {
  Value value;
  value.form = Form::Register;
  value.ir = ir;
  value.type = typeOfIr(ir);
  value.location = location;
  return value;
}

Value Checker::place(mlir::Value reference, Location location) {
  Value value;
  value.form = Form::Place;
  value.ir = reference;
  value.type = typeOfIr(reference).operand(0);
  value.origin = typeOfIr(reference).operand(1);
  if (!value.origin.isPresent())
    value.origin = sema.fixedOrigin(kgen::OriginClass::Untracked, true);
  value.location = location;
  return value;
}

Param Checker::freshOrigin(StringRef name) {
  if (outer)
    return outer->freshOrigin(name);
  return sema.reference("%" + Twine(++originCount) + "'" + name, sema.originType(true));
}

Value Checker::newStorage(Param type, Location location, Param origin, StringRef name) {
  if (!origin || !origin.is(ParamKind::Reference))
    origin = freshOrigin(name);
  Value value =
      place(lit::VarOp::create(builder, location, irType(params.pointerType(type, origin)), name),
            location);
  value.form = name.empty() ? Form::Owned : Form::Place;
  value.isTemporary = name.empty();
  value.name = name;
  return value;
}

Param Checker::originOf(const Operand &operand, bool needsTemporary) {
  if (operand.value.inMemory() && !needsTemporary)
    return operand.value.origin;
  if (constantMode)
    return sema.fixedOrigin(kgen::OriginClass::Static, false);
  if (!operand.spillOrigin)
    operand.spillOrigin = freshOrigin(operand.value.name);
  bool isRvalue = needsTemporary || operand.value.name.empty();
  return isRvalue ? operand.spillOrigin
                  : sema.castOrigin(operand.spillOrigin, params.boolean(false));
}

bool Checker::isMutable(const Value &value) {
  if (value.pending && value.hasType() && !value.is(Form::Place))
    return true;
  return value.is(Form::Place) && proves(sema.mutabilityOf(value.origin));
}

std::string Checker::whyImmutable(const Value &value) {
  StringRef name = value.owner.empty() ? value.name : value.owner;
  if (name.empty())
    return value.is(Form::Place) ? "this reference is immutable"
                                 : "this value is not a mutable place";
  bool isUnknown = value.origin && !sema.mutabilityOf(value.origin).asInteger();
  return "'" + name.str() + (isUnknown ? "' may be immutable" : "' is immutable");
}

Param Checker::asList(const Value &value) {
  if (!value.is(Form::Constant))
    return {};
  if (value.type.is(ParamKind::ListType))
    return value.constant;
  if (sema.isKnown(value.type, Known::TypeList) || sema.isKnown(value.type, Known::ParameterList))
    return value.type.operands().back();
  return {};
}

mlir::Operation *Checker::build(StringRef name, Location location, mlir::ValueRange operands,
                                Param resultType, ArrayRef<mlir::NamedAttribute> attributes) {
  mlir::OperationState state(location, name);
  state.addOperands(operands);
  state.addAttributes(attributes);
  if (resultType)
    state.addTypes(irType(resultType));
  return builder.create(state);
}

Value Checker::popOp(StringRef name, Param type, ArrayRef<Value> operands, Location location) {
  if (llvm::all_of(operands, [](const Value &operand) { return operand.is(Form::Constant); }))
    return constant(
        params.op(name, type,
                  llvm::map_to_vector(operands, [](const Value &each) { return each.constant; })),
        location);
  auto inputs = llvm::map_to_vector(operands, [&](const Value &each) { return toRegister(each); });
  return registerValue(build(name, location, inputs, type)->getResult(0), location);
}

Value Checker::wrapRaw(Param type, const Value &raw) {
  if (!raw)
    return {};
  if (raw.is(Form::Constant))
    return constant(params.aggregate(type, raw.constant), raw.location);
  return registerValue(
      kgen::StructCreateOp::create(builder, raw.location, irType(type), toRegister(raw)),
      raw.location);
}

Value Checker::fieldOf(const Value &whole, unsigned index, Location location) {
  kgen::Field field = sema.fields(whole.type)[index];
  Value base = whole.pending ? makeWritable(whole) : whole;
  Value part;
  if (base.is(Form::Constant)) {
    part = constant(params.field(base.constant, index), location);
  } else if (base.is(Form::Register)) {
    part = registerValue(
        kgen::StructExtractOp::create(builder, location, irType(field.type), base.ir, index),
        location);
  } else {
    Param origin = params.make(ParamKind::OriginField, base.origin.type(), base.origin, field.name);
    part = place(lit::FieldOp::create(builder, location,
                                      irType(params.pointerType(field.type, origin)), base.ir,
                                      index, field.name.getValue()),
                 location);
    part.pending = base.pending;
  }
  part.name = field.name.getValue();
  part.owner = base.owner;
  return part;
}

Value Checker::tupleElement(const Value &tuple, unsigned index, Location location) {
  Param type = tuple.type.operand(0).operand(index);
  Value raw = fieldOf(tuple, 0, location);
  if (raw.is(Form::Constant))
    return constant(params.make(ParamKind::Field, type, raw.constant, {}, index), location);
  Param origin =
      params.make(ParamKind::OriginField, raw.origin.type(), raw.origin, sema.text(Twine(index)));
  Value element = place(kgen::StructAddressOp::create(
                            builder, location, irType(params.pointerType(type, origin)), raw.ir,
                            builder.getI64IntegerAttr(index), /*container=*/nullptr),
                        location);
  element.pending = raw.pending;
  return element;
}

Param Checker::toConstant(const Value &value) {
  if (value.is(Form::Constant))
    return value.constant;
  if (value.isRunTime()) {
    Report report = error(value.location);
    if (value.name.empty())
      report << "this value is";
    else
      report << "'" << value.name << "' is";
    report << " not known until run time, and a compile-time value is needed here";
    return {};
  }
  if (value.is(Form::Function))
    if (Param function = functionConstant(value))
      return function;
  ConstantMode mode(*this);
  Value settled = decay(value);
  return settled ? toConstant(settled) : Param();
}

/// Gives a literal, a function or a deferred value the type that it has when none is expected.
Value Checker::decay(const Value &value) {
  if (!value) {
    failedCheck = true;
    return {};
  }
  if (value.is(Form::Constant) && value.type.is(ParamKind::ListType))
    return wrapList(value);
  if (value.is(Form::Constant) && (value.type.isBound() || value.constant.isBound()))
    return error(value.location) << value.constant << " is a type, and a value is needed here";
  if (value.hasType() && sema.literalKind(value.type) == LiteralKind::None)
    return value;
  if (Param type = defaultType(value))
    return convert(value, type);
  if (value.is(Form::Module))
    return error(value.location) << value.decl->symbol << " is a module, not a value";
  if (value.is(Form::Function) && value.pending->receiver)
    return error(value.location) << "the method '" << value.pending->name << "' must be called";
  if (value.is(Form::Function))
    return error(value.location) << "cannot tell which '" << value.pending->name
                                 << "' is meant; call it, or give the type that is expected";
  return error(value.location) << "cannot tell the type of " << describe(value)
                               << "; give the type that is expected";
}

mlir::Value Checker::toRegister(const Value &value) {
  Location location = value.location;
  if (value.is(Form::Register))
    return value.ir;
  if (value.is(Form::Constant))
    return kgen::ParamConstantOp::create(builder, location, irType(value.type), value.constant);
  mlir::OpBuilder::InsertionGuard insertion(builder);
  if (value.evaluatedAfter && value.evaluatedAfter->getBlock() == builder.getInsertionBlock())
    builder.setInsertionPointAfter(value.evaluatedAfter);
  return lit::LoadOp::create(builder, location, irType(value.type), value.ir);
}

Value Checker::toMemory(const Value &value, Param origin) {
  if (value.inMemory())
    return value;
  return toOwned(value, origin);
}

Value Checker::toOwned(const Value &value, Param origin) {
  if (!value || value.is(Form::Owned))
    return value;
  Value storage = newStorage(value.type, value.location, origin);
  initialize(storage, value);
  return storage;
}

Value Checker::toCondition(const Value &written) {
  Value value = decay(written);
  if (!value || value.type == params.boolType)
    return value;
  if (!sema.isKnown(value.type, Known::Bool)) {
    if (methodsOf(value.type, "__bool__").empty())
      return error(value.location)
             << value.type << " cannot be a condition: it has no '__bool__' method";
    value = convert(callMethod(value, "__bool__", {}, value.location), sema.knownType(Known::Bool));
  }
  if (!value)
    return {};
  if (value.inMemory())
    value = registerValue(toRegister(value), value.location);
  Value raw = fieldOf(value, 0, written.location);
  raw.name = written.name;
  return raw;
}

bool Checker::isTracked(mlir::Value reference) {
  while (auto field = reference.getDefiningOp<lit::FieldOp>())
    reference = field.getBase();
  auto argument = dyn_cast<mlir::BlockArgument>(reference);
  if (!argument)
    return isa<lit::VarOp>(reference.getDefiningOp());
  if (!functionOp || argument.getOwner() != &functionOp.getBody().front())
    return false;
  auto passing = static_cast<kgen::Passing>(functionOp.getPassing()[argument.getArgNumber()]);
  return passing != kgen::Passing::Borrowed && passing != kgen::Passing::Reference &&
         passing != kgen::Passing::Value;
}

static Param rootOrigin(Param origin) {
  while (origin.is(ParamKind::OriginField) || origin.is(ParamKind::OriginCast) ||
         origin.is(ParamKind::OriginInterior))
    origin = origin.operand(0);
  return origin;
}

/// Has the call that just filled a temporary fill `destination` instead.
bool Checker::buildInPlace(const Value &destination, const Value &value, bool isFresh) {
  // Each arm of a conditional expression has filled the temporary with a call of its own.
  if (value.isTemporary && isFresh && isa<mlir::BlockArgument>(destination.ir) &&
      !value.ir.hasOneUse() && llvm::all_of(value.ir.getUsers(), [&](mlir::Operation *user) {
        return isa<lit::CallOp>(user) && user->getBlock() != value.ir.getDefiningOp()->getBlock();
      })) {
    mlir::Value(value.ir).replaceAllUsesWith(destination.ir);
    return true;
  }
  if (!value.isTemporary || !value.ir.hasOneUse() || builder.getInsertionBlock()->empty())
    return false;
  auto call = dyn_cast<lit::CallOp>(*value.ir.user_begin());
  if (!call || call != &builder.getInsertionBlock()->back())
    return false;
  mlir::Operation *address = destination.ir.getDefiningOp();
  if (address && address->getBlock() == call->getBlock() && !address->isBeforeInBlock(call))
    return false;
  if (!isFresh) {
    // The old value must survive a raise, unless the type leaves no other way.
    if (!call.getOnError().empty() && provesTrait(value.type, Known::Movable))
      return false;
    Param root = rootOrigin(destination.origin);
    bool aliases = false;
    auto look = [&](Param holder) {
      kgen::walk(holder, Param::HasOrigin, [&](Param node) {
        aliases |= node == root || node.is(ParamKind::Capture) || isAnyOrigin(node);
        return !aliases;
      });
    };
    for (mlir::Value argument : call.getArguments())
      look(typeOfIr(argument));
    if (call.getCalleeAttr())
      look(call.getCalleeAttr());
    if (aliases)
      return false;
  }
  value.ir.use_begin()->set(destination.ir);
  return true;
}

void Checker::initialize(const Value &destination, const Value &value, bool isFresh) {
  if (!destination || !value) {
    failedCheck = true;
    return;
  }
  Location location = value.location;
  auto has = [&](Known trait) { return provesTrait(value.type, trait); };
  if (value.is(Form::Register) || params.isRegisterType(value.type)) {
    lit::StoreOp::create(builder, location, toRegister(value), destination.ir);
  } else if (value.is(Form::Constant)) {
    if (!value.isTemporary && !has(Known::ImplicitlyCopyable)) {
      error(location) << "a compile-time " << value.type
                      << " does not copy implicitly to run time; use 'materialize[...]()'";
      return;
    }
    kgen::ParamStoreOp::create(builder, location, value.constant, destination.ir);
  } else if (value.is(Form::Place)) {
    if (!has(Known::ImplicitlyCopyable)) {
      Report report = error(location);
      report << "cannot copy a value of type " << value.type << " implicitly; ";
      if (has(Known::Copyable))
        report << "write '.copy()', or ";
      report << "transfer it with '^'";
      return;
    }
    lit::CopyOp::create(builder, location, value.ir, destination.ir);
  } else if ((!isTracked(destination.ir) && has(Known::Movable)) ||
             !buildInPlace(destination, value, isFresh)) {
    if (!has(Known::Movable))
      error(location) << "cannot move a value of type " << value.type << ": it is not 'Movable'"
                      << sema.whyNot(value.type, sema.knownTrait(Known::Movable));
    lit::MoveOp::create(builder, location, value.ir, destination.ir);
  }
}

void Checker::assign(const Value &destination, const Value &written) {
  if (!destination || !written) {
    failedCheck = true;
    return;
  }
  if (!isMutable(destination)) {
    Report report = error(destination.location);
    report << "cannot assign here: " << whyImmutable(destination);
    if (destination.isRunTime() && !destination.owner.empty())
      report << "; an argument needs 'mut' or 'var', and a loop's target 'ref' or 'var'";
    return;
  }
  Value target = makeWritable(destination);
  Value value = convert(written, target.type);
  if (!value)
    return;
  if (!params.isRegisterType(target.type)) {
    // The source may be the target, or live inside it, so it is taken out first.
    bool mayOverlap = value.inMemory() && !(value.isTemporary && value.is(Form::Owned)) &&
                      (!isTracked(target.ir) || !isTracked(value.ir) ||
                       rootOrigin(value.origin) == rootOrigin(target.origin));
    if (mayOverlap) {
      Value held = newStorage(value.type, value.location);
      initialize(held, value);
      value = held;
    }
    if (!isTracked(target.ir)) {
      value = toOwned(value);
      require(params.conformsTo(target.type, sema.knownTrait(Known::Deinitable)), target.location,
              "cannot overwrite a value of type '" + sema.describe(target.type) +
                  "': it is not 'Deinitable'");
      lit::DestroyOp::create(builder, target.location, target.ir);
    }
  }
  initialize(target, value, /*isFresh=*/false);
  writeBack(target);
}

/// Puts the result of a getter in memory, where it can be changed and then handed to the setter.
Value Checker::makeWritable(const Value &value, Param origin) {
  if (!value.pending || value.pending->storage)
    return value;
  Value plain = value;
  plain.pending = nullptr;
  Value storage = toOwned(plain, origin);
  storage.form = Form::Place;
  storage.isTemporary = false;
  auto setter = std::make_shared<Pending>(*value.pending);
  setter->storage = storage;
  storage.pending = setter;
  return storage;
}

void Checker::writeBack(const Value &value) {
  if (!value.pending || !value.pending->storage)
    return;
  const Pending &setter = *value.pending;
  Value changed = *setter.storage;
  changed.form = Form::Owned;
  callMethod(*setter.receiver, setter.name,
             setterOperands(*setter.receiver, setter.name, setter.operands, changed),
             value.location);
}

} // namespace fervor::sema
