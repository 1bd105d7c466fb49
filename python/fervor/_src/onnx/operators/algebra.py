"""Contractions and determinants."""

from __future__ import annotations

from typing import Any

import fervor as fv
from fervor._src import basic
from fervor._src.basic import widened
from fervor._src.onnx.registry import Call, operator
from fervor._src.sizes import product
from fervor._src.tensor import Tensor


@operator("Einsum")
def einsum(call: Call, *operands: Tensor) -> Tensor:
    return fv.einsum(call.get("equation").replace(" ", ""), *operands).cast(operands[0].dtype)


@operator("Det")
def determinant(call: Call, x: Tensor) -> Tensor:
    """Gaussian elimination, with the largest pivot of each column."""
    if x.ndim < 2 or x.shape[-1] != x.shape[-2]:
        raise ValueError(f"a determinant needs square matrices, but the shape is {x.shape}")
    size, count = x.shape[-1], product(x.shape[:-2])
    if size == 0:
        return fv.ones(x.shape[:-2], dtype=x.dtype)
    rows = basic.iota(size)

    def eliminate(state: Any, k: Tensor) -> Any:
        matrices, total = state
        column = fv.where(rows >= k, abs(basic.gather(matrices, k, 2)), -1)
        best = fv.argmax(column, 1, keepdims=True)
        swapped = basic.gather(
            matrices, fv.where(rows == k, best, fv.where(rows == best, k, rows)), 1, 1
        )
        row, column = basic.gather(swapped, k, 1), basic.gather(swapped, k, 2)
        pivot = basic.gather(row, k, 1)[:, None]
        factors = fv.where(rows > k, column / fv.where(pivot == 0, 1, pivot), 0)
        total = total * fv.where(best == k, pivot, -pivot)
        return (swapped - factors[:, :, None] * row[:, None], total), None

    matrices = widened(x).reshape((count, size, size))
    total: Tensor = fv.scan(eliminate, (matrices, fv.ones((count, 1), dtype=matrices.dtype)), rows)[
        0
    ][1]
    return total.reshape(x.shape[:-2]).cast(x.dtype)
