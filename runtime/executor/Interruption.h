// Lets the caller of a run stop it, between launches and from inside a compiled loop.
#pragma once

#include <functional>

namespace fervor::runtime {

/// While it exists, `fervor_is_interrupted` on this thread asks it.
class Interruption {
public:
  explicit Interruption(const std::function<bool()> &shouldStop);
  Interruption(const Interruption &) = delete;
  Interruption &operator=(const Interruption &) = delete;
  ~Interruption();

  bool check() { return happened = happened || (shouldStop && shouldStop()); }
  bool hasHappened() const { return happened; }

private:
  const std::function<bool()> &shouldStop;
  Interruption *outer;
  bool happened = false;
};

} // namespace fervor::runtime

extern "C" bool fervor_is_interrupted();
