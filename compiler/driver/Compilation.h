// Takes one input through the stages of the compiler.
#pragma once

#include "compiler/codegen/Jit.h"
#include "compiler/device/DeviceCode.h"
#include "compiler/driver/BuildRecord.h"
#include "compiler/driver/CommandLine.h"
#include "compiler/driver/Prebuilt.h"
#include "compiler/sema/Program.h"
#include "support/FileFacts.h"

namespace fervor::driver {

class Compilation {
public:
  /// Where a tool takes part. One that keeps the cache must add to the invocation's `spelling`.
  struct Hooks {
    std::function<void(mlir::OpBuilder &, Location)> beforeStatement;
    std::function<LogicalResult(sema::Program &)> afterChecking;
    std::function<LogicalResult(mlir::ModuleOp)> afterElaborating;
  };

  Compilation(Invocation invocation, const char *executableName);

  Hooks hooks;

  /// Writes the output or, to run the program, loads it.
  LogicalResult perform();
  /// Null unless the command is `run` and has succeeded.
  codegen::MainFunction loadedMain() const { return main; }

private:
  /// Prints to the standard error, and remembers what it printed.
  class Transcript : public llvm::raw_ostream {
  public:
    Transcript();
    std::string text;

  private:
    void write_impl(const char *bytes, size_t size) override;
    uint64_t current_pos() const override { return text.size(); }
  };

  LogicalResult report(llvm::Error error);
  LogicalResult verifyIfAsked(mlir::Operation *op) const;
  LogicalResult write(StringRef content);
  LogicalResult write(mlir::ModuleOp module);

  void startFrontEnd();
  LogicalResult precompile();
  LogicalResult compileSource();
  LogicalResult compileElaboratedText();
  LogicalResult compileElaborated(mlir::ModuleOp module);
  LogicalResult checkLinkable(mlir::ModuleOp module);
  codegen::LinkOptions linkOptions() const;
  bool isLinked() const { return invocation.product >= Product::SharedLibrary; }
  bool canUsePrebuilt() const;
  std::string keyOfRecord(ArrayRef<device::Accelerator> accelerators) const;
  LogicalResult linkOrLoad(const BuildRecord &record);

  Invocation invocation;
  /// It holds `std.mojoc` and the builtins archive.
  std::string libraryDirectory;
  /// Empty if nothing is to be cached.
  std::string identity;
  std::string recordKey;
  FileFacts files;
  Transcript transcript;
  MLIRContext context{MLIRContext::Threading::DISABLED};
  DiagnosticPrinter diagnostics;
  std::optional<sema::Program> program;
  std::optional<device::DeviceCode> deviceCode;
  std::optional<Prebuilt> prebuilt;
  codegen::MainFunction main = nullptr;
};

} // namespace fervor::driver
