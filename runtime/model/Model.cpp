#include "runtime/model/Model.h"

#include "runtime/core/DiskCache.h"

#include <algorithm>
#include <climits>
#include <cstdio>
#include <cstring>
#include <fcntl.h>
#include <random>
#include <sys/stat.h>

namespace fervor::runtime {

using std::to_string;

static Status invalid(std::string message) {
  return {Status::Code::InvalidValue, std::move(message)};
}

/// Gives `errno`, or zero. A file is replaced by a rename, and a link to it stays a link.
static int writeWholeFile(const std::string &path, std::span<const std::string_view> pieces) {
  // A rename would put a file in the place of a device or a pipe.
  if (struct stat facts; stat(path.c_str(), &facts) == 0 && !S_ISREG(facts.st_mode)) {
    File file(open(path.c_str(), O_WRONLY | O_CLOEXEC));
    return file && file.writeAll(pieces) ? 0 : errno;
  }
  char resolved[PATH_MAX];
  std::string target = realpath(path.c_str(), resolved) ? resolved : path;
  std::string partial = target + ".partial-" + to_string(std::random_device()());
  File file(open(partial.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (file && file.writeAll(pieces) && fsync(file.descriptor) == 0 &&
      std::rename(partial.c_str(), target.c_str()) == 0)
    return 0;
  int error = errno;
  if (file)
    unlink(partial.c_str());
  return error;
}

Result<Model> Model::create(ModelDescription description, std::vector<Tensor> weights) {
  if (const char *part = invalidPartOf(description))
    return invalid(std::string("it has an invalid ") + part);
  Model model;
  for (const ModelDescription::Stage &stage : description.stages) {
    std::optional<Executable> &loaded = model.stages.emplace_back();
    if (stage.plan.empty())
      continue;
    Result<Executable> executable = Executable::load(stage.plan);
    if (!executable)
      return executable.status();
    if (!executable->runsOnHost())
      return invalid("a saved model runs only on the CPU");
    loaded.emplace(std::move(*executable));
  }
  model.facts = std::move(description);
  model.weights = std::move(weights);
  return model;
}

Result<Model> Model::fromContent(const Mapping &content) {
  Result<ModelFile> file = readModel(content.bytes);
  if (!file)
    return file.status();
  std::vector<Tensor> weights;
  for (const ModelDescription::Weight &weight : file->description.weights) {
    // No plan writes to an input that a run did not make.
    auto *data = const_cast<char *>(file->weights[weights.size()].data());
    weights.push_back({weight.element, weight.shape, Memory(content.owner, data)});
  }
  return create(std::move(file->description), std::move(weights));
}

Result<Model> Model::load(const std::string &path) {
  Result<Mapping> content = mapModelFile(path);
  Result<Model> model = content ? fromContent(*content) : content.status();
  if (!model)
    return Status{model.status().code,
                  "cannot load the model '" + path + "': " + model.status().message};
  return model;
}

std::optional<Model> Model::loadFromCache(std::string_view key) {
  if (std::optional<Mapping> content = mapCacheEntry(key))
    if (Result<Model> model = fromContent(*content))
      return std::move(*model);
  return std::nullopt;
}

std::vector<std::string_view> Model::content(size_t offset, std::string &storage) const {
  std::vector<std::string_view> bytes;
  bytes.reserve(weights.size());
  for (const Tensor &weight : weights)
    bytes.emplace_back(static_cast<const char *>(weight.data.get()), weight.byteSize());
  return writeModel(facts, bytes, offset, storage);
}

void Model::saveToCache(std::string_view key) const {
  std::string storage;
  writeCacheEntry(key, content(cacheValueOffset(key), storage));
}

Status Model::save(const std::string &path) const {
  std::string storage;
  std::vector<std::string_view> pieces = content(Envelope::headerSize, storage);
  std::string header = ModelDescription::envelope.headerFor(pieces);
  pieces.insert(pieces.begin(), header);
  if (int error = writeWholeFile(path, pieces))
    return {Status::Code::Failed, "cannot write '" + path + "': " + std::strerror(error)};
  return {};
}

/// The slots and the symbols of one run.
class Model::Run {
public:
  explicit Run(const Model &model)
      : facts(model.facts), slots(facts.slotCount), made(facts.slotCount),
        symbols(facts.symbols.size(), unknown) {
    for (size_t index = 0; index < model.weights.size(); ++index)
      slots[facts.weights[index].slot] = &model.weights[index];
  }

  Status bind(const ModelDescription::Input &declared, const Tensor &input);
  Status execute(const ModelDescription::Stage &stage, const Executable &executable,
                 const std::function<bool()> &shouldStop);
  Status read(const ModelDescription::Read &read);
  void keep(ModelDescription::Slot slot, Tensor tensor) {
    slots[slot] = &(made[slot] = std::move(tensor));
  }
  const Tensor &at(ModelDescription::Slot slot) const { return *slots[slot]; }

private:
  static constexpr int64_t unknown = -1;
  Status wrongShape(const ModelDescription::Input &declared, const Tensor &input) const;

  const ModelDescription &facts;
  std::vector<const Tensor *> slots;
  std::vector<Tensor> made;
  std::vector<int64_t> symbols;
};

Status Model::Run::wrongShape(const ModelDescription::Input &declared, const Tensor &input) const {
  std::string expected;
  for (int64_t size : declared.shape) {
    expected += expected.empty() ? "" : ", ";
    expected += size >= 0 ? to_string(size) : facts.symbols[~size];
    if (size < 0 && symbols[~size] != unknown)
      expected += " = " + to_string(symbols[~size]);
  }
  return invalid("the input '" + declared.name + "' has the shape " + describeShape(input.shape) +
                 ", but must have the shape (" + expected + ")");
}

Status Model::Run::bind(const ModelDescription::Input &declared, const Tensor &input) {
  if (input.element != declared.element)
    return {Status::Code::InvalidType, "the input '" + declared.name + "' has the dtype " +
                                           std::string(nameOf(input.element)) + ", but must have " +
                                           std::string(nameOf(declared.element))};
  if (input.device)
    return invalid("the input '" + declared.name + "' must be on the CPU");
  if (input.shape.size() != declared.shape.size())
    return wrongShape(declared, input);
  for (size_t axis = 0; axis < input.shape.size(); ++axis) {
    int64_t size = declared.shape[axis];
    if (size < 0 && symbols[~size] == unknown)
      symbols[~size] = input.shape[axis];
    if (input.shape[axis] != (size < 0 ? symbols[~size] : size))
      return wrongShape(declared, input);
  }
  slots[declared.slot] = &input;
  return {};
}

Status Model::Run::execute(const ModelDescription::Stage &stage, const Executable &executable,
                           const std::function<bool()> &shouldStop) {
  std::vector<const Tensor *> inputs(stage.inputs.size());
  std::ranges::transform(stage.inputs, inputs.begin(), [&](auto slot) { return slots[slot]; });
  std::vector<int64_t> sizes;
  for (uint32_t symbol : executable.freeSymbols())
    sizes.push_back(symbol < symbols.size() ? symbols[symbol] : unknown);
  Result<std::vector<Tensor>> outputs = executable.run(inputs, sizes, shouldStop);
  if (!outputs)
    return outputs.status();
  if (outputs->size() != stage.outputs.size())
    return invalid("a stage of the model does not fit its plan");
  for (size_t index = 0; index < outputs->size(); ++index)
    keep(stage.outputs[index], std::move((*outputs)[index]));
  return {};
}

Status Model::Run::read(const ModelDescription::Read &read) {
  using Kind = ModelDescription::Read::Kind;
  const Tensor &tensor = at(read.slot);
  if (tensor.element != ElementType::Int64 ||
      tensor.byteSize() != std::ssize(read.kinds) * int64_t{sizeof(int64_t)})
    return invalid("a tensor that decides a shape is not as when the model was compiled");
  auto next = symbols.begin();
  for (size_t index = 0; index < read.kinds.size(); ++index) {
    int64_t value = static_cast<const int64_t *>(tensor.data.get())[index];
    Kind kind = read.kinds[index];
    next = std::find(next, symbols.end(), unknown);
    if (kind == Kind::Same ? value != read.examples[index]
                           : next == symbols.end() || (value < 0) != (kind == Kind::Negative))
      return invalid("a value that decides a shape or a branch is " + to_string(value) +
                     ", but the model was compiled for one like " +
                     to_string(read.examples[index]));
    if (kind != Kind::Same)
      *next = value < 0 ? ~value : value;
  }
  return {};
}

Result<std::vector<Tensor>> Model::run(std::span<const Tensor *const> inputs, uint64_t key,
                                       const std::function<bool()> &shouldStop) const {
  if (inputs.size() != facts.inputs.size())
    return Status{Status::Code::InvalidType, "the model takes " + to_string(facts.inputs.size()) +
                                                 " inputs, not " + to_string(inputs.size())};
  Run run(*this);
  for (size_t index = 0; index < inputs.size(); ++index)
    if (Status status = run.bind(facts.inputs[index], *inputs[index]); status.failed())
      return status;
  if (facts.draws != 0)
    run.keep(facts.keySlot, {ElementType::UInt64, {}, std::make_shared<uint64_t>(key)});
  for (size_t index = 0; index < stages.size(); ++index) {
    const ModelDescription::Stage &stage = facts.stages[index];
    if (const std::optional<Executable> &executable = stages[index])
      if (Status status = run.execute(stage, *executable, shouldStop); status.failed())
        return status;
    for (const ModelDescription::Read &read : stage.reads)
      if (Status status = run.read(read); status.failed())
        return status;
  }
  std::vector<Tensor> outputs;
  outputs.reserve(facts.outputs.size());
  for (const ModelDescription::Output &output : facts.outputs)
    outputs.push_back(run.at(output.slot));
  return outputs;
}

} // namespace fervor::runtime
