#include "runtime/executor/Interruption.h"

#include <utility>

namespace fervor::runtime {

// A signal handler may run another plan, so they nest.
static thread_local Interruption *innermost = nullptr;

Interruption::Interruption(const std::function<bool()> &shouldStop)
    : shouldStop(shouldStop), outer(std::exchange(innermost, this)) {}

Interruption::~Interruption() { innermost = outer; }

} // namespace fervor::runtime

bool fervor_is_interrupted() {
  using fervor::runtime::innermost;
  return innermost && innermost->check();
}
