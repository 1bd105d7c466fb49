"""Clocks and waiting."""

from std.ffi.calls import external_call

comptime _CLOCK_MONOTONIC = 1
comptime _NANOSECONDS_PER_SECOND = 1_000_000_000


@fieldwise_init
struct _TimeSpec(TrivialRegisterPassable):
    var seconds: Int
    var nanoseconds: Int


def perf_counter_ns() -> Int:
    """Returns the nanoseconds since some fixed moment, on a clock that never goes back."""
    var now = _TimeSpec(0, 0)
    _ = external_call["clock_gettime", Int32](Int32(_CLOCK_MONOTONIC), Pointer(to=now))
    return now.seconds * _NANOSECONDS_PER_SECOND + now.nanoseconds


def perf_counter() -> Float64:
    """Returns the time of `perf_counter_ns` in seconds."""
    return Float64(perf_counter_ns()) / _NANOSECONDS_PER_SECOND


def monotonic() -> Int:
    """Returns the time of `perf_counter_ns`."""
    return perf_counter_ns()


def sleep[dtype: DType, //](seconds: Scalar[dtype]):
    """Waits for at least so long, even if a signal arrives."""
    var remaining = Int(seconds.__float__().clamp(0, 1e9) * _NANOSECONDS_PER_SECOND)
    var deadline = perf_counter_ns() + remaining
    while remaining > 0:
        var span = _TimeSpec(
            remaining // _NANOSECONDS_PER_SECOND, remaining % _NANOSECONDS_PER_SECOND
        )
        _ = external_call["nanosleep", Int32](Pointer(to=span), 0)
        remaining = deadline - perf_counter_ns()


def time_function[E: AnyType, F: def() raises E -> None, //](func: F) raises E -> Int:
    """Returns the nanoseconds that a call takes."""
    var start = perf_counter_ns()
    func()
    return perf_counter_ns() - start


def time_function[E: AnyType, //, func: def() raises E capturing -> None]() raises E -> Int:
    """Does the same with a legacy closure."""
    var start = perf_counter_ns()
    func()
    return perf_counter_ns() - start
