#include "graph/driver/GraphCompilation.h"

#include "compiler/driver/Stages.h"
#include "graph/driver/Report.h"
#include "graph/fusion/Fusion.h"
#include "graph/loops/LowerToLoops.h"
#include "graph/memory/Memory.h"
#include "graph/mojo/BuildCode.h"
#include "graph/mojo/Examine.h"
#include "graph/schedule/Schedule.h"
#include "graph/shapes/Bodies.h"
#include "graph/shapes/InferShapes.h"
#include "graph/simplify/Simplify.h"
#include "mlir/Parser/Parser.h"
#include "support/Timing.h"

namespace fervor::graph {

GraphCompilation::GraphCompilation(Toolchain toolchain, bool fuses)
    : toolchain(std::move(toolchain)), fuses(fuses), diagnostics(&context, llvm::errs(), {}) {
  context.printOpOnDiagnostic(this->toolchain.verify);
  context.loadDialect<rmo::RMODialect, map::MapDialect, mogg::MOGGDialect, plan::PlanDialect>();
}

MojoCompiler &GraphCompilation::mojoCompiler() {
  return compiler ? *compiler : compiler.emplace(toolchain);
}

LogicalResult GraphCompilation::verifyIfAsked() {
  return driver::verifyIf(toolchain.verify, *module);
}

std::string GraphCompilation::printModule() {
  std::string text;
  llvm::raw_string_ostream out(text);
  module->print(out, mlir::OpPrintingFlags().assumeVerified());
  return text + "\n";
}

LogicalResult GraphCompilation::read(StringRef input) {
  Location nowhere = mlir::UnknownLoc::get(&context);
  auto text = llvm::MemoryBuffer::getFileOrSTDIN(input);
  if (!text)
    return mlir::emitError(nowhere)
           << "cannot read '" << input << "': " << text.getError().message();
  StringRef source = (*text)->getBuffer();
  source.consume_front("\xEF\xBB\xBF");
  module =
      mlir::parseSourceString<mlir::ModuleOp>(source, &context, (*text)->getBufferIdentifier());
  if (!module)
    return failure();
  Block &graphs = *module->getBody();
  auto isInPlace = [&](Operation &op) {
    auto graph = dyn_cast<rmo::GraphOp>(op);
    return graph && graph.getSymName().has_value() == (&op != &graphs.back());
  };
  if (graphs.empty() || !llvm::all_of(graphs, isInPlace))
    return mlir::emitError(nowhere)
           << "'" << input << "' must hold one 'rmo.graph', after any that it names";
  return success();
}

LogicalResult GraphCompilation::optimize() {
  for (rmo::GraphOp graph : llvm::make_early_inc_range(module->getOps<rmo::GraphOp>()))
    if (!inferShapes(graph))
      return failure();
  TimeScope time("simplifying the graph");
  auto entry = cast<mo::GraphOp>(module->getBody()->back());
  if (failed(pruneBodies(*module)) || failed(assignDevice(entry)))
    return failure();
  if (llvm::Error error = toolchain.aimAt(*entry.getDevice()))
    return mlir::emitError(entry.getLoc(), llvm::toString(std::move(error)));
  for (mo::GraphOp graph : module->getOps<mo::GraphOp>()) {
    graph.setDeviceAttr(entry.getDeviceAttr());
    mergeEqualOperations(*graph.getBody());
    simplify(graph);
    assignLayouts(graph);
    mergeEqualOperations(*graph.getBody());
    if (failed(examineKernels(graph, [&]() -> MojoCompiler & { return mojoCompiler(); })))
      return failure();
  }
  return success(succeeded(pruneBodies(*module)) && succeeded(verifyIfAsked()));
}

LogicalResult GraphCompilation::fuse() {
  TimeScope time("fusion");
  for (mo::GraphOp graph : module->getOps<mo::GraphOp>()) {
    if (failed(lowerToLoops(graph)) || failed(verifyIfAsked()))
      return failure();
    if (fuses)
      inlineProducers(graph);
    flattenLoops(graph);
    if (failed(verifyIfAsked()))
      return failure();
    formGroups(graph, fuses);
  }
  return success(succeeded(pruneBodies(*module)) && succeeded(verifyIfAsked()));
}

FailureOr<std::string> GraphCompilation::writePlanFile(plan::ProgramOp program,
                                                       std::string report) {
  runtime::Plan plan = exportPlan(program);
  plan.report = std::move(report);
  for (StringRef feature : llvm::split(toolchain.target.features, ','))
    if (feature.consume_front("+"))
      plan.features.push_back(feature.str());
  llvm::Expected<std::string> code =
      buildCode(llvm::to_vector(module->getOps<mogg::KernelOp>()), toolchain,
                [&]() -> MojoCompiler & { return mojoCompiler(); });
  if (!code)
    return mlir::emitError(mlir::UnknownLoc::get(&context), llvm::toString(code.takeError()));
  plan.code = std::move(*code);
  return runtime::writePlan(plan);
}

FailureOr<std::string> GraphCompilation::compile(StringRef input, Stage wanted) {
  TimeScope time("reading the graph");
  if (failed(read(input)))
    return failure();
  if (wanted == Stage::RMO)
    return printModule();
  if (failed(optimize()))
    return failure();
  if (wanted == Stage::MO)
    return printModule();
  if (failed(fuse()))
    return failure();
  if (wanted == Stage::Map)
    return printModule();

  TimeScope scheduling("scheduling");
  bindKernels(*module, toolchain.isForDevice ? deviceVectorBits : toolchain.target.simdBitWidth);
  if (failed(verifyIfAsked()))
    return failure();
  if (wanted == Stage::MOGG)
    return printModule();

  plan::ProgramOp program = lowerToPlan(cast<mo::GraphOp>(module->getBody()->back()));
  if (!program)
    return failure();
  offerInputs(program);
  planArena(program);
  llvm::json::Array kernels = nameKernels(program);
  formRoutines(program);
  if (failed(verifyIfAsked()))
    return failure();
  if (wanted == Stage::Mojo)
    return writeGlue(llvm::to_vector(module->getOps<mogg::KernelOp>())).text;
  if (wanted == Stage::Plan)
    return printModule();
  return writePlanFile(program,
                       writeReport(program, std::move(kernels),
                                   compiler ? compiler->filesRead() : ArrayRef<std::string>()));
}

} // namespace fervor::graph
