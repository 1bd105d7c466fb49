"""New tensors."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from fervor._src import basic, tensor
from fervor._src.convert import TensorLike, as_tensor, as_type, scalar, unshared
from fervor._src.core import alias
from fervor._src.devices import DeviceLike, as_device, default_device, defaults
from fervor._src.dtypes import DType, DTypeLike, as_dtype
from fervor._src.ops.binary import where
from fervor._src.shapes import ShapeLike, as_axis, as_shape, replaced
from fervor._src.sizes import Dim, Size, as_size

if TYPE_CHECKING:
    from fervor._src.tensor import Tensor


def constant(
    value: TensorLike, *, dtype: DTypeLike | None = None, device: DeviceLike | None = None
) -> Tensor:
    """A copy of `value`. An array keeps its dtype, and Python floats get the default.

    Without `device`, a tensor stays where it is.
    """
    if device is not None:
        with default_device(device):
            return basic.transfer(constant(value, dtype=dtype), as_device(device))
    value = unshared(value)
    x = as_tensor(value) if dtype is None else as_type(value, as_dtype(dtype))
    return alias(x) if isinstance(value, tensor.Tensor) else basic.transfer(x, as_device(None))


def full(
    shape: ShapeLike,
    value: TensorLike,
    *,
    dtype: DTypeLike | None = None,
    device: DeviceLike | None = None,
) -> Tensor:
    return basic.broadcast(constant(value, dtype=dtype, device=device), as_shape(shape))


def zeros(
    shape: ShapeLike, *, dtype: DTypeLike | None = None, device: DeviceLike | None = None
) -> Tensor:
    return full(shape, 0.0, dtype=dtype, device=device)


def ones(
    shape: ShapeLike, *, dtype: DTypeLike | None = None, device: DeviceLike | None = None
) -> Tensor:
    return full(shape, 1.0, dtype=dtype, device=device)


def full_like(
    x: TensorLike,
    value: TensorLike,
    *,
    dtype: DTypeLike | None = None,
    device: DeviceLike | None = None,
) -> Tensor:
    x = as_tensor(x)
    return full(
        x.shape, value, dtype=x.dtype if dtype is None else dtype, device=device or x.device
    )


def zeros_like(
    x: TensorLike, *, dtype: DTypeLike | None = None, device: DeviceLike | None = None
) -> Tensor:
    return full_like(x, 0, dtype=dtype, device=device)


def ones_like(
    x: TensorLike, *, dtype: DTypeLike | None = None, device: DeviceLike | None = None
) -> Tensor:
    return full_like(x, 1, dtype=dtype, device=device)


def _iota(count: Dim, device: DeviceLike | None) -> Tensor:
    return basic.transfer(basic.iota(count), as_device(device))


def _number(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic | np.ndarray | tensor.Tensor) else value


def arange(
    start: float | Size = 0,
    stop: float | Size | None = None,
    step: float = 1,
    *,
    dtype: DTypeLike | None = None,
    device: DeviceLike | None = None,
) -> Tensor:
    """As in NumPy: integers give int64, unless `dtype` says otherwise."""
    first, last, by = map(_number, (0, start, step) if stop is None else (start, stop, step))
    if by == 0:
        raise ValueError("arange: the step cannot be zero")
    is_whole = all(isinstance(x, int | Size) for x in (first, last, by))
    if not is_whole and not math.isfinite((last - first) / by):
        raise ValueError(f"arange: the range from {first} to {last} by {by} has no finite length")
    count = -((first - last) // by) if is_whole else math.ceil((last - first) / by)
    values = basic.cast(_iota(max(count, 0), device), DType.int64 if is_whole else DType.float64)
    if isinstance(first, Size) or first != 0 or by != 1:
        values = values * by + first
    chosen, _ = defaults(DType.int64 if is_whole and dtype is None else dtype, device)
    return basic.cast(values, chosen)


def linspace(
    start: float,
    stop: float,
    num: Dim = 50,
    endpoint: bool = True,
    *,
    dtype: DTypeLike | None = None,
    device: DeviceLike | None = None,
) -> Tensor:
    (count,) = as_shape(num)
    first, last = as_type(start, DType.float64), as_type(stop, DType.float64)
    places = basic.cast(_iota(count, device), DType.float64)
    intervals = scalar(count - 1 if endpoint else count, DType.float64).clip(1)
    values = where(places == intervals, last, first + places * ((last - first) / intervals))
    return basic.cast(values, defaults(dtype, device)[0])


def hann_window(
    window_length: Dim,
    *,
    periodic: bool = True,
    dtype: DTypeLike | None = None,
    device: DeviceLike | None = None,
) -> Tensor:
    if window_length == 1:
        return ones(1, dtype=dtype, device=device)
    angles = linspace(
        0, 2 * math.pi, window_length, not periodic, dtype=DType.float64, device=device
    )
    return basic.cast(0.5 - 0.5 * angles.cos(), defaults(dtype, device)[0])


def _diagonal_numbers(rows: Dim, columns: Dim, device: DeviceLike | None) -> Tensor:
    return _iota(columns, device) - basic.positions((rows, columns), 0)


def eye(
    n: Dim,
    m: Dim | None = None,
    k: Dim = 0,
    *,
    dtype: DTypeLike | None = None,
    device: DeviceLike | None = None,
) -> Tensor:
    rows, columns = as_shape((n, n if m is None else m))
    return basic.cast(
        _diagonal_numbers(rows, columns, device) == as_size(k), defaults(dtype, device)[0]
    )


def _triangle(x: Tensor, k: int, upper: bool) -> Tensor:
    if x.ndim < 2:
        raise ValueError(f"a triangle needs at least two axes, but the shape is {x.shape}")
    diagonals = _diagonal_numbers(x.shape[-2], x.shape[-1], x.device)
    kept = diagonals >= as_size(k) if upper else diagonals <= as_size(k)
    return where(kept, x, basic.constant(0, x.dtype))


def triu(x: TensorLike, k: int = 0) -> Tensor:
    """Zeroes what lies below the `k`th diagonal of the last two axes."""
    return _triangle(as_tensor(x), k, upper=True)


def tril(x: TensorLike, k: int = 0) -> Tensor:
    """Zeroes what lies above the `k`th diagonal of the last two axes."""
    return _triangle(as_tensor(x), k, upper=False)


def one_hot(
    indices: TensorLike, num_classes: Dim, *, axis: int = -1, dtype: DTypeLike | None = None
) -> Tensor:
    """An index outside the classes gives all zeros."""
    indices = as_tensor(indices)
    if not indices.dtype.is_integral():
        raise TypeError(f"one_hot takes integers, not {indices.dtype}")
    axis = as_axis(axis, indices.ndim + 1)
    column = basic.reshape(indices, (*indices.shape[:axis], 1, *indices.shape[axis:]))
    classes = basic.positions(replaced(column.shape, axis, *as_shape(num_classes)), axis)
    return basic.cast(column == classes, defaults(dtype)[0])
