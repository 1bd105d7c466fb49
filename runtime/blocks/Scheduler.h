// Runs the threads of a block in turns, on one thread of the pool.
#pragma once

#include "runtime/blocks/Blocks.h"
#include "runtime/blocks/Continuation.h"

#include <array>
#include <atomic>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace fervor::runtime {

constexpr uint32_t warpSize = 32;
constexpr uint32_t maxBlockThreads = 1024;

/// What the schedulers of one launch share.
struct Grid {
  fervor_hal_cpu_arguments_t *launch;
  void (*body)(const int64_t *arguments);
  const int64_t *arguments;
  uint64_t blocks;
  uint32_t blockThreads;
  std::atomic<bool> hasFailed = false;
  alignas(64) std::atomic<uint64_t> nextBlock = 0;
};

/// A fiber runs one thread after another, and keeps to one only while that waits. So a kernel that
/// never waits needs a single fiber, and no switch between its threads.
class Scheduler {
public:
  /// Takes blocks from the grid until there are none, or the launch has failed.
  void run(Grid &grid);

  /// The one that is running on this thread of the pool.
  static Scheduler &current() { return *active; }

  const fervor_block_thread_t &thread() const { return running->place; }
  void barrier(const char *location, bool isChecked);
  uint64_t syncWarp(const char *location, bool vote);
  void poll();
  /// Fails the launch in the name of the running thread.
  [[noreturn]] void abort(std::string_view location, std::string_view text,
                          fervor_hal_code_t code = FERVOR_HAL_FAILED);

  /// The shared memory that the block has asked to have checked.
  std::vector<std::string_view> sharedRanges;

private:
  struct Fiber {
    Continuation continuation;
    Fiber *next = nullptr;
    fervor_block_thread_t place{};
    uint32_t polls = 0;
    const char *waitsAt = nullptr;
  };

  struct Queue {
    Fiber *first = nullptr;
    Fiber *last = nullptr;

    void push(Fiber *fiber);
    Fiber *pop();
    void takeAll(Queue &other);
  };

  struct Warp {
    Queue waiting;
    /// Masks of lanes.
    uint32_t alive = 0, arrived = 0, votes = 0;
    /// Of the last round. All its lanes read this before the next round can end.
    uint64_t outcome = 0;
  };

  [[noreturn]] static void fiberMain();
  bool startBlock();
  void runThread();
  void releaseBarrier();
  void releaseWarp(Warp &warp);
  Fiber *idleFiber();
  void switchTo(Fiber *fiber);
  void suspend();

  void report(const Fiber &fiber, std::string_view location, std::string_view text,
              fervor_hal_code_t code = FERVOR_HAL_FAILED);
  void reportDivergence(const char *location);
  void reportDeadlock();
  [[noreturn]] void leave();

  static constinit thread_local Scheduler *active;

  Grid *grid = nullptr;
  Fiber *running = nullptr;
  Continuation caller;
  Queue ready, idle, atBarrier;
  /// The next thread to start.
  fervor_block_thread_t upcoming{};
  uint32_t aliveCount = 0, barrierCount = 0, yields = 0;
  bool isBarrierChecked = false;
  std::array<Warp, maxBlockThreads / warpSize> warps;
  /// Kept between launches for their stacks. Only the first `fibersInUse` are prepared.
  std::vector<std::unique_ptr<Fiber>> fibers;
  uint32_t fibersInUse = 0;
};

} // namespace fervor::runtime
