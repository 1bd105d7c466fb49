"""Order, rounding, roots and integer arithmetic."""

from std.builtin.dtype import _wider_dtype
from std.simd._lanes import _whole_power
from std.sys.info import size_of
from std.builtin._checks import _check
from std.utils.numerics import isfinite, isnan
from .traits import Ceilable, CeilDivable, DivModable, Floorable, Truncable


@always_inline("builtin")
def min(a: Int, b: Int, /) -> Int:
    """Returns the lesser value."""
    return a._min(b)


@always_inline("builtin")
def min[
    dtype: DType, length: SIMDLength, //
](a: SIMD[dtype, length], b: SIMD[dtype, length], /) -> SIMD[dtype, length]:
    """Returns the lesser of each pair of lanes; a number wins over a NaN."""
    return a._min(b)


def min[T: Comparable & Copyable, //](first: T, /, *others: T) -> T:
    """Returns the first of the least values."""
    var least = Pointer(to=first)._untracked()
    for other in others:
        if other < least[]:
            least = Pointer(to=other)._untracked()
    return least[].copy()


@always_inline("builtin")
def max(a: Int, b: Int, /) -> Int:
    """Returns the greater value."""
    return a._max(b)


@always_inline("builtin")
def max[
    dtype: DType, length: SIMDLength, //
](a: SIMD[dtype, length], b: SIMD[dtype, length], /) -> SIMD[dtype, length]:
    """Returns the greater of each pair of lanes; a number wins over a NaN."""
    return a._max(b)


def max[T: Comparable & Copyable, //](first: T, /, *others: T) -> T:
    """Returns the first of the greatest values."""
    var greatest = Pointer(to=first)._untracked()
    for other in others:
        if greatest[] < other:
            greatest = Pointer(to=other)._untracked()
    return greatest[].copy()


@always_inline
def clamp(value: SIMD, lower_bound: type_of(value), upper_bound: type_of(value)) -> type_of(value):
    """Limits each lane to a range."""
    return value.clamp(lower_bound, upper_bound)


@always_inline
def abs[T: Absable, //](value: T) -> T:
    """Returns the magnitude."""
    return value.__abs__()


@always_inline
def ceil[T: Ceilable, //](value: T) -> T:
    """Rounds up."""
    return value.__ceil__()


@always_inline
def floor[T: Floorable, //](value: T) -> T:
    """Rounds down."""
    return value.__floor__()


@always_inline
def trunc[T: Truncable, //](value: T) -> T:
    """Rounds towards zero."""
    return value.__trunc__()


@always_inline
def round[T: Roundable, //](value: T) -> T:
    """Rounds to the nearest whole number; a tie goes to the even one."""
    return value.__round__()


@always_inline
def round[T: Roundable, //](value: T, ndigits: Int) -> T:
    """Rounds to `ndigits` decimal places."""
    return value.__round__(ndigits)


@always_inline
def pow[T: Powable, //](base: T, exp: T) -> T:
    """Returns `base ** exp`."""
    return base.__pow__(exp)


@always_inline
def pow(base: SIMD, exp: Int) -> type_of(base):
    return _whole_power(base, exp)


@always_inline
def divmod[T: DivModable, //](numerator: T, denominator: T) -> Tuple[T, T]:
    """Returns the floored quotient and the remainder."""
    return numerator.__divmod__(denominator)


@always_inline
def fma(a: SIMD, b: type_of(a), c: type_of(a)) -> type_of(a):
    """Returns `a * b + c`, rounded once."""
    return a.fma(b, c)


@always_inline
def copysign(magnitude: SIMD, sign: type_of(magnitude)) -> type_of(magnitude):
    """Returns the first value with the sign of the second."""
    comptime if magnitude.dtype.is_floating_point():
        return {mlir_value=__mlir_op.`pop.copysign`(magnitude._mlir_value, sign._mlir_value)}
    else:
        return sign.lt(0).select(-abs(magnitude), abs(magnitude))


@always_inline
def sqrt(x: SIMD) -> type_of(x):
    """Returns the square root; that of an integer is rounded down."""
    comptime if x.dtype.is_floating_point():
        return {mlir_value=__mlir_op.`pop.sqrt`(x._mlir_value)}
    else:
        var result = x
        for i in range(x.length):
            result._set_lane(i, _integer_sqrt(x._lane(i)))
        return result


def _integer_sqrt[dtype: DType, //](value: Scalar[dtype]) -> Scalar[dtype]:
    """Finds one bit of the root a round; a negative value gives zero."""
    if value <= 0:
        return 0
    var bit = Scalar[dtype](1)
    while bit <= value >> 2:
        bit <<= 2
    var rest = value
    var root = Scalar[dtype](0)
    while bit != 0:
        if rest - root >= bit and rest >= root:
            rest -= root + bit
            root = (root >> 1) + bit
        else:
            root >>= 1
        bit >>= 2
    return root


@always_inline
def rsqrt(x: SIMD) -> type_of(x):
    """Returns `1 / sqrt(x)`."""
    comptime assert x.dtype.is_floating_point(), "'rsqrt' needs a floating-point type"
    return 1 / sqrt(x)


def isclose(
    a: SIMD, b: type_of(a), *, atol: Float64 = 1e-8, rtol: Float64 = 1e-5, equal_nan: Bool = False
) -> SIMD[DType.bool, a.length]:
    """Returns where the difference is within `atol`, or within `rtol` of the larger magnitude."""
    var x = a.cast[DType.float64]()
    var y = b.cast[DType.float64]()
    var tolerance = (abs(x)._max(abs(y)) * rtol)._max(atol)
    var close = a.eq(b) | (isfinite(x) & isfinite(y) & abs(x - y).le(tolerance))
    return close | (isnan(x) & isnan(y)) if equal_nan else close


@always_inline
def ceildiv(numerator: SIMD, denominator: type_of(numerator)) -> type_of(numerator):
    """Divides, and rounds up."""
    return numerator // denominator + (numerator % denominator).ne(0).cast[numerator.dtype]()


@always_inline
def align_down(value: SIMD, alignment: type_of(value)) -> type_of(value):
    """Rounds down to a multiple of `alignment`."""
    return value - value % alignment


@always_inline
def align_up(value: SIMD, alignment: type_of(value)) -> type_of(value):
    """Rounds up to a multiple of `alignment`."""
    return ceildiv(value, alignment) * alignment


def gcd(m: Int, n: Int, /) -> Int:
    """Returns the greatest common divisor, which is not negative."""
    var a = UInt(abs(m))
    var b = UInt(abs(n))
    while b != 0:
        a, b = b, a % b
    return Int(a)


def lcm(m: Int, n: Int, /) -> Int:
    """Returns the least common multiple, which is not negative."""
    return abs(m // gcd(m, n) * n) if m != 0 and n != 0 else 0


def gcd(values: Span[Int, _], /) -> Int:
    """Returns the greatest common divisor of all the values."""
    var result = 0
    for value in values:
        result = gcd(result, value)
    return result


def gcd(first: Int, second: Int, third: Int, /, *others: Int) -> Int:
    """Returns the greatest common divisor of all the arguments."""
    var result = gcd(gcd(first, second), third)
    for value in others:
        result = gcd(result, value)
    return result


def lcm(values: Span[Int, _], /) -> Int:
    """Returns the least common multiple of all the values."""
    var result = 1
    for value in values:
        result = lcm(result, value)
    return result


def lcm(first: Int, second: Int, third: Int, /, *others: Int) -> Int:
    """Returns the least common multiple of all the arguments."""
    var result = lcm(lcm(first, second), third)
    for value in others:
        result = lcm(result, value)
    return result


def factorial(n: Int) -> Int:
    """Returns the product of the integers from 1 to `n`."""
    _check(0 <= n <= 20, "'factorial' takes 0 to 20, whose results fit an Int")
    var product = 1
    for factor in range(2, n + 1):
        product *= factor
    return product


def iota[dtype: DType, length: SIMDLength](offset: Scalar[dtype] = 0) -> SIMD[dtype, length]:
    """Returns the vector `offset, offset + 1, ...`."""
    var result = SIMD[dtype, length]()
    comptime for i in range(length):
        result._set_lane(i, i.cast[dtype]())
    return result + offset


@always_inline
def ceildiv[T: CeilDivable, //](numerator: T, denominator: T) -> T:
    return numerator.__ceildiv__(denominator)


@always_inline
def recip(x: SIMD) -> type_of(x):
    """Returns `1 / x`."""
    return 1 / x


def comb(n: Int, k: Int) -> Int:
    """Returns the number of ways to choose `k` of `n` things."""
    var ways = Int128(0 <= k <= n)
    for i in range(min(k, n - k)):
        ways = ways * Int128(n - i) // Int128(i + 1)
    return Int(ways)


def perm(n: Int, k: Int = -1) -> Int:
    """Returns the number of ways to line up `k` of `n` things, or else all of them."""
    if k > n >= 0:
        return 0
    var ways = 1
    for i in range(k if k >= 0 else n):
        ways *= n - i
    return ways


def mulwide(a: SIMD, b: type_of(a)) -> SIMD[_wider_dtype[a.dtype], a.length]:
    """Returns the whole product of integers, in a type twice as wide."""
    comptime assert a.dtype.is_integral(), "only integers have a wide product"
    comptime assert size_of[a.dtype]() <= 16, "no integer type is twice as wide"
    return a.cast[_wider_dtype[a.dtype]]() * b.cast[_wider_dtype[a.dtype]]()


def mulhi(a: SIMD, b: type_of(a)) -> type_of(a):
    """Returns the upper half of the whole product of integers."""
    var product = mulwide(a, b)
    return (product >> type_of(product)(8 * size_of[a.dtype]())).cast[a.dtype]()


def iota[dtype: DType, //](span: Span[mut=True, Scalar[dtype], _], offset: Int = 0):
    """Fills with `offset`, `offset + 1`, and so on."""
    for i in range(len(span)):
        span[i] = Scalar[dtype](offset + i)


def iota[dtype: DType, //](buff: Pointer[mut=True, Scalar[dtype], _], len: Int, offset: Int = 0):
    iota(Span(ptr=buff, length=len), offset)


@deprecated(use=ceildiv)
def div_ceil(numerator: SIMD, denominator: type_of(numerator)) -> type_of(numerator):
    return ceildiv(numerator, denominator)
