"""The operations of `SIMD` that take more than one instruction."""

from std.builtin._device import _ON_DEVICE
from std.builtin.dtype import _mantissa_width
from std.math._libm import _call_libm, _widened
from std.math._vector import power
from std.math.basic import copysign
from std.sys.info import CompilationTarget
from std.sys.intrinsics import llvm_intrinsic


trait _PlainLanes:
    """Marks `SIMD`, whose comparisons have no effects, so that a search may make spare ones."""

    pass


@fieldwise_init
struct _Reduction(TrivialRegisterPassable):
    var code: Int

    comptime add = Self(0)
    comptime mul = Self(1)
    comptime min = Self(2)
    comptime max = Self(3)
    comptime bit_and = Self(4)
    comptime bit_or = Self(5)

    @always_inline("builtin")
    def __eq__(self, other: Self) -> Bool:
        return self.code == other.code


def _reduce[
    dtype: DType, length: SIMDLength, //, operation: _Reduction, result_length: SIMDLength
](vector: SIMD[dtype, length]) -> SIMD[dtype, result_length]:
    """Combines the two halves until `result_length` lanes are left."""
    comptime if length <= result_length:
        return rebind[SIMD[dtype, result_length]](vector)
    else:
        var low = vector.slice[length // 2]()
        var high = vector.slice[length // 2, offset=length // 2]()
        comptime if operation == _Reduction.add:
            low += high
        elif operation == _Reduction.mul:
            low *= high
        elif operation == _Reduction.min:
            low = low._min(high)
        elif operation == _Reduction.max:
            low = low._max(high)
        elif operation == _Reduction.bit_and:
            low &= high
        else:
            low |= high
        return _reduce[operation, result_length](low)


@always_inline
def _look_up[
    dtype: DType, length: SIMDLength, width: SIMDLength, //
](table: SIMD[dtype, length], indices: SIMD[DType.uint8, width]) -> SIMD[dtype, width]:
    comptime has_instruction = CompilationTarget._has_feature["ssse3"]()
    comptime if has_instruction and dtype == DType.uint8 and length == 16 and width >= 16:
        if not __is_run_in_comptime_interpreter:
            comptime if width == 16:
                return llvm_intrinsic["llvm.x86.ssse3.pshuf.b.128", SIMD[dtype, width]](
                    table, indices
                )
            else:
                var low, high = indices.split()
                return rebind[SIMD[dtype, width]](_look_up(table, low).join(_look_up(table, high)))
    var result = SIMD[dtype, width]()
    for i in range(width):
        result._set_lane(i, table._lane(Int(indices._lane(i)) % Int(length)))
    return result


def _power_by_squaring[
    dtype: DType, length: SIMDLength, source: DType, //
](var base: SIMD[dtype, length], var exponent: Scalar[source]) -> SIMD[dtype, length]:
    var result = SIMD[dtype, length](1)
    while exponent > 0:
        if exponent & 1 != 0:
            result *= base
        base *= base
        exponent >>= 1
    return result


@always_inline
def _power(base: SIMD, exponent: type_of(base)) -> type_of(base):
    comptime if not base.dtype.is_floating_point():
        var result = base
        comptime for i in range(base.length):
            result._set_lane(i, _integer_power(base._lane(i), exponent._lane(i)))
        return result
    elif base.length == 1 and not _ON_DEVICE:
        return _call_libm["pow", "powf"](base, exponent)
    else:
        return power.pow(_widened(base), _widened(exponent)).cast[base.dtype]()


def _integer_power[dtype: DType, //](base: Scalar[dtype], exponent: Scalar[dtype]) -> Scalar[dtype]:
    return _whole_power(base, exponent)


@always_inline
def _whole_power[source: DType, //](base: SIMD, exponent: Scalar[source]) -> type_of(base):
    """The exponent is an integer, which the type of `base` need not be able to hold."""
    var is_odd = exponent & 1 != 0
    comptime if base.dtype.is_floating_point():
        var wide = _widened(base)
        var result = _power(wide, type_of(wide)(exponent.cast[wide.dtype]())).cast[base.dtype]()
        # A large odd exponent is even as a float.
        return copysign(result, base) if is_odd else result
    else:
        if exponent < 0:
            # The power is a fraction, which truncates.
            return abs(base).eq(1).select(base if is_odd else abs(base), type_of(base)(0))
        return _power_by_squaring(base, exponent)


def _round_to_digits[
    dtype: DType, length: SIMDLength, //
](value: SIMD[dtype, length], digits: Int) -> SIMD[dtype, length]:
    """Rounds to a multiple of `10 ** -digits`; ties go to even."""
    comptime if dtype.is_floating_point():
        var wide = _widened(value)
        var scale = _power_by_squaring(Scalar[wide.dtype](10), UInt(abs(digits)))
        var scaled = wide * scale if digits >= 0 else wide / scale
        var whole = round(scaled)
        # Zero needs no scaling back, which an infinite scale would turn into NaN.
        var unscaled = whole.eq(0).select(whole, whole / scale if digits >= 0 else whole * scale)
        var rounded = unscaled.cast[dtype]()
        # From here on the step is finer than the value's last bit, and scaling only adds error.
        comptime limit = Scalar[wide.dtype](Int(2) << _mantissa_width[wide.dtype])
        var changes = abs(scaled).lt(limit) & abs(rounded).le(SIMD[dtype, length].MAX_FINITE)
        return changes.select(rounded, value)
    else:
        if digits >= 0:
            return value
        var scale = Scalar[dtype](1)
        for _ in range(0, digits, -1):
            if scale > Scalar[dtype].MAX // 10:
                # Zero is the only multiple that the type holds.
                return 0
            scale *= 10
        var quotient = value // scale
        var rest = value % scale
        var up = rest.gt(scale - rest) | (rest.eq(scale - rest) & (quotient % 2).ne(0))
        return (quotient + up.cast[dtype]()) * scale
