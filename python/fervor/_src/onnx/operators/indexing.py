"""Reading and writing elements at positions that tensors give."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import fervor as fv
from fervor._src import basic
from fervor._src import primitives as p
from fervor._src.core import bind
from fervor._src.dtypes import DType, working_type
from fervor._src.onnx.registry import Call, operator
from fervor._src.shapes import as_axis, replaced
from fervor._src.sizes import Dim, product
from fervor._src.tensor import Tensor

_REDUCTIONS = {
    "none": None,
    "mean": fv.add,
    "add": fv.add,
    "mul": fv.mul,
    "max": fv.maximum,
    "min": fv.minimum,
}


def checked_indices(indices: Tensor, size: Dim) -> Tensor:
    """As int64 from 0 on. One that is out of range is an error when the plan runs."""
    if not indices.dtype.is_integral():
        raise TypeError(f"indices must be integers, not {indices.dtype}")
    return bind(p.index, indices, size=size)


def doublings(count: Dim) -> int:
    """Enough doublings of 1 to reach `count`. For a symbol there are only two answers."""
    if isinstance(count, int):
        return max(count - 1, 0).bit_length()
    return 16 if count <= 2**16 else 40


@operator("Gather", moves=1)
def gather(call: Call, x: Tensor, indices: Tensor) -> Tensor:
    return fv.gather(x, indices, call.get("axis", 0))


def _check_ranks(x: Tensor, indices: Tensor, axis: int) -> None:
    pairs = zip(replaced(indices.shape, axis), replaced(x.shape, axis), strict=False)
    if x.ndim != indices.ndim or any(count > size for count, size in pairs):
        raise ValueError(f"indices of shape {indices.shape} do not fit the shape {x.shape}")


@operator("GatherElements", moves=1)
def gather_elements(call: Call, x: Tensor, indices: Tensor) -> Tensor:
    axis = as_axis(call.get("axis", 0), x.ndim)
    _check_ranks(x, indices, axis)
    part = basic.slice(x, [0] * x.ndim, [1] * x.ndim, replaced(indices.shape, axis, x.shape[axis]))
    return fv.take_along_axis(part, indices, axis)


def _flat_indices(indices: Tensor, sizes: Sequence[Dim]) -> Tensor:
    """Row-major positions, from coordinates along the last axis."""
    if indices.shape[-1] != len(sizes):
        raise ValueError(f"indices of shape {indices.shape} have too many coordinates")
    flat = fv.zeros(indices.shape[:-1], dtype=DType.int64)
    for axis, size in enumerate(sizes):
        flat = flat * size + checked_indices(indices[..., axis], size)
    return flat


@operator("GatherND", moves=1)
def gather_nd(call: Call, x: Tensor, indices: Tensor) -> Tensor:
    batch = call.get("batch_dims", 0)
    end = batch + int(indices.shape[-1])
    if not 0 <= batch < indices.ndim or x.shape[:batch] != indices.shape[:batch]:
        raise ValueError(f"the shapes {x.shape} and {indices.shape} do not share {batch} axes")
    rows = basic.reshape(x, (*x.shape[:batch], product(x.shape[batch:end]), *x.shape[end:]))
    return basic.gather(rows, _flat_indices(indices, x.shape[batch:end]), batch, batch)


def _combined_runs(combine: Callable[..., Tensor], keys: Tensor, rows: Tensor) -> Tensor:
    """Each row combined with all the earlier ones of its key. The keys are in order."""
    places = basic.iota(keys.shape[0])

    def step(carried: Any, _: None) -> Any:
        distance, totals = carried
        earlier = fv.maximum(places - distance, 0)
        joins = (places >= distance) & (keys[earlier] == keys)
        return (
            distance * 2,
            fv.where(joins[:, None], combine(totals[earlier], totals), totals),
        ), None

    start = fv.constant(1, dtype=DType.int64), rows
    result: Tensor = fv.scan(step, start, None, doublings(keys.shape[0]))[0][1]
    return result


def _scatter_rows(call: Call, target: Tensor, places: Tensor, rows: Tensor) -> Tensor:
    combine = call.choice("reduction", _REDUCTIONS, "none")
    if rows.dtype is not target.dtype:
        raise TypeError(f"the updates are of {rows.dtype}, but the data of {target.dtype}")
    if call.get("reduction", "none") == "mean":
        wide = working_type(target.dtype) if target.dtype.is_float() else DType.int64
        totals = basic.scatter(target.cast(wide), places, rows.cast(wide), 0, add=True)
        ones = (fv.ones((y.shape[0], 1), dtype=DType.int64) for y in (target, rows))
        counts = basic.scatter(next(ones), places, next(ones), 0, add=True)
        return basic.cast(totals / counts if wide.is_float() else totals // counts, target.dtype)
    if combine is None or combine is fv.add:
        return basic.scatter(target, places, rows, 0, add=combine is not None)
    order = fv.argsort(places)
    keys = places[order]
    # Of equal places the last wins, and it holds the whole of its run.
    totals = combine(target[keys], _combined_runs(combine, keys, rows[order]))
    return basic.scatter(target, keys, totals, 0)


@operator("Scatter", "ScatterElements")
def scatter_elements(call: Call, x: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
    axis = as_axis(call.get("axis", 0), x.ndim)
    _check_ranks(x, indices, axis)
    if indices.shape != updates.shape:
        raise ValueError(f"the indices have the shape {indices.shape}, the updates {updates.shape}")
    flat = fv.zeros(indices.shape, dtype=DType.int64)
    for each, size in enumerate(x.shape):
        own = checked_indices(indices, size) if each == axis else basic.positions(flat.shape, each)
        flat = flat * size + own
    count = product(flat.shape)
    target, rows = basic.reshape(x, (product(x.shape), 1)), basic.reshape(updates, (count, 1))
    return basic.reshape(_scatter_rows(call, target, basic.reshape(flat, (count,)), rows), x.shape)


@operator("ScatterND")
def scatter_nd(call: Call, x: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
    depth = int(indices.shape[-1])
    flat = _flat_indices(indices, x.shape[:depth])
    if updates.shape != (expected := (*flat.shape, *x.shape[depth:])):
        raise ValueError(f"the updates have the shape {updates.shape}, not {expected}")
    count, width = product(flat.shape), product(x.shape[depth:])
    target = basic.reshape(x, (product(x.shape[:depth]), width))
    places, rows = basic.reshape(flat, (count,)), basic.reshape(updates, (count, width))
    return basic.reshape(_scatter_rows(call, target, places, rows), x.shape)


@operator("TensorScatter")
def tensor_scatter(
    call: Call, past: Tensor, update: Tensor, starts: Tensor | None = None
) -> Tensor:
    axis = as_axis(call.get("axis", -2), past.ndim)
    if axis == 0 or replaced(past.shape, axis) != replaced(update.shape, axis):
        raise ValueError(f"cannot write the shape {update.shape} into {past.shape} on axis {axis}")
    places = fv.broadcast_to(basic.iota(update.shape[axis]), (past.shape[0], update.shape[axis]))
    places = places if starts is None else places + starts[:, None]
    if call.choice("mode", {"linear": False, "circular": True}, "linear"):
        places = places % past.shape[axis]
    spread = basic.reshape(places, (past.shape[0], *[1] * (axis - 1), update.shape[axis]))
    return basic.scatter(
        past, basic.broadcast(spread, update.shape[: axis + 1]), update, axis, axis
    )


@operator("OneHot", sizes=[1])
def one_hot(call: Call, indices: Tensor, depth: list[Dim], pair: Tensor) -> Tensor:
    (count,), whole = depth, basic.cast(indices, DType.int64)
    whole = fv.where(whole < 0, whole + count, whole)
    is_hot = fv.one_hot(whole, count, axis=call.get("axis", -1), dtype=DType.bool)
    return fv.where(is_hot, pair[1], pair[0])


@operator("ReverseSequence", moves=1)
def reverse_sequence(call: Call, x: Tensor, lengths: Tensor) -> Tensor:
    time, batch = call.get("time_axis", 0), call.get("batch_axis", 1)
    if {time, batch} != {0, 1}:
        raise ValueError(f"the axes of time and batch must be 0 and 1, not {time} and {batch}")
    return basic.move_axis(reversed_rows(basic.move_axis(x, batch, 0), lengths), 0, batch)


def reversed_rows(x: Tensor, lengths: Tensor) -> Tensor:
    """Reverses the start of each row of `[batch, time, ...]`."""
    if lengths.shape != x.shape[:1]:
        raise ValueError(f"the lengths have the shape {lengths.shape}, for a batch of {x.shape[0]}")
    places, ends = basic.iota(x.shape[1]), basic.cast(lengths, DType.int64)[:, None]
    return basic.gather(x, fv.where(places < ends, ends - 1 - places, places), 1, 1)
