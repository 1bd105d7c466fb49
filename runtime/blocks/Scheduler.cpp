#include "runtime/blocks/Scheduler.h"

#include <algorithm>
#include <cstring>
#include <sched.h>

namespace fervor::runtime {

/// Few enough that a spin wastes little, and more than most threads that do not spin ever make.
constexpr uint32_t pollsPerTurn = 128;
constexpr uint32_t turnsPerSystemYield = 64;

constinit thread_local Scheduler *Scheduler::active = nullptr;

void Scheduler::Queue::push(Fiber *fiber) {
  fiber->next = nullptr;
  (first ? last->next : first) = fiber;
  last = fiber;
}

Scheduler::Fiber *Scheduler::Queue::pop() {
  Fiber *fiber = first;
  first = fiber->next;
  return fiber;
}

void Scheduler::Queue::takeAll(Queue &other) {
  if (!other.first)
    return;
  (first ? last->next : first) = other.first;
  last = other.last;
  other.first = nullptr;
}

void Scheduler::run(Grid &work) {
  grid = &work;
  ready = idle = atBarrier = {};
  fibersInUse = barrierCount = 0;
  isBarrierChecked = false;
  std::ranges::copy(work.launch->launch->block, upcoming.blockSize);
  std::ranges::copy(work.launch->launch->grid, upcoming.gridSize);
  if (!startBlock())
    return;
  running = idleFiber();
  if (!running)
    return;
  active = this;
  caller.switchTo(running->continuation);
  active = nullptr;
}

bool Scheduler::startBlock() {
  uint64_t number = grid->nextBlock.fetch_add(1, std::memory_order_relaxed);
  if (number >= grid->blocks || grid->hasFailed.load(std::memory_order_relaxed))
    return false;
  for (int axis = 0; axis < 3; ++axis) {
    upcoming.block[axis] = number % upcoming.gridSize[axis];
    number /= upcoming.gridSize[axis];
    upcoming.thread[axis] = 0;
  }
  upcoming.rank = 0;
  aliveCount = grid->blockThreads;
  for (uint32_t rank = 0; rank < aliveCount; rank += warpSize)
    warps[rank / warpSize] = {.alive = ~0U >> (warpSize - std::min(aliveCount - rank, warpSize))};
  sharedRanges.clear();
  return true;
}

void Scheduler::fiberMain() {
  Scheduler &self = current();
  while (true) {
    while (self.upcoming.rank < self.grid->blockThreads)
      self.runThread();
    if (self.aliveCount != 0) {
      self.idle.push(self.running);
      self.suspend();
    } else if (!self.startBlock()) {
      self.leave();
    }
  }
}

inline void Scheduler::runThread() {
  Fiber &fiber = *running;
  // Field by field: a wide load of what was just stored in parts would stall.
  uint32_t rank = upcoming.rank++;
  fiber.place.rank = rank;
  fiber.place.warpRounds = fiber.polls = 0;
  fiber.place.thread[0] = upcoming.thread[0]++;
  std::copy_n(upcoming.thread + 1, 2, fiber.place.thread + 1);
  std::ranges::copy(upcoming.block, fiber.place.block);
  if (upcoming.thread[0] == upcoming.blockSize[0]) {
    upcoming.thread[0] = 0;
    if (++upcoming.thread[1] == upcoming.blockSize[1]) {
      upcoming.thread[1] = 0;
      ++upcoming.thread[2];
    }
  }

  grid->body(grid->arguments);

  Warp &warp = warps[rank / warpSize];
  warp.alive &= ~(1U << (rank % warpSize));
  if (warp.arrived != 0 && warp.arrived == warp.alive)
    releaseWarp(warp);
  if (--aliveCount == barrierCount && barrierCount != 0)
    releaseBarrier();
}

/// Null, and the launch has failed, if there is no memory.
Scheduler::Fiber *Scheduler::idleFiber() {
  if (idle.first)
    return idle.pop();
  if (fibersInUse == fibers.size())
    fibers.push_back(std::make_unique<Fiber>());
  Fiber &fiber = *fibers[fibersInUse];
  fiber.place = upcoming;
  if (fiber.continuation.prepare(fiberMain, fibersInUse++))
    return &fiber;
  report(fiber, "", "there is no memory for the thread's stack", FERVOR_HAL_OUT_OF_MEMORY);
  return nullptr;
}

inline void Scheduler::switchTo(Fiber *fiber) {
  if (!fiber)
    leave();
  Fiber *previous = running;
  running = fiber;
  if (fiber != previous)
    previous->continuation.switchTo(fiber->continuation);
}

/// Threads that have started go first, which keeps the fibers few.
inline void Scheduler::suspend() {
  if (ready.first) {
    switchTo(ready.pop());
  } else if (upcoming.rank < grid->blockThreads) {
    switchTo(idleFiber());
  } else {
    reportDeadlock();
    leave();
  }
}

void Scheduler::barrier(const char *location, bool isChecked) {
  if (isChecked && atBarrier.first && std::strcmp(atBarrier.first->waitsAt, location) != 0) {
    reportDivergence(location);
    leave();
  }
  isBarrierChecked = isChecked;
  running->waitsAt = location;
  atBarrier.push(running);
  if (++barrierCount == aliveCount)
    releaseBarrier();
  suspend();
}

void Scheduler::releaseBarrier() {
  if (isBarrierChecked && aliveCount != grid->blockThreads) {
    reportDivergence(nullptr);
    leave();
  }
  barrierCount = 0;
  ready.takeAll(atBarrier);
}

uint64_t Scheduler::syncWarp(const char *location, bool vote) {
  uint32_t rank = running->place.rank;
  Warp &warp = warps[rank / warpSize];
  ++running->place.warpRounds;
  running->waitsAt = location;
  warp.waiting.push(running);
  warp.votes |= static_cast<uint32_t>(vote) << (rank % warpSize);
  warp.arrived |= 1U << (rank % warpSize);
  if (warp.arrived == warp.alive)
    releaseWarp(warp);
  suspend();
  return warp.outcome;
}

void Scheduler::releaseWarp(Warp &warp) {
  warp.outcome = (uint64_t{warp.arrived} << warpSize) | warp.votes;
  warp.arrived = warp.votes = 0;
  ready.takeAll(warp.waiting);
}

void Scheduler::poll() {
  if (++running->polls % pollsPerTurn != 0)
    return;
  // What this thread waits for may be the work of a block that has aborted.
  if (grid->hasFailed.load(std::memory_order_relaxed))
    leave();
  if (++yields % turnsPerSystemYield == 0)
    sched_yield();
  ready.push(running);
  switchTo(upcoming.rank < grid->blockThreads ? idleFiber() : ready.pop());
}

static std::string describe(const uint32_t (&index)[3]) {
  return "(" + std::to_string(index[0]) + ", " + std::to_string(index[1]) + ", " +
         std::to_string(index[2]) + ")";
}

void Scheduler::report(const Fiber &fiber, std::string_view location, std::string_view text,
                       fervor_hal_code_t code) {
  std::string message = std::string(location) + (location.empty() ? "" : ": ") + "block " +
                        describe(fiber.place.block) + ", thread " + describe(fiber.place.thread) +
                        ": " + std::string(text);
  grid->launch->fail(grid->launch, code, message.data(), static_cast<int64_t>(message.size()));
  grid->hasFailed = true;
}

/// `location` is that of the running thread's barrier, or null if threads have returned instead.
void Scheduler::reportDivergence(const char *location) {
  const Fiber &waiter = *atBarrier.first;
  if (location)
    report(*running, location,
           "divergent barrier: thread " + describe(waiter.place.thread) + " waits at " +
               waiter.waitsAt);
  else
    report(waiter, waiter.waitsAt,
           "divergent barrier: " + std::to_string(grid->blockThreads - aliveCount) + " of " +
               std::to_string(grid->blockThreads) + " threads returned without reaching it");
}

/// Nothing can run only if some warp is split between a warp operation and a barrier.
void Scheduler::reportDeadlock() {
  for (const Fiber *other = atBarrier.first; other; other = other->next) {
    if (const Fiber *lane = warps[other->place.rank / warpSize].waiting.first) {
      report(*lane, lane->waitsAt,
             "deadlock: this warp operation needs thread " + describe(other->place.thread) +
                 ", which waits at the barrier at " + other->waitsAt);
      return;
    }
  }
}

void Scheduler::abort(std::string_view location, std::string_view text, fervor_hal_code_t code) {
  report(*running, location, text, code);
  leave();
}

/// Abandons every fiber, so none may own anything at this point.
void Scheduler::leave() {
  running->continuation.switchTo(caller);
  __builtin_unreachable();
}

} // namespace fervor::runtime
