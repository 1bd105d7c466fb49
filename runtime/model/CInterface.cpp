// The functions of fervor.h.
#include "runtime/model/Model.h"
#include "runtime/model/fervor.h"

#include <algorithm>
#include <atomic>
#include <charconv>
#include <cstring>
#include <deque>
#include <random>

using namespace fervor::runtime;

static_assert(FERVOR_INVALID_VALUE == static_cast<int>(Status::Code::InvalidValue) &&
              FERVOR_INVALID_TYPE == static_cast<int>(Status::Code::InvalidType) &&
              FERVOR_INT64 == static_cast<int>(ElementType::Int64) &&
              FERVOR_FLOAT64 == static_cast<int>(ElementType::Float64));

struct fervor_model {
  Model model;
  std::deque<Shape> shapes;
  std::vector<fervor_port_t> inputs, outputs;
  mutable std::atomic<uint64_t> nextKey = uint64_t{std::random_device()()} << 32;
};

struct fervor_results {
  std::vector<Tensor> tensors;
  std::vector<fervor_tensor_t> views;
};

namespace {

thread_local std::string lastError;

fervor_status_t fail(const Status &status) {
  lastError = status.message;
  return static_cast<fervor_status_t>(status.code);
}

fervor_status_t refuseNull() { return fail({Status::Code::InvalidValue, "an argument is null"}); }

int64_t fixedSize(int64_t size) { return std::max<int64_t>(size, -1); }

int64_t fixedSize(const std::string &text) {
  int64_t size = -1;
  const char *end = text.data() + text.size();
  return std::from_chars(text.data(), end, size).ptr == end ? size : -1;
}

void describePorts(const auto &declared, std::deque<Shape> &shapes,
                   std::vector<fervor_port_t> &ports) {
  for (const auto &port : declared) {
    Shape &shape = shapes.emplace_back();
    for (const auto &size : port.shape)
      shape.push_back(fixedSize(size));
    ports.push_back(
        {port.name.c_str(), static_cast<int>(port.element), shape.size(), shape.data()});
  }
}

/// The tensor owns nothing, so no share of its data is counted.
Result<Tensor> borrow(const fervor_tensor_t &given, size_t position) {
  auto refuse = [&](Status::Code code, const char *fault) {
    return Status{code, "input " + std::to_string(position) + " has " + fault};
  };
  constexpr size_t maxRank = 32;
  std::optional<ElementType> element = elementTypeFromCode(given.dtype);
  if (!element)
    return refuse(Status::Code::InvalidType, "an unknown dtype");
  if (given.rank > maxRank || (given.rank != 0 && !given.shape))
    return refuse(Status::Code::InvalidValue, "no valid shape");
  Shape shape(given.shape, given.shape + given.rank);
  std::optional<int64_t> bytes = byteSizeOf(*element, shape);
  if (!bytes)
    return refuse(Status::Code::InvalidValue, "an impossible shape");
  if (*bytes == 0)
    return Tensor::allocate(*element, std::move(shape));
  if (!given.data || reinterpret_cast<uintptr_t>(given.data) % byteWidth(*element) != 0)
    return refuse(Status::Code::InvalidValue, "data that is null or not aligned");
  return Tensor{*element, std::move(shape), Memory(Memory(), const_cast<void *>(given.data))};
}

/// An output may be one of the inputs, whose memory the caller is free to reuse.
Status own(Tensor &output) {
  if (output.data.use_count() != 0)
    return {};
  Result<Tensor> copy = Tensor::allocate(output.element, output.shape);
  if (!copy)
    return copy.status();
  std::memcpy(copy->data.get(), output.data.get(), output.byteSize());
  output = std::move(*copy);
  return {};
}

} // namespace

const char *fervor_last_error() { return lastError.c_str(); }

size_t fervor_dtype_size(fervor_dtype_t dtype) {
  std::optional<ElementType> element = elementTypeFromCode(dtype);
  return element ? byteWidth(*element) : 0;
}

fervor_status_t fervor_model_load(const char *path, fervor_model_t **model) {
  if (model)
    *model = nullptr;
  if (!path || !model)
    return refuseNull();
  Result<Model> loaded = Model::load(path);
  if (!loaded)
    return fail(loaded.status());
  fervor_model &made = *(*model = new fervor_model{std::move(*loaded)});
  describePorts(made.model.description().inputs, made.shapes, made.inputs);
  describePorts(made.model.description().outputs, made.shapes, made.outputs);
  return FERVOR_OK;
}

void fervor_model_free(fervor_model_t *model) { delete model; }

size_t fervor_model_input_count(const fervor_model_t *model) {
  return model ? model->inputs.size() : 0;
}

size_t fervor_model_output_count(const fervor_model_t *model) {
  return model ? model->outputs.size() : 0;
}

const fervor_port_t *fervor_model_input(const fervor_model_t *model, size_t index) {
  return index < fervor_model_input_count(model) ? &model->inputs[index] : nullptr;
}

const fervor_port_t *fervor_model_output(const fervor_model_t *model, size_t index) {
  return index < fervor_model_output_count(model) ? &model->outputs[index] : nullptr;
}

fervor_status_t fervor_model_run(const fervor_model_t *model, const fervor_tensor_t *inputs,
                                 size_t input_count, fervor_results_t **results) {
  if (results)
    *results = nullptr;
  if (!model || !results || (input_count != 0 && !inputs))
    return refuseNull();
  std::deque<Tensor> tensors;
  std::vector<const Tensor *> addresses;
  for (size_t position = 0; position < input_count; ++position) {
    Result<Tensor> tensor = borrow(inputs[position], position);
    if (!tensor)
      return fail(tensor.status());
    addresses.push_back(&tensors.emplace_back(std::move(*tensor)));
  }
  Result<std::vector<Tensor>> outputs =
      model->model.run(addresses, model->nextKey.fetch_add(model->model.description().draws));
  if (!outputs)
    return fail(outputs.status());
  auto made = std::make_unique<fervor_results>(std::move(*outputs));
  for (Tensor &output : made->tensors) {
    if (Status status = own(output); status.failed())
      return fail(status);
    made->views.push_back({static_cast<int>(output.element), output.shape.size(),
                           output.shape.data(), output.data.get()});
  }
  *results = made.release();
  return FERVOR_OK;
}

const fervor_tensor_t *fervor_results_get(const fervor_results_t *results, size_t index) {
  return results && index < results->views.size() ? &results->views[index] : nullptr;
}

void fervor_results_free(fervor_results_t *results) { delete results; }
