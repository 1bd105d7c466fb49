"""`backward`: each recorded operation is linearised by its jvp rule, and that is transposed."""

from __future__ import annotations

import heapq
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from fervor._src import basic, tensor, tree
from fervor._src.autograd.cells import Cell, require_outermost_graph
from fervor._src.autograd.effects import is_outermost
from fervor._src.autograd.record import RECORDING, Step, recording, unrecorded
from fervor._src.convert import as_type
from fervor._src.core import Primitive, alias, bind_all
from fervor._src.errors import TracedValueError
from fervor._src.sharding.placing import placed_like
from fervor._src.staging import StagingTrace
from fervor._src.state import state
from fervor._src.transforms.forward import JVP_RULES, NESTED_JVP_RULES, Tangents
from fervor._src.transforms.reverse import linearize, transpose

if TYPE_CHECKING:
    from fervor._src.tensor import Tensor


def _pull(step: Step, cotangents: Tangents, create_graph: bool) -> Tangents:
    """The cotangents of a step's operands."""
    rule, params = step.rule, step.params
    wanted = tuple([x._trace is RECORDING for x in step.operands])
    operands = step.operands
    if not create_graph:
        operands = [x._data[0] if x._trace is RECORDING else x for x in operands]
    if not isinstance(rule, Primitive):
        assert rule is not None
        return rule(operands, wanted, cotangents)
    if rule in NESTED_JVP_RULES or rule not in JVP_RULES or len(step.results) != 1:
        _, pullback = linearize(
            lambda *xs: bind_all(rule, xs, params), operands, "backward", wanted
        )
        return pullback(cotangents)
    # This rule takes the result, so the operation need not run again.
    result = step.result(0) if create_graph else step.results[0]
    with StagingTrace("backward") as trace:
        seeds = [trace.argument(x._type) for x in operands]
        tangents = [t if is_wanted else None for t, is_wanted in zip(seeds, wanted, strict=True)]
        tangent = JVP_RULES[rule](tangents, result, *operands, **params)
        if tangent is None:
            return [None] * len(operands)
        tape, known = trace.finish([basic.broadcast(tangent, result._type.shape)])
    return transpose(tape, known, cotangents)


class _Walk:
    """Visits the steps from the latest to the earliest, so each has all its cotangents."""

    def __init__(self) -> None:
        self.queue: list[tuple[int, Step]] = []
        self.pending: dict[Step, list[Tensor | None]] = {}
        self.leaves: dict[int, tuple[Cell, Tensor]] = {}

    def add(self, x: Tensor, term: Tensor) -> None:
        _, source, index = x._data
        if type(source) is Cell:
            if (found := self.leaves.get(id(source.slots))) is not None:
                term = found[1] + term
            self.leaves[id(source.slots)] = source, term
            return
        if type(source) is not Step or (state.effects and source.effects is not state.effects):
            raise TracedValueError(
                "backward() inside a compiled function reached a tensor that was computed outside "
                "it: compute that tensor inside, or `detach()` it"
            )
        if source.rule is None:
            raise RuntimeError(
                "backward() reached operations that an earlier backward() has freed: give that "
                "one `retain_graph=True`, or `detach()` what is carried between steps"
            )
        if source not in self.pending:
            self.pending[source] = [None] * len(source.results)
            heapq.heappush(self.queue, (-source.order, source))
        sums = self.pending[source]
        sums[index] = term if sums[index] is None else sums[index] + term

    def run(self, retain_graph: bool, create_graph: bool) -> None:
        while self.queue:
            _, step = heapq.heappop(self.queue)
            terms = _pull(step, self.pending.pop(step), create_graph)
            for x, term in zip(step.operands, terms, strict=True):
                if term is not None and x._trace is RECORDING:
                    self.add(x, term)
            if not retain_graph:
                step.free()
        for cell, total in self.leaves.values():
            earlier, total = cell.read("grad"), placed_like(total, cell.read("value"))
            cell.write("grad", alias(total) if earlier is None else earlier + total)


def _seeds(outputs: Sequence[Tensor], cotangents: Sequence[Any]) -> list[Tensor]:
    seeds = []
    for y, cotangent in zip(outputs, cotangents, strict=True):
        if cotangent is None:
            if y.numel() != 1:
                raise ValueError(
                    f"backward() of a tensor of shape {y.shape} needs a gradient of that shape: "
                    "only a single number has an obvious one"
                )
            seeds.append(basic.filled(y.type, 1))
            continue
        seeds.append(as_type(cotangent, y.dtype))
        if seeds[-1].shape != y.shape:
            raise ValueError(
                f"backward() got a gradient of shape {seeds[-1].shape} for a tensor of {y.shape}"
            )
    return seeds


def backward(
    outputs: Any, cotangents: Any = None, *, create_graph: bool = False, retain_graph: bool = False
) -> None:
    """Adds the gradient of `outputs`, a pytree, to the `grad` of each leaf that they depend on.

    The record is freed, unless `retain_graph` or `create_graph` is set. With `create_graph` the
    gradients can themselves be differentiated.
    """
    require_outermost_graph("backward()")
    if not is_outermost():
        raise TracedValueError("backward() cannot run inside `grad` or `vmap`: use `grad` there")
    leaves, structure = tree.tree_flatten(outputs)
    if not all(isinstance(leaf, tensor.Tensor) for leaf in leaves):
        raise TypeError("backward takes a tensor, or a pytree of tensors")
    given = [None] * len(leaves)
    if cotangents is not None:
        given = tree.subtrees(structure, cotangents, "backward: the structures differ")
    with recording(True):
        ys = [alias(y) for y in leaves]
    if not any(y._trace is RECORDING for y in ys):
        raise RuntimeError(
            "backward() of a tensor that depends on none with `requires_grad`, or that was "
            "computed under `no_grad`"
        )
    walk = _Walk()
    with recording(create_graph):
        for y, seed in zip(ys, _seeds(ys, given), strict=True):
            if y._trace is RECORDING:
                walk.add(y, seed if create_graph else unrecorded(seed))
        walk.run(retain_graph or create_graph, create_graph)
