#include "runtime/async/ThreadPool.h"

#include "runtime/async/ThreadCount.h"

#include <algorithm>
#include <atomic>
#include <csetjmp>
#include <csignal>
#include <ctime>
#include <dlfcn.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <span>
#include <sys/syscall.h>
#include <unistd.h>

namespace fervor::runtime {
namespace {

using Word = std::atomic<uint32_t>;

constexpr size_t workerStackBytes = 32 << 20;
/// Long enough to bridge the gap between two calls from Python.
constexpr int64_t idleSpinNanoseconds = 200'000;
constexpr int64_t busySpinNanoseconds = 3'000'000;
/// A loop beyond these runs on its caller alone.
constexpr int maxConcurrentLoops = 8;

constexpr int maxShares = 64;

/// The items that one thread takes first. It gets the same part of each loop, and so finds in its
/// own cache what it wrote in the loop before. Then it helps the others.
struct alignas(64) Share {
  std::atomic<int64_t> next{0};
  int64_t end = 0;
};

/// One parallel loop. Its caller waits only for workers that have joined it, so a worker that is
/// asleep or without a core delays nobody.
struct alignas(64) Loop {
  // `crew` packs the workers inside, the seats left for more, and whether the caller sleeps.
  static constexpr uint32_t member = 1, memberMask = 0x7fff;
  static constexpr uint32_t seat = 1 << 15, seatMask = memberMask * seat;
  static constexpr uint32_t callerSleeps = 1 << 30;

  Word crew{0};
  std::atomic<bool> isTaken{false};
  int shareCount = 0;
  void (*work)(void *, int64_t) = nullptr;
  void *context = nullptr;
  /// The guarded kernel that started the loop, if one did.
  fervor_hal_cpu_arguments_t *launch = nullptr;
  std::atomic<bool> hasAborted{false};
  Share shares[maxShares];
};

struct Guard {
  fervor_hal_cpu_arguments_t *launch;
  std::jmp_buf exit;
};

struct Pool {
  Loop loops[maxConcurrentLoops];
  /// Changes whenever there is new work.
  alignas(64) Word epoch{0};
  Word sleepers{0};
  alignas(64) Word busyPeriods{0};
  /// How many forks lie behind this process.
  Word generation{0};
  std::atomic<int> workers{0};
  std::atomic<bool> cannotGrow{false};

  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  std::atomic<Task *> firstTask{nullptr};
  Task *lastTask = nullptr;
};

constinit Pool pool;
constinit thread_local bool isInsideLoop = false;
/// From 1 up, or 0 for a thread that is not the pool's.
constinit thread_local int workerNumber = 0;
constinit thread_local Guard *guard = nullptr;

/// False if the work aborted.
template <typename Work>
bool runGuarded(fervor_hal_cpu_arguments_t *launch, Work work) {
  Guard own{launch, {}};
  Guard *const outer = guard;
  const bool wasInside = isInsideLoop;
  if (setjmp(own.exit) != 0) {
    guard = outer;
    isInsideLoop = wasInside;
    return false;
  }
  guard = &own;
  work();
  guard = outer;
  return true;
}

void sleepWhile(Word &word, uint32_t value) {
  syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, value, nullptr);
}

void wake(Word &word, int count) { syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, count); }

