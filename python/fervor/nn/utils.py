"""Gradient clipping: of a pytree of gradients, or in place of each parameter's `grad`."""

from __future__ import annotations

import functools
import math
from typing import Any

from fervor._src import tree
from fervor._src.autograd.record import unrecorded
from fervor._src.basic import widened
from fervor._src.convert import TensorLike, as_tensor, as_type, is_array
from fervor._src.dtypes import DType
from fervor._src.ops.binary import maximum, where
from fervor._src.ops.creation import zeros
from fervor._src.tensor import Tensor
from fervor._src.transforms.compile import compile

__all__ = [
    "clip_by_global_norm",
    "clip_by_value",
    "clip_grad_norm_",
    "clip_grad_value_",
    "global_norm",
]


def _norm(tensors: list[Tensor], order: float) -> Tensor:
    if not order > 0:
        raise ValueError(f"norm_type must be positive, not {order}")
    wide = [widened(x) for x in tensors if x.numel() != 0]
    if not wide:
        return zeros(())
    if order == math.inf:
        return functools.reduce(maximum, [abs(x).max() for x in wide])
    if order == 2:
        return functools.reduce(Tensor.__add__, [(x * x).sum() for x in wide]).sqrt()
    return functools.reduce(Tensor.__add__, [(abs(x) ** order).sum() for x in wide]) ** (1 / order)


_compiled_norm = compile(_norm)


@compile
def _scaled(tensors: list[Tensor], limit: Tensor, order: float) -> tuple[list[Tensor], Tensor]:
    norm = _norm(tensors, order)
    limit = limit.cast(norm.dtype)
    scale = where(norm > limit, limit / where(norm > limit, norm, 1), 1)
    return [(x * scale).cast(x.dtype) for x in tensors], norm


@compile
def _clamped(tensors: list[Tensor], limit: Tensor) -> list[Tensor]:
    return [x.clip(-limit.cast(x.dtype), limit.cast(x.dtype)) for x in tensors]


def _limit(value: TensorLike) -> Tensor:
    if isinstance(value, int | float) and not value >= 0:
        raise ValueError(f"a limit for gradients must not be negative, but is {value}")
    return as_type(value, DType.float64)


def _floats(grads: Any) -> tuple[list[Tensor], Any]:
    """The tensors of floats, and a function that puts others in their places."""
    leaves, structure = tree.tree_flatten(tree.listed(grads))
    chosen = [is_array(x) and as_tensor(x).dtype.is_float() for x in leaves]

    def rebuild(tensors: list[Tensor]) -> Any:
        rest = iter(tensors)
        pairs = zip(leaves, chosen, strict=True)
        return tree.build(structure, (next(rest) if is_new else x for x, is_new in pairs))

    pairs = zip(leaves, chosen, strict=True)
    return [unrecorded(as_tensor(x)) for x, is_float in pairs if is_float], rebuild


def global_norm(grads: Any, norm_type: float = 2.0) -> Tensor:
    """The norm of all the tensors of a pytree, as if they were one vector."""
    norm: Tensor = _compiled_norm(_floats(grads)[0], float(norm_type))
    return norm


def clip_by_global_norm(grads: Any, max_norm: TensorLike, norm_type: float = 2.0) -> Any:
    """The gradients, scaled together so that their `global_norm` is at most `max_norm`."""
    tensors, rebuild = _floats(grads)
    return rebuild(_scaled(tensors, _limit(max_norm), float(norm_type))[0])


def clip_by_value(grads: Any, clip_value: TensorLike) -> Any:
    """The gradients, with each element between `-clip_value` and `clip_value`."""
    tensors, rebuild = _floats(grads)
    return rebuild(_clamped(tensors, _limit(clip_value)))


def _with_gradients(parameters: Any) -> list[Tensor]:
    leaves = tree.tree_leaves(tree.listed(parameters))
    return list({id(x): x for x in leaves if isinstance(x, Tensor) and x.grad is not None}.values())


def clip_grad_norm_(parameters: Any, max_norm: TensorLike, norm_type: float = 2.0) -> Tensor:
    """Clips the `grad`s of a module or of some parameters. It gives their norm before that."""
    owners = _with_gradients(parameters)
    gradients, norm = _scaled([x.grad for x in owners], _limit(max_norm), float(norm_type))
    for x, gradient in zip(owners, gradients, strict=True):
        x.grad = gradient
    return as_tensor(norm)


def clip_grad_value_(parameters: Any, clip_value: TensorLike) -> None:
    owners = _with_gradients(parameters)
    gradients = _clamped([x.grad for x in owners], _limit(clip_value))
    for x, gradient in zip(owners, gradients, strict=True):
        x.grad = gradient
