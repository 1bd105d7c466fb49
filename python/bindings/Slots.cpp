// The loops of `fervor._src.transforms.footprint`. A slot is a holder's index and a key in it.
#include "python/bindings/Objects.h"

namespace fervor::python {
namespace {

nb::object itemAt(const nb::list &list, PyObject *index) {
  PyObject *item = PyList_GetItem(list.ptr(), PyLong_AsSsize_t(index));
  if (!item)
    throw nb::python_error();
  return nb::borrow(item);
}

/// Null if the slot is empty.
nb::object read(const nb::list &holders, PyObject *holder, PyObject *key) {
  PyObject *value = PyDict_GetItemWithError(itemAt(holders, holder).ptr(), key);
  if (!value && PyErr_Occurred())
    throw nb::python_error();
  return nb::borrow(value);
}

void write(const nb::list &holders, PyObject *holder, PyObject *key, nb::handle value) {
  itemAt(holders, holder)[key] = value;
}

bool holdValues(const nb::list &holders, const nb::list &guards, nb::handle absent,
                const nb::callable &isEqual) {
  for (nb::handle guard : guards) {
    std::span<PyObject *, 3> fields = fieldsOf<3>(guard);
    nb::object found = read(holders, fields[0], fields[1]);
    nb::handle value = found.is_valid() ? found : absent, expected = fields[2];
    if (!value.is(expected) && !nb::bool_(isEqual(value, expected)))
      return false;
  }
  return true;
}

/// The data of a sharded tensor is not a buffer, but has a signature too.
nb::object signatureOfData(const nb::object &data) {
  if (Buffer *buffer = nullptr; nb::try_cast(data, buffer, /*convert=*/false) && buffer)
    return nb::borrow(signatureOf(*buffer));
  return data.attr("signature");
}

bool holdTensors(const nb::list &holders, const nb::list &inputs, nb::handle tensorType) {
  for (nb::handle input : inputs) {
    std::span<PyObject *, 4> fields = fieldsOf<4>(input);
    nb::object x = read(holders, fields[0], fields[1]);
    if (!x.is_valid() || !x.type().is(tensorType) || !traceOf(x).is_none() ||
        !signatureOfData(dataOf(x)).equal(nb::handle(fields[2])))
      return false;
  }
  return true;
}

void readBuffers(const nb::list &holders, const nb::list &inputs, const nb::list &buffers) {
  for (nb::handle input : inputs)
    if (std::span<PyObject *, 4> fields = fieldsOf<4>(input); fields[3] != Py_None)
      nb::handle{buffers}[fields[3]] = dataOf(nb::object(itemAt(holders, fields[0])[fields[1]]));
}

void writeConstants(const nb::list &holders, const nb::list &writes) {
  for (nb::handle entry : writes) {
    std::span<PyObject *, 3> fields = fieldsOf<3>(entry);
    write(holders, fields[0], fields[1], fields[2]);
  }
}

void writeOutputs(const nb::list &holders, const nb::list &writes, const nb::list &outputs) {
  for (nb::handle entry : writes) {
    std::span<PyObject *, 3> fields = fieldsOf<3>(entry);
    write(holders, fields[0], fields[1], itemAt(outputs, fields[2]));
  }
}

nb::list makeTensors(const nb::type_object &tensorType, nb::handle types, nb::handle buffers) {
  auto *kind = reinterpret_cast<PyTypeObject *>(tensorType.ptr());
  nb::tuple givenTypes = itemsOf(types), givenBuffers = itemsOf(buffers);
  if (givenTypes.size() != givenBuffers.size())
    raise(PyExc_ValueError, "each tensor needs one type and one buffer");
  nb::list tensors;
  for (size_t index = 0; index < givenTypes.size(); ++index) {
    nb::object tensor = checked(kind->tp_alloc(kind, 0));
    nb::setattr(tensor, internedName<names::type>(), givenTypes[index]);
    nb::setattr(tensor, internedName<names::trace>(), nb::none());
    nb::setattr(tensor, internedName<names::data>(), givenBuffers[index]);
    tensors.append(tensor);
  }
  return tensors;
}

} // namespace

void defineSlots(nb::module_ &module) {
  module.def("hold_values", holdValues);
  module.def("hold_tensors", holdTensors);
  module.def("read_buffers", readBuffers);
  module.def("write_constants", writeConstants);
  module.def("write_outputs", writeOutputs);
  module.def("make_tensors", makeTensors);
}

} // namespace fervor::python
