// Emits the call that overload resolution chose: its conversions, its variadics and its result.
#include "compiler/sema/Checker.h"

namespace fervor::sema {

using kgen::Passing;

Value Checker::packConstants(const Input &argument, Param type, ArrayRef<Value> elements,
                             Location location) {
  VariadicShape shape = VariadicShape::of(argument.variadic, type);
  bool isContiguous = argument.variadic == Variadic::List && shape.convention == Convention::Var;
  Param pointer = sema.fields(type)[0].type;
  Param count = params.index(static_cast<int64_t>(elements.size()));
  SmallVector<Param> cells;
  for (const Value &element : elements) {
    Param value = toConstant(element);
    if (!value)
      return {};
    cells.push_back(isContiguous ? value : params.make(ParamKind::AddressOf, pointer, value));
  }
  Param array =
      params.make(ParamKind::ArrayType, {}, {count, isContiguous ? shape.element : pointer});
  SmallVector<Param> fields{
      params.make(ParamKind::AddressOf, pointer, params.aggregate(array, cells))};
  if (argument.variadic == Variadic::List)
    fields.push_back(sema.intConstant(count));
  return constant(params.aggregate(type, fields), location);
}

/// Whether a conversion made a temporary, where the callee's type was promised `spillOrigin`.
static bool isMisplaced(const Operand &operand, const Value &converted) {
  return operand.spillOrigin && converted.is(Form::Owned) &&
         (!operand.value.inMemory() || converted.origin != operand.value.origin);
}

Value Checker::packArguments(const Input &argument, Param type, ArrayRef<const Operand *> operands,
                             Location location) {
  VariadicShape shape = VariadicShape::of(argument.variadic, type);
  SmallVector<Value> elements;
  for (auto [index, operand] : llvm::enumerate(operands)) {
    elements.push_back(argument.variadic == Variadic::Pack
                           ? convert(*operand, shape.element.operand(index))
                           : convertElement(*operand, shape.element, operands.size()));
    if (!elements.back())
      return {};
  }
  if (argument.variadic == Variadic::Keywords) {
    if (constantMode)
      return error(location) << "an initializer with keyword variadics cannot be called in a "
                                "compile-time expression; call it from a function";
    Value dictionary = toOwned(construct(type, {}, location));
    for (auto [operand, element] : llvm::zip(operands, elements))
      callMethod(borrowed(dictionary), "__setitem__",
                 {constant(sema.literal(params.string(operand->keyword)), location), element},
                 location);
    return dictionary;
  }
  if (constantMode)
    return packConstants(argument, type, elements, location);

  bool owns = shape.convention == Convention::Var;
  bool isContiguous = argument.variadic == Variadic::List && owns;
  Param pointer = sema.fields(type)[0].type;
  Param cell = isContiguous ? shape.element : pointer;
  auto count = static_cast<int64_t>(elements.size());
  if (!isContiguous)
    for (auto [operand, element] : llvm::zip(operands, elements)) {
      Value stored = owns ? toOwned(element) : toMemory(element, operand->spillOrigin);
      if (!owns && isMisplaced(*operand, element)) {
        stored = newStorage(element.type, element.location, operand->spillOrigin);
        initialize(stored, element);
      }
      if (!stored)
        return {};
      element = popOp("pop.pointer.cast", pointer, registerValue(stored.ir, location), location);
      if (owns)
        lit::MarkDestroyedOp::create(builder, location, stored.ir);
    }
  mlir::Value cells = build("pop.stack_allocation", location, {}, params.pointerType(cell),
                            builder.getNamedAttr("count", builder.getI64IntegerAttr(count)))
                          ->getResult(0);
  fillArray(cells, cell, elements, location);
  SmallVector<mlir::Value, 2> fields{
      build("pop.pointer.cast", location, cells, pointer)->getResult(0)};
  if (argument.variadic == Variadic::List)
    fields.push_back(toRegister(intConstant(count, location)));
  return registerValue(kgen::StructCreateOp::create(builder, location, irType(type), fields),
                       location);
}

/// The value for one argument, converted, and copied if the callee is to own it.
Value Checker::prepareArgument(Match &match, size_t index, Passing passing,
                               SmallVectorImpl<Value> &written, Location location) {
  Input input = Input::from(match.callee.type().arguments()[index]);
  Param type = match.substitute(input.type);
  ArrayRef<const Operand *> operands = match.arguments[index];
  if (input.variadic != Variadic::No &&
      (operands.size() != 1 || operands[0]->kind == Operand::Kind::Plain))
    return packArguments(input, type, operands, location);
  Operand operand = *operands[0];
  if (isa<mlir::UnknownLoc>(operand.value.location))
    operand.value.location = location;
  if (passing == Passing::Mutable) {
    written.push_back(makeWritable(operand.value));
    return written.back();
  }
  // A reference into the result of a getter carries the duty to call the setter.
  if (passing == Passing::Reference && operand.value.isRunTime() && operand.value.pending &&
      operand.value.type == type && match.callee.type().has(Signature::ReturnsRef))
    return makeWritable(operand.value, operand.spillOrigin);
  if (operand.value.hasType())
    operand.value.pending = nullptr;
  Value value = convert(operand, type);
  if (!constantMode && passing != Passing::Owned && passing != Passing::Deinit && input.reference &&
      match.substitute.lookup(input.reference) && isMisplaced(operand, value)) {
    Value promised = newStorage(value.type, value.location, operand.spillOrigin);
    initialize(promised, value);
    promised.isTemporary = true;
    return promised;
  }
  if (value.is(Form::Owned) && !value.isTemporary && !value.name.empty() &&
      (passing == Passing::Borrowed || passing == Passing::Reference))
    warning(value.location) << "'^' does nothing here: the callee only borrows '" << value.name
                            << "'";
  if (value.is(Form::Place) && (passing == Passing::Owned || passing == Passing::Deinit) &&
      !constantMode)
    return toOwned(value);
  // A small value is read when it is evaluated, even if generic code takes it by address.
  if (value.is(Form::Place) && passing == Passing::Borrowed && !constantMode &&
      params.isRegisterType(type) && !(input.reference && match.substitute.lookup(input.reference)))
    return registerValue(toRegister(value), value.location);
  return value;
}

Value Checker::callAtCompileTime(Match &match, ArrayRef<Value> arguments, Location location) {
  Signature signature = match.callee.type();
  if (match.callee.pointer)
    return error(location) << "a run-time function pointer cannot be called at compile time";
  if (!match.substitute(signature.error()).isNever())
    return error(location) << "a function that may raise cannot be called in a compile-time "
                              "expression; call it inside 'try', in a function of its own";
  SmallVector<Param> operands{boundFunction(sema, match.callee, match.bindings)};
  for (const Value &argument : arguments) {
    operands.push_back(toConstant(argument));
    if (!operands.back())
      return {};
  }
  bool readsReference = signature.has(Signature::ReturnsRef);
  Param type = readsReference ? match.result().operand(0) : match.result();
  return constant(params.make(ParamKind::Call, type, operands, {}, readsReference), location);
}

Value Checker::callAtRunTime(Match &match, const kgen::CallingConvention &convention,
                             ArrayRef<Value> arguments, Location location) {
  Signature signature = match.callee.type();
  SmallVector<mlir::Value> operands;
  for (auto [index, argument] : llvm::enumerate(arguments)) {
    ArrayRef<const Operand *> given = match.arguments[index];
    if (convention.passing[index] == Passing::Value)
      operands.push_back(toRegister(argument));
    else
      operands.push_back(
          toMemory(argument,
                   given.size() == 1 &&
                           Input::from(signature.arguments()[index]).variadic == Variadic::No
                       ? given[0]->spillOrigin
                       : Param())
              .ir);
  }
  Param errorType = match.substitute(signature.error());
  Param resultType = match.result();
  Value error;
  bool sharesSlot = false;
  if (signature.raises()) {
    if (!errorType.isNever() && !unevaluated) {
      error = errorSlotFor(errorType, location, "this call may raise");
      if (!error)
        return {};
      sharesSlot = error.type == errorType;
    }
    if (!sharesSlot)
      error = newStorage(errorType, location);
    operands.push_back(error.ir);
  }
  Value result;
  if (llvm::is_contained(convention.passing, Passing::ResultSlot)) {
    result = newStorage(resultType, location);
    operands.push_back(result.ir);
  }
  auto passing = llvm::map_to_vector<8>(convention.passing,
                                        [](Passing each) { return static_cast<int8_t>(each); });
  auto op = lit::CallOp::create(
      builder, location, convention.directResult ? irType(resultType) : mlir::Type(),
      match.callee.pointer ? Param() : boundFunction(sema, match.callee, match.bindings),
      match.callee.pointer, builder.getDenseI8ArrayAttr(passing),
      match.callee.pointer && signature.has(Signature::CAbi) ? builder.getUnitAttr() : nullptr,
      operands);
  if (signature.raises())
    emitRegion(op.getOnError(), [&] {
      if (errorType.isNever() || unevaluated)
        emitUnreachable(location);
      else if (sharesSlot)
        raiseFromSlot(location);
      else
        emitRaise(error, location, "this call may raise");
      if (!unreachable)
        emitUnreachable(location);
    });
  if (resultType.isNever()) {
    emitUnreachable(location);
    return constant(params.aggregate(resultType), location);
  }
  if (convention.directResult)
    result = registerValue(op.getResult(), location);
  if (signature.has(Signature::ReturnsRef))
    return place(toRegister(result), location);
  if (result.is(Form::Owned) && params.isRegisterType(resultType))
    return registerValue(toRegister(result), location);
  return result ? result : none(location);
}

Value Checker::emitMatch(Match &match, Location location) {
  FunctionDecl *decl = match.callee.decl;
  if (decl && decl->unavailability)
    return error(location) << decl->name << " is unavailable: " << decl->unavailability.getValue();
  if (decl)
    warnIfDeprecated(decl, decl->is(FunctionDecl::Initializer) ? decl->parent->name : decl->name,
                     location);
  if (!constantMode && !unevaluated)
    checkExclusivity(match);
  kgen::CallingConvention convention = kgen::CallingConvention::of(params, match.callee.type());
  SmallVector<Value, 4> arguments;
  SmallVector<Value, 1> written;
  for (size_t index = 0; index < match.arguments.size(); ++index) {
    arguments.push_back(
        prepareArgument(match, index, convention.passing[index], written, location));
    if (!arguments.back())
      return {};
  }
  bool isKnown = llvm::all_of(arguments, [](const Value &each) { return each.is(Form::Constant); });
  if (Param body = isKnown && decl && !match.callee.target ? sema.resolveFolded(decl) : Param();
      body &&
      (constantMode || (!body.has(Param::HasCall) && params.isRegisterType(match.result())))) {
    for (auto [index, argument] : llvm::enumerate(arguments))
      match.substitute.bind(argumentReference(*decl, index), argument.constant);
    return constant(match.substitute(body), location);
  }
  if (constantMode)
    return callAtCompileTime(match, arguments, location);
  Value result = callAtRunTime(match, convention, arguments, location);
  for (const Value &changed : written)
    writeBack(changed);
  for (auto [argument, passing] : llvm::zip(arguments, convention.passing))
    if (result.is(Form::Place) && passing == Passing::Reference && argument.pending)
      result.pending = argument.pending;
  return result;
}

} // namespace fervor::sema
