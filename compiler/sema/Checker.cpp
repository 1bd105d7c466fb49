// The checker's scopes, diagnostics and structured control flow.
#include "compiler/sema/Checker.h"

#include "compiler/dialects/kgen/DebugInfo.h"
#include "llvm/Support/SaveAndRestore.h"

namespace fervor::sema {

Checker::Checker(Sema &sema, ModuleDecl *module, ScopeDecl *container)
    : sema(sema), params(sema.params), module(module), container(container), builder(sema.context),
      rootScope{nullptr, this, {}}, scope(&rootScope),
      parametersInScope(ArrayRef<Param>(container->parameters)) {
  if (auto *structure = dyn_cast<StructDecl>(container))
    for (Param constraint : structure->constraints)
      facts.push_back(constraint.operand(0));
  constantMode = true;
  enterScratch();
}

Checker::~Checker() { discardScratch(); }

Report Checker::error(Location location) {
  failedCheck = true;
  return quiet ? Report() : sema.error(location);
}

Report Checker::warning(Location location) {
  return quiet || unevaluated ? Report() : sema.warning(location);
}

void Checker::warnIfDeprecated(Decl *decl, StringRef spelling, Location location) {
  if (!decl->deprecation || quiet || module->isStandard() || (function && function->deprecation))
    return;
  std::string message = ("'" + spelling + "' is deprecated: " + decl->deprecation.getValue()).str();
  if (!decl->module->isStandard()) {
    warning(location) << message;
    return;
  }
  // The library's older names are older spellings: once per file, and with a fix-it for a rename.
  StringRef replacement = decl->deprecation.getValue();
  bool isRename = replacement.consume_front("use '") && replacement.consume_back("'") &&
                  llvm::all_of(replacement, [](char c) { return llvm::isAlnum(c) || c == '_'; });
  module->legacy.report(location, spelling, message, isRename ? spelling.size() : 0,
                        isRename ? replacement : StringRef());
}

void Checker::define(StringRef name, const Value &value, Location location) {
  if (name.empty() || name == "_")
    return;
  auto [entry, isNew] = scope->names.try_emplace(name, value);
  if (!isNew && !scope->wildcardImports.erase(name)) {
    Report report = error(location);
    report << "'" << name << "' is already defined in this scope";
    if (entry->second.location)
      report.note(entry->second.location) << "the earlier one is here";
  }
  entry->second = value;
  entry->second.location = location;
  entry->second.evaluatedAfter = nullptr;
  failedCheck |= !value;
  if (observer())
    observer()->declared(&entry->second, name);
  markVariable(name, value, location);
}

void Checker::markVariable(StringRef name, const Value &value, Location location, int64_t role) {
  if (sema.options.marksVariables && value.isRunTime() && value.ir && !constantMode &&
      !unreachable && !name.empty())
    kgen::DebugVariable{sema.text(name), role, value.inMemory()}.mark(builder, location, value.ir);
}

Value &Checker::bindLocal(Scope &holder, StringRef name, const Value &value) {
  Value &local = holder.names[name] = value;
  if (observer())
    observer()->declared(&local, name);
  return local;
}

void Checker::defineParameters(ArrayRef<Param> inputs) {
  for (Param node : inputs) {
    Input input = Input::from(node);
    scope->names[input.name.getValue()] = constant(input.reference, container->location);
    parametersInScope.push_back(node);
  }
}

void Checker::enterScratch() {
  builder.setInsertionPointToEnd(scratch.emplace_back(std::make_unique<mlir::Block>()).get());
  unreachable = true;
}

void Checker::discardScratch() {
  for (const auto &block : scratch)
    block->dropAllReferences();
  for (const auto &block : scratch)
    block->walk([](mlir::Operation *op) { op->dropAllUses(); });
  scratch.clear();
}

/// What follows a terminator is still checked, and then dropped.
void Checker::terminate() { enterScratch(); }

bool Checker::emitRegion(mlir::Region &region, function_ref<void()> body) {
  mlir::OpBuilder::InsertionGuard insertion(builder);
  llvm::SaveAndRestore reachability(unreachable);
  ScopeGuard guard(*this);
  mlir::Block *block = &region.emplaceBlock();
  builder.setInsertionPointToEnd(block);
  body();
  if (builder.getInsertionBlock() != block)
    return false;
  hlcf::YieldOp::create(builder, region.getLoc(), mlir::ValueRange());
  return true;
}

void Checker::emitBlock(Location location, function_ref<void(int64_t)> body) {
  int64_t label = ++labelCount;
  auto op = hlcf::BlockOp::create(builder, location, mlir::TypeRange(), label);
  if (!emitRegion(op.getBody(), [&] { body(label); }) && !usedLabels.contains(label))
    emitUnreachable(location);
}

void Checker::emitIf(const Value &condition, bool atCompileTime, function_ref<void()> thenBody,
                     function_ref<void()> elseBody) {
  // After a fault the arms are still checked, under a condition that says nothing.
  Location location = condition ? Location(condition.location) : container->location;
  Value test = condition ? condition : constant(sema.reference("'", params.boolType), location);
  failedCheck |= !condition;
  mlir::Operation *op = nullptr;
  if (atCompileTime)
    op = kgen::ParamIfOp::create(builder, location, mlir::TypeRange(), test.constant);
  else
    op = hlcf::IfOp::create(builder, location, mlir::TypeRange(), toRegister(test));
  auto emitArm = [&](unsigned index, function_ref<void()> body) {
    return emitRegion(op->getRegion(index), [&] {
      if (atCompileTime)
        facts.push_back(index == 0 ? test.constant : params.logicalNot(test.constant));
      if (body)
        body();
    });
  };
  bool thenContinues = emitArm(0, thenBody);
  if (!emitArm(1, elseBody) && !thenContinues)
    emitUnreachable(location);
}

void Checker::emitBreak(Location location, int64_t label) {
  if (!unreachable)
    usedLabels.insert(label);
  hlcf::BreakOp::create(builder, location, label, mlir::ValueRange());
  terminate();
}

void Checker::emitUnreachable(Location location) {
  hlcf::UnreachableOp::create(builder, location);
  terminate();
}

void Checker::require(Param condition, Location location, std::string message) {
  if (obligations)
    obligations->push_back({condition, location, std::move(message)});
  else if (!proves(condition))
    error(location) << message;
}

void Checker::checkObligations() {
  std::vector<Obligation> waiting = std::move(*obligations);
  obligations.reset();
  for (Obligation &obligation : waiting)
    require(obligation.condition, obligation.location, std::move(obligation.message));
}

} // namespace fervor::sema
