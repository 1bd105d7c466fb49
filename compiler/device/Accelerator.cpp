#include "compiler/device/Accelerator.h"

#include "compiler/codegen/NativeTarget.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Process.h"

namespace fervor::device {

/// The driver compiles PTX for this architecture on any later one.
constexpr StringRef portableNvidia = "sm_75";

static bool isKnownCpu(const Target &target) {
  const llvm::Target *backEnd = llvm::cantFail(codegen::findBackEnd(target.triple));
  std::unique_ptr<llvm::MCSubtargetInfo> subtarget(
      backEnd->createMCSubtargetInfo(llvm::Triple(target.triple), "", ""));
  return subtarget->isCPUStringValid(target.cpu);
}

static llvm::Expected<Accelerator> acceleratorNamed(StringRef written, const Target &host) {
  StringRef name = written;
  if (!name.consume_front("nvidia:"))
    name.consume_front("amdgpu:");
  if (name == "cpu")
    return Accelerator{"cpu", "cpu", host};
  if (name == "opencl")
    return Accelerator{"opencl", "opencl", {"spirv64v1.4-unknown-unknown"}};
  Accelerator gpu{"hip", name.str(), {"amdgcn-amd-amdhsa", name.str()}};
  if (name.starts_with("sm_")) {
    unsigned capability = 0;
    StringRef(name).drop_front(3).consumeInteger(10, capability);
    // Warp operations need 7.0. LLVM knows which version of PTX the later ones need.
    gpu = {"cuda",
           capability >= 70 ? name.str() : "",
           {"nvptx64-nvidia-cuda", name.str(), capability < 86 ? "+ptx70" : ""}};
  }
  if ((gpu.api == "cuda" || name.starts_with("gfx")) && !gpu.architecture.empty() &&
      isKnownCpu(gpu.target))
    return gpu;
  return llvm::createStringError("unknown accelerator '" + written +
                                 "'; expected cpu, opencl, an NVIDIA architecture from sm_70 on, "
                                 "or an AMD one such as gfx942");
}

StringRef portableArchitecture(StringRef api) {
  return api == "cuda" ? portableNvidia : api == "opencl" || api == "cpu" ? api : "";
}

static std::vector<std::string> defaultNames() {
  std::string wanted = llvm::sys::Process::GetEnv("FERVOR_DEVICE").value_or("");
  if (wanted == "opencl")
    return {"opencl", "cpu"};
  if (wanted == "cuda" || (wanted.empty() && llvm::sys::fs::exists("/dev/nvidiactl")))
    return {portableNvidia.str(), "cpu"};
  return {"cpu"};
}

llvm::Expected<std::vector<Accelerator>> chooseAccelerators(ArrayRef<std::string> names,
                                                            const Target &host) {
  std::vector<Accelerator> chosen;
  for (const std::string &name : names.empty() ? defaultNames() : names.vec()) {
    llvm::Expected<Accelerator> next = acceleratorNamed(name, host);
    if (!next)
      return next.takeError();
    for (const Accelerator &earlier : chosen) {
      // The host's code sees `WARP_SIZE` too, and so there can be only one.
      if (earlier.api == next->api || earlier.warpSize() != next->warpSize())
        return llvm::createStringError("one program cannot be compiled for both " +
                                       earlier.architecture + " and " + next->architecture);
    }
    chosen.push_back(*next);
  }
  return chosen;
}

} // namespace fervor::device
