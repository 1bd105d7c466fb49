"""Branches and loops over lists of tensors. What a function captures becomes an operand."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, TypeAlias

from fervor._src import basic
from fervor._src import primitives as p
from fervor._src.core import bind_all
from fervor._src.dtypes import DType
from fervor._src.shapes import TensorType
from fervor._src.sizes import Dim
from fervor._src.staging import Graph, Variable, stage

if TYPE_CHECKING:
    from fervor._src.tensor import Tensor

Function: TypeAlias = Callable[..., Sequence["Tensor"]]
Bind: TypeAlias = Callable[..., list["Tensor"]]
Staged: TypeAlias = tuple[Graph, list["Tensor"]]


def slice_type(x: Tensor) -> TensorType:
    return replace(x.type, shape=x.shape[1:])


def _captures_first(graph: Graph, captured: Sequence[Tensor]) -> Graph:
    count = len(graph.inputs) - len(captured)
    return Graph(graph.inputs[count:] + graph.inputs[:count], graph.nodes, graph.outputs)


def bind_scan(
    staged: Staged,
    carried: Sequence[Tensor],
    xs: Sequence[Tensor],
    length: Dim,
    reverse: bool,
    bind: Bind = bind_all,
) -> list[Tensor]:
    graph, captured = staged
    if not graph.outputs:
        return []
    params = {
        "step": _captures_first(graph, captured),
        "shared": len(captured),
        "carried": len(carried),
        "length": length,
        "reverse": reverse,
    }
    sequences = [basic.reshape(x, (length, *x.shape[1:])) for x in xs]
    return bind(p.scan, [*captured, *carried, *sequences], params)


def scan(
    step: Function, carried: Sequence[Tensor], xs: Sequence[Tensor], length: Dim, reverse: bool
) -> list[Tensor]:
    """`step(*carried, *slices)` gives the carried values, and then a slice of each other result."""
    staged = stage(step, [x.type for x in carried] + [slice_type(x) for x in xs], "scan")
    return bind_scan(staged, carried, xs, length, reverse)


def bind_repeat(
    staged: Staged, flag: Tensor, carried: Sequence[Tensor], bind: Bind = bind_all
) -> list[Tensor]:
    graph, captured = staged
    if not carried:
        return []
    params = {"step": _captures_first(graph, captured), "shared": len(captured)}
    return bind(p.repeat, [flag, *captured, *carried], params)


def repeat(step: Function, flag: Tensor, carried: Sequence[Tensor]) -> list[Tensor]:
    """While the flag is true, `step(*carried)` gives the next one and the carried values."""
    return bind_repeat(stage(step, [x.type for x in carried], "while_loop"), flag, carried)


def bind_branch(choice: Tensor, branches: Sequence[Staged], bind: Bind = bind_all) -> list[Tensor]:
    if not branches[0][0].outputs:
        return []
    operands = {id(x._data): x for _, captured in branches for x in captured}
    bodies = []
    for graph, captured in branches:
        own = {id(x._data): v for x, v in zip(captured, graph.inputs, strict=True)}
        inputs = [own.get(key) or Variable(x.type) for key, x in operands.items()]
        bodies.append(Graph(inputs, graph.nodes, graph.outputs))
    choice = basic.cast(choice, DType.int32)
    return bind(p.branch, [choice, *operands.values()], {"bodies": tuple(bodies)})


def branch(choice: Tensor, functions: Sequence[Function]) -> list[Tensor]:
    """Runs the function, which takes no arguments, that a bool or an integer in range names."""
    return bind_branch(choice, [stage(function, [], "cond") for function in functions])
