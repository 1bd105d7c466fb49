// Elaborates a program's kernels again for each accelerator, and embeds their code in the program.
#pragma once

#include "compiler/codegen/Link.h"
#include "compiler/codegen/Options.h"
#include "compiler/device/Accelerator.h"
#include "compiler/elaborate/Elaborate.h"

namespace fervor::device {

class DeviceCode {
public:
  explicit DeviceCode(std::vector<Accelerator> accelerators)
      : accelerators(std::move(accelerators)) {}

  /// Makes the host's elaboration report its kernels here. `this` must outlive that.
  void watch(elaborate::Options &host);

  /// What the kernels are compiled with. The targets in it are replaced.
  struct Settings {
    kgen::Params &params;
    const elaborate::Options &elaboration;
    const codegen::Options &codegen;
    codegen::LinkOptions link;
  };

  /// Whether the program opens a device, and so needs the runtime's shared library.
  static bool isUsedBy(mlir::ModuleOp host);
  /// Defines `fervor_device_images` in the host's module. docs/architecture.md has its layout.
  LogicalResult embedIn(mlir::ModuleOp host, const Settings &settings);
  /// The text of the kernels, for the first accelerator.
  FailureOr<std::string> assembly(const Settings &settings);

private:
  FailureOr<std::string> compile(const Accelerator &accelerator, const Settings &settings,
                                 bool asText);

  std::vector<Accelerator> accelerators;
  /// Each takes the address of its arguments, which are this many 64-bit words.
  llvm::MapVector<kgen::Param, std::pair<StringAttr, uint64_t>> kernels;
};

/// Reports each call that a device cannot make, with the calls that lead to it.
LogicalResult refuseHostCode(mlir::ModuleOp module, const Accelerator &accelerator);

/// The same test, in silence. Calls of C functions with the prefix `ignored` pass.
bool hasHostCode(mlir::ModuleOp module, const Accelerator &accelerator, StringRef ignored);
/// The options with which a device's code is elaborated.
elaborate::Options forDevice(elaborate::Options host, const Accelerator &accelerator);

/// The arguments that link a program, or its kernels for the CPU, with the runtime.
std::vector<std::string> runtimeLinkerArguments(StringRef libraryDirectory);

} // namespace fervor::device
