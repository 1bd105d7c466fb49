"""Attention, and the look-up of embeddings."""

from __future__ import annotations

import numbers
from typing import TYPE_CHECKING

from fervor._src import basic
from fervor._src.convert import TensorLike, as_tensor, as_type, promoted
from fervor._src.core import bind_all
from fervor._src.dtypes import DType, working_type
from fervor._src.kernels.attention import Settings, attention
from fervor._src.ops.gathering import as_indices
from fervor._src.ops.random import uniform
from fervor._src.shapes import TensorType, broadcast_shapes, is_stretched
from fervor._src.sharding.placing import own_randomness
from fervor._src.sizes import Dim, Shape

if TYPE_CHECKING:
    from fervor._src.tensor import Tensor

_NAME = "scaled_dot_product_attention"


def embedding(indices: TensorLike, weight: TensorLike) -> Tensor:
    """The rows of `weight` at `indices`. An index out of range is an error."""
    weight = as_tensor(weight)
    if weight.ndim == 0:
        raise ValueError("embedding: the weight needs a row for each index, but is a scalar")
    return basic.gather(weight, as_indices(indices), 0)


def _with_rank(x: Tensor, rank: int) -> Tensor:
    return basic.reshape(x, (*[1] * (rank - x.ndim), *x.shape))


def _conformed(query: Tensor, key: Tensor, value: Tensor) -> list[Tensor]:
    """Gives all three the same leading axes, with at least that of the heads."""
    operation = f"{_NAME} of {query.shape}, {key.shape} and {value.shape}"
    if min(query.ndim, key.ndim, value.ndim) < 2:
        raise ValueError(f"{operation}: each needs an axis of tokens and one of their width")
    if query.shape[-1] != key.shape[-1]:
        raise ValueError(f"{operation}: the query and the key differ in width")
    if key.shape[-2] != value.shape[-2]:
        raise ValueError(f"{operation}: the key and the value differ in their number of tokens")
    rank = max(query.ndim, key.ndim, value.ndim, 3)
    query, key, value = (_with_rank(x, rank) for x in (query, key, value))
    batch = broadcast_shapes([x.shape[:-3] for x in (query, key, value)], operation)
    (shared,) = broadcast_shapes([x.shape[-3:-2] for x in (key, value)], operation)
    heads: Dim = query.shape[-3]
    if heads != shared and heads == 1:
        heads = shared
    if heads != shared and (shared == 0 or heads % shared != 0):
        raise ValueError(f"{operation}: {heads} heads of queries cannot share {shared} of keys")
    return [
        basic.broadcast(query, (*batch, heads, *query.shape[-2:])),
        basic.broadcast(key, (*batch, shared, key.shape[-2], query.shape[-1])),
        basic.broadcast(value, (*batch, shared, key.shape[-2], value.shape[-1])),
    ]


def _conformed_mask(mask: Tensor, scores: Shape, dtype: DType) -> Tensor:
    pairs = list(zip(reversed(mask.shape), reversed(scores), strict=False))
    if mask.ndim > len(scores) or any(is_stretched(a, b) and a != 1 for a, b in pairs):
        raise ValueError(
            f"{_NAME}: a mask of {mask.shape} does not broadcast to scores of {scores}"
        )
    if mask.dtype.is_integral():
        raise TypeError(
            f"{_NAME}: a mask is of bools, true where a query may look, or of floats that are "
            f"added to the scores, but got {mask.dtype}"
        )
    mask = basic.reshape(mask, [1 if is_stretched(a, b) else b for a, b in reversed(pairs)])
    return _with_rank(basic.cast(mask, dtype) if mask.dtype.is_float() else mask, len(scores))


def scaled_dot_product_attention(
    query: TensorLike,
    key: TensorLike,
    value: TensorLike,
    attn_mask: TensorLike | None = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    training: bool = True,
    *,
    scale: TensorLike | None = None,
    enable_gqa: bool = True,
) -> Tensor:
    """`softmax(query @ key.T * scale + mask) @ value`, over `[..., heads, tokens, width]`.

    A mask of bools is true where a query may look. With `is_causal`, query `i` sees the keys up to
    `i`. A query that sees none gives zeros. Consecutive heads of the query may share one of the key
    and value, whatever `enable_gqa` says. `scale` is by default `width ** -0.5`.
    """
    if not 0 <= dropout_p <= 1:
        raise ValueError(f"{_NAME}: dropout_p is a probability, but got {dropout_p}")
    given = promoted((query, key, value), to_float=True)
    dtype, wide = given[0].dtype, working_type(given[0].dtype)
    query, key, value = (basic.cast(x, wide) for x in _conformed(*given))
    scores = (*query.shape[:-1], key.shape[-2])
    mask = _with_rank(basic.constant(True, DType.bool), len(scores))
    if attn_mask is not None:
        mask = _conformed_mask(as_tensor(attn_mask), scores, wide)
    if scale is None:
        scale = query.shape[-1] ** -0.5 if query.shape[-1] != 0 else 1
    if not isinstance(scale, numbers.Real):
        # It may have a derivative, or a value for each example.
        query, scale = query * as_type(scale, wide), 1

    dropout = float(dropout_p) if training else 0.0
    result = TensorType(wide, (*scores[:-1], value.shape[-1]))
    if dropout == 1 or key.shape[-2] == 0:
        y = basic.filled(result)
    else:
        seeds = _with_rank(basic.constant(0, DType.uint32), len(scores) - 1)
        if dropout:
            with own_randomness(query):
                draws = uniform(scores[:-1], dtype=DType.float64)
            seeds = basic.cast(draws * 2.0**32, DType.uint32)
        settings = Settings(bool(is_causal), attn_mask is not None, dropout)
        operands = [query, key, value, as_type(scale, wide), mask, seeds]
        y, _ = bind_all(attention, operands, {"settings": settings})
    return basic.reshape(basic.cast(y, dtype), y.shape[-max(x.ndim for x in given) :])
