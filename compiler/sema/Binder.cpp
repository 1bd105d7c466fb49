#include "compiler/sema/Binder.h"

#include "compiler/sema/Checker.h"

namespace fervor::sema {

Binder::Binder(Checker &checker, std::string *reason)
    : substitute(checker.params), checker(checker), sema(checker.sema), reason(reason) {}

std::string Binder::spell(Param value) const { return "'" + sema.describe(value) + "'"; }

void Binder::addSlots(ArrayRef<Param> inputs, ArrayRef<Param> values) {
  for (auto [position, node] : llvm::enumerate(inputs)) {
    Slot &slot = slots.emplace_back();
    slot.input = Input::from(node);
    if (position < values.size() && values[position]) {
      slot.value = values[position];
      slot.isChecked = true;
      substitute.bind(slot.input.reference, slot.value);
    }
  }
}

Binder::Slot *Binder::slotOf(Param reference) {
  if (reference.is(ParamKind::Reference))
    for (Slot &slot : slots)
      if (slot.input.reference.text() == reference.text())
        return &slot;
  return nullptr;
}

bool Binder::isResolved(Param pattern) {
  if (llvm::all_of(slots, [](const Slot &slot) { return static_cast<bool>(slot.value); }))
    return true;
  bool resolved = true;
  kgen::walk(pattern, Param::HasReference, [&](Param node) {
    Slot *slot = slotOf(node);
    resolved &= !slot || slot->value;
    return resolved && !slot;
  });
  return resolved;
}

static bool waitsForType(Sema &sema, const Value &value) {
  return !value.hasType() || sema.literalKind(value.type) != LiteralKind::None;
}

bool Binder::assign(ArrayRef<Operand> operands, size_t first) {
  llvm::MutableArrayRef<Slot> own = llvm::MutableArrayRef<Slot>(slots).drop_front(first);
  size_t next = 0;
  bool opensRest = false;
  for (const Operand &operand : operands) {
    if (operand.kind == Operand::Kind::OpenRest) {
      opensRest = true;
      continue;
    }
    Slot *slot = nullptr;
    if (!operand.keyword.empty()) {
      slot = llvm::find_if(own, [&](const Slot &each) {
        return each.input.name == operand.keyword && each.input.binding != Binding::Positional;
      });
      if (slot == own.end())
        return explains() &&
               fail("it has no parameter named '", operand.keyword, "'",
                    didYouMean(operand.keyword, llvm::map_to_vector(own, [](const Slot &each) {
                                 return each.input.name.str();
                               })));
      if (slot->isOpen || !slot->given.empty())
        return fail("the parameter ", slot->input.name, " is given twice");
    } else {
      while (next < own.size() && (own[next].input.binding == Binding::InferOnly ||
                                   own[next].input.binding == Binding::Keyword))
        ++next;
      if (next == own.size())
        return fail("too many parameters are given");
      slot = &own[next];
      if (slot->input.variadic == Variadic::No)
        ++next;
    }
    if (operand.kind == Operand::Kind::Open)
      slot->isOpen = true;
    else if (operand.kind != Operand::Kind::Plain && slot->input.variadic == Variadic::No)
      return fail("the parameter ", slot->input.name, " is not variadic, and cannot take '*'");
    else
      slot->given.push_back(&operand);
  }
  for (Slot &slot : own) {
    slot.isOpen |= opensRest && slot.given.empty();
    Param type = slot.input.type;
    for (const Operand *operand : slot.given) {
      bool isElement = slot.input.variadic != Variadic::No && !checker.asList(operand->value);
      if (operand->value.is(Form::Function) || !waitsForType(sema, operand->value))
        inferFromValue(isElement ? type.operand(0) : type, *operand, true);
    }
    if (!slot.given.empty() && isResolved(type) && !convertGiven(slot))
      return false;
  }
  return true;
}

void Binder::bind(Slot &slot, Param value) {
  slot.value = value;
  substitute.bind(slot.input.reference, value);
  Param type = slot.input.type;
  if (!type.has(Param::HasReference))
    return;
  if (!type.is(ParamKind::TraitSet))
    return infer(type, sema.typeOf(value));
  for (Param trait : type.operands())
    if (trait.is(ParamKind::FunctionType) && value.isType())
      if (Signature actual = checker.callSignature(value))
        inferSignature(Signature(trait), actual);
}

void Binder::inferSignature(Signature pattern, Signature actual) {
  // What mentions the function's own parameters means nothing outside it.
  auto inferOutside = [&](Param part, Param found) {
    bool isInner = false;
    kgen::walk(found, Param::HasReference, [&](Param node) {
      for (Param input : actual.parameters())
        isInner |= node == input.operand(1);
      return !isInner;
    });
    if (!isInner)
      return infer(part, found);
    if (part.kind() == found.kind() && part.text() == found.text() && part.isConcreteKind())
      for (auto [inner, innerFound] : llvm::zip(part.operands(), found.operands()))
        if (!innerFound.has(Param::HasReference) || innerFound.is(ParamKind::Reference))
          if (!llvm::is_contained(referencesOf(actual.parameters()), innerFound))
            infer(inner, innerFound);
  };
  ArrayRef<Param> found = actual.arguments();
  for (Param node : pattern.arguments()) {
    Input wanted = Input::from(node);
    if (wanted.variadic != Variadic::Pack ||
        (!found.empty() && Input::from(found[0]).variadic == Variadic::Pack)) {
      if (!found.empty())
        inferOutside(wanted.type, found.consume_front().operand(0));
      continue;
    }
    // A pack stands for all the separate positional arguments that are left.
    SmallVector<Param> types;
    while (!found.empty() && Input::from(found[0]).variadic == Variadic::No &&
           Input::from(found[0]).binding != Binding::Keyword)
      types.push_back(found.consume_front().operand(0));
    inferOutside(VariadicShape::of(wanted.variadic, wanted.type).element, sema.params.list(types));
  }
  inferOutside(pattern.result(), actual.result());
  inferOutside(pattern.error(), actual.error());
}

void Binder::infer(Param pattern, Param actual) {
  if (!pattern || !actual || !pattern.has(Param::HasReference))
    return;
  switch (pattern.kind()) {
  case ParamKind::Reference:
    if (Slot *slot = slotOf(pattern); slot && !slot->value && slot->given.empty())
      bind(*slot, actual);
    return;
  case ParamKind::OriginCast:
  case ParamKind::Rebind:
    infer(pattern.type(), actual.type());
    return infer(pattern.operand(0), actual);
  case ParamKind::Field: {
    // `width` in `SIMD[dtype, width]`, where it is an `Int` and the length is not.
    Param wrapper = pattern.operand(0).type();
    if (actual.is(ParamKind::Field) && actual.tag() == pattern.tag() &&
        actual.operand(0).type() == wrapper)
      infer(pattern.operand(0), actual.operand(0));
    else if (!wrapper.has(Param::HasReference) && sema.fields(wrapper).size() == 1)
      infer(pattern.operand(0), sema.params.aggregate(wrapper, actual));
    return;
  }
  case ParamKind::Aggregate:
    if (sema.fields(actual.type()).size() == pattern.operands().size())
      for (auto [index, part] : llvm::enumerate(pattern.operands()))
        infer(part, sema.params.field(actual, index));
    return infer(pattern.type(), actual.type());
  case ParamKind::FunctionType:
    if (actual.is(ParamKind::FunctionType))
      inferSignature(Signature(pattern), Signature(actual));
    return;
  case ParamKind::SimdType:
    if (std::optional<kgen::SimdShape> shape = actual.simdShape()) {
      infer(pattern.operand(0), sema.params.index(shape->length));
      return infer(pattern.operand(1),
                   sema.params.integer(sema.params.dtypeType, static_cast<int64_t>(shape->dtype)));
    }
    break;
  case ParamKind::Op:
    // `n + 1`. The caller may have spelt `m + 1`, which normal form no longer shows.
    if (pattern.isOp("pop.add") && pattern.operands().size() == 2 &&
        actual.type() == pattern.type())
      for (size_t known : {0, 1})
        if (pattern.operand(known).asInteger())
          infer(pattern.operand(1 - known),
                sema.params.op("pop.sub", actual.type(), {actual, pattern.operand(known)}));
    return;
  case ParamKind::Member:
  case ParamKind::Element:
  case ParamKind::OriginUnion:
    return;
  default:
    break;
  }
  if (pattern.kind() == actual.kind() && pattern.text() == actual.text() &&
      pattern.operands().size() == actual.operands().size())
    for (auto [part, found] : llvm::zip(pattern.operands(), actual.operands()))
      infer(part, found);
}

bool Binder::inferThroughInitializer(Param pattern, const Operand &operand) {
  SmallVector<Param> known;
  for (Param binding : pattern.operands())
    known.push_back(isResolved(binding) ? substitute(binding) : Param());
  Operands storage;
  std::optional<Match> match = checker.matchInitializer(pattern, known, operand, true, storage);
  if (match)
    infer(pattern, match->result());
  return match.has_value();
}

void Binder::inferFromValue(Param pattern, const Operand &operand, bool allowImplicit) {
  const Value &value = operand.value;
  if (isResolved(pattern))
    return;
  // `None` says nothing about what an `Optional` would hold.
  if (pattern.is(ParamKind::TraitSet) || (value.type.isNone() && pattern.is(ParamKind::StructType)))
    return;
  Slot *slot = slotOf(pattern);
  bool isFunction = value.is(Form::Function) ||
                    (value.is(Form::Constant) && value.type.is(ParamKind::FunctionType));
  if (isFunction && pattern.is(ParamKind::FunctionType)) {
    Param function = value.constant ? value.constant : checker.functionConstant(value);
    return infer(pattern, function ? function.type() : Param());
  }
  if (isFunction && slot && slot->input.type.is(ParamKind::TraitSet))
    for (Param trait : slot->input.type.operands()) {
      if (!trait.is(ParamKind::FunctionType))
        continue;
      Param function = value.constant ? value.constant : checker.functionConstant(value);
      if (!function && isResolved(trait))
        function = checker.adaptFunction(value, Signature(substitute(trait)));
      if (function)
        return infer(pattern, sema.params.make(ParamKind::FunctionLiteralType, {}, function));
    }
  bool isSameStruct = value.hasType() && value.type.is(ParamKind::StructType) &&
                      pattern.is(ParamKind::StructType) && value.type.text() == pattern.text();
  if (isSameStruct || pattern.is(ParamKind::ListType)) {
    infer(pattern, value.type);
    if (isResolved(pattern))
      return;
  }
  if (pattern.is(ParamKind::StructType) && !isSameStruct) {
    if (value.is(Form::Deferred) && value.pending->expr->kind == ExprKind::Tuple &&
        sema.isKnown(pattern, Known::Tuple) && pattern.operand(0).is(ParamKind::List)) {
      for (auto [element, part] : llvm::zip(pattern.operand(0).operands(), value.pending->operands))
        inferFromValue(element, part, true);
      return;
    }
    bool isNumber = sema.isKnown(pattern, Known::SIMD) && waitsForType(sema, value);
    // A literal has no dtype of its own, so it does not override a default one that it fits.
    if (Slot *dtype = isNumber ? slotOf(pattern.operand(0)) : nullptr;
        dtype && dtype->input.defaultValue && dtype->input.defaultValue.asInteger()) {
      auto fallback = static_cast<kgen::DType>(*dtype->input.defaultValue.asInteger());
      if (kgen::isFloat(fallback) ||
          (kgen::isInteger(fallback) && sema.literalKind(value.type) == LiteralKind::Int))
        infer(pattern.operand(0), dtype->input.defaultValue);
    }
    if (!isNumber && (allowImplicit || waitsForType(sema, value)) &&
        inferThroughInitializer(pattern, operand))
      return;
  }
  infer(pattern, checker.defaultType(value));
}

Param Binder::convertOne(Slot &slot, const Value &value, Param type) {
  if (value.isRunTime()) {
    fail("'", value.name, "' is not known until run time");
    return {};
  }
  if (!type.is(ParamKind::TraitSet)) {
    Param converted = checker.tryConvertConstant(value, type, &cost);
    if (!converted && explains())
      fail("the parameter ", slot.input.name, " needs ", type, ", and got ",
           checker.describe(value));
    return converted;
  }
  Param bound = checker.tryConvertConstant(value, sema.params.anyType);
  if (!bound) {
    if (explains())
      fail("the parameter ", slot.input.name, " needs a complete type, and got ",
           checker.describe(value));
    return {};
  }
  for (Param trait : type.operands()) {
    Param condition = sema.params.conformsTo(bound, trait);
    if (checker.proves(condition))
      continue;
    if (checker.defersObligations() && condition != sema.params.boolean(false)) {
      checker.require(condition, value.location,
                      spell(bound) + " is not known to conform to " + spell(trait));
      continue;
    }
    if (explains())
      fail(bound, " does not conform to ", trait, sema.whyNot(bound, trait));
    return {};
  }
  return bound;
}

bool Binder::check(Slot &slot, const Value &value) {
  Param type = substitute(slot.input.type);
  Param converted;
  if (!type.is(ParamKind::ListType)) {
    converted = convertOne(slot, value, type);
  } else if (Param list = checker.asList(value); !list) {
    return fail("the parameter ", slot.input.name, " needs a list");
  } else if (list.is(ParamKind::List)) {
    SmallVector<Param> elements;
    for (Param element : list.operands()) {
      elements.push_back(
          convertOne(slot, checker.constant(element, value.location), type.operand(0)));
      if (!elements.back())
        return false;
    }
    converted = sema.params.list(elements);
  } else if (type.operand(0).isBound()
                 ? checker.proves(sema.params.conformsTo(list, type.operand(0)))
                 : list.type() == type) {
    converted = list;
  } else {
    return fail("the elements of ", list, " are not known to be ", type.operand(0));
  }
  if (!converted)
    return false;
  slot.isChecked = true;
  if (converted != slot.value)
    bind(slot, converted);
  return true;
}

bool Binder::convertGiven(Slot &slot) {
  const Value &first = slot.given[0]->value;
  if (slot.input.variadic == Variadic::No || (slot.given.size() == 1 && checker.asList(first)))
    return check(slot, first);
  Param type = substitute(slot.input.type).operand(0);
  SmallVector<Param> elements;
  SmallVector<Param> parts;
  for (const Operand *operand : slot.given) {
    Param list = checker.asList(operand->value);
    if (operand->kind == Operand::Kind::Star && !list.is(ParamKind::List)) {
      if (!list)
        return fail("only a variadic parameter can be unpacked among parameters");
      if (type.isBound() ? !checker.proves(sema.params.conformsTo(list, type))
                         : list.type() != sema.params.listType(type))
        return fail("the elements of ", list, " are not known to be ", type);
      if (!elements.empty())
        parts.push_back(sema.params.list(std::exchange(elements, {})));
      parts.push_back(list);
    } else if (operand->kind != Operand::Kind::Star)
      elements.push_back(convertOne(slot, operand->value, type));
    else
      for (Param element : list.operands())
        elements.push_back(convertOne(slot, checker.constant(element, first.location), type));
    if (!elements.empty() && !elements.back())
      return false;
  }
  if (llvm::is_contained(elements, Param()))
    return false;
  slot.isChecked = true;
  if (parts.empty() || !elements.empty())
    parts.push_back(sema.params.list(elements));
  bind(slot, sema.params.op("kgen.list.concat", sema.params.listType(type), parts));
  return true;
}

void Binder::leaveOpen(Slot &slot) {
  // A new id, since a value given for another slot may mention the old one.
  Input open = slot.input;
  open.type = substitute(open.type);
  open.defaultValue = substitute(open.defaultValue);
  open.reference = sema.reference("?" + open.reference.text().getValue(), open.type);
  openInputs.push_back(open.toParam());
  slot.value = open.reference;
  substitute.bind(slot.input.reference, slot.value);
}

bool Binder::finish(Missing missing) {
  for (Slot &slot : slots)
    for (const Operand *operand : slot.given)
      if (!slot.isChecked) {
        bool isElement = slot.input.variadic != Variadic::No && !checker.asList(operand->value);
        inferFromValue(isElement ? slot.input.type.operand(0) : slot.input.type, *operand, true);
      }
  Location nowhere = mlir::UnknownLoc::get(sema.context);
  if (missing != Missing::LeaveOpenAsIs)
    for (Slot &slot : slots)
      if (slot.input.defaultValue && !slot.value && slot.given.empty() && !slot.isOpen &&
          !slot.input.defaultValue.has(Param::HasReference))
        inferFromValue(slot.input.type, checker.constant(slot.input.defaultValue, nowhere), true);
  bool mayOpen = missing == Missing::LeaveOpen || missing == Missing::LeaveOpenAsIs;
  for (Slot &slot : slots) {
    if (slot.isChecked)
      continue;
    if (missing == Missing::AssumeUntracked) {
      Param type = substitute(slot.input.type);
      if (!slot.value && !slot.given.empty())
        bind(slot, slot.given[0]->value.constant);
      else if (!slot.value && type.isOriginType())
        bind(slot, sema.params.make(ParamKind::OriginConstant, type));
      if (slot.value)
        continue;
    }
    bool succeeded = true;
    if (!slot.given.empty()) {
      succeeded = convertGiven(slot);
    } else if (slot.value) {
      unsigned before = cost;
      succeeded = check(slot, checker.constant(slot.value, nowhere));
      cost = before;
    } else if (mayOpen && (slot.isOpen || missing == Missing::LeaveOpenAsIs)) {
      leaveOpen(slot);
    } else if (slot.input.defaultValue) {
      unsigned before = cost;
      succeeded = check(slot, checker.constant(substitute(slot.input.defaultValue), nowhere));
      cost = before;
    } else if (slot.input.variadic != Variadic::No && slot.input.binding != Binding::InferOnly) {
      bind(slot, sema.params.list({}));
    } else if (mayOpen) {
      leaveOpen(slot);
    } else if (sema.isKnown(slot.input.type, Known::OriginSet)) {
      // A closure's captures are in its own value, so this needs no content.
      bind(slot, sema.params.aggregate(slot.input.type));
    } else if (sema.isKnown(slot.input.type, Known::AddressSpace)) {
      // Every reference is in the generic address space.
      bind(slot, sema.wrap(Known::AddressSpace, sema.params.index(0)));
    } else {
      return fail("cannot infer the parameter '", slot.input.name.getValue().ltrim('.'), "'");
    }
    if (!succeeded)
      return false;
  }
  return true;
}

bool Binder::checkConstraints(ArrayRef<Param> constraints) {
  for (Param constraint : constraints) {
    Param condition = substitute(constraint.operand(0));
    if (checker.proves(condition))
      continue;
    return fail(condition == sema.params.boolean(false)
                    ? "this violates the constraint "
                    : "there is no evidence for the constraint ",
                constraint.text().getValue());
  }
  return true;
}

SmallVector<Param> Binder::values(size_t first) const {
  return llvm::map_to_vector(ArrayRef(slots).drop_front(first),
                             [](const Slot &slot) { return slot.value; });
}

} // namespace fervor::sema
