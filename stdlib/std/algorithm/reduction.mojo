"""Combining the scalars of a span into one, a vector at a time.

The order of the operations differs from a plain loop's, and so may the rounding of floats.
"""

from std.builtin._checks import _check
from std.sys.info import simd_width_of, size_of

comptime _Combine = def[acc_type: DType, dtype: DType, width: SIMDLength](
    SIMD[acc_type, width], SIMD[dtype, width]
) capturing -> SIMD[acc_type, width]

comptime _widest[a: DType, b: DType] = a if size_of[a]() >= size_of[b]() else b
comptime _roomy[dtype: DType] = _widest[
    dtype, DType.float32 if dtype.is_floating_point() else DType.int64
]
"""The type of a total that is yet to be divided, and so may outgrow `dtype` on the way."""


@always_inline
def _fold[
    dtype: DType,
    Read: def[width: SIMDLength](Int) -> SIMD[dtype, width],
    Combine: def[width: SIMDLength](SIMD[dtype, width], SIMD[dtype, width]) -> SIMD[dtype, width],
    //,
](length: Int, var total: Scalar[dtype], read: Read, combine: Combine) -> Scalar[dtype]:
    # Several registers, so that each operation need not wait for the one before.
    comptime width = 4 * simd_width_of[dtype]()
    var vector_end = length // width * width
    if vector_end > 0:
        var lanes = read[width](0)
        for start in range(width, vector_end, width):
            lanes = combine[width](lanes, read[width](start))
        total = combine[1](total, lanes.reduce(combine))
    for i in range(vector_end, length):
        total = combine[1](total, read[1](i))
    return total


def reduce[
    dtype: DType,
    F: def[width: SIMDLength](SIMD[dtype, width], SIMD[dtype, width]) -> SIMD[dtype, width],
    //,
](src: Span[Scalar[dtype], _], init: Scalar[dtype], reduce_fn: F) -> Scalar[dtype]:
    """Combines `init` and the elements, with a function whose order does not matter."""

    @always_inline
    def read[width: SIMDLength](start: Int) {imm src} -> SIMD[dtype, width]:
        return src.unsafe_ptr().unsafe_load[width](start)

    return _fold(len(src), init, read, reduce_fn)


def reduce[
    dtype: DType, //, reduce_fn: _Combine
](src: Span[Scalar[dtype], _], init: Scalar[dtype]) -> Scalar[dtype]:
    """Does the same with a legacy closure."""

    @always_inline
    def combine[
        width: SIMDLength
    ](a: SIMD[dtype, width], b: SIMD[dtype, width]) -> SIMD[dtype, width]:
        return reduce_fn[dtype, dtype, width](a, b)

    return reduce(src, init, combine)


def map_reduce[
    dtype: DType,
    Make: def[width: SIMDLength](Int) -> SIMD[dtype, width],
    F: def[width: SIMDLength](SIMD[dtype, width], SIMD[dtype, width]) -> SIMD[dtype, width],
    //,
](
    dst: Span[mut=True, Scalar[dtype], _], init: Scalar[dtype], input_gen_fn: Make, reduce_fn: F
) -> Scalar[dtype]:
    """Fills `dst` with what `input_gen_fn` gives for each index, and reduces it as it goes."""

    @always_inline
    def read[width: SIMDLength](start: Int) {imm dst, imm input_gen_fn} -> SIMD[dtype, width]:
        var lanes = input_gen_fn[width](start)
        dst.unsafe_ptr().unsafe_store(start, lanes)
        return lanes

    return _fold(len(dst), init, read, reduce_fn)


def reduce_boolean[
    dtype: DType,
    F: def[width: SIMDLength](SIMD[dtype, width]) -> Bool,
    Continue: def(Bool) -> Bool,
    //,
](src: Span[Scalar[dtype], _], init: Bool, reduce_fn: F, continue_fn: Continue) -> Bool:
    """Returns the first answer of `reduce_fn` that `continue_fn` refuses, or else the last."""
    comptime width = simd_width_of[dtype]()
    var answer = init
    var start = 0
    while start < len(src):
        if start + width <= len(src):
            answer = reduce_fn[width](src.unsafe_ptr().unsafe_load[width](start))
            start += width
        else:
            answer = reduce_fn[1](src.unsafe_get(start))
            start += 1
        if not continue_fn(answer):
            break
    return answer


