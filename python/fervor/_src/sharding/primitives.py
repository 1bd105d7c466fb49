"""The primitives that move data. They act on whole tensors, so every transform can ignore ranks."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from fervor._src import basic, composites
from fervor._src.convert import from_host_array
from fervor._src.core import Primitive, alias, bind
from fervor._src.devices import HOST
from fervor._src.kernels.rules import batched_as
from fervor._src.shapes import TensorType
from fervor._src.sharding.mesh import DeviceMesh, Names
from fervor._src.sharding.world import world
from fervor._src.transforms.batching import BATCH_RULES
from fervor._src.transforms.forward import JVP_RULES
from fervor._src.transforms.reverse import TRANSPOSE_RULES

if TYPE_CHECKING:
    from fervor._src.tensor import Tensor


def _on_host(x: TensorType, **_: Any) -> TensorType:
    if x.device is not HOST:
        raise NotImplementedError(f"only tensors on the CPU can be distributed, not on {x.device}")
    return x


def permuted(x: Tensor, *, axis: int, sources: tuple[int, ...]) -> Tensor:
    zeros = basic.filled(basic.slice_axis(x, axis, 0, 1).type)
    return basic.concat(
        [zeros if i < 0 else basic.slice_axis(x, axis, i, 1) for i in sources], axis
    )


def _refuse(x: Tensor, **_: Any) -> Tensor:
    raise NotImplementedError(
        "this function communicates between ranks, so its plan belongs to the running job and "
        "cannot be saved or explained: use one that does not call `fervor.distributed`"
    )


def _across_ranks_type(x: TensorType, *, kind: str, root: int) -> TensorType:
    _on_host(x)
    return TensorType(x.dtype, (world.size, *x.shape)) if kind == "stack" else x


placed = Primitive("shard", _on_host, lambda x, mesh, dims: alias(x))
"""The same value in a layout. An axis whose entry in `dims` is None stays as it is."""
permute = Primitive("permute", _on_host, permuted)
"""Each slice along an axis comes from the one that `sources` names, or is zero for -1."""
across_ranks = Primitive("across_ranks", _across_ranks_type, _refuse)
"""Combines tensors that differ between ranks: "sum", "broadcast", "stack" or "to_root"."""


def place(x: Tensor, mesh: DeviceMesh | None, dims: Sequence[Names | None] = ()) -> Tensor:
    """With no mesh, the result is an ordinary tensor."""
    return bind(placed, x, mesh=mesh, dims=(*dims, *[None] * (x.ndim - len(dims))))


def inverse_sources(sources: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(sources.index(i) if i in sources else -1 for i in range(len(sources)))


def own_rank() -> Tensor:
    """A tensor and no constant, so that all ranks have the same plan."""
    return from_host_array(np.array(world.rank, np.int64))


def over_ranks(x: Tensor, kind: str, root: int = 0) -> Tensor:
    if world.size == 1:
        return basic.reshape(x, (1, *x.shape)) if kind == "stack" else alias(x)
    return bind(across_ranks, x, kind=kind, root=root)


def _transpose_across_ranks(g: Tensor, x: Any, *, kind: str, root: int) -> list[Tensor]:
    """What is differentiated is the sum of the ranks' results."""
    if kind == "stack":
        return [basic.gather(over_ranks(g, "sum"), own_rank(), 0)]
    opposite = {"sum": "sum", "broadcast": "to_root", "to_root": "broadcast"}
    return [over_ranks(g, opposite[kind], root)]


def _batch_across_ranks(size: Any, batched: Any, x: Tensor, *, kind: str, root: int) -> Tensor:
    y = over_ranks(x, kind, root)
    return basic.move_axis(y, 1, 0) if kind == "stack" else y


def _random(key: Tensor, **params: Any) -> list[Any]:
    """Inside `shard_map`, each block may have a key of its own."""
    assert composites.random.expand is not None
    return [composites.random.expand(key, **params)]


def _add_linear_rule(primitive: Primitive) -> None:
    JVP_RULES[primitive] = lambda tangents, y, x, **params: bind(primitive, tangents[0], **params)


for _primitive in placed, permute, across_ranks:
    _add_linear_rule(_primitive)

TRANSPOSE_RULES[placed] = lambda g, x, **params: [bind(placed, g, **params)]
TRANSPOSE_RULES[permute] = lambda g, x, axis, sources: [
    bind(permute, g, axis=axis, sources=inverse_sources(sources))
]
TRANSPOSE_RULES[across_ranks] = _transpose_across_ranks
BATCH_RULES[placed] = lambda size, _, x, mesh, dims: place(x, mesh, (None, *dims))
BATCH_RULES[permute] = lambda size, _, x, axis, sources: bind(
    permute, x, axis=axis + 1, sources=sources
)
BATCH_RULES[composites.random] = batched_as(_random)
BATCH_RULES[across_ranks] = _batch_across_ranks
