"""Operators whose results have sizes that depend on the data."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import fervor as fv
from fervor._src import basic
from fervor._src.dtypes import DType
from fervor._src.onnx.registry import Call, operator
from fervor._src.ops.gathering import true_places
from fervor._src.shapes import as_axis, replaced
from fervor._src.sizes import Dim, product, same
from fervor._src.tensor import Tensor


def _true_places(call: Call, mask: Tensor) -> Tensor:
    return true_places(mask, call.interpreter.count(fv.sum(mask)))


def _coordinates(places: Tensor, shape: Sequence[Dim]) -> list[Tensor]:
    return [places // product(shape[axis + 1 :]) % size for axis, size in enumerate(shape)]


@operator("NonZero")
def nonzero(call: Call, x: Tensor) -> Tensor:
    places = _true_places(call, fv.flatten(x.cast(DType.bool)))
    if x.ndim == 0:
        return fv.zeros((0, places.shape[0]), dtype=DType.int64)
    return fv.stack(_coordinates(places, x.shape))


@operator("Compress", moves=1)
def compress(call: Call, x: Tensor, condition: Tensor) -> Tensor:
    axis = call.get("axis", None)
    return fv.gather(
        fv.flatten(x) if axis is None else x, _true_places(call, fv.flatten(condition)), axis or 0
    )


def _row_order(rows: Tensor) -> Tensor:
    """A stable order of the rows, in which the first column counts most."""
    if same(rows.shape[1], 1):
        return fv.argsort(rows[:, 0])

    def refine(order: Tensor, column: Tensor) -> tuple[Tensor, None]:
        return order[fv.argsort(column[order])], None

    order: Tensor = fv.scan(refine, basic.iota(rows.shape[0]), rows.T, reverse=True)[0]
    return order


@operator("Unique")
def unique(call: Call, x: Tensor) -> tuple[Tensor, ...]:
    if (axis := call.get("axis", None)) is None:
        x, axis = fv.flatten(x), 0
    axis = as_axis(axis, x.ndim)
    length = x.shape[axis]
    rows = basic.move_axis(x.detach(), axis, 0).reshape((length, product(replaced(x.shape, axis))))
    order, places = _row_order(rows), basic.iota(length)
    ranked, before = rows[order], rows[order[fv.maximum(places - 1, 0)]]
    differs = (ranked != before) & ((ranked == ranked) | (before == before))
    is_first = fv.any(differs, 1) | (places == 0)
    starts = _true_places(call, is_first)
    groups = fv.cumsum(is_first) - 1
    firsts = order[starts]
    counts = basic.scatter(fv.zeros_like(starts), groups, fv.ones_like(groups), 0, add=True)
    if not call.get("sorted", 1):
        by_arrival = fv.argsort(firsts)
        firsts, counts = firsts[by_arrival], counts[by_arrival]
        groups = fv.argsort(by_arrival)[groups]
    return basic.gather(x, firsts, axis), firsts, basic.scatter(places, order, groups, 0), counts


def _corners(call: Call, boxes: Tensor) -> list[Tensor]:
    """The least and the greatest of one coordinate, then of the other."""
    a, b, c, d = (boxes[..., i] for i in range(4))
    if call.choice("center_point_box", {0: False, 1: True}, 0):
        return [a - c / 2, a + c / 2, b - d / 2, b + d / 2]
    return [fv.minimum(a, c), fv.maximum(a, c), fv.minimum(b, d), fv.maximum(b, d)]


def _overlap(first: list[Tensor], second: list[Tensor]) -> Tensor:
    """Intersection over union."""

    def area(box: Sequence[Tensor]) -> Tensor:
        return fv.relu(box[1] - box[0]) * fv.relu(box[3] - box[2])

    shared = area([(fv.minimum if i % 2 else fv.maximum)(first[i], second[i]) for i in range(4)])
    return fv.where(shared > 0, shared / (area(first) + area(second) - shared), 0)


@operator("NonMaxSuppression")
def non_max_suppression(call: Call, boxes: Tensor, scores: Tensor, *settings: Any) -> Tensor:
    given = {i: x.reshape(()) for i, x in enumerate(settings) if x is not None and x.numel() != 0}
    most, overlap, floor = given.get(0, 0), given.get(1, 0.0), given.get(2)
    batch, classes, count = scores.shape
    if boxes.shape != (batch, count, 4):
        raise ValueError(f"boxes of shape {boxes.shape} do not go with scores of {scores.shape}")
    if count == 0:
        return fv.zeros((0, 3), dtype=DType.int64)
    corners, scores, places = _corners(call, boxes.detach()), scores.detach(), basic.iota(count)

    # Each step takes the best box that is left, in every class at once.
    def step(state: Any) -> Any:
        number, is_left, picks = state
        top = fv.max(fv.where(is_left, scores, -math.inf), 2, keepdims=True)
        best = fv.min(fv.where(is_left & (scores == top), places, count), 2, keepdims=True)
        chosen = [basic.gather(side, fv.minimum(best, count - 1), 1, 1) for side in corners]
        is_apart = _overlap(chosen, [side[:, None] for side in corners]) <= overlap
        picks = basic.scatter(picks, number.reshape((1,)), best, 2)
        return number + 1, is_left & is_apart & (places != best), picks

    eligible = ~fv.is_nan(scores) if floor is None else scores > floor
    start = fv.constant(0), eligible, fv.full(scores.shape, count, dtype=DType.int64)
    picks = fv.flatten(fv.while_loop(lambda s: (s[0] < most) & fv.any(s[1]), step, start)[2])
    found = _true_places(call, picks < count)
    return fv.stack([*_coordinates(found // count, (batch, classes)), picks[found]], 1)
