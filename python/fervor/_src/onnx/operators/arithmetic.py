"""Functions of elements."""

from __future__ import annotations

from fervor._src.onnx.registry import Call, operator
from fervor._src.ops import unary
from fervor._src.tensor import Tensor


@operator("Add", since=7)
def add(call: Call, a: Tensor, b: Tensor) -> Tensor:
    return a + b


@operator("Less", since=7)
def less(call: Call, a: Tensor, b: Tensor) -> Tensor:
    return a < b


@operator("Neg")
def neg(call: Call, x: Tensor) -> Tensor:
    return -x


@operator("Tanh")
def tanh(call: Call, x: Tensor) -> Tensor:
    return unary.tanh(x)
