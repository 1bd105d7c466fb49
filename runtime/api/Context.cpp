#include "runtime/api/Context.h"

#include <algorithm>
#include <cstdio>

namespace fervor::runtime {

/// A loop that allocates and never synchronises waits here, rather than filling the device.
constexpr int64_t mostHeldBytes = int64_t{256} << 20;

/// The contexts that exist, after adding `created` if it is given.
static std::vector<std::shared_ptr<Context>>
liveContexts(const std::shared_ptr<Context> &created = {}) {
  static std::mutex mutex;
  static auto &known = *new std::vector<std::weak_ptr<Context>>;
  std::vector<std::shared_ptr<Context>> live;
  std::lock_guard lock(mutex);
  if (created)
    known.push_back(created);
  std::erase_if(known, [](const std::weak_ptr<Context> &entry) { return entry.expired(); });
  for (const std::weak_ptr<Context> &entry : known)
    if (std::shared_ptr<Context> context = entry.lock())
      live.push_back(std::move(context));
  return live;
}

std::shared_ptr<Context> Context::create(Device &device) {
  auto context = std::make_shared<Context>(device);
  liveContexts(context);
  return context;
}

void Context::retire(const Memory &memory, int64_t bytes) {
  for (const std::shared_ptr<Context> &context : liveContexts()) {
    std::lock_guard lock(context->mutex);
    context->hold(memory, bytes);
  }
}

void Context::reclaim() {
  for (const std::shared_ptr<Context> &context : liveContexts()) {
    std::lock_guard lock(context->mutex);
    // A plugin may keep a freed buffer until later commands have finished too.
    context->hold(nullptr, 0);
    context->dropFinished(-1);
  }
}

void Context::markEnd() {
  if (!std::exchange(hasUnmarkedCommands, false))
    return;
  if (Result<uint64_t> mark = queue->mark())
    lastMark = *mark;
  else if (!failureToMark.failed())
    failureToMark = mark.status();
}

void Context::hold(std::shared_ptr<void> object, int64_t bytes) {
  if (!queue)
    return;
  markEnd();
  held.push_back({lastMark, std::move(object), bytes});
  heldBytes += bytes;
  dropFinished(mostHeldBytes);
}

void Context::keepUntilDone(std::shared_ptr<void> object, int64_t bytes) {
  std::lock_guard lock(mutex);
  hold(std::move(object), bytes);
}

void Context::forgetTables() {
  std::lock_guard lock(mutex);
  programs.clear();
}

void Context::dropFinished(int64_t mostBytes) {
  for (; !held.empty(); held.pop_front()) {
    if (heldBytes > mostBytes)
      (void)queue->await(held.front().mark);
    else if (!queue->hasReached(held.front().mark))
      return;
    heldBytes -= held.front().bytes;
  }
}

Status Context::finish() {
  if (!queue)
    return {};
  markEnd();
  Status status = queue->await(lastMark);
  if (Status unmarked = std::exchange(failureToMark, {}); !status.failed())
    status = unmarked;
  if (status.failed()) {
    queue.reset();
    lastMark = 0;
  }
  held.clear();
  heldBytes = 0;
  return status;
}

Status Context::synchronize() {
  std::lock_guard lock(mutex);
  return finish();
}

Status Context::enqueue(auto &&addCommand) {
  if (!queue) {
    Result<std::unique_ptr<Queue>> fresh = device.takeQueue();
    if (!fresh)
      return fresh.status();
    queue = std::move(*fresh);
  }
  hasUnmarkedCommands = true;
  return addCommand();
}

Status Context::copy(void *destination, const void *source, uint64_t bytes,
                     fervor_hal_direction_t direction) {
  std::lock_guard lock(mutex);
  return enqueue([&] { return queue->copy(destination, source, bytes, direction); });
}

Status Context::fill(void *destination, uint64_t bytes, uint64_t pattern, uint32_t width) {
  std::lock_guard lock(mutex);
  return enqueue([&] { return queue->fill(destination, bytes, pattern, width); });
}

Result<Kernel> Context::findKernel(const ImageTable &table, std::string_view name) {
  Program &program = programs[&table];
  if (auto found = program.kernels.find(name); found != program.kernels.end())
    return found->second;
  if (!program.code) {
    Result<LoadedCode> code = loadImage(device, table);
    if (!code)
      return code.status();
    program.code = *code;
  }
  Result<Kernel> kernel = device.find(program.code, std::string(name));
  if (kernel)
    program.kernels.emplace(name, *kernel);
  return kernel;
}

Status Context::prepare(const ImageTable &table, std::string_view kernel) {
  std::lock_guard lock(mutex);
  return findKernel(table, kernel).status();
}

template <typename Sizes>
static std::string describe(const Sizes &sizes) {
  return "(" + std::to_string(sizes[0]) + ", " + std::to_string(sizes[1]) + ", " +
         std::to_string(sizes[2]) + ")";
}

static Status checkSizes(const fervor_hal_device_info_t &info, std::span<const int64_t, 3> grid,
                         std::span<const int64_t, 3> block) {
  auto refuse = [&](const std::string &reason) {
    return Status{Status::Code::InvalidValue, "cannot launch with grid_dim=" + describe(grid) +
                                                  " and block_dim=" + describe(block) + ": " +
                                                  reason};
  };
  auto beyond = [&](const char *what, const std::string &limit) {
    return refuse(std::string(what) + " on " + info.name + " has at most " + limit);
  };
  if (std::ranges::min(grid) < 0)
    return refuse("a grid cannot have a negative size");
  if (std::ranges::min(block) < 1)
    return refuse("a block needs at least one thread");
  uint64_t threads = 1;
  for (uint64_t size : block)
    if (__builtin_mul_overflow(threads, size, &threads) || threads > info.max_block_threads)
      return beyond("a block", std::to_string(info.max_block_threads) + " threads");
  for (int axis = 0; axis < 3; ++axis) {
    if (std::cmp_greater(block[axis], info.max_block[axis]))
      return beyond("a block", describe(info.max_block) + " threads");
    if (std::cmp_greater(grid[axis], std::min<uint64_t>(info.max_grid[axis], UINT32_MAX)))
      return beyond("a grid", describe(info.max_grid) + " blocks");
  }
  return {};
}

Status Context::launch(const ImageTable &table, std::string_view kernel,
                       std::span<const int64_t, 3> grid, std::span<const int64_t, 3> block,
                       std::span<const int64_t> words) {
  if (Status sizes = checkSizes(device.info(), grid, block); sizes.failed())
    return sizes;
  std::lock_guard lock(mutex);
  Result<Kernel> found = findKernel(table, kernel);
  if (!found)
    return found.status();
  fervor_hal_launch_t launch{.kernel = found->get(),
                             .constants = words.data(),
                             .constant_count = static_cast<uint32_t>(words.size())};
  std::ranges::copy(grid, launch.grid);
  std::ranges::copy(block, launch.block);
  return enqueue([&] { return queue->launch(launch); });
}

Status Context::follow(Context &other) {
  if (&other == this)
    return {};
  if (&other.device != &device)
    return other.synchronize();
  std::scoped_lock lock(mutex, other.mutex);
  if (!other.queue)
    return {};
  other.markEnd();
  Status status = enqueue([&] { return queue->follow(*other.queue, other.lastMark); });
  hold(other.queue, 0);
  return status;
}

void Context::close() {
  if (Status status = synchronize(); status.failed())
    std::fprintf(stderr, "warning: work on %s failed, and nothing waited for it: %s\n",
                 device.info().name, status.message.c_str());
}

} // namespace fervor::runtime
