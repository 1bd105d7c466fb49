#include "compiler/codegen/Pipeline.h"

#include "compiler/codegen/HoistChecks.h"
#include "compiler/codegen/Kernels.h"
#include "compiler/codegen/LargeFunctions.h"
#include "support/Timing.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Passes/StandardInstrumentations.h"
#include "llvm/Target/TargetMachine.h"

namespace fervor::codegen {

constexpr StringRef scheduledPipeline =
    "cgscc(inline,function(sroa,early-cse,simplifycfg)),globaldce,"
    "function(instcombine<no-verify-fixpoint>,loop-mssa(loop-rotate,licm),simplifycfg,adce)";

constexpr StringRef gpuPipeline = "function(infer-address-spaces,early-cse,adce)";

/// SPIR-V has few lengths of vector, and the back end few operations on them. Short vectors of
/// words are safe, and a driver that does not vectorise across threads runs them much faster.
static bool needsScalars(const llvm::Instruction &instruction) {
  using namespace llvm;
  auto isVector = [](const Value *value) { return value->getType()->isVectorTy(); };
  auto isSafe = [](const Value *value) {
    auto *type = dyn_cast<FixedVectorType>(value->getType());
    return !type || ((type->getNumElements() == 2 || type->getNumElements() == 4) &&
                     is_contained({32U, 64U}, type->getScalarSizeInBits()));
  };
  if (!isVector(&instruction) && none_of(instruction.operand_values(), isVector))
    return false;
  if (isa<BitCastInst>(instruction))
    return !isSafe(&instruction) || instruction.getType()->getScalarSizeInBits() !=
                                        instruction.getOperand(0)->getType()->getScalarSizeInBits();
  const auto *call = dyn_cast<IntrinsicInst>(&instruction);
  bool isKnown = call ? call->getIntrinsicID() == Intrinsic::fma
                      : isa<LoadInst, StoreInst, PHINode, BinaryOperator, InsertElementInst,
                            ExtractElementInst, ShuffleVectorInst>(instruction);
  return !isKnown || !isSafe(&instruction) || !all_of(instruction.operand_values(), isSafe);
}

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

} // namespace

void sanitizeAddresses(llvm::Module &module, llvm::TargetMachine &machine) {
  TimeScope time("LLVM optimisation");
  llvm::PassBuilder builder(&machine);
  Analyses analyses(builder);
  llvm::ModulePassManager passes;
  llvm::cantFail(builder.parsePassPipeline(passes, "asan"));
  passes.run(module, analyses.modules);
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
  llvm::ModuleAnalysisManager &modules = analyses.modules;
  auto runPipeline = [&](StringRef text) {
    llvm::ModulePassManager passes;
    llvm::cantFail(builder.parsePassPipeline(passes, text));
    passes.run(module, modules);
    return llvm::Error::success();
  };
  if (options.isScheduled)
    return runPipeline(scheduledPipeline);
  const std::array levels{llvm::OptimizationLevel::O1, llvm::OptimizationLevel::O2,
                          llvm::OptimizationLevel::O3};
  builder.buildPerModuleDefaultPipeline(levels[level - 1]).run(module, modules);
  if (!triple.isGPU())
    return llvm::Error::success();
  finishKernelEntries(module);
  if (triple.isSPIRV())
    if (llvm::Error error = legalizeForSpirv(module))
      return error;
  modules.invalidate(module, llvm::PreservedAnalyses::none());
  if (triple.isSPIRV()) {
    llvm::FunctionPassManager scalarize;
    llvm::cantFail(builder.parsePassPipeline(scalarize, "scalarizer<load-store>"));
    for (llvm::Function &function : module)
      if (llvm::any_of(llvm::instructions(function), needsScalars))
        scalarize.run(function, analyses.functions);
  }
  llvm::cantFail(runPipeline(gpuPipeline));
  if (triple.isSPIRV())
    pinLoadsBeforeBarriers(module);
  return llvm::Error::success();
}

} // namespace fervor::codegen
