// Nested functions and lambdas. A closure is a struct of its captures with a `__call__` method.
#include "compiler/sema/Checker.h"

#include "compiler/dialects/kgen/DebugInfo.h"
namespace fervor::sema {

using syntax::CaptureMode;

bool Checker::usesOuterValues(const Expr *expr, const syntax::Function &lambda) {
  if (!expr)
    return false;
  if (expr->kind == ExprKind::Name) {
    Scope *holder = findScope(expr->text);
    return holder && holder->names.find(expr->text)->second.isRunTime() &&
           llvm::none_of(lambda.arguments,
                         [&](const syntax::Input &own) { return own.name == expr->text; });
  }
  if (expr->kind == ExprKind::Lambda)
    return usesOuterValues(expr->function->body[0]->exprs[0], lambda);
  return llvm::any_of(expr->children,
                      [&](const Expr *child) { return usesOuterValues(child, lambda); });
}

/// Makes a value of an enclosing function usable in this one.
Value Checker::capture(StringRef name, const Value &held, Checker *holder, Location location) {
  if (holder == this)
    return held;
  if (closure)
    if (auto found = closure->captured.find(name); found != closure->captured.end())
      return found->second;
  if (!held.isRunTime()) {
    SmallVector<Param> parts{held.constant};
    if (held.is(Form::Function))
      for (const Callee &callee : held.pending->callees)
        llvm::append_range(parts, callee.outerValues);
    for (Param part : parts) {
      if (!part || !part.has(Param::HasCapture))
        continue;
      if (!closure)
        return error(location) << "'" << name << "' captures values, so only a closure can call it";
      closure->environments.push_back(part);
    }
    return outer->capture(name, held, holder, location);
  }
  if (constantMode || unevaluated) {
    Value standIn = held;
    standIn.ir = kgen::UndefOp::create(builder, location, held.ir.getType());
    return standIn;
  }
  if (!closure || !closure->defaultMode)
    return error(location) << "'" << name << "' belongs to the enclosing function; add it to the "
                           << "capture list, as in '{imm " << name << "}'";
  return addCapture(name, outer->capture(name, held, holder, location), *closure->defaultMode,
                    location);
}

Value Checker::addCapture(StringRef name, const Value &source, CaptureMode mode,
                          Location location) {
  if (source && mode == CaptureMode::Mut && !outer->isMutable(source))
    return closure->captured[name] = error(location) << "cannot capture '" << name
                                                     << "' by 'mut': it may be immutable";
  if (!source)
    return closure->captured[name] = {};
  bool owns = mode == CaptureMode::Copy || mode == CaptureMode::Move;
  bool holdsValue = owns || !source.inMemory();
  Param type = source.type;
  if (!holdsValue)
    type = params.pointerType(type, mode == CaptureMode::Imm
                                        ? sema.castOrigin(source.origin, params.boolean(false))
                                        : source.origin);
  mlir::OpBuilder::InsertionGuard insertion(builder);
  builder.setInsertionPointAfterValue(closure->self.ir);
  Param origin = params.make(ParamKind::OriginField, closure->self.origin.type(),
                             closure->self.origin, sema.text(name));
  Value field =
      place(lit::FieldOp::create(builder, location, irType(params.pointerType(type, origin)),
                                 closure->self.ir, closure->entries.size(), name),
            location);
  if (!holdsValue)
    field = place(toRegister(field), location);
  else if (!owns)
    field = registerValue(toRegister(field), location);
  markVariable(name, field, location, kgen::DebugVariable::functionWide);
  closure->entries.push_back({name, type, source, mode, holdsValue});
  closure->entries.back().source.location = location;
  return closure->captured[name] = field;
}

void Checker::captureListed(ArrayRef<syntax::Capture> captures) {
  for (const syntax::Capture &entry : captures) {
    Location location = locate(entry.position);
    Scope *holder = outer->findScope(entry.name);
    if (holder && observer())
      observer()->evaluated(*outer, {ExprKind::Name, entry.position, entry.name},
                            holder->names.lookup(entry.name));
    if (entry.name.empty())
      closure->defaultMode = entry.mode;
    else if (closure->captured.contains(entry.name))
      error(location) << "'" << entry.name << "' stands twice in the capture list";
    else if (!holder)
      error(location) << "cannot capture '" << entry.name << "': it is not a local variable";
    else if (Value held = holder->names.find(entry.name)->second; held.isRunTime())
      addCapture(entry.name, outer->capture(entry.name, held, holder->owner, location), entry.mode,
                 location);
  }
}

/// The struct's last parameter lists its field types, so that their origins are in its type.
StructDecl *Checker::declareClosureType(StringRef name, Location location) {
  auto *type = sema.create<StructDecl>(location);
  type->module = module;
  type->isClosure = true;
  type->signature = type->names = type->layout = type->listing = Step::Done;
  sema.adopt(module, type, name);
  type->parameters.assign(parametersInScope.begin(), parametersInScope.end());
  Param list = params.listType(params.anyType);
  type->parameters.push_back(Input{sema.text(".captures"), list,
                                   sema.reference(type->symbol.getValue() + "'captures", list)}
                                 .toParam());
  type->selfType =
      params.make(ParamKind::StructType, {}, referencesOf(type->parameters), type->symbol);
  return type;
}

Value Checker::buildClosure(Closure &built, StringRef name, Location location) {
  SmallVector<Param> bindings = referencesOf(built.type->parameters);
  SmallVector<Param> contents;
  for (const Closure::Entry &entry : built.entries) {
    Param position = params.index(static_cast<int64_t>(contents.size()));
    built.type->fields.push_back(
        {sema.text(entry.name),
         params.make(ParamKind::Element, params.anyType, {bindings.back(), position})});
    contents.push_back(entry.type);
  }
  llvm::append_range(contents, built.environments);
  bindings.back() = params.list(contents);
  Value whole = newStorage(params.make(ParamKind::StructType, {}, bindings, built.type->symbol),
                           location, {}, name);
  whole.ir.getDefiningOp<lit::VarOp>().setInitializer(true);
  if (built.entries.empty())
    lit::MarkInitializedOp::create(builder, location, whole.ir);
  for (auto [index, entry] : llvm::enumerate(built.entries)) {
    Value field = fieldOf(whole, index, location);
    Value source = entry.source;
    source.evaluatedAfter = nullptr;
    if (!entry.holdsValue)
      source = registerValue(source.ir, source.location);
    else if (entry.mode == CaptureMode::Move)
      source = transfer(source, source.location);
    if (source.is(Form::Place) && !params.isRegisterType(source.type) &&
        provesTrait(source.type, Known::Copyable))
      lit::CopyOp::create(builder, source.location, source.ir, field.ir, /*explicitly=*/true);
    else
      initialize(field, source);
  }
  return whole;
}

std::string Checker::synthesizedName(StringRef name) {
  return ("$" + Twine(++module->synthesizedCount) + "$" + name).str();
}

FunctionDecl *Checker::declareNested(ScopeDecl *parent, StringRef name, Location location) {
  auto *decl = sema.create<FunctionDecl>(location);
  decl->module = module;
  decl->flags = parent == module ? FunctionDecl::Static : 0;
  decl->signature = decl->body = Step::Done;
  sema.adopt(parent, decl, parent == module ? synthesizedName(name) : name.str());
  return decl;
}

std::unique_ptr<Checker> Checker::nestedChecker(ArrayRef<Param> inherited) {
  auto inner = std::make_unique<Checker>(sema, module, container);
  inner->outer = this;
  inner->rootScope.parent = scope;
  inner->facts = facts;
  inner->quiet = quiet;
  inner->parametersInScope.assign(inherited.begin(), inherited.end());
  return inner;
}

Value Checker::outline(const Expr *expr, Param expected) {
  Location location = locate(expr);
  Param type = expected.is(ParamKind::StructType) ? expected : emitUnevaluated(expr).type;
  if (!type)
    return {};
  FunctionDecl *decl = declareNested(module, "comptime", location);
  decl->outerParameters.assign(parametersInScope.begin(), parametersInScope.end());
  if (hiddenParameters)
    llvm::append_range(decl->outerParameters, *hiddenParameters);
  decl->type = Signature::get({}, {}, type, params.neverType, {}, Signature::Thin);
  std::unique_ptr<Checker> inner = nestedChecker(decl->outerParameters);
  inner->emitFunction(*decl, nullptr, {},
                      [&](ArrayRef<Value>) { inner->emitReturnStatement(expr, location); });
  if (inner->hadError())
    return {};
  Param function =
      params.make(ParamKind::Function, {}, referencesOf(decl->outerParameters), decl->symbol);
  return constant(params.make(ParamKind::Call, type, function), location);
}

Value Checker::emitNestedFunction(const syntax::Function &written, const Stmt *statement,
                                  Location location) {
  StringRef name = statement ? statement->name : "lambda";
  ArrayRef<const Expr *> decorators = statement ? statement->decorators : ArrayRef<const Expr *>();
  Closure built;
  built.isParameter = written.capturing || llvm::any_of(decorators, [](const Expr *decorator) {
                        return decorator->isName("__parameter");
                      });
  if (built.isParameter)
    built.defaultMode = CaptureMode::Ref;
  else if (!statement && !written.hasCaptureList &&
           usesOuterValues(written.body[0]->exprs[0], written))
    built.defaultMode = CaptureMode::Imm;
  bool isClosure = built.defaultMode || !written.captures.empty();
  if (isClosure && constantMode)
    return error(location) << "a lambda that captures values cannot be a compile-time value";

  if (isClosure)
    built.type = declareClosureType(synthesizedName(name), location);
  bool isMethod = isClosure && !built.isParameter;
  FunctionDecl *decl = isMethod ? declareNested(built.type, "__call__", location)
                                : declareNested(module, name, location);
  ArrayRef<Param> inherited =
      isClosure ? ArrayRef<Param>(built.type->parameters) : parametersInScope;
  decl->outerParameters.assign(inherited.begin(), inherited.end());
  Param environment;
  if (built.isParameter) {
    environment = sema.reference(decl->symbol.getValue() + "'environment",
                                 params.pointerType(built.type->selfType));
    decl->outerParameters.push_back(
        Input{sema.text(".environment"), environment.type(), environment}.toParam());
  }

  std::unique_ptr<Checker> nested = nestedChecker(inherited);
  Checker &inner = *nested;
  inner.closure = isClosure ? &built : nullptr;
  inner.applyDecorators(*decl, decorators);
  decl->flags &= ~FunctionDecl::Builtin;
  decl->type = inner.declareSignature(written, decl, location);
  decl->signature = decl->type ? Step::Done : Step::Failed;
  decl->body = Step::Running;
  if (!decl->type)
    return {};
  if (isMethod)
    decl->type = withReceiver(decl->type, built.type->selfType, Convention::Ref);
  if (built.isParameter)
    decl->type = Signature::get(decl->type.parameters(), decl->type.arguments(),
                                decl->type.result(), decl->type.error(), decl->type.constraints(),
                                (decl->type.flags() & ~Signature::Thin) | Signature::Capturing);
  Callee callee{decl, SmallVector<Param, 4>(referencesOf(decl->outerParameters))};
  if (!isMethod && statement)
    inner.bindLocal(inner.rootScope, name, functionValue(name, {callee}, location));
  inner.emitFunction(*decl, &written, decorators, [&](ArrayRef<Value> arguments) {
    if (isMethod)
      built.self = inner.bindLocal(inner.rootScope, statement ? name : "", arguments[0]);
    else if (isClosure)
      built.self = inner.place(inner.toRegister(inner.constant(environment, location)), location);
    if (isClosure)
      inner.captureListed(written.captures);
    inner.emitStatements(written.body);
  });
  decl->body = Step::Done;
  failedCheck |= inner.hadError();
  if (!isClosure)
    return functionValue(name, {callee}, location);
  Value whole = buildClosure(built, statement ? name : "", location);
  if (isMethod)
    return whole;
  kgen::CaptureOp::create(builder, location, decl->symbol, whole.ir);
  callee.outerValues.assign(whole.type.operands().begin(), whole.type.operands().end());
  callee.outerValues.push_back(
      params.make(ParamKind::Capture, typeOfIr(whole.ir), {}, decl->symbol));
  return functionValue(name, {callee}, location);
}

} // namespace fervor::sema
