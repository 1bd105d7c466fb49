"""The operations of `SIMD` that take more than one instruction."""

from std.builtin._device import _ON_DEVICE
from std.math._libm import _call_libm, _widened
from std.math._vector import power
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
    dtype: DType, length: SIMDLength, //
](var base: SIMD[dtype, length], var exponent: UInt) -> SIMD[dtype, length]:
    var result = SIMD[dtype, length](1)
    while exponent != 0:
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
    # A negative power of an integer is a fraction, which truncates.
    if exponent < 0 and abs(base) != 1:
        return 0
    return _power_by_squaring(base, UInt(exponent.cast[DType.int]()))


def _round_to_digits[
    dtype: DType, length: SIMDLength, //
](value: SIMD[dtype, length], digits: Int) -> SIMD[dtype, length]:
    """Rounds to a multiple of `10 ** -digits`; ties go to even."""
    var scale = _power_by_squaring(SIMD[dtype, length](10), UInt(abs(digits)))
    comptime if dtype.is_floating_point():
        var scaled = value * scale if digits >= 0 else value / scale
        var rounded = round(scaled) / scale if digits >= 0 else round(scaled) * scale
        return abs(rounded).le(SIMD[dtype, length].MAX_FINITE).select(rounded, value)
    else:
        if digits >= 0:
            return value
        var quotient = value // scale
        var rest = value % scale
        var up = rest.gt(scale - rest) | (rest.eq(scale - rest) & (quotient % 2).ne(0))
        return (quotient + up.cast[dtype]()) * scale
