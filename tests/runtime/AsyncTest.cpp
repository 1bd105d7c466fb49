#include "runtime/async/AsyncValue.h"
#include "runtime/async/ThreadCount.h"
#include "runtime/async/ThreadPool.h"
#include "tests/runtime/Support.h"

#include <csignal>
#include <set>

namespace fervor::runtime {
namespace {

using namespace std::chrono_literals;

template <typename Work>
void parallelFor(int64_t count, Work work, int64_t maxWorkers = 0) {
  auto call = [](void *context, int64_t item) { (*static_cast<Work *>(context))(item); };
  fervor_parallel_for(count, maxWorkers, call, &work);
}

bool runsEachItemOnce(int64_t count) {
  std::vector<int> visits(count);
  parallelFor(count, [&](int64_t item) { ++visits[item]; });
  return std::ranges::count(visits, 1) == count;
}

/// Returns only if all four threads take part.
void onEveryThread(auto work) {
  std::atomic<int> arrived = 0;
  parallelFor(4, [&](int64_t item) {
    for (++arrived; arrived < 4;)
      std::this_thread::yield();
    work(item);
  });
}

TEST(ThreadPool, RunsEachItemOnce) {
  for (int round = 0; round < 3000; ++round)
    ASSERT_TRUE(runsEachItemOnce(round % 67));
  parallelFor(-1, [](int64_t) { ADD_FAILURE(); });
}

TEST(ThreadPool, KeepsToTheLimitOnWorkers) {
  std::mutex mutex;
  std::set<std::thread::id> threads;
  auto note = [&](int64_t) {
    std::this_thread::sleep_for(100us);
    std::lock_guard lock(mutex);
    threads.insert(std::this_thread::get_id());
  };
  onEveryThread(note);
  EXPECT_EQ(std::exchange(threads, {}).size(), 4U);
  parallelFor(100, note, 2);
  EXPECT_LE(threads.size(), 2U);
}

TEST(ThreadPool, RunsANestedLoopInline) {
  onEveryThread([](int64_t) {
    std::thread::id outer = std::this_thread::get_id();
    parallelFor(100, [&](int64_t) { EXPECT_EQ(std::this_thread::get_id(), outer); });
  });
}

TEST(ThreadPool, ServesManyCallersAtOnce) {
  onThreads(12, [](int) {
    for (int round = 0; round < 500; ++round)
      ASSERT_TRUE(runsEachItemOnce(50));
  });
}

TEST(ThreadPool, EndsAKernelThatAbortsOnAnyThread) {
  static std::atomic<int> failures;
  fervor_hal_cpu_arguments_t launch{};
  launch.fail = [](auto...) { ++failures; };
  for (int round = 0; round < 100; ++round) {
    failures = 0;
    fervor_run_guarded(&launch, [](fervor_hal_cpu_arguments_t *) {
      onEveryThread([](int64_t item) {
        if (item % 2)
          fervor_abort_kernel("", 0);
      });
      ADD_FAILURE() << "the kernel went on";
    });
    ASSERT_EQ(failures, 2);
    ASSERT_TRUE(runsEachItemOnce(50));
  }
}

TEST(ThreadPool, WakesSleepers) {
  for (int round = 0; round < 3; ++round) {
    std::this_thread::sleep_for(10ms);
    std::atomic<int> finished = 0;
    onEveryThread([&](int64_t) {
      if (isWorkerThread())
        std::this_thread::sleep_for(10ms);
      ++finished;
    });
    EXPECT_EQ(finished, 4);
  }
}

TEST(ThreadPool, SurvivesAForkDuringALoop) {
  std::jthread busy([](std::stop_token stop) {
    while (!stop.stop_requested())
      EXPECT_TRUE(runsEachItemOnce(100));
  });
  for (int round = 0; round < 10; ++round)
    EXPECT_TRUE(succeeds(startChild([] {
      onEveryThread([](int64_t) {});
      return AsyncValue(1).then([](int value) { return value + 1; }).wait() == 2;
    })));
}

TEST(ThreadPool, WorkersHaveRoomAndLeaveSignalsAlone) {
  onEveryThread([](int64_t) {
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
    EXPECT_EQ(sigismember(&blocked, SIGINT), isWorkerThread());
    EXPECT_FALSE(sigismember(&blocked, SIGSEGV));
    pthread_attr_t attributes;
    size_t stackBytes = 0;
    pthread_getattr_np(pthread_self(), &attributes);
    pthread_attr_getstacksize(&attributes, &stackBytes);
    pthread_attr_destroy(&attributes);
    EXPECT_TRUE(!isWorkerThread() || stackBytes >= 16U << 20);
  });
}

TEST(ThreadScratch, BelongsToAThreadAndASlot) {
  void *blocks[8];
  onEveryThread([&](int64_t item) {
    blocks[item] = fervor_thread_scratch(0, 1000);
    blocks[4 + item] = fervor_thread_scratch(3, 0);
    EXPECT_EQ(fervor_thread_scratch(0, 10), blocks[item]);
  });
  EXPECT_EQ(std::set(blocks, blocks + 8).size(), 8U);
  for (void *block : blocks)
    EXPECT_TRUE(block && reinterpret_cast<uintptr_t>(block) % 64 == 0);
}

TEST(ThreadScratch, IsNullForABadRequest) {
  EXPECT_FALSE(fervor_thread_scratch(4, 1));
  EXPECT_FALSE(fervor_thread_scratch(-1, 1));
  EXPECT_FALSE(fervor_thread_scratch(0, -1));
  EXPECT_FALSE(fervor_thread_scratch(0, INT64_MAX));
  EXPECT_FALSE(fervor_thread_scratch(0, int64_t{1} << 60));
  EXPECT_TRUE(fervor_thread_scratch(0, 1));
}

TEST(ThreadCount, ParsesOnlyWholeNumbersInRange) {
  EXPECT_EQ(parseThreadCount("12"), 12);
  for (const char *text : {"", "0", "-2", "2.5", "two", "3x", "1025", "99999999999999999999"})
    EXPECT_EQ(parseThreadCount(text), 0) << text;
}

int coreLimit(const char *membership, std::vector<std::pair<const char *, const char *>> files) {
  TemporaryFolder root;
  writeFile(root.path / "membership", membership);
  for (auto [name, content] : files)
    writeFile(root.path / name, content);
  return cgroupCoreLimit((root.path / "membership").c_str(), root.path.c_str());
}

TEST(ThreadCount, TakesTheTightestQuotaOfVersion2) {
  EXPECT_EQ(coreLimit("0::/a/b\n", {{"a/b/cpu.max", "max 100000\n"},
                                    {"a/cpu.max", "250000 100000\n"},
                                    {"cpu.max", "800000 100000\n"}}),
            3);
  EXPECT_EQ(coreLimit("0::/\n", {{"cpu.max", "max 100000\n"}}), 0);
  EXPECT_EQ(coreLimit("nonsense\n\n", {{"cpu.max", "1 1\n"}}), 0);
}

TEST(ThreadCount, FindsTheQuotaOfVersion1InAContainer) {
  const char *membership = "5:cpuset:/other\n4:cpu,cpuacct:/docker/unseen\n";
  EXPECT_EQ(coreLimit(membership,
                      {{"cpu/cpu.cfs_quota_us", "50000\n"}, {"cpu/cpu.cfs_period_us", "100000\n"}}),
            1);
  EXPECT_EQ(coreLimit(membership,
                      {{"cpu/cpu.cfs_quota_us", "-1\n"}, {"cpu/cpu.cfs_period_us", "100000\n"}}),
            0);
}

TEST(AsyncValue, RunsAChainOnThePoolOnceItStarts) {
  AsyncValue<int> first, last = first;
  for (int link = 0; link < 20'000; ++link)
    last = last.then([](int value) { return value + isWorkerThread(); });
  EXPECT_FALSE(last.isReady());
  first.set(5);
  EXPECT_EQ(last.wait(), 20'005);
  EXPECT_TRUE(last.isReady());
}

TEST(AsyncValue, LetsEveryWorkerWaitForLaterWork) {
  AsyncValue<int> start(0), gate;
  std::vector<AsyncValue<int>> waiters;
  for (int index = 0; index < 8; ++index)
    waiters.push_back(start.then([=](int) { return gate.wait() + index; }));
  start.whenReady([=](int) { gate.set(10); });
  for (int index = 0; index < 8; ++index)
    EXPECT_EQ(waiters[index].wait(), 10 + index);
}

TEST(AsyncValue, LetsATaskShareALoop) {
  EXPECT_TRUE(AsyncValue(1000).then(runsEachItemOnce).wait());
}

} // namespace
} // namespace fervor::runtime
