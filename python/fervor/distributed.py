"""Ranks that each work on their own data. docs/distributed.md is the guide.

Every rank must make the same calls in the same order. Alone, a process is rank 0 of 1.
"""

from __future__ import annotations

import operator
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from fervor._src import basic, tree
from fervor._src.autograd.cells import is_state
from fervor._src.autograd.record import no_grad
from fervor._src.convert import as_tensor, is_array
from fervor._src.dtypes import DType
from fervor._src.sharding.collectives import reduction
from fervor._src.sharding.primitives import over_ranks
from fervor._src.sharding.world import meet, world
from fervor._src.state import state
from fervor._src.tensor import Tensor
from fervor._src.transforms.compile import compile
from fervor.nn._checkpoints import contents_of
from fervor.nn._module import Module, is_module
from fervor.nn._safetensors import write

__all__ = [
    "all_gather",
    "all_reduce",
    "average_gradients",
    "barrier",
    "broadcast",
    "broadcast_parameters",
    "local_batch",
    "rank",
    "save_checkpoint",
    "sync_gradients",
    "world_size",
]

_BUCKET_BYTES = 4 << 20


def rank() -> int:
    return world.rank


def world_size() -> int:
    return world.size


def barrier() -> None:
    """Returns when every rank has called it."""
    if state.staging is not None:
        raise RuntimeError("barrier would run only while the function is traced: call it outside")
    meet("barrier()")


def _each(function: Callable[[Tensor], Tensor], value: Any) -> Any:
    def apply(leaf: Any) -> Any:
        is_data = is_array(leaf) or isinstance(leaf, int | float)
        return function(as_tensor(leaf)) if is_data else leaf

    return tree.tree_map(apply, value)


def all_reduce(value: Any, op: str = "sum") -> Any:
    """The "sum", "mean", "max", "min" or "prod" over the ranks, of each leaf of a pytree."""
    function = reduction(op)

    def reduced(x: Tensor) -> Tensor:
        if op == "sum" and x.dtype is not DType.bool:
            return over_ranks(x, "sum")
        if op == "mean" and x.dtype.is_float():
            return (over_ranks(basic.widened(x), "sum") / world.size).cast(x.dtype)
        return function(over_ranks(x, "stack"), axis=0)

    return _each(reduced, value)


def all_gather(value: Any) -> Any:
    """Each leaf of a pytree from every rank, stacked along a new first axis."""
    return _each(lambda x: over_ranks(x, "stack"), value)


def broadcast(value: Any, root: int = 0) -> Any:
    """The pytree that one rank passes. The others pass one of the same shapes and dtypes."""
    if operator.index(root) not in range(world.size):
        raise ValueError(f"broadcast: there is no rank {root} among {world.size}")
    return _each(lambda x: over_ranks(x, "broadcast", operator.index(root)), value)


def broadcast_parameters(parameters: Any, root: int = 0) -> Any:
    """Like `broadcast`, but it changes the parameters and buffers of modules in place."""
    world.is_data_parallel = True

    def copy(leaf: Any) -> Any:
        if isinstance(leaf, Module):
            broadcast_parameters([*leaf.parameters(), *leaf.buffers()], root)
            return leaf
        if not is_array(leaf):
            return leaf
        with no_grad():
            value = broadcast(leaf, root)
        return leaf.copy_(value) if is_state(leaf) else value

    return tree.tree_map(copy, tree.listed(parameters), is_leaf=is_module)


def local_batch(batch: Any, axis: int = 0) -> Any:
    """This rank's equal share of each array in a pytree."""
    world.is_data_parallel = True

    def share(leaf: Any) -> Any:
        count, rest = divmod(leaf.shape[axis], world.size)
        if rest:
            raise ValueError(
                f"a batch of {leaf.shape[axis]} does not divide among {world.size} ranks"
            )
        own = slice(world.rank * count, (world.rank + 1) * count)
        return leaf[(*[slice(None)] * (axis % leaf.ndim), own)]

    return tree.tree_map(lambda leaf: share(leaf) if is_array(leaf) else leaf, batch)


def _buckets(tensors: Sequence[Tensor], limit: int) -> list[list[int]]:
    """The positions of tensors that travel together. They share a dtype."""
    buckets: list[list[int]] = []
    last: dict[DType, tuple[list[int], Any]] = {}
    for position, x in enumerate(tensors):
        size = x.numel() * x.dtype.size_in_bytes
        bucket, filled = last.get(x.dtype, ([], 0))
        if not bucket or filled + size > limit:
            bucket, filled = [], 0
            buckets.append(bucket)
        bucket.append(position)
        last[x.dtype] = bucket, filled + size
    return buckets


@compile
def _averaged(tensors: list[Tensor], limit: int) -> list[Tensor]:
    results = list(tensors)
    for bucket in _buckets(tensors, limit):
        mean = all_reduce(basic.concat([tensors[i].reshape(-1) for i in bucket], 0), "mean")
        start: Any = 0
        for i in bucket:
            count = tensors[i].numel()
            results[i] = basic.reshape(basic.slice_axis(mean, 0, start, count), tensors[i].shape)
            start += count
    return results


def average_gradients(gradients: Any, *, bucket_bytes: int = _BUCKET_BYTES) -> Any:
    """The mean over the ranks of a pytree of gradients, sent in buckets of at most this size.

    A tensor that is larger has a bucket to itself. Leaves that are not floats are left alone.
    """
    if operator.index(bucket_bytes) < 1:
        raise ValueError(f"bucket_bytes must be positive, not {bucket_bytes}")
    world.is_data_parallel, gradients = True, tree.listed(gradients)
    if world.size == 1:
        return gradients
    leaves, structure = tree.tree_flatten(gradients)
    places = [i for i, x in enumerate(leaves) if is_array(x) and as_tensor(x).dtype.is_float()]
    means = _averaged([+as_tensor(leaves[i]) for i in places], bucket_bytes)
    for position, mean in zip(places, means, strict=True):
        leaves[position] = mean
    return tree.build(structure, iter(leaves))


def sync_gradients(
    parameters: Module | Iterable[Tensor], *, bucket_bytes: int = _BUCKET_BYTES
) -> None:
    """Between `backward()` and `step()`, replaces each `grad` by its mean over the ranks.

    All ranks must have gradients for the same parameters.
    """
    given = list(parameters.parameters() if isinstance(parameters, Module) else parameters)
    means = average_gradients([x.grad for x in given], bucket_bytes=bucket_bytes)
    for x, mean in zip(given, means, strict=True):
        if mean is not None:
            x.grad = mean


def save_checkpoint(
    path: str | os.PathLike[str],
    model: Any = None,
    optimizer: Any = None,
    *,
    metadata: Mapping[str, Any] | None = None,
    **others: Any,
) -> None:
    """Like `nn.save_checkpoint`, for all ranks to call: rank 0 writes, and the others wait."""
    contents = contents_of(model, optimizer, metadata, others)
    if world.rank == 0:
        write(path, contents)
    barrier()
