#include "compiler/driver/Compilation.h"

#include "compiler/codegen/BackEnd.h"
#include "compiler/codegen/NativeTarget.h"
#include "compiler/dialects/Dialects.h"
#include "compiler/dialects/pop/POP.h"
#include "compiler/driver/Process.h"
#include "compiler/driver/Stages.h"
#include "compiler/opt/Simplify.h"
#include "mlir/Parser/Parser.h"
#include "support/Digest.h"
#include "support/Timing.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace fervor::driver {

Compilation::Transcript::Transcript() : raw_ostream(/*unbuffered=*/true) {
  enable_colors(llvm::errs().colors_enabled());
}

void Compilation::Transcript::write_impl(const char *bytes, size_t size) {
  text.append(bytes, size);
  llvm::errs().write(bytes, size);
}

Compilation::Compilation(Invocation invocation, const char *executableName)
    : invocation(std::move(invocation)), libraryDirectory(findLibraryDirectory(executableName)),
      diagnostics(&context, transcript, this->invocation.diagnostics) {
  context.printOpOnDiagnostic(this->invocation.codegen.verify);
  if (this->invocation.usesCache)
    identity = compilerIdentity(executableName);
}

LogicalResult Compilation::report(llvm::Error error) {
  if (!error)
    return success();
  return mlir::emitError(mlir::UnknownLoc::get(&context), llvm::toString(std::move(error)));
}

LogicalResult Compilation::verifyIfAsked(mlir::Operation *op) const {
  return verifyIf(invocation.codegen.verify, op);
}

LogicalResult Compilation::write(StringRef content) {
  if (diagnostics.hadError())
    return failure();
  TimeScope time("output");
  if (llvm::Error error = writeFile(invocation.output, content))
    return report(llvm::createStringError("cannot write " + llvm::toString(std::move(error))));
  return success();
}

LogicalResult Compilation::write(mlir::ModuleOp module) {
  TimeScope time("output");
  std::string text;
  llvm::raw_string_ostream out(text);
  module.print(out, mlir::OpPrintingFlags().assumeVerified());
  return write(text);
}

void Compilation::startFrontEnd() {
  sema::ProgramOptions options = frontEndOptions(invocation.searchPaths, invocation.codegen.verify);
  options.searchPaths.push_back(libraryDirectory);
  options.keepLit = invocation.product == Product::Lit;
  options.marksVariables = invocation.debugLevel == elaborate::DebugLevel::Full &&
                           invocation.command != Command::Precompile;
  options.syntaxLimits = invocation.syntaxLimits;
  options.beforeStatement = hooks.beforeStatement;
  program.emplace(&context, std::move(options));
}

std::string Compilation::keyOfRecord(ArrayRef<device::Accelerator> accelerators) const {
  llvm::SmallString<256> text;
  (void)llvm::sys::fs::current_path(text);
  const Target &target = invocation.codegen.target;
  text.append(
      {"\n", identity, target.cpu, target.features, transcript.colors_enabled() ? "1" : "0"});
  for (const device::Accelerator &accelerator : accelerators)
    text.append({accelerator.architecture, "\n"});
  text.append(invocation.spelling);
  return digestOf(text);
}

LogicalResult Compilation::perform() {
  llvm::Expected<Target> target = codegen::targetFor(invocation.targetTriple, invocation.targetCpu);
  if (!target)
    return report(target.takeError());
  invocation.elaboration.target = invocation.codegen.target = *target;

  auto accelerators = device::chooseAccelerators(invocation.accelerators, *target);
  if (!accelerators)
    return report(accelerators.takeError());

  bool isText = llvm::sys::path::extension(invocation.input) == ".mlir";
  if (invocation.command != Command::Precompile && isLinked() && !isText) {
    prebuilt = Prebuilt::open(libraryDirectory, *target);
    if (!identity.empty()) {
      recordKey = keyOfRecord(*accelerators);
      if (std::optional<BuildRecord> record = BuildRecord::recall(recordKey)) {
        llvm::errs() << record->warnings;
        return linkOrLoad(*record);
      }
    }
  }

  loadDialects(context);
  deviceCode.emplace(std::move(*accelerators)).watch(invocation.elaboration);
  if (invocation.command == Command::Precompile)
    return precompile();
  return isText ? compileElaboratedText() : compileSource();
}

