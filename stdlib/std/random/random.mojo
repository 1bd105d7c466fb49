"""The generator of the process. It starts from seed zero, and is for one thread at a time."""

from std.builtin._checks import _check
from std.ffi.calls import _global_variable
from std.math import cos, log, pi, sqrt
from std.sys.info import size_of
from std.time import perf_counter_ns
from std.utils.numerics import isinf
from .philox import Random


@always_inline
def _generator() -> Pointer[Random[], MutUntrackedOrigin]:
    return _global_variable["std.random.generator", Random[]]()


def _next_bits() -> UInt64:
    var block = _generator()[].step()
    return UInt64(block[1]) << 32 | UInt64(block[0])


def _up_to(limit: UInt64) -> UInt64:
    """Returns a number in `[0, limit]`, and draws again where a remainder would be biased."""
    if limit == UInt64.MAX:
        return _next_bits()
    var count = limit + 1
    while True:
        var bits = _next_bits()
        if bits >= (0 - count) % count:
            return bits % count


def seed():
    """Restarts the generator from the clock."""
    seed(perf_counter_ns())


def seed(a: Int):
    """Restarts the generator, so that it gives the same numbers as it always does from `a`."""
    _generator()[] = Random(seed=UInt64(a))


def random_float64(min: Float64 = 0, max: Float64 = 1) -> Float64:
    """Returns a number in `[min, max)`."""
    var share = Float64(_next_bits() >> 11) / (1 << 53)
    var width = max - min
    var value = min * (1 - share) + max * share if isinf(width) else min + width * share
    # Rounding may reach the excluded end.
    return min if value == max else value


@always_inline
def random_ui64(min: UInt64, max: UInt64) -> UInt64:
    """Returns a number in `[min, max]`."""
    _check(min <= max, "the range to draw from is empty")
    return min + _up_to(max - min)


@always_inline
def random_si64(min: Int64, max: Int64) -> Int64:
    """Returns a number in `[min, max]`."""
    _check(min <= max, "the range to draw from is empty")
    return min + Int64(_up_to(UInt64(max - min)))


def randn_float64(mean: Float64 = 0, standard_deviation: Float64 = 1) -> Float64:
    """Returns a normally distributed number."""
    var radius = sqrt(-2 * log(1 - random_float64()))
    return mean + standard_deviation * radius * cos(2 * pi * random_float64())


def rand[
    dtype: DType
](span: Span[mut=True, Scalar[dtype], _], *, min: Float64 = 0, max: Float64 = 1):
    """Fills with floats in `[min, max)`, or with integers or bools of any value."""
    for ref element in span:
        comptime if dtype.is_floating_point():
            # Rounding to a narrow type may reach the excluded end.
            element = Scalar[dtype](random_float64(min, max))
            if Float64(element) >= max:
                element = Scalar[dtype](min)
        elif dtype == DType.bool:
            element = Scalar[dtype](_next_bits() & 1)
        else:
            element = Scalar[dtype](_next_bits())
            comptime for _ in range(1, size_of[dtype]() // 8):
                element = element << 64 | Scalar[dtype](_next_bits())


def rand[
    dtype: DType
](ptr: Pointer[mut=True, Scalar[dtype], _], size: Int, *, min: Float64 = 0, max: Float64 = 1):
    rand(Span(ptr=ptr, length=size), min=min, max=max)


def randint[dtype: DType](span: Span[mut=True, Scalar[dtype], _], low: Int, high: Int):
    """Fills with integers in `[low, high]`."""
    for ref element in span:
        element = Scalar[dtype](random_si64(Int64(low), Int64(high)))


def randint[dtype: DType](ptr: Pointer[mut=True, Scalar[dtype], _], size: Int, low: Int, high: Int):
    randint(Span(ptr=ptr, length=size), low, high)


def randn[
    dtype: DType
](span: Span[mut=True, Scalar[dtype], _], mean: Float64 = 0, standard_deviation: Float64 = 1):
    """Fills with normally distributed numbers."""
    for ref element in span:
        element = Scalar[dtype](randn_float64(mean, standard_deviation))


def randn[
    dtype: DType
](
    ptr: Pointer[mut=True, Scalar[dtype], _],
    size: Int,
    mean: Float64 = 0,
    standard_deviation: Float64 = 1,
):
    randn(Span(ptr=ptr, length=size), mean, standard_deviation)


def shuffle[T: Movable, //](mut list: List[T]):
    """Puts the elements in a random order, each as likely as any other."""
    for i in range(len(list) - 1, 0, -1):
        list.swap_elements(i, Int(_up_to(UInt64(i))))
