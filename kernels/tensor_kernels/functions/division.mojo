"""Quotients and remainders. An integer divided by zero gives zero."""

from std.math import copysign
from std.math._vector.parts import HAS_FMA


@always_inline
def div(a: SIMD, b: type_of(a)) -> type_of(a):
    """Divides; integers truncate."""
    return a / b


@always_inline
def floor_div(a: SIMD, b: type_of(a)) -> type_of(a):
    """Returns the whole number that goes with `mod`, which `floor(a / b)` need not be."""
    comptime if a.dtype.is_floating_point():
        var rest = _truncated_remainder(a, b)
        var nearly_whole = (a - rest) / b
        nearly_whole = _opposes(rest, b).select(nearly_whole - 1, nearly_whole)
        var whole = nearly_whole.__floor__()
        whole = (nearly_whole - whole).gt(0.5).select(whole + 1, whole)
        var quotient = a / b
        return b.eq(0).select(quotient, copysign(whole, quotient))
    else:
        return a // b


@always_inline
def mod(a: SIMD, b: type_of(a)) -> type_of(a):
    """Returns the remainder that has the sign of `b`."""
    comptime if a.dtype.is_floating_point():
        var rest = _truncated_remainder(a, b)
        return copysign(_opposes(rest, b).select(rest + b, rest), b)
    else:
        return a % b


@always_inline
def _opposes(rest: SIMD, divisor: type_of(rest)) -> SIMD[DType.bool, rest.length]:
    return rest.ne(0) & (rest.lt(0) ^ divisor.lt(0))


@always_inline
def _truncated_remainder(a: SIMD, b: type_of(a)) -> type_of(a):
    """Returns the exact remainder that has the sign of `a`, as C's `fmod` does."""
    comptime if HAS_FMA:
        # A small quotient is right or, if it was rounded up, one too large.
        var divisor = abs(b)
        var quotient = (abs(a) / divisor).__trunc__()
        var rest = (-quotient).fma(divisor, abs(a))
        if not ~(quotient.lt(1 << 23) & rest.lt(divisor)):
            return copysign(rest.lt(0).select(rest + divisor, rest), a)
    return _truncated_remainder_by_lanes(a, b)


@no_inline
def _truncated_remainder_by_lanes(a: SIMD, b: type_of(a)) -> type_of(a):
    var rest = a
    for i in range(a.length):
        var lane = __mlir_op.`pop.rem`(a._lane(i)._mlir_value, b._lane(i)._mlir_value)
        rest._set_lane(i, {mlir_value=lane})
    return rest
