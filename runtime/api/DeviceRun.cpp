#include "runtime/api/DeviceRun.h"

#include <array>

namespace fervor::runtime {
namespace {

thread_local DeviceRun *current = nullptr;

/// Three words, and an index and a shape of up to 32 axes.
using Report = std::array<int64_t, 3 + 2 * 32>;
/// A run that nothing waits for counts as this much held memory, so at most 64 are queued.
constexpr int64_t weightOfRun = int64_t{4} << 20;

/// Arguments that keep the first failure, from whichever thread.
struct Recorder : EntryArguments {
  explicit Recorder(EntryArguments arguments) : EntryArguments(arguments) {
    fail = [](EntryArguments *self, fervor_hal_code_t code, const char *text, int64_t length) {
      auto &recorder = *static_cast<Recorder *>(self);
      if (!recorder.hasFailed.exchange(true))
        recorder.status = {static_cast<Status::Code>(code), std::string(text, length)};
    };
  }

  std::atomic<bool> hasFailed = false;
  Status status;
};

Status runOnHost(TensorDevice &device, const EntryArguments &launch, void (*work)(EntryArguments *),
                 std::span<const int64_t> bytes, size_t inputs) {
  std::vector<Memory> copies;
  std::vector<void *> addresses;
  for (int64_t size : bytes) {
    if (!copies.emplace_back(allocateHostMemory(size)))
      return outOfMemory(size);
    addresses.push_back(copies.back().get());
  }
  Status status;
  for (size_t index = 0; index < inputs && !status.failed(); ++index)
    status = device.context->copy(addresses[index], launch.buffers[index], bytes[index],
                                  FERVOR_HAL_TO_HOST);
  if (Status waited = device.synchronize(); status.failed() || waited.failed())
    return status.failed() ? status : waited;

  Recorder onHost(launch);
  onHost.buffers = addresses.data();
  work(&onHost);
  status = onHost.status;
  for (size_t index = inputs; index < bytes.size() && !status.failed(); ++index) {
    status = device.context->copy(launch.buffers[index], addresses[index], bytes[index],
                                  FERVOR_HAL_TO_DEVICE);
    device.context->keepUntilDone(copies[index], bytes[index]);
  }
  return status;
}

} // namespace

DeviceRun::DeviceRun(TensorDevice &device) : device(device), outer(std::exchange(current, this)) {}

DeviceRun::~DeviceRun() { current = outer; }

void DeviceRun::fail(EntryArguments *launch, const Status &status) {
  hasFailed = true;
  launch->fail(launch, static_cast<fervor_hal_code_t>(status.code), status.message.data(),
               std::ssize(status.message));
}

void DeviceRun::checkReport(EntryArguments *launch) {
  if (!report)
    return;
  attempt(launch, [&] {
    Report words{};
    Recorder recorder({});
    Status status = device.download(words.data(), report.get(), sizeof words);
    if (!status.failed() && words[0] != 0)
      explain(&recorder, words.data());
    return status.failed() ? status : recorder.status;
  });
}

Status DeviceRun::finish() {
  Recorder recorder({});
  checkReport(&recorder);
  device.context->keepUntilDone(nullptr, weightOfRun);
  return recorder.status;
}

} // namespace fervor::runtime

using namespace fervor::runtime;

void fervor_run_launch(EntryArguments *launch, const ImageTable *images, const char *kernel,
                       int64_t kernelLength, int64_t blocks, int64_t threads, const int64_t *words,
                       int64_t wordCount) {
  std::array<int64_t, 3> grid{blocks, 1, 1}, block{threads, 1, 1};
  if (blocks != 0)
    current->attempt(launch, [&] {
      return current->device.context->launch(*images, {kernel, kernel + kernelLength}, grid, block,
                                             {words, words + wordCount});
    });
}

void fervor_run_copy(EntryArguments *launch, void *destination, const void *source, int64_t bytes) {
  current->attempt(launch, [&] {
    return current->device.context->copy(destination, source, bytes, FERVOR_HAL_WITHIN_DEVICE);
  });
}

void fervor_run_read(EntryArguments *launch, void *destination, const void *source, int64_t bytes) {
  current->checkReport(launch);
  current->attempt(launch, [&] { return current->device.download(destination, source, bytes); });
}

static Status allocateInto(Memory &memory, int64_t bytes) {
  memory = nullptr;
  Result<Memory> allocated = current->device.allocate(bytes);
  if (allocated)
    memory = std::move(*allocated);
  return allocated.status();
}

void *fervor_run_scratch(EntryArguments *launch, int64_t bytes) {
  current->attempt(launch, [&] { return allocateInto(current->scratch, bytes); });
  return current->scratch.get();
}

void *fervor_run_report(EntryArguments *launch, ExplainReport explain) {
  current->explain = explain;
  if (!current->report)
    current->attempt(launch, [&] {
      Status status = allocateInto(current->report, sizeof(Report));
      return status.failed() ? status
                             : current->device.context->fill(current->report.get(), 8, 0, 8);
    });
  return current->report.get();
}

void fervor_run_on_host(EntryArguments *launch, void (*work)(EntryArguments *),
                        const int64_t *bytes, int64_t inputs, int64_t results) {
  // What follows a fault may hold anything, and a user's kernel should not see that.
  current->checkReport(launch);
  current->attempt(launch, [&] {
    return runOnHost(current->device, *launch, work, {bytes, bytes + inputs + results}, inputs);
  });
}

FervorContext *fervor_run_context() {
  if (current)
    return new FervorContext{current->device.context, /*isBorrowed=*/true};
  // The plan is running on this device, so it is open.
  return new FervorContext{Context::create(**Device::open("cpu"))};
}
