// Function bodies: their arguments, their result, and their folded form.
#include "compiler/sema/Checker.h"

#include "compiler/dialects/kgen/DebugInfo.h"
#include "llvm/Support/SaveAndRestore.h"

namespace fervor::sema {

using kgen::Passing;

static StringRef resultName(const syntax::Function *written) {
  if (written)
    for (const syntax::Input &argument : written->arguments)
      if (argument.convention == syntax::Convention::Out)
        return argument.name;
  return {};
}

void Checker::createFunctionOp(FunctionDecl &decl, const kgen::CallingConvention &convention,
                               StringRef namedResult) {
  Signature signature = decl.type;
  SmallVector<mlir::Type> types;
  SmallVector<StringRef> names;
  for (auto [index, passing] : llvm::enumerate(convention.passing)) {
    Input input;
    if (index < signature.arguments().size())
      input = Input::from(signature.arguments()[index]);
    names.push_back(input.name                       ? input.name.getValue()
                    : passing == Passing::ResultSlot ? namedResult
                                                     : StringRef());
    if (!input.reference || (closure && !closure->isParameter && index == 0))
      input.reference = freshOrigin(names.back());
    Param type = convention.types[index];
    types.push_back(
        irType(passing == Passing::Value ? type : params.pointerType(type, input.reference)));
  }
  SmallVector<mlir::Type, 1> results;
  if (convention.directResult)
    results.push_back(irType(convention.directResult));
  SmallVector<Param> parameters = referencesOf(decl.outerParameters);
  llvm::append_range(parameters, referencesOf(signature.parameters()));
  auto passing = llvm::map_to_vector<8>(convention.passing,
                                        [](Passing each) { return static_cast<int8_t>(each); });
  builder.clearInsertionPoint();
  functionOp = lit::FnOp::create(
      builder, decl.location, decl.symbol.getValue(), builder.getFunctionType(types, results),
      params.list(parameters), passing, decl.inlineLevel, params.list(facts),
      builder.getStrArrayAttr(names), decl.is(FunctionDecl::Initializer),
      signature.has(Signature::CAbi), signature.result().isNever() && !signature.raises());
  builder.createBlock(&functionOp.getBody(), {}, types,
                      SmallVector<Location>(types.size(), decl.location));
}

/// A value of a struct type exists only where the struct's clauses hold.
void Checker::assumeWellFormed(Param type) {
  StructDecl *decl = sema.structOf(type);
  if (!decl || decl->constraints.empty())
    return;
  kgen::Substitution substitute = sema.bindingsOf(type);
  for (Param constraint : decl->constraints)
    facts.push_back(substitute(constraint.operand(0)));
}

void Checker::enterFunction(FunctionDecl &decl) {
  for (Param argument : decl.type.arguments())
    assumeWellFormed(argument.operand(0));
  function = &decl;
  defineParameters(decl.type.parameters());
  for (Param constraint : decl.type.constraints())
    facts.push_back(constraint.operand(0));
}

void Checker::emitFunction(FunctionDecl &decl, const syntax::Function *written,
                           ArrayRef<const Expr *> decorators,
                           function_ref<void(ArrayRef<Value>)> body) {
  ScopeGuard header(*this);
  enterFunction(decl);
  if (!decl.inlineLevel)
    decl.inlineLevel = inlineLevelOf(decorators);
  kgen::CallingConvention convention = kgen::CallingConvention::of(params, decl.type);
  StringRef namedResult = resultName(written);
  createFunctionOp(decl, convention, namedResult);
  constantMode = unreachable = false;
  Location location = decl.location;
  SmallVector<Value> arguments;
  for (auto [index, passing] : llvm::enumerate(convention.passing)) {
    mlir::Value ir = functionOp.getBody().getArgument(index);
    Value value = passing == Passing::Value ? registerValue(ir, location) : place(ir, location);
    if (passing == Passing::ErrorSlot || passing == Passing::ResultSlot) {
      (passing == Passing::ErrorSlot ? errorSlot : resultSlot) = value;
      continue;
    }
    Input input = Input::from(decl.type.arguments()[index]);
    if (passing == Passing::Value && input.convention != Convention::Imm) {
      Value copy = newStorage(value.type, location, input.reference,
                              input.name.empty() ? "_" : input.name.getValue());
      initialize(copy, value);
      value = copy;
    } else if (passing == Passing::Value) {
      value.origin = input.reference;
    }
    arguments.push_back(value);
    if (closure && !closure->isParameter && index == 0)
      continue;
    if (written)
      scope->names[input.name.getValue()] = value;
    markVariable(input.name.getValue(), value, location, static_cast<int64_t>(index) + 1);
  }
  hasNamedResult = !namedResult.empty();
  if (hasNamedResult && !resultSlot) {
    resultSlot = newStorage(decl.type.result(), location, {}, namedResult);
    resultSlot.ir.getDefiningOp<lit::VarOp>().setInitializer(decl.is(FunctionDecl::Initializer));
  }
  if (hasNamedResult)
    scope->names[namedResult] = resultSlot;
  markVariable(namedResult, resultSlot, location, kgen::DebugVariable::functionWide);
  if (written && observer())
    for (const auto &input :
         llvm::concat<const syntax::Input>(written->parameters, written->arguments))
      if (auto local = scope->names.find(input.name); local != scope->names.end())
        observer()->declared(&local->second, input.name);
  {
    ScopeGuard locals(*this);
    functionScope = scope;
    body(arguments);
    emitReturn({}, location, /*isImplicit=*/true);
  }
  builder.clearInsertionPoint();
  discardScratch();
  if (sema.options.marksVariables)
    kgen::boundVariables(functionOp);
  sema.finishFunction(&decl, functionOp, hadError());
}

/// Returns `value`; or, if there is none, what the named result holds.
void Checker::emitReturn(const Value &value, Location location, bool isImplicit) {
  Param type = function->type.result();
  bool hasResult = !type.isNone() && !type.isNever();
  bool isDirect = !functionOp.getFunctionType().getResults().empty();
  mlir::Value direct;
  if (value && hasResult) {
    if (isDirect)
      direct = toRegister(value);
    else
      initialize(resultSlot, value, /*isFresh=*/!hasNamedResult);
  }
  if (!value && !hasNamedResult && !type.isNone() && !unreachable && !hadError()) {
    if (!isImplicit)
      error(location) << "this function must return a value of type " << type;
    else if (type.isNever())
      error(location) << "this function is declared not to return, and can reach its end";
    else
      error(location) << "this function can reach its end without a 'return' of " << type;
  }
  runCleanups(0);
  if (!value && hasNamedResult && isDirect)
    direct = lit::LoadOp::create(builder, location, irType(type), resultSlot.ir);
  if (direct && direct.getType() != irType(type))
    direct = kgen::RebindOp::create(builder, location, irType(type), direct);
  lit::ReturnOp::create(builder, location, direct, isImplicit);
  terminate();
}

void Checker::emitReturnStatement(const Expr *expr, Location location) {
  if (!expr)
    return emitReturn({}, location);
  Param type = function->type.result();
  Value value;
  if (!function->type.has(Signature::ReturnsRef)) {
    value = emitExpr(expr, type);
    if (value && type.isNone() && !conversionCost(value, type, true))
      value = error(value.location) << "this function has no result, so it cannot return "
                                    << describe(value) << "; declare one with '->'";
    value = convert(value, type);
  } else {
    llvm::SaveAndRestore placeWanted(wantsPlace, true);
    Value target = emitExpr(expr);
    if (target && !target.is(Form::Place))
      error(locate(expr)) << "a 'ref' result needs a place with the origin " << type.operand(1)
                          << ", and this value is not one";
    else if (target && !weakens(target.type, type.operand(0), false))
      reportMismatch(target, type.operand(0));
    else if (target && !covers(type.operand(1), target.origin))
      error(locate(expr)) << "this reference has the origin " << target.origin
                          << ", and the result must have the origin " << type.operand(1);
    else if (target)
      value = registerValue(retype(target, type.operand(0)).ir, location);
  }
  emitReturn(value, location);
}

void Checker::emitBody(FunctionDecl &decl) {
  if (decl.syntax && !decl.syntax->docstring.empty())
    checkDocstring(decl);
  if (decl.syntax)
    return emitFunction(decl, decl.syntax->function, decl.syntax->decorators,
                        [&](ArrayRef<Value>) { emitStatements(decl.syntax->function->body); });
  static const syntax::Input self{{}, "self", syntax::Convention::Out};
  syntax::Function fieldwise;
  fieldwise.arguments = self;
  emitFunction(decl, &fieldwise, {}, [&](ArrayRef<Value> arguments) {
    for (auto [index, argument] : llvm::enumerate(arguments)) {
      Value owned = argument;
      owned.form = Form::Owned;
      // Whether a field of a generic type can move is known only for an instance.
      if (Param moves = params.conformsTo(owned.type, sema.knownTrait(Known::Movable));
          moves != params.boolean(false))
        facts.push_back(moves);
      initialize(fieldOf(resultSlot, index, decl.location), owned);
    }
  });
}

Param Checker::argumentReference(const FunctionDecl &decl, size_t index) {
  return sema.reference(decl.symbol.getValue() + ".v" + Twine(index) + "'",
                        decl.type.arguments()[index].operand(0));
}

/// Null if the body does more than compute one expression.
Param Checker::foldBody(FunctionDecl &decl) {
  enterFunction(decl);
  quiet = true;
  SmallVector<Param> arguments;
  for (auto [index, node] : llvm::enumerate(decl.type.arguments())) {
    Input input = Input::from(node);
    if (input.convention == Convention::Mut || input.convention == Convention::Ref)
      return {};
    arguments.push_back(argumentReference(decl, index));
    scope->names[input.name.getValue()] = constant(arguments.back(), decl.location);
  }
  Param type = decl.type.result();
  if (!decl.syntax)
    return params.aggregate(type, arguments);
  if (decl.type.raises() || decl.type.has(Signature::ReturnsRef))
    return {};
  StringRef self = resultName(decl.syntax->function);
  ArrayRef<kgen::Field> fields = self.empty() ? ArrayRef<kgen::Field>() : sema.fields(type);
  SmallVector<Param> parts(fields.size());
  for (const Stmt *statement : decl.syntax->function->body) {
    ArrayRef<const Expr *> exprs = statement->exprs;
    if (statement->kind == StmtKind::Return && exprs[0])
      return emitConstant(exprs[0], type).constant;
    if (statement->kind == StmtKind::Alias ||
        (statement->kind == StmtKind::Assert && statement->comptime))
      emitStatement(*statement);
    if (statement->kind == StmtKind::Pass || statement->comptime ||
        statement->kind == StmtKind::Alias) {
      if (!statement->blocks.empty())
        return {};
      continue;
    }
    if (statement->kind != StmtKind::Assign || exprs.size() != 3 || !exprs[1])
      return {};
    const Expr *target = exprs[2];
    if (!self.empty() && target->isName(self))
      return emitConstant(exprs[1], type).constant;
    const auto *field = llvm::find_if(fields, [&](const kgen::Field &each) {
      return target->kind == ExprKind::Attribute && (*target)[0]->isName(self) &&
             each.name == target->text;
    });
    if (field != fields.end())
      parts[field - fields.begin()] = emitConstant(exprs[1], field->type).constant;
    else if (target->kind == ExprKind::Binding && (*target)[0]->kind == ExprKind::Name)
      scope->names[(*target)[0]->text] =
          decay(emitConstant(exprs[1], exprs[0] ? emitType(exprs[0]) : Param()));
    else
      return {};
  }
  return self.empty() || llvm::is_contained(parts, Param()) ? Param()
                                                            : params.aggregate(type, parts);
}

Param Checker::entryPoint() {
  ArrayRef<Decl *> found = sema.members(module, "main");
  auto *main = found.empty() ? nullptr : dyn_cast<FunctionDecl>(found[0]);
  if (!main) {
    error(module->location) << "a program needs a 'def main():' to start at";
    return {};
  }
  if (found.size() > 1 || !main->type.arguments().empty() || !main->type.parameters().empty() ||
      !main->type.result().isNone() || main->type.has(Signature::CAbi)) {
    error(main->location) << "'main' takes no parameters or arguments, and returns nothing";
    return {};
  }
  Param entry =
      functionConstant(withParameters(valueOf(sema.knownDecls(Known::Start), {}, main->location),
                                      {valueOf(found, "main", main->location)}));
  if (!entry)
    error(main->location) << "'main' cannot raise " << main->type.error();
  return entry;
}

} // namespace fervor::sema
