// The content of a model's file: the description's fields, and then each weight, aligned.
#include "runtime/model/Description.h"

#include "runtime/core/Fields.h"
#include "runtime/core/Tensor.h"

#include <algorithm>
#include <cstring>
#include <fcntl.h>
#include <sys/stat.h>

namespace fervor::runtime {

using Model = ModelDescription;

static void fields(auto &io, Is<Model::Input> auto &x) { io(x.name, x.element, x.shape, x.slot); }
static void fields(auto &io, Is<Model::Output> auto &y) { io(y.name, y.element, y.shape, y.slot); }
static void fields(auto &io, Is<Model::Weight> auto &w) { io(w.element, w.shape, w.slot); }
static void fields(auto &io, Is<Model::Read> auto &r) { io(r.slot, r.kinds, r.examples); }
static void fields(auto &io, Is<Model::Stage> auto &s) { io(s.plan, s.inputs, s.outputs, s.reads); }
static void fields(auto &io, Is<Model> auto &model) {
  io(model.inputs, model.outputs, model.symbols, model.weights, model.stages, model.slotCount,
     model.keySlot, model.draws, model.metadata);
}

static bool isElement(ElementType element) {
  return elementTypeFromCode(static_cast<int64_t>(element)).has_value();
}

static size_t paddingAt(size_t offset) { return -offset % Model::alignment; }

std::optional<int64_t> byteSizeOf(const Model::Weight &weight) {
  return isElement(weight.element) ? byteSizeOf(weight.element, weight.shape) : std::nullopt;
}

const char *invalidPartOf(const Model &model) {
  constexpr uint32_t maxSlots = 1 << 24;
  if (model.slotCount > maxSlots)
    return "number of slots";
  std::vector<bool> isFilled(model.slotCount);
  auto fills = [&](Model::Slot slot) { return slot < model.slotCount && (isFilled[slot] = true); };
  auto finds = [&](Model::Slot slot) { return slot < model.slotCount && isFilled[slot]; };
  auto isSize = [&](int64_t size) { return size >= -std::ssize(model.symbols); };
  for (const Model::Input &input : model.inputs)
    if (!isElement(input.element) || !fills(input.slot) ||
        !std::ranges::all_of(input.shape, isSize))
      return "input";
  for (const Model::Weight &weight : model.weights)
    if (!byteSizeOf(weight) || !fills(weight.slot))
      return "weight";
  if (model.draws != 0 && !fills(model.keySlot))
    return "key";
  for (const Model::Stage &stage : model.stages) {
    if (!std::ranges::all_of(stage.inputs, finds) || !std::ranges::all_of(stage.outputs, fills) ||
        (stage.plan.empty() && !stage.outputs.empty()))
      return "stage";
    for (const Model::Read &read : stage.reads)
      if (!finds(read.slot) || read.kinds.size() != read.examples.size())
        return "read";
  }
  for (const Model::Output &output : model.outputs)
    if (!isElement(output.element) || !finds(output.slot))
      return "output";
  return nullptr;
}

std::vector<std::string_view> writeModel(const Model &description,
                                         std::span<const std::string_view> weights, size_t offset,
                                         std::string &storage) {
  static constexpr char zeros[Model::alignment] = {};
  FieldWriter writer{Model::envelope.version};
  writer(description);
  storage = std::move(writer.bytes);
  std::vector<std::string_view> pieces{storage};
  for (std::string_view weight : weights) {
    offset += pieces.back().size();
    pieces.emplace_back(zeros, paddingAt(offset));
    offset += pieces.back().size();
    pieces.push_back(weight);
  }
  return pieces;
}

Result<ModelFile> readModel(std::string_view content) {
  ModelFile file;
  FieldReader reader{content, Model::envelope.version};
  reader(file.description);
  if (const char *part = reader.ranOut ? nullptr : invalidPartOf(file.description))
    return Status{Status::Code::InvalidValue, std::string("it has an invalid ") + part};
  for (const Model::Weight &weight : file.description.weights) {
    reader.take(paddingAt(reinterpret_cast<uintptr_t>(reader.rest.data())));
    file.weights.push_back(reader.take(byteSizeOf(weight).value_or(0)));
  }
  if (reader.ranOut || !reader.rest.empty())
    return Status{Status::Code::InvalidValue, "it is malformed"};
  return file;
}

Result<Mapping> mapModelFile(const std::string &path) {
  File file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat facts;
  if (!file || fstat(file.descriptor, &facts) != 0)
    return Status{Status::Code::Failed, std::strerror(errno)};
  if (!S_ISREG(facts.st_mode))
    return Status{Status::Code::InvalidValue, "it is not a file"};
  std::optional<Mapping> mapping = file.map(facts.st_size);
  if (!mapping)
    return Status{Status::Code::Failed, std::strerror(errno)};
  std::string problem;
  std::optional<std::string_view> content = Model::envelope.open(mapping->bytes, problem);
  if (!content)
    return Status{Status::Code::InvalidValue, "it " + problem};
  return Mapping{mapping->owner, *content};
}

} // namespace fervor::runtime
