// The machine that code is compiled for. It is passed down as a value, never kept in a global.
#pragma once

#include <string>

namespace fervor {

struct Target {
  std::string triple;
  std::string cpu;
  /// LLVM's list, as in `+avx2,+fma`, with everything that `cpu` implies spelt out.
  std::string features;
  unsigned simdBitWidth = 128;
};

} // namespace fervor
