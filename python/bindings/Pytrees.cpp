// Takes pytrees apart and puts them together, for `fervor._src.tree`.
#include "python/bindings/Objects.h"

namespace fervor::python {
namespace {

struct Pytrees {
  nb::object structureType, leaf;
  /// From each class to its pair of functions.
  nb::dict containers;
  nb::object namedTuple;

  nb::object containerOf(nb::handle node) const;
  nb::object flatten(nb::handle node, nb::list &leaves, nb::handle isLeaf) const;
  nb::object build(nb::handle structure, const nb::iterator &leaves) const;
};

nb::object Pytrees::containerOf(nb::handle node) const {
  if (PyObject *found = PyDict_GetItem(containers.ptr(), node.type().ptr()))
    return nb::borrow(found);
  return PyTuple_Check(node.ptr()) && nb::hasattr(node.type(), "_fields") ? namedTuple
                                                                          : nb::object();
}

nb::object Pytrees::flatten(nb::handle node, nb::list &leaves, nb::handle isLeaf) const {
  nb::object container = containerOf(node);
  if (!container.is_valid() || (!isLeaf.is_none() && nb::bool_(isLeaf(node)))) {
    leaves.append(node);
    return leaf;
  }
  Level level;
  nb::object children = nb::borrow(node), data = nb::none();
  if (!PyList_CheckExact(node.ptr()) && !PyTuple_CheckExact(node.ptr())) {
    nb::tuple pair = itemsOf(nb::handle(fieldsOf<2>(container)[0])(node));
    children = nb::borrow(fieldsOf<2>(pair)[0]);
    data = nb::borrow(fieldsOf<2>(pair)[1]);
  }
  nb::object parts =
      mapped(itemsOf(children), [&](nb::handle child) { return flatten(child, leaves, isLeaf); });
  // This skips the constructor of the named tuple, which is written in Python.
  nb::tuple arguments = nb::make_tuple(nb::make_tuple(node.type(), data, parts));
  return checked(PyTuple_Type.tp_new(reinterpret_cast<PyTypeObject *>(structureType.ptr()),
                                     arguments.ptr(), nullptr));
}

nb::object Pytrees::build(nb::handle structure, const nb::iterator &leaves) const {
  std::span<PyObject *, 3> fields = fieldsOf<3>(structure);
  nb::handle kind = fields[0], data = fields[1], children = fields[2];
  if (kind.is_none())
    return takeLeaf(leaves);
  Level level;
  nb::object items =
      mapped(itemsOf(children), [&](nb::handle child) { return build(child, leaves); });
  if (kind.is(&PyTuple_Type))
    return items;
  PyObject *found = PyDict_GetItem(containers.ptr(), kind.ptr());
  return nb::handle(fieldsOf<2>(found ? found : namedTuple.ptr())[1])(data, nb::list(items));
}

} // namespace

void definePytrees(nb::module_ &module) {
  nb::class_<Pytrees>(module, "Pytrees", nb::is_final())
      .def(nb::init<nb::type_object, nb::object, nb::dict, nb::object>())
      .def("flatten", &Pytrees::flatten, nb::arg().none(), nb::arg(), nb::arg().none())
      .def("build", &Pytrees::build);
}

} // namespace fervor::python
