// The Mojo compiler, as the graph compiler uses it. Each instance can work on a thread of its own.
#pragma once

#include "compiler/codegen/Options.h"
#include "compiler/device/DeviceCode.h"
#include "compiler/sema/Program.h"
#include "graph/glue/Glue.h"
#include "support/Diagnostics.h"

namespace llvm {
class Module;
} // namespace llvm

namespace fervor::graph {

struct Toolchain {
  /// Holds `std.mojoc`, the kernel packages and the runtime.
  std::string libraryDirectory;
  Target target;
  bool verify = false;
  /// Changes whenever the same text could compile to other code.
  std::string identity;
  /// What `--target-accelerator` gave, for a graph that is not on the CPU.
  std::string architecture;
  /// What the graph's GPU kernels are compiled for. Even a graph on the CPU may launch a user's.
  device::Accelerator accelerator;
  bool isForDevice = false;

  /// Sets the last two for the device that a graph names.
  llvm::Error aimAt(StringRef device);
};

class MojoCompiler {
public:
  explicit MojoCompiler(const Toolchain &toolchain);

  /// The kernels in a user's file, folder or package. Null after an error.
  const std::vector<sema::RegisteredKernel> *kernelsIn(StringRef path);
  ArrayRef<std::string> filesRead() const { return program.filesRead(); }

  /// With `isHandWritten`, LLVM does all that it would for a program. Generated loops are already
  /// vectorised, and round after each operation.
  LogicalResult compile(const Glue &glue, bool isHandWritten, SmallVectorImpl<char> &object);
  LogicalResult inspect(const Glue &glue, function_ref<void(llvm::Module &)> analysis);
  /// Whether a probe uses nothing that the device lacks.
  FailureOr<bool> fitsDevice(const Glue &probe);

  /// Writes the diagnostics so far to the standard error.
  void flushDiagnostics();

private:
  elaborate::Options elaboration() const;
  mlir::ModuleOp elaborate(const Glue &glue, const elaborate::Options &elaboration);
  LogicalResult simplify(mlir::ModuleOp module, unsigned level);

  const Toolchain &toolchain;
  MLIRContext context{MLIRContext::Threading::DISABLED};
  std::string log;
  llvm::raw_string_ostream logStream{log};
  DiagnosticPrinter diagnostics;
  sema::Program program;
  llvm::StringMap<std::vector<sema::RegisteredKernel>> kernels;
};

} // namespace fervor::graph
