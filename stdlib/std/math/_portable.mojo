"""What the host takes from the C math library, for devices, which have none."""

from ._precise import _log as log_of_pair
from ._vector.exponential import exp2
from ._vector.logarithm import log, log2
from ._vector.pair import Pair
from ._vector.parts import INFINITY, NAN, with_sign
from ._vector.trigonometric import cos, sin
from .basic import sqrt
from .constants import pi

comptime _Pair = Pair[1]
comptime _EULER_GAMMA = 0.577215664901532860606512090082402431


def call[name: StaticString](x: Float64) -> Float64:
    comptime if name == "cbrt":
        return _cbrt(x)
    elif name == "tgamma":
        return _gamma(x)
    elif name == "lgamma":
        return _lgamma(x)
    elif name == "logb":
        return Float64(_exponent(x)) if _is_ordinary(x) else log(abs(x))
    elif name == "j0":
        return _bessel[order=0, second_kind=False](abs(x))
    elif name == "j1":
        return with_sign(_bessel[order=1, second_kind=False](abs(x)), x)
    else:
        comptime assert name == "y0" or name == "y1", "a device does not have this function"
        return _bessel[order=Int(name == "y1"), second_kind=True](x)


def call[dtype: DType, //, name: StaticString](x: Scalar[dtype], y: Scalar[dtype]) -> Scalar[dtype]:
    comptime if name == "nextafter":
        return _nextafter(x, y)
    elif name == "hypot":
        return _hypot(Float64(x), Float64(y)).cast[dtype]()
    elif name == "remainder":
        return _remainder(Float64(x), Float64(y)).cast[dtype]()
    else:
        comptime assert name == "scalb", "a device does not have this function"
        return _scalb(Float64(x), Float64(y)).cast[dtype]()


@always_inline
def _is_ordinary(x: Float64) -> Bool:
    return 0 < abs(x) < INFINITY


def _exponent(x: Float64) -> Int:
    """Returns the power of two of the leading bit of an ordinary number."""
    var shift = 60 if abs(x) < 1e-300 else 0
    return Int(abs(x * _power_of_two(shift)).to_bits() >> 52) - 1023 - shift


@always_inline
def _power_of_two(exponent: Int) -> Float64:
    return Float64(from_bits=UInt64(exponent + 1023) << 52)


def frexp(x: Float64, mut exponent: Int32) -> Float64:
    exponent = Int32(_exponent(x) + 1 if _is_ordinary(x) else 0)
    return ldexp(x, -Int(exponent))


def ldexp(x: Float64, exponent: Int) -> Float64:
    if not _is_ordinary(x):
        return x
    var own = _exponent(x)
    var mantissa = x * _power_of_two(-own // 2) * _power_of_two(-own - -own // 2)
    # Only the last product can round.
    var total = min(max(own + exponent, -1100), 1100)
    return mantissa * _power_of_two(total // 2) * _power_of_two(total - total // 2)


def _scalb(x: Float64, exponent: Float64) -> Float64:
    if not abs(exponent) < INFINITY:
        return x * exp2(exponent)
    if exponent != exponent.__trunc__():
        return NAN
    return ldexp(x, Int(min(max(exponent, -3000), 3000)))


def _nextafter[dtype: DType, //](x: Scalar[dtype], towards: Scalar[dtype]) -> Scalar[dtype]:
    if not (x < towards or x > towards):
        return towards if x == towards else x + towards
    var bits = x.to_bits()
    if x == 0:
        return with_sign(Scalar[dtype](from_bits=type_of(bits)(1)), towards)
    return Scalar[dtype](from_bits=bits + 1 if (x < towards) == (x > 0) else bits - 1)


def _cbrt(x: Float64) -> Float64:
    if not _is_ordinary(x):
        return x
    var root = with_sign(exp2(log2(abs(x)) / 3), x)
    return root - (root - x / root / root) / 3


def _hypot(x: Float64, y: Float64) -> Float64:
    var size = max(abs(x), abs(y))
    if size == INFINITY:
        return size
    var scale = _power_of_two(-600 if size > 1e120 else 600 if size < 1e-120 else 0)
    return sqrt((x * scale) * (x * scale) + (y * scale) * (y * scale)) / scale


def _remainder(x: Float64, y: Float64) -> Float64:
    if not (abs(x) < INFINITY and abs(y) > 0):
        return NAN
    # Long division in binary, where each step is exact.
    var rest = abs(x)
    var divisor = abs(y)
    var is_odd = False
    while rest >= divisor:
        var step = ldexp(divisor, _exponent(rest) - _exponent(divisor))
        if step > rest:
            step /= 2
        rest -= step
        is_odd = step == divisor
    if rest > divisor - rest or (rest == divisor - rest and is_odd):
        rest -= divisor
    return with_sign(rest, x)


def _log_gamma(x: Float64) -> _Pair:
    """Returns `log(abs(gamma(x)))` by Stirling's series, for a moderate `x` that is no pole."""
    var z = _Pair(abs(x))
    var product = _Pair(1)
    while z.high < 12:
        product = (product * z).normalized()
        z = (z + _Pair(1)).normalized()
    var w = 1 / (z.high * z.high)
    var tail = 1.0 / 1188 + w * (-691.0 / 360360 + w * (1.0 / 156 - w * (3617.0 / 122400)))
    tail = 1.0 / 12 + w * (-1.0 / 360 + w * (1.0 / 1260 + w * (-1.0 / 1680 + w * tail)))
    var log_root_two_pi = _Pair(0.9189385332046728, -3.8782941580672414e-17)
    var result = (z - _Pair(0.5)) * log_of_pair(z) - z + log_root_two_pi + _Pair(tail / z.high)
    result = result - log_of_pair(product)
    if x < 0:
        result = _Pair.log(pi / abs(x * sin(pi * (x - x.__round__())))) - result
    return result.normalized()


def _gamma(x: Float64) -> Float64:
    if not abs(x) > 1e-17:
        return 1 / x
    if x > 172:
        return INFINITY
    if x < 0 and x == x.__floor__():
        return NAN
    var size = _log_gamma(x).exp()
    return -size if x < 0 and Int(x.__floor__()) & 1 != 0 else size


def _lgamma(x: Float64) -> Float64:
    if not abs(x) > 1e-17:
        return -log(abs(x))
    if x < 0 and x == x.__floor__():
        return INFINITY
    if x > 1e100:
        return x * (log(x) - 1)
    return 0 if x == 1 or x == 2 else _log_gamma(x).value()


def _bessel[*, order: Int, second_kind: Bool](x: Float64) -> Float64:
    if not x >= 0:
        return NAN
    if x > 25:
        return _far_bessel[order, second_kind](x) if x < INFINITY else 0
    var logarithm = log(x) + (_EULER_GAMMA - 0.6931471805599453)
    if x < 1e-9:
        comptime if second_kind:
            return 2 / pi * logarithm if order == 0 else -2 / pi / abs(x)
        else:
            return 1 if order == 0 else x / 2

    # Miller's recurrence, from an order whose function is negligible, with Neumann's sums.
    var even = Float64(1e-150)
    var odd = Float64(0)
    var norm = Float64(0)
    var series = Float64(0)
    for k in range(Int(x + 4 * sqrt(x)) // 2 + 10, 0, -1):
        var lower = Float64(4 * k) / x * even - odd
        var term = even if order == 0 else (lower - odd) / -2
        series += (term if k & 1 == 0 else -term) / Float64(k)
        norm += 2 * even
        even = Float64(4 * k - 2) / x * lower - even
        odd = lower
    norm += even
    comptime if not second_kind:
        return (even if order == 0 else odd) / norm
    elif order == 0:
        return 2 / pi * (logarithm * even - 2 * series) / norm
    else:
        return 2 / pi * (logarithm * odd - even / x - 2 * series) / norm


def _far_bessel[order: Int, second_kind: Bool](x: Float64) -> Float64:
    """Hankel's expansion."""
    var p = Float64(1)
    var q = Float64(0)
    var term = Float64(1)
    for k in range(1, 25, 2):
        term *= Float64(4 * order - (2 * k - 1) * (2 * k - 1)) / Float64(8 * k) / x
        q += term
        term *= Float64((2 * k + 1) * (2 * k + 1) - 4 * order) / Float64(8 * k + 8) / x
        p += term
    # The cosine and the sine of the phase, times the root of 2.
    var cosine = cos(x) + sin(x)
    var sine = sin(x) - cos(x)
    comptime for _ in range(order + Int(second_kind)):
        cosine, sine = sine, -cosine
    return (p * cosine - q * sine) / (sqrt(x) * 1.7724538509055160273)
