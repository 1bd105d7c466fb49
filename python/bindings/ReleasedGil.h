// Lets other Python threads run for a scope.
#pragma once

#include <nanobind/nanobind.h>

namespace fervor::python {

class ReleasedGil {
public:
  ReleasedGil();
  ~ReleasedGil();
  ReleasedGil(const ReleasedGil &) = delete;
  ReleasedGil &operator=(const ReleasedGil &) = delete;

  /// Runs Python's signal handlers now and then. True if one has raised, which is then pending.
  bool isInterrupted();

private:
  PyThreadState *state;
  int64_t lastCheck;
};

template <typename Action>
auto withoutGil(Action action) {
  ReleasedGil gil;
  return action();
}

} // namespace fervor::python