LogicalResult Compilation::precompile() {
  TimeScope time("parsing and checking");
  startFrontEnd();
  std::string package;
  llvm::raw_string_ostream out(package);
  if (failed(program->precompile(invocation.input, llvm::sys::path::stem(invocation.output), out)))
    return failure();
  return write(package);
}

/// It stands for the installed `std`, as that is compiled by default.
bool Compilation::canUsePrebuilt() const {
  return prebuilt && !invocation.isDebugged() && files.hasRead(libraryDirectory + "/std.mojoc") &&
         !invocation.elaboration.defines.contains("ASSERT") && invocation.codegen.contractFloats;
}

LogicalResult Compilation::compileSource() {
  TimeScope checking("parsing and checking");
  startFrontEnd();
  if (failed(program->checkFile(invocation.input)) || diagnostics.hadError())
    return failure();
  if (hooks.afterChecking && failed(hooks.afterChecking(*program)))
    return failure();
  if (invocation.product == Product::Lit)
    return write(program->litModule());
  if (invocation.product == Product::Generators)
    return write(program->generatorModule());

  bool withMain = invocation.product == Product::Executable ||
                  (invocation.product != Product::SharedLibrary && program->hasMain());
  elaborate::Options forHost = invocation.elaboration;
  forHost.debugLevel = invocation.debugLevel;
  forHost.librarySource = libraryDirectory + "/source";
  if (canUsePrebuilt())
    forHost.prebuilt = &prebuilt->functions;
  mlir::ModuleOp module = elaborateExports(*program, withMain, forHost);
  if (!module || diagnostics.hadError() || failed(verifyIfAsked(module)))
    return failure();
  if (hooks.afterElaborating && failed(hooks.afterElaborating(module)))
    return failure();

  if (failed(checkLinkable(module)))
    return failure();
  device::DeviceCode::Settings settings{program->params(), invocation.elaboration,
                                        invocation.codegen, linkOptions()};
  if (invocation.product == Product::DeviceAssembly) {
    FailureOr<std::string> text = deviceCode->assembly(settings);
    return succeeded(text) ? write(*text) : failure();
  }
  if (device::DeviceCode::isUsedBy(module) && failed(deviceCode->embedIn(module, settings)))
    return failure();
  return compileElaborated(module);
}

LogicalResult Compilation::compileElaboratedText() {
  if (invocation.product < Product::Elaborated || invocation.product == Product::DeviceAssembly)
    return report(llvm::createStringError("'" + invocation.input + "' is already elaborated"));
  TimeScope time("parsing and checking");
  mlir::ModuleOp module =
      mlir::parseSourceFile<mlir::ModuleOp>(invocation.input, &context).release();
  return module ? compileElaborated(module) : failure();
}

/// A breakpoint on `main` is meant for the Mojo function, and not for the C one that calls it.
static bool hidesMain(const Invocation &invocation) {
  return invocation.product == Product::Executable &&
         invocation.debugLevel == elaborate::DebugLevel::Full &&
         invocation.command == Command::Build;
}

