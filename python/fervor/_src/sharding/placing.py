"""`shard`, and the members of a tensor that concern its sharding."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from fervor._src import basic, tree
from fervor._src.convert import as_tensor, is_array
from fervor._src.core import alias
from fervor._src.dtypes import DType
from fervor._src.sharding.mesh import (
    DeviceMesh,
    Layout,
    ShardingSpec,
    as_names,
    compute_local_shape,
)
from fervor._src.sharding.primitives import own_rank, place
from fervor._src.sharding.propagation import layout_of
from fervor._src.sharding.world import world
from fervor._src.state import state

if TYPE_CHECKING:
    from fervor._src.tensor import Tensor

_STREAM_DISTANCE = 0x2545F4914F6CDD1D


def shard(
    x: Any,
    mesh: DeviceMesh,
    dim_specs: Sequence[Any] | ShardingSpec,
    replicated_axes: Iterable[str] | None = None,
    partial_sum_axes: Iterable[str] | None = None,
) -> Any:
    """The same value, split over a mesh. `x` may be a pytree, and may be sharded already.

    `dim_specs` names the mesh axes that split each axis, as in `P("dp", None)`. Every rank must
    pass the same `x`, and keeps only its own shards of the result.
    """
    if state.axes:
        raise ValueError("shard cannot be used on the blocks inside shard_map: use `out_specs`")
    dims: Any = dim_specs.dim_specs if isinstance(dim_specs, ShardingSpec) else dim_specs
    spec = ShardingSpec(mesh, dims, set(replicated_axes or ()), set(partial_sum_axes or ()))

    def split(leaf: Any) -> Tensor:
        value = as_tensor(leaf)
        return place(value, mesh, Layout.of(spec, value.ndim).dims)

    if not any(map(is_array, tree.tree_leaves(x))):
        return split(x)
    return tree.tree_map(lambda leaf: split(leaf) if is_array(leaf) else leaf, x)


reshard = shard


def gather(x: Tensor) -> Tensor:
    """The whole tensor, on no mesh. Every rank must ask for it."""
    return alias(x) if layout_of(x) is None else place(x, None)


def placed_like(x: Tensor, model: Tensor) -> Tensor:
    """For a gradient, which lies as its parameter does."""
    if state.axes or (goal := layout_of(model)) == layout_of(x):
        return x
    return place(x, None) if goal is None else place(x, goal.mesh, goal.dims)


def spread_batch(batch: Tensor, axis_name: Any, mesh: DeviceMesh | None) -> Tensor:
    """Splits the first axis. Without a mesh, it takes the tensor's own, if that has one."""
    if mesh is None and (layout := layout_of(batch)) is not None:
        mesh = layout.mesh
    if mesh is None:
        return batch
    return place(batch, mesh, [as_names(ShardingSpec(mesh, [axis_name]).dim_specs[0])])


@contextlib.contextmanager
def own_randomness(x: Tensor) -> Iterator[None]:
    """Makes a mask for `x` differ between the ranks, or the blocks, that hold different data."""
    places = [axis.index for axis in state.axes if axis.varies(x)]
    is_apart = world.is_data_parallel or not world.has_meshes
    if world.size > 1 and is_apart and not state.axes and layout_of(x) is None:
        places = [own_rank()]
    outer = stream = state.stream
    for index in places:
        own = basic.cast(index, DType.uint64)
        stream = (own if stream is None else stream + own) * _STREAM_DISTANCE
    state.stream = stream
    try:
        yield
    finally:
        state.stream = outer


def sharding(x: Tensor) -> ShardingSpec | None:
    layout = None if state.axes else layout_of(x)
    return None if layout is None else layout.spec()


def is_sharded(x: Tensor) -> bool:
    """Whether it is on a mesh, even if replicated there."""
    return sharding(x) is not None


def num_shards(x: Tensor) -> int:
    return 1 if (spec := sharding(x)) is None else spec.mesh.size


def shard_shape(x: Tensor, shard_idx: int = 0) -> tuple[int, ...]:
    if shard_idx not in range(num_shards(x)):
        raise IndexError(f"there is no shard {shard_idx} among {num_shards(x)}")
    spec = sharding(x)
    return compute_local_shape(x.shape, spec, spec.mesh.devices[shard_idx]) if spec else x.shape
