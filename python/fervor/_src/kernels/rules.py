"""Ways of making rules that several families share."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from fervor._src import basic
from fervor._src.core import Primitive
from fervor._src.sizes import Dim
from fervor._src.staging import StagingTrace
from fervor._src.transforms.batching import Batched, map_batch
from fervor._src.transforms.forward import NESTED_JVP_RULES, Tangents, push_forward

if TYPE_CHECKING:
    from fervor._src.tensor import Tensor

Spelling = Callable[..., Sequence["Tensor"]]


def differentiate_as(primitive: Primitive, spelling: Spelling) -> None:
    """Gives a primitive the derivatives of a function that computes the same."""

    def rule(
        tape: StagingTrace | None, operands: Sequence[Tensor], tangents: Tangents, **params: Any
    ) -> tuple[list[Tensor], Tangents]:
        return push_forward(partial(spelling, **params), operands, tangents, "jvp", tape)

    NESTED_JVP_RULES[primitive] = rule


def batched_as(spelling: Spelling) -> Callable[..., list[Tensor]]:
    def rule(size: Dim, batched: Batched, *operands: Tensor, **params: Any) -> list[Tensor]:
        return map_batch(partial(spelling, **params), size, batched, operands)

    return rule


def merge_batch(x: Tensor, axis: int) -> Tensor:
    """Makes the first axis the outer part of `axis`, which counts the axes of one example."""
    size, *shape = x.shape
    shape[axis] *= size
    return basic.reshape(basic.move_axis(x, 0, axis), shape)


def split_batch(x: Tensor, axis: int, size: Dim, each: Dim) -> Tensor:
    """The inverse of `merge_batch`."""
    split = basic.reshape(x, (*x.shape[:axis], size, each, *x.shape[axis + 1 :]))
    return basic.move_axis(split, axis, 0)


def extended(x: Tensor, shape: Sequence[Dim], steps: Sequence[int] | None = None) -> Tensor:
    """`x` at the start of a tensor of zeros, with these steps between its elements."""
    zeros = basic.broadcast(basic.constant(0, x.dtype), shape)
    return basic.update(zeros, x, [0] * x.ndim, steps or [1] * x.ndim)
