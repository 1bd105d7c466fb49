// The forms that look like calls or subscripts, and are part of the compiler.
#include "compiler/sema/Checker.h"

namespace fervor::sema {

bool isCompilerAlias(StringRef name) {
  return name == "Some" || name == "SomeTypeList" || name == "downcast" || name == "trait_downcast";
}

Value Checker::emitFunctionsInModule(Location location) {
  SmallVector<Param> types;
  for (Decl *decl : std::vector<Decl *>(module->ordered)) {
    auto *candidate = dyn_cast<FunctionDecl>(decl);
    if (!candidate || !candidate->syntax || candidate->name.getValue().starts_with("$") ||
        candidate == function)
      continue;
    if (Param value = functionConstant(valueOf(decl, decl->name, location)))
      types.push_back(params.make(ParamKind::FunctionLiteralType, {}, value));
  }
  Param type = sema.knownType(Known::Tuple, params.list(types));
  auto values = llvm::map_to_vector(types, [&](Param each) { return params.aggregate(each); });
  return constant(params.aggregate(type, params.aggregate(sema.fields(type)[0].type, values)),
                  location);
}

std::optional<Value> Checker::emitCompilerCall(const Expr *expr) {
  const Expr *callee = (*expr)[0];
  ArrayRef<const Expr *> operands = expr->children.drop_front();
  Location location = locate(expr);
  const Expr *head = callee->kind == ExprKind::Subscript ? (*callee)[0] : callee;
  ArrayRef<const Expr *> items =
      head == callee ? ArrayRef<const Expr *>() : callee->children.drop_front();
  if (head->kind == ExprKind::Attribute && (*head)[0]->isName("__mlir_op"))
    return emitRawOperation(head, items, operands);
  if (head->kind == ExprKind::Attribute && head->text == "all_conforms_to" && items.size() == 1 &&
      operands.empty()) {
    Value holder = emitConstant((*head)[0]);
    Param bound = emitBound(items[0]);
    if (!holder || !bound)
      return Value();
    if (Param list = asList(holder))
      return boolConstant(params.conformsTo(list, bound), location);
    return error(location) << "'all_conforms_to' needs a list of types";
  }
  StringRef method = head->kind == ExprKind::Attribute && items.size() == 1 && operands.empty()
                         ? head->text
                         : StringRef();
  if (method == "map")
    if (Param list = asList(emitUnevaluated((*head)[0]))) {
      Value mapper = emitConstant(items[0]);
      if (!mapper)
        return mapper;
      Param alias = mapper.constant;
      if (!alias.is(ParamKind::Lambda) || alias.operand(0).operands().size() != 1 ||
          !alias.operand(1).isType())
        return error(mapper.location)
               << "'map' needs an alias with one parameter that gives a type";
      Param type = params.listType(sema.typeOf(alias.operand(1)));
      return constant(params.op("kgen.list.map", type, {list, alias}), location);
    }
  if (llvm::is_contained({"any", "all", "any_satisfies", "all_satisfies"}, method))
    if (Param list = asList(emitUnevaluated((*head)[0]))) {
      Value test = emitConstant(items[0]);
      Param alias = test.constant;
      if (test && (!alias.is(ParamKind::Lambda) || alias.operand(0).operands().size() != 1 ||
                   !sema.isKnown(alias.operand(1).type(), Known::Bool)))
        return error(test.location)
               << "'" << head->text << "' needs an alias with one parameter that gives a 'Bool'";
      if (!test)
        return test;
      Param holds =
          params.make(ParamKind::Lambda, {}, {alias.operand(0), sema.unwrap(alias.operand(1))});
      if (method.consume_back("_satisfies"))
        module->legacy.report(location, head->text,
                              ("'" + head->text + "' is now '" + method + "'").str(), 0, {});
      return boolConstant(params.op(("kgen.list." + method).str(), params.boolType, {list, holds}),
                          location);
    }
  if (head->isName("trait_downcast") && items.size() == 1 && operands.size() == 1) {
    module->legacy.report(
        location, head->text,
        "'trait_downcast' is gone; assert 'conforms_to', and use the value as it is", 0, {});
    Param bound = emitBound(items[0]);
    Value value = decay(emitExpr(operands[0]));
    if (!bound || !value)
      return Value();
    kgen::ParamAssertOp::create(
        builder, location, params.conformsTo(value.type, bound),
        params.string("the value does not conform to '" + sema.describe(bound) + "'"));
    return retype(value, params.make(ParamKind::Rebind, bound, value.type));
  }
  if (callee->kind != ExprKind::Name || callee->backticked)
    return std::nullopt;
  StringRef name = callee->text;
  if (name == "origin_of") {
    Param origin = emitOrigins(operands, location);
    return constant(origin ? origin : sema.unionOf({}), location);
  }
  std::optional<size_t> arity =
      llvm::StringSwitch<std::optional<size_t>>(name)
          .Case("__functions_in_module", 0)
          .Cases({"type_of", "__materialize", "__get_mvalue_as_litref", "__get_litref_as_mvalue",
                  "__get_address_as_owned_value", "__get_address_as_uninit_lvalue"},
                 1)
          .Case("conforms_to", 2)
          .Default(std::nullopt);
  if (!arity)
    return std::nullopt;
  if (operands.size() != *arity)
    return error(location) << "'" << name << "' takes " << *arity
                           << (*arity == 1 ? " operand" : " operands");
  if (name == "__functions_in_module")
    return emitFunctionsInModule(location);
  if (name == "type_of") {
    Value value = emitUnevaluated(operands[0]);
    return value ? constant(value.type, location) : value;
  }
  if (name == "conforms_to") {
    Value subject = emitConstant(operands[0]);
    Param bound = emitBound(operands[1]);
    Param type = asList(subject) ? asList(subject) : toType(subject);
    return type && bound ? boolConstant(params.conformsTo(type, bound), location) : Value();
  }
  if (name == "__materialize") {
    Value value = emitConstant(operands[0]);
    value.isTemporary = true;
    return value;
  }
  Value value = decay(emitExpr(operands[0]));
  if (!value)
    return value;
  if (constantMode)
    return error(location) << "'" << name << "' is not allowed in a compile-time expression";
  if (name == "__get_mvalue_as_litref") {
    value = toMemory(value);
    Value reference = registerValue(value.ir, location);
    reference.type = params.pointerType(value.type, value.origin);
    return reference;
  }
  if (!value.type.is(ParamKind::PointerType))
    return error(value.location) << "'" << name << "' needs a raw pointer, and got " << value.type;
  mlir::Value address = toRegister(value);
  if (typeOfIr(address) != value.type)
    address = kgen::RebindOp::create(builder, location, irType(value.type), address);
  Value target = place(address, location);
  if (name == "__get_address_as_owned_value")
    target.form = Form::Owned;
  return target;
}

std::optional<Value> Checker::emitCompilerSubscript(const Expr *expr) {
  const Expr *head = (*expr)[0];
  ArrayRef<const Expr *> items = expr->children.drop_front();
  Location location = locate(expr);
  if (head->isName("__mlir_type") || head->isName("__mlir_attr"))
    return emitRawText(head->isName("__mlir_type"), items, location);
  if (head->isName("__mlir_op"))
    return emitRawTemplate(expr);
  if (head->kind == ExprKind::Attribute && head->text == "_get_owned_interior" &&
      items.size() == 1) {
    Value origin = emitConstant((*head)[0]);
    if (origin && (!origin.constant.isOrigin() || items[0]->kind != ExprKind::String))
      return error(location) << "'_get_owned_interior' needs an origin and a string literal";
    return origin ? constant(params.make(ParamKind::OriginInterior, origin.type, origin.constant,
                                         sema.text(items[0]->text)),
                             location)
                  : origin;
  }
  bool broken = false;
  if (head->kind != ExprKind::Name || !isCompilerAlias(head->text) || findScope(head->text) ||
      !sema.lookupInModule(module, head->text, broken).empty())
    return std::nullopt;
  bool downcasts = head->text == "downcast";
  if (items.size() != (downcasts ? 2 : 1))
    return error(location) << "'" << head->text << "' takes "
                           << (downcasts ? "a type and a trait" : "one trait");
  Param bound = emitBound(items.back());
  if (!bound)
    return Value();
  if (downcasts) {
    Param type = emitType(items[0]);
    return type ? constant(params.make(ParamKind::Rebind, bound, type), location) : Value();
  }
  if (!hiddenParameters)
    return error(location) << "'" << head->text << "' is allowed only in the type of an argument";
  return constant(hiddenParameter("Some[" + sema.describe(bound) + "]",
                                  head->text == "Some" ? bound : params.listType(bound)),
                  location);
}

} // namespace fervor::sema
