"""A compiled function under `grad` or `vmap`: its graph is transformed, and runs as one plan."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import TYPE_CHECKING

from fervor._src import primitives as p
from fervor._src.core import alias, bind_all
from fervor._src.sizes import Dim, Size
from fervor._src.staging import Graph, StagingTrace, evaluate, graphs_in, stage
from fervor._src.state import state
from fervor._src.transforms.batching import BATCH_RULES, Batched, map_batch
from fervor._src.transforms.forward import (
    NESTED_JVP_RULES,
    Tangents,
    or_zeros,
    present,
    push_forward,
    restored,
)
from fervor._src.transforms.reverse import linearize

if TYPE_CHECKING:
    from fervor._src.tensor import Tensor

_MAX_DERIVED = 64


def structure_of(graph: Graph) -> Hashable:
    """Equal for two graphs that compute the same, and have the same derivatives."""
    numbers = {variable: number for number, variable in enumerate(graph.inputs)}
    nodes = []
    for node in graph.nodes:
        settings = [tuple(map(structure_of, graphs_in(v))) or repr(v) for v in node.params.values()]
        nodes.append((node.primitive, *settings, *[numbers[v] for v in node.operands]))
        numbers.update({v: len(numbers) + i for i, v in enumerate(node.results)})
    types = tuple((v.type, v.type.device) for v in graph.inputs)
    return types, tuple(nodes), *[numbers[v] for v in graph.outputs]


def _call_derived(
    body: Graph, key: Hashable, function: Callable[..., Sequence[Tensor]], operands: list[Tensor]
) -> list[Tensor]:
    if state.staging is not None:
        return list(function(*operands))
    key = key, *[x.device for x in operands]
    found = body.derived.get(key)
    if found is None:
        found = stage(function, [x._type for x in operands], "compile")
        found[0].derived["fuse"] = body.derived.get("fuse", True)
        if len(body.derived) < _MAX_DERIVED:
            body.derived[key] = found
    graph, captured = found
    return bind_all(p.call, operands + captured, {"body": graph})


def pull_back(
    body: Graph, primals: Sequence[Tensor], wanted: Sequence[bool], cotangents: Tangents
) -> Tangents:
    """This plan computes again what it needs of the forward one, so only inputs are kept."""
    count, (given, seeds) = len(primals), present(cotangents)

    def backward(*inputs: Tensor) -> list[Tensor]:
        _, pullback = linearize(lambda *xs: evaluate(body, xs), inputs[:count], "grad", wanted)
        gradients = pullback(restored(given, inputs[count:]))
        return [or_zeros(gradients[i], inputs[i]) for i in range(count) if wanted[i]]

    key = "vjp", wanted, given
    return restored(wanted, _call_derived(body, key, backward, [*primals, *seeds]))


def _jvp(
    tape: StagingTrace | None, operands: Sequence[Tensor], tangents: Tangents, *, body: Graph
) -> tuple[list[Tensor], Tangents]:
    primals, count = [alias(x) for x in operands], len(operands)
    wanted, directions = present(tangents)

    def run(*inputs: Tensor) -> list[Tensor]:
        return evaluate(body, inputs)

    def forward(*inputs: Tensor) -> list[Tensor]:
        values, slopes = push_forward(run, inputs[:count], restored(wanted, inputs[count:]), "jvp")
        return values + [or_zeros(t, y) for t, y in zip(slopes, values, strict=True)]

    if tape is None:
        both = _call_derived(body, ("jvp", wanted), forward, primals + directions)
        return both[: len(body.outputs)], both[len(body.outputs) :]

    def transpose(cotangents: Tangents) -> Tangents:
        return present(pull_back(body, primals, wanted, cotangents))[1]

    results = bind_all(p.call, primals, {"body": body})
    params = {"results": [y._type for y in results], "transpose": transpose}
    return results, tape.process(p.pullback, directions, params)


def _batch(size: Dim, batched: Batched, *operands: Tensor, body: Graph) -> list[Tensor]:
    def mapped(*inputs: Tensor) -> list[Tensor]:
        return map_batch(lambda *examples: evaluate(body, examples), size, batched, inputs)

    key = ("vmap", None if isinstance(size, Size) else size, batched)
    return _call_derived(body, key, mapped, list(operands))


NESTED_JVP_RULES[p.call] = _jvp
BATCH_RULES[p.call] = _batch
