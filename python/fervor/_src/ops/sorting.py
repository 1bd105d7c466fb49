"""Sorting. It is stable, and a NaN counts as greater than any number."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from fervor._src import basic
from fervor._src.convert import TensorLike, as_tensor
from fervor._src.core import bind
from fervor._src.kernels.sorting import ranking
from fervor._src.shapes import as_axis
from fervor._src.sizes import Dim, as_size, product

if TYPE_CHECKING:
    from fervor._src.tensor import Tensor


class TopK(NamedTuple):
    values: Tensor
    indices: Tensor


def _as_rows(x: TensorLike, axis: int | None) -> tuple[Tensor, int]:
    x = as_tensor(x)
    if axis is None:
        return basic.reshape(x, (product(x.shape),)), 0
    axis = as_axis(axis, x.ndim)
    return basic.move_axis(x, axis, x.ndim - 1), axis


def _ranked(rows: Tensor, axis: int, count: Dim, descending: bool) -> TopK:
    last = rows.ndim - 1
    places = bind(ranking, rows, count=count, descending=bool(descending))
    values = basic.gather(rows, places, last, last)
    return TopK(basic.move_axis(values, last, axis), basic.move_axis(places, last, axis))


def sort(
    x: TensorLike, axis: int | None = -1, *, descending: bool = False, stable: bool = True
) -> Tensor:
    """The elements in order along `axis`. None flattens them. It is always stable."""
    rows, axis = _as_rows(x, axis)
    return _ranked(rows, axis, rows.shape[-1], descending).values


def argsort(
    x: TensorLike, axis: int | None = -1, *, descending: bool = False, stable: bool = True
) -> Tensor:
    """The indices that sort along `axis`. Equal elements keep their order, descending too."""
    rows, axis = _as_rows(x, axis)
    places = bind(ranking, rows, count=rows.shape[-1], descending=bool(descending))
    return basic.move_axis(places, rows.ndim - 1, axis)


def top_k(x: TensorLike, k: int, axis: int = -1, *, largest: bool = True) -> TopK:
    """The `k` greatest elements along `axis`, or the least, in order, and their indices."""
    rows, axis = _as_rows(x, axis)
    count = as_size(k)
    if not 0 <= count <= rows.shape[-1]:
        raise ValueError(f"top_k: cannot take {k} elements from an axis of size {rows.shape[-1]}")
    return _ranked(rows, axis, count, largest)
