#include "runtime/api/TensorDevice.h"

#include "runtime/driver/Plugins.h"

#include <charconv>
#include <cstring>
#include <unistd.h>

namespace fervor::runtime {

/// Up to here, copying an upload aside costs less than waiting for the work before it.
constexpr int64_t mostStagedBytes = int64_t{16} << 20;

static std::mutex openedMutex;
static auto &opened = *new std::map<std::string, TensorDevice *>;

TensorDevice::TensorDevice(Device &device)
    : name(device.api() + ":" + std::to_string(device.number())), context(Context::create(device)),
      pool(std::bind_front(&TensorDevice::allocateFresh, this),
           static_cast<int64_t>(device.info().memory_bytes / 4)),
      process(getpid()) {}

Result<TensorDevice *> TensorDevice::open(std::string_view name) {
  std::string plugin(name.substr(0, name.find(':')));
  uint32_t number = 0;
  if (plugin.size() < name.size()) {
    auto [end, error] = std::from_chars(name.begin() + plugin.size() + 1, name.end(), number);
    if (error != std::errc() || end != name.end())
      return Status{Status::Code::InvalidValue,
                    "'" + std::string(name) + "' is not the name of a device, such as 'cuda:0'"};
  }
  if (plugin == "cpu" && number == 0)
    return nullptr;
  // Every transfer comes here, and looking for a plugin reads folders.
  std::lock_guard lock(openedMutex);
  std::string fullName = plugin + ":" + std::to_string(number);
  if (auto found = opened.find(fullName); found != opened.end())
    return found->second;
  if (Status status = loadPlugin(plugin).status(); status.code == Status::Code::InvalidValue)
    return Status{status.code,
                  "there is no device '" + std::string(name) + "', as " + status.message};
  Result<Device *> device = openDevice(plugin, number);
  if (!device)
    return device.status();
  return opened[fullName] = new TensorDevice(**device);
}

void TensorDevice::finishAll() {
  std::lock_guard lock(openedMutex);
  for (auto &[name, device] : opened)
    (void)device->synchronize();
}

Status TensorDevice::checkProcess() const {
  if (process == getpid())
    return {};
  return {Status::Code::Failed, "the device '" + name +
                                    "' was opened before this process was forked; start "
                                    "processes that use it with 'spawn'"};
}

Result<Memory> TensorDevice::allocateFresh(int64_t bytes) {
  Result<Memory> memory = context->device.allocate(bytes);
  if (memory.status().code == Status::Code::OutOfMemory) {
    Context::reclaim();
    memory = context->device.allocate(bytes);
  }
  if (!memory)
    return memory;
  void *address = memory->get();
  return Memory(address, [this, bytes, owner = std::move(*memory)](void *) {
    if (!checkProcess().failed())
      Context::retire(owner, bytes);
  });
}

Result<Memory> TensorDevice::allocate(int64_t bytes) {
  if (Status status = checkProcess(); status.failed())
    return status;
  if (std::cmp_less(bytes, context->device.info().memory_bytes))
    if (Result<Memory> memory = pool.allocate((bytes + 63) & -64);
        memory.status().code != Status::Code::OutOfMemory)
      return memory;
  return Status{Status::Code::OutOfMemory, outOfMemory(bytes).message + " on '" + name + "'"};
}

Status TensorDevice::synchronize() {
  Status status = checkProcess();
  return status.failed() ? status : context->synchronize();
}

Status TensorDevice::upload(void *destination, const void *source, int64_t bytes) {
  Memory staged = bytes <= mostStagedBytes ? allocateHostMemory(bytes) : nullptr;
  if (staged)
    source = std::memcpy(staged.get(), source, bytes);
  Status status = context->copy(destination, source, bytes, FERVOR_HAL_TO_DEVICE);
  if (!staged)
    return status.failed() ? status : synchronize();
  context->keepUntilDone(std::move(staged), bytes);
  return status;
}

Status TensorDevice::download(void *destination, const void *source, int64_t bytes) {
  if (Status status = checkProcess(); status.failed())
    return status;
  Status status = context->copy(destination, source, bytes, FERVOR_HAL_TO_HOST);
  return status.failed() ? status : synchronize();
}

Result<Tensor> TensorDevice::transfer(const Tensor &tensor, TensorDevice *destination) {
  if (tensor.device == destination)
    return tensor;
  if (tensor.device) {
    Result<Tensor> onHost = Tensor::allocate(tensor.element, tensor.shape);
    if (!onHost)
      return onHost;
    Status status =
        tensor.device->download(onHost->data.get(), tensor.data.get(), tensor.byteSize());
    return status.failed() ? status : transfer(*onHost, destination);
  }
  Result<Memory> memory = destination->allocate(tensor.byteSize());
  if (!memory)
    return memory.status();
  if (Status status = destination->upload(memory->get(), tensor.data.get(), tensor.byteSize());
      status.failed())
    return status;
  return Tensor{.element = tensor.element,
                .shape = tensor.shape,
                .data = std::move(*memory),
                .isResult = true,
                .device = destination};
}

} // namespace fervor::runtime