LogicalResult Compilation::compileElaborated(mlir::ModuleOp module) {
  BuildRecord record{.usesDevices = device::DeviceCode::isUsedBy(module)};
  TimeScope time("simplifying functions");
  opt::simplifyModule(module, invocation.codegen.optimizationLevel);
  if (failed(verifyIfAsked(module)))
    return failure();
  if (invocation.product == Product::Elaborated)
    return write(module);
  invocation.codegen.hasUnwindTables = invocation.product >= Product::Prebuilt;
  invocation.codegen.sanitizesAddresses = invocation.sanitizesAddresses;
  invocation.codegen.recyclesMemory =
      invocation.product >= Product::Prebuilt && invocation.codegen.optimizationLevel > 0 &&
      !invocation.sanitizesAddresses && !module.lookupSymbol("malloc") &&
      !module.lookupSymbol("calloc") && !module.lookupSymbol("free");
  if (invocation.product == Product::Prebuilt) {
    FailureOr<std::string> file = Prebuilt::make(module, invocation.codegen);
    return succeeded(file) ? write(*file) : failure();
  }
  if (auto entry = hidesMain(invocation) ? module.lookupSymbol<kgen::FuncOp>("main") : nullptr)
    entry.setSymName("__wrap_main");
  if (isLinked()) {
    auto objects = makeObjects(module, invocation.codegen, {identity, invocation.threads});
    if (failed(objects))
      return failure();
    record.objects = std::move(*objects);
    record.warnings = transcript.text;
    record.usesPrebuilt = prebuilt && prebuilt->isUsedBy(module);
    if (!recordKey.empty())
      record.store(recordKey, files.text());
    return linkOrLoad(record);
  }

  using codegen::CodeKind;
  CodeKind kind = invocation.product == Product::LLVM       ? CodeKind::LLVM
                  : invocation.product == Product::Assembly ? CodeKind::Assembly
                                                            : CodeKind::Object;
  llvm::SmallString<0> code;
  if (failed(codegen::generateCode(module, invocation.codegen, kind, code)))
    return failure();
  return write(code.str());
}

LogicalResult Compilation::checkLinkable(mlir::ModuleOp module) {
  bool isCross = !invocation.targetTriple.empty();
  if ((invocation.isStatic || isCross) && invocation.product != Product::DeviceAssembly &&
      device::DeviceCode::isUsedBy(module))
    return report(
        llvm::createStringError(Twine("a program that uses devices needs this machine's "
                                      "libfervor_runtime.so, so it cannot be built with ") +
                                (isCross ? "'--target-triple'" : "'--static'")));
  auto opensLibrary = [](pop::ExternalCallOp call) {
    return cast<StringAttr>(call.getName()) == "dlopen" ? mlir::WalkResult::interrupt()
                                                        : mlir::WalkResult::advance();
  };
  if (invocation.isStatic && module.walk(opensLibrary).wasInterrupted())
    return report(llvm::createStringError("a program that uses Python, or opens a shared library "
                                          "as it runs, cannot be built with '--static'"));
  return success();
}

codegen::LinkOptions Compilation::linkOptions() const {
  return {
      .triple = invocation.codegen.target.triple,
      .builtinsPath = libraryDirectory + "/libbuiltins.a",
      .isSharedLibrary = invocation.product == Product::SharedLibrary,
      .keepsSymbols = invocation.isDebugged(),
      .linkerArguments = invocation.linkerArguments,
      .sysroot = invocation.sysroot,
      .isStatic = invocation.isStatic,
      .sanitizesAddresses = invocation.sanitizesAddresses,
      .reportsCrashes = invocation.isDebugged(),
      .writesPerfMap = invocation.writesPerfMap,
  };
}

LogicalResult Compilation::linkOrLoad(const BuildRecord &record) {
  TimeScope time("linking");
  codegen::LinkOptions options = linkOptions();
  if (hidesMain(invocation))
    options.linkerArguments.emplace_back("--wrap=main");
  if (record.usesDevices)
    llvm::append_range(options.linkerArguments, device::runtimeLinkerArguments(libraryDirectory));
  if (record.usesDevices && invocation.writesPerfMap)
    llvm::errs() << "fervor: warning: '--perf-map' cannot name the functions of a program that "
                    "uses devices; profile the output of 'build -g'\n";
  SmallVector<StringRef> objects;
  for (const Object &object : record.objects)
    objects.push_back(object.code);
  if (record.usesPrebuilt && prebuilt)
    objects.push_back(prebuilt->object);
  if (invocation.command == Command::Build)
    return report(codegen::link(objects, invocation.output, options));
  return report(codegen::loadProgram(objects, options).moveInto(main));
}

} // namespace fervor::driver
