// Patterns: the targets of assignments and loops, and the cases of `match`.
#include "compiler/sema/Checker.h"

namespace fervor::sema {

/// Declares a faulty pattern's names, so that their uses bring no further errors.
void Checker::poisonNames(const Expr *pattern, Bind mode) {
  failedCheck = true;
  if (!pattern || pattern->kind == ExprKind::Attribute || pattern->kind == ExprKind::Subscript ||
      pattern->kind == ExprKind::EqualsPattern)
    return;
  if (pattern->kind == ExprKind::Name || pattern->kind == ExprKind::AsPattern)
    if (mode != Bind::Assign || !findScope(pattern->text))
      if (pattern->text != "_")
        bindLocal(*scope, pattern->text, {});
  for (const Expr *child : pattern->children.drop_front(pattern->kind == ExprKind::Call))
    poisonNames(child, pattern->kind == ExprKind::Binding ? Bind::Var : mode);
}

Value Checker::declareVariable(StringRef name, const Value &value, Location location) {
  auto temporary =
      value.isTemporary && value.is(Form::Owned) ? value.ir.getDefiningOp<lit::VarOp>() : nullptr;
  if (temporary && !(value.ir.hasOneUse() && isa<lit::CallOp>(*value.ir.user_begin()))) {
    // A temporary that was built piece by piece becomes the variable.
    temporary.setName(name);
    temporary->setLoc(location);
    Value variable = place(value.ir, location);
    variable.type = value.type;
    return variable;
  }
  Value variable;
  {
    mlir::OpBuilder::InsertionGuard insertion(builder);
    if (temporary)
      builder.setInsertionPoint(temporary);
    variable = newStorage(value.type, location, {}, name);
  }
  if (temporary)
    value.ir.use_begin()->set(variable.ir);
  else
    initialize(variable, value);
  return variable;
}

void Checker::bindName(StringRef name, const Value &written, Bind mode, Location location) {
  if (name == "_") {
    Value value = written.is(Form::Deferred) ? decay(written) : written;
    if (value.isRunTime() && mode == Bind::Assign)
      lit::UseOp::create(builder, location, value.ir);
    return;
  }
  if (mode == Bind::Constant)
    return define(name, constant(toConstant(written), location), location);
  Value value = decay(written);
  if (!value) {
    bindLocal(*scope, name, {});
    return;
  }
  value.pending = nullptr;
  if (mode == Bind::Assign)
    return assign(declareImplicitly(name, value.type, location), value);
  if (mode == Bind::Var) {
    value = declareVariable(name, value, location);
  } else if (mode == Bind::ImmRef && !value.inMemory() && params.isRegisterType(value.type)) {
    value = registerValue(toRegister(value), location);
  } else {
    bool isWritable = mode == Bind::Ref && (value.inMemory() || value.name.empty());
    value = toMemory(value);
    value.form = Form::Place;
    value.isTemporary = false;
    if (!isWritable)
      value.origin = sema.castOrigin(value.origin, params.boolean(false));
  }
  define(name, value, location);
}

void Checker::requireMatch(const Value &holds, function_ref<void()> mismatch) {
  Value condition = toCondition(holds);
  if (!patternCondition)
    return emitIf(condition, false, nullptr, mismatch);
  // Later parts are evaluated only if the earlier ones hold.
  if (Param test = condition ? toConstant(condition) : Param())
    *patternCondition = test.has(Param::HasCall)
                            ? params.make(ParamKind::Cond, params.boolType,
                                          {*patternCondition, test, params.boolean(false)})
                            : params.logicalAnd(*patternCondition, test);
}

void Checker::bindTuple(const Expr *pattern, const Value &written, Bind mode,
                        function_ref<void()> mismatch) {
  Location location = locate(pattern);
  SmallVector<Value> elements;
  bool isLiteral = written.is(Form::Deferred) && written.pending->expr->kind == ExprKind::Tuple;
  Value subject = isLiteral ? written : decay(written);
  if (isLiteral) {
    for (const Operand &element : subject.pending->operands)
      elements.push_back(element.value);
  } else if (subject && sema.isKnown(subject.type, Known::Tuple) &&
             subject.type.operand(0).is(ParamKind::List)) {
    for (unsigned index = 0; index < subject.type.operand(0).operands().size(); ++index)
      elements.push_back(tupleElement(subject, index, location));
  } else if (subject) {
    subject = error(location) << "cannot unpack " << subject.type << ": it is not a tuple";
  }
  if (subject && elements.size() != pattern->children.size())
    subject = error(location) << "cannot unpack " << elements.size() << " values into "
                              << pattern->children.size() << " targets";
  if (!subject)
    return poisonNames(pattern, mode);
  // All values are taken before any target changes, as `a, b = b, a` needs.
  bool takesApart = subject.is(Form::Owned) && subject.isTemporary && !mismatch;
  for (auto [element, target] : llvm::zip(elements, pattern->children)) {
    if (!element.inMemory() || element.isTemporary ||
        !(takesApart ||
          (mode == Bind::Assign && target->kind != ExprKind::Binding && !target->isName("_"))))
      continue;
    if (takesApart)
      element.form = Form::Owned;
    Value held = newStorage(element.type, location);
    initialize(held, element);
    element = held;
  }
  if (takesApart)
    lit::MarkDestroyedOp::create(builder, location, subject.ir);
  for (auto [element, target] : llvm::zip(elements, pattern->children))
    bindPattern(target, element, mode, mismatch);
}

void Checker::bindList(const Expr *pattern, const Value &written, Bind mode,
                       function_ref<void()> mismatch) {
  Location location = locate(pattern);
  Value subject = borrowed(decay(written));
  ArrayRef<const Expr *> parts = pattern->children;
  auto isRest = [](const Expr *part) { return part->kind == ExprKind::Star; };
  size_t rest = llvm::find_if(parts, isRest) - parts.begin();
  if (llvm::count_if(parts, isRest) > 1)
    subject = error(location) << "a list pattern can have only one '*'";
  Value length = callMethod(subject, "__len__", {}, location);
  if (!length)
    return poisonNames(pattern, mode);
  auto number = [&](size_t count) { return intConstant(count, location); };
  bool hasRest = rest < parts.size();
  Value needed = number(parts.size() - hasRest);
  auto raise = [&] {
    emitRaise(callHook(Known::ListPatternError, {needed, length}, location), location,
              "this list pattern may raise");
  };
  requireMatch(emitBinary(hasRest ? ">=" : "==", length, needed, location),
               mismatch ? mismatch : function_ref<void()>(raise));
  auto fromEnd = [&](size_t index) {
    return emitBinary("-", length, number(parts.size() - index), location);
  };
  for (auto [index, part] : llvm::enumerate(parts)) {
    if (index != rest) {
      Value position = index < rest ? number(index) : fromEnd(index);
      bindPattern(part, callMethod(subject, "__getitem__", {position}, location), mode, mismatch);
      continue;
    }
    Value readOnly = subject;
    if (readOnly.inMemory())
      readOnly.origin = sema.castOrigin(subject.origin, params.boolean(false));
    Value slice = construct(sema.knownType(Known::ContiguousSlice),
                            {number(index), fromEnd(index + 1)}, location);
    bindPattern((*part)[0], callMethod(readOnly, "__getitem__", {slice}, location), mode, mismatch);
  }
}

void Checker::bindFields(ArrayRef<const Expr *> fields, const Value &subject, Bind mode,
                         function_ref<void()> mismatch) {
  size_t count = subject.hasType() ? sema.fields(subject.type).size() : 0;
  for (auto [index, field] : llvm::enumerate(fields)) {
    Location location = locate(field);
    if (field->kind == ExprKind::Keyword)
      bindPattern((*field)[0], emitMember(subject, field->text, location), mode, mismatch);
    else if (index < count)
      bindPattern(field, fieldOf(subject, index, location), mode, mismatch);
    else
      bindPattern(field, error(location) << describe(subject) << " has no field for this pattern",
                  mode, mismatch);
  }
}

void Checker::bindCase(const Expr *pattern, const Value &subject, Bind mode,
                       function_ref<void()> mismatch) {
  bool hasPayload = pattern->kind == ExprKind::Call;
  const Expr *head = hasPayload ? (*pattern)[0] : pattern;
  Location location = locate(head);
  SmallVector<StringRef> names = caseNames(subject.type);
  auto index = llvm::find(names, head->text) - names.begin();
  if (static_cast<size_t>(index) == names.size()) {
    (error(location) << subject.type << " has no case '" << head->text << "'")
        .suggest(mlir::UnknownLoc::get(sema.context), head->text,
                 std::vector<std::string>(names.begin(), names.end()));
    return poisonNames(pattern, mode);
  }
  if (observer())
    observer()->selected(*this, subject, head->text, {});
  Value position = intConstant(index, location);
  requireMatch(
      emitBinary("==", callMethod(subject, "__case_index", {}, location), position, location),
      mismatch);
  if (!hasPayload || pattern->children.size() == 1)
    return;
  Value payload =
      call(withParameters(emitMember(subject, "__payload", location), {position}), {}, location);
  Expr tuple{ExprKind::Tuple, pattern->position, {}, pattern->children.drop_front()};
  bindPattern(tuple.children.size() == 1 ? tuple[0] : &tuple, payload, mode, mismatch);
}

static void collectAlternatives(const Expr *pattern, SmallVectorImpl<const Expr *> &alternatives) {
  if (pattern->kind != ExprKind::Binary || pattern->text != "|")
    return alternatives.push_back(pattern);
  collectAlternatives((*pattern)[0], alternatives);
  collectAlternatives((*pattern)[1], alternatives);
}

void Checker::bindConstantAlternatives(ArrayRef<const Expr *> alternatives, const Value &subject,
                                       function_ref<void()> mismatch) {
  Param earlier = *patternCondition;
  Param any = params.boolean(false);
  llvm::StringMap<Param> bound;
  for (const Expr *alternative : llvm::reverse(alternatives)) {
    ScopeGuard guard(*this);
    *patternCondition = params.boolean(true);
    bindPattern(alternative, subject, Bind::Constant, mismatch);
    any = params.logicalOr(any, *patternCondition);
    for (auto &[name, value] : scope->names)
      if (Param &later = bound[name]; value)
        later = later ? params.make(ParamKind::Cond, value.type,
                                    {*patternCondition, value.constant, later})
                      : value.constant;
  }
  *patternCondition = params.logicalAnd(earlier, any);
  for (auto &[name, value] : bound)
    define(name, constant(value, subject.location), subject.location);
}

/// Each alternative binds a name by storing a reference in that name's one cell.
void Checker::bindAlternatives(const Expr *pattern, const Value &subject, Bind mode,
                               function_ref<void()> mismatch) {
  Location location = locate(pattern);
  SmallVector<const Expr *> alternatives;
  collectAlternatives(pattern, alternatives);
  if (patternCondition)
    return bindConstantAlternatives(alternatives, subject, mismatch);
  struct Shared {
    Value cell;
    SmallVector<Param> origins;
    bool holdsValue;
    bool isWritable;
  };
  llvm::MapVector<StringRef, Shared> shared;
  auto start = kgen::UndefOp::create(builder, location, irType(params.noneType));
  auto share = [&](StringRef name, Value value, const Expr *alternative) {
    auto variable = value.inMemory() ? value.ir.getDefiningOp<lit::VarOp>() : nullptr;
    bool isLocal =
        !value.inMemory() || (variable && variable->getBlock() == builder.getInsertionBlock());
    if (alternative == alternatives[0]) {
      mlir::OpBuilder::InsertionGuard insertion(builder);
      builder.setInsertionPoint(start);
      shared[sema.text(name).getValue()] = {
          newStorage(isLocal ? value.type : params.pointerType(value.type), location, {}, name),
          {},
          isLocal,
          isMutable(value)};
    }
    auto *entry = shared.find(name);
    if (entry == shared.end())
      return false;
    Shared &target = entry->second;
    if (value.type != (target.holdsValue ? target.cell.type : target.cell.type.operand(0)) ||
        (isLocal && !target.holdsValue))
      return false;
    target.origins.push_back(value.origin);
    if (isLocal && value.inMemory())
      value.form = Form::Owned;
    initialize(target.cell, target.holdsValue ? value
                                              : popOp("pop.pointer.cast", target.cell.type,
                                                      registerValue(value.ir, location), location));
    return true;
  };
  emitBlock(location, [&](int64_t matched) {
    for (const Expr *alternative : alternatives)
      emitBlock(location, [&](int64_t next) {
        bindPattern(alternative, subject, mode, [&] { emitBreak(location, next); });
        bool agrees = true;
        for (auto &[name, value] : scope->names)
          agrees &= !value || share(name, value, alternative);
        if (!hadError() && (!agrees || shared.size() != scope->names.size()))
          error(locate(alternative))
              << "each alternative must bind the same names, with the same types";
        emitBreak(location, matched);
      });
    mismatch();
  });
  if (hadError())
    return poisonNames(pattern, mode);
  for (auto &[name, entry] : shared) {
    Value value = entry.cell;
    if (!entry.holdsValue) {
      Param type = params.pointerType(value.type.operand(0), sema.unionOf(entry.origins));
      value = place(popOp("pop.pointer.cast", type, value, location).ir, location);
    } else if (!entry.isWritable) {
      value.origin = sema.castOrigin(value.origin, params.boolean(false));
    }
    define(name, value, location);
  }
}

void Checker::bindPattern(const Expr *pattern, const Value &subject, Bind mode,
                          function_ref<void()> mismatch) {
  Location location = locate(pattern);
  if (!subject)
    return poisonNames(pattern, mode);
  switch (pattern->kind) {
  case ExprKind::Name:
    if (mode == Bind::Assign && findScope(pattern->text))
      return assign(emitExpr(pattern), subject);
    return bindName(pattern->text, subject, mode, location);
  case ExprKind::Binding:
    if (mode != Bind::Constant)
      return bindPattern((*pattern)[0], subject, pattern->text == "var" ? Bind::Var : Bind::Ref,
                         mismatch);
    error(location) << "a compile-time pattern binds parameters, and cannot use '" << pattern->text
                    << "'";
    return poisonNames(pattern, mode);
  case ExprKind::Tuple:
    return bindTuple(pattern, subject, mode, mismatch);
  case ExprKind::List:
    return bindList(pattern, subject, mode, mismatch);
  default:
    break;
  }
  if (!mismatch) {
    if (mode == Bind::Assign)
      return store(preparedTargets && preparedTargets->contains(pattern)
                       ? preparedTargets->lookup(pattern)
                       : emitTarget(pattern),
                   subject);
    error(location) << "expected a name, a tuple or a list here";
    return poisonNames(pattern, mode);
  }
  bool isCall = pattern->kind == ExprKind::Call;
  const Expr *head = isCall ? (*pattern)[0] : pattern;
  if (head->kind == ExprKind::ImplicitMember && subject.hasType() &&
      !caseNames(subject.type).empty())
    return bindCase(pattern, subject, mode, mismatch);
  if (pattern->kind == ExprKind::AsPattern) {
    bindPattern((*pattern)[0], subject, mode, mismatch);
    return bindName(pattern->text, subject, mode, location);
  }
  if (pattern->kind == ExprKind::Binary && pattern->text == "|")
    return bindAlternatives(pattern, subject, mode, mismatch);
  if (pattern->kind == ExprKind::Braces)
    return bindFields(pattern->children, subject, mode, mismatch);
  if (isCall && head->kind != ExprKind::ImplicitMember) {
    Param type = emitType(head, /*mayBeOpen=*/true);
    if (type && (type.is(ParamKind::Lambda) ? !subject.type.is(ParamKind::StructType) ||
                                                  type.operand(1).text() != subject.type.text()
                                            : type != subject.type))
      error(location) << "this pattern is for " << type << ", and the value is "
                      << describe(subject);
    return bindFields(pattern->children.drop_front(), subject, mode, mismatch);
  }
  const Expr *value = pattern->kind == ExprKind::EqualsPattern ? (*pattern)[0] : pattern;
  bool testsIdentity = value->kind == ExprKind::None && subject.hasType() &&
                       !methodsOf(subject.type, "__is__").empty();
  requireMatch(emitBinary(testsIdentity ? "is" : "==", subject, emitExpr(value), location),
               mismatch);
}

} // namespace fervor::sema
