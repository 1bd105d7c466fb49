#include "compiler/opt/Passes.h"

#include "compiler/dialects/MojoPass.h"
#include "compiler/opt/Simplify.h"
#include "compiler/opt/Transforms.h"

namespace fervor::opt {
namespace {

using kgen::Params;
using mlir::ModuleOp;

struct Step {
  StringRef name;
  StringRef description;
  void (*run)(ModuleOp, Params &);
};

void forEachFunction(ModuleOp module, function_ref<void(Block &)> transform) {
  for (kgen::FuncOp function : module.getOps<kgen::FuncOp>())
    if (!function.getBody().empty())
      transform(function.getBody().front());
}

template <auto transform>
void onEachBody(ModuleOp module, Params &params) {
  for (kgen::GeneratorOp generator : module.getOps<kgen::GeneratorOp>())
    transform(generator.getBody().front(), &params);
  forEachFunction(module, [](Block &body) { transform(body, nullptr); });
}

void canonicalizeConcrete(Block &body) { canonicalize(body, nullptr); }

constexpr Step steps[] = {
    {"simplify-generators", "Simplifies each generator, as before elaboration",
     [](ModuleOp module, Params &params) {
       for (kgen::GeneratorOp generator : module.getOps<kgen::GeneratorOp>())
         simplifyGenerator(generator, params);
     }},
    {"simplify-module", "Simplifies an elaborated module, as -O3 does",
     [](ModuleOp module, Params &) { simplifyModule(module, 3); }},
    {"fold", "Folds constants and straightens control flow", onEachBody<canonicalize>},
    {"split-aggregates", "Splits aggregates on the stack", onEachBody<splitAggregates>},
    {"promote-memory", "Turns stack slots into SSA values", onEachBody<promoteMemory>},
    {"remove-dead-code", "Removes operations and values that nothing needs",
     onEachBody<[](Block &body, Params *) { removeDeadCode(body); }>},
    {"raise-loops", "Folds, and then raises counted loops to hlcf.for",
     [](ModuleOp module, Params &) {
       forEachFunction(module, canonicalizeConcrete);
       forEachFunction(module, raiseLoops);
     }},
    {"unroll-loops", "Unrolls each small hlcf.for with constant bounds",
     [](ModuleOp module, Params &) { forEachFunction(module, unrollLoops); }},
    {"inline-tiny-functions", "Inlines tiny functions, and folds",
     [](ModuleOp module, Params &) {
       simplifyBottomUp(module, /*inlines=*/true, canonicalizeConcrete);
     }},
    {"remove-dead-symbols", "Removes what no exported function reaches",
     [](ModuleOp module, Params &) { removeDeadSymbols(module); }},
};

} // namespace

void registerOptPasses() {
  for (const Step &step : steps)
    registerMojoPass(step.name, step.description, [&step](ModuleOp module, Params &params) {
      step.run(module, params);
      return success();
    });
}

} // namespace fervor::opt
