#include "runtime/model/Model.h"

#include "python/bindings/Bindings.h"
#include "python/bindings/ReleasedGil.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

namespace fervor::python {
namespace {

using Description = ModelDescription;
using Slot = Description::Slot;
template <typename... Fields>
using Rows = std::vector<std::tuple<Fields...>>;
template <typename Size>
using Ports = Rows<std::string, uint8_t, std::vector<Size>, Slot>;
using Reads = Rows<Slot, std::vector<uint8_t>, std::vector<int64_t>>;

void create(Model *self, const Ports<int64_t> &inputs, const Ports<std::string> &outputs,
            std::vector<std::string> symbols, const Rows<const Buffer *, Slot> &weights,
            const Rows<nb::bytes, std::vector<Slot>, std::vector<Slot>, Reads> &stages,
            uint32_t slots, Slot keySlot, uint32_t draws, std::string metadata) {
  Description description{.symbols = std::move(symbols),
                          .slotCount = slots,
                          .keySlot = keySlot,
                          .draws = draws,
                          .metadata = std::move(metadata)};
  for (const auto &[name, element, shape, slot] : inputs)
    description.inputs.push_back({name, ElementType{element}, shape, slot});
  for (const auto &[name, element, shape, slot] : outputs)
    description.outputs.push_back({name, ElementType{element}, shape, slot});
  std::vector<Tensor> tensors;
  for (auto [buffer, slot] : weights) {
    if (!buffer || buffer->tensor.device)
      raise(PyExc_ValueError, "a saved model runs only on the CPU, so its weights must be there");
    description.weights.push_back({buffer->tensor.element, buffer->tensor.shape, slot});
    tensors.push_back(buffer->tensor);
  }
  for (const auto &[plan, sources, results, reads] : stages) {
    Description::Stage &stage =
        description.stages.emplace_back(std::string(plan.c_str(), plan.size()), sources, results);
    for (const auto &[slot, kinds, examples] : reads) {
      Description::Read &read = stage.reads.emplace_back(slot);
      read.examples = examples;
      for (uint8_t kind : kinds)
        read.kinds.push_back(Description::Read::Kind{kind});
    }
  }
  new (self) Model(valueOrRaise(Model::create(std::move(description), std::move(tensors))));
}

void raiseIfFailed(const Status &status) {
  if (status.code == Status::Code::Failed)
    raise(PyExc_OSError, status.message);
  if (status.failed())
    raise(status);
}

std::string toPath(const nb::bytes &bytes) {
  std::string path(bytes.c_str(), bytes.size());
  // The system would take what comes before it for the whole path.
  if (path.find('\0') != std::string::npos)
    raise(PyExc_ValueError, "a path cannot hold a null byte");
  return path;
}

void save(const Model &model, const nb::bytes &bytes) {
  std::string path = toPath(bytes);
  raiseIfFailed(withoutGil([&] { return model.save(path); }));
}

Model load(const nb::bytes &bytes) {
  std::string path = toPath(bytes);
  Result<Model> model = withoutGil([&] { return Model::load(path); });
  raiseIfFailed(model.status());
  return std::move(*model);
}

nb::object run(const Model &model, nb::handle inputs, uint64_t key) {
  nb::object kept = checked(PySequence_Tuple(inputs.ptr()));
  std::vector<const Tensor *> tensors;
  for (nb::handle input : kept)
    tensors.push_back(&nb::cast<const Buffer &>(input).tensor);
  return buffersOrRaise([&] {
    ReleasedGil gil;
    return model.run(tensors, key, [&] { return gil.isInterrupted(); });
  }());
}

auto inputsOf(const Model &model) {
  Rows<std::string, uint8_t, std::vector<int64_t>> ports;
  for (const Description::Input &input : model.description().inputs)
    ports.emplace_back(input.name, static_cast<uint8_t>(input.element), input.shape);
  return ports;
}

auto outputsOf(const Model &model) {
  Rows<std::string, uint8_t, std::vector<std::string>> ports;
  for (const Description::Output &output : model.description().outputs)
    ports.emplace_back(output.name, static_cast<uint8_t>(output.element), output.shape);
  return ports;
}

} // namespace

void defineModel(nb::module_ &module) {
  using namespace nb::literals;
  nb::class_<Model>(module, "Model", nb::is_final())
      .def("__init__", create, "inputs"_a, "outputs"_a, "symbols"_a, "weights"_a, "stages"_a,
           "slots"_a, "key_slot"_a, "draws"_a, "metadata"_a)
      .def_static("load", load)
      .def_static("load_from_cache",
                  [](const std::string &key) {
                    return withoutGil([&] { return Model::loadFromCache(key); });
                  })
      .def("save", save)
      .def("save_to_cache",
           [](const Model &model, const std::string &key) {
             withoutGil([&] { model.saveToCache(key); });
           })
      .def("run", run, "inputs"_a, "key"_a = 0)
      .def_prop_ro("inputs", inputsOf)
      .def_prop_ro("outputs", outputsOf)
      .def_prop_ro("symbols", [](const Model &model) { return model.description().symbols; })
      .def_prop_ro("draws", [](const Model &model) { return model.description().draws; })
      .def_prop_ro("metadata", [](const Model &model) { return model.description().metadata; });
}

} // namespace fervor::python
