#include "compiler/opt/Simplify.h"

#include "compiler/opt/Transforms.h"

namespace fervor::opt {

/// Promoting a slot that holds an address can free the memory behind it for the next round.
constexpr unsigned maxPromotionRounds = 4;

static void simplifyBody(Block &body, kgen::Params *params) {
  canonicalize(body, params);
  for (unsigned round = 0; round < maxPromotionRounds; ++round) {
    removeDeadCode(body);
    splitAggregates(body, params);
    if (!promoteMemory(body, params))
      return;
    canonicalize(body, params);
  }
  removeDeadCode(body);
}

void simplifyGenerator(kgen::GeneratorOp generator, kgen::Params &params) {
  simplifyBody(generator.getBody().front(), &params);
}

void simplifyModule(mlir::ModuleOp module, unsigned level) {
  simplifyBottomUp(module, /*inlines=*/level > 0, [&](Block &body) {
    simplifyBody(body, nullptr);
    if (level == 0 || !raiseLoops(body))
      return;
    if (level >= 2)
      unrollLoops(body);
    simplifyBody(body, nullptr);
  });
  removeDeadSymbols(module);
}

} // namespace fervor::opt
