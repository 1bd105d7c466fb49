#include "runtime/executor/Executable.h"

#include "runtime/api/DeviceRun.h"
#include "runtime/async/ThreadPool.h"
#include "runtime/core/InlineArray.h"
#include "runtime/executor/Interruption.h"
#include "runtime/executor/Processor.h"
#include "runtime/executor/Profile.h"

#include <algorithm>

namespace fervor::runtime {

using BufferKind = Plan::Buffer::Kind;

Executable::Executable(Plan loaded, Device &host, TensorDevice *device, std::vector<Kernel> kernels)
    : plan(std::move(loaded)), binder(plan), host(&host), device(device),
      kernels(std::move(kernels)) {
  std::string().swap(plan.code);
  sharedReport = std::make_shared<const std::string>(std::move(plan.report));
  for (const Plan::Buffer &buffer : plan.buffers)
    hasArena |= buffer.kind == BufferKind::Arena;
  for (const Plan::Launch &launch : plan.launches)
    widestLaunch = std::max({widestLaunch, launch.buffers.size(), launch.sizes.size()});
  std::vector<bool> overwrites(plan.buffers.size());
  for (const Plan::Overwrite &pair : plan.overwrites)
    overwrites[pair.buffer] = true;
  auto first = std::ranges::find_if(plan.launches, [&](const Plan::Launch &launch) {
    return std::ranges::any_of(launch.buffers, [&](uint32_t buffer) { return overwrites[buffer]; });
  });
  firstOverwritingLaunch = first - plan.launches.begin();
}

Result<Executable> Executable::load(std::string_view planFile) {
  std::string error;
  std::optional<Plan> plan = readPlan(planFile, error);
  if (!plan)
    return Status{Status::Code::InvalidValue, error};
  if (std::string missing = missingFeatures(plan->features); !missing.empty())
    return Status{Status::Code::InvalidValue,
                  "the code needs instructions that this CPU lacks: " + missing};
  Result<TensorDevice *> device = TensorDevice::open(plan->device);
  if (!device)
    return device.status();
  Result<Device *> host = Device::open("cpu");
  if (!host)
    return host.status();
  Result<std::vector<Kernel>> kernels =
      plan->kernels.empty() ? std::vector<Kernel>() : (*host)->load(plan->code, plan->kernels);
  if (!kernels)
    return kernels.status();
  if (*device)
    (*device)->context->forgetTables();
  return Executable(std::move(*plan), **host, *device, std::move(*kernels));
}

/// The sizes and the memory of one run.
class Executable::Run {
public:
  Run(const Executable &executable, std::span<const Tensor *const> inputs)
      : executable(executable), plan(executable.plan), inputs(inputs), sizes(plan.sizes.size()),
        addresses(plan.buffers.size()), results(plan.buffers.size()) {}

  Status bind(std::span<const int64_t> given) {
    return executable.binder.bind(plan, inputs, given, sizes.span());
  }
  void takeSpentInputs(std::span<const bool> isSpent);
  Status placeBuffers();
  Result<std::vector<Tensor>> makeOutputs();
  Status launchAll(Queue &queue, const std::function<bool()> &shouldStop);

private:
  static Status inconsistent(const char *what) {
    return {Status::Code::InvalidValue,
            std::string("the plan does not hold for these inputs: ") + what};
  }
  Status allocate(Plan::Size bytes, Memory &memory);

