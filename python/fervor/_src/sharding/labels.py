"""Along which axes each primitive can work on parts of its operands, in the manner of einsum.

Axes with one label are split alike. One that is labelled None must be whole. A label that no result
has is reduced over. A primitive that is not listed takes whole operands.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeAlias

from fervor._src import composites
from fervor._src import primitives as p
from fervor._src.backend.canonical import Sizes
from fervor._src.core import Primitive
from fervor._src.kernels import attention, convolution, pooling, sorting
from fervor._src.sharding.primitives import permute

Labels: TypeAlias = Sequence[Hashable]
Shapes: TypeAlias = Sequence[Sizes]
Rule: TypeAlias = Callable[..., list[Labels]]
"""`rule(shapes, **params)` labels the operands and then the results, whose shapes it is given."""


def _aligned(shapes: Shapes, **_: Any) -> list[Labels]:
    return [range(-len(shape), 0) for shape in shapes]


def _except_axis(shapes: Shapes, *, axis: int, **_: Any) -> list[Labels]:
    return [[None if i == axis else i for i in range(len(shape))] for shape in shapes]


def _leading(shapes: Shapes, count: int) -> list[Labels]:
    return [[i if i < count else None for i in range(len(shape))] for shape in shapes]


def _uncut(shapes: Shapes, *, steps: Sizes, **_: Any) -> list[Labels]:
    sizes = zip(*shapes, strict=True)
    labels = [i if len(set(n)) == 1 and steps[i] == 1 else None for i, n in enumerate(sizes)]
    return [labels] * len(shapes)


def _reduce(shapes: Shapes, *, axes: Sizes, **_: Any) -> list[Labels]:
    labels = range(len(shapes[0]))
    return [labels, [i for i in labels if i not in axes]]


def _matmul(shapes: Shapes) -> list[Labels]:
    pairs = zip(shapes, ["mk", "kn", "mn"], strict=True)
    return [[*range(-len(shape), -2), *matrix] for shape, matrix in pairs]


def _indexed(shapes: Shapes, *, axis: int, batch: int, add: bool | None = None) -> list[Labels]:
    is_gather = add is None
    x = list(_except_axis(shapes[:1], axis=axis)[0])
    own = [("index", i) if is_gather else None for i in range(batch, len(shapes[1]))]
    labels: list[Labels] = [x, [*x[:batch], *own], [*x[:axis], *own, *x[axis + 1 :]]]
    return labels if is_gather else [*labels, x]


def _spelt(*words: str) -> Rule:
    return lambda shapes, **_: [[None if c == "." else c for c in word] for word in words]


def _attention(shapes: Shapes, **_: Any) -> list[Labels]:
    return _leading(shapes, len(shapes[0]) - 2)


_ELEMENTWISE = [*p.FUNCTIONS.values(), *composites.ACTIVATIONS, p.cast, p.bitcast, p.index]
_ELEMENTWISE += [p.stop_gradient, p.broadcast]
_ALONG_AXIS = [p.concat, p.cumulate, composites.softmax, composites.logsoftmax, permute]
_POOLING = [pooling.window_max, pooling.window_winner, pooling.window_sum, pooling.window_spread]
_POOLING += [pooling.winner_pick, pooling.winner_spread]

LABELS: dict[Primitive, Rule] = {
    **dict.fromkeys(_ELEMENTWISE, _aligned),
    **dict.fromkeys(_ALONG_AXIS, _except_axis),
    **dict.fromkeys(_POOLING, lambda shapes, **_: _spelt(*["b...c"] * len(shapes))(shapes)),
    p.transpose: lambda shapes, order: [range(len(order)), order],
    p.slice: _uncut,
    p.update: _uncut,
    p.reduce: _reduce,
    p.matmul: _matmul,
    p.gather: _indexed,
    p.scatter: _indexed,
    p.custom: lambda shapes, batch, **_: _leading(shapes, batch),
    sorting.ranking: lambda shapes, **_: _leading(shapes, len(shapes[0]) - 1),
    convolution.conv: _spelt("b...gc", "...cgf", "b...gf"),
    convolution.conv_input: _spelt("b...gf", "...cgf", "b...gc"),
    convolution.conv_filter: _spelt("b...gc", "b...gf", "...cgf"),
    attention.attention: _attention,
    attention.attention_gradient: _attention,
}
