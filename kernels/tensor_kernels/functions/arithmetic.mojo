"""Sums, products, order, rounding and powers. Integers wrap."""

from std.math._vector import power
from std.math._vector.exponential import exp


@always_inline
def neg(x: SIMD) -> type_of(x):
    return -x


@always_inline
def abs(x: SIMD) -> type_of(x):
    return x.__abs__()


@always_inline
def sign(x: SIMD) -> type_of(x):
    """Returns -1, 0 or 1, or a NaN for a NaN."""
    comptime Vector = type_of(x)
    # Adding zero turns -0 into 0.
    return x.gt(0).select(Vector(1), x.lt(0).select(-Vector(1), x + 0))


@always_inline
def floor(x: SIMD) -> type_of(x):
    return x.__floor__()


@always_inline
def ceil(x: SIMD) -> type_of(x):
    return x.__ceil__()


@always_inline
def round(x: SIMD) -> type_of(x):
    """Rounds to the nearest whole number; a tie goes to the even one."""
    return x.__round__()


@always_inline
def trunc(x: SIMD) -> type_of(x):
    return x.__trunc__()


@always_inline
def sqrt(x: SIMD) -> type_of(x):
    return {mlir_value=__mlir_op.`pop.sqrt`(x._mlir_value)}


@always_inline
def rsqrt(x: SIMD) -> type_of(x):
    return 1 / sqrt(x)


@always_inline
def sigmoid(x: SIMD) -> type_of(x):
    """Returns `1 / (1 + exp(-x))`, without overflow on the way."""
    var small = exp(-abs(x))
    return x.lt(0).select(small, type_of(x)(1)) / (1 + small)


@always_inline
def add(a: SIMD, b: type_of(a)) -> type_of(a):
    comptime if a.dtype == DType.bool:
        return a | b
    else:
        return a + b


@always_inline
def sub(a: SIMD, b: type_of(a)) -> type_of(a):
    return a - b


@always_inline
def mul(a: SIMD, b: type_of(a)) -> type_of(a):
    comptime if a.dtype == DType.bool:
        return a & b
    else:
        return a * b


@always_inline
def _or_nan(x: SIMD, of: type_of(x)) -> type_of(x):
    """Sets all bits where `of` is a NaN. A second selection would be slower, or become a branch."""
    var bits = x.to_bits()
    return {from_bits=bits | -of.ne(of).cast[bits.dtype]()}


@always_inline
def max(a: SIMD, b: type_of(a)) -> type_of(a):
    """Returns the greater value; a NaN wins over a number."""
    comptime if a.dtype.is_floating_point():
        return _or_nan(a.gt(b).select(a, b), a)
    elif a.dtype == DType.bool:
        return a | b
    else:
        return a._max(b)


@always_inline
def min(a: SIMD, b: type_of(a)) -> type_of(a):
    """Returns the lesser value; a NaN wins over a number."""
    comptime if a.dtype.is_floating_point():
        return _or_nan(a.lt(b).select(a, b), a)
    elif a.dtype == DType.bool:
        return a & b
    else:
        return a._min(b)


@always_inline
def pow(base: SIMD, exponent: type_of(base)) -> type_of(base):
    """Returns `base ** exponent`. A negative power of an integer truncates."""
    comptime if base.dtype.is_floating_point():
        return power.pow(base, exponent)
    else:
        comptime Vector = type_of(base)
        var is_fraction = exponent.lt(0)
        # Only the parity of a negative exponent matters, since the base must then be 1 or -1.
        var rest = is_fraction.select(exponent & 1, exponent)
        var result = (is_fraction & abs(base).ne(1)).select(Vector(0), Vector(1))
        var square = base
        while rest:
            result *= (rest & 1).ne(0).select(square, Vector(1))
            square *= square
            rest >>= 1
        return result
