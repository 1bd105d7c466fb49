"""Turns operations on whole tensors into this rank's share of them, at once or as a graph."""

from __future__ import annotations

import functools
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

from fervor._src import basic
from fervor._src import primitives as p
from fervor._src.backend import rmo
from fervor._src.backend.canonical import Sizes
from fervor._src.backend.programs import program_for
from fervor._src.control import flat
from fervor._src.convert import from_buffer
from fervor._src.core import RUNNERS, Params, Primitive, bind_all, make_tensor
from fervor._src.shapes import TensorType
from fervor._src.sharding.exchange import Channel, Ranks
from fervor._src.sharding.mesh import Layout
from fervor._src.sharding.primitives import across_ranks, own_rank, permute, permuted, placed
from fervor._src.sharding.propagation import Layouts, sizes_of, split, split_scan
from fervor._src.sharding.shards import Shards
from fervor._src.sharding.world import world
from fervor._src.sizes import Size
from fervor._src.staging import Graph, graphs_in, stage, with_sizes

if TYPE_CHECKING:
    from fervor._src.tensor import Tensor

_MAX_PLANS = 64


class Part(NamedTuple):
    """What this rank holds of a tensor, with the shape of the whole."""

    value: Tensor
    shape: Sizes
    layout: Layout | None

    @staticmethod
    def of(data: Any) -> Part:
        if type(data) is Shards:
            return Part(from_buffer(data.part), data.shape, data.layout)
        return Part(from_buffer(data), data.shape, None)


def _held(buffer: Any, shape: Sizes, layout: Layout | None) -> Any:
    return buffer if layout is None else Shards(buffer, shape, layout)


def _moved(channel: Channel, parts: Sequence[Part], layouts: Layouts) -> list[Tensor]:
    pairs = zip(parts, layouts, strict=True)
    return [channel.move(*part, layout) for part, layout in pairs]


def _across_ranks(channel: Channel, x: Tensor, *, kind: str, root: int) -> Tensor:
    if kind == "stack":
        return channel.stack(x, Ranks.all())
    if kind == "broadcast":
        return channel.broadcast(x, Ranks.all(), root)
    total = channel.reduce("add", x, Ranks.all())
    if kind == "sum":
        return total
    return basic.apply("select", own_rank() == root, total, basic.constant(0, x.dtype))


def _permute(channel: Channel, x: Part, *, axis: int, sources: tuple[int, ...]) -> Part:
    """The result lies as the operand does. With a slice on each rank, it is one message."""
    if (layout := x.layout) is None or layout.rank_shape(x.shape)[axis] == len(sources):
        return x._replace(value=permuted(x.value, axis=axis, sources=sources))
    if (ranks := Ranks.along(layout.mesh, layout.dims[axis])).size == len(sources):
        return x._replace(value=channel.permute(x.value, ranks, sources))
    whole = replace(layout, dims=(*layout.dims[:axis], (), *layout.dims[axis + 1 :]))
    y = permuted(channel.move(*x, whole), axis=axis, sources=sources)
    return x._replace(value=channel.move(y, x.shape, whole, layout))


def _body(
    channel: Channel, graph: Graph, inputs: Layouts | None = None, outputs: Layouts | None = None
) -> Callable[..., list[Tensor]]:
    """A body as a function of parts in these layouts, or else of whole tensors."""

    def run(*values: Tensor) -> list[Tensor]:
        inner, layouts = Channel(channel.turn), inputs or [None] * len(values)
        parts = list(map(Part, values, map(sizes_of, graph.inputs), layouts))
        results = _evaluate(inner, graph, parts)
        return _moved(inner, results, outputs or [None] * len(results))

    return run


def _scan(channel: Channel, params: Params, parts: Sequence[Part]) -> tuple[list[Tensor], Layouts]:
    plan, inputs, outputs = split_scan(params, [part.layout for part in parts])
    values = _moved(channel, parts, plan.operands)
    start, end = params["shared"], params["shared"] + params["carried"]
    step = functools.partial(_body(channel, params["step"], inputs, outputs), *values[:start])
    results = flat.scan(step, values[start:end], values[end:], params["length"], params["reverse"])
    return results, plan.results


