"""Graphs of primitives: recording one, and running one again."""

from __future__ import annotations

import contextlib
import functools
import os
import sys
import textwrap
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from types import FrameType
from typing import TYPE_CHECKING, Any, NamedTuple

from fervor._src import primitives as p
from fervor._src import tree
from fervor._src.agreement import agreed_shapes
from fervor._src.core import Params, Primitive, Trace, alias, bind_all, make_tensor
from fervor._src.devices import Device, common_device
from fervor._src.shapes import TensorType, check_size, same_shape
from fervor._src.sizes import Scope, Size
from fervor._src.state import state

if TYPE_CHECKING:
    from fervor._src.sharding.mesh import Layout
    from fervor._src.tensor import Tensor

_PACKAGE = os.path.dirname(os.path.dirname(__file__)) + os.sep


class Variable:
    __slots__ = ("type",)

    def __init__(self, type: TensorType) -> None:
        self.type = type


class Node(NamedTuple):
    primitive: Primitive
    operands: list[Variable]
    params: Params
    results: list[Variable]
    location: tuple[str, int] | None


@dataclass(eq=False, repr=False)
class Graph:
    """A function of tensors. What it captured follows its arguments among the inputs."""

    inputs: list[Variable]
    nodes: list[Node]
    outputs: list[Variable]
    derived: dict[Any, Any] = field(default_factory=dict)
    """What has been made from it: its plan, its derivatives and its batched forms."""

    def device(self) -> Device:
        """Where its plan runs."""
        variables = [*self.inputs, *(result for node in self.nodes for result in node.results)]
        return common_device([v.type.device for v in variables], "a compiled function")

    def __str__(self) -> str:
        names: dict[Variable, str] = {}

        def declare(variables: list[Variable]) -> str:
            return ", ".join(
                f"{names.setdefault(v, f'%{len(names)}')}: {v.type}" for v in variables
            )

        lines = [f"graph({declare(self.inputs)}):"]
        for node in self.nodes:
            arguments = [names[v] for v in node.operands]
            arguments += [f"{k}={v}" for k, v in node.params.items() if not graphs_in(v)]
            lines.append(f"  {declare(node.results)} = {node.primitive}({', '.join(arguments)})")
            for body in graphs_in(node.params.get("step", node.params.get("bodies"))):
                lines.append(textwrap.indent(str(body), "    "))
        return "\n".join([*lines, f"  return {', '.join(names[v] for v in self.outputs)}"])


def graphs_in(setting: Any) -> list[Graph]:
    """The graphs that a primitive's setting is or lists."""
    items = setting if isinstance(setting, tuple) else (setting,)
    return [item for item in items if isinstance(item, Graph)]


PRUNERS: dict[Primitive, Callable[[Node, list[bool]], Node]] = {}
"""For primitives that hold a graph: each gives a node that computes only what is used."""


def needed_nodes(nodes: Sequence[Node], needed: set[Variable]) -> list[Node]:
    """The nodes that compute the needed variables. Their operands are added to the set."""
    kept = []
    for node in reversed(nodes):
        if not needed.isdisjoint(node.results):
            if node.primitive in PRUNERS:
                node = PRUNERS[node.primitive](node, [v in needed for v in node.results])
            needed.update(node.operands)
            kept.append(node)
    return kept[::-1]


def with_sizes(graph: Graph, scope: Scope, sizes: Sequence[int]) -> Graph:
    """A copy of a graph, with numbers in the place of its symbols."""

    def value(leaf: Any) -> Any:
        if isinstance(leaf, Size):
            return scope.evaluate(leaf.terms, sizes)
        if isinstance(leaf, TensorType):
            return replace(leaf, shape=tuple(map(value, leaf.shape)))
        return with_sizes(leaf, scope, sizes) if isinstance(leaf, Graph) else leaf

    copy = functools.cache(lambda variable: Variable(value(variable.type)))
    nodes = [
        node._replace(
            operands=[*map(copy, node.operands)],
            params={name: tree.tree_map(value, each) for name, each in node.params.items()},
            results=[*map(copy, node.results)],
        )
        for node in graph.nodes
    ]
    return Graph([*map(copy, graph.inputs)], nodes, [*map(copy, graph.outputs)])


