#include "graph/driver/Passes.h"

#include "graph/fusion/Fusion.h"
#include "graph/loops/LowerToLoops.h"
#include "graph/memory/Memory.h"
#include "graph/schedule/Schedule.h"
#include "graph/shapes/InferShapes.h"
#include "graph/simplify/Simplify.h"
#include "support/SimplePass.h"

namespace fervor::graph {
namespace {

struct Step {
  StringRef name;
  StringRef description;
  LogicalResult (*run)(mlir::ModuleOp);
};

template <typename Op, auto transform>
LogicalResult onEach(mlir::ModuleOp module) {
  for (Op op : llvm::to_vector(module.getOps<Op>())) {
    using Result = decltype(transform(op));
    bool isDone = true;
    if constexpr (std::is_void_v<Result>)
      transform(op);
    else if constexpr (std::is_same_v<Result, LogicalResult>)
      isDone = succeeded(transform(op));
    else
      isDone = transform(op) != nullptr;
    if (!isDone)
      return failure();
  }
  return success();
}

using mo::GraphOp;

LogicalResult lowerEntries(mlir::ModuleOp module) {
  auto entries = llvm::filter_to_vector(module.getOps<GraphOp>(),
                                        [](GraphOp graph) { return !graph.getSymName(); });
  return success(llvm::all_of(entries, [](GraphOp graph) { return !!lowerToPlan(graph); }));
}

constexpr Step steps[] = {
    {"rmo-infer-shapes", "Lowers rmo to mo", onEach<rmo::GraphOp, inferShapes>},
    {"mo-fold", "Folds constants", onEach<GraphOp, foldConstants>},
    {"mo-simplify", "Folds, and rewrites to cheaper forms", onEach<GraphOp, simplify>},
    {"mo-cse", "Merges equal operations, and removes dead ones",
     onEach<GraphOp, [](GraphOp graph) { mergeEqualOperations(*graph.getBody()); }>},
    {"mo-assign-device", "Gives a graph the device of its inputs", onEach<GraphOp, assignDevice>},
    {"mo-assign-layouts", "Orders axes so that less is transposed", onEach<GraphOp, assignLayouts>},
    {"mo-to-map", "Lowers operations to loop nests", onEach<GraphOp, lowerToLoops>},
    {"map-inline", "Evaluates nests inside their consumers", onEach<GraphOp, inlineProducers>},
    {"map-flatten", "Turns indices into offsets", onEach<GraphOp, flattenLoops>},
    {"map-group", "Groups flattened nests into launches",
     onEach<GraphOp, [](GraphOp graph) { formGroups(graph, /*merges=*/true); }>},
    {"map-to-mogg", "Binds groups to kernels, for vectors of 256 bits",
     [](mlir::ModuleOp module) { return bindKernels(module, 256), success(); }},
    {"mogg-to-plan", "Lowers launches to a plan", lowerEntries},
    {"plan-overwrite", "Finds results that can replace inputs",
     onEach<plan::ProgramOp, offerInputs>},
    {"plan-arena", "Places temporaries by liveness", onEach<plan::ProgramOp, planArena>},
    {"plan-routines", "Makes one kernel of control flow, or of a run of small launches",
     onEach<plan::ProgramOp, formRoutines>},
};

} // namespace

void registerGraphDialects(mlir::DialectRegistry &registry) {
  registry.insert<rmo::RMODialect, mo::MODialect, map::MapDialect, mogg::MOGGDialect,
                  plan::PlanDialect>();
}

void registerGraphPasses() {
  for (const Step &step : steps)
    registerSimplePass(step.name, step.description, step.run, registerGraphDialects);
}

} // namespace fervor::graph
