#include "python/bindings/Bindings.h"
#include "python/bindings/ReleasedGil.h"
#include "runtime/api/TensorDevice.h"
#include "runtime/async/ThreadPool.h"
#include "runtime/core/DiskCache.h"
#include "runtime/driver/Plugins.h"

#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

namespace fervor::python {

void raise(PyObject *type, const std::string &message) {
  // A kernel's message may hold any bytes.
  nb::object text =
      checked(PyUnicode_DecodeUTF8(message.data(), std::ssize(message), "backslashreplace"));
  PyErr_SetObject(type, text.ptr());
  throw nb::python_error();
}

void raise(const Status &status) {
  switch (status.code) {
  case Status::Code::OutOfRange:
    raise(PyExc_IndexError, status.message);
  case Status::Code::OutOfMemory:
    raise(PyExc_MemoryError, status.message);
  case Status::Code::InvalidValue:
    raise(PyExc_ValueError, status.message);
  case Status::Code::InvalidType:
    raise(PyExc_TypeError, status.message);
  default:
    raise(PyExc_RuntimeError, status.message);
  }
}

std::vector<int64_t> toSizes(nb::handle sequence) {
  nb::object items = checked(PySequence_Tuple(sequence.ptr()));
  std::vector<int64_t> sizes(PyTuple_GET_SIZE(items.ptr()));
  for (size_t index = 0; index < sizes.size(); ++index) {
    sizes[index] = PyNumber_AsSsize_t(PyTuple_GET_ITEM(items.ptr(), index), PyExc_ValueError);
    if (sizes[index] == -1 && PyErr_Occurred())
      throw nb::python_error();
  }
  return sizes;
}

static void checkKey(std::string_view key) {
  if (!isCacheKey(key))
    raise(PyExc_ValueError,
          "a cache key is a digest in lower-case hexadecimal, not '" + std::string(key) + "'");
}

static nb::object readCache(std::string_view key) {
  checkKey(key);
  std::optional<std::string> value = withoutGil([&] { return readCacheEntry(key); });
  if (!value)
    return nb::none();
  return nb::bytes(value->data(), value->size());
}

static void writeCache(std::string_view key, const nb::bytes &value) {
  checkKey(key);
  std::string_view bytes(value.c_str(), value.size());
  ReleasedGil gil;
  writeCacheEntry(key, bytes);
}

static nb::object compilerPath() {
  std::string path = libraryFolder();
  path.resize(path.size() - std::string_view("lib/fervor").size());
  return checked(PyUnicode_DecodeFSDefault((path + "bin/fervor").c_str()));
}

static std::string openTensorDevice(std::string_view name) {
  TensorDevice *device = valueOrRaise(TensorDevice::open(name));
  return device ? device->name : "cpu";
}

static void synchronize(std::string_view name) {
  TensorDevice *device = valueOrRaise(TensorDevice::open(name));
  Status status = withoutGil([&] { return device ? device->synchronize() : Status(); });
  if (status.failed())
    raise(status);
}

} // namespace fervor::python

NB_MODULE(_core, module) {
  using namespace fervor::python;
  // Tensors that are alive at exit are no fault.
  nb::set_leak_warnings(false);
  defineBuffer(module);
  defineExecutable(module);
  defineModel(module);
  defineModuleTrees(module);
  defineProfile(module);
  definePytrees(module);
  defineSlots(module);
  module.def("compiler_path", compilerPath);
  module.def("thread_count", fervor_thread_count);
  module.def("open_device", openTensorDevice, nb::arg("name"));
  module.def("device_count",
             [](const std::string &plugin) { return valueOrRaise(Device::count(plugin)); });
  module.def("synchronize", synchronize, nb::arg("name"));
  module.def("finish_work", TensorDevice::finishAll);
  module.def("read_cache", readCache, nb::arg("key"));
  module.def("write_cache", writeCache, nb::arg("key"), nb::arg("value"));
}
