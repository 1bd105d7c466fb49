"""The layout of each result, from those of the operands."""

from __future__ import annotations

import functools
from collections.abc import Hashable, Sequence
from math import prod
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from fervor._src import primitives as p
from fervor._src.backend.canonical import Sizes
from fervor._src.core import Params, Primitive, known_value
from fervor._src.sharding.labels import LABELS, Labels, Shapes
from fervor._src.sharding.mesh import DeviceMesh, Layout, Names
from fervor._src.sharding.primitives import placed
from fervor._src.sharding.shards import Shards
from fervor._src.sharding.world import world
from fervor._src.sizes import example
from fervor._src.staging import Graph, Node, StagingTrace, Variable
from fervor._src.transforms.batching import BatchTrace

if TYPE_CHECKING:
    from fervor._src.tensor import Tensor

Layouts: TypeAlias = Sequence[Layout | None]


class Split(NamedTuple):
    """How one operation is shared out."""

    operands: Layouts
    results: Layouts
    reduced: Names = ()
    """The mesh axes along which the parts of the result must still be combined."""


def sizes_of(x: Tensor | Variable) -> Sizes:
    return tuple(map(example, x.type.shape))


def _placed(old: Layout | None, params: Params) -> Layout | None:
    mesh, dims = params["mesh"], params["dims"]
    if mesh is None:
        return None
    taken = {name for names in dims for name in names or ()}
    kept = old.dims if old is not None and old.mesh == mesh else [()] * len(dims)
    free = [names if taken.isdisjoint(names) else () for names in kept]
    return Layout(mesh, tuple(a if b is None else b for a, b in zip(free, dims, strict=True)))


@functools.lru_cache(maxsize=4096)
def _reshaped(layout: Layout, old: Sizes, new: Sizes) -> Split:
    """A mesh axis survives if it cuts the elements at the same stride in the new shape."""
    mesh = layout.mesh
    before: list[Names] = [()] * len(old)
    after: list[Names] = [()] * len(new)
    for axis, names in enumerate(layout.held(old) if prod(old) else ()):
        for name in names:
            major = prod(old[:axis]) * mesh.count(before[axis])
            fits = [
                i
                for i, size in enumerate(new)
                if prod(new[:i]) * mesh.count(after[i]) == major
                and size % mesh.count((*after[i], name)) == 0
            ]
            if not fits:
                break
            before[axis] += (name,)
            after[fits[0]] += (name,)
    return Split([Layout(mesh, tuple(before))], [Layout(mesh, tuple(after))])


def split(primitive: Primitive, params: Params, shapes: Shapes, layouts: Layouts) -> Split:
    """`shapes` has those of the operands, and then those of the results."""
    count = len(layouts)
    if primitive is placed:
        goal = _placed(layouts[0], params)
        return Split([goal], [goal])
    first = next(filter(None, layouts), None)
    if first is None or primitive is p.transfer:
        return Split([None] * count, [None] * (len(shapes) - count))
    if primitive is p.reshape:
        return _reshaped(first, *shapes)
    rule = LABELS.get(primitive)
    given = rule(shapes, **params) if rule else [[None] * len(shape) for shape in shapes]
    return _by_labels(first.mesh, tuple(map(tuple, given)), tuple(shapes), tuple(layouts))


@functools.lru_cache(maxsize=4096)
def _by_labels(
    mesh: DeviceMesh, given: tuple[Labels, ...], shapes: Shapes, layouts: Layouts
) -> Split:
    """The first operand that splits a label, along mesh axes that are still free, decides."""
    count = len(layouts)
    # An axis of size 1 is broadcast.
    labels = [
        [None if size == 1 else label for label, size in zip(own, shape, strict=True)]
        for own, shape in zip(given, shapes, strict=True)
    ]
    sizes: dict[Hashable, list[int]] = {}
    for own, shape in zip(labels, shapes, strict=True):
        for label, size in zip(own, shape, strict=True):
            sizes.setdefault(label, []).append(size)
    chosen: dict[Hashable, Names] = {None: ()}
    for own, layout in zip(labels, layouts, strict=False):
        if layout is None or layout.mesh != mesh:
            continue
        for label, names in zip(own, layout.dims, strict=True):
            if not names or label in chosen:
                continue
            is_free = all(set(names).isdisjoint(other) for other in chosen.values())
            if is_free and all(size and size % mesh.count(names) == 0 for size in sizes[label]):
                chosen[label] = names
    made = [Layout(mesh, tuple(chosen.get(label, ()) for label in own)) for own in labels]
    kept = {label for own in labels[count:] for label in own}
    reduced = tuple(name for label, names in chosen.items() if label not in kept for name in names)
    return Split(made[:count], made[count:], reduced)


def _without_first(layout: Layout | None) -> Layout | None:
    return layout and Layout(layout.mesh, layout.dims[1:])


def _with_first(layout: Layout | None) -> Layout | None:
    return layout and Layout(layout.mesh, ((), *layout.dims))


def split_scan(params: Params, layouts: Layouts) -> tuple[Split, Layouts, Layouts]:
    """Also gives the layouts of the step's inputs and outputs."""
    start, carried = params["shared"], params["carried"]
    end = start + carried
    inputs = [*layouts[:end], *map(_without_first, layouts[end:])]
    # What starts whole, as zeros do, takes the layout that a step gives it.
    for position, layout in enumerate(through(params["step"], inputs)[:carried], start):
        if (own := inputs[position]) is None or not any(own.dims):
            inputs[position] = layout
    outputs = [*inputs[start:end], *through(params["step"], inputs)[carried:]]
    operands = [*inputs[:end], *map(_with_first, inputs[end:])]
    results = [*outputs[:carried], *map(_with_first, outputs[carried:])]
    return Split(operands, results), inputs, outputs


def _advance(node: Node, known: dict[Variable, Any]) -> None:
    layouts = [known.get(v) for v in node.operands]
    if "body" in node.params:
        results = through(node.params["body"], layouts)
    elif node.primitive is p.scan:
        results = split_scan(node.params, layouts)[0].results
    else:
        shapes = [sizes_of(v) for v in (*node.operands, *node.results)]
        results = split(node.primitive, node.params, shapes, layouts).results
    known.update(zip(node.results, results, strict=True))


def through(graph: Graph, layouts: Layouts) -> Layouts:
    known = dict(zip(graph.inputs, layouts, strict=True))
    for node in graph.nodes:
        _advance(node, known)
    return [known[v] for v in graph.outputs]


def layout_of(x: Tensor) -> Layout | None:
    """For a traced tensor this is worked out on demand, so that tracing pays nothing for it."""
    if not world.has_meshes:
        return None
    x = known_value(x)
    trace = x._trace
    if isinstance(trace, BatchTrace):
        return _without_first(layout_of(x._data))
    if not isinstance(trace, StagingTrace):
        return x._data.layout if type(x._data) is Shards else None
    known: dict[Variable, Layout | None] = trace.layouts
    for variable, captured in trace.captures.values():
        if variable not in known:
            known[variable] = layout_of(captured)
    for node in trace.nodes[trace.laid_out :]:
        _advance(node, known)
    trace.laid_out = len(trace.nodes)
    return known.get(x._data)
