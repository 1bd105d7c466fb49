"""Calling a function often enough to time it."""

from std.time import perf_counter_ns
from .report import Batch, Report


@fieldwise_init
struct _Limits(TrivialRegisterPassable):
    var num_warmup_iters: Int
    var max_iters: Int
    var min_runtime_secs: Float64
    var max_runtime_secs: Float64
    var max_batch_size: Int


def _measure[F: def(Int) raises -> Int, //](time_batch: F, limits: _Limits) raises -> Report:
    """Runs growing batches. `time_batch(n)` returns the nanoseconds that `n` calls take."""
    if limits.max_iters < 1:
        raise Error("a benchmark needs at least one iteration")
    var report = Report()
    if limits.num_warmup_iters > 0:
        report.warmup_duration = time_batch(limits.num_warmup_iters)
    var target = min(limits.min_runtime_secs, limits.max_runtime_secs)
    var size = 1
    # The report's own totals walk over all its batches, of which there may be millions.
    var total = Batch(0, 0)
    while True:
        var batch = Batch(time_batch(size), size)
        report.runs.append(batch)
        total = Batch(total.duration + batch.duration, total.iterations + size)
        var seconds = Float64(total.duration) / 1e9
        var left = limits.max_iters - total.iterations
        if seconds >= target or left == 0:
            return report^
        # An early estimate is rough, so a batch grows at most tenfold.
        var needed = (target - seconds) / max(total.mean(), 1e-12)
        size = min(Int(min(needed + 1, Float64(10 * size))), left)
        if limits.max_batch_size > 0:
            size = min(size, limits.max_batch_size)


def run[
    F: def() raises -> None, //
](
    f: F,
    num_warmup_iters: Int = 1,
    max_iters: Int = 1_000_000_000,
    min_runtime_secs: Float64 = 0.1,
    max_runtime_secs: Float64 = 60,
    max_batch_size: Int = 0,
) raises -> Report:
    """Calls `f` for `min_runtime_secs`, unless one of the maximums is reached first."""

    def time_batch(count: Int) raises {imm f} -> Int:
        var start = perf_counter_ns()
        for _ in range(count):
            f()
        return perf_counter_ns() - start

    return _measure(
        time_batch,
        _Limits(num_warmup_iters, max_iters, min_runtime_secs, max_runtime_secs, max_batch_size),
    )


def run[
    func: def() raises capturing -> None
](
    num_warmup_iters: Int = 1,
    max_iters: Int = 1_000_000_000,
    min_runtime_secs: Float64 = 0.1,
    max_runtime_secs: Float64 = 60,
    max_batch_size: Int = 0,
) raises -> Report:
    """Does the same with a function or a legacy closure."""

    def forward() raises:
        func()

    return run(
        forward, num_warmup_iters, max_iters, min_runtime_secs, max_runtime_secs, max_batch_size
    )
