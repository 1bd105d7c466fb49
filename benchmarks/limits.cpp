// Measures what all of this machine's cores can do at most. It answers each line of input:
// "flops 0" with float32 operations a second, and "bytes N" with the bytes a second at which they
// read a buffer of that size again and again.
#include <algorithm>
#include <chrono>
#include <iostream>
#include <numeric>
#include <sched.h>
#include <string>
#include <thread>
#include <vector>

namespace {

#if defined(__AVX512F__)
constexpr int vectorBytes = 64;
#elif defined(__AVX__)
constexpr int vectorBytes = 32;
#else
constexpr int vectorBytes = 16;
#endif
using Vector = float __attribute__((vector_size(vectorBytes)));
using Clock = std::chrono::steady_clock;

constexpr int chains = 12;
constexpr auto duration = std::chrono::milliseconds(30);
volatile float sink;

/// Repeats `work`, which returns its amount, and gives the amount in a second.
template <typename Work>
double rateOf(Work work) {
  work();
  double amount = 0;
  Clock::time_point start = Clock::now();
  while (Clock::now() - start < duration)
    amount += work();
  return amount / std::chrono::duration<double>(Clock::now() - start).count();
}

void keep(const Vector (&sums)[chains]) {
  sink = std::accumulate(std::begin(sums), std::end(sums), Vector{})[0];
}

double multiplyAndAdd() {
  constexpr int steps = 10'000;
  Vector sums[chains], factor = Vector{} + 0.5F;
  for (Vector &sum : sums)
    sum = Vector{} + sink;
  for (int step = 0; step < steps; ++step)
    for (Vector &sum : sums)
      sum = sum * factor + factor;
  keep(sums);
  return 2.0 * steps * chains * vectorBytes / sizeof(float);
}

double readingRate(size_t bytes) {
  constexpr size_t leastBetweenClocks = 1 << 20;
  size_t length = std::max<size_t>(bytes / vectorBytes / chains, 1);
  size_t passBytes = length * chains * vectorBytes, passes = leastBetweenClocks / passBytes + 1;
  std::vector<Vector> buffer(length * chains, Vector{} + 1);
  // One core reads memory fastest in a few streams side by side.
  constexpr size_t streams = 3, run = chains / streams;
  return rateOf([&] {
    Vector sums[chains] = {};
    for (size_t pass = 0; pass < passes; ++pass)
      for (size_t step = 0; step < length; ++step)
        for (size_t chain = 0; chain < chains; ++chain)
          sums[chain] += buffer[(chain / run * length + step) * run + chain % run];
    keep(sums);
    return static_cast<double>(passes * passBytes);
  });
}

} // namespace

int main() {
  cpu_set_t cores;
  sched_getaffinity(0, sizeof cores, &cores);
  std::vector<double> rates(CPU_COUNT(&cores));
  std::cout << 0 << '\n' << std::flush;
  std::string measure;
  for (size_t bytes = 0; std::cin >> measure >> bytes;) {
    std::vector<std::thread> threads;
    for (double &rate : rates)
      threads.emplace_back([&] {
        rate = measure == "flops" ? rateOf(multiplyAndAdd) : readingRate(bytes / rates.size());
      });
    for (std::thread &thread : threads)
      thread.join();
    std::cout << std::accumulate(rates.begin(), rates.end(), 0.0) << '\n' << std::flush;
  }
}
