"""Reductions, running reductions, and the normalisations that are built on them."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from fervor._src import basic, composites
from fervor._src.basic import apply, widened
from fervor._src.convert import TensorLike, as_float, as_tensor, as_type, promoted
from fervor._src.core import Primitive, alias, bind
from fervor._src.dtypes import DType
from fervor._src.ops.binary import where
from fervor._src.shapes import Axes, as_axes, as_axis
from fervor._src.sizes import Dim, product

if TYPE_CHECKING:
    from fervor._src.tensor import Tensor


def _reduce(function: str, x: Tensor, axis: Axes, keepdims: bool) -> Tensor:
    return basic.reduce(function, x, as_axes(axis, x.ndim), keepdims)


def _accumulable(x: TensorLike) -> Tensor:
    """As in NumPy, integers and bools add up in 64 bits."""
    x = as_tensor(x)
    if x.dtype.is_float():
        return x
    return basic.cast(x, DType.uint64 if x.dtype.kind == "u" else DType.int64)


def _count(x: Tensor, axis: Axes) -> Dim:
    return product([x.shape[each] for each in as_axes(axis, x.ndim)])


def sum(x: TensorLike, axis: Axes = None, keepdims: bool = False) -> Tensor:
    return _reduce("add", _accumulable(x), axis, keepdims)


def prod(x: TensorLike, axis: Axes = None, keepdims: bool = False) -> Tensor:
    return _reduce("mul", _accumulable(x), axis, keepdims)


def max(x: TensorLike, axis: Axes = None, keepdims: bool = False) -> Tensor:
    """Elements that tie share the derivative equally."""
    return _reduce("max", as_tensor(x), axis, keepdims)


def min(x: TensorLike, axis: Axes = None, keepdims: bool = False) -> Tensor:
    """Elements that tie share the derivative equally."""
    return _reduce("min", as_tensor(x), axis, keepdims)


class Extremes(NamedTuple):
    min: Tensor
    max: Tensor


def minmax(x: TensorLike, axis: Axes = None, keepdims: bool = False) -> Extremes:
    return Extremes(min(x, axis, keepdims), max(x, axis, keepdims))


def any(x: TensorLike, axis: Axes = None, keepdims: bool = False) -> Tensor:
    return _reduce("add", as_type(x, DType.bool), axis, keepdims)


def all(x: TensorLike, axis: Axes = None, keepdims: bool = False) -> Tensor:
    return _reduce("mul", as_type(x, DType.bool), axis, keepdims)


def mean(x: TensorLike, axis: Axes = None, keepdims: bool = False) -> Tensor:
    x = as_float(x)
    return basic.cast(_reduce("add", widened(x), axis, keepdims) / _count(x, axis), x.dtype)


def _variance(x: Tensor, axis: Axes, keepdims: bool, ddof: int) -> Tensor:
    deviations = x - mean(x, axis, keepdims=True)
    count = _count(x, axis) - ddof
    return sum(deviations * deviations, axis, keepdims) / (0 if ddof and count < 0 else count)


def var(x: TensorLike, axis: Axes = None, keepdims: bool = False, *, ddof: int = 0) -> Tensor:
    x = as_float(x)
    return basic.cast(_variance(widened(x), axis, keepdims, ddof), x.dtype)


def std(x: TensorLike, axis: Axes = None, keepdims: bool = False, *, ddof: int = 0) -> Tensor:
    x = as_float(x)
    return basic.cast(apply("sqrt", _variance(widened(x), axis, keepdims, ddof)), x.dtype)


def logsumexp(x: TensorLike, axis: Axes = None, keepdims: bool = False) -> Tensor:
    x = as_float(x)
    wide = widened(x)
    if _count(x, axis) == 0:
        return apply("log", sum(x, axis, keepdims))
    largest = max(wide.detach(), axis, keepdims=True)
    shift = where(apply("is_inf", largest), 0, largest)
    total = sum(apply("exp", wide - shift), axis, keepdims)
    return basic.cast(apply("log", total) + basic.reshape(shift, total.shape), x.dtype)


def _first_extreme(function: str, x: Tensor, axis: int | None, keepdims: bool) -> Tensor:
    if axis is None:
        found = _first_extreme(function, basic.reshape(x, (product(x.shape),)), 0, False)
        return basic.reshape(found, (1,) * x.ndim if keepdims else ())
    axis, x = as_axis(axis, x.ndim), x.detach()
    is_extreme = x == basic.reduce(function, x, [axis], keepdims=True)
    if x.dtype.is_float():
        is_extreme = is_extreme | apply("is_nan", x)
    places = where(is_extreme, basic.positions(x.shape, axis), x.shape[axis])
    return basic.reduce("min", places, [axis], keepdims)


def argmax(x: TensorLike, axis: int | None = -1, keepdims: bool = False) -> Tensor:
    """The first of the largest, or the first NaN. `axis=None` flattens the tensor."""
    return _first_extreme("max", as_tensor(x), axis, keepdims)


def argmin(x: TensorLike, axis: int | None = -1, keepdims: bool = False) -> Tensor:
    """The first of the smallest, or the first NaN. `axis=None` flattens the tensor."""
    return _first_extreme("min", as_tensor(x), axis, keepdims)


def running(function: str, x: Tensor, axis: int | None, exclusive: bool, reverse: bool) -> Tensor:
    if axis is None:
        x, axis = basic.reshape(x, (product(x.shape),)), 0
    axis = as_axis(axis, x.ndim)
    flipped = [axis] if reverse else []
    result = basic.cumulate(function, basic.flip(x, flipped), axis)
    if exclusive:
        result = basic.shift(result, axis, 1, fill=int(function == "mul"))
    return basic.flip(result, flipped)


def cumsum(
    x: TensorLike, axis: int | None = -1, exclusive: bool = False, reverse: bool = False
) -> Tensor:
    return running("add", _accumulable(x), axis, exclusive, reverse)


def cumprod(
    x: TensorLike, axis: int | None = -1, exclusive: bool = False, reverse: bool = False
) -> Tensor:
    return running("mul", _accumulable(x), axis, exclusive, reverse)


def _normalised(primitive: Primitive, x: Tensor, axis: int) -> Tensor:
    axis = as_axis(axis, x.ndim)
    return alias(x) if x.shape[axis] == 0 else bind(primitive, x, axis=axis)


def softmax(x: TensorLike, axis: int = -1) -> Tensor:
    return _normalised(composites.softmax, as_float(x), axis)


def logsoftmax(x: TensorLike, axis: int = -1) -> Tensor:
    return _normalised(composites.logsoftmax, as_float(x), axis)


def _norm(
    x: Tensor,
    weight: TensorLike | None,
    bias: TensorLike | None,
    eps: float,
    axis: Axes,
    centre: bool,
) -> Tensor:
    wide = widened(x)
    if centre:
        wide = wide - mean(wide, axis, keepdims=True)
    scale = apply("rsqrt", mean(wide * wide, axis, keepdims=True) + eps)
    result = basic.cast(wide * scale, x.dtype)
    for function, operand in (("mul", weight), ("add", bias)):
        if operand is not None:
            result = apply(function, *promoted((result, operand)))
    return result


def layer_norm(
    x: TensorLike,
    weight: TensorLike | None = None,
    bias: TensorLike | None = None,
    eps: float = 1e-5,
    axis: Axes = -1,
) -> Tensor:
    """`(x - mean) / sqrt(variance + eps) * weight + bias`."""
    return _norm(as_float(x), weight, bias, eps, axis, centre=True)


def rms_norm(
    x: TensorLike, weight: TensorLike | None = None, eps: float = 1e-5, axis: Axes = -1
) -> Tensor:
    """`x / sqrt(mean(x * x) + eps) * weight`."""
    return _norm(as_float(x), weight, None, eps, axis, centre=False)
