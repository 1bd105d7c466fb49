"""Attention and its gradient, as kernels that never hold the matrix of scores.

The operands are a query `[..., heads, queries, width]`, a key and a value with the same leading
axes and perhaps fewer heads, a scalar scale, a mask of the same rank that broadcasts to the scores,
and seeds for dropout `[..., heads, queries]`. The settings say whether the last two count.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from fervor._src import basic, library
from fervor._src import primitives as p
from fervor._src.backend.canonical import FORMS, Form, NewSymbol, Sizes
from fervor._src.basic import apply
from fervor._src.core import Primitive, alias, bind, bind_all
from fervor._src.dtypes import DType
from fervor._src.kernels.rules import differentiate_as
from fervor._src.shapes import TensorType
from fervor._src.sizes import Dim, Shape, product, same
from fervor._src.staging import StagingTrace
from fervor._src.transforms.batching import BATCH_RULES, Batched, as_batch
from fervor._src.transforms.forward import NESTED_JVP_RULES, Tangents, or_zeros, push_forward
from fervor._src.transforms.reverse import linearize

if TYPE_CHECKING:
    from fervor._src.tensor import Tensor

_SCALE, _MASK, _SEEDS = 3, 4, 5
_INPUTS = 6
_FEW_QUERIES = 8


class Settings(NamedTuple):
    causal: bool
    masked: bool
    dropout: float
    differentiated: bool = False

    def threshold(self) -> int:
        """A weight is dropped if its 32 random bits are less."""
        return min(round(self.dropout * 2**32), 2**32 - 1)


def _random_bits(seeds: Tensor, keys: Dim) -> Tensor:
    """The same hash as `keeps` in attention/scores.mojo."""
    steps = basic.cast(basic.iota(keys), DType.uint32) * 0x9E3779B9
    bits = basic.reshape(seeds, (*seeds.shape, 1)) + steps
    bits = (bits ^ (bits >> 16)) * 0x85EBCA6B
    bits = (bits ^ (bits >> 13)) * 0xC2B2AE35
    return bits ^ (bits >> 16)


def _for_each_head(x: Tensor, heads: Dim) -> Tensor:
    *batch, own, tokens, width = x.shape
    if same(own, heads):
        return x
    x = basic.reshape(x, (*batch, own, 1, tokens, width))
    x = basic.broadcast(x, (*batch, own, heads // own, tokens, width))
    return basic.reshape(x, (*batch, heads, tokens, width))


def spelt_out(*operands: Tensor, settings: Settings) -> list[Tensor]:
    """Attention with the whole matrix of scores, for the derivatives that have no kernel."""
    query, key, value, scale, mask, seeds = operands
    key, value = (_for_each_head(x, query.shape[-3]) for x in (key, value))
    scores = basic.matmul(query * scale, basic.transpose_matrices(key))
    last = scores.ndim - 1
    zero, hidden = (basic.constant(number, scores.dtype) for number in (0, -math.inf))
    if settings.masked:
        scores = scores + mask if mask.dtype.is_float() else apply("select", mask, scores, hidden)
    if settings.causal:
        seen = basic.positions(scores.shape, last) <= basic.positions(scores.shape, last - 1)
        scores = apply("select", seen, scores, hidden)
    peak = basic.reduce("max", bind(p.stop_gradient, scores), [last], keepdims=True)
    powers = apply("exp", scores - apply("select", peak == hidden, zero, peak))
    total = basic.reduce("add", powers, [last], keepdims=True)
    weights = powers / (total + basic.cast(total == 0, total.dtype))
    if settings.dropout:
        kept = _random_bits(seeds, scores.shape[last]) >= settings.threshold()
        weights = apply("select", kept, weights * (2**32 / (2**32 - settings.threshold())), zero)
    return [basic.matmul(weights, value)]


def _gradients_spelt_out(*operands: Tensor, settings: Settings) -> list[Tensor]:
    def attend(*inputs: Tensor) -> list[Tensor]:
        return spelt_out(*inputs, *operands[_SCALE:_INPUTS], settings=settings)

    _, pullback = linearize(attend, operands[:3], "grad")
    return [or_zeros(g, x) for g, x in zip(pullback(operands[-1:]), operands, strict=False)]


def _with_one_batch_axis(x: Tensor, rank: int) -> Tensor:
    return basic.reshape(x, (product(x.shape[:-rank]), *x.shape[-rank:]))


def _call(
    kernel: str,
    operands: Sequence[Tensor],
    results: Sequence[TensorType],
    settings: Settings,
    **flags: bool,
) -> list[Tensor]:
    query, key, value, scale, mask, seeds, *rest = operands
    flags["shares_mask"] = settings.masked and same(mask.shape[-2], 1)
    mask = basic.broadcast(mask, (*query.shape[:-1], key.shape[-2]))
    matrices = [_with_one_batch_axis(x, 3) for x in (query, key, value, mask, *rest)]
    matrices.insert(4, _with_one_batch_axis(basic.broadcast(seeds, query.shape[:-1]), 2))
    # A result has its tokens before its heads, which is how the next projection wants it.
    shapes = [(product(t.shape[:-3]), t.shape[-2], t.shape[-3], t.shape[-1]) for t in results]
    outputs = library.call(
        f"attention.interface::{kernel}",
        [basic.reshape(scale, (1,)), *matrices],
        [TensorType(query.dtype, shape) for shape in shapes],
        reads=["repeated" for _ in operands],
        parameters={
            "causal": settings.causal,
            "masked": settings.masked,
            "threshold": settings.threshold(),
            **flags,
        },
    )
    pairs = zip(outputs, results, strict=True)
    return [basic.reshape(basic.transpose(y, (0, 2, 1, 3)), type.shape) for y, type in pairs]


def _attention_types(*operands: TensorType, settings: Settings) -> list[TensorType]:
    """The result, and for each query its greatest score and the reciprocal of its sum."""
    query, _, value, *_ = operands
    return [TensorType(query.dtype, (*query.shape[:-1], n)) for n in (value.shape[-1], 2)]


def _attention(*operands: Tensor, settings: Settings) -> list[Tensor]:
    results = _attention_types(*[x.type for x in operands], settings=settings)
    # The flag only rules out the path for a few queries. Without it, the call that a backward pass
    # repeats is the same as the first, and so runs once.
    queries = operands[0].shape[-2]
    differentiated = settings.differentiated or (
        isinstance(queries, int) and queries > _FEW_QUERIES
    )
    return _call("Attention", operands, results, settings, differentiated=differentiated)


def _attention_gradient(*operands: Tensor, settings: Settings) -> list[Tensor]:
    """After the operands of attention come its two results, and the cotangent of the first."""
    return _call("AttentionGradient", operands, [x.type for x in operands[:3]], settings)


attention = Primitive("attention", _attention_types, _attention)
attention_gradient = Primitive(
    "attention_gradient", lambda *operands, settings: list(operands[:3]), _attention_gradient
)


def _jvp(
    tape: StagingTrace | None, operands: Sequence[Tensor], tangents: Tangents, *, settings: Settings
) -> tuple[list[Tensor], Tangents]:
    """The statistics get no tangent, as only the gradient reads them, whose own ignores them."""
    primals = [alias(x) for x in operands]
    params = {"settings": settings._replace(differentiated=True)}
    results = bind_all(attention, primals, params)
    if tape is None or any(t is not None for t in tangents[_SCALE:]):
        _, slopes = push_forward(partial(spelt_out, **params), primals, tangents, "jvp", tape)
        return results, [*slopes, None]

    def transpose(cotangents: Tangents) -> Tangents:
        seed = or_zeros(cotangents[0], results[0])
        gradients = bind_all(attention_gradient, [*primals, *results, seed], params)
        return [g for g, t in zip(gradients, tangents, strict=False) if t is not None]

    directions = [t for t in tangents if t is not None]
    linear = {"results": [results[0].type], "transpose": transpose}
    return results, [*tape.process(p.pullback, directions, linear), None]


def _batching(primitive: Primitive) -> Callable[..., list[Tensor]]:
    def rule(size: Dim, batched: Batched, *operands: Tensor, **params: Any) -> list[Tensor]:
        def lifted(position: int) -> Tensor:
            x, flag = operands[position], batched[position]
            if position == _SCALE:
                return x
            return as_batch(x, flag, 1 if position in (_MASK, _SEEDS) else size)

        return bind_all(primitive, [lifted(i) for i in range(len(operands))], params)

    return rule


def _form(new: NewSymbol, result: Sizes, *shapes: Sizes, **params: Any) -> Form:
    query = tuple(map(new, shapes[0]))
    key = (*query[:-3], new(shapes[1][-3]), new(shapes[1][-2]), query[-1])
    value = (*key[:-1], new(shapes[2][-1]))

    def stretched(shape: Sizes, whole: Shape) -> Shape:
        return tuple(1 if size == 1 else symbol for size, symbol in zip(shape, whole, strict=True))

    mask, seeds = (
        stretched(shapes[_MASK], (*query[:-1], key[-2])),
        stretched(shapes[_SEEDS], query[:-1]),
    )
    output = (*query[:-1], value[-1])
    general = [query, key, value, (), mask, seeds, output, (*query[:-1], 2), output]
    return general[: len(shapes)], params


NESTED_JVP_RULES[attention] = _jvp
differentiate_as(attention_gradient, _gradients_spelt_out)
for _primitive in attention, attention_gradient:
    BATCH_RULES[_primitive], FORMS[_primitive] = _batching(_primitive), _form
