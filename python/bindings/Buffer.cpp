#include "python/bindings/DLPack.h"
#include "python/bindings/ReleasedGil.h"
#include "python/bindings/Scalars.h"
#include "runtime/api/TensorDevice.h"

#include <algorithm>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>

namespace fervor::python {
namespace {

using IntegerPair = std::pair<int32_t, int32_t>;

ElementType toElement(int64_t code) {
  if (std::optional<ElementType> element = elementTypeFromCode(code))
    return *element;
  raise(PyExc_ValueError, "no element type has the code " + std::to_string(code));
}

Tensor movedTo(const Tensor &tensor, TensorDevice *device) {
  if (tensor.device == device)
    return tensor;
  return valueOrRaise(withoutGil([&] { return TensorDevice::transfer(tensor, device); }));
}

Buffer moveBuffer(const Buffer &buffer, const std::string &device) {
  return {movedTo(buffer.tensor, valueOrRaise(TensorDevice::open(device)))};
}

/// Kernels rely on a bool being 0 or 1, which bytes from elsewhere need not be.
Tensor withValidBools(Tensor tensor) {
  if (tensor.element != ElementType::Bool)
    return tensor;
  if (tensor.device)
    return movedTo(withValidBools(movedTo(tensor, nullptr)), tensor.device);
  std::span bytes(static_cast<const uint8_t *>(tensor.data.get()), tensor.byteSize());
  uint8_t usedBits = 0;
  for (uint8_t byte : bytes)
    usedBits |= byte;
  if (usedBits <= 1)
    return tensor;
  Tensor valid = valueOrRaise(Tensor::allocate(tensor.element, tensor.shape));
  std::ranges::transform(bytes, static_cast<uint8_t *>(valid.data.get()),
                         [](uint8_t byte) { return byte != 0; });
  return valid;
}

nb::object shapeOf(Buffer &buffer) {
  if (!buffer.shape.is_valid()) {
    const Shape &shape = buffer.tensor.shape;
    nb::object tuple = checked(PyTuple_New(std::ssize(shape)));
    for (size_t axis = 0; axis < shape.size(); ++axis)
      PyTuple_SET_ITEM(tuple.ptr(), axis, nb::int_(shape[axis]).release().ptr());
    buffer.shape = std::move(tuple);
  }
  return buffer.shape;
}

Buffer reshape(const Buffer &buffer, nb::handle sizes) {
  const Tensor &tensor = buffer.tensor;
  Shape shape = toSizes(sizes);
  if (byteSizeOf(tensor.element, shape) != tensor.byteSize())
    raise(PyExc_ValueError,
          "cannot reshape " + describeShape(tensor.shape) + " to " + describeShape(shape));
  return {{tensor.element, std::move(shape), tensor.data, tensor.isResult, tensor.device}};
}

Buffer viewAs(const Buffer &buffer, int64_t code) {
  const Tensor &tensor = buffer.tensor;
  ElementType element = toElement(code);
  if (byteWidth(element) != byteWidth(tensor.element))
    raise(PyExc_ValueError, "cannot view " + std::string(nameOf(tensor.element)) + " as " +
                                std::string(nameOf(element)) + ": their widths differ");
  return {withValidBools({element, tensor.shape, tensor.data, tensor.isResult, tensor.device})};
}

nb::object item(const Buffer &buffer) {
  const Tensor &tensor = buffer.tensor;
  if (tensor.byteSize() != byteWidth(tensor.element))
    raise(PyExc_ValueError, "only a tensor of one element is a number, and this has the shape " +
                                describeShape(tensor.shape));
  return loadScalar(tensor.element, movedTo(tensor, nullptr).data.get());
}

Buffer scalar(nb::handle value, int64_t code) {
  Tensor tensor = valueOrRaise(Tensor::allocate(toElement(code), {}));
  storeScalar(tensor.element, tensor.data.get(), value);
  return {std::move(tensor)};
}

Buffer fromDLPack(nb::handle source) {
  if (nb::isinstance<Buffer>(source))
    return nb::cast<const Buffer &>(source);
  return {withValidBools(importTensor(source))};
}

nb::object toDLPack(const Buffer &buffer, nb::handle stream, std::optional<IntegerPair> maxVersion,
                    std::optional<IntegerPair> device, std::optional<bool> copy) {
  if (!stream.is_none())
    raise(PyExc_ValueError, "a tensor on the CPU takes no stream");
  if (device && *device != IntegerPair(dlpackCpu, 0))
    raise(PyExc_BufferError, "a tensor can be exported only to the CPU");
  if (buffer.tensor.device && copy == false)
    raise(PyExc_BufferError,
          "a tensor on '" + buffer.tensor.device->name + "' can be exported only as a copy");
  return exportTensor(movedTo(buffer.tensor, nullptr), maxVersion && maxVersion->first >= 1,
                      copy.value_or(false));
}

nb::object toNumPy(nb::pointer_and_handle<Buffer> self) {
  // A guarded initialiser could deadlock, since importing lets other threads run.
  static constinit PyObject *fromDLPack = nullptr;
  if (!fromDLPack)
    fromDLPack = nb::getattr(nb::module_::import_("numpy"), "from_dlpack").release().ptr();
  nb::handle convert(fromDLPack);
  if (self.p->tensor.element == ElementType::BFloat16)
    return convert(viewAs(*self.p, static_cast<int64_t>(ElementType::UInt16)));
  return convert(self.h);
}

std::string describe(const Buffer &buffer) {
  return "<Buffer of " + std::string(nameOf(buffer.tensor.element)) + ", with the shape " +
         describeShape(buffer.tensor.shape) + ">";
}

} // namespace

nb::object signatureOf(Buffer &buffer) {
  if (!buffer.signature.is_valid()) {
    std::span<const std::byte> shape = std::as_bytes(std::span(buffer.tensor.shape));
    auto device = std::as_bytes(std::span(&buffer.tensor.device, 1));
    buffer.signature =
        checked(PyBytes_FromStringAndSize(nullptr, std::ssize(device) + std::ssize(shape) + 1));
    auto *bytes = reinterpret_cast<std::byte *>(PyBytes_AS_STRING(buffer.signature.ptr()));
    bytes = std::ranges::copy(device, bytes).out;
    *std::ranges::copy(shape, bytes).out = static_cast<std::byte>(buffer.tensor.element);
  }
  return buffer.signature;
}

void defineBuffer(nb::module_ &module) {
  nb::class_<Buffer>(module, "Buffer", nb::is_final(), nb::is_weak_referenceable())
      .def_static("from_dlpack", fromDLPack, nb::arg("source").none())
      .def_static("scalar", scalar, nb::arg("value").none(), nb::arg("element"))
      .def_prop_ro("shape", shapeOf)
      .def_prop_ro("element",
                   [](const Buffer &self) { return static_cast<int>(self.tensor.element); })
      .def_prop_ro("signature", signatureOf)
      .def_prop_ro("device",
                   [](const Buffer &self) {
                     return self.tensor.device ? self.tensor.device->name.c_str() : "cpu";
                   })
      .def("to", moveBuffer, nb::arg("device"))
      .def("reshape", reshape, nb::arg("shape"))
      .def("view_as", viewAs, nb::arg("element"))
      .def("item", item)
      .def("to_numpy", toNumPy)
      .def("__dlpack__", toDLPack, nb::kw_only(), nb::arg("stream") = nb::none(),
           nb::arg("max_version") = nb::none(), nb::arg("dl_device") = nb::none(),
           nb::arg("copy") = nb::none())
      .def("__dlpack_device__", [](const Buffer &) { return IntegerPair(dlpackCpu, 0); })
      .def("__repr__", describe);
}

} // namespace fervor::python
