#include "compiler/elaborate/Types.h"

#include "compiler/dialects/kgen/Layout.h"
#include "compiler/elaborate/Elaborator.h"
#include "llvm/Support/SaveAndRestore.h"

namespace fervor::elaborate {

using kgen::Param;
using kgen::ParamKind;

static constexpr uint64_t maxAlignment = uint64_t{1} << 29;
static constexpr uint64_t maxRegisterAggregateSize = 64;
static constexpr unsigned maxWeight = 1 << 16;

uint64_t ConcreteType::fieldCount() const {
  return isArray() ? cast<kgen::ArrayType>(lowered).getLength() : fields.size();
}

uint64_t ConcreteType::offsetOf(uint64_t index) const {
  if (isArray())
    return index * fields.front()->size;
  return isFlattened ? 0 : fieldOffset(cast<kgen::StructType>(lowered), index);
}

ConcreteType *Types::get(Param type) {
  Trace &trace = elaborator.trace;
  if (!(type = elaborator.evaluator.evaluate(type)))
    return nullptr;
  if (auto found = known.find(type); found != known.end()) {
    if (!found->second || found->second->lowered)
      return found->second;
    trace.error() << trace.describe(type) << " contains itself, so it would have an infinite size; "
                  << "keep the inner value behind a pointer or in a 'List'";
    return nullptr;
  }
  llvm::SaveAndRestore nested(depth, depth + 1);
  if (depth > elaborator.options.maxInstantiationDepth) {
    (void)trace.reportDepthLimit("laying out " + trace.describe(type));
    return nullptr;
  }

  ConcreteType &concrete = storage.emplace_back();
  concrete.source = type;
  known[type] = &concrete;
  if (failed(trace.charge(2 * sizeof(ConcreteType))) || failed(lower(concrete)))
    return known[type] = nullptr;
  concrete.size = kgen::sizeOf(concrete.lowered);
  if (concrete.size > maxTypeSize) {
    mlir::InFlightDiagnostic error = trace.error();
    error << "type " << trace.describe(type) << " is too large: it takes more than " << maxTypeSize
          << " bytes";
    if (!isPrintable(type))
      error << "; it may come from recursion that grows a type faster than "
               "--max-instantiation-depth can stop it";
    return known[type] = nullptr;
  }
  return &concrete;
}

LogicalResult Types::lower(ConcreteType &type) {
  MLIRContext *context = type.source.getContext();
  switch (type.source.kind()) {
  case ParamKind::SimdType:
    return lowerSimd(type);
  case ParamKind::StructType:
    return lowerStruct(type);
  case ParamKind::ArrayType:
    return lowerArray(type);
  case ParamKind::UnionType:
    return lowerUnion(type);
  case ParamKind::TupleType:
    if (failed(addListedFields(type)))
      return failure();
    layOutFields(type, 0);
    return success();
  case ParamKind::PointerType:
  case ParamKind::FunctionType:
    // Every address is generic. LLVM finds the real address space again.
    type.lowered = kgen::PointerType::get(context, 0);
    return success();
  case ParamKind::OpaqueType:
  case ParamKind::ListType:
  case ParamKind::FunctionLiteralType:
  case ParamKind::TraitSet:
    layOutFields(type, 0);
    return success();
  default:
    return elaborator.trace.error()
           << elaborator.trace.describe(type.source) << " is not a concrete type";
  }
}

LogicalResult Types::lowerSimd(ConcreteType &type) {
  Trace &trace = elaborator.trace;
  std::optional<kgen::SimdShape> shape = type.source.simdShape();
  std::optional<int64_t> length = shape ? shape->length : type.source.operand(0).asInteger();
  if (!length || *length > kgen::maxSimdLength || !llvm::isPowerOf2_64(*length) || *length < 1)
    return trace.error() << "a SIMD length must be a power of two from 1 to " << kgen::maxSimdLength
                         << ", not "
                         << (length ? std::to_string(*length)
                                    : trace.describe(type.source.operand(0)));
  if (!shape)
    return trace.error() << trace.describe(type.source.operand(1))
                         << " is not a dtype that a SIMD value can have";
  type.lowered = kgen::SimdType::get(type.source.getContext(), shape->length, shape->dtype);
  return success();
}

LogicalResult Types::addFields(ConcreteType &type, ArrayRef<Param> fieldTypes) {
  for (Param fieldType : fieldTypes)
    if (!fieldType || !type.fields.emplace_back(get(fieldType)))
      return failure();
  return success();
}

LogicalResult Types::addListedFields(ConcreteType &type) {
  Param list = type.source.operand(0);
  if (!list.is(ParamKind::List))
    return elaborator.trace.error() << elaborator.trace.describe(list) << " is not a list of types";
  return addFields(type, list.operands());
}

void Types::layOutFields(ConcreteType &type, uint64_t alignment) {
  auto lowered =
      llvm::map_to_vector(type.fields, [](ConcreteType *field) { return field->lowered; });
  type.lowered = kgen::StructType::get(type.source.getContext(), lowered, alignment);
  type.suitsRegisters =
      kgen::sizeOf(type.lowered) <= maxRegisterAggregateSize &&
      llvm::all_of(type.fields, [](ConcreteType *field) { return field->suitsRegisters; });
}

LogicalResult Types::lowerStruct(ConcreteType &type) {
  kgen::Declarations &declarations = elaborator.params.declarations;
  if (failed(addFields(type, llvm::map_to_vector(declarations.fields(type.source),
                                                 [](kgen::Field field) { return field.type; }))))
    return failure();

  uint64_t alignment = 0;
  if (Param minimum = declarations.minimumAlignment(type.source)) {
    FailureOr<int64_t> value = elaborator.evaluator.integer(minimum);
    if (failed(value))
      return failure();
    alignment = *value;
    if (!llvm::isPowerOf2_64(alignment) || alignment > maxAlignment)
      return elaborator.trace.error()
             << "the alignment of " << elaborator.trace.describe(type.source)
             << " must be a power of two up to " << maxAlignment << ", not " << *value;
  }
  type.isFlattened = type.fields.size() == 1 && alignment <= kgen::alignOf(type.fields[0]->lowered);
  if (type.isFlattened) {
    type.lowered = type.fields[0]->lowered;
    type.suitsRegisters = type.fields[0]->suitsRegisters;
  } else {
    layOutFields(type, alignment);
  }
  return success();
}

LogicalResult Types::lowerArray(ConcreteType &type) {
  FailureOr<int64_t> length = elaborator.evaluator.integer(type.source.operand(0));
  if (failed(length) || failed(addFields(type, type.source.operand(1))))
    return failure();
  if (*length < 0)
    return elaborator.trace.error() << "an array cannot have the negative length " << *length;
  type.lowered = kgen::ArrayType::get(type.source.getContext(), *length, type.fields[0]->lowered);
  type.suitsRegisters = false;
  return success();
}

LogicalResult Types::lowerUnion(ConcreteType &type) {
  if (failed(addListedFields(type)))
    return failure();
  uint64_t size = 0, alignment = 1;
  for (ConcreteType *alternative : std::exchange(type.fields, {})) {
    size = std::max(size, alternative->size);
    alignment = std::max(alignment, kgen::alignOf(alternative->lowered));
  }
  type.lowered =
      kgen::UnionType::get(type.source.getContext(), llvm::alignTo(size, alignment), alignment);
  type.suitsRegisters = false;
  return success();
}

ConcreteType *Types::pointee(ConcreteType &pointer) {
  if (pointer.pointee)
    return pointer.pointee;
  Param source = pointer.innermost().source;
  if (source.is(ParamKind::PointerType))
    return pointer.pointee = get(source.operand(0));
  elaborator.trace.error() << "expected a pointer, not a value of type "
                           << elaborator.trace.describe(pointer.source);
  return nullptr;
}

FailureOr<LifecyclePlan> Types::plan(ConcreteType &type, kgen::Lifecycle operation) {
  std::optional<LifecyclePlan> &plan = type.plans[static_cast<size_t>(operation)];
  if (plan)
    return *plan;
  kgen::Declarations &declarations = elaborator.params.declarations;
  if (type.source.is(ParamKind::StructType) && !declarations.isRegisterStruct(type.source.text())) {
    kgen::LifecycleMember member = declarations.lifecycle(type.source, operation);
    if (member.function) {
      FailureOr<int64_t> isTrivial =
          member.isTrivial ? elaborator.evaluator.integer(member.isTrivial) : 0;
      if (failed(isTrivial))
        return failure();
      return *(plan = *isTrivial ? LifecyclePlan() : LifecyclePlan{member.function, 1});
    }
  }
  unsigned weight = 0;
  for (ConcreteType *field : type.fields) {
    FailureOr<LifecyclePlan> part = this->plan(*field, operation);
    if (failed(part))
      return failure();
    weight = std::min(weight + part->weight, maxWeight);
  }
  return *(plan = LifecyclePlan{{}, weight});
}

bool differOnlyInOrigins(Param left, Param right) {
  if (left == right || (left.isOrigin() && right.isOrigin()))
    return true;
  if (left.kind() != right.kind() || left.operands().size() != right.operands().size())
    return false;
  // What a function type calls its arguments, and what they default to, is nothing to its pointer.
  if (left.is(ParamKind::Input))
    return kgen::Input::from(left).convention == kgen::Input::from(right).convention &&
           differOnlyInOrigins(left.operand(0), right.operand(0));
  if (left.text() != right.text() || left.tag() != right.tag() || left.operands().empty())
    return false;

  auto pairs = llvm::zip(left.operands(), right.operands());
  auto isMutability = [&](Param a, Param b) {
    return left.isOriginType() || llvm::any_of(pairs, [&](auto pair) {
             auto [x, y] = pair;
             return x.isOrigin() && y.isOrigin() && llvm::is_contained(x.type().operands(), a) &&
                    llvm::is_contained(y.type().operands(), b);
           });
  };
  return llvm::all_of(pairs, [&](auto pair) {
    auto [a, b] = pair;
    return differOnlyInOrigins(a, b) || isMutability(a, b);
  });
}

} // namespace fervor::elaborate
