"""Maxima and sums over the windows of images `[batch, depth, height, width, channels]`.

The derivative of a maximum picks the tangent at the winning tap of each window.
"""

from __future__ import annotations

from collections.abc import Callable
from math import prod
from typing import TYPE_CHECKING, Any

from fervor._src import basic, library
from fervor._src.backend.canonical import FORMS, Form, NewSymbol, Sizes
from fervor._src.core import Primitive, bind
from fervor._src.dtypes import DType
from fervor._src.kernels.rules import merge_batch, split_batch
from fervor._src.kernels.window import Window, patches
from fervor._src.shapes import TensorType
from fervor._src.sizes import Dim, Shape
from fervor._src.staging import Variable
from fervor._src.transforms.batching import BATCH_RULES, Batched, as_batches
from fervor._src.transforms.forward import JVP_RULES, Tangents, or_zeros
from fervor._src.transforms.reverse import TRANSPOSE_RULES

if TYPE_CHECKING:
    from fervor._src.tensor import Tensor


def _pick(x: Tensor, winners: Tensor, *, window: Window, shape: Shape) -> Tensor:
    """Only forward mode and higher derivatives come here, so it has no kernel."""
    taps = prod(window.size)
    elements = basic.reshape(patches(x, window, shape), (x.shape[0], *shape, taps, x.shape[4]))
    winners = basic.reshape(winners, (x.shape[0], *shape, 1, x.shape[4]))
    wins = winners == basic.positions(elements.shape, 4)
    return basic.reduce(
        "add", basic.apply("select", wins, elements, basic.constant(0, x.dtype)), [4]
    )


def _pooling(name: str, kernel: str | None, dtype: DType | None = None, **flags: bool) -> Primitive:
    def infer(x: TensorType, *_: TensorType, window: Window, shape: Shape) -> TensorType:
        return TensorType(dtype or x.dtype, (x.shape[0], *shape, x.shape[4]))

    def expand(x: Tensor, *winners: Tensor, window: Window, shape: Shape) -> Tensor:
        wide = basic.widened(x)
        (y,) = library.call(
            f"pooling::{kernel}",
            [wide, *winners],
            [infer(wide.type, window=window, shape=shape)],
            reads=["pointer" for _ in (x, *winners)],
            epilogue=True,
            parameters={"window": window.text(), **flags},
        )
        return basic.cast(y, dtype or x.dtype)

    primitive = Primitive(name, infer, expand if kernel else _pick)

    def batch(size: Dim, batched: Batched, *operands: Tensor, **params: Any) -> Tensor:
        batches = as_batches(size, batched, operands)
        result = bind(primitive, *[merge_batch(x, 0) for x in batches], **params)
        return split_batch(result, 0, size, batches[0].shape[1])

    BATCH_RULES[primitive], FORMS[primitive] = batch, _form
    return primitive


def _form(new: NewSymbol, result: Sizes, *shapes: Sizes, window: Window, shape: Sizes) -> Form:
    general = [tuple(map(new, each)) for each in shapes]
    return general, {"window": window, "shape": tuple(map(new, shape))}


window_max = _pooling("window_max", "Maximum")
window_winner = _pooling("window_winner", "Winner", DType.int32)
window_sum = _pooling("window_sum", "Sum", transposed=False)
window_spread = _pooling("window_spread", "Sum", transposed=True)
winner_pick = _pooling("winner_pick", None)
winner_spread = _pooling("winner_spread", "SpreadToWinners")


def _max_jvp(tangents: Tangents, y: Tensor, x: Tensor, **params: Any) -> Tensor:
    winners = bind(window_winner, x, **params)
    return bind(winner_pick, or_zeros(tangents[0], x), winners, **params)


def _linear(primitive: Primitive) -> Callable[..., Tensor]:
    def rule(tangents: Tangents, y: Tensor, x: Tensor, *winners: Tensor, **params: Any) -> Tensor:
        return bind(primitive, or_zeros(tangents[0], x), *winners, **params)

    return rule


def _transposed_by(other: Primitive) -> Callable[..., Tangents]:
    def rule(g: Tensor, x: Variable, *winners: Tensor, window: Window, shape: Shape) -> Tangents:
        term = bind(other, g, *winners, window=window, shape=x.type.shape[1:4])
        return [term, *[None] * len(winners)]

    return rule


JVP_RULES[window_max] = _max_jvp
for _one, _other in (window_sum, window_spread), (winner_pick, winner_spread):
    JVP_RULES.update({_one: _linear(_one), _other: _linear(_other)})
    TRANSPOSE_RULES.update({_one: _transposed_by(_other), _other: _transposed_by(_one)})
