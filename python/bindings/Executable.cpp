#include "runtime/executor/Executable.h"

#include "python/bindings/Bindings.h"
#include "python/bindings/ReleasedGil.h"
#include "runtime/core/InlineArray.h"

#include <nanobind/stl/vector.h>

namespace fervor::python {
namespace {

void load(Executable *self, const nb::bytes &plan) {
  new (self) Executable(valueOrRaise(Executable::load({plan.c_str(), plan.size()})));
}

nb::object run(const Executable &executable, nb::handle inputs, nb::handle sizes) {
  // A tuple keeps the inputs alive, whatever another thread does to the list.
  nb::object kept = checked(PySequence_Tuple(inputs.ptr()));
  InlineArray<const Tensor *, 32> tensors(PyTuple_GET_SIZE(kept.ptr()));
  InlineArray<bool, 32> isSpent(executable.canOverwriteInputs() && PyList_CheckExact(inputs.ptr())
                                    ? tensors.span().size()
                                    : 0);
  for (size_t index = 0; index < tensors.span().size(); ++index) {
    nb::handle input = PyTuple_GET_ITEM(kept.ptr(), index);
    Buffer *buffer = nullptr;
    if (!nb::try_cast(input, buffer) || !buffer)
      raise(PyExc_TypeError, "input " + std::to_string(index) + " must be a Buffer, not '" +
                                 Py_TYPE(input.ptr())->tp_name + "'");
    tensors[index] = &buffer->tensor;
    // Only the list and the tuple have it.
    if (index < isSpent.span().size())
      isSpent[index] = Py_REFCNT(input.ptr()) == 2;
  }
  std::vector<int64_t> given = toSizes(sizes);

  return buffersOrRaise([&] {
    ReleasedGil gil;
    return executable.run(
        tensors.span(), given, [&] { return gil.isInterrupted(); }, isSpent.span());
  }());
}

nb::object reportOf(const Executable &executable) {
  const std::string &report = executable.report();
  return checked(PyUnicode_DecodeUTF8(report.data(), std::ssize(report), "replace"));
}

} // namespace

nb::object buffersOrRaise(Result<std::vector<Tensor>> outputs) {
  if (outputs.status().code == Status::Code::Interrupted)
    throw nb::python_error();
  if (!outputs)
    raise(outputs.status());

  nb::object list = checked(PyList_New(std::ssize(*outputs)));
  for (size_t index = 0; index < outputs->size(); ++index)
    PyList_SET_ITEM(list.ptr(), index,
                    nb::cast(Buffer{std::move((*outputs)[index])}).release().ptr());
  return list;
}

void defineExecutable(nb::module_ &module) {
  nb::class_<Executable>(module, "Executable", nb::is_final(), nb::is_weak_referenceable())
      .def("__init__", load, nb::arg("plan"))
      .def("run", run, nb::arg("inputs"), nb::arg("sizes") = nb::tuple())
      .def_prop_ro("free_symbols", &Executable::freeSymbols)
      .def_prop_ro("report", reportOf);
}

} // namespace fervor::python
