"""Functions of one element. Those of real numbers make floats of integers."""

from __future__ import annotations

from typing import TYPE_CHECKING

from fervor._src import basic, composites
from fervor._src import primitives as p
from fervor._src.basic import apply
from fervor._src.convert import TensorLike, as_float, as_tensor, as_type
from fervor._src.core import alias, bind
from fervor._src.dtypes import DType, DTypeLike, as_dtype
from fervor._src.shapes import TensorType

if TYPE_CHECKING:
    from fervor._src.tensor import Tensor


def cast(x: TensorLike, dtype: DTypeLike) -> Tensor:
    """A float saturates to an integer, with NaN as zero."""
    return basic.cast(as_tensor(x), as_dtype(dtype))


def bitcast(x: TensorLike, dtype: DTypeLike) -> Tensor:
    """The same bits as another type of 32 or 64 bits."""
    return bind(p.bitcast, as_tensor(x), dtype=as_dtype(dtype))


def stop_gradient(x: TensorLike) -> Tensor:
    """The same value, which derivatives treat as a constant."""
    return bind(p.stop_gradient, as_tensor(x))


def _rounded(function: str, x: Tensor) -> Tensor:
    return apply(function, x) if x.dtype.is_float() else alias(x)


def _classified(function: str, x: Tensor) -> Tensor:
    return (
        apply(function, x)
        if x.dtype.is_float()
        else basic.filled(TensorType(DType.bool, x.shape, x.device))
    )


def abs(x: TensorLike) -> Tensor:
    x = as_tensor(x)
    return alias(x) if x.dtype is DType.bool else apply("abs", x)


def square(x: TensorLike) -> Tensor:
    x = as_tensor(x)
    return apply("mul", x, x)


def neg(x: TensorLike) -> Tensor:
    return apply("neg", as_tensor(x))


def sign(x: TensorLike) -> Tensor:
    return apply("sign", as_tensor(x))


def reciprocal(x: TensorLike) -> Tensor:
    return 1 / as_float(x)


def floor(x: TensorLike) -> Tensor:
    return _rounded("floor", as_tensor(x))


def ceil(x: TensorLike) -> Tensor:
    return _rounded("ceil", as_tensor(x))


def round(x: TensorLike) -> Tensor:
    """Halves go to the even neighbour."""
    return _rounded("round", as_tensor(x))


def trunc(x: TensorLike) -> Tensor:
    return _rounded("trunc", as_tensor(x))


def sqrt(x: TensorLike) -> Tensor:
    return apply("sqrt", as_float(x))


def rsqrt(x: TensorLike) -> Tensor:
    return apply("rsqrt", as_float(x))


def exp(x: TensorLike) -> Tensor:
    return apply("exp", as_float(x))


def exp2(x: TensorLike) -> Tensor:
    return apply("exp2", as_float(x))


def expm1(x: TensorLike) -> Tensor:
    return apply("expm1", as_float(x))


def log(x: TensorLike) -> Tensor:
    return apply("log", as_float(x))


def log2(x: TensorLike) -> Tensor:
    return apply("log2", as_float(x))


def log10(x: TensorLike) -> Tensor:
    return apply("log10", as_float(x))


def log1p(x: TensorLike) -> Tensor:
    return apply("log1p", as_float(x))


def sin(x: TensorLike) -> Tensor:
    return apply("sin", as_float(x))


def cos(x: TensorLike) -> Tensor:
    return apply("cos", as_float(x))


def tan(x: TensorLike) -> Tensor:
    return apply("tan", as_float(x))


def asin(x: TensorLike) -> Tensor:
    return apply("asin", as_float(x))


def acos(x: TensorLike) -> Tensor:
    return apply("acos", as_float(x))


def atan(x: TensorLike) -> Tensor:
    return apply("atan", as_float(x))


def sinh(x: TensorLike) -> Tensor:
    return apply("sinh", as_float(x))


def cosh(x: TensorLike) -> Tensor:
    return apply("cosh", as_float(x))


def tanh(x: TensorLike) -> Tensor:
    return apply("tanh", as_float(x))


def asinh(x: TensorLike) -> Tensor:
    return apply("asinh", as_float(x))


def acosh(x: TensorLike) -> Tensor:
    return apply("acosh", as_float(x))


def atanh(x: TensorLike) -> Tensor:
    return apply("atanh", as_float(x))


def erf(x: TensorLike) -> Tensor:
    return apply("erf", as_float(x))


def erfc(x: TensorLike) -> Tensor:
    return apply("erfc", as_float(x))


def sigmoid(x: TensorLike) -> Tensor:
    return apply("sigmoid", as_float(x))


def is_nan(x: TensorLike) -> Tensor:
    return _classified("is_nan", as_tensor(x))


def is_inf(x: TensorLike) -> Tensor:
    return _classified("is_inf", as_tensor(x))


def is_finite(x: TensorLike) -> Tensor:
    x = as_tensor(x)
    return ~(is_nan(x) | is_inf(x))


def bitwise_not(x: TensorLike) -> Tensor:
    return apply("bit_not", as_tensor(x))


def logical_not(x: TensorLike) -> Tensor:
    return apply("bit_not", as_type(x, DType.bool))


def relu(x: TensorLike) -> Tensor:
    """The derivative at 0 is 0."""
    return bind(composites.relu, as_tensor(x))


def silu(x: TensorLike) -> Tensor:
    return bind(composites.silu, as_float(x))


def gelu(x: TensorLike, approximate: bool | str = False) -> Tensor:
    """By the error function, or by tanh if `approximate` is True or "tanh"."""
    if approximate not in (False, True, "none", "tanh"):
        raise ValueError(f'gelu: approximate is a bool, "none" or "tanh", not {approximate!r}')
    is_exact = approximate in (False, "none")
    return bind(composites.gelu if is_exact else composites.gelu_tanh, as_float(x))