int64_t nanoseconds() {
  timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

void relax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

/// False if it is time to sleep instead.
template <typename Condition>
bool spinUntil(Condition holds) {
  for (int64_t start = 0;;) {
    for (int round = 0; round < 128; ++round, relax())
      if (holds())
        return true;
    int64_t now = nanoseconds();
    start = start ? start : now;
    bool isBusy = pool.busyPeriods.load(std::memory_order_relaxed) != 0;
    if (now - start > (isBusy ? busySpinNanoseconds : idleSpinNanoseconds))
      return false;
    // The thread that we wait for may need this core.
    sched_yield();
  }
}

void runItems(Loop &loop) {
  auto *work = loop.work;
  void *context = loop.context;
  std::span shares(loop.shares, loop.shareCount);
  auto takeItems = [&] {
    for (size_t turn = 0; turn < shares.size(); ++turn) {
      Share &share = shares[(workerNumber + turn) % shares.size()];
      for (int64_t item; share.next.load(std::memory_order_relaxed) < share.end &&
                         (item = share.next.fetch_add(1, std::memory_order_relaxed)) < share.end;)
        work(context, item);
    }
  };
  isInsideLoop = true;
  if (!loop.launch) {
    takeItems();
  } else if (!runGuarded(loop.launch, takeItems)) {
    loop.hasAborted = true;
    for (Share &share : shares)
      share.next = share.end;
  }
  isInsideLoop = false;
}

bool join(Loop &loop) {
  uint32_t crew = loop.crew.load();
  do {
    if (!(crew & Loop::seatMask))
      return false;
  } while (!loop.crew.compare_exchange_weak(crew, crew - Loop::seat + Loop::member));
  runItems(loop);
  if (loop.crew.fetch_sub(Loop::member) == Loop::callerSleeps + Loop::member)
    wake(loop.crew, 1);
  return true;
}

void *serve(void *number) {
  workerNumber = static_cast<int>(reinterpret_cast<intptr_t>(number));
  pthread_setname_np(pthread_self(), "fervor-worker");
  while (true) {
    uint32_t seen = pool.epoch.load();
    if (std::any_of(std::begin(pool.loops), std::end(pool.loops), join) || runPendingTask() ||
        spinUntil([&] { return pool.epoch.load(std::memory_order_relaxed) != seen; }))
      continue;
    ++pool.sleepers;
    sleepWhile(pool.epoch, seen);
    --pool.sleepers;
  }
}

void announce(int wanted) {
  ++pool.epoch;
  if (pool.sleepers.load() != 0)
    wake(pool.epoch, wanted);
}

void lock() { pthread_mutex_lock(&pool.mutex); }
void unlock() { pthread_mutex_unlock(&pool.mutex); }

/// The child of a fork has no other thread. It starts its own workers when it needs them.
void forgetOtherThreads() {
  for (Loop &loop : pool.loops) {
    loop.crew = 0;
    loop.isTaken = false;
  }
  pool.sleepers = 0;
  pool.busyPeriods = 0;
  pool.workers = 0;
  pool.cannotGrow = false;
  ++pool.generation;
  unlock();
}

void prepareProcess() {
  pthread_atfork(lock, unlock, forgetOtherThreads);
  // Workers never end, so a library that holds their code must stay loaded.
  if (Dl_info library; dladdr(&pool, &library))
    dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

/// Returns how many of the wanted workers there are, which is fewer if the system refuses more.
int startWorkers(int wanted) {
  if (pool.workers.load(std::memory_order_relaxed) < wanted && !pool.cannotGrow) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, prepareProcess);

    // A worker inherits this mask. Only a fault of its own may reach it.
    sigset_t blocked, previous;
    sigfillset(&blocked);
    for (int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGSYS})
      sigdelset(&blocked, fault);
    pthread_sigmask(SIG_BLOCK, &blocked, &previous);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, workerStackBytes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    lock();
    for (pthread_t thread; pool.workers < wanted && !pool.cannotGrow;)
      if (pthread_create(&thread, &attributes, serve,
                         reinterpret_cast<void *>(intptr_t{pool.workers + 1})) == 0)
        ++pool.workers;
      else
        pool.cannotGrow = true;
    unlock();
    pthread_attr_destroy(&attributes);
    pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  }
  return std::min(wanted, pool.workers.load(std::memory_order_relaxed));
}

Loop *takeLoop() {
  for (Loop &loop : pool.loops)
    if (!loop.isTaken.exchange(true, std::memory_order_acquire))
      return &loop;
  return nullptr;
}

