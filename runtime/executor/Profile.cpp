#include "runtime/executor/Profile.h"

#include <chrono>
#include <mutex>
#include <unistd.h>
#include <utility>

namespace fervor::runtime::profile {

std::atomic<bool> isOn = false;

static std::mutex mutex;
static std::vector<Event> events;
static size_t dropped = 0;

bool start() { return !isOn.exchange(true); }

std::pair<std::vector<Event>, size_t> stop() {
  std::lock_guard lock(mutex);
  isOn = false;
  return {std::exchange(events, {}), std::exchange(dropped, 0)};
}

int64_t now() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void record(const std::shared_ptr<const std::string> &report, size_t launch, int64_t start) {
  int64_t end = now();
  std::lock_guard lock(mutex);
  if (isOn && events.size() < maxEvents)
    events.push_back({report, static_cast<uint32_t>(launch), gettid(), start, end});
  else
    dropped += isOn;
}

} // namespace fervor::runtime::profile
