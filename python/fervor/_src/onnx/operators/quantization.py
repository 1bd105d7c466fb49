"""Quantising and dequantising, and the products of quantised tensors."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

import fervor as fv
from fervor._src import basic
from fervor._src.dtypes import DType, integer_range, working_type
from fervor._src.onnx import values
from fervor._src.onnx.coded import Coded, Coding
from fervor._src.onnx.operators.casts import SMALL_INTEGERS, converted, half_from_bits, numbers
from fervor._src.onnx.operators.windows import convolve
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


def _quantized(call: Call, scaled: Tensor, zero: Any, element: str) -> Tensor | Coded:
    scaled = scaled.cast(working_type(scaled.dtype))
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
        return _quantized(call, scaled, None, element)
    return _quantized(call, scaled, _spread(call, zero, x.shape), values.element_of(zero))


@operator("DequantizeLinear", coded=True)
def dequantize(call: Call, x: Any, scale: Any, zero: Any = None) -> Tensor:
    scale = _spread(call, scale, x.shape)
    dtype = values.dtype_of(call.get("output_dtype", 0) or values.element_code(scale.dtype))
    wide = numbers(x).cast(working_type(dtype))
    centred = wide if zero is None else wide - _spread(call, zero, x.shape).cast(wide.dtype)
    return (centred * scale.cast(wide.dtype)).cast(dtype)


@operator("DynamicQuantizeLinear")
def quantize_dynamically(call: Call, x: Tensor) -> tuple[Any, ...]:
    ends = fv.zeros((2,), dtype=x.dtype) if x.numel() == 0 else x
    low, high = fv.minimum(fv.min(ends), 0), fv.maximum(fv.max(ends), 0)
    scale = fv.where(high == low, 1, (high - low) / 255)
    zero = fv.round(fv.clip(-low / scale, 0, 255))
    return _quantized(call, x / scale, zero, "uint8"), scale, zero.cast(DType.uint8)


def _along(setting: Tensor, trailing: int) -> Tensor:
    """A vector is for the axis that has `trailing` axes after it."""
    if same(product(setting.shape), 1):
        return setting.reshape(())
    return setting.reshape((*setting.shape, *[1] * trailing)) if setting.ndim == 1 else setting


def _centred(x: Tensor | Coded, zero: Tensor | Coded | None, trailing: int) -> Tensor:
    x = numbers(x)
    x = x if x.dtype.is_float() else x.cast(DType.int32)
    return x if zero is None else x - _along(numbers(zero), trailing).cast(x.dtype)


@operator("MatMulInteger")
def matmul_integer(call: Call, a: Any, b: Any, a_zero: Any = None, b_zero: Any = None) -> Tensor:
    return _centred(a, a_zero, 1) @ _centred(b, b_zero, 0)


def _requantized(call: Call, sums: Tensor, scales: Sequence[Tensor], zero: Any) -> Tensor | Coded:
    left, right, result = (scale.cast(DType.float32) for scale in scales)
    scaled = sums.cast(DType.float32) * (left * right / result)
    return _quantized(call, scaled, _along(numbers(zero), 1), values.element_of(zero))


@operator("QLinearMatMul", coded=True)
def quantized_matmul(call: Call, *inputs: Any) -> Tensor | Coded:
    a, a_scale, a_zero, b, b_scale, b_zero, scale, zero = inputs
    scales = _along(a_scale, 1), _along(b_scale, 0), _along(scale, 1)
    return _requantized(call, matmul_integer(call, a, b, a_zero, b_zero), scales, zero)


@operator("ConvInteger")
def conv_integer(call: Call, x: Any, w: Any, x_zero: Any = None, w_zero: Any = None) -> Tensor:
    return convolve(call, _centred(x, x_zero, x.ndim - 2), _centred(w, w_zero, x.ndim - 1))


@operator("QLinearConv")
def quantized_conv(call: Call, *inputs: Any) -> Tensor | Coded:
    x, x_scale, x_zero, w, w_scale, w_zero, scale, zero, *bias = inputs
    sums, rank = conv_integer(call, x, w, x_zero, w_zero), x.ndim - 2
    if bias and bias[0] is not None:
        sums = sums + _along(bias[0], rank)
    return _requantized(call, sums, [_along(s, rank) for s in (x_scale, w_scale, scale)], zero)


def _little_endian(blocks: Tensor, start: int, count: int) -> Tensor:
    parts = [blocks[:, start + i : start + i + 1].cast(DType.int64) << 8 * i for i in range(count)]
    return functools.reduce(fv.bitwise_or, parts)


def _half(blocks: Tensor, start: int) -> Tensor:
    return half_from_bits(_little_endian(blocks, start, 2)).cast(DType.float32)


def _nibbles(blocks: Tensor) -> Tensor:
    """The last 16 bytes hold 32 codes, with the first half in their low bits."""
    packed = blocks[:, -16:].cast(DType.int64)
    return fv.concatenate([packed & 15, packed >> 4], 1)


def _five_bits(blocks: Tensor, start: int) -> Tensor:
    return _nibbles(blocks) | ((_little_endian(blocks, start, 4) >> basic.iota(32)) & 1) << 4


def _microscaled(blocks: Tensor) -> Tensor:
    steps = numbers(Coded(_nibbles(blocks).cast(DType.uint8), Coding("float4e2m1")))
    return (steps * fv.exp2(blocks[:, :1].cast(DType.float64) - 127)).cast(DType.float32)


_BLOCKS: dict[str, tuple[int, Callable[[Tensor], Tensor]]] = {
    "gguf:q4_0": (18, lambda b: _half(b, 0) * (_nibbles(b) - 8)),
    "gguf:q4_1": (20, lambda b: _half(b, 0) * _nibbles(b) + _half(b, 2)),
    "gguf:q5_0": (22, lambda b: _half(b, 0) * (_five_bits(b, 2) - 16)),
    "gguf:q5_1": (24, lambda b: _half(b, 0) * _five_bits(b, 4) + _half(b, 2)),
    "gguf:q8_0": (34, lambda b: _half(b, 0) * b[:, 2:].cast(DType.int8)),
    "gguf:q8_1": (36, lambda b: _half(b, 0) * b[:, 4:].cast(DType.int8)),
    "gguf:mxfp4": (17, _microscaled),
}
"""The bytes in a block of 32 numbers, and how to read it."""


@operator("DequantizePacked")
def dequantize_packed(call: Call, x: Tensor) -> Tensor:
    (length, decode), shape = call.choice("format", _BLOCKS), call.get("shape")
    count = math.prod(shape) // 32
    if shape[-1] % 32 or x.shape != (count * length,):
        raise ValueError(f"{x.shape} bytes are not the blocks of the shape {tuple(shape)}")
    decoded = decode(x.reshape((count, length)))
    return decoded.reshape(shape).cast(values.dtype_of(call.get("output_dtype", 1)))
