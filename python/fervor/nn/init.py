"""Initial weights, for shapes of the form `[*window, inputs, outputs]`.

Each takes a shape and gives a new tensor. With a trailing underscore, it fills a tensor in place.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, Protocol

import numpy as np

from fervor._src.devices import Device, defaults
from fervor._src.dtypes import DType, DTypeLike, working_type
from fervor._src.ops.creation import constant
from fervor._src.ops.random import gaussian, uniform
from fervor._src.shapes import ShapeLike, as_shape
from fervor._src.tensor import Tensor


class _Initialiser(Protocol):
    def __call__(
        self,
        shape: ShapeLike,
        gain: float = 1.0,
        *,
        dtype: DTypeLike | None = None,
        device: Device | None = None,
    ) -> Tensor: ...


def _fans(shape: ShapeLike) -> tuple[int, int]:
    sizes = [int(size) for size in as_shape(shape)]
    if not sizes:
        raise ValueError("a weight needs at least one axis, to tell how many inputs it has")
    if len(sizes) == 1:
        return sizes[0], sizes[0]
    window = math.prod(sizes[:-2])
    return window * sizes[-2], window * sizes[-1]


def _scaled(variance: Callable[[int, int], float], is_normal: bool) -> _Initialiser:
    def initialise(
        shape: ShapeLike,
        gain: float = 1.0,
        *,
        dtype: DTypeLike | None = None,
        device: Device | None = None,
    ) -> Tensor:
        inputs, outputs = _fans(shape)
        spread = gain * math.sqrt(variance(max(inputs, 1), max(outputs, 1)))
        if is_normal:
            return gaussian(shape, 0.0, spread, dtype=dtype, device=device)
        limit = math.sqrt(3) * spread
        return uniform(shape, -limit, limit, dtype=dtype, device=device)

    return initialise


xavier_normal = glorot_normal = _scaled(lambda i, o: 2 / (i + o), is_normal=True)
xavier_uniform = glorot_uniform = _scaled(lambda i, o: 2 / (i + o), is_normal=False)
he_normal = kaiming_normal = _scaled(lambda i, o: 2 / i, is_normal=True)
he_uniform = kaiming_uniform = _scaled(lambda i, o: 2 / i, is_normal=False)
lecun_normal = _scaled(lambda i, o: 1 / i, is_normal=True)
lecun_uniform = _scaled(lambda i, o: 1 / i, is_normal=False)


def orthogonal(
    shape: ShapeLike,
    gain: float = 1.0,
    *,
    dtype: DTypeLike | None = None,
    device: Device | None = None,
) -> Tensor:
    """Its columns are orthonormal, or its rows if those are fewer. It cannot be compiled."""
    sizes = [int(size) for size in as_shape(shape)]
    if len(sizes) < 2:
        raise ValueError(f"an orthogonal weight needs two axes or more, not the shape {shape}")
    rows, columns = math.prod(sizes[:-1]), sizes[-1]
    noise = gaussian((max(rows, columns), min(rows, columns)), dtype=DType.float64)
    q, r = np.linalg.qr(noise.to_numpy())
    q = q * np.sign(np.diagonal(r)) * gain
    matrix = (q if rows >= columns else q.T).reshape(sizes)
    return constant(matrix, dtype=defaults(dtype)[0], device=device)


def truncated_normal(
    shape: ShapeLike,
    mean: float = 0.0,
    std: float = 1.0,
    *,
    dtype: DTypeLike | None = None,
    device: Device | None = None,
) -> Tensor:
    """A normal distribution of this `std`, less what lies beyond twice that from the mean."""
    chosen = defaults(dtype)[0]
    values = gaussian(shape, dtype=working_type(chosen), device=device)
    # After six more draws, one value in two billion is still outside, and that one is clipped.
    for _ in range(6):
        again = gaussian(shape, dtype=values.dtype, device=device)
        values = values + (abs(values) > 2) * (again - values)
    return (mean + std * values.clip(-2, 2)).cast(chosen)


def _in_place(initialise: Callable[..., Tensor]) -> Callable[..., Tensor]:
    def fill(tensor: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        place = {"dtype": tensor.dtype, "device": tensor.device}
        return tensor.copy_(initialise(tensor.shape, *args, **kwargs, **place))

    return fill


xavier_normal_, xavier_uniform_ = _in_place(xavier_normal), _in_place(xavier_uniform)
kaiming_normal_, kaiming_uniform_ = _in_place(he_normal), _in_place(he_uniform)
normal_, uniform_ = _in_place(gaussian), _in_place(uniform)
orthogonal_, trunc_normal_ = _in_place(orthogonal), _in_place(truncated_normal)


def constant_(tensor: Tensor, value: float) -> Tensor:
    return tensor.copy_(value)


def zeros_(tensor: Tensor) -> Tensor:
    return tensor.copy_(0)


def ones_(tensor: Tensor) -> Tensor:
    return tensor.copy_(1)
