#include "compiler/sema/Program.h"

#include "compiler/sema/Checker.h"
#include "compiler/sema/Package.h"

namespace fervor::sema {

Program::Program(MLIRContext *context, ProgramOptions options)
    : sema(std::make_unique<Sema>(context, std::move(options))) {}

Program::~Program() = default;

LogicalResult Program::checkFile(StringRef path) {
  ModuleDecl *module = sema->loadMainModule(path);
  if (succeeded(sema->loadLibrary(module->location)))
    sema->checkWhole(module);
  return success(sema->errorCount == 0);
}

LogicalResult Program::checkText(StringRef name, StringRef text, ArrayRef<GivenName> given) {
  ModuleDecl *module = sema->loadGeneratedModule(name, text);
  if (failed(sema->loadLibrary(module->location)))
    return failure();
  for (const GivenName &entry : given) {
    if (Decl *decl = sema->findSymbol(entry.symbol))
      module->members[entry.name].push_back(decl);
    else
      sema->error(module->location) << "cannot find " << entry.symbol;
  }
  sema->checkWhole(module);
  return success(sema->errorCount == 0);
}

FailureOr<std::vector<RegisteredKernel>> Program::loadKernels(StringRef path) {
  std::vector<RegisteredKernel> kernels;
  if (succeeded(sema->loadLibrary(mlir::UnknownLoc::get(sema->context))))
    if (ModuleDecl *module = sema->loadKernelModule(path))
      sema->collectKernels(module, kernels);
  if (sema->errorCount > 0)
    return failure();
  return kernels;
}

ArrayRef<std::string> Program::filesRead() const { return sema->filesRead; }

static void checkTree(Sema &sema, ModuleDecl *module) {
  sema.checkWhole(module);
  for (const std::string &name : sema.submoduleNames(module))
    if (ModuleDecl *submodule = sema.findSubmodule(module, name))
      checkTree(sema, submodule);
}

LogicalResult Program::precompile(StringRef directory, StringRef packageName,
                                  llvm::raw_ostream &out) {
  ModuleDecl *package = sema->loadSourcePackage(directory, packageName);
  if (!package || failed(sema->loadLibrary(package->location)))
    return failure();
  checkTree(*sema, package);
  for (auto [module, target] : sema->extended)
    if (module->symbol.getValue().split('.').first == packageName &&
        target->symbol.getValue().split("::").first.split('.').first != packageName)
      sema->error(module->location) << "precompiling an extension of " << target->name
                                    << ", a struct of another package, is not supported yet";
  return sema->errorCount == 0 ? writePackage(*sema, package, out) : failure();
}

bool Program::hasMain() const {
  return llvm::any_of(sema->mainModule->ordered,
                      [](Decl *decl) { return isa<FunctionDecl>(decl) && decl->name == "main"; });
}

SmallVector<StringAttr> Program::symbolsOf(StringRef name) const {
  SmallVector<StringAttr> symbols;
  for (Decl *decl : sema->mainModule->members.lookup(name))
    if (decl->symbol)
      symbols.push_back(decl->symbol);
  return symbols;
}

FailureOr<SmallVector<ExportedFunction>> Program::exports(bool withMain) {
  ModuleDecl *module = sema->mainModule;
  SmallVector<ExportedFunction> exported;
  llvm::StringMap<Decl *> taken;
  for (Decl *decl : module->ordered) {
    auto *function = dyn_cast<FunctionDecl>(decl);
    if (!function || !function->exportName || function->name == "main")
      continue;
    if (!taken.try_emplace(function->exportName, decl).second ||
        (withMain && function->exportName == "main"))
      sema->error(decl->location) << "the symbol " << function->exportName << " is exported twice";
    exported.push_back(
        {sema->params.make(ParamKind::Function, {}, {}, function->symbol), function->exportName});
  }
  if (withMain)
    exported.push_back({Checker(*sema, module, module).entryPoint(), sema->text("main")});
  if (sema->errorCount > 0)
    return failure();
  return exported;
}

kgen::Params &Program::params() { return sema->params; }
mlir::ModuleOp Program::litModule() { return *sema->litFunctions; }
mlir::ModuleOp Program::generatorModule() { return *sema->generators; }

} // namespace fervor::sema
