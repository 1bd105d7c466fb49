#include "compiler/codegen/NativeTarget.h"

#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/X86TargetParser.h"

#include <map>
#include <mutex>

namespace fervor::codegen {

#define INITIALIZE_BACK_END(Name)                                                                  \
  LLVMInitialize##Name##TargetInfo(), LLVMInitialize##Name##Target(),                              \
      LLVMInitialize##Name##TargetMC(), LLVMInitialize##Name##AsmPrinter()

static void initializeOtherBackEnd(const llvm::Triple &triple) {
  static std::once_flag once;
  if (triple.isAArch64())
    std::call_once(once, [] { INITIALIZE_BACK_END(AArch64), LLVMInitializeAArch64AsmParser(); });
  else if (triple.isNVPTX())
    INITIALIZE_BACK_END(NVPTX);
  else if (triple.isAMDGPU())
    INITIALIZE_BACK_END(AMDGPU), LLVMInitializeAMDGPUAsmParser();
  else if (triple.isSPIRV())
    INITIALIZE_BACK_END(SPIRV);
}

llvm::Expected<const llvm::Target *> findBackEnd(StringRef triple) {
  static std::once_flag once;
  std::call_once(once, [] {
    llvm::InitializeNativeTarget();
    llvm::InitializeNativeTargetAsmPrinter();
    llvm::InitializeNativeTargetAsmParser();
  });
  initializeOtherBackEnd(llvm::Triple(triple));
  std::string error;
  if (const llvm::Target *backEnd = llvm::TargetRegistry::lookupTarget(llvm::Triple(triple), error))
    return backEnd;
  return llvm::createStringError(error);
}

static llvm::Error unknownCpu(const llvm::MCSubtargetInfo &subtarget, StringRef cpu) {
  std::string message = ("unknown target CPU '" + cpu + "'").str();
  unsigned bestDistance = 4;
  StringRef best;
  for (const llvm::SubtargetSubTypeKV &known : subtarget.getAllProcessorDescriptions()) {
    if (unsigned distance = cpu.edit_distance(known.Key); distance < bestDistance) {
      bestDistance = distance;
      best = known.Key;
    }
  }
  if (!best.empty())
    message += ("; did you mean '" + best + "'?").str();
  return llvm::createStringError(message);
}

static std::string join(const std::map<std::string, bool> &features) {
  std::string list;
  for (const auto &[name, isEnabled] : features)
    list += (list.empty() ? "" : ",") + ((isEnabled ? "+" : "-") + name);
  return list;
}

llvm::Expected<Target> nativeTarget(StringRef cpu) { return targetFor({}, cpu); }

llvm::Expected<Target> targetFor(StringRef other, StringRef cpu) {
  if (!other.empty() && cpu == "native")
    return llvm::createStringError("this machine's CPU cannot run code for " + other);
  if (!other.empty() && cpu.empty())
    cpu = "generic";
  Target target{other.empty() ? llvm::sys::getProcessTriple() : other.str(), cpu.str()};
  llvm::Expected<const llvm::Target *> backEnd = findBackEnd(target.triple);
  if (!backEnd)
    return backEnd.takeError();

  // A virtual machine may hide features that its CPU's name implies.
  std::map<std::string, bool> features;
  if (cpu.empty() || cpu == "native") {
    target.cpu = llvm::sys::getHostCPUName();
    for (const auto &feature : llvm::sys::getHostCPUFeatures())
      features[feature.first().str()] = feature.second;
  }

  llvm::Triple triple(target.triple);
  std::unique_ptr<llvm::MCSubtargetInfo> subtarget(
      (*backEnd)->createMCSubtargetInfo(triple, "", ""));
  if (!subtarget->isCPUStringValid(target.cpu))
    return unknownCpu(*subtarget, target.cpu);
  subtarget->setDefaultFeatures(target.cpu, "generic", join(features));
  if (triple.isX86() && !subtarget->checkFeatures("+64bit"))
    return llvm::createStringError("the target CPU '" + cpu + "' cannot run 64-bit code");
  for (const llvm::SubtargetFeatureKV &feature : subtarget->getEnabledProcessorFeatures())
    features[feature.Key] = true;

  target.features = join(features);
  target.simdBitWidth = features["avx512f"] ? 512 : features["avx"] ? 256 : 128;
  return target;
}

bool runsCodeFor(const Target &target, StringRef cpu) {
  if (!llvm::Triple(target.triple).isX86())
    return cpu == "generic";
  SmallVector<StringRef> needed;
  llvm::X86::getFeaturesForCPU(cpu, needed);
  std::string features = "," + target.features + ",";
  return llvm::all_of(needed, [&](StringRef feature) {
    return StringRef(features).contains((",+" + feature + ",").str());
  });
}

} // namespace fervor::codegen
