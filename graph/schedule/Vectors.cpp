// Chooses along which loop vectors run, and how wide they are.
#include "graph/schedule/Schedule.h"

namespace fervor::graph {

/// Long chains wait on their own results, so two side by side are faster. They also take twice as
/// long to compile, which pays only from this much work, and for a step that is not too long.
constexpr int64_t muchWork = 4'000'000;
constexpr unsigned longStep = 100;

/// The passes of a reduction are short each, and gain nothing from four side by side.
static bool isPlainSweep(Block &body) {
  auto sweep = dyn_cast<map::SweepOp>(body.getParentOp());
  return sweep && !sweep.getSource() && body.getOps<map::ReduceOp>().empty();
}

unsigned vectorWidth(Block &body, const Expr &length, const Expr &count, unsigned vectorBits) {
  if (vectorBits == deviceVectorBits)
    return 1;
  unsigned bytes = 4;
  for (Operation &op : body)
    for (Type type : op.getResultTypes())
      if (type.isF64() || isa<map::LoadOp>(op))
        bytes = std::max(bytes, mo::byteSize(type));
  unsigned natural = vectorBits / 8 / bytes, width = natural;
  std::optional<int64_t> steps = length.constant();
  unsigned cost = costOf(body);
  if (count != 0 && cost <= shortStep)
    width *= steps ? 4 : 2;
  else if (isPlainSweep(body) && cost <= longStep / 2 &&
           (count * cost).constant().value_or(0) >= 4 * muchWork)
    width *= 4;
  else if (cost <= longStep && (count * cost).constant().value_or(muchWork) >= muchWork)
    width *= 2;
  if (!steps)
    return width;
  constexpr int64_t stepsThatHideATail = 8;
  while (width > natural && *steps % width != 0 && *steps < stepsThatHideATail * width)
    width /= 2;
  return std::min<uint64_t>(width, llvm::PowerOf2Ceil(std::max<int64_t>(*steps, 1)));
}

unsigned scatteredCount(ArrayRef<Expr> offsets, unsigned loop) {
  return llvm::count_if(offsets, [&](const Expr &offset) {
    std::optional<Expr> stride = strideOf(offset, loop);
    return stride != 0 && stride != 1;
  });
}

} // namespace fervor::graph
