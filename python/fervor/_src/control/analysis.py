"""Which values of a body depend on which, and the removal of those that nothing needs."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeVar

from fervor._src import primitives as p
from fervor._src.staging import PRUNERS, Graph, Node, Variable, needed_nodes

T = TypeVar("T")


def chosen(items: Sequence[T], flags: Sequence[bool]) -> list[T]:
    return [item for item, flag in zip(items, flags, strict=True) if flag]


def dependents(graph: Graph, marked: Sequence[bool], *, floats: bool = False) -> set[Variable]:
    """What is computed from the marked inputs; with `floats`, by way of floats alone."""
    found = set(chosen(graph.inputs, marked))
    for node in graph.nodes:
        if not found.isdisjoint(node.operands):
            found.update(v for v in node.results if not floats or v.type.dtype.is_float())
    return found


def spread(
    step: Graph, marked: Sequence[bool], carried: range, *, skip: int = 0, floats: bool = False
) -> tuple[list[bool], list[bool]]:
    """Marks the inputs and the outputs of a loop's step that a mark reaches in any iteration.

    `carried` are positions of inputs, whose successors start at the output `skip`.
    """
    inputs = list(marked)
    while True:
        found = dependents(step, inputs, floats=floats)
        outputs = [v in found for v in step.outputs]
        pairs = list(enumerate(carried, skip))
        late = [position for output, position in pairs if outputs[output] and not inputs[position]]
        if not late:
            for output, position in pairs:
                outputs[output] = inputs[position]
            return inputs, outputs
        for position in late:
            inputs[position] = True


def _needs(graph: Graph, outputs: Sequence[bool]) -> tuple[list[Node], list[bool]]:
    needed = set(chosen(graph.outputs, outputs))
    nodes = needed_nodes(graph.nodes, needed)
    return nodes, [v in needed for v in graph.inputs]


def _prune_loop(node: Node, is_used: list[bool]) -> Node:
    step, shared = node.params["step"], node.params["shared"]
    flag = [True] * (node.primitive is p.repeat)
    carried = node.params.get("carried", len(node.results))
    while True:
        nodes, inputs = _needs(step, flag + is_used)
        late = [i for i in range(carried) if inputs[shared + i] and not is_used[i]]
        if not late:
            break
        for position in late:
            is_used[position] = True
    inputs[shared : shared + carried] = is_used[:carried]
    params = {
        **node.params,
        "step": Graph(chosen(step.inputs, inputs), nodes, chosen(step.outputs, flag + is_used)),
        "shared": sum(inputs[:shared]),
    }
    if not flag:
        params["carried"] = sum(is_used[:carried])
    operands = chosen(node.operands, flag + inputs)
    return node._replace(operands=operands, params=params, results=chosen(node.results, is_used))


def _prune_branch(node: Node, is_used: list[bool]) -> Node:
    bodies: tuple[Graph, ...] = node.params["bodies"]
    parts = [_needs(body, is_used) for body in bodies]
    inputs = [any(flags) for flags in zip(*(needed for _, needed in parts), strict=True)]
    pruned = tuple(
        Graph(chosen(body.inputs, inputs), nodes, chosen(body.outputs, is_used))
        for body, (nodes, _) in zip(bodies, parts, strict=True)
    )
    return node._replace(
        operands=chosen(node.operands, [True, *inputs]),
        params={"bodies": pruned},
        results=chosen(node.results, is_used),
    )


PRUNERS.update({p.scan: _prune_loop, p.repeat: _prune_loop, p.branch: _prune_branch})
