#include "runtime/api/Api.h"

#include "runtime/api/Context.h"
#include "runtime/core/Tensor.h"

#include <cstring>

using namespace fervor::runtime;

struct FervorBuffer {
  Memory memory;
  int64_t bytes;
};

static FervorError report(Status status) {
  thread_local std::string message;
  if (!status.failed())
    return nullptr;
  message = std::move(status.message);
  return message.c_str();
}

static std::string_view view(const char *text, int64_t length) { return {text, text + length}; }

FervorError fervor_context_open(const ImageTable *images, const char *api, int64_t apiLength,
                                int64_t number, FervorContext **context) {
  Result<Device *> device = openDeviceFor(*images, view(api, apiLength), number);
  if (device)
    *context = new FervorContext{Context::create(**device)};
  return report(device.status());
}

int64_t fervor_device_count(const ImageTable *images, const char *api, int64_t apiLength) {
  Result<std::string> name = chooseApi(*images, view(api, apiLength));
  if (!name)
    return 0;
  Result<uint32_t> count = Device::count(*name);
  return count ? *count : 0;
}

FervorContext *fervor_context_branch(FervorContext *context) {
  return new FervorContext{Context::create((*context)->device)};
}

void fervor_context_close(FervorContext *context) {
  if (!context->isBorrowed)
    (*context)->close();
  delete context;
}

const fervor_hal_device_info_t *fervor_context_info(FervorContext *context) {
  return &(*context)->device.info();
}

const char *fervor_context_api(FervorContext *context) { return (*context)->device.api().c_str(); }

int64_t fervor_context_number(FervorContext *context) { return (*context)->device.number(); }

FervorError fervor_context_synchronize(FervorContext *context) {
  return report((*context)->synchronize());
}

FervorError fervor_context_follow(FervorContext *context, FervorContext *other) {
  return report((*context)->follow(**other));
}

/// On the host if there is no device.
static Result<Memory> allocate(Device *device, int64_t bytes) {
  if (device)
    return device->allocate(bytes);
  if (Memory memory = allocateHostMemory(bytes))
    return memory;
  return outOfMemory(bytes);
}

FervorError fervor_buffer_allocate(FervorContext *context, int64_t count, int64_t elementBytes,
                                   int64_t isOnHost, FervorBuffer **buffer, void **address) {
  Device *device = isOnHost ? nullptr : &(*context)->device;
  int64_t bytes = 0;
  if (count < 0 || __builtin_mul_overflow(count, elementBytes, &bytes))
    return report({Status::Code::InvalidValue,
                   "a buffer cannot have " + std::to_string(count) + " elements"});
  Result<Memory> memory = allocate(device, bytes);
  if (memory.status().code == Status::Code::OutOfMemory) {
    Context::reclaim();
    memory = allocate(device, bytes);
  }
  if (memory.status().code == Status::Code::OutOfMemory)
    return report({Status::Code::OutOfMemory,
                   std::string("out of memory on ") + (device ? device->info().name : "the host") +
                       ": cannot allocate " + std::to_string(bytes) + " bytes"});
  if (memory) {
    *address = memory->get();
    *buffer = new FervorBuffer{std::move(*memory), bytes};
  }
  return report(memory.status());
}

void fervor_buffer_release(FervorBuffer *buffer) {
  Context::retire(buffer->memory, buffer->bytes);
  delete buffer;
}

static Status copyAndWait(Context &context, void *destination, const void *source, int64_t bytes,
                          fervor_hal_direction_t direction) {
  Status status = context.copy(destination, source, bytes, direction);
  return status.failed() ? status : context.synchronize();
}

/// For memory that no one queue can reach at both ends.
static Status copyThroughHost(void *destination, FervorContext *destinationOwner,
                              const void *source, FervorContext *sourceOwner, int64_t bytes) {
  Result<Memory> staged = allocate(nullptr, bytes);
  if (!staged)
    return staged.status();
  if (!sourceOwner)
    std::memcpy(staged->get(), source, bytes);
  else if (Status status =
               copyAndWait(**sourceOwner, staged->get(), source, bytes, FERVOR_HAL_TO_HOST);
           status.failed())
    return status;
  if (destinationOwner)
    return copyAndWait(**destinationOwner, destination, staged->get(), bytes, FERVOR_HAL_TO_DEVICE);
  std::memcpy(destination, staged->get(), bytes);
  return {};
}

FervorError fervor_context_copy(FervorContext *context, void *destination,
                                FervorContext *destinationOwner, const void *source,
                                FervorContext *sourceOwner, int64_t bytes) {
  Context &self = **context;
  auto isForeign = [&](FervorContext *owner) { return owner && &(*owner)->device != &self.device; };
  auto to = reinterpret_cast<uintptr_t>(destination), from = reinterpret_cast<uintptr_t>(source);
  bool overlaps = std::cmp_less(std::max(to, from) - std::min(to, from), bytes);
  if (!overlaps && (destinationOwner || sourceOwner) && !isForeign(destinationOwner) &&
      !isForeign(sourceOwner))
    return report(self.copy(destination, source, bytes,
                            !sourceOwner        ? FERVOR_HAL_TO_DEVICE
                            : !destinationOwner ? FERVOR_HAL_TO_HOST
                                                : FERVOR_HAL_WITHIN_DEVICE));
  if (FervorError error = report(self.synchronize()))
    return error;
  if (destinationOwner || sourceOwner)
    return report(copyThroughHost(destination, destinationOwner, source, sourceOwner, bytes));
  std::memmove(destination, source, bytes);
  return nullptr;
}

FervorError fervor_context_fill(FervorContext *context, void *destination, int64_t count,
                                const void *value, int64_t width) {
  Context &self = **context;
  if (width <= 8) {
    uint64_t pattern = 0;
    std::memcpy(&pattern, value, width);
    return report(self.fill(destination, count * width, pattern, width));
  }
  // No device has so wide a pattern, so one element is doubled until the range is full.
  if (count == 0)
    return nullptr;
  Status status = copyAndWait(self, destination, value, width, FERVOR_HAL_TO_DEVICE);
  for (int64_t done = 1; done < count && !status.failed(); done *= 2)
    status = self.copy(static_cast<char *>(destination) + done * width, destination,
                       std::min(done, count - done) * width, FERVOR_HAL_WITHIN_DEVICE);
  return report(status);
}

FervorError fervor_context_prepare(FervorContext *context, const ImageTable *images,
                                   const char *kernel, int64_t kernelLength) {
  return report((*context)->prepare(*images, view(kernel, kernelLength)));
}

FervorError fervor_context_launch(FervorContext *context, const ImageTable *images,
                                  const char *kernel, int64_t kernelLength, const int64_t *sizes,
                                  const int64_t *words, int64_t wordCount) {
  std::span<const int64_t, 6> both(sizes, 6);
  return report((*context)->launch(*images, view(kernel, kernelLength), both.first<3>(),
                                   both.last<3>(), {words, words + wordCount}));
}
