// Reads a saved model or a plan, and checks inputs against each plan. No machine code is loaded.
#include "runtime/executor/Sizes.h"
#include "runtime/model/Description.h"
#include "tests/fuzz/Require.h"

#include <algorithm>
#include <cstring>
#include <memory>

namespace fervor::runtime {
namespace {

using fuzz::require;
using Model = ModelDescription;

std::string_view contentOf(std::string_view file) {
  return file.substr(std::min(file.size(), Envelope::headerSize));
}

/// Keeps the version, and makes the rest of the header right, so that the parser is reached.
std::string repairedPlan(std::string_view file) {
  return Envelope{"FERVORPL", Envelope::versionOf(file)}.seal(contentOf(file));
}

/// A copy that is aligned as a mapped file is, and that ends where the sanitizer's guard begins.
struct AlignedFile {
  explicit AlignedFile(std::string_view file) {
    void *memory = nullptr;
    require(posix_memalign(&memory, Model::alignment, file.size()) == 0, "there is memory");
    owner.reset(static_cast<char *>(memory));
    bytes = {owner.get(), file.copy(owner.get(), file.size())};
  }

  std::unique_ptr<char, decltype(&std::free)> owner{nullptr, std::free};
  std::string_view bytes;
};

void bindSizes(const Plan &plan, int64_t freeSize) {
  std::vector<Tensor> tensors;
  for (const Plan::TensorType &type : plan.inputs) {
    Shape &shape = tensors.emplace_back(type.element).shape;
    for (Plan::Size size : type.shape) {
      const Plan::SizeStep &step = plan.sizes[size];
      shape.push_back(step.kind == Plan::SizeStep::Kind::Constant ? step.left : freeSize);
    }
  }
  std::vector<const Tensor *> inputs(tensors.size());
  std::ranges::transform(tensors, inputs.begin(), [](const Tensor &tensor) { return &tensor; });
  SizeBinder binder(plan);
  std::vector<int64_t> given(binder.freeSymbols().size(), freeSize), sizes(plan.sizes.size());
  Status status = binder.bind(plan, inputs, given, sizes);
  require(status.code != Status::Code::InvalidType, "a plan takes the dtypes that it declares");
}

void checkPlan(std::string_view file) {
  std::string error, repaired = repairedPlan(file);
  (void)readPlan(file, error);
  error.clear();
  std::optional<Plan> plan = readPlan(repaired, error);
  require(plan.has_value() == error.empty(), "a refusal gives its reason");
  if (!plan)
    return;
  require(contentOf(writePlan(*plan)).starts_with(contentOf(repaired)), "a plan writes as it read");
  for (int64_t size : {int64_t{0}, int64_t{3}, INT64_MAX})
    bindSizes(*plan, size);
}

void checkModel(std::string_view bytes) {
  AlignedFile file(bytes);
  std::string problem;
  (void)Model::envelope.open(file.bytes, problem);
  Result<ModelFile> model = readModel(contentOf(file.bytes));
  if (!model)
    return;
  const Model &description = model->description;
  for (size_t index = 0; index < description.weights.size(); ++index) {
    const Model::Weight &weight = description.weights[index];
    std::string_view data = model->weights[index];
    require(byteSizeOf(weight.element, weight.shape) == std::ssize(data), "a weight is a tensor");
    require(reinterpret_cast<uintptr_t>(data.data()) % Model::alignment == 0, "it is aligned");
  }
  for (const Model::Stage &stage : description.stages)
    if (!stage.plan.empty())
      checkPlan(stage.plan);
}

/// A real model is nearly all machine code, on which mutations would be wasted. This gives the
/// model without it, or one of its plans, or nothing if there was no code.
std::string withoutCode(std::string_view bytes, unsigned choice) {
  AlignedFile file(bytes);
  Result<ModelFile> model = readModel(contentOf(file.bytes));
  if (!model)
    return {};
  std::vector<std::string> plans;
  std::string error, storage, result(bytes.substr(0, Envelope::headerSize));
  for (Model::Stage &stage : model->description.stages)
    if (std::optional<Plan> plan = readPlan(stage.plan, error); plan && !plan->code.empty()) {
      plan->code = plan->report = "";
      plans.push_back(stage.plan = writePlan(*plan));
    }
  if (plans.empty())
    return {};
  if (choice % 2 == 0)
    return plans[choice / 2 % plans.size()];
  model->description.metadata.clear();
  for (std::string_view piece :
       writeModel(model->description, model->weights, result.size(), storage))
    result += piece;
  return result;
}

} // namespace
} // namespace fervor::runtime

extern "C" size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t maxSize);

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t maxSize,
                                          unsigned seed) {
  constexpr size_t mostGrowth = 256;
  char *bytes = reinterpret_cast<char *>(data);
  if (std::string small = fervor::runtime::withoutCode({bytes, size}, seed); !small.empty())
    return small.copy(bytes, maxSize);
  return LLVMFuzzerMutate(data, size, std::min(maxSize, size + mostGrowth));
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  std::string_view bytes(reinterpret_cast<const char *>(data), size);
  fervor::runtime::checkModel(bytes);
  fervor::runtime::checkPlan(bytes);
  return 0;
}