def sum[dtype: DType, //](src: Span[Scalar[dtype], _]) -> Scalar[dtype]:
    """Returns the sum."""

    @always_inline
    def combine[
        width: SIMDLength
    ](a: SIMD[dtype, width], b: SIMD[dtype, width]) -> SIMD[dtype, width]:
        return a + b

    return reduce(src, 0, combine)


def product[dtype: DType, //](src: Span[Scalar[dtype], _]) -> Scalar[dtype]:
    """Returns the product."""

    @always_inline
    def combine[
        width: SIMDLength
    ](a: SIMD[dtype, width], b: SIMD[dtype, width]) -> SIMD[dtype, width]:
        return a * b

    return reduce(src, 1, combine)


@always_inline
def max[dtype: DType, //](src: Span[Scalar[dtype], _]) -> Scalar[dtype]:
    """Returns the greatest element, and aborts if there is none."""
    _check(len(src) > 0, "an empty span has no greatest element")

    @always_inline
    def combine[
        width: SIMDLength
    ](a: SIMD[dtype, width], b: SIMD[dtype, width]) -> SIMD[dtype, width]:
        return a._max(b)

    return reduce(src, src[0], combine)


@always_inline
def min[dtype: DType, //](src: Span[Scalar[dtype], _]) -> Scalar[dtype]:
    """Returns the least element, and aborts if there is none."""
    _check(len(src) > 0, "an empty span has no least element")

    @always_inline
    def combine[
        width: SIMDLength
    ](a: SIMD[dtype, width], b: SIMD[dtype, width]) -> SIMD[dtype, width]:
        return a._min(b)

    return reduce(src, src[0], combine)


@always_inline
def mean[dtype: DType, //](src: Span[Scalar[dtype], _]) -> Scalar[dtype]:
    """Returns the sum over the length, and aborts if that is zero. An integer is floored."""
    _check(len(src) > 0, "an empty span has no mean")

    @always_inline
    def read[width: SIMDLength](start: Int) {imm src} -> SIMD[_roomy[dtype], width]:
        return src.unsafe_ptr().unsafe_load[width](start).cast[_roomy[dtype]]()

    return _divide(_total[_roomy[dtype]](len(src), read), len(src)).cast[dtype]()


@always_inline
def _total[
    dtype: DType, Read: def[width: SIMDLength](Int) -> SIMD[dtype, width]
](length: Int, read: Read) -> Scalar[dtype]:
    @always_inline
    def add[width: SIMDLength](a: SIMD[dtype, width], b: SIMD[dtype, width]) -> SIMD[dtype, width]:
        return a + b

    return _fold(length, Scalar[dtype](0), read, add)


@always_inline
def _divide[dtype: DType, //](total: Scalar[dtype], count: Int) -> Scalar[dtype]:
    # The count need not fit the type.
    comptime if dtype.is_floating_point():
        return (Float64(total) / Float64(count)).cast[dtype]()
    elif dtype.is_unsigned():
        return (UInt256(total) // UInt256(count)).cast[dtype]()
    else:
        return (Int256(total) // Int256(count)).cast[dtype]()


@always_inline
def variance[
    dtype: DType, //
](src: Span[Scalar[dtype], _], mean_value: Scalar[dtype], correction: Int = 1) -> Scalar[dtype]:
    """Returns the sum of the squared distances from a mean, over the length less `correction`."""
    _check(len(src) > correction, "a variance needs more elements than its correction")

    @always_inline
    def read[width: SIMDLength](start: Int) {imm src, imm mean_value} -> SIMD[_roomy[dtype], width]:
        var lanes = src.unsafe_ptr().unsafe_load[width](start).cast[_roomy[dtype]]()
        var distance = lanes - mean_value.cast[_roomy[dtype]]()
        return distance * distance

    return _divide(_total[_roomy[dtype]](len(src), read), len(src) - correction).cast[dtype]()


@always_inline
def variance[
    dtype: DType, //
](src: Span[Scalar[dtype], _], *, correction: Int = 1) -> Scalar[dtype]:
    """Returns the variance about the span's own mean."""
    return variance(src, mean(src), correction)


@always_inline
def cumsum[dtype: DType, //](dst: Span[mut=True, Scalar[dtype], _], src: Span[Scalar[dtype], _]):
    """Sets each element of `dst` to the sum of those of `src` up to the same index."""
    _check(len(dst) == len(src), "'cumsum' needs spans of the same length")
    var total = Scalar[dtype](0)
    for i in range(len(src)):
        total += src.unsafe_get(i)
        dst.unsafe_get(i) = total
