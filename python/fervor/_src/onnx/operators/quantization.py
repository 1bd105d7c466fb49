"""Quantising and dequantising."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import fervor as fv
from fervor._src import basic
from fervor._src.dtypes import DType, integer_range, working_type
from fervor._src.onnx import values
from fervor._src.onnx.coded import Coded
from fervor._src.onnx.operators.casts import SMALL_INTEGERS, converted, numbers
from fervor._src.onnx.registry import Call, operator
from fervor._src.shapes import as_axis, replaced
from fervor._src.sizes import Dim, product, same
from fervor._src.tensor import Tensor


def _spread(call: Call, setting: Tensor | Coded, shape: Sequence[Dim]) -> Tensor:
    """A scale or a zero point, in a shape that broadcasts to that of the data."""
    x, block = numbers(setting), call.get("block_size", 0)
    if same(product(x.shape), 1):
        return x.reshape(())
    axis = as_axis(call.get("axis", 1), len(shape))
    if not block:
        return x.reshape((shape[axis], *[1] * (len(shape) - axis - 1)))
    if block < 0 or x.shape != replaced(shape, axis, (shape[axis] + block - 1) // block):
        raise ValueError(f"the shape {x.shape} does not cover {tuple(shape)} in blocks of {block}")
    return basic.gather(x, basic.iota(shape[axis]) // block, axis)


def quantized(call: Call, scaled: Tensor, zero: Any, element: str) -> Tensor | Coded:
    scaled = basic.widened(scaled)
    if "int" not in element:
        return converted(call, scaled if zero is None else scaled + zero, element)
    held = SMALL_INTEGERS.get(element) or integer_range(values.dtype_of(element))
    rounded = fv.round(scaled) if zero is None else fv.round(scaled) + zero
    return converted(call, rounded.clip(float(held[0]), float(held[-1])), element)


@operator("QuantizeLinear", coded=True)
def quantize(call: Call, x: Tensor, scale: Any, zero: Any = None) -> Tensor | Coded:
    element = values.element_name(call.get("output_dtype", 0) or values.element_code(DType.uint8))
    scale = _spread(call, scale, x.shape)
    precision = values.dtype_of(call.get("precision", 0) or values.element_code(scale.dtype))
    precision = precision if precision.is_float() else DType.float64
    scaled = x.cast(precision) / scale.cast(precision)
    if zero is None:
        return quantized(call, scaled, None, element)
    return quantized(call, scaled, _spread(call, zero, x.shape), values.element_of(zero))


@operator("DequantizeLinear", coded=True)
def dequantize(call: Call, x: Any, scale: Any, zero: Any = None) -> Tensor:
    scale = _spread(call, scale, x.shape)
    dtype = values.dtype_of(call.get("output_dtype", 0) or values.element_code(scale.dtype))
    wide = numbers(x).cast(working_type(dtype))
    centred = wide if zero is None else wide - _spread(call, zero, x.shape).cast(wide.dtype)
    return basic.cast(centred * scale.cast(wide.dtype), dtype)


@operator("DynamicQuantizeLinear")
def quantize_dynamically(call: Call, x: Tensor) -> tuple[Any, ...]:
    ends = fv.zeros((2,), dtype=x.dtype) if x.numel() == 0 else x
    low, high = fv.minimum(fv.min(ends), 0), fv.maximum(fv.max(ends), 0)
    scale = fv.where(high == low, 1, (high - low) / 255)
    zero = fv.round(fv.clip(-low / scale, 0, 255))
    return quantized(call, x / scale, zero, "uint8"), scale, zero.cast(DType.uint8)
