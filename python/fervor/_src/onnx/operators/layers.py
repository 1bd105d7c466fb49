"""Products, convolutions, pools and norms."""

from __future__ import annotations

from fervor._src.onnx.registry import Call, operator
from fervor._src.tensor import Tensor


@operator("MatMul")
def matmul(call: Call, a: Tensor, b: Tensor) -> Tensor:
    return a @ b
