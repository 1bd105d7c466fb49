#include "compiler/elaborate/Instances.h"

#include "compiler/elaborate/BodyBuilder.h"
#include "compiler/elaborate/Elaborator.h"

namespace fervor::elaborate {

using kgen::Param;
using kgen::ParamKind;
using kgen::Passing;

static constexpr uint64_t bytesPerSpecialization = 4096;
/// Only bindings below this many instantiations can have grown beyond what the source spells.
static constexpr unsigned shallowDepth = 8;

//===-- Convention --------------------------------------------------------===//

const Convention::Operand *Convention::slot(Passing passing) const {
  for (const Operand &operand : llvm::reverse(operands))
    if (operand.passing == passing)
      return &operand;
  return nullptr;
}

size_t Convention::argumentCount() const {
  return llvm::count_if(operands, [](const Operand &operand) { return !operand.isSlot(); });
}

SmallVector<int8_t> Convention::concretePassing() const {
  SmallVector<int8_t> passing;
  for (const Operand &operand : operands)
    if (!operand.isOmitted())
      passing.push_back(static_cast<int8_t>(operand.passing));
  return passing;
}

mlir::Type Convention::concreteResult(MLIRContext *context) const {
  if (raises())
    return kgen::SimdType::get(context, 1, kgen::DType::Bool);
  return result && result->size ? result->lowered : mlir::Type();
}

static bool areInterchangeable(const Convention &left, const Convention &right) {
  auto category = [](Passing passing) {
    return isLent(passing) ? Passing::Borrowed : isGiven(passing) ? Passing::Owned : passing;
  };
  auto agree = [&](const Convention::Operand &a, const Convention::Operand &b) {
    return category(a.passing) == category(b.passing) && a.carrier == b.carrier;
  };
  auto resultOf = [](const Convention &c) {
    return c.result && c.result->size ? c.result->lowered : mlir::Type();
  };
  return left.isCAbi == right.isCAbi && resultOf(left) == resultOf(right) &&
         llvm::equal(left.operands, right.operands, agree);
}

/// Drops the indirection that only a generic body, or Mojo's own convention, has a need for.
Convention Instances::lowered(const Convention &convention) {
  Convention result{{}, convention.result, convention.isCAbi};
  for (Convention::Operand operand : convention.operands) {
    bool canBeValue = convention.isCAbi || elaborator.params.isRegisterType(operand.type->source);
    if (operand.passing == Passing::ErrorSlot && operand.type->source.isNever())
      continue;
    if (operand.passing == Passing::ResultSlot && canBeValue && !result.raises()) {
      result.result = operand.type;
      continue;
    }
    // A borrowed value keeps its address, since the result may refer to it.
    if (canBeValue &&
        (isGiven(operand.passing) || (convention.isCAbi && operand.passing == Passing::Borrowed)))
      operand = {Passing::Value, operand.type, operand.type->lowered};
    result.operands.push_back(operand);
  }
  return result;
}

FailureOr<Convention> Instances::conventionOfPointer(Param functionType) {
  kgen::Params &params = elaborator.params;
  if (!functionType.is(ParamKind::FunctionType))
    return elaborator.trace.error()
           << elaborator.trace.describe(functionType) << " is not a function pointer type";
  kgen::Signature open(functionType);
  FailureOr<kgen::Substitution> close =
      elaborator.evaluator.bindOriginInputs(open.parameters(), functionType);
  if (failed(close))
    return failure();
  SmallVector<Param> arguments;
  for (Param argument : open.arguments())
    arguments.push_back((*close)(argument));
  Param closed =
      elaborator.evaluator.evaluate(kgen::Signature::get({}, arguments, (*close)(open.result()),
                                                         (*close)(open.error()), {}, open.flags())
                                        .node);
  if (!closed)
    return failure();

  auto declared = kgen::CallingConvention::of(params, kgen::Signature(closed));
  Convention convention{{}, nullptr, open.has(kgen::Signature::CAbi)};
  for (auto [passing, source] : llvm::zip(declared.passing, declared.types)) {
    ConcreteType *type = elaborator.types.get(source);
    if (!type)
      return failure();
    convention.operands.push_back(
        {passing, type,
         passing == Passing::Value ? type->lowered : kgen::PointerType::get(params.context, 0)});
  }
  if (declared.directResult && !(convention.result = elaborator.types.get(declared.directResult)))
    return failure();
  return lowered(convention);
}

//===-- Specializations ---------------------------------------------------===//

Specialization *Instances::specialize(Param function) {
  kgen::Params &params = elaborator.params;
  if (function.type() || function.tag())
    function = Param::getVerbatim(params.context, ParamKind::Function, {}, function.operands(),
                                  function.text());
  if (auto known = specializations.find(function); known != specializations.end())
    return known->second.get();

  // Reading the signature may run code that calls this function again; the chain stops that.
  Trace &trace = elaborator.trace;
  Trace::Saved saved(trace);
  const Site *site = trace.extend(function);
  if (!site)
    return nullptr;
  trace.site = site;
  std::unique_ptr<Specialization> result;
  if (kgen::GeneratorOp generator = params.declarations.generator(function.text())) {
    trace.location = generator.getLoc();
    result = std::make_unique<Specialization>(elaborator, function, generator);
    if (failed(trace.charge(bytesPerSpecialization)) ||
        (site->depth > shallowDepth && failed(chargeForBindings(function))) ||
        failed(bind(*result)) || failed(readConvention(*result)))
      result = nullptr;
  }
  return specializations.try_emplace(function, std::move(result)).first->second.get();
}

LogicalResult Instances::chargeForBindings(Param value) {
  if (!chargedNodes.insert(value).second)
    return success();
  for (Param operand : value.operands())
    if (failed(chargeForBindings(operand)))
      return failure();
  // The next round of a recursion that doubles a string needs several times as much again.
  return elaborator.trace.charge(4 * (value.text() ? value.text().size() : 0) +
                                 sizeof(Param) * value.operands().size());
}

LogicalResult Instances::bind(Specialization &specialization) {
  ArrayRef<Param> bindings = specialization.function.operands();
  for (auto [position, parameter] :
       llvm::enumerate(specialization.generator.getParameters().operands())) {
    if (position < bindings.size())
      specialization.scope.bind(parameter, bindings[position]);
    else if (!parameter.isOrigin())
      return elaborator.trace.error()
             << elaborator.trace.describe(specialization.function)
             << " has no value for its parameter " << elaborator.trace.describe(parameter);
  }
  FailureOr<int64_t> level = elaborator.evaluator.integer(
      specialization.scope.substitute(specialization.generator.getInlineLevel()));
  if (failed(level))
    return failure();
  if (static_cast<uint64_t>(*level) > static_cast<uint64_t>(kgen::InlineLevel::Never))
    return elaborator.trace.error() << "there is no inline level " << *level;
  specialization.inlineLevel = static_cast<kgen::InlineLevel>(*level);
  return success();
}

LogicalResult Instances::readConvention(Specialization &specialization) {
  kgen::GeneratorOp generator = specialization.generator;
  Convention &convention = specialization.convention;
  convention.isCAbi = generator.getCAbi();
  mlir::FunctionType signature = generator.getFunctionType();
  for (auto [code, input] : llvm::zip(generator.getPassing(), signature.getInputs())) {
    auto passing = static_cast<Passing>(code);
    ConcreteType *carrier = specialization.scope.typeOf(input);
    ConcreteType *type =
        carrier && passing != Passing::Value ? elaborator.types.pointee(*carrier) : carrier;
    if (!type)
      return failure();
    convention.operands.push_back({passing, type, carrier->lowered});
  }
  if (signature.getNumResults() == 0 || convention.raises())
    return success();
  convention.result = specialization.scope.typeOf(signature.getResult(0));
  return success(convention.result != nullptr);
}

//===-- Instances ---------------------------------------------------------===//

SmallVector<Param, 0> capturesOf(Param value) {
  SmallVector<Param, 0> captures;
  kgen::walk(value, Param::HasCapture, [&](Param node) {
    if (node.is(ParamKind::Capture) &&
        llvm::none_of(captures, [&](Param known) { return known.text() == node.text(); }))
      captures.push_back(node);
    return true;
  });
  return captures;
}

StringAttr Instances::uniqueName(const Twine &stem, Param subject) {
  std::string name = stem.str();
  if (!subject.operands().empty())
    name += "." + llvm::utohexstr(subject.stableHash(), /*LowerCase=*/true);
  while (named(elaborator.params.text(name)) ||
         elaborator.globals.named(elaborator.params.text(name)))
    name += '_';
  return elaborator.params.text(name);
}

Instance *Instances::declare(Instance declared, Location location, StringAttr name) {
  if (!(declared.site = elaborator.trace.extend(declared.subject)))
    return nullptr;
  Instance &instance = instances.emplace_back(std::move(declared));
  if (instance.kind != Instance::Kind::Entry)
    instance.captures = capturesOf(instance.subject);

  mlir::OpBuilder builder(elaborator.params.context);
  SmallVector<mlir::Type> inputs, pointees;
  for (const Convention::Operand &operand : instance.convention.operands)
    if (!operand.isOmitted()) {
      inputs.push_back(operand.carrier);
      pointees.push_back(operand.type->lowered);
    }
  SmallVector<int8_t> passing = instance.convention.concretePassing();
  size_t captureCount = instance.captures.size();
  inputs.append(captureCount, kgen::PointerType::get(builder.getContext(), 0));
  pointees.append(captureCount, kgen::PointerType::get(builder.getContext(), 0));
  passing.append(captureCount, static_cast<int8_t>(Passing::Reference));
  mlir::Type result = instance.convention.concreteResult(builder.getContext());

  kgen::FuncOp::Properties properties;
  properties.sym_name = name;
  properties.function_type = mlir::TypeAttr::get(
      builder.getFunctionType(inputs, result ? mlir::TypeRange(result) : mlir::TypeRange()));
  properties.passing = builder.getDenseI8ArrayAttr(passing);
  properties.pointees = builder.getTypeArrayAttr(pointees);
  instance.op =
      kgen::FuncOp::create(builder, location, mlir::TypeRange(), mlir::ValueRange(), properties);
  instance.op->setCAbi(instance.convention.isCAbi);
  return byName[name] = &instance;
}

Instance *Instances::declareBody(Specialization &specialization, StringAttr name) {
  Instance *instance =
      declare({Instance::Kind::Body, specialization.function, lowered(specialization.convention)},
              specialization.generator.getLoc(), name);
  if (!instance)
    return nullptr;
  if (specialization.inlineLevel != kgen::InlineLevel::Automatic)
    instance->op->setInlineLevel(static_cast<uint64_t>(specialization.inlineLevel));
  instance->op->setNoReturn(specialization.generator.getNoReturn() &&
                            !instance->convention.raises());
  return instance;
}

Instance *Instances::of(Specialization &specialization) {
  Param function = specialization.function;
  if (!specialization.instance)
    specialization.instance =
        declareBody(specialization, uniqueName(function.text().getValue(), function));
  return specialization.instance;
}

Instance *Instances::exported(const Root &root) {
  Param function = elaborator.evaluator.function(root.function);
  Specialization *specialization = function && function.text() ? specialize(function) : nullptr;
  if (!specialization)
    return nullptr;
  if (named(root.linkName)) {
    mlir::emitError(specialization->generator.getLoc())
        << "another function is already exported as " << root.linkName;
    return nullptr;
  }
  Instance *instance = declareBody(*specialization, root.linkName);
  if (instance)
    instance->op->setExported(true);
  if (!specialization->instance)
    specialization->instance = instance;
  return instance;
}

Instance *Instances::forPointer(Param value, ConcreteType &type) {
  Trace &trace = elaborator.trace;
  Param function = elaborator.evaluator.function(value);
  if (function && (function.has(Param::HasCapture) || !function.text())) {
    trace.error() << trace.describe(function)
                  << " captures run-time values, so it cannot become a function pointer";
    return nullptr;
  }
  Specialization *specialization = function ? specialize(function) : nullptr;
  if (!specialization)
    return nullptr;
  Param functionType = type.source.is(ParamKind::FunctionType) ? type.source : value.type();
  if (!functionType.is(ParamKind::FunctionType))
    return of(*specialization);
  std::pair key(specialization->function, functionType);
  if (Instance *known = thunks.lookup(key))
    return known;

  FailureOr<Convention> convention = conventionOfPointer(functionType);
  if (failed(convention))
    return nullptr;
  Instance *instance =
      areInterchangeable(*convention, lowered(specialization->convention))
          ? of(*specialization)
          : declare({Instance::Kind::Thunk, key.first, *convention}, trace.location,
                    uniqueName(function.text().getValue() + ".thunk", function));
  return thunks[key] = instance;
}

Instance *Instances::entryPoint(Specialization &specialization, ConcreteType &type) {
  Param function = specialization.function;
  std::pair key(function, type.source);
  if (Instance *known = entryPoints.lookup(key))
    return known;
  FailureOr<Convention> convention = conventionOfPointer(type.source);
  if (failed(convention))
    return nullptr;
  if (convention->argumentCount() == 0 || convention->operands.front().passing != Passing::Value ||
      !isa<kgen::PointerType>(convention->operands.front().carrier)) {
    elaborator.trace.error() << "the first argument of an entry point must be a pointer";
    return nullptr;
  }
  return entryPoints[key] =
             declare({Instance::Kind::Entry, function, *convention}, elaborator.trace.location,
                     uniqueName(function.text().getValue() + ".entry", function));
}

Instance *Instances::fieldwise(ConcreteType &type, kgen::Lifecycle operation) {
  std::pair key(type.source, static_cast<unsigned>(operation));
  if (Instance *known = fieldwiseInstances.lookup(key))
    return known;
  mlir::Type pointer = kgen::PointerType::get(elaborator.params.context, 0);
  Convention convention;
  convention.operands.push_back(
      {operation == kgen::Lifecycle::Copy ? Passing::Borrowed : Passing::Deinit, &type, pointer});
  if (operation != kgen::Lifecycle::Destroy)
    convention.operands.push_back({Passing::ResultSlot, &type, pointer});
  constexpr StringRef suffixes[] = {".copy", ".move", ".destroy"};
  StringRef stem = type.source.text() ? type.source.text().getValue() : "elements";
  return fieldwiseInstances[key] = declare(
             {Instance::Kind::Fieldwise, type.source, convention, operation},
             elaborator.trace.location, uniqueName(stem + suffixes[key.second], type.source));
}

LogicalResult Instances::build(Instance &instance) {
  Trace &trace = elaborator.trace;
  if (instance.state == Instance::State::Building)
    return trace.error() << trace.describe(instance.subject)
                         << " cannot run at compile time while its own body is waiting for the "
                            "result: the recursion would never end";
  if (instance.state == Instance::State::Declared) {
    Trace::Saved saved(trace);
    trace.site = instance.site;
    trace.location = instance.op->getLoc();
    instance.state = Instance::State::Building;
    bool isBuilt = succeeded(BodyBuilder(elaborator, instance).build());
    instance.state = isBuilt ? Instance::State::Built : Instance::State::Failed;
  }
  return success(instance.state == Instance::State::Built);
}

} // namespace fervor::elaborate
