// Takes an elaborated module through LLVM.
#pragma once

#include "compiler/codegen/Options.h"
#include "compiler/codegen/Units.h"

namespace llvm {
class Module;
class TargetMachine;
} // namespace llvm

namespace fervor::codegen {

enum class CodeKind : uint8_t { LLVM, Assembly, Object };

/// Must come before any `BackEnd` is used, while one thread has the context to itself.
void prepareForBackEnds(MLIRContext &context);

/// Compiles one unit after another, on one thread.
class BackEnd {
public:
  explicit BackEnd(const Options &options);
  ~BackEnd();

  /// Appends the optimised code to `code`. An object is position-independent.
  LogicalResult compile(const Unit &unit, CodeKind kind, SmallVectorImpl<char> &code);
  LogicalResult inspectFlattened(const Unit &unit, function_ref<void(llvm::Module &)> inspect);

private:
  struct Translated;

  LogicalResult translate(const Unit &unit);

  const Options &options;
  std::unique_ptr<llvm::TargetMachine> machine;
  std::unique_ptr<Translated> translated;
};

/// Compiles the whole module as one unit.
LogicalResult generateCode(mlir::ModuleOp module, const Options &options, CodeKind kind,
                           SmallVectorImpl<char> &code);

/// Inlines all that may be inlined, optimises, and hands the result to an analysis.
LogicalResult inspectFlattened(mlir::ModuleOp module, const Options &options,
                               function_ref<void(llvm::Module &)> inspect);

} // namespace fervor::codegen
