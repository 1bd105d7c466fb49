"""The transcendental functions, lane by lane. Angles are in radians."""

from ._libm import _call_libm


@always_inline
def exp(x: SIMD) -> type_of(x):
    """Returns `e ** x`."""
    return _call_libm["exp", "expf"](x)


@always_inline
def exp2(x: SIMD) -> type_of(x):
    """Returns `2 ** x`."""
    return _call_libm["exp2", "exp2f"](x)


@always_inline
def expm1(x: SIMD) -> type_of(x):
    """Returns `e ** x - 1`, accurately near zero."""
    return _call_libm["expm1", "expm1f"](x)


@always_inline
def log(x: SIMD) -> type_of(x):
    """Returns the natural logarithm."""
    return _call_libm["log", "logf"](x)


@always_inline
def log2(x: SIMD) -> type_of(x):
    """Returns the logarithm to base 2."""
    return _call_libm["log2", "log2f"](x)


@always_inline
def log10(x: SIMD) -> type_of(x):
    """Returns the logarithm to base 10."""
    return _call_libm["log10", "log10f"](x)


@always_inline
def log1p(x: SIMD) -> type_of(x):
    """Returns `log(1 + x)`, accurately near zero."""
    return _call_libm["log1p", "log1pf"](x)


@always_inline
def cbrt(x: SIMD) -> type_of(x):
    """Returns the cube root."""
    return _call_libm["cbrt", "cbrtf"](x)


@always_inline
def sin(x: SIMD) -> type_of(x):
    """Returns the sine."""
    return _call_libm["sin", "sinf"](x)


@always_inline
def cos(x: SIMD) -> type_of(x):
    """Returns the cosine."""
    return _call_libm["cos", "cosf"](x)


@always_inline
def tan(x: SIMD) -> type_of(x):
    """Returns the tangent."""
    return _call_libm["tan", "tanf"](x)


@always_inline
def asin(x: SIMD) -> type_of(x):
    """Returns the inverse sine."""
    return _call_libm["asin", "asinf"](x)


@always_inline
def acos(x: SIMD) -> type_of(x):
    """Returns the inverse cosine."""
    return _call_libm["acos", "acosf"](x)


@always_inline
def atan(x: SIMD) -> type_of(x):
    """Returns the inverse tangent."""
    return _call_libm["atan", "atanf"](x)


@always_inline
def sinh(x: SIMD) -> type_of(x):
    """Returns the hyperbolic sine."""
    return _call_libm["sinh", "sinhf"](x)


@always_inline
def cosh(x: SIMD) -> type_of(x):
    """Returns the hyperbolic cosine."""
    return _call_libm["cosh", "coshf"](x)


@always_inline
def tanh(x: SIMD) -> type_of(x):
    """Returns the hyperbolic tangent."""
    return _call_libm["tanh", "tanhf"](x)


@always_inline
def asinh(x: SIMD) -> type_of(x):
    """Returns the inverse hyperbolic sine."""
    return _call_libm["asinh", "asinhf"](x)


@always_inline
def acosh(x: SIMD) -> type_of(x):
    """Returns the inverse hyperbolic cosine."""
    return _call_libm["acosh", "acoshf"](x)


@always_inline
def atanh(x: SIMD) -> type_of(x):
    """Returns the inverse hyperbolic tangent."""
    return _call_libm["atanh", "atanhf"](x)


@always_inline
def erf(x: SIMD) -> type_of(x):
    """Returns the error function."""
    return _call_libm["erf", "erff"](x)


@always_inline
def erfc(x: SIMD) -> type_of(x):
    """Returns `1 - erf(x)`, accurately for large `x`."""
    return _call_libm["erfc", "erfcf"](x)


@always_inline
def gamma(x: SIMD) -> type_of(x):
    """Returns the gamma function."""
    return _call_libm["tgamma", "tgammaf"](x)


@always_inline
def lgamma(x: SIMD) -> type_of(x):
    """Returns the logarithm of the magnitude of the gamma function."""
    return _call_libm["lgamma", "lgammaf"](x)


@always_inline
def j0(x: SIMD) -> type_of(x):
    """Returns the Bessel function of the first kind and order 0."""
    return _call_libm["j0", "j0f"](x)


@always_inline
def j1(x: SIMD) -> type_of(x):
    """Returns the Bessel function of the first kind and order 1."""
    return _call_libm["j1", "j1f"](x)


@always_inline
def y0(x: SIMD) -> type_of(x):
    """Returns the Bessel function of the second kind and order 0."""
    return _call_libm["y0", "y0f"](x)


@always_inline
def y1(x: SIMD) -> type_of(x):
    """Returns the Bessel function of the second kind and order 1."""
    return _call_libm["y1", "y1f"](x)


@always_inline
def atan2(y: SIMD, x: type_of(y)) -> type_of(y):
    """Returns the angle of the point `(x, y)`."""
    return _call_libm["atan2", "atan2f"](y, x)


@always_inline
def hypot(x: SIMD, y: type_of(x)) -> type_of(x):
    """Returns `sqrt(x * x + y * y)`, without overflow on the way."""
    return _call_libm["hypot", "hypotf"](x, y)


@always_inline
def remainder(x: SIMD, y: type_of(x)) -> type_of(x):
    """Returns `x` less the nearest multiple of `y`."""
    return _call_libm["remainder", "remainderf"](x, y)
