"""The derivatives of branches and loops.

In reverse mode a `scan` keeps, of each step, what it carried and its matrix products. The backward
loop computes the rest again. A branch keeps nothing.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NoReturn

from fervor._src import basic
from fervor._src import primitives as p
from fervor._src.control import flat
from fervor._src.control.analysis import chosen, dependents, spread
from fervor._src.core import alias, bind_all
from fervor._src.errors import MissingRuleError
from fervor._src.sizes import Dim
from fervor._src.staging import Graph, StagingTrace, Variable, evaluate
from fervor._src.transforms.forward import (
    NESTED_JVP_RULES,
    JvpTrace,
    Tangents,
    or_zeros,
    present,
    push_forward,
    restored,
)
from fervor._src.transforms.reverse import linearize

if TYPE_CHECKING:
    from fervor._src.tensor import Tensor


def _as_likes(values: Tangents, likes: Sequence[Tensor], flags: Sequence[bool]) -> list[Tensor]:
    """The flagged values, with zeros for those that are None."""
    pairs = chosen(list(zip(values, likes, strict=True)), flags)
    return [basic.reshape(or_zeros(value, like), like.shape) for value, like in pairs]


def _push(
    body: Graph, primals: Sequence[Tensor], tangents: Tangents, flags: Sequence[bool]
) -> tuple[list[Tensor], list[Tensor]]:
    values, slopes = push_forward(lambda *xs: evaluate(body, xs), primals, tangents, "jvp")
    return values, _as_likes(slopes, values, flags)


def _record(
    tape: StagingTrace,
    tangents: Tangents,
    results: Sequence[Tensor],
    flags: Sequence[bool],
    transpose: Callable[[Tangents], Tangents],
) -> Tangents:
    """Puts a map on the tape. `transpose` has an entry for every result and every operand."""
    wanted, directions = present(tangents)

    def of_flagged(cotangents: Tangents) -> Tangents:
        return chosen(transpose(restored(flags, cotangents)), wanted)

    params = {"results": [y.type for y in chosen(results, flags)], "transpose": of_flagged}
    return restored(flags, tape.process(p.pullback, directions, params))


def _branch(
    tape: StagingTrace | None,
    operands: Sequence[Tensor],
    tangents: Tangents,
    *,
    bodies: tuple[Graph, ...],
) -> tuple[list[Tensor], Tangents]:
    choice, *primals = map(alias, operands)
    wanted, count = present(tangents[1:])[0], len(bodies[0].outputs)
    reached = [(body, dependents(body, wanted, floats=True)) for body in bodies]
    flags = [any(body.outputs[i] in found for body, found in reached) for i in range(count)]

    def forward(body: Graph) -> list[Tensor]:
        values, slopes = _push(body, primals, tangents[1:], flags)
        return values + slopes

    if tape is None:
        both = flat.branch(choice, [functools.partial(forward, body) for body in bodies])
        return both[:count], restored(flags, both[count:])

    def backward(cotangents: Tangents, body: Graph) -> list[Tensor]:
        _, pullback = linearize(lambda *xs: evaluate(body, xs), primals, "grad", wanted)
        return _as_likes(pullback(cotangents), primals, wanted)

    def transpose(cotangents: Tangents) -> Tangents:
        functions = [functools.partial(backward, cotangents, body) for body in bodies]
        return [None, *restored(wanted, flat.branch(choice, functions))]

    results = bind_all(p.branch, operands, {"bodies": bodies})
    return results, _record(tape, tangents, results, flags, transpose)


def _cannot_reverse(cotangents: Tangents) -> NoReturn:
    raise MissingRuleError(
        "reverse mode cannot differentiate while_loop, whose number of steps is not known: use "
        "scan, or forward mode (jvp or jacfwd)"
    )


def _repeat(
    tape: StagingTrace | None,
    operands: Sequence[Tensor],
    tangents: Tangents,
    *,
    step: Graph,
    shared: int,
) -> tuple[list[Tensor], Tangents]:
    flag, *primals = operands
    count, given = len(primals) - shared, tangents[1:]
    _, flags = spread(step, present(given)[0], range(shared, len(primals)), skip=1, floats=True)
    if tape is not None:
        results = bind_all(p.repeat, operands, {"step": step, "shared": shared})
        return results, _record(tape, tangents, results, flags[1:], _cannot_reverse)

    def forward(*carried: Tensor) -> list[Tensor]:
        directions = [*given[:shared], *restored(flags[1:], carried[count:])]
        values, slopes = _push(step, [*primals[:shared], *carried[:count]], directions, flags)
        return values + slopes

    first = primals[shared:] + _as_likes(given[shared:], primals[shared:], flags[1:])
    both = flat.repeat(forward, flag, first)
    return both[:count], restored(flags[1:], both[count:])


def _evaluate_with(
    step: Graph, inputs: Sequence[Tensor], kept: dict[Variable, Tensor]
) -> list[Tensor]:
    """Like `evaluate`, but a value that was kept replaces the one that is computed."""
    values = dict(zip(step.inputs, inputs, strict=True))
    for node in step.nodes:
        results = bind_all(node.primitive, [values[v] for v in node.operands], node.params)
        for variable, x in zip(node.results, results, strict=True):
            if variable in kept and isinstance(x._trace, JvpTrace):
                x = x._trace.pair(kept[variable], x._trace.split(x)[1])
            else:
                x = kept.get(variable, x)
            values[variable] = x
    return [alias(values[v]) for v in step.outputs]


class _Scan:
    """A scan whose operands have tangents."""

    def __init__(
        self,
        operands: Sequence[Tensor],
        tangents: Tangents,
        *,
        step: Graph,
        shared: int,
        carried: int,
        length: Dim,
        reverse: bool,
    ) -> None:
        self.step, self.count, self.length, self.reverse = step, carried, length, reverse
        self.parts = slice(shared), slice(shared, shared + carried), slice(shared + carried, None)
        self.operands, self.tangents = [alias(x) for x in operands], tangents
        self.wanted, self.flags = spread(
            step, present(tangents)[0], range(shared, shared + carried), floats=True
        )
        varying = dependents(step, [position >= shared for position in range(len(operands))])
        products = (node.results[0] for node in step.nodes if node.primitive is p.matmul)
        self.products = [variable for variable in products if variable in varying]

    def split(self, values: Sequence[Any]) -> list[list[Any]]:
        """Into what is shared, what is carried and what is sliced."""
        return [list(values[part]) for part in self.parts]

    def forward_mode(self) -> tuple[list[Tensor], Tangents]:
        shared, carried, xs = self.split(self.operands)
        shared_slopes, carried_slopes, x_slopes = self.split(self.tangents)
        _, moving, sliced = self.split(self.wanted)
        count, width = self.count, self.count + sum(moving)

        def step(*inputs: Tensor) -> list[Tensor]:
            own, slices = inputs[:width], inputs[width:]
            primals = [*shared, *own[:count], *slices[: len(xs)]]
            slopes = restored(moving + sliced, [*own[count:], *slices[len(xs) :]])
            values, slopes_out = _push(self.step, primals, shared_slopes + slopes, self.flags)
            edge = width - count
            return values[:count] + slopes_out[:edge] + values[count:] + slopes_out[edge:]

        first = carried + _as_likes(carried_slopes, carried, moving)
        both = flat.scan(step, first, xs + present(x_slopes)[1], self.length, self.reverse)
        end = width + len(self.flags) - count
        return both[:count] + both[width:end], restored(self.flags, both[count:width] + both[end:])

    def reverse_mode(self, tape: StagingTrace) -> tuple[list[Tensor], Tangents]:
        shared, carried, xs = self.split(self.operands)
        step, count = self.step, len(self.step.outputs)
        extended = Graph(
            step.inputs, step.nodes, step.outputs + step.inputs[self.parts[1]] + self.products
        )
        results = flat.scan(
            lambda *inputs: evaluate(extended, [*shared, *inputs]),
            carried,
            xs,
            self.length,
            self.reverse,
        )
        transpose = functools.partial(self.transpose, [alias(x) for x in results[count:]])
        return results[:count], _record(tape, self.tangents, results[:count], self.flags, transpose)

    def transpose(self, history: list[Tensor], cotangents: Tangents) -> Tangents:
        shared, carried, xs = self.split(self.operands)
        summed, moving, _ = self.split(self.wanted)
        given, seeds = present(cotangents[self.count :])
        totals = [basic.filled(x.type) for x in chosen(shared, summed)]
        first = totals + _as_likes(cotangents[: self.count], carried, moving)

        def step(*inputs: Tensor) -> list[Tensor]:
            rest = iter(inputs)
            sums, passed, before, products, slices, outputs = (
                [next(rest) for _ in range(size)]
                for size in (*map(sum, (summed, moving)), *map(len, lists))
            )
            kept = dict(zip(self.products, products, strict=True))
            primals = shared + before + slices
            _, pullback = linearize(
                lambda *values: _evaluate_with(self.step, values, kept),
                primals,
                "grad",
                self.wanted,
            )
            terms = pullback(restored([*moving, *given], passed + outputs))
            gradients = _as_likes(terms, primals, self.wanted)
            added = [total + term for total, term in zip(sums, gradients, strict=False)]
            return added + gradients[len(sums) :]

        lists = carried, self.products, xs, seeds
        results = flat.scan(step, first, history + xs + seeds, self.length, not self.reverse)
        return restored(self.wanted, results)


def _scan(
    tape: StagingTrace | None, operands: Sequence[Tensor], tangents: Tangents, **params: Any
) -> tuple[list[Tensor], Tangents]:
    scan = _Scan(operands, tangents, **params)
    return scan.forward_mode() if tape is None else scan.reverse_mode(tape)


NESTED_JVP_RULES.update({p.branch: _branch, p.repeat: _repeat, p.scan: _scan})
