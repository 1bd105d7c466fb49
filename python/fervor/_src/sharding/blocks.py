"""A tensor as a stack of its shards, and back."""

from __future__ import annotations

from typing import TYPE_CHECKING

from fervor._src import basic
from fervor._src.sharding.mesh import Layout, Names
from fervor._src.sharding.primitives import place
from fervor._src.sizes import Dim

if TYPE_CHECKING:
    from fervor._src.tensor import Tensor


def used_axes(layout: Layout) -> Names:
    return tuple(name for name in layout.mesh.axis_names if any(name in n for n in layout.dims))


def _order(layout: Layout) -> list[int]:
    """From each axis behind its mesh axes, to all mesh axes in front."""
    axes = [each for axis, names in enumerate(layout.dims) for each in (*names, axis)]
    return [axes.index(each) for each in (*used_axes(layout), *range(len(layout.dims)))]


def to_blocks(x: Tensor, layout: Layout, operation: str) -> Tensor:
    """With a leading axis for each of the `used_axes`."""
    mesh = layout.mesh
    shape: list[Dim] = []
    for axis, (size, names) in enumerate(zip(x.shape, layout.dims, strict=True)):
        if size % mesh.count(names) != 0:
            raise ValueError(
                f"{operation}: axis {axis} of the shape {x.shape} does not divide among the "
                f"{mesh.count(names)} devices of {names}"
            )
        shape += [*map(mesh.get_axis_size, names), size // mesh.count(names)]
    return basic.transpose(basic.reshape(place(x, mesh, layout.dims), shape), _order(layout))


def from_blocks(blocks: Tensor, layout: Layout) -> Tensor:
    pairs = zip(blocks.shape[len(used_axes(layout)) :], layout.dims, strict=True)
    shape = [size * layout.mesh.count(names) for size, names in pairs]
    x = basic.reshape(basic.transpose(blocks, basic.inverse(_order(layout))), shape)
    return place(x, layout.mesh, layout.dims)


def all_blocks(x: Tensor, layout: Layout, operation: str) -> Tensor:
    """With one leading axis, for every device of the mesh."""
    mesh, used = layout.mesh, used_axes(layout)
    blocks = to_blocks(x, layout, operation)
    shape = blocks.shape[len(used) :]
    grid = [mesh.get_axis_size(name) if name in used else 1 for name in mesh.axis_names]
    blocks = basic.broadcast(basic.reshape(blocks, (*grid, *shape)), (*mesh.shape, *shape))
    return place(basic.reshape(blocks, (mesh.size, *shape)), mesh, [mesh.axis_names])


def from_all_blocks(blocks: Tensor, layout: Layout) -> Tensor:
    """Of the replicas of a shard, the first counts."""
    mesh, used, shape = layout.mesh, used_axes(layout), blocks.shape[1:]
    firsts = tuple(slice(None) if name in used else 0 for name in mesh.axis_names)
    return from_blocks(basic.reshape(blocks, (*mesh.shape, *shape))[firsts], layout)
