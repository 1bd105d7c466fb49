"""Batching. A batched tensor holds its examples along the first axis of another tensor."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from fervor._src import basic, composites
from fervor._src import primitives as p
from fervor._src.core import Params, Primitive, Trace, alias, bind, bind_all, make_tensor
from fervor._src.shapes import TensorType
from fervor._src.sizes import Dim, Shape, same

if TYPE_CHECKING:
    from fervor._src.tensor import Tensor

Batched: TypeAlias = Sequence[bool]

BATCH_RULES: dict[Primitive, Callable[..., Tensor | list[Tensor]]] = {}
"""`rule(size, batched, *operands, **params)` gives results that are all batched."""


def as_batch(x: Tensor, is_batched: bool, size: Dim) -> Tensor:
    return x if is_batched else basic.broadcast(x, (size, *x.shape))


def as_batches(size: Dim, batched: Batched, operands: Sequence[Tensor]) -> list[Tensor]:
    return [as_batch(x, flag, size) for x, flag in zip(operands, batched, strict=True)]


class BatchTrace(Trace):
    def __init__(self, name: str, size: Dim) -> None:
        super().__init__(name)
        self.size = size

    def examples(self, batch: Tensor) -> Tensor:
        shape = batch.shape[1:]
        held = basic.reshape(batch, (self.size, *shape))
        return make_tensor(TensorType(batch.dtype, shape, batch.device), self, held)

    def split(self, x: Tensor) -> tuple[Tensor, bool]:
        return (x._data, True) if x._trace is self else (x, False)

    def process(
        self, primitive: Primitive, operands: Sequence[Tensor], params: Params
    ) -> list[Tensor]:
        # So that an error shows the shapes of one example, which are what the user's code sees.
        primitive.result_types(operands, params)
        values, batched = zip(*map(self.split, operands), strict=True)
        results = BATCH_RULES[primitive](self.size, batched, *values, **params)
        return [self.examples(x) for x in (results if isinstance(results, list) else [results])]


def run_batched(
    function: Callable[..., Sequence[Tensor]],
    size: Dim,
    batched: Batched,
    operands: Sequence[Tensor],
    name: str = "vmap",
) -> list[tuple[Tensor, bool]]:
    """Gives each result, and whether it is batched."""
    with BatchTrace(name, size) as trace:
        pairs = zip(operands, batched, strict=True)
        results = function(*[trace.examples(x) if flag else alias(x) for x, flag in pairs])
        return [(alias(x), flag) for x, flag in map(trace.split, results)]


def map_batch(
    function: Callable[..., Sequence[Tensor]],
    size: Dim,
    batched: Batched,
    operands: Sequence[Tensor],
) -> list[Tensor]:
    return [as_batch(x, flag, size) for x, flag in run_batched(function, size, batched, operands)]


def _with_rank(x: Tensor, rank: int) -> Tensor:
    """A batch whose examples have `rank` axes, so that broadcasting keeps the first axis first."""
    return basic.reshape(x, (x.shape[0], *[1] * (rank + 1 - x.ndim), *x.shape[1:]))


def _broadcasting(primitive: Primitive) -> Callable[..., Tensor]:
    def rule(size: Dim, batched: Batched, *operands: Tensor, **params: Any) -> Tensor:
        pairs = list(zip(operands, batched, strict=True))
        rank = max(x.ndim - flag for x, flag in pairs)
        return bind(primitive, *[_with_rank(x, rank) if flag else x for x, flag in pairs], **params)

    return rule


def _along_axis(primitive: Primitive) -> Callable[..., Tensor]:
    def rule(size: Dim, batched: Batched, *operands: Tensor, axis: int, **params: Any) -> Tensor:
        return bind(primitive, *as_batches(size, batched, operands), **params, axis=axis + 1)

    return rule


def _update(
    size: Dim, batched: Batched, *operands: Tensor, starts: Shape, steps: tuple[int, ...]
) -> Tensor:
    target, values = as_batches(size, batched, operands)
    return basic.update(target, values, (0, *starts), (1, *steps))


def _matmul(size: Dim, batched: Batched, lhs: Tensor, rhs: Tensor) -> Tensor:
    if not batched[0] and lhs.ndim == 2 and same(rhs.shape[-1], 1):
        # A matrix times each of many vectors is one product.
        rows = basic.matmul(basic.reshape(rhs, rhs.shape[:-1]), basic.transpose_matrices(lhs))
        return basic.reshape(rows, (*rows.shape, 1))
    return _broadcasting(p.matmul)(size, batched, lhs, rhs)


def _gather(
    size: Dim, batched: Batched, x: Tensor, indices: Tensor, *, axis: int, batch: int
) -> Tensor:
    if all(batched):
        return basic.gather(x, indices, axis + 1, batch + 1)
    if batched[0]:
        picked = basic.gather(basic.move_axis(x, 0, batch), indices, axis + 1, batch)
        return basic.move_axis(picked, batch, 0)
    return basic.move_axis(
        basic.gather(x, basic.move_axis(indices, 0, batch), axis, batch), axis, 0
    )


def _scatter(
    size: Dim, batched: Batched, *operands: Tensor, axis: int, batch: int, add: bool
) -> Tensor:
    target, indices, updates = as_batches(size, batched, operands)
    return basic.scatter(target, indices, updates, axis + 1, batch + 1, add)


def _custom(size: Dim, batched: Batched, *operands: Tensor, **params: Any) -> list[Tensor]:
    params["batch"] += 1
    params["results"] = tuple(
        TensorType(t.dtype, (size, *t.shape), t.device) for t in params["results"]
    )
    return bind_all(p.custom, as_batches(size, batched, operands), params)


_ELEMENTWISE = [*p.FUNCTIONS.values(), *composites.ACTIVATIONS, p.cast, p.bitcast, p.stop_gradient]
_ELEMENTWISE += [p.transfer]
_ALONG_AXIS = [p.concat, p.cumulate, composites.softmax, composites.logsoftmax]

BATCH_RULES.update(
    {
        **{primitive: _broadcasting(primitive) for primitive in _ELEMENTWISE},
        **{primitive: _along_axis(primitive) for primitive in _ALONG_AXIS},
        p.index: lambda _, __, x, size: bind(p.index, x, size=size),
        p.broadcast: lambda size, _, x, shape: basic.broadcast(
            _with_rank(x, len(shape)), (size, *shape)
        ),
        p.reshape: lambda size, _, x, shape: basic.reshape(x, (size, *shape)),
        p.transpose: lambda size, _, x, order: basic.transpose(x, [0, *(i + 1 for i in order)]),
        p.slice: lambda size, _, x, starts, steps, shape: basic.slice(
            x, (0, *starts), (1, *steps), (size, *shape)
        ),
        p.update: _update,
        p.reduce: lambda size, _, x, function, axes: basic.reduce(
            function, x, [i + 1 for i in axes]
        ),
        p.matmul: _matmul,
        p.gather: _gather,
        p.scatter: _scatter,
        p.custom: _custom,
    }
)
