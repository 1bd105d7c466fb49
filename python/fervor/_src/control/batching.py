"""Branches and loops under `vmap`.

Where examples disagree, a body runs for all of them if any needs it. One that does not need it
borrows the values of one that does, so that it meets no bad index, NaN or endless loop.
"""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import TYPE_CHECKING

from fervor._src import basic
from fervor._src import primitives as p
from fervor._src.basic import apply
from fervor._src.control import flat
from fervor._src.control.analysis import spread
from fervor._src.sizes import Dim
from fervor._src.staging import Graph, evaluate
from fervor._src.transforms.batching import BATCH_RULES, Batched, as_batch, as_batches, run_batched

if TYPE_CHECKING:
    from fervor._src.tensor import Tensor


def _run(
    body: Graph, size: Dim, batched: Batched, inputs: Sequence[Tensor], flags: Batched
) -> list[Tensor]:
    """The body's outputs, of which at least the flagged ones are batches."""
    pairs = run_batched(lambda *examples: evaluate(body, examples), size, batched, inputs)
    return [
        as_batch(x, is_batch, size) if flag else x
        for (x, is_batch), flag in zip(pairs, flags, strict=True)
    ]


def _now_batched(size: Dim, values: Sequence[Tensor], were: Batched, are: Batched) -> list[Tensor]:
    triples = zip(values, were, are, strict=True)
    return [as_batch(x, was, size) if becomes else x for x, was, becomes in triples]


def _any(mask: Tensor) -> Tensor:
    return basic.reduce("add", mask, [0])


def _borrowed(active: Tensor, batched: Batched, values: Sequence[Tensor]) -> list[Tensor]:
    own = basic.iota(active.shape[0])
    lender = basic.reduce("max", own * active, [0])
    sources = apply("select", active, own, lender)
    pairs = zip(values, batched, strict=True)
    return [basic.gather(x, sources, 0) if flag else x for x, flag in pairs]


def _merged(active: Tensor, new: Sequence[Tensor], old: Sequence[Tensor]) -> list[Tensor]:
    return [
        apply("select", basic.reshape(active, (*active.shape, *[1] * (x.ndim - 1))), x, y)
        for x, y in zip(new, old, strict=True)
    ]


def _branch(
    size: Dim, batched: Batched, choice: Tensor, *inputs: Tensor, bodies: tuple[Graph, ...]
) -> list[Tensor]:
    flags = [True] * len(bodies[0].outputs)

    def run(body: Graph, values: Sequence[Tensor]) -> list[Tensor]:
        return _run(body, size, batched[1:], values, flags)

    if not batched[0]:
        return flat.branch(choice, [functools.partial(run, body, inputs) for body in bodies])

    def added(body: Graph, active: Tensor, results: list[Tensor]) -> list[Tensor]:
        def taken() -> list[Tensor]:
            return _merged(active, run(body, _borrowed(active, batched[1:], inputs)), results)

        return flat.branch(_any(active), [lambda: results, taken])

    results = as_batches(
        size, [False] * len(flags), [basic.filled(v.type) for v in bodies[0].outputs]
    )
    for number, body in enumerate(bodies if size != 0 else ()):
        results = added(body, choice == number, results)
    return results


def _repeat(
    size: Dim, batched: Batched, flag: Tensor, *inputs: Tensor, step: Graph, shared: int
) -> list[Tensor]:
    marks, flags = spread(step, batched[1:], range(shared, len(inputs)), skip=1)
    were, carried = batched[1 + shared :], inputs[shared:]
    if not batched[0] and not flags[0]:
        results = flat.repeat(
            lambda *values: _run(step, size, marks, [*inputs[:shared], *values], flags),
            flag,
            _now_batched(size, carried, were, flags[1:]),
        )
        return as_batches(size, flags[1:], results)

    marks[shared:], flags = [True] * len(carried), [True] * len(flags)

    def masked(active: Tensor, *values: Tensor) -> list[Tensor]:
        borrowed = _borrowed(active, marks, [*inputs[:shared], *values])
        going, *after = _run(step, size, marks, borrowed, flags)
        return [_any(active & going), active & going, *_merged(active, after, values)]

    first = as_batches(size, [batched[0], *were], [flag, *carried])
    return flat.repeat(masked, _any(first[0]), first)[1:] if size != 0 else first[1:]


def _scan(
    size: Dim,
    batched: Batched,
    *operands: Tensor,
    step: Graph,
    shared: int,
    carried: int,
    length: Dim,
    reverse: bool,
) -> list[Tensor]:
    end = shared + carried
    marks, flags = spread(step, batched, range(shared, end))
    pairs = zip(operands[end:], batched[end:], strict=True)
    results = flat.scan(
        lambda *values: _run(step, size, marks, [*operands[:shared], *values], flags),
        _now_batched(size, operands[shared:end], batched[shared:end], flags[:carried]),
        [basic.move_axis(x, 0, 1) if flag else x for x, flag in pairs],
        length,
        reverse,
    )
    for position in range(carried, len(results)):
        if flags[position]:
            results[position] = basic.move_axis(results[position], 1, 0)
    return as_batches(size, flags, results)


BATCH_RULES.update({p.branch: _branch, p.repeat: _repeat, p.scan: _scan})
