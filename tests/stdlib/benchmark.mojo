# RUN: %fervor -Werror %s

from std.benchmark import Bench, BenchConfig, Bencher, BenchId, Unit, keep, run
from std.benchmark import black_box, clobber_memory
from std.testing import TestSuite, assert_equal, assert_raises, assert_true
from std.time import sleep, time_function


def nap():
    sleep(0.001)


def test_run_counts_its_calls() raises:
    var calls = 0

    def work() {mut calls}:
        calls += 1
        keep(calls)

    var report = run(work, num_warmup_iters=2, max_iters=50, min_runtime_secs=30)
    assert_equal(report.iters(), 50)
    assert_equal(calls, 52)
    with assert_raises(contains="at least one iteration"):
        _ = run(work, max_iters=0)


def test_run_measures_time() raises:
    assert_true(time_function(nap) >= 1_000_000)
    var report = run[nap](min_runtime_secs=0.005)
    assert_true(1 <= report.min(Unit.ms) <= report.mean(Unit.ms) <= report.max(Unit.ms))


def napping(mut bencher: Bencher):
    bencher.iter[nap]()


def test_bench_reports_each_repetition() raises:
    var bench = Bench(BenchConfig(max_iters=2, num_warmup_iters=0, num_repetitions=2))
    bench.bench_function[napping](BenchId("nap", "short"))
    assert_equal(String(bench).count("nap/short"), 2)
    assert_true(bench.info_vec[0].result.mean(Unit.ms) >= 1)


def test_closures_as_arguments() raises:
    var calls = 0

    def count(mut state: Int) raises {mut calls}:
        calls += black_box(state)

    def prepare(mut state: Int) raises:
        state = 2

    def custom(iterations: Int) -> Int:
        return 10 * iterations

    var bencher = Bencher(3)
    var state = 0
    bencher.iter_preproc(state, count, prepare)
    assert_equal(calls, 6)
    bencher.iter_custom(custom)
    assert_equal(bencher.elapsed, 30)

    def with_input(mut bencher: Bencher, size: Int) raises:
        bencher.elapsed = size * bencher.num_iters

    def plain() raises:
        clobber_memory()

    var bench = Bench(BenchConfig(min_runtime_secs=0, max_iters=2))
    bench.bench_with_input(with_input, BenchId("input"), 5)
    bench.bench_function(plain, BenchId("plain"))
    assert_equal(bench.info_vec[0].result.mean(Unit.ns), 5)
    assert_equal(bench.info_vec[1].name, "plain")


def test_many_small_batches() raises:
    var report = run[clobber_memory](max_iters=1_000_000, min_runtime_secs=30, max_batch_size=1)
    assert_equal(len(report.runs), 1_000_000)


def main() raises:
    TestSuite.discover_tests[__functions_in_module()]().run()
