// Computes a plan's sizes for one run, and checks the inputs against them.
#pragma once

#include "runtime/core/Tensor.h"
#include "runtime/executor/Plan.h"

namespace fervor::runtime {

/// Where each symbol of a plan gets its value.
class SizeBinder {
public:
  explicit SizeBinder(const Plan &plan);

  /// `sizes` receives a value for each of the plan's steps.
  Status bind(const Plan &plan, std::span<const Tensor *const> inputs,
              std::span<const int64_t> given, std::span<int64_t> sizes) const;

  /// The symbols that no input binds, in the order in which they are given.
  const std::vector<uint32_t> &freeSymbols() const { return unbound; }

private:
  /// An axis of an input or, with no input, a position among the given sizes.
  struct Source {
    std::optional<uint32_t> input;
    uint32_t position = 0;
  };

  std::vector<Source> sources;
  std::vector<uint32_t> unbound;
};

} // namespace fervor::runtime
