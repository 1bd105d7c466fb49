// Runs each later step of resolution once, on demand, and detects cycles.
#include "compiler/sema/Checker.h"
#include "compiler/sema/Package.h"
#include "support/CrashContext.h"
#include "support/Timing.h"
#include "llvm/Support/SaveAndRestore.h"

namespace fervor::sema {

Sema::Sema(MLIRContext *context, ProgramOptions options)
    : context(context), options(std::move(options)), params(context, *this),
      litFunctions(mlir::ModuleOp::create(mlir::UnknownLoc::get(context))),
      generators(mlir::ModuleOp::create(mlir::UnknownLoc::get(context))) {}

Sema::~Sema() = default;

Report Sema::error(Location location) {
  ++errorCount;
  return {mlir::emitError(location), *this};
}

Report Sema::warning(Location location) { return {mlir::emitWarning(location), *this}; }

Location Sema::locate(const ModuleDecl *module, syntax::Position position) const {
  return mlir::FileLineColLoc::get(module->file, position.line, position.column);
}

LogicalResult Sema::runStep(Decl *decl, Step &step, function_ref<void()> work) {
  if (step == Step::Running) {
    error(decl->location) << "the declaration of " << decl->name << " depends on itself";
    step = Step::Failed;
  } else if (step == Step::Pending && resolutionDepth >= maxResolutionDepth) {
    error(decl->location) << "more than " << maxResolutionDepth
                          << " declarations depend on one another in a chain";
    step = Step::Failed;
  } else if (step == Step::Pending) {
    CrashContext crashContext(decl->location);
    TimeScope time("parsing and checking");
    llvm::SaveAndRestore depth(resolutionDepth, resolutionDepth + 1);
    step = Step::Running;
    work();
    if (step == Step::Running)
      step = Step::Done;
  }
  return success(step == Step::Done);
}

LogicalResult Sema::resolveSignature(Decl *decl) {
  if (decl->signature == Step::Done)
    return success();
  return runStep(decl, decl->signature, [&] {
    if (auto *function = dyn_cast<FunctionDecl>(decl); function && function->stored) {
      if (failed(function->module->reader->readSignature(function)))
        decl->signature = Step::Failed;
      return;
    }
    if (failed(resolveSignature(decl->parent))) {
      decl->signature = Step::Failed;
      return;
    }
    Checker checker(*this, decl->module, decl->parent);
    llvm::TypeSwitch<Decl *>(decl).Case<AliasDecl, FunctionDecl, StructDecl, TraitDecl>(
        [&](auto *specific) { checker.declare(*specific); });
    if (checker.hadError())
      decl->signature = Step::Failed;
  });
}

LogicalResult Sema::resolveFields(StructDecl *decl) {
  if (failed(resolveSignature(decl)))
    return failure();
  return runStep(decl, decl->layout, [&] {
    Checker checker(*this, decl->module, decl);
    checker.declareFields(*decl);
    if (checker.hadError())
      decl->layout = Step::Failed;
  });
}

LogicalResult Sema::resolveConformances(StructDecl *decl) {
  // A condition may ask about the struct itself, and then sees the entries before its own.
  if (decl->listing == Step::Running)
    return success();
  if (failed(resolveSignature(decl)))
    return failure();
  return runStep(decl, decl->listing, [&] {
    Checker(*this, decl->module, decl).addConformances(*decl, decl->syntax->conformances);
  });
}

LogicalResult Sema::resolveBody(FunctionDecl *decl) {
  if (decl->body == Step::Running || failed(resolveSignature(decl)))
    return failure();
  return runStep(decl, decl->body, [&] {
    if (decl->is(FunctionDecl::Requirement) || decl->unavailability)
      return;
    if (decl->stored)
      decl->generator = decl->module->reader->readGenerator(decl);
    else
      Checker(*this, decl->module, decl->parent).emitBody(*decl);
  });
}

Param Sema::resolveFolded(FunctionDecl *decl) {
  if (decl->is(FunctionDecl::Builtin) && decl->folding == Step::Pending)
    (void)runStep(decl, decl->folding, [&] {
      decl->folded = Checker(*this, decl->module, decl->parent).foldBody(*decl);
    });
  return decl->folded;
}

void Sema::finishFunction(FunctionDecl *decl, lit::FnOp function, bool hadError) {
  if (hadError) {
    function->dropAllReferences();
    function->erase();
    return;
  }
  if (options.keepLit)
    litFunctions->push_back(function->clone());
  generators->push_back(function);
  decl->generator = options.lower(function, params);
  errorCount += !decl->generator;
}

kgen::GeneratorOp Sema::generator(StringAttr symbol) {
  auto *decl = dyn_cast_or_null<FunctionDecl>(findSymbol(symbol));
  if (!decl) {
    error(mlir::UnknownLoc::get(context))
        << "a package needs the function " << symbol
        << ", which cannot be found; precompile the package again, or add its dependency with -I";
    return nullptr;
  }
  (void)resolveBody(decl);
  return decl->generator;
}

/// Two overloads must differ in something that a call can tell apart.
void Sema::checkOverloads(ScopeDecl *scope) {
  for (auto &entry : scope->members) {
    if (entry.second.size() < 2)
      continue;
    DenseMap<Param, FunctionDecl *> seen;
    Decl *firstImported = nullptr;
    for (Decl *decl : entry.second) {
      if (auto *import = dyn_cast<ImportDecl>(decl); import && !import->targets.empty()) {
        if (firstImported && firstImported != import->targets.front())
          error(decl->location) << decl->name << " is already imported from another module";
        firstImported = import->targets.front();
      }
      auto *function = dyn_cast<FunctionDecl>(decl);
      if (!function || function->signature != Step::Done)
        continue;
      auto [earlier, isNew] = seen.try_emplace(overloadKey(*this, *function), function);
      if (!isNew)
        (error(function->location) << function->name << " is already defined with these arguments")
                .note(earlier->second->location)
            << "the earlier one is here";
    }
  }
}

void Sema::checkWhole(Decl *decl) {
  if (auto *import = dyn_cast<ImportDecl>(decl)) {
    for (Decl *target : resolveImport(import))
      if (auto *module = dyn_cast<ModuleDecl>(target))
        declareMembers(module);
    return;
  }
  if (failed(resolveSignature(decl)))
    return;
  if (auto *function = dyn_cast<FunctionDecl>(decl)) {
    if (!observer || observer->wantsBody(*function))
      (void)resolveBody(function);
    resolveFolded(function);
  }
  auto *scope = dyn_cast<ScopeDecl>(decl);
  if (!scope)
    return;
  declareMembers(scope);
  if (auto *structure = dyn_cast<StructDecl>(decl); structure && structure->syntax)
    checkConformances(structure);
  // Imports come first, since they bring in extensions. Checking a body may add members.
  for (Decl *member : std::vector<Decl *>(scope->ordered))
    if (isa<ImportDecl>(member))
      checkWhole(member);
  applyExtensions();
  for (Decl *member : std::vector<Decl *>(scope->ordered))
    checkWhole(member);
  checkOverloads(scope);
  for (size_t i = 0; i < extended.size(); ++i) {
    auto [module, target] = extended[i];
    if (module != decl)
      continue;
    checkConformances(target);
    for (Decl *member : std::vector<Decl *>(target->ordered))
      if (member->module == module)
        checkWhole(member);
  }
}

} // namespace fervor::sema