def _user_location() -> tuple[str, int] | None:
    frame: FrameType | None = sys._getframe()
    while frame is not None and frame.f_code.co_filename.startswith(_PACKAGE):
        frame = frame.f_back
    return None if frame is None else (frame.f_code.co_filename, frame.f_lineno)


class StagingTrace(Trace):
    """Records the operations on its tensors. Any other tensor that they meet is captured."""

    def __init__(self, name: str, *, symbolic: bool = False, locations: bool = False) -> None:
        super().__init__(name)
        self.symbolic, self.locations = symbolic, locations
        self.arguments: list[Variable] = []
        self.nodes: list[Node] = []
        self.captures: dict[int, tuple[Variable, Tensor]] = {}
        self.host_arrays: dict[int, tuple[Any, Tensor]] = {}
        """Copies of the NumPy arrays that it has met, by the identity of the originals."""
        self.layouts: dict[Variable, Layout | None] = {}
        """The shardings of the arguments, and of the results of the first `laid_out` nodes."""
        self.laid_out = 0

    def argument(self, type: TensorType) -> Tensor:
        self.arguments.append(Variable(type))
        return make_tensor(type, self, self.arguments[-1])

    def variable(self, x: Tensor) -> Variable:
        if x._trace is self:
            own: Variable = x._data
            return own
        if x._trace is not None and not x._trace.is_active:
            raise x._trace.ended_error()
        if id(x._data) not in self.captures:
            self.captures[id(x._data)] = Variable(x._type), alias(x)
        return self.captures[id(x._data)][0]

    def process(
        self, primitive: Primitive, operands: Sequence[Tensor], params: Params
    ) -> list[Tensor]:
        types = primitive.result_types(operands, params)
        for type in types:
            check_size(type)
        if self.symbolic:
            shapes = agreed_shapes(primitive, [x.shape for x in operands], types, params)
            operands = [
                x
                if same_shape(x.shape, shape)
                else self.process(p.reshape, [x], {"shape": shape})[0]
                for x, shape in zip(operands, shapes, strict=True)
            ]
        results = [Variable(type) for type in types]
        location = _user_location() if self.locations else None
        self.nodes.append(
            Node(primitive, [self.variable(x) for x in operands], params, results, location)
        )
        return [make_tensor(result.type, self, result) for result in results]

    def finish(self, results: Sequence[Tensor]) -> tuple[Graph, list[Tensor]]:
        """The part of the record that the results need, and the tensors that it captured."""
        outputs = [self.variable(x) for x in results]
        needed = set(outputs)
        nodes = needed_nodes(self.nodes, needed)
        captures = [capture for capture in self.captures.values() if capture[0] in needed]
        inputs = self.arguments + [variable for variable, _ in captures]
        return Graph(inputs, nodes, outputs), [x for _, x in captures]


@contextlib.contextmanager
def staging_into(trace: StagingTrace | None) -> Iterator[None]:
    """Sends operations on untraced tensors to `trace`. With None, they are computed at once."""
    outer, state.staging = state.staging, trace
    try:
        yield
    finally:
        state.staging = outer


def stage(
    function: Callable[..., Sequence[Tensor]],
    types: Sequence[TensorType],
    name: str,
    *,
    symbolic: bool = False,
    locations: bool = False,
) -> tuple[Graph, list[Tensor]]:
    """Records `function` on arguments of these types. Gives the graph and its captures."""
    if (outer := state.staging) is not None:
        symbolic, locations = symbolic or outer.symbolic, locations or outer.locations
    with StagingTrace(name, symbolic=symbolic, locations=locations) as trace, staging_into(trace):
        return trace.finish(function(*[trace.argument(type) for type in types]))


def evaluate(graph: Graph, inputs: Sequence[Tensor]) -> list[Tensor]:
    """Binds each operation again, so that whatever traces the inputs sees it."""
    values = dict(zip(graph.inputs, inputs, strict=True))
    for node in graph.nodes:
        results = bind_all(node.primitive, [values[v] for v in node.operands], node.params)
        values.update(zip(node.results, results, strict=True))
    return [alias(values[v]) for v in graph.outputs]
