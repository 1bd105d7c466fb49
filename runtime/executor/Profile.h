// Times each launch of every plan that the process runs.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace fervor::runtime::profile {

struct Event {
  /// That of the plan.
  std::shared_ptr<const std::string> report;
  uint32_t launch;
  int32_t thread;
  /// In nanoseconds.
  int64_t start, end;
};

/// Later launches are counted, but not kept.
constexpr size_t maxEvents = 1 << 20;

extern std::atomic<bool> isOn;

/// False if a profile is already being taken.
bool start();
/// Gives the events, and how many more there were.
std::pair<std::vector<Event>, size_t> stop();

int64_t now();
/// Notes a launch that has just ended.
void record(const std::shared_ptr<const std::string> &report, size_t launch, int64_t start);

} // namespace fervor::runtime::profile
