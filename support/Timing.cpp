#include "support/Timing.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Support/Format.h"

#include <chrono>

namespace fervor {
namespace {

using Clock = std::chrono::steady_clock;

struct Stopwatch {
  llvm::MapVector<StringRef, Clock::duration> totals;
  StringRef stage = "start-up";
  Clock::time_point since = Clock::now();

  /// Returns the stage that was running.
  StringRef switchTo(StringRef next) {
    Clock::time_point now = Clock::now();
    totals[stage] += now - std::exchange(since, now);
    return std::exchange(stage, next);
  }
};

thread_local std::optional<Stopwatch> stopwatch;

} // namespace

void startTiming() { stopwatch.emplace(); }

void printTiming(llvm::raw_ostream &out) {
  if (!stopwatch)
    return;
  stopwatch->switchTo(stopwatch->stage);
  auto printRow = [&](StringRef stage, Clock::duration time) {
    out << llvm::format("%9.1f ms  ", std::chrono::duration<double, std::milli>(time).count())
        << stage << '\n';
  };
  Clock::duration total{};
  for (auto [stage, time] : stopwatch->totals) {
    printRow(stage, time);
    total += time;
  }
  printRow("total", total);
}

TimeScope::TimeScope(llvm::StringLiteral stage) {
  if (stopwatch)
    outerStage = stopwatch->switchTo(stage);
}

TimeScope::~TimeScope() {
  if (!outerStage.empty())
    stopwatch->switchTo(outerStage);
}

} // namespace fervor
