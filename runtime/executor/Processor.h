// Whether this processor can run a plan's code.
#pragma once

#include <span>
#include <string>

namespace fervor::runtime {

/// Lists those of the features that it lacks. One that generated code never uses does not count.
std::string missingFeatures(std::span<const std::string> features);

} // namespace fervor::runtime
