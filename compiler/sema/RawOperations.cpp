// `__mlir_op`. docs/intrinsics.md lists the operations and the queries that it accepts.
#include "compiler/dialects/pop/Evaluate.h"
#include "compiler/sema/Checker.h"

namespace fervor::sema {
namespace {

/// The `pop` operation that does the work of one from the upstream `index` dialect.
std::string translateIndexOperation(StringRef name) {
  StringRef base =
      llvm::StringSwitch<StringRef>(name)
          .Cases({"add", "sub", "mul", "and", "or", "xor", "shl"}, name)
          .Cases({"casts", "castu"}, "cast")
          .Cases({"divs", "rems", "shrs", "maxs", "mins", "floordivs"}, name.drop_back())
          .Default("");
  return base.empty() ? "index." + name.str() : "pop." + base.str();
}

constexpr llvm::StringLiteral permittedOperations[] = {
    "lit.copy",
    "lit.move",
    "lit.destroy",
    "lit.use",
    "lit.ownership.mark_initialized",
    "lit.ownership.mark_destroyed",
    "kgen.rebind",
    "kgen.undef",
    "kgen.struct.address",
    "kgen.captures",
    "kgen.entry_point",
    "kgen.global_constant",
    "kgen.global_variable",
    "kgen.source_location",
};

struct Query {
  llvm::StringLiteral name;
  /// A letter for each operand, then for the result: type, string, index, bool, list, any.
  llvm::StringLiteral shape;
};

constexpr Query queries[] = {
    {"kgen.literal_cast", "aa"},
    {"kgen.string.size", "si"},
    {"kgen.string.address", "sp"},
    {"kgen.string.concat", "sss"},
    {"kgen.list.size", "li"},
    {"kgen.list.contains", "ltb"},
    {"kgen.list.reverse", "ll"},
    {"kgen.list.slice", "liil"},
    {"kgen.list.repeat", "lil"},
    {"kgen.size_of", "ti"},
    {"kgen.align_of", "ti"},
    {"kgen.is_trivially_copyable", "tb"},
    {"kgen.is_trivially_movable", "tb"},
    {"kgen.is_trivially_deinitable", "tb"},
    {"kgen.type_name", "ts"},
    {"kgen.base_name", "ts"},
    {"kgen.function_name", "as"},
    {"kgen.is_struct", "tb"},
    {"kgen.field_count", "ti"},
    {"kgen.field_name", "tis"},
    {"kgen.field_type", "tit"},
    {"kgen.field_offset", "tii"},
    {"kgen.field_index", "tai"},
    {"kgen.target.simd_bit_width", "i"},
    {"kgen.target.triple", "s"},
    {"kgen.target.cpu", "s"},
    {"kgen.target.has_feature", "ab"},
    {"kgen.is_defined", "ab"},
    {"kgen.define", "as"},
    {"kgen.device_kernel", "ais"},
};

const Query *findQuery(StringRef name) {
  const Query *query = llvm::find_if(queries, [&](const Query &each) { return each.name == name; });
  return query == std::end(queries) ? nullptr : query;
}

} // namespace

/// A compile-time operand or attribute, without the library's wrapper.
Param Checker::rawOperand(const Expr *expr) {
  Value value = emitConstant(expr);
  if (!value)
    return {};
  if (Param list = asList(value))
    return list;
  switch (sema.literalKind(value.type)) {
  case LiteralKind::String:
    return value.type.operand(0);
  case LiteralKind::Int:
    return params.op("kgen.literal_cast", params.indexType, value.type.operand(0));
  default:
    break;
  }
  Param raw = sema.unwrap(value.constant);
  return raw.type().is(ParamKind::SimdType) ? raw : value.constant;
}

Value Checker::emitQuery(StringRef name, Param type, ArrayRef<const Expr *> exprs,
                         Location location) {
  StringRef shape = findQuery(name)->shape;
  auto typeFor = [&](char letter) {
    return llvm::StringSwitch<Param>(StringRef(&letter, 1))
        .Case("s", params.stringType)
        .Case("i", params.indexType)
        .Case("b", params.boolType)
        .Case("t", params.anyType)
        .Case("p", params.pointerType(params.simdType({kgen::DType::UInt8, 1})))
        .Default({});
  };
  if (exprs.size() != shape.size() - 1)
    return error(location) << "'" << name << "' takes " << shape.size() - 1 << " operands";
  SmallVector<Param> operands;
  for (auto [expr, letter] : llvm::zip(exprs, shape)) {
    operands.push_back(letter == 't' ? emitType(expr) : rawOperand(expr));
    if (!operands.back())
      return {};
    if (letter == 'i' && operands.back().type() != params.indexType)
      return error(locate(expr)) << "'" << name << "' needs an integer here";
  }
  if (shape.ends_with("l"))
    type = sema.typeOf(operands[0]);
  if (!type || !shape.ends_with("p"))
    type = typeFor(shape.back()) ? typeFor(shape.back()) : type;
  if (!type)
    return error(location) << "'" << name << "' needs '_type'";
  return constant(params.op(name, type, operands), location);
}

Value Checker::emitRawOperation(const Expr *head, ArrayRef<const Expr *> items,
                                ArrayRef<const Expr *> exprs) {
  Location location = locate(head);
  std::string name = head->text.str();
  Param type;
  SmallVector<mlir::NamedAttribute> attributes;
  for (const Expr *item : items) {
    if (item->kind != ExprKind::Keyword)
      return error(locate(item)) << "an attribute of an MLIR operation needs a name";
    Param value = item->text == "_type" ? type = emitType((*item)[0]) : rawOperand((*item)[0]);
    if (!value)
      return {};
    if (item->text == "_properties" && value.is(ParamKind::List))
      for (ArrayRef<Param> rest = value.operands();
           rest.size() >= 2 && rest[0].is(ParamKind::String); rest = rest.drop_front(2))
        attributes.emplace_back(rest[0].text(), rest[1]);
    else if (item->text != "_type")
      attributes.push_back(builder.getNamedAttr(item->text, value));
  }
  if (findQuery(name))
    return emitQuery(name, type, exprs, location);
  SmallVector<Value> operands;
  for (const Expr *expr : exprs) {
    operands.push_back(decay(emitExpr(expr)));
    if (!operands.back())
      return {};
  }
  if (name == "index.constant" && attributes.size() == 1 && operands.empty())
    return convert(constant(cast<Param>(attributes[0].getValue()), location), params.indexType);
  if (llvm::is_contained({"llvm.add", "llvm.sub", "llvm.mul", "llvm.and", "llvm.or", "llvm.xor"},
                         name)) {
    // Wrapping is one of the things that an overflow may do.
    llvm::erase_if(attributes,
                   [](mlir::NamedAttribute each) { return each.getName() == "overflowFlags"; });
    name.replace(0, strlen("llvm"), "pop");
  } else if (name == "index.cmp" && attributes.size() == 1 && operands.size() == 2) {
    StringRef predicate = cast<Param>(attributes.pop_back_val().getValue()).asText().value_or("");
    if (predicate == "sgt" || predicate == "sge")
      std::swap(operands[0], operands[1]);
    name = llvm::StringSwitch<StringRef>(predicate)
               .Cases({"slt", "sgt"}, "pop.lt")
               .Cases({"sle", "sge"}, "pop.le")
               .Case("eq", "pop.eq")
               .Case("ne", "pop.ne")
               .Default("index.cmp");
  } else if (name == "pop.cast_to_builtin" || name == "pop.cast_from_builtin") {
    name = "pop.cast";
  } else if (name == "pop.simd.extractelement" || name == "pop.simd.insertelement") {
    name.resize(name.size() - strlen("element"));
    if (!type && name.ends_with("extract") && !operands.empty() && operands[0].type.simdShape())
      type = params.simdType({operands[0].type.simdShape()->dtype, 1});
  } else if (head->text.starts_with("index.")) {
    // These casts keep the low bits, and `castu` reads its operand as unsigned.
    std::optional<kgen::SimdShape> from =
        operands.size() == 1 ? operands[0].type.simdShape() : std::nullopt;
    if (from && from->length == 1 && kgen::isInteger(from->dtype) &&
        head->text.starts_with("index.cast")) {
      auto asUnsigned = static_cast<kgen::DType>(static_cast<uint8_t>(from->dtype) & ~1U);
      if (type == params.boolType)
        operands[0] =
            popOp("pop.and", operands[0].type,
                  {operands[0], constant(params.integer(operands[0].type, 1), location)}, location);
      else if (name == "index.castu")
        operands[0] = popOp("pop.cast", params.simdType({asUnsigned, 1}), operands[0], location);
    }
    name = translateIndexOperation(head->text.drop_front(strlen("index.")));
  }
  return buildRawOperation(name, type, attributes, operands, location);
}

/// ``__mlir_op[`name %{a}, %{b}`]``. Types in the text only repeat those of the operands.
Value Checker::emitRawTemplate(const Expr *expr) {
  if (expr->children.size() < 2 || !(*expr)[1]->backticked)
    return error(locate(expr)) << "'__mlir_op[...]' needs the operation's text, in backticks";
  const Expr *text = (*expr)[1];
  auto [name, rest] = text->text.trim().split(' ');
  SmallVector<Expr> names;
  for (StringRef operand : llvm::split(rest.split(':').first, ',')) {
    operand = operand.trim();
    if (operand.empty())
      continue;
    if (!operand.consume_front("%{") || !operand.consume_back("}"))
      return error(locate(text))
             << "only operands of the form '%{name}' are supported in this text";
    names.push_back({ExprKind::Name, text->position, operand});
  }
  Expr head{ExprKind::Name, text->position, name};
  return emitRawOperation(&head, expr->children.drop_front(2),
                          llvm::map_to_vector(names, [](const Expr &each) { return &each; }));
}

static Param defaultResultType(kgen::Params &params, StringRef name, ArrayRef<Value> operands) {
  if (operands.empty() ||
      llvm::is_contained({"pop.external_call", "pop.llvm_intrinsic", "pop.inline_asm"}, name))
    return {};
  Param first = operands[0].type;
  if (name == "pop.load")
    return first.is(ParamKind::PointerType) ? first.operand(0) : Param();
  if (name.ends_with("select") && operands.size() > 1)
    return operands[1].type;
  if (!llvm::is_contained({"pop.eq", "pop.ne", "pop.lt", "pop.le"}, name) ||
      !first.is(ParamKind::SimdType))
    return first;
  Param length = first.simdShape() ? params.index(first.simdShape()->length) : first.operand(0);
  return params.make(
      ParamKind::SimdType, {},
      {length, params.integer(params.dtypeType, static_cast<int64_t>(kgen::DType::Bool))});
}

Value Checker::buildRawOperation(StringRef name, Param type,
                                 SmallVectorImpl<mlir::NamedAttribute> &attributes,
                                 ArrayRef<Value> operands, Location location) {
  std::optional<mlir::RegisteredOperationName> info =
      mlir::RegisteredOperationName::lookup(name, sema.context);
  if (!info || !(name.starts_with("pop.") || llvm::is_contained(permittedOperations, name)))
    return error(location) << "the MLIR operation '" << name << "' is not supported";
  for (mlir::NamedAttribute attribute : attributes)
    if (!llvm::is_contained(info->getAttributeNames(), attribute.getName()))
      return error(location) << "'" << name << "' has no attribute " << attribute.getName();
  if (info->hasTrait<mlir::OpTrait::ZeroResults>())
    type = {};
  else if (!type && !(type = defaultResultType(params, name, operands)))
    return error(location) << "cannot infer the result type of '" << name << "'; give '_type'";
  if (name == "lit.copy")
    attributes.push_back(builder.getNamedAttr("explicitly", builder.getUnitAttr()));

  SmallVector<mlir::Value> inputs;
  bool folds = (pop::opcodeOf(name) || name == "pop.select" || name == "pop.pointer.cast") &&
               llvm::all_of(operands, [](const Value &each) { return each.is(Form::Constant); });
  if (constantMode && !folds)
    return error(location) << "'" << name << "' cannot run in a compile-time expression";
  for (const Value &operand : operands)
    inputs.push_back(toRegister(operand));
  mlir::Operation *op = build(name, location, inputs, type, attributes);
  bool needsAddresses = name.starts_with("lit.") && name != "lit.use";
  if (needsAddresses && !llvm::all_of(operands, [](const Value &each) {
        return each.type.is(ParamKind::PointerType);
      }))
    return error(location) << "the operands of '" << name << "' must be raw pointers";
  if (failed(info->verifyInvariants(op))) {
    ++sema.errorCount;
    return {};
  }
  if (!type)
    return none(location);
  if (folds && name == "pop.pointer.cast")
    return constant(params.make(ParamKind::Rebind, type, operands[0].constant), location);
  if (folds)
    return popOp(name, type, operands, location);
  Value result = registerValue(op->getResult(0), location);
  return params.isRegisterType(type) ? result : toOwned(result);
}

} // namespace fervor::sema
