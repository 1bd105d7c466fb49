// Simple statements: declarations, assignments and assertions.
#include "compiler/sema/Checker.h"

#include "compiler/dialects/kgen/DebugInfo.h"
#include "support/CrashContext.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/SaveAndRestore.h"

namespace fervor::sema {

void Checker::emitStatements(syntax::Block block) {
  for (const Stmt *statement : block)
    emitStatement(*statement);
}

void Checker::emitStatement(const Stmt &statement) {
  Location location = locate(statement.position);
  CrashContext crashContext(location);
  if (sema.options.beforeStatement)
    sema.options.beforeStatement(builder, location);
  switch (statement.kind) {
  case StmtKind::Pass:
    return;
  case StmtKind::Expression:
    return emitExpressionStatement(statement.exprs[0]);
  case StmtKind::Assign:
    return emitAssignment(statement);
  case StmtKind::AugAssign:
    return emitAugmented(statement);
  case StmtKind::Break:
  case StmtKind::Continue:
    return emitLoopExit(statement);
  case StmtKind::Return:
    return emitReturnStatement(statement.exprs[0], location);
  case StmtKind::Raise:
    return emitRaiseStatement(statement.exprs[0], location);
  case StmtKind::Assert:
    return statement.comptime ? emitComptimeAssert(statement) : emitAssert(statement);
  case StmtKind::If:
    return emitBranch(
        statement.exprs[0], statement.comptime, [&] { emitStatements(statement.blocks[0]); },
        [&] { emitStatements(statement.blocks[1]); });
  case StmtKind::Guard:
    return emitGuard(statement);
  case StmtKind::While:
    return emitWhile(statement);
  case StmtKind::For:
    if (statement.comptime)
      return emitComptimeFor(statement);
    return emitFor(statement.exprs[0], statement.exprs[1], statement.blocks[1],
                   [&] { emitStatements(statement.blocks[0]); });
  case StmtKind::Try:
    return emitTry(statement);
  case StmtKind::With:
    return emitWith(statement);
  case StmtKind::Match:
    return emitMatchStatement(statement);
  case StmtKind::Import:
  case StmtKind::FromImport:
    return emitLocalImport(statement);
  case StmtKind::Alias:
    return emitLocalAlias(statement);
  case StmtKind::Function:
    return emitLocalFunction(statement);
  default:
    error(location) << "a type can be declared only at the top level of a module";
    define(statement.name, {}, location);
  }
}

void Checker::emitExpressionStatement(const Expr *expr) {
  if (expr->kind == ExprKind::Ellipsis || expr->kind == ExprKind::String)
    return;
  Value value = emitExpr(expr);
  if (value.is(Form::Function))
    warning(value.location) << "'" << value.pending->name << "' is not called; add '()'";
  else if (value.hasType() && !value.type.isNone() && !value.type.isNever() &&
           expr->kind != ExprKind::Walrus &&
           !findTypeMember(value.type, "__is_discardable", value.location))
    warning(value.location) << "this " << value.type << " is not used; assign it to '_' to say so";
  else if (value.is(Form::Deferred))
    decay(value);
}

void Checker::emitLocalFunction(const Stmt &statement) {
  Location location = locate(statement.position);
  Value value = emitNestedFunction(*statement.function, &statement, location);
  auto earlier = scope->names.find(statement.name);
  if (earlier == scope->names.end() || scope->wildcardImports.contains(statement.name) ||
      !earlier->second.is(Form::Function) || !value.is(Form::Function))
    return define(statement.name, value, location);
  auto overloads = std::make_shared<Pending>(*earlier->second.pending);
  overloads->callees.push_back(value.pending->callees[0]);
  earlier->second.pending = std::move(overloads);
}

void Checker::emitLocalAlias(const Stmt &statement) {
  Location location = locate(statement.position);
  if (statement.parameters.empty() && !statement.exprs[0] && statement.exprs[1]) {
    // An overload set or a module has no single value, and can still be given another name.
    ConstantMode mode(*this);
    Value value = emitExpr(statement.exprs[1]);
    if (value && !value.is(Form::Function) && !value.is(Form::Module) && !value.is(Form::Constant))
      value = constant(toConstant(value), location);
    value.isTemporary = false;
    return define(statement.name, value, location);
  }
  AliasDecl alias(location);
  alias.name = sema.text(statement.name);
  alias.symbol = sema.text(freshOrigin(statement.name).text().getValue());
  alias.module = module;
  bool failedBefore = std::exchange(failedCheck, false);
  declareAlias(alias, statement, /*isInTrait=*/false);
  alias.signature = failedCheck ? Step::Failed : Step::Done;
  failedCheck |= failedBefore;
  kgen::Substitution nothing(params);
  define(statement.name, valueOfAlias(&alias, nothing, location), location);
}

void Checker::bindImported(StringRef name, const Value &value, ArrayRef<Decl *> decls) {
  scope->wildcardImports.erase(name);
  Value &local = scope->names[name] = value;
  if (observer())
    observer()->imported(&local, decls);
}

void Checker::importPublicNames(ModuleDecl *source, Location location) {
  std::vector<std::string> names;
  llvm::SetVector<ModuleDecl *> holders;
  holders.insert(source);
  for (size_t next = 0; next < holders.size(); ++next) {
    sema.collectNames(holders[next], names);
    for (ImportDecl *wildcard : holders[next]->wildcards)
      for (Decl *target : sema.resolveImport(wildcard))
        holders.insert(cast<ModuleDecl>(target));
  }
  for (StringRef name : names) {
    if (name.starts_with("_") || name.starts_with("$"))
      continue;
    bool broken = false;
    DeclList found = sema.lookupInModule(source, name, broken);
    Value value;
    // A deprecated name gets its warning only if it is used.
    if (Probe probe(*this); !found.empty())
      value = valueOf(found, name, location);
    bindImported(name, value, found);
    scope->wildcardImports[name] = found.empty() ? nullptr : found.front();
  }
}

void Checker::emitLocalImport(const Stmt &statement) {
  for (ImportDecl *import : sema.importsOf(statement, module)) {
    ArrayRef<Decl *> targets = sema.resolveImport(import);
    if (import->member == "*") {
      failedCheck |= targets.empty();
      if (!targets.empty())
        importPublicNames(cast<ModuleDecl>(targets[0]), import->location);
    } else if (!targets.empty()) {
      bindImported(import->name, valueOf(targets, import->name, import->location), targets);
    } else if (!isCompilerAlias(import->member)) {
      bindImported(import->name, {}, {});
    }
  }
}

/// Converts to a type that may have open parameters, which the value then decides.
Value Checker::convertToOpen(const Value &value, Param type) {
  if (!value || !type.is(ParamKind::Lambda))
    return convert(value, type);
  Operand operand(value);
  Binder binder(*this, nullptr);
  binder.addSlots(type.operand(0).operands());
  binder.inferFromValue(type.operand(1), operand, true);
  if (!binder.finish(Binder::Missing::Fail))
    return error(value.location) << "cannot convert " << describe(value) << " to " << type;
  return convert(operand, binder.substitute(type.operand(1)));
}

/// The older rule: a first assignment declares a variable, for the whole function.
Value Checker::declareImplicitly(StringRef name, Param type, Location location) {
  module->legacy.report(location, "implicit declaration", "a new variable now needs 'var'",
                        name.size(), ("var " + name).str());
  mlir::OpBuilder::InsertionGuard insertion(builder);
  builder.setInsertionPointToStart(&functionOp.getBody().front());
  Value variable = newStorage(type, location, {}, name);
  markVariable(name, variable, location, kgen::DebugVariable::functionWide);
  return bindLocal(*functionScope, name, variable);
}

Checker::Target Checker::emitTarget(const Expr *expr) {
  Target target;
  Location location = locate(expr);
  bool isNew = expr->kind == ExprKind::Name && !findScope(expr->text);
  if (isNew ||
      llvm::is_contained({ExprKind::Tuple, ExprKind::List, ExprKind::Binding}, expr->kind)) {
    target.pattern = expr;
    return target;
  }
  if (expr->kind != ExprKind::Subscript && expr->kind != ExprKind::Attribute) {
    target.base = emitExpr(expr);
    return target;
  }
  Value base = emitExpr((*expr)[0]);
  if (!base)
    return target;
  StringRef getter;
  if (expr->kind == ExprKind::Attribute) {
    std::optional<Value> member = findMember(base, expr->text, location);
    if (!member && base.isRunTime() && !methodsOf(base.type, "__setattr__").empty())
      return {base,
              "__getattr__",
              "__setattr__",
              {constant(sema.literal(params.string(expr->text)), location)}};
    target.base = member ? *member : emitMissingMember(base, expr->text, location);
    if (observer())
      observer()->selected(*this, base, expr->text, target.base);
  } else if (!base.isRunTime() ||
             (expr->children.size() > 1 && takesParameterIndex(base.type, getter) &&
              methodsOf(base.type, "__setitem__").empty() &&
              (getter == "__getitem__" || methodsOf(base.type, "__getitem__").empty()))) {
    target.base = subscriptValue(base, expr, false);
  } else if (emitOperands(expr->children.drop_front(), target.indices)) {
    return {base, "__getitem__", "__setitem__", target.indices};
  }
  target.base.location = location;
  return target;
}

void Checker::prepareTargets(const Expr *pattern, DenseMap<const Expr *, Target> &prepared) {
  if (pattern->kind == ExprKind::Subscript || pattern->kind == ExprKind::Attribute)
    prepared[pattern] = emitTarget(pattern);
  else if (pattern->kind == ExprKind::Tuple || pattern->kind == ExprKind::List)
    for (const Expr *part : pattern->children)
      prepareTargets(part, prepared);
}

void Checker::store(const Target &target, const Value &value) {
  if (target.pattern)
    return bindPattern(target.pattern, value, Bind::Assign);
  if (target.setter.empty() || !value)
    return assign(target.base, value);
  // The getter runs after the right side, whose effects may move what it refers to.
  const Value &base = target.base;
  Location location = base.location;
  if (!methodsOf(base.type, target.setter).empty()) {
    StringRef getter;
    if (target.getter == "__getitem__" && methodsOf(base.type, target.getter).empty() &&
        !takesParameterIndex(base.type, getter))
      error(location) << base.type
                      << " has '__setitem__', which cannot be used without '__getitem__'";
    Operands operands = setterOperands(base, target.setter, target.indices, value);
    if (tryMethod(base, target.setter, operands, location))
      return;
    bool getsReference = llvm::any_of(methodsOf(base.type, target.getter), [&](const Callee &each) {
      return succeeded(sema.resolveSignature(each.decl)) && each.type().has(Signature::ReturnsRef);
    });
    if (!getsReference || !isMutable(base)) {
      callMethod(base, target.setter, operands, location);
      return;
    }
  }
  Value item = getItem(base, target.indices, location);
  item.name = item.is(Form::Place) && !isMutable(item) ? base.name : StringRef();
  assign(item, value);
}

void Checker::emitAnnotated(const Expr *annotation, const Expr *initial, const Expr *target) {
  Location location = locate(target);
  Param type = emitType(annotation, /*mayBeOpen=*/initial != nullptr);
  bool isDeclared = target->kind == ExprKind::Binding;
  const Expr *name = isDeclared ? (*target)[0] : target;
  if (!type) {
    poisonNames(name, Bind::Var);
    return;
  }
  if (initial) {
    Target place = isDeclared ? Target{{}, {}, {}, {}, target} : emitTarget(target);
    return store(place, convertToOpen(emitExpr(initial, type), type));
  }
  if (name->kind != ExprKind::Name || (isDeclared && target->text != "var"))
    error(location) << "only a plain variable can be declared without a value";
  else if (isDeclared)
    define(name->text, newStorage(type, locate(name), {}, name->text), locate(name));
  else if (findScope(name->text))
    error(location) << "'" << name->text << "' is already defined";
  else
    declareImplicitly(name->text, type, location);
}

void Checker::emitAssignment(const Stmt &statement) {
  const Expr *initial = statement.exprs[1];
  ArrayRef<const Expr *> written = statement.exprs.drop_front(2);
  const Expr *annotation = statement.exprs[0];
  if (annotation && written.size() == 1)
    return emitAnnotated(annotation, initial, written[0]);
  Param declared = annotation ? emitType(annotation, /*mayBeOpen=*/true) : Param();
  if (annotation && !declared) {
    for (const Expr *each : written)
      poisonNames(each, Bind::Var);
    return;
  }
  if (!initial) {
    error(locate(written[0])) << "a variable needs a type or a value";
    return poisonNames(written[0], Bind::Var);
  }
  DenseMap<const Expr *, Target> prepared;
  llvm::SaveAndRestore places(preparedTargets, &prepared);
  SmallVector<Target, 1> targets;
  for (const Expr *each : written)
    if (targets.emplace_back(emitTarget(each)).pattern)
      prepareTargets(each, prepared);
  llvm::SaveAndRestore placeWanted(wantsPlace, written[0]->kind == ExprKind::Binding &&
                                                   written[0]->text == "ref");
  Param expected = targets[0].setter.empty() ? targets[0].base.type : Param();
  Value value =
      declared ? convertToOpen(emitExpr(initial, declared), declared) : emitExpr(initial, expected);
  wantsPlace = false;
  if (written.size() == 1 && written[0]->kind == ExprKind::Call && targets[0].base &&
      (*written[0])[0]->isName("__get_address_as_uninit_lvalue"))
    return initialize(targets[0].base, convert(value, targets[0].base.type), /*isFresh=*/true);
  if (targets.size() > 1 && !value.is(Form::Constant))
    value = decay(value);
  // In a chain, a variable takes the value, and is then itself the value of the next target.
  for (auto [target, syntax] : llvm::reverse(llvm::zip(targets, written))) {
    const Expr *name = syntax->kind == ExprKind::Binding ? (*syntax)[0] : syntax;
    bool isLast = &target == targets.begin();
    bool isVariable = name->kind == ExprKind::Name && !name->isName("_");
    if (isLast && declared)
      value = convertToOpen(value, declared);
    store(target, isLast || isVariable ? value : borrowed(value));
    if (!isLast && isVariable && value)
      value = emitExpr(name);
  }
}

void Checker::emitAugmented(const Stmt &statement) {
  Location location = locate(statement.position);
  Value target = emitExpr(statement.exprs[0]);
  Value value = emitExpr(statement.exprs[1]);
  if (!target || !value)
    return;
  StringRef method = inPlaceMethod(statement.name);
  if (!target.isRunTime() ||
      (!isMutable(target) && llvm::all_of(methodsOf(target.type, method), [&](const Callee &each) {
        return failed(sema.resolveSignature(each.decl)) || each.type().arguments().empty() ||
               Input::from(each.type().arguments()[0]).convention == Convention::Mut;
      })))
    return assign(target, value);
  if (methodsOf(target.type, method).empty())
    error(location) << target.type << " does not support '" << statement.name << "=': it has no '"
                    << method << "' method";
  else
    callMethod(target, method, {value}, location);
}

void Checker::emitAssert(const Stmt &statement) {
  Location location = locate(statement.position);
  Value enabled;
  {
    ConstantMode mode(*this);
    enabled = toCondition(callHook(Known::AssertionsEnabled, {}, location));
  }
  auto fail = [&] {
    auto position = cast<mlir::FileLineColLoc>(location);
    std::string where = llvm::formatv("{0}:{1}:{2}", position.getFilename().getValue(),
                                      position.getLine(), position.getColumn());
    Operands operands{constant(sema.literal(params.string(where)), location)};
    if (statement.exprs[1])
      operands.emplace_back(emitExpr(statement.exprs[1]));
    callHook(Known::AssertionFailed, std::move(operands), location);
  };
  emitIf(enabled, true, [&] { emitBranch(statement.exprs[0], false, nullptr, fail); }, nullptr);
}

void Checker::emitComptimeAssert(const Stmt &statement) {
  Location location = locate(statement.position);
  Param condition = emitConstantCondition(statement.exprs[0]);
  Param message = params.string("");
  if (statement.exprs[1]) {
    ConstantMode mode(*this);
    Value text = emitExpr(statement.exprs[1]);
    if (text.is(Form::Constant) && sema.literalKind(text.type) == LiteralKind::String)
      message = text.type.operand(0);
    else
      message = callHook(Known::ComptimeMessage, {text}, location).constant;
  }
  if (!condition || !message) {
    failedCheck = true;
    return;
  }
  if (condition != params.boolean(true))
    kgen::ParamAssertOp::create(builder, location, condition, message);
  facts.push_back(condition);
  if (condition == params.boolean(false))
    emitUnreachable(location);
}

} // namespace fervor::sema
