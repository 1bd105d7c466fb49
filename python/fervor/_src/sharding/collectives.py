"""The collectives. Inside `shard_map` they name mesh axes; outside they follow the sharding."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable
from math import prod
from typing import TYPE_CHECKING, Any

from fervor._src import basic, tree
from fervor._src.convert import as_tensor
from fervor._src.core import alias, bind
from fervor._src.dtypes import DType
from fervor._src.ops import reductions
from fervor._src.shapes import as_axis, replaced
from fervor._src.sharding.axes import MeshAxis, own_part
from fervor._src.sharding.blocks import (
    all_blocks,
    from_all_blocks,
    from_blocks,
    to_blocks,
    used_axes,
)
from fervor._src.sharding.mesh import DeviceMesh, Layout, as_names
from fervor._src.sharding.placing import shard
from fervor._src.sharding.primitives import permute, place
from fervor._src.sharding.propagation import layout_of
from fervor._src.state import state

if TYPE_CHECKING:
    from fervor._src.tensor import Tensor

AxisName = str | tuple[str, ...] | list[str]


def reduction(name: str) -> Callable[..., Tensor]:
    if name not in ("sum", "mean", "max", "min", "prod"):
        raise ValueError(f'a reduction is "sum", "mean", "max", "min" or "prod", not {name!r}')
    function: Callable[..., Tensor] = getattr(reductions, name)
    return function


def _is_name(value: Any) -> bool:
    names = value if isinstance(value, tuple | list) else [value]
    return bool(names) and all(isinstance(name, str) for name in names)


def _axes(axis_name: AxisName | None, operation: str) -> list[MeshAxis]:
    if not state.axes:
        raise ValueError(f"{operation} over {axis_name!r} works only inside shard_map over blocks")
    if axis_name is None:
        raise ValueError(f"{operation} inside shard_map needs the name of a mesh axis")
    names, known = as_names(axis_name), {axis.axis_name: axis for axis in state.axes}
    if len(set(names)) != len(names) or not known.keys() >= set(names):
        raise ValueError(f"{operation}: {axis_name!r} must be different axes among {(*known,)}")
    return [known[name] for name in names]


def _layout(x: Tensor, operation: str) -> Layout | None:
    layout = layout_of(x)
    if layout is None and state.staging is not None and state.staging.name != "compile":
        raise ValueError(
            f"{operation} cannot see the sharding of a value that a loop carries: `shard` it first"
        )
    return layout


def _each(function: Callable[[Tensor], Tensor], value: Any) -> Any:
    return tree.tree_map(lambda leaf: function(as_tensor(leaf)), value)


def axis_size(axis_name: AxisName) -> int:
    """Inside `shard_map`, the number of blocks along a mesh axis."""
    return prod(int(axis.size) for axis in _axes(axis_name, "axis_size"))


def axis_index(axis_name: AxisName | DeviceMesh, name: str | None = None) -> Tensor:
    """Inside `shard_map`, this block's place along a mesh axis.

    `axis_index(mesh, name)` is the tensor of all those places, sharded along the axis.
    """
    if isinstance(axis_name, DeviceMesh):
        positions = basic.iota(axis_name.get_axis_size(str(name)))
        return place(basic.cast(positions, DType.int32), axis_name, [as_names(name)])
    index = basic.constant(0, DType.int32)
    for axis in _axes(axis_name, "axis_index"):
        index = index * axis.size + axis.index
    return index


def all_reduce(
    x: Any,
    axis_name: AxisName | None = None,
    *,
    reduce_op: str = "sum",
    reduce_axes: Iterable[str] | None = None,
) -> Any:
    """Combines the shards element by element, so the result has the shape of one shard.

    Outside `shard_map` it reduces over the mesh axes that split `x`, or those of them that are
    named. A replicated tensor is complete already, and is returned as it is.
    """
    function = reduction(reduce_op)
    names: Any = reduce_axes if axis_name is None else axis_name

    def of_blocks(x: Tensor) -> Tensor:
        for axis in _axes(names, "all_reduce"):
            if reduce_op in ("sum", "mean") and x.dtype is not DType.bool:
                x = axis.run("sum", x) if reduce_op == "sum" else axis.run("sum", x) / axis.size
            else:
                x = function(axis.run("stack", x), axis=-1)
        return x

    def of_whole(x: Tensor) -> Tensor:
        if (layout := _layout(x, "all_reduce")) is None:
            if axis_name is not None:
                _axes(axis_name, "all_reduce")
            return alias(x)
        mesh = layout.mesh
        chosen = mesh.axis_names if names is None else as_names(names)
        mesh.count(chosen)
        if not (summed := [i for i, n in enumerate(used_axes(layout)) if n in chosen]):
            return alias(x)
        dims = tuple(tuple(name for name in each if name not in chosen) for each in layout.dims)
        blocks = function(to_blocks(x, layout, "all_reduce"), axis=summed)
        return from_blocks(blocks, Layout(mesh, dims))

    return _each(of_blocks if state.axes else of_whole, x)


def _merged(x: Tensor, axis: int, tiled: bool) -> Tensor:
    """Puts the last axis at `axis`: as a new one, or as the major part of that one."""
    axis = as_axis(axis, x.ndim - tiled)
    y = basic.move_axis(x, x.ndim - 1, axis)
    if not tiled:
        return y
    return basic.reshape(y, replaced(x.shape[:-1], axis, x.shape[axis] * x.shape[-1]))


def _divided(x: Tensor, axis: int, count: int, tiled: bool, operation: str) -> Tensor:
    """The inverse of `_merged`."""
    axis = as_axis(axis, x.ndim)
    if x.shape[axis] % count != 0 or not (tiled or x.shape[axis] == count):
        raise ValueError(f"{operation} cannot deal axis {axis} of {x.shape} out to {count} devices")
    if tiled:
        x = basic.reshape(x, replaced(x.shape, axis, count, x.shape[axis] // count))
    return basic.move_axis(x, axis, x.ndim - 1)


def _stacked(x: Tensor, axes: list[MeshAxis]) -> Tensor:
    shape = x.shape
    for axis in axes:
        x = axis.run("stack", x)
    return basic.reshape(x, (*shape, prod(int(axis.size) for axis in axes)))


def all_gather(
    x: Any,
    axis_name: AxisName | int | None = None,
    *,
    axis: int | None = None,
    tiled: bool = False,
) -> Any:
    """`all_gather(x, axis)` makes an axis whole on every device, or all axes with None.

    Inside `shard_map`, `all_gather(x, "tp", axis=0)` stacks the blocks, or with `tiled` joins them.
    """
    if state.axes or _is_name(axis_name):
        axes = _axes(axis_name, "all_gather")  # type: ignore[arg-type]
        return _each(lambda x: _merged(_stacked(x, axes), axis or 0, tiled), x)
    which: Any = axis if axis_name is None else axis_name

    def of_whole(x: Tensor) -> Tensor:
        whole = range(x.ndim) if which is None else [as_axis(which, x.ndim)]
        if (layout := layout_of(x)) is None:
            return alias(x)
        return place(x, layout.mesh, [() if i in whole else None for i in range(x.ndim)])

    return _each(of_whole, x)


def reduce_scatter(
    x: Any,
    axis_name: AxisName | int | None = None,
    *,
    axis: int | None = None,
    scatter_dimension: int | None = None,
    tiled: bool = False,
    reduce_op: str = "sum",
) -> Any:
    """`reduce_scatter(x, axis)` sums what all devices hold, and splits the sum along an axis.

    Inside `shard_map`, `reduce_scatter(x, "tp", axis=0, tiled=True)` gives each block its share.
    """
    which: Any = next((i for i in (axis, scatter_dimension) if i is not None), None)
    names: Any = axis_name

    def of_blocks(x: Tensor) -> Tensor:
        count = prod(int(axis.size) for axis in _axes(names, "reduce_scatter"))
        parts = _divided(x, which or 0, count, tiled, "reduce_scatter")
        return own_part(all_reduce(parts, names, reduce_op=reduce_op), axis_index(names))

    def of_whole(x: Tensor) -> Tensor:
        along = as_axis((which if names is None else names) or 0, x.ndim)
        if (layout := _layout(x, "reduce_scatter")) is None:
            return alias(x)
        total = reduction(reduce_op)(all_blocks(x, layout, "reduce_scatter"), axis=0)
        dims = [layout.mesh.axis_names if i == along else () for i in range(x.ndim)]
        return place(total, layout.mesh, dims)

    return _each(of_blocks if state.axes or _is_name(axis_name) else of_whole, x)


def all_to_all(x: Any, *args: Any, axis_name: AxisName | None = None, **kwargs: Any) -> Any:
    """`all_to_all(x, split_axis, concat_axis)` moves the sharding from the second to the first.

    Inside `shard_map`, `all_to_all(x, "tp", split_axis, concat_axis, tiled=False)` deals each
    block out along one axis, and joins what arrives along the other.
    """
    if args and _is_name(args[0]):
        axis_name, args = args[0], args[1:]

    def of_blocks(x: Tensor, split_axis: int, concat_axis: int, tiled: bool = False) -> Tensor:
        axes = _axes(axis_name, "all_to_all")
        sizes = [int(axis.size) for axis in axes]
        parts = _divided(x, split_axis, prod(sizes), tiled, "all_to_all")
        y = basic.reshape(parts, (*parts.shape[:-1], *sizes))
        for axis in axes:
            y = axis.run("swap", basic.move_axis(y, parts.ndim - 1, y.ndim - 1))
        return _merged(basic.reshape(y, parts.shape), concat_axis, tiled)

    def of_whole(x: Tensor, split_axis: int, concat_axis: int, tiled: bool = True) -> Tensor:
        split_axis, concat_axis = as_axis(split_axis, x.ndim), as_axis(concat_axis, x.ndim)
        if not tiled:
            raise NotImplementedError("all_to_all of a whole tensor is tiled: use shard_map")
        if (layout := _layout(x, "all_to_all")) is None:
            return alias(x)
        dims = list(layout.dims)
        moved, dims[concat_axis] = dims[concat_axis], ()
        dims[split_axis] += moved
        return place(x, layout.mesh, dims)

    function = of_blocks if state.axes or axis_name is not None else of_whole
    return _each(lambda x: function(x, *args, **kwargs), x)


def _sources(pairs: Iterable[tuple[int, int]] | None, count: int) -> tuple[int, ...]:
    if pairs is None:
        raise TypeError("ppermute needs a list of (source, destination) pairs")
    sources = [-1] * count
    for source, destination in pairs:
        if source not in range(count) or destination not in range(count):
            raise ValueError(f"ppermute: {source, destination} is not among {count} devices")
        if source in sources or sources[destination] >= 0:
            raise ValueError(f"ppermute: {source, destination} repeats a source or a destination")
        sources[destination] = operator.index(source)
    return tuple(sources)


def ppermute(
    x: Any,
    axis_name: Any = None,
    perm: Iterable[tuple[int, int]] | None = None,
    *,
    permutation: Iterable[tuple[int, int]] | None = None,
) -> Any:
    """Sends shards along `(source, destination)` pairs. A device that receives none has zeros.

    `ppermute(x, pairs)` numbers the devices of the whole mesh, in row-major order. Inside
    `shard_map`, `ppermute(x, "tp", pairs)` numbers those along one axis.
    """
    pairs = permutation if perm is None else perm
    if state.axes or _is_name(axis_name):
        axes = _axes(axis_name if _is_name(axis_name) else None, "ppermute")
        if len(axes) != 1:
            raise NotImplementedError("ppermute inside shard_map takes one mesh axis")
        sources = _sources(pairs, int(axes[0].size))
        return _each(lambda x: axes[0].run("permute", x, sources), x)

    def of_whole(x: Tensor) -> Tensor:
        if (layout := _layout(x, "ppermute")) is None:
            raise ValueError("ppermute needs a tensor that is on a mesh: `shard` it first")
        sources = _sources(axis_name if pairs is None else pairs, layout.mesh.size)
        blocks = bind(permute, all_blocks(x, layout, "ppermute"), axis=0, sources=sources)
        return from_all_blocks(blocks, layout)

    return _each(of_whole, x)


def distributed_broadcast(x: Any, mesh: DeviceMesh | None = None) -> Any:
    """The whole of `x` on every device of a mesh, by default its own."""
    return all_gather(x) if mesh is None else shard(x, mesh, ())


def psum(x: Any, axis_name: AxisName) -> Any:
    return all_reduce(x, axis_name)


def pmean(x: Any, axis_name: AxisName | None = None) -> Any:
    return all_reduce(x, axis_name, reduce_op="mean")
