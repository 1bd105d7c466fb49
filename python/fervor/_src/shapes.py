"""Tensor types, and the checking of shapes and axes."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from math import prod
from typing import Any, TypeAlias

from fervor._src.devices import HOST, Device
from fervor._src.dtypes import DType
from fervor._src.sizes import Dim, Shape, Size, as_size, example, same

MAX_RANK = 32

ShapeLike: TypeAlias = Dim | Sequence[Dim]
Axes: TypeAlias = int | Sequence[int] | None


@dataclass(slots=True, unsafe_hash=True, repr=False)
class TensorType:
    """A dtype and a shape, on a device. Types that differ only in that are equal."""

    dtype: DType
    shape: Sequence[Dim]
    device: Device = field(default=HOST, compare=False)

    @property
    def rank(self) -> int:
        return len(self.shape)

    def __repr__(self) -> str:
        return f"{self.dtype}[{', '.join(map(str, self.shape))}]"


def as_sizes(sizes: Any, what: str = "a shape") -> Shape:
    """A tuple of integers of any sign, from one or from several."""
    try:
        is_single = not hasattr(sizes, "__iter__") or getattr(sizes, "ndim", 1) == 0
        return (as_size(sizes),) if is_single else tuple(map(as_size, sizes))
    except TypeError as error:
        if type(error) is not TypeError:
            raise
        raise TypeError(f"{what} is made of integers, but got {sizes!r}") from None


def as_shape(shape: ShapeLike) -> Shape:
    sizes = as_sizes(shape)
    if any(size < 0 for size in sizes):
        raise ValueError(f"a shape cannot have a negative size, but got {sizes}")
    return sizes


def check_size(type: TensorType) -> None:
    """Refuses a tensor whose size could not even be counted."""
    if len(type.shape) > MAX_RANK:
        raise ValueError(f"a tensor has at most {MAX_RANK} axes, but this has {len(type.shape)}")
    if prod([example(size) or 1 for size in type.shape]) * type.dtype.size_in_bytes >= 2**63:
        raise ValueError(f"a tensor of shape {tuple(type.shape)} is too big")


def as_axis(axis: int, rank: int) -> int:
    try:
        index = operator.index(axis)
    except TypeError:
        raise TypeError(f"an axis is an integer, but got {axis!r}") from None
    if not -rank <= index < rank:
        raise AxisError(f"axis {index} is out of range for a tensor of rank {rank}")
    return index % rank


def as_axes(axes: Axes, rank: int) -> tuple[int, ...]:
    """Distinct axes in the order given. None is all of them."""
    if axes is None:
        return tuple(range(rank))
    if isinstance(axes, int) or not isinstance(axes, Iterable):
        return (as_axis(axes, rank),)
    result = tuple(as_axis(axis, rank) for axis in axes)
    if len(set(result)) != len(result):
        raise ValueError(f"the axes {tuple(axes)} name one axis twice")
    return result


class AxisError(ValueError, IndexError):
    """An axis is out of range. It has both bases, like NumPy's."""


def same_shape(a: Sequence[Dim], b: Sequence[Dim]) -> bool:
    return a is b or (len(a) == len(b) and all(map(same, a, b)))


def is_stretched(size: Dim, result: Dim) -> bool:
    """Whether broadcasting repeats an axis of `size` to reach `result`."""
    return not same(size, result) and (same(size, 1) or size != result)


def broadcast_shapes(shapes: Sequence[Sequence[Dim]], operation: str) -> Shape:
    """NumPy's rule. A symbol is compared, which leaves a guard, only with a different size."""
    longest = max(shapes, key=len)
    result = list(longest)
    for shape in shapes:
        for axis, size in enumerate(shape, len(result) - len(shape)):
            known = result[axis]
            if same(size, known) or same(size, 1):
                continue
            if same(known, 1):
                result[axis] = size
            elif size == known:
                result[axis] = known if isinstance(size, Size) else size
            elif known == 1:
                result[axis] = size
            elif size != 1:
                listed = " and ".join(str(tuple(shape)) for shape in shapes)
                raise ValueError(f"{operation}: the shapes {listed} do not broadcast together")
    return tuple(result)


def replaced(shape: Sequence[Dim], axis: int, *sizes: Dim) -> Shape:
    """The shape with `sizes` in the place of one axis."""
    return (*shape[:axis], *sizes, *shape[axis + 1 :])
