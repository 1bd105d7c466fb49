#include "compiler/codegen/BackEnd.h"

#include "compiler/codegen/Kernels.h"
#include "compiler/codegen/Lower.h"
#include "compiler/codegen/NativeTarget.h"
#include "compiler/codegen/Pipeline.h"
#include "compiler/codegen/Spirv.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "support/Timing.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/MC/TargetRegistry.h"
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

/// This comes after optimisation, which knows the C library's functions by their names.
static void recycleMemory(llvm::Module &module) {
  for (StringRef name : {"malloc", "calloc", "aligned_alloc", "free"})
    if (llvm::Function *function = module.getFunction(name))
      function->setName("fervor_" + name);
}

static bool holdsMask(llvm::Type *type) {
  return type->isVectorTy() ? type->isIntOrIntVectorTy(1)
                            : llvm::any_of(type->subtypes(), holdsMask);
}

/// With AVX-512, the selector for unoptimised code fails on a call that returns a vector of `i1`.
/// It leaves any `nocf_check` call to the full selector, and that attribute does nothing else here.
static void withholdMasksFromFastISel(llvm::Function &function) {
  for (llvm::Instruction &instruction : llvm::instructions(function))
    if (auto *call = dyn_cast<llvm::CallInst>(&instruction); call && holdsMask(call->getType()))
      call->addFnAttr(llvm::Attribute::NoCfCheck);
}

struct BackEnd::Translated {
  llvm::LLVMContext context;
  mlir::OwningOpRef<mlir::ModuleOp> lowered;
  std::unique_ptr<llvm::Module> module;
};

void prepareForBackEnds(MLIRContext &context) {
  context.loadDialect<mlir::LLVM::LLVMDialect>();
  mlir::registerBuiltinDialectTranslation(context);
  mlir::registerLLVMDialectTranslation(context);
}

BackEnd::BackEnd(const Options &options) : options(options) {}

BackEnd::~BackEnd() {
  // Freeing the last unit would only take time.
  llvm::BuryPointer(std::move(translated));
}

LogicalResult BackEnd::translate(const Unit &unit) {
  Location nowhere = mlir::UnknownLoc::get(unit.module->getContext());
  if (!machine) {
    llvm::Expected<const llvm::Target *> target = findBackEnd(options.target.triple);
    if (!target)
      return mlir::emitError(nowhere, llvm::toString(target.takeError()));
    machine = createMachine(**target, options);
  }

  TimeScope time("lowering to LLVM");
  translated.reset();
  translated = std::make_unique<Translated>();
  auto &[context, lowered, module] = *translated;
  context.setDiscardValueNames(true);
  lowered = lowerToLLVMDialect(unit, options);
  if (!lowered || (options.verify && failed(mlir::verify(*lowered))) ||
      !(module = mlir::translateModuleToLLVMIR(*lowered, context, "fervor",
                                               /*disableVerification=*/true)))
    return failure();

  module->setTargetTriple(machine->getTargetTriple());
  module->setDataLayout(machine->createDataLayout());
  module->setPICLevel(llvm::PICLevel::BigPIC);
  if (!options.kernelWords.empty())
    addKernelEntries(*module, options);
  for (llvm::Function &function : *module) {
    if (function.isDeclaration())
      continue;
    function.addFnAttr("target-cpu", options.target.cpu);
    if (options.hasUnwindTables || function.getSubprogram())
      function.setUWTableKind(llvm::UWTableKind::Async);
    // Profilers and the sanitizer walk the stack by these.
    if (function.getSubprogram())
      function.addFnAttr("frame-pointer", "all");
    if (options.sanitizesAddresses)
      function.addFnAttr(llvm::Attribute::SanitizeAddress);
  }
  std::string problems;
  llvm::raw_string_ostream problemStream(problems);
  if ((options.verify || mayBeInvalid(*module)) && llvm::verifyModule(*module, &problemStream))
    return mlir::emitError(nowhere, "LLVM refuses the program: " + StringRef(problems).trim());
  return success();
}

LogicalResult BackEnd::compile(const Unit &unit, CodeKind kind, SmallVectorImpl<char> &code) {
  TimeScope time("LLVM code generation");
  if (failed(translate(unit)))
    return failure();
  Location nowhere = mlir::UnknownLoc::get(unit.module->getContext());
  llvm::Module &module = *translated->module;
  if (options.optimizationLevel > 0)
    if (llvm::Error error = optimize(module, *machine, options))
      return mlir::emitError(nowhere, llvm::toString(std::move(error)));
  if (options.sanitizesAddresses)
    sanitizeAddresses(module, *machine);
  if (options.recyclesMemory)
    recycleMemory(module);
  if (machine->getTargetTriple().isX86())
    for (llvm::Function &function : module)
      if (options.optimizationLevel == 0 || function.hasOptNone())
        withholdMasksFromFastISel(function);
  llvm::raw_svector_ostream out(code);
  if (kind == CodeKind::LLVM) {
    module.print(out, nullptr);
    return success();
  }
  std::optional<SpirvSettings> settings;
  if (machine->getTargetTriple().isSPIRV())
    settings.emplace();
  llvm::legacy::PassManager passes;
  passes.add(new llvm::TargetLibraryInfoWrapperPass(machine->getTargetTriple()));
  if (machine->addPassesToEmitFile(passes, out, nullptr,
                                   kind == CodeKind::Object ? llvm::CodeGenFileType::ObjectFile
                                                            : llvm::CodeGenFileType::AssemblyFile,
                                   /*DisableVerify=*/!options.verify))
    return mlir::emitError(nowhere, "the target cannot write this kind of file");
  passes.run(module);
  return success();
}

LogicalResult BackEnd::inspectFlattened(const Unit &unit,
                                        function_ref<void(llvm::Module &)> inspect) {
  if (failed(translate(unit)))
    return failure();
  llvm::Module &module = *translated->module;
  for (llvm::Function &function : module)
    if (!function.isDeclaration() && !function.hasFnAttribute(llvm::Attribute::NoInline) &&
        !function.hasFnAttribute(llvm::Attribute::Cold))
      function.addFnAttr(llvm::Attribute::AlwaysInline);
  llvm::cantFail(optimize(module, *machine, options));
  inspect(module);
  return success();
}

LogicalResult generateCode(mlir::ModuleOp module, const Options &options, CodeKind kind,
                           SmallVectorImpl<char> &code) {
  prepareForBackEnds(*module.getContext());
  return BackEnd(options).compile(wholeProgram(module), kind, code);
}

LogicalResult inspectFlattened(mlir::ModuleOp module, const Options &options,
                               function_ref<void(llvm::Module &)> inspect) {
  prepareForBackEnds(*module.getContext());
  return BackEnd(options).inspectFlattened(wholeProgram(module), inspect);
}

} // namespace fervor::codegen
