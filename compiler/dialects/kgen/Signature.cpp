#include "compiler/dialects/kgen/Signature.h"

#include "compiler/dialects/kgen/Params.h"

namespace fervor::kgen {

Input Input::from(Param node) {
  auto optional = [](Param operand) { return operand.isPresent() ? operand : Param(); };
  return {node.text(),
          node.operand(0),
          optional(node.operand(1)),
          optional(node.operand(2)),
          static_cast<Convention>(node.tag() & 0xF),
          static_cast<Binding>(node.tag() >> 4 & 0xF),
          static_cast<Variadic>(node.tag() >> 8)};
}

Param Input::toParam() const {
  MLIRContext *context = type.getContext();
  Param absent = Param::getVerbatim(context, ParamKind::Absent, {});
  int64_t tag = static_cast<int64_t>(convention) | static_cast<int64_t>(binding) << 4 |
                static_cast<int64_t>(variadic) << 8;
  return Param::getVerbatim(
      context, ParamKind::Input, {},
      {type, reference ? reference : absent, defaultValue ? defaultValue : absent}, name, tag);
}

Signature Signature::get(ArrayRef<Param> parameters, ArrayRef<Param> arguments, Param result,
                         Param error, ArrayRef<Param> constraints, unsigned flags) {
  MLIRContext *context = result.getContext();
  auto list = [&](ArrayRef<Param> items) {
    return Param::getVerbatim(context, ParamKind::List, {}, items);
  };
  return Signature(Param::getVerbatim(
      context, ParamKind::FunctionType, {},
      {list(parameters), list(arguments), result, error, list(constraints)}, {}, flags));
}

static Passing passingOf(Params &params, const Input &argument) {
  switch (argument.convention) {
  case Convention::Mut:
    return Passing::Mutable;
  case Convention::Ref:
    return Passing::Reference;
  case Convention::Imm:
    return params.isRegisterType(argument.type) ? Passing::Value : Passing::Borrowed;
  case Convention::Var:
    return params.isRegisterType(argument.type) ? Passing::Value : Passing::Owned;
  case Convention::Deinit:
    return params.isRegisterType(argument.type) ? Passing::Value : Passing::Deinit;
  }
  llvm_unreachable("unknown convention");
}

CallingConvention CallingConvention::of(Params &params, Signature signature) {
  CallingConvention convention;
  auto add = [&](Passing passing, Param type) {
    convention.passing.push_back(passing);
    convention.types.push_back(type);
  };
  for (Param node : signature.arguments()) {
    Input argument = Input::from(node);
    add(passingOf(params, argument), argument.type);
  }
  if (signature.raises())
    add(Passing::ErrorSlot, signature.error());
  Param result = signature.result();
  if (result.isNone() || result.isNever())
    return convention;
  if (signature.raises() || !params.isRegisterType(result))
    add(Passing::ResultSlot, result);
  else
    convention.directResult = result;
  return convention;
}

} // namespace fervor::kgen
