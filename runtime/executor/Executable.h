// Runs a plan.
#pragma once

#include "runtime/driver/Device.h"
#include "runtime/executor/Sizes.h"

#include <functional>

namespace fervor::runtime {

/// A plan whose code is loaded. Several threads may run it at once. A run copies to the plan's
/// device any input that is elsewhere, and on an accelerator it may return before its work is done.
class Executable {
public:
  static Result<Executable> load(std::string_view planFile);

  /// `sizes` are the symbols that no input binds. `shouldStop` is asked between launches and in
  /// loops, and a yes ends the run as Interrupted. `isSpent`, if given, tells for each input
  /// whether the caller has no more use for it once the run has succeeded.
  Result<std::vector<Tensor>> run(std::span<const Tensor *const> inputs,
                                  std::span<const int64_t> sizes = {},
                                  const std::function<bool()> &shouldStop = {},
                                  std::span<const bool> isSpent = {}) const;

  bool canOverwriteInputs() const { return !plan.overwrites.empty(); }
  bool runsOnHost() const { return !device; }
  const std::vector<uint32_t> &freeSymbols() const { return binder.freeSymbols(); }
  const std::string &report() const { return *sharedReport; }

private:
  class Run;
  Executable(Plan plan, Device &host, TensorDevice *device, std::vector<Kernel> kernels);

  Plan plan;
  /// A profile may keep it for longer than this lives.
  std::shared_ptr<const std::string> sharedReport;
  SizeBinder binder;
  /// Calls the entry points. If there is a `device`, they queue their work on that.
  Device *host;
  TensorDevice *device;
  std::vector<Kernel> kernels;
  bool hasArena = false;
  /// The most buffers or sizes that one launch takes.
  size_t widestLaunch = 0;
  size_t firstOverwritingLaunch = 0;
};

} // namespace fervor::runtime
