"""The special values and the limits of number types."""

from std.builtin.dtype import _exponent_width, _mantissa_width, _unsigned_dtype
from std.math._libm import _call_libm


@always_inline("builtin")
def _infinity_bits[dtype: DType]() -> Int:
    comptime assert dtype.is_floating_point(), "only a float has infinities and NaNs"
    return ((1 << _exponent_width[dtype]) - 1) << _mantissa_width[dtype]


@always_inline("builtin")
def _from_bits[dtype: DType](bits: Int) -> Scalar[dtype]:
    return Scalar[dtype](from_bits=bits.cast[_unsigned_dtype[dtype]]())


@always_inline
def inf[dtype: DType]() -> Scalar[dtype]:
    """Returns positive infinity."""
    return _from_bits[dtype](_infinity_bits[dtype]())


@always_inline
def neg_inf[dtype: DType]() -> Scalar[dtype]:
    """Returns negative infinity."""
    return -inf[dtype]()


@always_inline
def nan[dtype: DType]() -> Scalar[dtype]:
    """Returns a quiet NaN."""
    return _from_bits[dtype](_infinity_bits[dtype]() | 1 << _mantissa_width[dtype] - 1)


@always_inline
def max_finite[dtype: DType]() -> Scalar[dtype]:
    """Returns the greatest finite value."""
    comptime if dtype.is_floating_point():
        return _from_bits[dtype](_infinity_bits[dtype]() - 1)
    elif dtype.is_signed():
        return (~Scalar[_unsigned_dtype[dtype]]() >> 1).cast[dtype]()
    else:
        return ~Scalar[dtype]()


@always_inline
def min_finite[dtype: DType]() -> Scalar[dtype]:
    """Returns the least finite value."""
    comptime if dtype.is_floating_point():
        return -max_finite[dtype]()
    else:
        return ~max_finite[dtype]()


@always_inline
def max_or_inf[dtype: DType]() -> Scalar[dtype]:
    """Returns the greatest value."""
    comptime if dtype.is_floating_point():
        return inf[dtype]()
    else:
        return max_finite[dtype]()


@always_inline
def min_or_neg_inf[dtype: DType]() -> Scalar[dtype]:
    """Returns the least value."""
    comptime if dtype.is_floating_point():
        return neg_inf[dtype]()
    else:
        return min_finite[dtype]()


@always_inline
def isnan(value: SIMD) -> SIMD[DType.bool, value.length]:
    """Returns which lanes are NaN."""
    return value.ne(value)


@always_inline
def isinf(value: SIMD) -> SIMD[DType.bool, value.length]:
    """Returns which lanes are infinite."""
    return ~(isfinite(value) | isnan(value))


@always_inline
def isfinite(value: SIMD) -> SIMD[DType.bool, value.length]:
    """Returns which lanes are neither infinite nor NaN."""
    return abs(value).le(max_finite[value.dtype]())


@always_inline
def nextafter(start: SIMD, towards: type_of(start)) -> type_of(start):
    """Returns the neighbouring float in the direction of `towards`."""
    comptime assert not start.dtype.is_half_float(), "'nextafter' needs float32 or float64"
    return _call_libm["nextafter", "nextafterf"](start, towards)