void dismissCrew(Loop &loop) {
  if (!(loop.crew.fetch_and(~Loop::seatMask) & Loop::memberMask) ||
      spinUntil([&] { return loop.crew.load(std::memory_order_acquire) == 0; }))
    return;
  for (uint32_t crew; (crew = loop.crew |= Loop::callerSleeps) & Loop::memberMask;)
    sleepWhile(loop.crew, crew);
}

void parallelFor(int64_t count, int64_t maxWorkers, void (*work)(void *, int64_t), void *context) {
  int64_t threads = maxWorkers > 0 ? std::min(count, maxWorkers) : count;
  int helpers = threads > 1 && !isInsideLoop
                    ? startWorkers(static_cast<int>(std::min(threads, fervor_thread_count())) - 1)
                    : 0;
  Loop *loop = helpers > 0 ? takeLoop() : nullptr;
  if (!loop) {
    bool wasInside = isInsideLoop;
    isInsideLoop = true;
    for (int64_t item = 0; item < count; ++item)
      work(context, item);
    isInsideLoop = wasInside;
    return;
  }
  int shares = loop->shareCount = std::min(helpers + 1, maxShares);
  for (int64_t index = 0, first = 0; index < shares; ++index) {
    loop->shares[index].next.store(first, std::memory_order_relaxed);
    loop->shares[index].end = first += count / shares + (index < count % shares);
  }
  loop->work = work;
  loop->context = context;
  loop->launch = guard ? guard->launch : nullptr;
  loop->hasAborted.store(false, std::memory_order_relaxed);
  loop->crew.store(helpers * Loop::seat, std::memory_order_release);
  announce(helpers);
  runItems(*loop);
  dismissCrew(*loop);
  bool hasAborted = loop->hasAborted;
  loop->isTaken.store(false, std::memory_order_release);
  if (hasAborted)
    std::longjmp(guard->exit, 1);
}

} // namespace

void submit(Task &task) {
  if (startWorkers(std::max(static_cast<int>(fervor_thread_count()) - 1, 1)) == 0)
    return task.run(&task);
  task.next = nullptr;
  lock();
  if (pool.lastTask)
    pool.lastTask->next = &task;
  else
    pool.firstTask = &task;
  pool.lastTask = &task;
  unlock();
  announce(1);
}

bool runPendingTask() {
  if (!pool.firstTask.load())
    return false;
  lock();
  Task *task = pool.firstTask;
  if (task && !(pool.firstTask = task->next))
    pool.lastTask = nullptr;
  unlock();
  if (task)
    task->run(task);
  return task != nullptr;
}

bool isWorkerThread() { return workerNumber != 0; }

// Until there are workers, a run need not pay for the shared counter.
static constexpr uint32_t uncounted = UINT32_MAX;

BusyPeriod::BusyPeriod()
    : generation(pool.workers.load(std::memory_order_relaxed) ? pool.generation.load()
                                                              : uncounted) {
  if (generation != uncounted)
    pool.busyPeriods.fetch_add(1, std::memory_order_relaxed);
}

BusyPeriod::~BusyPeriod() {
  if (generation == pool.generation.load(std::memory_order_relaxed))
    pool.busyPeriods.fetch_sub(1, std::memory_order_relaxed);
}

} // namespace fervor::runtime

void fervor_run_guarded(fervor_hal_cpu_arguments_t *launch,
                        void (*kernel)(fervor_hal_cpu_arguments_t *)) {
  fervor::runtime::runGuarded(launch, [&] { kernel(launch); });
}

void fervor_abort_kernel(const char *text, int64_t length) {
  if (fervor::runtime::Guard *guard = fervor::runtime::guard) {
    guard->launch->fail(guard->launch, FERVOR_HAL_FAILED, text, length);
    std::longjmp(guard->exit, 1);
  }
}

void fervor_parallel_for(int64_t count, int64_t maxWorkers, void (*work)(void *, int64_t),
                         void *context) {
  fervor::runtime::parallelFor(count, maxWorkers, work, context);
}
