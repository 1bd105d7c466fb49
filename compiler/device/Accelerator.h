// The devices for which a program's GPU kernels are compiled.
#pragma once

#include "support/LLVM.h"
#include "support/Target.h"
#include "llvm/Support/Error.h"

namespace fervor::device {

struct Accelerator {
  /// The plugin that runs its code: `cpu`, `opencl`, `cuda` or `hip`.
  std::string api;
  /// As `--target-accelerator` names it.
  std::string architecture;
  Target target;

  unsigned warpSize() const { return StringRef(architecture).starts_with("gfx9") ? 64 : 32; }
};

/// What runs on any device of a plugin. Empty if there is no such thing, as for `hip`.
StringRef portableArchitecture(StringRef api);

/// Without any `names`: the CPU, after the device that `FERVOR_DEVICE` or this machine suggests.
llvm::Expected<std::vector<Accelerator>> chooseAccelerators(ArrayRef<std::string> names,
                                                            const Target &host);

} // namespace fervor::device
