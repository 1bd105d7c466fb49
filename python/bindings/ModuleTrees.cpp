// Describes a module by nested tuples, and builds one from them, for `fervor.nn._flattening`.
#include "python/bindings/Objects.h"

#include <algorithm>
#include <unordered_map>

namespace fervor::python {
namespace {

/// The first item of each tuple.
enum Tag : uint8_t { Static, Leaf, Shared, Submodule, Sequence, Mapping, Other };

/// The package's classes, and its functions for all that is neither a container nor a setting.
struct ModuleTrees {
  nb::object tensorType, state, moduleType, orderedDict;
  nb::object attributes, roleOf, withRole, newModule, flattenOther, buildOther;
};

class Describer {
public:
  Describer(const ModuleTrees &package, nb::list &leaves) : package(package), leaves(leaves) {}

  nb::object describe(nb::handle value);

private:
  template <typename... Fields>
  static nb::object tagged(Tag tag, Fields... fields) {
    return nb::make_tuple(static_cast<int>(tag), fields...);
  }
  nb::object describeAll(nb::handle values) {
    Level level;
    return mapped(itemsOf(values), [&](nb::handle value) { return describe(value); });
  }
  nb::object describeMapping(Tag tag, nb::handle kind, nb::handle mapping) {
    return tagged(tag, kind, itemsOf(mapping),
                  describeAll(checked(PyMapping_Values(mapping.ptr()))));
  }

  const ModuleTrees &package;
  nb::list &leaves;
  std::unordered_map<PyObject *, size_t> seen;
};

bool isSetting(nb::handle value) {
  PyObject *object = value.ptr();
  auto isText = [](nb::handle item) { return PyUnicode_CheckExact(item.ptr()); };
  if (PyTuple_CheckExact(object))
    return std::ranges::all_of(std::span(&PyTuple_GET_ITEM(object, 0), PyTuple_GET_SIZE(object)),
                               isText);
  return value.is_none() || PyBool_Check(object) || PyLong_CheckExact(object) ||
         PyFloat_CheckExact(object) || isText(value);
}

nb::object Describer::describe(nb::handle value) {
  nb::handle kind = value.type();
  if (isSetting(value))
    return tagged(Static, value, kind);
  bool isTensor = kind.is(package.tensorType);
  if (isTensor && !traceOf(value).is(package.state)) {
    leaves.append(value);
    return tagged(Leaf, nb::none());
  }
  if (isTensor ||
      PyObject_TypeCheck(value.ptr(), reinterpret_cast<PyTypeObject *>(package.moduleType.ptr()))) {
    if (auto [entry, isNew] = seen.try_emplace(value.ptr(), seen.size()); !isNew)
      return tagged(Shared, entry->second);
    if (!isTensor)
      return describeMapping(Submodule, kind, package.attributes(value));
    leaves.append(value);
    return tagged(Leaf, package.roleOf(value));
  }
  if (kind.is(&PyList_Type) || kind.is(&PyTuple_Type))
    return tagged(Sequence, kind, describeAll(value));
  if (kind.is(&PyDict_Type) || kind.is(package.orderedDict))
    return describeMapping(Mapping, kind, value);
  nb::object pair = package.flattenOther(value);
  return tagged(Other, nb::handle(fieldsOf<2>(pair)[1]), describeAll(fieldsOf<2>(pair)[0]));
}

class Builder {
public:
  Builder(const ModuleTrees &package, nb::handle leaves) : package(package), leaves(leaves) {}

  nb::object build(nb::handle description);

private:
  nb::object buildAll(nb::handle descriptions) {
    Level level;
    return mapped(itemsOf(descriptions), [&](nb::handle each) { return build(each); });
  }
  void fill(nb::handle mapping, nb::handle keys, nb::handle descriptions) {
    nb::object values = buildAll(descriptions);
    for (size_t index = 0, count = nb::len(values); index < count; ++index)
      mapping[keys[index]] = values[index];
  }

  const ModuleTrees &package;
  nb::handle leaves;
  nb::list made;
};

nb::object Builder::build(nb::handle description) {
  nb::object first = description[1];
  switch (nb::cast<int>(description[0])) {
  case Static:
    return first;
  case Leaf: {
    nb::object leaf = takeLeaf(leaves);
    if (first.is_none())
      return leaf;
    if (!leaf.type().is(package.tensorType) || !traceOf(leaf).is(package.state))
      leaf = package.withRole(leaf, first);
    made.append(leaf);
    return leaf;
  }
  case Shared:
    return nb::handle(made)[first];
  case Submodule: {
    nb::object module = package.newModule(first);
    made.append(module);
    fill(checked(PyObject_GenericGetDict(module.ptr(), nullptr)), description[2], description[3]);
    return module;
  }
  case Sequence:
    return first(buildAll(description[2]));
  case Mapping: {
    nb::object mapping = first();
    fill(mapping, description[2], description[3]);
    return mapping;
  }
  default:
    return package.buildOther(first, buildAll(description[2]));
  }
}

} // namespace

void defineModuleTrees(nb::module_ &module) {
  using Type = nb::type_object;
  using Function = nb::callable;
  nb::class_<ModuleTrees>(module, "ModuleTrees", nb::is_final())
      .def(nb::init<Type, nb::object, Type, Type, Function, Function, Function, Function, Function,
                    Function>(),
           nb::kw_only(), nb::arg("tensor"), nb::arg("state"), nb::arg("module"),
           nb::arg("ordered_dict"), nb::arg("attributes"), nb::arg("role_of"), nb::arg("with_role"),
           nb::arg("new_module"), nb::arg("flatten_other"), nb::arg("build_other"))
      .def("describe", [](const ModuleTrees &self, nb::handle value,
                          nb::list leaves) { return Describer(self, leaves).describe(value); })
      .def("build",
           [](const ModuleTrees &self, nb::handle description, const nb::iterator &leaves) {
             return Builder(self, leaves).build(description);
           });
}

} // namespace fervor::python
