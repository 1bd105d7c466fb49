#include "compiler/codegen/BackEnd.h"

#include "compiler/codegen/HoistChecks.h"
#include "compiler/codegen/Kernels.h"
#include "compiler/codegen/LargeFunctions.h"
#include "compiler/codegen/Lower.h"
#include "compiler/codegen/NativeTarget.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "support/Timing.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Passes/StandardInstrumentations.h"
#include "llvm/Support/BuryPointer.h"
#include "llvm/Target/TargetMachine.h"

namespace fervor::codegen {

static std::unique_ptr<llvm::TargetMachine> createMachine(const llvm::Target &backEnd,
                                                          const Options &options) {
  llvm::TargetOptions targetOptions;
  targetOptions.FunctionSections = true;
  targetOptions.DataSections = true;
  targetOptions.UseInitArray = true;
  const Target &target = options.target;
  return std::unique_ptr<llvm::TargetMachine>(backEnd.createTargetMachine(
      llvm::Triple(target.triple), target.cpu, target.features, targetOptions, llvm::Reloc::PIC_,
      llvm::CodeModel::Small,
      *llvm::CodeGenOpt::getLevel(static_cast<int>(options.optimizationLevel))));
}

static std::unique_ptr<llvm::Module> translate(mlir::ModuleOp module, const Options &options,
                                               llvm::LLVMContext &context) {
  TimeScope time("lowering to LLVM");
  mlir::OwningOpRef<mlir::ModuleOp> lowered = lowerToLLVMDialect(module, options);
  if (!lowered || (options.verify && failed(mlir::verify(*lowered))))
    return nullptr;
  mlir::registerBuiltinDialectTranslation(*module.getContext());
  mlir::registerLLVMDialectTranslation(*module.getContext());
  return mlir::translateModuleToLLVMIR(lowered.release(), context, "fervor",
                                       /*disableVerification=*/true);
}

/// Programs can call any intrinsic, and the back end crashes on one whose immediate is not
/// constant.
static bool mayBeInvalid(const llvm::Module &module) {
  for (const llvm::Function &function : module) {
    if (!function.isIntrinsic())
      continue;
    for (const llvm::User *user : function.users())
      if (const auto *call = dyn_cast<llvm::CallBase>(user))
        for (unsigned index = 0; index < function.arg_size(); ++index)
          if (function.hasParamAttribute(index, llvm::Attribute::ImmArg) &&
              !isa<llvm::ConstantInt, llvm::ConstantFP>(call->getArgOperand(index)))
            return true;
  }
  return false;
}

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

static llvm::Error optimize(llvm::Module &module, llvm::TargetMachine &machine,
                            const Options &options) {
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
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager components;
  llvm::ModuleAnalysisManager modules;
  llvm::PassBuilder builder(&machine, tuning, std::nullopt, &callbacks);
  if (level >= 2)
    builder.registerVectorizerStartEPCallback(
        [](llvm::FunctionPassManager &passes, llvm::OptimizationLevel) {
          passes.addPass(HoistChecksPass());
        });
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(components);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);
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
        scalarize.run(function, functions);
  }
  llvm::cantFail(runPipeline(gpuPipeline));
  if (triple.isSPIRV())
    pinLoadsBeforeBarriers(module);
  return llvm::Error::success();
}

/// Translates the module for the target, and hands it to `finish`.
static LogicalResult
withTranslated(mlir::ModuleOp module, const Options &options,
               function_ref<LogicalResult(llvm::Module &, llvm::TargetMachine &)> finish) {
  Location nowhere = mlir::UnknownLoc::get(module.getContext());
  llvm::Expected<const llvm::Target *> backEnd = findBackEnd(options.target.triple);
  if (!backEnd)
    return mlir::emitError(nowhere, llvm::toString(backEnd.takeError()));

  auto context = std::make_unique<llvm::LLVMContext>();
  context->setDiscardValueNames(true);
  std::unique_ptr<llvm::Module> translated = translate(module, options, *context);
  if (!translated)
    return failure();

  TimeScope time("LLVM code generation");
  std::unique_ptr<llvm::TargetMachine> machine = createMachine(**backEnd, options);
  translated->setTargetTriple(machine->getTargetTriple());
  translated->setDataLayout(machine->createDataLayout());
  translated->setPICLevel(llvm::PICLevel::BigPIC);
  if (!options.kernelWords.empty())
    addKernelEntries(*translated, options);
  for (llvm::Function &function : *translated) {
    if (function.isDeclaration())
      continue;
    function.addFnAttr("target-cpu", options.target.cpu);
    function.addFnAttr("prefer-vector-width", std::to_string(options.target.simdBitWidth));
  }
  std::string problems;
  llvm::raw_string_ostream problemStream(problems);
  if ((options.verify || mayBeInvalid(*translated)) &&
      llvm::verifyModule(*translated, &problemStream))
    return mlir::emitError(nowhere, "LLVM refuses the program: " + StringRef(problems).trim());

  LogicalResult result = finish(*translated, *machine);
  llvm::BuryPointer(std::move(translated));
  llvm::BuryPointer(std::move(context));
  return result;
}

LogicalResult generateCode(mlir::ModuleOp module, const Options &options, CodeKind kind,
                           SmallVectorImpl<char> &code) {
  auto emit = [&](llvm::Module &translated, llvm::TargetMachine &machine) -> LogicalResult {
    if (options.optimizationLevel > 0)
      if (llvm::Error error = optimize(translated, machine, options))
        return mlir::emitError(mlir::UnknownLoc::get(module.getContext()),
                               llvm::toString(std::move(error)));
    llvm::raw_svector_ostream out(code);
    if (kind == CodeKind::LLVM) {
      translated.print(out, nullptr);
      return success();
    }
    std::optional<SpirvSettings> settings;
    if (machine.getTargetTriple().isSPIRV())
      settings.emplace();
    llvm::legacy::PassManager passes;
    passes.add(new llvm::TargetLibraryInfoWrapperPass(machine.getTargetTriple()));
    if (machine.addPassesToEmitFile(passes, out, nullptr,
                                    kind == CodeKind::Object ? llvm::CodeGenFileType::ObjectFile
                                                             : llvm::CodeGenFileType::AssemblyFile,
                                    /*DisableVerify=*/!options.verify))
      return mlir::emitError(mlir::UnknownLoc::get(module.getContext()),
                             "the target cannot write this kind of file");
    passes.run(translated);
    return success();
  };
  return withTranslated(module, options, emit);
}

LogicalResult inspectFlattened(mlir::ModuleOp module, const Options &options,
                               function_ref<void(llvm::Module &)> inspect) {
  auto flatten = [&](llvm::Module &translated, llvm::TargetMachine &machine) {
    for (llvm::Function &function : translated)
      if (!function.isDeclaration() && !function.hasFnAttribute(llvm::Attribute::NoInline) &&
          !function.hasFnAttribute(llvm::Attribute::Cold))
        function.addFnAttr(llvm::Attribute::AlwaysInline);
    llvm::cantFail(optimize(translated, machine, options));
    inspect(translated);
    return success();
  };
  return withTranslated(module, options, flatten);
}

} // namespace fervor::codegen
