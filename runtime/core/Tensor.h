// Dense tensors.
#pragma once

#include "runtime/core/ElementType.h"
#include "runtime/core/HostMemory.h"
#include "runtime/core/Status.h"

#include <span>
#include <vector>

namespace fervor::runtime {

class TensorDevice;

using Shape = std::vector<int64_t>;

/// In row-major order. Copies share their data, which is aligned to an element and never null.
struct Tensor {
  ElementType element;
  Shape shape;
  Memory data;
  /// Whether a run made the data, so that nothing refers to it but shares of `data`.
  bool isResult = false;
  /// Null for the host. Otherwise `data` is an address on this device.
  TensorDevice *device = nullptr;

  /// Its elements are uninitialised.
  static Result<Tensor> allocate(ElementType element, Shape shape);
  /// Gathers elements that lie `strides` bytes apart along each axis, with any alignment.
  static Result<Tensor> copyOf(ElementType element, Shape shape, const void *first,
                               std::span<const int64_t> strides);

  int64_t byteSize() const;
};

/// Null if a dimension is negative, or if those that are not zero multiply to an overflow.
std::optional<int64_t> byteSizeOf(ElementType element, std::span<const int64_t> shape);
/// As Python prints a tuple.
std::string describeShape(std::span<const int64_t> shape);
Status outOfMemory(int64_t bytes);

} // namespace fervor::runtime
