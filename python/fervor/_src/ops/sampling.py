"""Random integers, orders and coin flips. Each takes one draw of the sequence."""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING, Any

from fervor._src import basic
from fervor._src.convert import TensorLike, as_float, as_tensor, holds
from fervor._src.devices import Device
from fervor._src.dtypes import DType, DTypeLike, as_dtype, working_type
from fervor._src.ops.random import uniform
from fervor._src.ops.sorting import argsort
from fervor._src.shapes import ShapeLike, as_axis

if TYPE_CHECKING:
    from fervor._src.tensor import Tensor


def bernoulli(
    p: TensorLike = 0.5,
    shape: ShapeLike | None = None,
    *,
    dtype: DTypeLike = DType.bool,
    device: Device | None = None,
) -> Tensor:
    """True with probability `p`. Without `shape`, the result has that of `p`."""
    if isinstance(p, int | float) and not 0 <= p <= 1:
        raise ValueError(f"bernoulli: a probability lies between 0 and 1, but got {p}")
    chance = as_float(p)
    shape = chance.shape if shape is None else shape
    draws = uniform(shape, dtype=working_type(chance.dtype), device=device)
    return basic.cast(draws < chance, as_dtype(dtype))


def randint(
    low: int,
    high: Any = None,
    shape: ShapeLike = (),
    *,
    dtype: DTypeLike = DType.int64,
    device: Device | None = None,
) -> Tensor:
    """Integers from `low` up to but not including `high`. With one bound, they start at 0."""
    if isinstance(high, tuple | list):
        high, shape = None, high
    start, stop = (0, low) if high is None else (low, high)
    start, stop, dtype = operator.index(start), operator.index(stop), as_dtype(dtype)
    if not dtype.is_integral():
        raise TypeError(f"randint gives integers, not {dtype}")
    # A draw has 53 bits, so within this range no number is favoured by more than 2**-13.
    if not 0 < stop - start <= 2**40:
        raise ValueError(f"randint needs from 1 to 2**40 choices, but got {start} to {stop}")
    if not (holds(dtype, start) and holds(dtype, stop - 1)):
        raise OverflowError(f"randint: {start} to {stop} is out of range for {dtype}")
    draws = uniform(shape, dtype=DType.float64, device=device) * (stop - start)
    wide = DType.uint64 if dtype is DType.uint64 else DType.int64
    return basic.cast(basic.cast(draws, wide) + start, dtype)


def permutation(x: int | TensorLike, axis: int = 0, *, device: Device | None = None) -> Tensor:
    """The integers below `x` in a random order, or a tensor shuffled along an axis."""
    values = as_tensor(x) if not isinstance(x, int) else None
    if values is None or not values.ndim:
        return argsort(uniform((operator.index(x),), dtype=DType.float64, device=device))  # type: ignore[arg-type]
    axis = as_axis(axis, values.ndim)
    order = argsort(uniform((values.shape[axis],), dtype=DType.float64, device=device))
    return basic.gather(values, order, axis)
