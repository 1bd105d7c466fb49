// The numbers that LLVM's back ends give to the memories of a GPU.
#pragma once

namespace fervor::codegen {

/// NVIDIA, AMD and SPIR-V agree on these.
constexpr unsigned globalSpace = 1, sharedSpace = 3;
constexpr unsigned amdConstantSpace = 4, amdStackSpace = 5;
constexpr unsigned spirvGenericSpace = 4;

} // namespace fervor::codegen
