// A device and a stream of work on it, behind Mojo's `DeviceContext`.
#pragma once

#include "runtime/api/Images.h"

#include <deque>
#include <map>
#include <mutex>

namespace fervor::runtime {

/// Commands go straight to the device's queue, and use plain addresses. What they use stays alive
/// because memory is given up through `retire`. Any thread may use a context.
class Context {
public:
  static std::shared_ptr<Context> create(Device &device);
  explicit Context(Device &device) : device(device) {}

  /// Drops `memory` once the commands that every context holds now have finished.
  static void retire(const Memory &memory, int64_t bytes);
  /// Waits for every context, so that retired memory goes. Failures are reported later as usual.
  static void reclaim();

  Status copy(void *destination, const void *source, uint64_t bytes,
              fervor_hal_direction_t direction);
  Status fill(void *destination, uint64_t bytes, uint64_t pattern, uint32_t width);
  Status prepare(const ImageTable &table, std::string_view kernel);
  Status launch(const ImageTable &table, std::string_view kernel, std::span<const int64_t, 3> grid,
                std::span<const int64_t, 3> block, std::span<const int64_t> words);
  /// Holds back later commands until those that `other` holds now have finished.
  Status follow(Context &other);
  /// Drops `object` after the commands so far. It waits if too many `bytes` are kept like this.
  void keepUntilDone(std::shared_ptr<void> object, int64_t bytes);
  /// For when a library has been loaded, perhaps where an unloaded one had its table.
  void forgetTables();
  /// Waits for every command. It reports a failure once, and the context then works again.
  Status synchronize();
  /// The owner's last call. It waits, and warns of a failure that was never reported.
  void close();

  Device &device;

private:
  /// Something that the commands before a mark may use.
  struct Held {
    uint64_t mark;
    std::shared_ptr<void> object;
    int64_t bytes;
  };

  struct Program {
    LoadedCode code;
    std::map<std::string, Kernel, std::less<>> kernels;
  };

  // These need the mutex.
  Status enqueue(auto &&addCommand);
  Result<Kernel> findKernel(const ImageTable &table, std::string_view name);
  void markEnd();
  void hold(std::shared_ptr<void> object, int64_t bytes);
  void dropFinished(int64_t mostBytes);
  Status finish();

  std::mutex mutex;
  /// Null until a command needs it.
  std::shared_ptr<Queue> queue;
  uint64_t lastMark = 0;
  bool hasUnmarkedCommands = false;
  Status failureToMark;
  std::deque<Held> held;
  int64_t heldBytes = 0;
  std::map<const ImageTable *, Program> programs;
};

} // namespace fervor::runtime

struct FervorContext : std::shared_ptr<fervor::runtime::Context> {
  /// Then the stream outlives this handle, whose end does not wait for it.
  bool isBorrowed = false;
};
