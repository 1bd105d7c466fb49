// The element types of SIMD values.
#pragma once

#include "support/LLVM.h"

namespace fervor::kgen {

/// The codes are those of `std.builtin.dtype`: 0x20 marks an integer, 0x40 a float, and bit 0 of
/// an integer its signedness.
enum class DType : uint8_t {
  Bool = 0x01,
  UInt8 = 0x20,
  Int8,
  UInt16,
  Int16,
  UInt32,
  Int32,
  UInt64,
  Int64,
  UInt128,
  Int128,
  UInt256,
  Int256,
  UIndex,
  Index,
  Float16 = 0x40,
  BFloat16,
  Float32,
  Float64,
};

inline bool isInteger(DType dtype) { return static_cast<uint8_t>(dtype) & 0x20; }
inline bool isFloat(DType dtype) { return static_cast<uint8_t>(dtype) & 0x40; }
inline bool isSigned(DType dtype) { return isInteger(dtype) && (static_cast<uint8_t>(dtype) & 1); }

/// The size of a lane in memory. A `bool` lane is a byte that holds 0 or 1.
unsigned byteWidth(DType dtype);
const llvm::fltSemantics &floatSemantics(DType dtype);

/// The spelling in IR: `bool`, `si8`, `ui8`, `index`, `uindex`, `f32`, `bf16` and so on.
StringRef spelling(DType dtype);
std::optional<DType> parseDType(StringRef spelling);
std::optional<DType> dtypeFromCode(int64_t code);

constexpr int64_t maxSimdLength = 32768;

struct SimdShape {
  DType dtype;
  unsigned length;

  unsigned byteSize() const { return byteWidth(dtype) * length; }
  bool operator==(const SimdShape &) const = default;
};

} // namespace fervor::kgen
