#include "compiler/elaborate/Evaluator.h"

#include "compiler/dialects/kgen/Symbols.h"
#include "compiler/elaborate/Elaborator.h"
#include "compiler/elaborate/Images.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/SaveAndRestore.h"

namespace fervor::elaborate {

using kgen::Param;
using kgen::ParamKind;

/// How many levels of expression each level of instantiation may hold.
static constexpr uint64_t nodesPerInstantiation = 16;
static constexpr uint64_t bytesPerResult = 256;

static bool needsWork(Param node) {
  return node.has(Param::HasComputation) || node.has(Param::HasOrigin);
}

Param Evaluator::evaluate(Param expression) {
  if (!expression || !needsWork(expression))
    return expression;
  if (auto known = results.find(expression); known != results.end())
    return known->second;
  Trace &trace = elaborator.trace;
  llvm::SaveAndRestore nested(depth, depth + 1);
  if (depth / nodesPerInstantiation > elaborator.options.maxInstantiationDepth) {
    (void)trace.reportDepthLimit("evaluating " + trace.describe(expression));
    return {};
  }
  if (failed(trace.charge(bytesPerResult)))
    return {};
  Param result = reduce(expression);
  return results[expression] = result;
}

Param Evaluator::reduce(Param node) {
  kgen::Params &params = elaborator.params;
  if (Param erased = params.eraseOrigins(node); erased != node)
    return evaluate(erased);
  bool isBinder = node.is(ParamKind::Lambda) ||
                  (node.is(ParamKind::FunctionType) && node.has(Param::HasReference));
  if (!node.has(Param::HasComputation) || isBinder || node.is(ParamKind::Constraint))
    return node;

  bool isValid = true;
  Param mapped = params.mapChildren(node, [&](Param child) {
    // A default value is evaluated only where it is used.
    if (!isValid || (node.is(ParamKind::Input) && child != node.operand(0)))
      return child;
    Param value = evaluate(child);
    isValid = static_cast<bool>(value);
    return value ? value : child;
  });
  if (!isValid)
    return {};
  if (mapped == node)
    mapped = params.make(node.kind(), node.type(), node.operands(), node.text(), node.tag());
  return mapped == node ? compute(node) : evaluate(mapped);
}

/// Evaluates a node whose operands are constants, and that does not fold.
Param Evaluator::compute(Param node) {
  kgen::Params &params = elaborator.params;
  Trace &trace = elaborator.trace;
  switch (node.kind()) {
  case ParamKind::Field:
    return project(node.operand(0), node.tag());
  case ParamKind::Element:
    return element(node);
  case ParamKind::Op:
    return operation(node);
  case ParamKind::Call:
  case ParamKind::Iterate:
    return interpretCall(elaborator, node);
  case ParamKind::Same:
    return params.boolean(node.operand(0) == node.operand(1));
  case ParamKind::Rebind:
    return node.operand(0);
  case ParamKind::Member:
  case ParamKind::Witness: {
    mlir::InFlightDiagnostic error = trace.error();
    error << trace.describe(node.operand(0));
    if (node.text())
      error << " has no member '" << kgen::baseName(node.text()) << "'";
    else
      error << " cannot be called like this";
    return {};
  }
  case ParamKind::Bind:
  case ParamKind::Cond:
  case ParamKind::ConformsTo:
    return unknown(node);
  default:
    return node;
  }
}

Param Evaluator::unknown(Param node) {
  elaborator.trace.error() << elaborator.trace.describe(node)
                           << " cannot be evaluated at compile time";
  return {};
}

Param Evaluator::project(Param whole, int64_t index) {
  Trace &trace = elaborator.trace;
  ConcreteType *type = nullptr;
  if (whole.is(ParamKind::Memory) && !(type = elaborator.types.get(whole.type())))
    return {};
  if (!type && !whole.is(ParamKind::Aggregate) && !whole.is(ParamKind::List))
    return unknown(whole);
  uint64_t count = type ? type->fieldCount() : whole.operands().size();
  if (static_cast<uint64_t>(index) >= count) {
    trace.error() << "index " << index << " is out of bounds for " << count
                  << " compile-time elements";
    return {};
  }
  if (!type)
    return whole.operand(index);
  FailureOr<interpret::Image> image = toImage(elaborator, whole, *type);
  return succeeded(image) ? fromImage(elaborator, *image, type->field(index), type->offsetOf(index))
                          : Param();
}

Param Evaluator::element(Param node) {
  Param whole = node.operand(0);
  // The library's tuples and arrays wrap raw ones.
  while (whole && whole.type().is(ParamKind::StructType))
    whole = project(whole, 0);
  FailureOr<int64_t> index = whole ? integer(node.operand(1)) : FailureOr<int64_t>();
  return succeeded(index) ? project(whole, *index) : Param();
}

Param Evaluator::operation(Param node) {
  kgen::Params &params = elaborator.params;
  StringRef name = node.text();
  if (name == "pop.is_comptime")
    return params.boolean(true);
  if (!name.starts_with("pop.") && name != "kgen.undef" && name != "kgen.rebind")
    return answerQuery(elaborator, node);
  // An invalid result type is the usual reason why an operation has not folded.
  ConcreteType *type = node.type() ? elaborator.types.get(node.type()) : nullptr;
  if (!type)
    return node.type() ? Param() : unknown(node);
  if (name == "kgen.undef") {
    if (failed(elaborator.trace.charge(type->size)))
      return {};
    return fromImage(elaborator,
                     {{{interpret::Image::Kind::Temporary, 1, std::string(type->size, 0)}}}, *type);
  }
  if (node.operands().empty())
    return unknown(node);

  Param first = node.operand(0);
  bool isInteger = first.isOp(integerPointerOp);
  if (name == "kgen.rebind" || (name == "pop.load" && first.is(ParamKind::AddressOf)))
    return name == "kgen.rebind" ? first : first.operand(0);
  if (name == integerPointerOp && first.asInteger())
    return integerPointer(params, node.type(), *first.asInteger());
  if (name == "pop.pointer.to_index" && isInteger && node.type().simdShape())
    return params.integer(node.type(), *first.operand(0).asInteger());
  if (name == "pop.pointer.cast" && isa<kgen::PointerType>(type->lowered))
    return Param::getVerbatim(params.context, first.kind(), node.type(), first.operands(),
                              first.text(), first.tag());
  if (name == "pop.offset" && node.operands().size() == 2) {
    ConcreteType *pointee = elaborator.types.pointee(*type);
    FailureOr<int64_t> count = pointee ? integer(node.operand(1)) : FailureOr<int64_t>();
    FailureOr<interpret::Image> image =
        succeeded(count) ? toImage(elaborator, first, *type) : FailureOr<interpret::Image>();
    if (failed(image))
      return {};
    char *word = image->blocks.front().bytes.data();
    llvm::support::endian::write64le(word, llvm::support::endian::read64le(word) +
                                               *count * pointee->size);
    return fromImage(elaborator, *image, *type);
  }
  return unknown(node);
}

FailureOr<int64_t> Evaluator::integer(Param expression) {
  Param value = evaluate(expression);
  if (!value)
    return failure();
  if (std::optional<int64_t> number = value.asInteger())
    return *number;
  if (int64_t number = 0;
      value.is(ParamKind::IntLiteral) && !value.text().getValue().getAsInteger(10, number))
    return number;
  return elaborator.trace.error() << "expected a compile-time integer of at most 64 bits, not "
                                  << elaborator.trace.describe(value);
}

FailureOr<SmallVector<int64_t>> Evaluator::integers(Param expression) {
  Param value = evaluate(expression);
  if (!value)
    return failure();
  SmallVector<int64_t> numbers;
  if (value.is(ParamKind::List) || value.is(ParamKind::Aggregate)) {
    for (Param part : value.operands()) {
      FailureOr<SmallVector<int64_t>> more = integers(part);
      if (failed(more))
        return failure();
      llvm::append_range(numbers, *more);
    }
    return numbers;
  }
  kgen::Params &params = elaborator.params;
  unsigned lanes = value.is(ParamKind::Simd) ? value.type().simdShape()->length : 1;
  for (unsigned lane = 0; lane < lanes; ++lane) {
    FailureOr<int64_t> number =
        integer(lanes == 1 ? value
                           : params.op("pop.simd.extract",
                                       params.simdType({value.type().simdShape()->dtype, 1}),
                                       {value, params.index(lane)}));
    if (failed(number))
      return failure();
    numbers.push_back(*number);
  }
  return numbers;
}

FailureOr<std::string> Evaluator::text(Param expression) {
  Param value = evaluate(expression);
  if (!value)
    return failure();
  if (std::optional<StringRef> text = value.asText())
    return text->str();
  if (value.is(ParamKind::Memory) || value.is(ParamKind::Aggregate)) {
    ConcreteType *type = elaborator.types.get(value.type());
    FailureOr<interpret::Image> image =
        type ? toImage(elaborator, value, *type) : FailureOr<interpret::Image>();
    if (failed(image))
      return failure();
    if (std::optional<StringRef> text = textIn(elaborator, *image))
      return text->str();
  }
  return elaborator.trace.error() << "expected a compile-time string, not "
                                  << elaborator.trace.describe(value);
}

FailureOr<kgen::Substitution> Evaluator::bindOriginInputs(ArrayRef<Param> inputs, Param binder) {
  kgen::Params &params = elaborator.params;
  kgen::Substitution substitution(params);
  for (Param node : inputs) {
    kgen::Input input = kgen::Input::from(node);
    if (!input.reference.is(ParamKind::Reference))
      continue;
    bool isMutability = llvm::any_of(inputs, [&](Param other) {
      return other.operand(0).isOriginType() &&
             llvm::is_contained(other.operand(0).operands(), input.reference);
    });
    if (!isMutability)
      return elaborator.trace.error()
             << elaborator.trace.describe(binder) << " cannot be used until its parameter "
             << input.name << " is bound";
    Param immutable = params.boolean(false);
    substitution.bind(input.reference, input.type == params.boolType
                                           ? immutable
                                           : params.aggregate(input.type, immutable));
  }
  return substitution;
}

Param Evaluator::function(Param expression) {
  Param value = evaluate(expression);
  if (!value || value.is(ParamKind::Function))
    return value;
  if (value.type().is(ParamKind::FunctionLiteralType))
    return function(value.type().operand(0));
  if (!value.is(ParamKind::Lambda)) {
    elaborator.trace.error() << elaborator.trace.describe(value) << " is not a function";
    return {};
  }
  FailureOr<kgen::Substitution> close = bindOriginInputs(value.operand(0).operands(), value);
  return succeeded(close) ? function((*close)(value.operand(1))) : Param();
}

Scope::Scope(Elaborator &elaborator, Scope *outer)
    : elaborator(elaborator), outer(outer), substitution(elaborator.params) {}

Param Scope::evaluate(Param expression) {
  return elaborator.evaluator.evaluate(substitute(expression));
}

ConcreteType *Scope::typeOf(mlir::Type type) {
  if (ConcreteType *known = types.lookup(type))
    return known;
  auto symbolic = dyn_cast<kgen::ParamType>(type);
  if (!symbolic) {
    elaborator.trace.error() << "a generator cannot hold a value of type " << type;
    return nullptr;
  }
  ConcreteType *concrete = elaborator.types.get(substitute(symbolic.getValue()));
  return types[type] = concrete;
}

} // namespace fervor::elaborate