  const Executable &executable;
  const Plan &plan;
  std::span<const Tensor *const> inputs;
  InlineArray<int64_t, 128> sizes;
  InlineArray<void *, 64> addresses;
  InlineArray<Memory, 12> results;
  /// The allocator keeps it between runs, so that all executables share the same few.
  Memory arena;
  bool overwritesInputs = false;
};

void Executable::Run::takeSpentInputs(std::span<const bool> isSpent) {
  for (auto [buffer, input] : plan.overwrites) {
    const Tensor &spent = *inputs[input];
    if (isSpent[input] && spent.isResult && spent.data.use_count() == 1 && !results[buffer] &&
        spent.byteSize() == sizes[plan.buffers[buffer].bytes]) {
      results[buffer] = spent.data;
      overwritesInputs = true;
    }
  }
}

Status Executable::Run::allocate(Plan::Size bytes, Memory &memory) {
  if (sizes[bytes] < 0)
    return inconsistent("a buffer has a negative size");
  Result<Memory> allocated = executable.device ? executable.device->allocate(sizes[bytes])
                                               : executable.host->allocate(sizes[bytes]);
  if (allocated)
    memory = std::move(*allocated);
  return allocated ? Status() : allocated.status();
}

Status Executable::Run::placeBuffers() {
  if (executable.hasArena)
    if (Status status = allocate(plan.arenaBytes, arena); status.failed())
      return status;
  for (size_t index = 0; index < plan.buffers.size(); ++index) {
    auto [kind, place, bytes] = plan.buffers[index];
    if (kind == BufferKind::Input) {
      addresses[index] = inputs[place]->data.get();
    } else if (kind == BufferKind::Result) {
      if (!results[index])
        if (Status status = allocate(bytes, results[index]); status.failed())
          return status;
      addresses[index] = results[index].get();
    } else {
      int64_t offset = sizes[place];
      if (offset < 0 || sizes[bytes] < 0 || sizes[bytes] > sizes[plan.arenaBytes] - offset)
        return inconsistent("a buffer lies outside the arena");
      addresses[index] = static_cast<char *>(arena.get()) + offset;
    }
  }
  return {};
}

Result<std::vector<Tensor>> Executable::Run::makeOutputs() {
  std::vector<Tensor> outputs;
  outputs.reserve(plan.outputs.size());
  for (const auto &[type, index] : plan.outputs) {
    Shape shape(type.shape.size());
    std::ranges::transform(type.shape, shape.begin(), [&](Plan::Size size) { return sizes[size]; });
    std::optional<int64_t> bytes = byteSizeOf(type.element, shape);
    if (!bytes)
      return Status{Status::Code::InvalidValue,
                    "no tensor can have the shape " + describeShape(shape)};
    const Plan::Buffer &buffer = plan.buffers[index];
    const Tensor *input = buffer.kind == BufferKind::Input ? inputs[buffer.place] : nullptr;
    if (*bytes > (input ? input->byteSize() : sizes[buffer.bytes]))
      return inconsistent("an output is larger than its buffer");
    outputs.push_back({type.element, std::move(shape), input ? input->data : results[index],
                       !input || input->isResult, executable.device});
  }
  return outputs;
}

Status Executable::Run::launchAll(Queue &queue, const std::function<bool()> &shouldStop) {
  InlineArray<void *, 64> buffers(executable.widestLaunch);
  InlineArray<int64_t, 64> constants(executable.widestLaunch);
  BusyPeriod busy;
  Interruption interruption(shouldStop);
  // Once an input has been written, only the run's end gives the caller a whole state.
  size_t lastChance = overwritesInputs ? executable.firstOverwritingLaunch : plan.launches.size();
  for (const Plan::Launch &launch : plan.launches) {
    auto position = static_cast<size_t>(&launch - plan.launches.data());
    if (interruption.hasHappened() ||
        (position != 0 && position <= lastChance && interruption.check()))
      break;
    for (size_t index = 0; index < launch.buffers.size(); ++index)
      buffers[index] = addresses[launch.buffers[index]];
    for (size_t index = 0; index < launch.sizes.size(); ++index)
      constants[index] = sizes[launch.sizes[index]];
    int64_t start = profile::isOn.load(std::memory_order_relaxed) ? profile::now() : 0;
    Status status = queue.launch({.kernel = executable.kernels[launch.kernel].get(),
                                  .buffers = buffers.span().data(),
                                  .constants = constants.span().data(),
                                  .buffer_count = static_cast<uint32_t>(launch.buffers.size()),
                                  .constant_count = static_cast<uint32_t>(launch.sizes.size()),
                                  .grid = {1, 1, 1},
                                  .block = {1, 1, 1}});
    if (start != 0)
      profile::record(executable.sharedReport, position, start);
    if (status.failed())
      return status;
  }
  return interruption.hasHappened() ? Status{Status::Code::Interrupted, "the run was interrupted"}
                                    : Status();
}

Result<std::vector<Tensor>> Executable::run(std::span<const Tensor *const> inputs,
                                            std::span<const int64_t> sizes,
                                            const std::function<bool()> &shouldStop,
                                            std::span<const bool> isSpent) const {
  if (std::ranges::any_of(inputs, [&](const Tensor *input) { return input->device != device; })) {
    std::vector<Tensor> moved;
    for (const Tensor *input : inputs) {
      Result<Tensor> copy = TensorDevice::transfer(*input, device);
      if (!copy)
        return copy.status();
      moved.push_back(std::move(*copy));
    }
    std::vector<const Tensor *> addresses;
    for (const Tensor &copy : moved)
      addresses.push_back(&copy);
    return run(addresses, sizes, shouldStop);
  }
  Run run(*this, inputs);
  if (Status status = run.bind(sizes); status.failed())
    return status;
  if (isSpent.size() == inputs.size())
    run.takeSpentInputs(isSpent);
  if (Status status = run.placeBuffers(); status.failed())
    return status;
  Result<std::vector<Tensor>> outputs = run.makeOutputs();
  if (!outputs)
    return outputs;
  std::optional<DeviceRun> onDevice;
  if (device)
    onDevice.emplace(*device);
  Status status = host->execute([&](Queue &queue) { return run.launchAll(queue, shouldStop); });
  if (onDevice && !status.failed())
    status = onDevice->finish();
  if (status.failed())
    return status;
  return outputs;
}

} // namespace fervor::runtime
