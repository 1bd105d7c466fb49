"""Reading and writing at positions that tensors or offsets give."""

from __future__ import annotations

from typing import TYPE_CHECKING

from fervor._src import basic
from fervor._src.convert import TensorLike, as_tensor, as_type
from fervor._src.core import known_value
from fervor._src.dtypes import DType
from fervor._src.errors import TracedValueError
from fervor._src.shapes import ShapeLike, as_axis, as_shape, as_sizes, broadcast_shapes, replaced
from fervor._src.sizes import Dim, Shape
from fervor._src.staging import staging_into

if TYPE_CHECKING:
    from fervor._src.tensor import Tensor


def as_indices(indices: TensorLike) -> Tensor:
    result = as_tensor(indices)
    if isinstance(indices, list | tuple | range) and 0 in result.shape:
        return basic.cast(result, DType.int64)
    if not result.dtype.is_integral():
        raise IndexError(f"indices must be integers, not {result.dtype}")
    return result


def gather(x: TensorLike, indices: TensorLike, axis: int = 0) -> Tensor:
    """NumPy's `take`. A negative index counts from the end, and one out of range is an error."""
    x = as_tensor(x)
    return basic.gather(x, as_indices(indices), as_axis(axis, x.ndim))


def scatter(x: TensorLike, indices: TensorLike, updates: TensorLike, axis: int = 0) -> Tensor:
    """`x` with `updates` where `gather` would read. Of equal indices, the last wins."""
    x, indices = as_tensor(x), as_indices(indices)
    axis = as_axis(axis, x.ndim)
    values = basic.broadcast(as_type(updates, x.dtype), replaced(x.shape, axis, *indices.shape))
    return basic.scatter(x, indices, values, axis)


def take_along_axis(x: TensorLike, indices: TensorLike, axis: int = -1) -> Tensor:
    x, indices = as_tensor(x), as_indices(indices)
    operation = f"take_along_axis of {x.shape} at {indices.shape}"
    if x.ndim != indices.ndim:
        raise ValueError(f"{operation}: their ranks differ")
    axis, last = as_axis(axis, x.ndim), x.ndim - 1
    shared = broadcast_shapes([replaced(y.shape, axis) for y in (x, indices)], operation)
    x, indices = (
        basic.broadcast(basic.move_axis(y, axis, last), (*shared, y.shape[axis]))
        for y in (x, indices)
    )
    return basic.move_axis(basic.gather(x, indices, last, last), last, axis)


def _window(x: Tensor, start: ShapeLike, size: ShapeLike) -> tuple[Shape, Shape]:
    given, sizes = as_sizes(start, "a position"), as_shape(size)
    if len(given) == len(sizes) == x.ndim:
        starts = tuple(i + n if i < 0 else i for i, n in zip(given, x.shape, strict=True))
        if all(0 <= i <= n - count for i, count, n in zip(starts, sizes, x.shape, strict=True)):
            return starts, sizes
    raise IndexError(f"a block of shape {sizes} at {given} is not inside the shape {x.shape}")


def slice_tensor(x: TensorLike, start: ShapeLike, size: ShapeLike) -> Tensor:
    x = as_tensor(x)
    starts, sizes = _window(x, start, size)
    return basic.slice(x, starts, [1] * x.ndim, sizes)


def slice_update(x: TensorLike, update: TensorLike, start: ShapeLike, size: ShapeLike) -> Tensor:
    x = as_tensor(x)
    starts, sizes = _window(x, start, size)
    return basic.update(x, basic.broadcast(as_type(update, x.dtype), sizes), starts, [1] * x.ndim)


def true_places(mask: Tensor, count: Dim) -> Tensor:
    """The positions in a vector of bools, of which `count` are true."""
    # The elements that are left out all land in one spare slot.
    slots = basic.apply("select", mask, mask.cumsum() - 1, as_type(count, DType.int64))
    spare = basic.broadcast(basic.constant(0, DType.int64), (count + 1,))
    return basic.slice_axis(basic.scatter(spare, slots, basic.iota(mask.shape[0]), 0), 0, 0, count)


def _flat_nonzero(x: Tensor) -> Tensor:
    """The row-major positions of the elements that are not zero."""
    x = known_value(x)
    if x._trace is not None and x._trace.is_active:
        raise TracedValueError(
            f"the shape of a selection depends on the values of its mask, which has none while "
            f"{x._trace.name} traces it. To choose between values, use `fervor.where`"
        )
    with staging_into(None):
        mask = basic.cast(x, DType.bool).flatten()
        return true_places(mask, int(mask.sum()))


def nonzero(x: TensorLike) -> tuple[Tensor, ...]:
    """The indices of the elements that are not zero, a tensor for each axis. It needs values."""
    x = as_tensor(x)
    rest = _flat_nonzero(x)
    indices = []
    for size in x.shape[:0:-1]:
        indices.append(rest % size)
        rest = rest // size
    return (rest, *reversed(indices))
