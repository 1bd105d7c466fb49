"""Changes of type."""

from __future__ import annotations

from fervor._src import basic
from fervor._src.onnx import values
from fervor._src.onnx.registry import Call, operator
from fervor._src.tensor import Tensor


@operator("Cast", since=6)
def cast(call: Call, x: Tensor) -> Tensor:
    return basic.cast(x, values.dtype_of(call.get("to")))


@operator("CastLike")
def cast_like(call: Call, x: Tensor, like: Tensor) -> Tensor:
    return basic.cast(x, like.dtype)
