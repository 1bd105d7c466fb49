"""Reductions, running reductions, and orders."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import fervor as fv
from fervor._src import basic
from fervor._src.basic import widened
from fervor._src.dtypes import DType, integer_range
from fervor._src.onnx.registry import Call, operator
from fervor._src.onnx.values import Array
from fervor._src.ops.reductions import running
from fervor._src.shapes import as_axes, as_axis
from fervor._src.sizes import product
from fervor._src.tensor import Tensor

Reduction = Callable[[Tensor, Sequence[int], bool], Tensor]


def _real(x: Tensor) -> Tensor:
    return widened(x) if x.dtype.is_float() else basic.cast(x, DType.float64)


def _extreme(function: str) -> Reduction:
    def reduce(x: Tensor, axes: Sequence[int], keep: bool) -> Tensor:
        if all(x.shape[axis] != 0 for axis in axes):
            return basic.reduce(function, x, axes, keep)
        ends: Sequence[float] = (False, True) if x.dtype is DType.bool else (-math.inf, math.inf)
        ends = integer_range(x.dtype) if x.dtype.is_integral() else ends
        shape = basic.reduce("add", x, axes, keep).shape
        return fv.full(shape, ends[0 if function == "max" else -1], dtype=x.dtype)

    return reduce


def _mean(x: Tensor, axes: Sequence[int], keep: bool) -> Tensor:
    if x.dtype.is_float():
        return fv.mean(x, axes, keep)
    total = fv.sum(x, axes, keep)
    count = fv.constant(product([x.shape[axis] for axis in axes]), dtype=total.dtype)
    return basic.apply("div", total, count)


_REDUCTIONS: dict[str, Reduction] = {
    "ReduceSum": fv.sum,
    "ReduceProd": fv.prod,
    "ReduceMean": _mean,
    "ReduceMax": _extreme("max"),
    "ReduceMin": _extreme("min"),
    "ReduceL1": lambda x, axes, keep: fv.sum(abs(x), axes, keep),
    "ReduceL2": lambda x, axes, keep: fv.sqrt(fv.sum(fv.square(_real(x)), axes, keep)),
    "ReduceLogSum": lambda x, axes, keep: fv.log(fv.sum(_real(x), axes, keep)),
    "ReduceLogSumExp": lambda x, axes, keep: fv.logsumexp(_real(x), axes, keep),
    "ReduceSumSquare": lambda x, axes, keep: fv.sum(fv.square(widened(x)), axes, keep),
}


@operator(*_REDUCTIONS, fixed=[1])
def reduce(call: Call, x: Tensor, given: Array | None = None) -> Tensor:
    axes = call.get("axes", []) if given is None else given.ravel().tolist()
    chosen = as_axes(axes if axes or call.get("noop_with_empty_axes", 0) else None, x.ndim)
    return basic.cast(_REDUCTIONS[call.node.op](x, chosen, bool(call.get("keepdims", 1))), x.dtype)


@operator("ArgMax", "ArgMin")
def arg_extreme(call: Call, x: Tensor) -> Tensor:
    find = fv.argmax if call.node.op == "ArgMax" else fv.argmin
    axis, keep = as_axis(call.get("axis", 0), x.ndim), bool(call.get("keepdims", 1))
    if not call.get("select_last_index", 0):
        return find(x, axis, keep)
    return -find(basic.flip(x, [axis]), axis, keep) + (x.shape[axis] - 1)


@operator("CumSum", "CumProd", fixed=[1])
def cumulate(call: Call, x: Tensor, axis: Array) -> Tensor:
    function = "add" if call.node.op == "CumSum" else "mul"
    return running(function, x, axis.item(), call.get("exclusive", 0), call.get("reverse", 0))


@operator("TopK", sizes=[1])
def top_k(call: Call, x: Tensor, count: list[Any] | None = None) -> tuple[Tensor, Tensor]:
    (k,) = [call.get("k")] if count is None else count
    best, indices = fv.top_k(x, k, call.get("axis", -1), largest=bool(call.get("largest", 1)))
    return best, indices