def _apply(
    channel: Channel,
    primitive: Primitive,
    params: Params,
    parts: Sequence[Part],
    shapes: list[Sizes],
) -> list[Part]:
    if "body" in params:
        return _evaluate(channel, params["body"], parts)
    if primitive is permute:
        return [_permute(channel, *parts, **params)]
    if primitive is p.scan:
        results, layouts = _scan(channel, params, parts)
        return list(map(Part, results, shapes, layouts))
    plan = split(primitive, params, [x.shape for x in parts] + shapes, [x.layout for x in parts])
    values = _moved(channel, parts, plan.operands)
    own = [s if x is None else x.rank_shape(s) for x, s in zip(plan.results, shapes, strict=True)]
    if primitive is placed:
        results = values
    elif primitive is across_ranks:
        results = [_across_ranks(channel, *values, **params)]
    elif primitive is p.branch:
        bodies = [functools.partial(_body(channel, b), *values[1:]) for b in params["bodies"]]
        results = flat.branch(values[0], bodies)
    elif primitive is p.repeat:
        end = 1 + params["shared"]
        step = functools.partial(_body(channel, params["step"]), *values[1:end])
        results = flat.repeat(step, values[0], values[end:])
    else:
        if primitive in (p.broadcast, p.reshape, p.slice):
            params = {**params, "shape": own[0]}
        elif primitive is p.custom:
            pairs = zip(params["results"], own, strict=True)
            params = {**params, "results": tuple(replace(t, shape=shape) for t, shape in pairs)}
        results = bind_all(primitive, values, params)
    if plan.reduced and (layout := plan.results[0]) is not None:
        ranks = Ranks.along(layout.mesh, plan.reduced)
        results = [channel.reduce(params.get("function", "add"), results[0], ranks)]
    return list(map(Part, results, shapes, plan.results))


def _evaluate(channel: Channel, graph: Graph, inputs: Sequence[Part]) -> list[Part]:
    parts = dict(zip(graph.inputs, inputs, strict=True))
    for node in graph.nodes:
        operands, shapes = [parts[v] for v in node.operands], [*map(sizes_of, node.results)]
        results = _apply(channel, node.primitive, node.params, operands, shapes)
        parts.update(zip(node.results, results, strict=True))
    return [parts[v] for v in graph.outputs]


def run_at_once(primitive: Primitive, operands: Sequence[Tensor], params: Params) -> list[Tensor]:
    types = primitive.result_types(operands, params)
    parts = [Part.of(x._data) for x in operands]
    results = _apply(Channel(), primitive, params, parts, [(*map(int, t.shape),) for t in types])
    return [
        make_tensor(type, None, _held(value._data, shape, layout))
        for type, (value, shape, layout) in zip(types, results, strict=True)
    ]


def moves_data(graph: Graph) -> bool:
    return (world.has_meshes or world.size > 1) and any(
        node.primitive in (placed, permute, across_ranks)
        or any(moves_data(body) for value in node.params.values() for body in graphs_in(value))
        for node in graph.nodes
    )


class _Plan:
    """This rank's share of a graph, for inputs of certain shapes and layouts."""

    def __init__(self, graph: Graph, inputs: Sequence[Any], fuse: bool) -> None:
        parts = [Part.of(data) for data in inputs]
        symbols = {
            repr(size): (size.scope, n)
            for variable, part in zip(graph.inputs, parts, strict=True)
            for size, n in zip(variable.type.shape, part.shape, strict=True)
            if isinstance(size, Size)
        }
        for scope in {scope for scope, _ in symbols.values()}:
            graph = with_sizes(graph, scope, [symbols[name][1] for name in scope.names])

        def share(*values: Tensor) -> list[Tensor]:
            staged = [x._replace(value=value) for x, value in zip(parts, values, strict=True)]
            results = _evaluate(Channel(), graph, staged)
            self.results = [(part.shape, part.layout) for part in results]
            return [part.value for part in results]

        types: list[TensorType] = [part.value.type for part in parts]
        own, captured = stage(share, types, "compile")
        self.captured = [x._data for x in captured]
        self.run = program_for(rmo.write(own), fuse).run


class PartitionedRunner:
    """Runs a graph as one plan on each rank, with its collectives inside."""

    def __init__(self, graph: Graph, fuse: bool) -> None:
        self.graph, self.fuse = graph, fuse
        self.plans: dict[Hashable, _Plan] = {}

    def __call__(self, inputs: list[Any], sizes: tuple[int, ...]) -> list[Any]:
        key = tuple([data.signature for data in inputs])
        if (plan := self.plans.get(key)) is None:
            if len(self.plans) >= _MAX_PLANS:
                self.plans.clear()
            plan = self.plans[key] = _Plan(self.graph, inputs, self.fuse)
        # The caller's list is reused, since a plan writes only over what nothing else refers to.
        sharded = [(i, x.shape, x.layout) for i, x in enumerate(inputs) if type(x) is Shards]
        for position, _, _ in sharded:
            inputs[position] = inputs[position].part
        inputs += plan.captured
        try:
            outputs = plan.run(inputs, ())
        except BaseException:
            for position, shape, layout in sharded:
                inputs[position] = Shards(inputs[position], shape, layout)
            raise
        return [_held(data, *result) for data, result in zip(outputs, plan.results, strict=True)]


RUNNERS.update(dict.fromkeys([placed, permute, across_ranks], run_at_once))
