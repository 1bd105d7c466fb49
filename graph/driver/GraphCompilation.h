// Takes one graph through the stages of the graph compiler.
#pragma once

#include "graph/dialects/plan/Plan.h"
#include "graph/mojo/MojoCompiler.h"

namespace fervor::graph {

/// In the order in which they are made. All but the last are text.
enum class Stage : uint8_t { RMO, MO, Map, MOGG, Mojo, Plan, PlanFile };

class GraphCompilation {
public:
  GraphCompilation(Toolchain toolchain, bool fuses);

  /// `input` names a file of `rmo` text, or is `-`. Errors go to the standard error.
  FailureOr<std::string> compile(StringRef input, Stage wanted);

private:
  MojoCompiler &mojoCompiler();
  LogicalResult verifyIfAsked();
  std::string printModule();
  LogicalResult read(StringRef input);
  LogicalResult optimize();
  LogicalResult fuse();
  FailureOr<std::string> writePlanFile(plan::ProgramOp program, std::string report);

  Toolchain toolchain;
  bool fuses;
  MLIRContext context{MLIRContext::Threading::DISABLED};
  DiagnosticPrinter diagnostics;
  mlir::OwningOpRef<mlir::ModuleOp> module;
  std::optional<MojoCompiler> compiler;
};

} // namespace fervor::graph
