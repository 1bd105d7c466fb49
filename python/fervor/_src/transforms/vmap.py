"""`vmap`."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from fervor._src import basic, tree
from fervor._src.autograd.cells import is_state
from fervor._src.convert import as_tensor, is_array
from fervor._src.core import alias
from fervor._src.shapes import as_axis, as_shape
from fervor._src.sharding.mesh import DeviceMesh
from fervor._src.sharding.placing import spread_batch
from fervor._src.sizes import Dim
from fervor._src.transforms.arguments import wraps
from fervor._src.transforms.batching import BatchTrace, as_batch

if TYPE_CHECKING:
    from fervor._src.tensor import Tensor


def _common_size(batches: dict[int, Tensor], axis_size: Dim | None) -> Dim:
    sizes = [
        *([] if axis_size is None else as_shape(axis_size)),
        *(x.shape[0] for x in batches.values()),
    ]
    if not sizes:
        raise ValueError("vmap needs a tensor to map over, or else `axis_size`")
    for size in sizes:
        if size != sizes[0]:
            raise ValueError(f"vmap: the mapped axes differ in size: {sizes[0]} and {size}")
    return sizes[0]


def _placed(trace: BatchTrace, leaf: Any, axis: int | None) -> Any:
    if not is_array(leaf) and (axis is None or not isinstance(leaf, int | float)):
        return leaf
    x, is_batched = trace.split(alias(as_tensor(leaf)))
    if axis is not None:
        x = as_batch(x, is_batched, trace.size)
        return basic.move_axis(x, 0, as_axis(axis, x.ndim))
    if is_batched:
        raise ValueError("vmap: `out_axes` is None for a result that differs between examples")
    return x


def vmap(
    func: Callable[..., Any] | None = None,
    in_axes: Any = 0,
    out_axes: Any = 0,
    axis_size: Dim | None = None,
    spmd_axis_name: str | tuple[str, ...] | None = None,
    mesh: DeviceMesh | None = None,
) -> Callable[..., Any]:
    """Makes a function of one example into a function of a batch.

    `in_axes` gives the batch axis of the positional arguments, and `out_axes` that of the results:
    an int or None for all, or a pytree that goes as deep as it needs to. Keyword arguments are
    mapped over axis 0. A leaf that is not a tensor or an array is passed as it is.
    With `spmd_axis_name`, the batch is sharded along that axis of `mesh`.
    """
    if func is None:
        return functools.partial(
            vmap,
            in_axes=in_axes,
            out_axes=out_axes,
            axis_size=axis_size,
            spmd_axis_name=spmd_axis_name,
            mesh=mesh,
        )
    prefix = tuple(in_axes) if isinstance(in_axes, list) else in_axes

    @wraps(func, "vmap")
    def mapped(*args: Any, **kwargs: Any) -> Any:
        leaves, structure = tree.tree_flatten((args, kwargs))
        axes = tree.spread(prefix, args, "vmap: `in_axes` does not match the arguments")
        axes += [0] * (len(leaves) - len(axes))
        batches = {}
        for position, (leaf, axis) in enumerate(zip(leaves, axes, strict=True)):
            if not is_array(leaf) or (axis is None and is_state(leaf)):
                continue
            x = leaves[position] = alias(as_tensor(leaf))
            if axis is not None:
                if x.ndim == 0:
                    raise ValueError("vmap cannot map over a scalar: give None in `in_axes` for it")
                batches[position] = basic.move_axis(x, as_axis(axis, x.ndim), 0)

        with BatchTrace("vmap", _common_size(batches, axis_size)) as trace:
            for position, batch in batches.items():
                if spmd_axis_name is not None:
                    batch = spread_batch(batch, spmd_axis_name, mesh)
                leaves[position] = trace.examples(batch)
            inner_args, inner_kwargs = tree.build(structure, iter(leaves))
            result = func(*inner_args, **inner_kwargs)
        results, structure = tree.tree_flatten(result)
        places = tree.spread(out_axes, result, "vmap: `out_axes` does not match the results")
        pairs = zip(results, places, strict=True)
        return tree.build(structure, (_placed(trace, leaf, axis) for leaf, axis in pairs))

    return mapped
