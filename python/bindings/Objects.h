// Helpers for the parts of the package that run on every compiled call, and so are written here.
#pragma once

#include "python/bindings/Bindings.h"

#include <span>

namespace fervor::python {

/// A name that is made once, and is never released.
template <char const *text>
nb::handle internedName() {
  static constinit PyObject *name = nullptr;
  if (!name)
    name = checked(PyUnicode_InternFromString(text)).release().ptr();
  return name;
}

namespace names {
inline constexpr char data[] = "_data", trace[] = "_trace", type[] = "_type";
} // namespace names

inline nb::object dataOf(nb::handle tensor) {
  return nb::getattr(tensor, internedName<names::data>());
}
inline nb::object traceOf(nb::handle tensor) {
  return nb::getattr(tensor, internedName<names::trace>());
}

/// A tuple, so that no callback can change the items while they are being visited.
inline nb::tuple itemsOf(nb::handle iterable) {
  return nb::steal<nb::tuple>(checked(PySequence_Tuple(iterable.ptr())).release());
}

/// The items of a tuple that must have this length.
template <size_t length>
std::span<PyObject *, length> fieldsOf(nb::handle record) {
  if (!PyTuple_Check(record.ptr()) || PyTuple_GET_SIZE(record.ptr()) != length)
    raise(PyExc_TypeError, "expected a tuple of " + std::to_string(length) + " items");
  return std::span<PyObject *, length>(&PyTuple_GET_ITEM(record.ptr(), 0), length);
}

template <typename Function>
nb::object mapped(const nb::tuple &items, Function function) {
  nb::object results = checked(PyTuple_New(PyTuple_GET_SIZE(items.ptr())));
  for (size_t index = 0; index < items.size(); ++index)
    PyTuple_SET_ITEM(results.ptr(), index,
                     function(nb::handle(PyTuple_GET_ITEM(items.ptr(), index))).release().ptr());
  return results;
}

inline nb::object takeLeaf(nb::handle leaves) {
  PyObject *leaf = PyIter_Next(leaves.ptr());
  if (!leaf && !PyErr_Occurred())
    raise(PyExc_ValueError, "the pytree has more leaves than were given");
  return checked(leaf);
}

/// One level of a recursion, which raises before the stack runs out.
class Level {
public:
  Level() {
    if (depth == mostLevels)
      raise(PyExc_RecursionError, "this pytree is nested too deeply");
    ++depth;
  }
  Level(const Level &) = delete;
  Level &operator=(const Level &) = delete;
  ~Level() { --depth; }

private:
  static constexpr int mostLevels = 1000;
  static inline thread_local int depth = 0;
};

} // namespace fervor::python
