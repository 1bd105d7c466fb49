#include "graph/mojo/MojoCompiler.h"

#include "compiler/codegen/BackEnd.h"
#include "compiler/dialects/Dialects.h"
#include "compiler/driver/Stages.h"
#include "compiler/opt/Simplify.h"
#include "graph/dialects/mo/KernelStructure.h"
#include "support/Timing.h"

namespace fervor::graph {

llvm::Error Toolchain::aimAt(StringRef device) {
  StringRef api = device.split(':').first;
  isForDevice = api != "cpu";
  std::string name =
      isForDevice && !architecture.empty() ? architecture : device::portableArchitecture(api).str();
  if (name.empty())
    return llvm::createStringError(
        "a graph on '" + device +
        "' needs its architecture, as in '--target-accelerator gfx942'; from Python, put that in "
        "FERVOR_COMPILE_FLAGS");
  auto chosen = device::chooseAccelerators(name, target);
  if (!chosen)
    return chosen.takeError();
  accelerator = chosen->front();
  if (isForDevice)
    identity += " for " + accelerator.architecture;
  return llvm::Error::success();
}

static MLIRContext *withDialects(MLIRContext &context) {
  context.printOpOnDiagnostic(false);
  loadDialects(context);
  return &context;
}

MojoCompiler::MojoCompiler(const Toolchain &toolchain)
    : toolchain(toolchain), diagnostics(&context, logStream, {.disableWarnings = true}),
      program(withDialects(context),
              driver::frontEndOptions({toolchain.libraryDirectory}, toolchain.verify)) {
  logStream.enable_colors(false);
}

void MojoCompiler::flushDiagnostics() { llvm::errs() << std::exchange(log, {}); }

const std::vector<sema::RegisteredKernel> *MojoCompiler::kernelsIn(StringRef path) {
  if (auto known = kernels.find(path); known != kernels.end())
    return &known->second;
  TimeScope time("parsing and checking");
  auto found = program.loadKernels(path);
  return succeeded(found) && !diagnostics.hadError() ? &(kernels[path] = *found) : nullptr;
}

elaborate::Options MojoCompiler::elaboration() const {
  elaborate::Options options{.target = toolchain.target, .defines = {{"FERVOR_KERNEL", "1"}}};
  if (toolchain.isForDevice)
    options.defines["FERVOR_GRAPH_DEVICE"] = "1";
  return options;
}

mlir::ModuleOp MojoCompiler::elaborate(const Glue &glue, const elaborate::Options &elaboration) {
  TimeScope checking("parsing and checking");
  std::vector<sema::GivenName> given;
  for (auto [number, attribute] : llvm::enumerate(glue.structs)) {
    auto [path, symbol] = mo::KernelStructure::locate(attribute);
    if (!path.empty() && !kernelsIn(path))
      return {};
    given.push_back({"Kernel" + std::to_string(number), StringAttr::get(&context, symbol)});
  }
  if (failed(program.checkText("<generated kernel>", glue.text, given)) || diagnostics.hadError())
    return {};
  mlir::ModuleOp module = driver::elaborateExports(program, /*withMain=*/false, elaboration);
  return diagnostics.hadError() ? nullptr : module;
}

LogicalResult MojoCompiler::simplify(mlir::ModuleOp module, unsigned level) {
  if (!module)
    return failure();
  TimeScope time("simplifying functions");
  opt::simplifyModule(module, level);
  return driver::verifyIf(toolchain.verify, module);
}

LogicalResult MojoCompiler::compile(const Glue &glue, bool isHandWritten,
                                    SmallVectorImpl<char> &object) {
  codegen::Options options{.target = toolchain.target,
                           .optimizationLevel = isHandWritten ? 3U : 1U,
                           .contractFloats = isHandWritten,
                           .verify = toolchain.verify,
                           .isScheduled = !isHandWritten};
  device::DeviceCode deviceCode({toolchain.accelerator});
  elaborate::Options host = elaboration();
  deviceCode.watch(host);
  mlir::ModuleOp module = elaborate(glue, host);
  if (module && device::DeviceCode::isUsedBy(module)) {
    TimeScope time("compiling for the device");
    codegen::LinkOptions link{.builtinsPath = toolchain.libraryDirectory + "/libbuiltins.a"};
    if (failed(deviceCode.embedIn(module, {program.params(), host, options, link})))
      return failure();
  }
  if (failed(simplify(module, options.optimizationLevel)))
    return failure();
  return codegen::generateCode(module, options, codegen::CodeKind::Object, object);
}

LogicalResult MojoCompiler::inspect(const Glue &glue, function_ref<void(llvm::Module &)> analysis) {
  codegen::Options options{
      .target = toolchain.target, .optimizationLevel = 2, .verify = toolchain.verify};
  device::DeviceCode unused({toolchain.accelerator});
  elaborate::Options host = elaboration();
  unused.watch(host);
  mlir::ModuleOp module = elaborate(glue, host);
  if (failed(simplify(module, options.optimizationLevel)))
    return failure();
  return codegen::inspectFlattened(module, options, analysis);
}

FailureOr<bool> MojoCompiler::fitsDevice(const Glue &probe) {
  mlir::ModuleOp module = elaborate(probe, device::forDevice(elaboration(), toolchain.accelerator));
  if (failed(simplify(module, 3)))
    return failure();
  return !device::hasHostCode(module, toolchain.accelerator, "fervor_probe_");
}

} // namespace fervor::graph
