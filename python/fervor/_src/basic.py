"""The primitives as functions of tensors and of settings that are already valid.

Each returns a new handle, even when it has nothing to do.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from fervor._src import primitives as p
from fervor._src.core import alias, bind, bind_all
from fervor._src.devices import Device
from fervor._src.dtypes import DType, working_type
from fervor._src.shapes import TensorType, is_stretched, replaced, same_shape
from fervor._src.sizes import Dim, Shape, same

if TYPE_CHECKING:
    from fervor._src.tensor import Tensor


def apply(function: str, *operands: Tensor) -> Tensor:
    return bind_all(p.FUNCTIONS[function], operands, {})[0]


def constant(value: float, dtype: DType) -> Tensor:
    """`value` must be of the Python type that suits `dtype`, or an int that is small."""
    return bind_all(p.constant, (), {"value": value, "dtype": dtype})[0]


def filled(type: TensorType, value: int = 0) -> Tensor:
    return broadcast(transfer(constant(value, type.dtype), type.device), type.shape)


def iota(count: Dim) -> Tensor:
    return bind(p.iota, count=count)


def positions(shape: Sequence[Dim], axis: int) -> Tensor:
    """Each element's index along one axis, in a shape that broadcasts to `shape`."""
    return reshape(iota(shape[axis]), (shape[axis], *[1] * (len(shape) - axis - 1)))


def transfer(x: Tensor, device: Device) -> Tensor:
    return alias(x) if x._type.device is device else bind(p.transfer, x, device=device)


def cast(x: Tensor, dtype: DType) -> Tensor:
    return alias(x) if x._type.dtype is dtype else bind(p.cast, x, dtype=dtype)


def widened(x: Tensor) -> Tensor:
    """Half floats as float32, so that a function of several steps rounds only once."""
    return cast(x, working_type(x.dtype))


def broadcast(x: Tensor, shape: Sequence[Dim]) -> Tensor:
    if same_shape(x._type.shape, shape):
        return alias(x)
    return bind(p.broadcast, x, shape=tuple(shape))


def reshape(x: Tensor, shape: Sequence[Dim]) -> Tensor:
    if same_shape(x._type.shape, shape):
        return alias(x)
    return bind(p.reshape, x, shape=tuple(shape))


def transpose(x: Tensor, order: Sequence[int]) -> Tensor:
    if list(order) == sorted(order):
        return alias(x)
    return bind(p.transpose, x, order=tuple(order))


def inverse(order: Sequence[int]) -> list[int]:
    return sorted(range(len(order)), key=order.__getitem__)


def move_axis(x: Tensor, source: int, destination: int) -> Tensor:
    order = [axis for axis in range(x.ndim) if axis != source]
    order.insert(destination, source)
    return transpose(x, order)


def transpose_matrices(x: Tensor) -> Tensor:
    return move_axis(x, x.ndim - 1, x.ndim - 2)


def _is_whole(x: Tensor, steps: Sequence[int], shape: Sequence[Dim]) -> bool:
    return same_shape(x.shape, shape) and all(step == 1 for step in steps)


def slice(x: Tensor, starts: Sequence[Dim], steps: Sequence[int], shape: Sequence[Dim]) -> Tensor:
    if _is_whole(x, steps, shape):
        return alias(x)
    return bind(p.slice, x, starts=tuple(starts), steps=tuple(steps), shape=tuple(shape))


def slice_axis(x: Tensor, axis: int, start: Dim, size: Dim, step: int = 1) -> Tensor:
    steps = [step if other == axis else 1 for other in range(x.ndim)]
    return slice(x, replaced([0] * x.ndim, axis, start), steps, replaced(x.shape, axis, size))


def flip(x: Tensor, axes: Sequence[int]) -> Tensor:
    flipped = [axis in axes and size > 0 for axis, size in enumerate(x.shape)]
    starts = [size - 1 if flips else 0 for flips, size in zip(flipped, x.shape, strict=True)]
    return slice(x, starts, [-1 if flips else 1 for flips in flipped], x.shape)


def update(target: Tensor, values: Tensor, starts: Sequence[Dim], steps: Sequence[int]) -> Tensor:
    if _is_whole(target, steps, values.shape):
        return alias(values)
    return bind(p.update, target, values, starts=tuple(starts), steps=tuple(steps))


def shift(x: Tensor, axis: int, distance: int, fill: int) -> Tensor:
    """Moves the elements towards the end of an axis, with `fill` in the places that they leave."""
    if x.shape[axis] < distance:
        return filled(x.type, fill)
    gap = filled(TensorType(x.dtype, replaced(x.shape, axis, distance), x.device), fill)
    return concat([gap, slice_axis(x, axis, 0, x.shape[axis] - distance)], axis)


def concat(parts: Sequence[Tensor], axis: int) -> Tensor:
    return alias(parts[0]) if len(parts) == 1 else bind(p.concat, *parts, axis=axis)


def kept_shape(shape: Sequence[Dim], axes: Sequence[int]) -> Shape:
    return tuple([1 if axis in axes else size for axis, size in enumerate(shape)])


def reduce(function: str, x: Tensor, axes: Sequence[int], keepdims: bool = False) -> Tensor:
    if not axes:
        return alias(x)
    result = bind(p.reduce, x, function=function, axes=tuple(sorted(axes)))
    return reshape(result, kept_shape(x.shape, axes)) if keepdims else result


def sum_to(x: Tensor, shape: Sequence[Dim]) -> Tensor:
    """The transpose of broadcasting from `shape`."""
    if same_shape(x._type.shape, shape):
        return alias(x)
    added = x.ndim - len(shape)
    axes = [
        axis
        for axis, size in enumerate(x.shape)
        if not same(size, 1) and (axis < added or is_stretched(shape[axis - added], size))
    ]
    return reshape(reduce("add", x, axes), shape)


def cumulate(function: str, x: Tensor, axis: int) -> Tensor:
    return bind(p.cumulate, x, function=function, axis=axis)


def matmul(lhs: Tensor, rhs: Tensor) -> Tensor:
    return bind(p.matmul, lhs, rhs)


def gather(x: Tensor, indices: Tensor, axis: int, batch: int = 0) -> Tensor:
    return bind(p.gather, x, indices, axis=axis, batch=batch)


def scatter(
    target: Tensor, indices: Tensor, updates: Tensor, axis: int, batch: int = 0, add: bool = False
) -> Tensor:
    return bind(p.scatter, target, indices, updates, axis=axis, batch=batch, add=add)
