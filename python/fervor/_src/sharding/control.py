"""Which results of a loop or a branch inside `shard_map` are the same in every block.

Batching makes them all vary. Gradients and the check of `out_specs` need the truth.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from fervor._src import basic
from fervor._src import primitives as p
from fervor._src.core import Params, Primitive, bind_all
from fervor._src.sharding.axes import AGREEING, MeshAxis, collective
from fervor._src.staging import Graph
from fervor._src.state import state

if TYPE_CHECKING:
    from fervor._src.tensor import Tensor


def _through(name: str, graph: Graph, flags: Sequence[bool]) -> list[bool]:
    varies = dict(zip(graph.inputs, flags, strict=True))
    for node in graph.nodes:
        operands = [varies[v] for v in node.operands]
        results = _varying(name, node.primitive, node.params, operands, len(node.results))
        varies.update(zip(node.results, results, strict=True))
    return [varies[v] for v in graph.outputs]


def _varying(
    name: str, primitive: Primitive, params: Params, flags: list[bool], count: int
) -> list[bool]:
    """For each result, whether it may differ along the mesh axis of this name."""
    if primitive is collective and params["name"] == name:
        return [params["kind"] not in AGREEING]
    if "body" in params:
        return _through(name, params["body"], flags)
    if primitive is p.branch:
        cases = [_through(name, body, flags[1:]) for body in params["bodies"]]
        return [flags[0] or any(each) for each in zip(*cases, strict=True)]
    if primitive not in (p.scan, p.repeat):
        return [any(flags)] * count
    # A `repeat` has its condition before its operands, and before its step's results.
    skip, start = int(primitive is p.repeat), params["shared"]
    inputs, end = flags[skip:], start + params.get("carried", count)
    while True:
        outputs = _through(name, params["step"], inputs)
        carried = [a or b for a, b in zip(inputs[start:end], outputs[skip:], strict=False)]
        if carried == inputs[start:end]:
            break
        inputs[start:end] = carried
    if skip and (flags[0] or outputs[0]):
        return [True] * count
    return carried + outputs[skip + len(carried) :]


def _first(axis: MeshAxis, x: Tensor) -> Tensor:
    if not x.dtype.is_float():
        return axis.run("stack", x)[..., 0]
    return axis.run("sum", basic.apply("select", axis.index == 0, x, basic.constant(0, x.dtype)))


def bind_control(primitive: Primitive, operands: Sequence[Tensor], params: Params) -> list[Tensor]:
    results = bind_all(primitive, operands, params)
    for axis in state.axes:
        if axis.is_around(state.staging):
            break
        flags = [axis.varies(x) for x in operands]
        pairs = zip(
            results, _varying(axis.axis_name, primitive, params, flags, len(results)), strict=True
        )
        results = [y if differs or not axis.varies(y) else _first(axis, y) for y, differs in pairs]
    return results
