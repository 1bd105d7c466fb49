#include "compiler/dialects/kgen/Params.h"

namespace fervor::kgen {

void Substitution::bind(Param reference, Param value) {
  // An erased origin stands where its Reference stood, and there is nothing left to replace.
  if (!reference.is(ParamKind::Reference))
    return;
  bindings[reference.text()] = value;
  results.clear();
}

void Substitution::bindInputs(ArrayRef<Param> inputs, ArrayRef<Param> values) {
  for (auto [input, value] : llvm::zip(inputs, values))
    bind(input.operand(1), value);
}

Param Substitution::operator()(Param value) {
  if (!value || !value.has(Param::HasReference) || bindings.empty())
    return value;
  if (value.is(ParamKind::Reference))
    if (Param bound = lookup(value))
      return bound;
  if (Param known = results.lookup(value))
    return known;
  bool isBinder = value.is(ParamKind::Lambda) || value.is(ParamKind::FunctionType);
  Param result = isBinder ? applyUnderBinder(value) : params->mapChildren(value, *this);
  return results[value] = result;
}

Param Substitution::applyUnderBinder(Param binder) {
  SmallVector<StringAttr, 4> shadowed;
  for (Param inputs : binder.operands().take_front(binder.is(ParamKind::Lambda) ? 1 : 2))
    for (Param input : inputs.operands())
      if (input.operand(1).is(ParamKind::Reference) && lookup(input.operand(1)))
        shadowed.push_back(input.operand(1).text());
  if (shadowed.empty())
    return params->mapChildren(binder, *this);
  Substitution inner(*params);
  inner.bindings = bindings;
  for (StringAttr id : shadowed)
    inner.bindings.erase(id);
  return params->mapChildren(binder, inner);
}

} // namespace fervor::kgen
