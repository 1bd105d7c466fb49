// What the parts of `fervor._core` share.
#pragma once

#include "runtime/core/Tensor.h"

#include <nanobind/nanobind.h>

namespace fervor::python {

namespace nb = nanobind;
using namespace runtime;

/// An immutable tensor.
struct Buffer {
  Tensor tensor;
  /// Each is made when it is first asked for.
  nb::object shape, signature;
};

void defineBuffer(nb::module_ &module);
void defineExecutable(nb::module_ &module);
void defineModel(nb::module_ &module);
void defineModuleTrees(nb::module_ &module);
void defineProfile(nb::module_ &module);
void definePytrees(nb::module_ &module);
void defineSlots(nb::module_ &module);

/// Bytes, which remember their hash, and compare as memory.
nb::object signatureOf(Buffer &buffer);

/// A list of the results of a run.
nb::object buffersOrRaise(Result<std::vector<Tensor>> outputs);

[[noreturn]] void raise(PyObject *type, const std::string &message);
[[noreturn]] void raise(const Status &status);

template <typename T>
T valueOrRaise(Result<T> result) {
  if (!result)
    raise(result.status());
  return std::move(*result);
}

/// Takes the new reference that a function of Python's C interface gave, or raises its error.
inline nb::object checked(PyObject *result) {
  if (!result)
    throw nb::python_error();
  return nb::steal(result);
}

/// Accepts whatever has `__index__`, in any sequence.
std::vector<int64_t> toSizes(nb::handle sequence);

} // namespace fervor::python
