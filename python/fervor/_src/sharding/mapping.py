"""`shard_map`."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from fervor._src import basic, tree
from fervor._src.autograd.cells import is_state
from fervor._src.convert import as_tensor, is_array
from fervor._src.core import alias
from fervor._src.sharding.axes import MeshAxis
from fervor._src.sharding.blocks import from_blocks, to_blocks, used_axes
from fervor._src.sharding.mesh import DeviceMesh, Layout, PartitionSpec, ShardingSpec
from fervor._src.sharding.placing import shard
from fervor._src.state import state
from fervor._src.transforms.arguments import wraps
from fervor._src.transforms.batching import as_batch

if TYPE_CHECKING:
    from fervor._src.tensor import Tensor


def _sharded(values: Sequence[Any], mesh: DeviceMesh, specs: Mapping[int, Any]) -> list[Any]:
    for position in specs:
        if position not in range(len(values)):
            raise ValueError(f"shard_map has a spec for position {position!r} of {len(values)}")
    pairs = [(x, specs.get(position)) for position, x in enumerate(values)]
    return [x if spec is None else shard(x, mesh, spec) for x, spec in pairs]


def _over_whole_tensors(
    func: Callable[..., Any], mesh: DeviceMesh, in_specs: Any, out_specs: Any
) -> Callable[..., Any]:
    if not isinstance(out_specs, Mapping | None):
        raise TypeError("shard_map: when `in_specs` is a dict by position, so is `out_specs`")

    def mapped(*args: Any, **kwargs: Any) -> Any:
        leaves, structure = tree.tree_flatten(func(*_sharded(args, mesh, in_specs), **kwargs))
        return tree.build(structure, iter(_sharded(leaves, mesh, out_specs or {})))

    return mapped


def _specs(mesh: DeviceMesh, prefix: Any, value: Any, role: str) -> list[ShardingSpec]:
    """One for each leaf of `value`."""
    leaves, structure = tree.tree_flatten(prefix, lambda x: isinstance(x, PartitionSpec))
    specs = [x if isinstance(x, ShardingSpec) else ShardingSpec(mesh, x) for x in leaves]
    mismatch = f"shard_map: `{role}` does not match the structure of the values"
    spread = tree.spread(tree.build(structure, iter(specs)), value, mismatch)
    return [spec or ShardingSpec(mesh) for spec in spread]


def _joined(y: Tensor, layout: Layout, axes: Sequence[MeshAxis], check: bool) -> Tensor:
    used = used_axes(layout)
    # Each step takes the innermost batching off, and puts its axis in front.
    for axis in reversed(axes):
        y, varies = axis.split(y)
        if axis.axis_name in used:
            y = as_batch(y, varies, axis.size)
        elif varies and check and axis.size > 1:
            raise ValueError(
                f"shard_map: a result may differ along {axis.axis_name!r}, which its spec does not "
                "name: name it, `all_reduce` over it, or pass `check_vma=False` to take the first"
            )
        elif varies:
            y = basic.reshape(basic.slice_axis(y, 0, 0, 1), y.shape[1:])
    return from_blocks(y, layout)


def _over_blocks(
    func: Callable[..., Any], mesh: DeviceMesh, in_specs: Any, out_specs: Any, check: bool
) -> Callable[..., Any]:
    if out_specs is None:
        raise TypeError("shard_map over blocks needs `out_specs`: P() is for a replicated result")
    prefix = tuple(in_specs) if isinstance(in_specs, list) else in_specs

    def mapped(*args: Any, **kwargs: Any) -> Any:
        if state.axes:
            raise NotImplementedError("shard_map cannot be nested: give one mesh more axes")
        leaves, structure = tree.tree_flatten(args)
        names = {}
        for position, spec in enumerate(_specs(mesh, prefix, args, "in_specs")):
            leaf = leaves[position]
            if is_array(leaf) and not (is_state(leaf) and spec.is_fully_replicated()):
                x = as_tensor(leaf)
                layout = Layout.of(spec, x.ndim)
                leaves[position] = to_blocks(x, layout, "shard_map")
                names[position] = used_axes(layout)
        with contextlib.ExitStack() as stack:
            axes = [stack.enter_context(MeshAxis(mesh, name)) for name in mesh.axis_names]
            for position, used in names.items():
                for axis in axes:
                    if axis.axis_name in used:
                        leaves[position] = axis.examples(leaves[position])
            state.axes = tuple(axes)
            try:
                result = func(*tree.build(structure, iter(leaves)), **kwargs)
            finally:
                state.axes = ()
            results, shape = tree.tree_flatten(result)
            is_listed = isinstance(out_specs, list) and isinstance(result, tuple)
            specs = _specs(mesh, tuple(out_specs) if is_listed else out_specs, result, "out_specs")
            for position, spec in enumerate(specs):
                if is_array(leaf := results[position]) or isinstance(leaf, int | float):
                    y = alias(as_tensor(leaf))
                    results[position] = _joined(y, Layout.of(spec, y.ndim), axes, check)
        return tree.build(shape, iter(results))

    return mapped


def shard_map(
    func: Callable[..., Any],
    mesh: DeviceMesh,
    in_specs: Any,
    out_specs: Any = None,
    auto_sharding: bool = False,
    debug: bool = False,
    *,
    check_vma: bool = True,
    check_rep: bool = True,
) -> Callable[..., Any]:
    """Runs a function over a mesh. The form of `in_specs` says what the function sees.

    With `P`s, as in JAX, it sees one block of each argument, and its collectives name a mesh axis.
    With a dict from positions to shardings, as in Nabla, it sees whole tensors that are sharded.
    `auto_sharding` and `debug` have no effect. `check_rep` is another name for `check_vma`.
    """
    copy_name = wraps(func, "shard_map")
    if not isinstance(mesh, DeviceMesh):
        raise TypeError(f"shard_map takes a DeviceMesh, not a {type(mesh).__name__}")
    if isinstance(in_specs, Mapping):
        return copy_name(_over_whole_tensors(func, mesh, in_specs, out_specs))
    return copy_name(_over_blocks(func, mesh, in_specs, out_specs, check_vma and check_rep))
