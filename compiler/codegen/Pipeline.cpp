#include "compiler/codegen/Pipeline.h"

#include "compiler/codegen/HoistChecks.h"
#include "compiler/codegen/Kernels.h"
#include "compiler/codegen/LargeFunctions.h"
#include "compiler/codegen/Spirv.h"
#include "support/Timing.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Passes/StandardInstrumentations.h"
#include "llvm/Target/TargetMachine.h"

namespace fervor::codegen {

constexpr StringRef scheduledPipeline =
    "cgscc(inline,function(sroa,early-cse,simplifycfg)),globaldce,"
    "function(instcombine<no-verify-fixpoint>,loop-mssa(loop-rotate,licm),simplifycfg,adce)";

constexpr StringRef gpuPipeline = "function(infer-address-spaces,early-cse,adce)";

namespace {

struct Analyses {
  explicit Analyses(llvm::PassBuilder &builder) {
    builder.registerModuleAnalyses(modules);
    builder.registerCGSCCAnalyses(components);
    builder.registerFunctionAnalyses(functions);
    builder.registerLoopAnalyses(loops);
    builder.crossRegisterProxies(loops, functions, components, modules);
  }

  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager components;
  llvm::ModuleAnalysisManager modules;
};

void runPipeline(StringRef text, llvm::Module &module, llvm::PassBuilder &builder,
                 Analyses &analyses) {
  llvm::ModulePassManager passes;
  llvm::cantFail(builder.parsePassPipeline(passes, text));
  passes.run(module, analyses.modules);
}

llvm::Error finishForGpu(llvm::Module &module, llvm::PassBuilder &builder, Analyses &analyses) {
  bool isSpirv = module.getTargetTriple().isSPIRV();
  finishKernelEntries(module);
  if (isSpirv)
    if (llvm::Error error = legalizeForSpirv(module))
      return error;
  analyses.modules.invalidate(module, llvm::PreservedAnalyses::none());
  if (isSpirv)
    scalarizeForSpirv(module, analyses.functions);
  runPipeline(gpuPipeline, module, builder, analyses);
  if (isSpirv)
    pinLoadsBeforeBarriers(module);
  return llvm::Error::success();
}

} // namespace

void sanitizeAddresses(llvm::Module &module, llvm::TargetMachine &machine) {
  TimeScope time("LLVM optimisation");
  llvm::PassBuilder builder(&machine);
  Analyses analyses(builder);
  runPipeline("asan", module, builder, analyses);
}

llvm::Error optimize(llvm::Module &module, llvm::TargetMachine &machine, const Options &options) {
  TimeScope time("LLVM optimisation");
  const llvm::Triple &triple = machine.getTargetTriple();
  if (!triple.isGPU())
    limitLargeFunctions(module, options.maxOptimizedSize);
  std::optional<SpirvSettings> settings;
  if (triple.isSPIRV())
    settings.emplace();
  unsigned level = options.optimizationLevel;
  llvm::PipelineTuningOptions tuning;
  tuning.LoopVectorization = tuning.SLPVectorization = level >= 2 && !triple.isGPU();
  tuning.LoopUnrolling = tuning.LoopInterleaving = level >= 2;
  llvm::PassInstrumentationCallbacks callbacks;
  llvm::OptNoneInstrumentation skipUnoptimized(/*DebugLogging=*/false);
  skipUnoptimized.registerCallbacks(callbacks);
  llvm::PassBuilder builder(&machine, tuning, std::nullopt, &callbacks);
  if (level >= 2)
    builder.registerVectorizerStartEPCallback(
        [](llvm::FunctionPassManager &passes, llvm::OptimizationLevel) {
          passes.addPass(HoistChecksPass());
        });
  Analyses analyses(builder);
  if (options.isScheduled) {
    runPipeline(scheduledPipeline, module, builder, analyses);
    return llvm::Error::success();
  }
  const std::array levels{llvm::OptimizationLevel::O1, llvm::OptimizationLevel::O2,
                          llvm::OptimizationLevel::O3};
  builder.buildPerModuleDefaultPipeline(levels[level - 1]).run(module, analyses.modules);
  return triple.isGPU() ? finishForGpu(module, builder, analyses) : llvm::Error::success();
}

} // namespace fervor::codegen
