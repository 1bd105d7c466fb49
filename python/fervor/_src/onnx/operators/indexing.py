"""Picking elements, and joining tensors."""

from __future__ import annotations

from fervor._src import basic
from fervor._src.onnx.registry import Call, operator
from fervor._src.shapes import as_axis
from fervor._src.tensor import Tensor


@operator("Gather")
def gather(call: Call, x: Tensor, indices: Tensor) -> Tensor:
    return basic.gather(x, indices, as_axis(call.get("axis", 0), x.ndim))


@operator("Concat", since=4)
def concat(call: Call, *parts: Tensor) -> Tensor:
    return basic.concat(parts, as_axis(call.get("axis"), parts[0].ndim))
