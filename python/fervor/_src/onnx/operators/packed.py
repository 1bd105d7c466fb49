"""DequantizePacked, for the block formats of GGUF."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable

import numpy as np

import fervor as fv
from fervor._src import basic
from fervor._src.dtypes import DType
from fervor._src.onnx import values
from fervor._src.onnx.coded import Coded, Coding
from fervor._src.onnx.operators.casts import half_from_bits, numbers
from fervor._src.onnx.registry import Call, operator
from fervor._src.tensor import Tensor


def _little_endian(blocks: Tensor, start: int, count: int) -> Tensor:
    parts = [blocks[:, start + i : start + i + 1].cast(DType.int64) << 8 * i for i in range(count)]
    return functools.reduce(fv.bitwise_or, parts)


def _half(blocks: Tensor, start: int) -> Tensor:
    return half_from_bits(_little_endian(blocks, start, 2)).cast(DType.float32)


def _nibbles(blocks: Tensor) -> Tensor:
    """The last 16 bytes hold 32 codes, with the first half in their low bits."""
    return _fields(blocks[:, -16:], 4, 16)


def _five_bits(blocks: Tensor, start: int) -> Tensor:
    return _nibbles(blocks) | ((_little_endian(blocks, start, 4) >> basic.iota(32)) & 1) << 4


def _microscaled(blocks: Tensor) -> Tensor:
    steps = numbers(Coded(_nibbles(blocks).cast(DType.uint8), Coding("float4e2m1")))
    return (steps * fv.exp2(blocks[:, :1].cast(DType.float64) - 127)).cast(DType.float32)


def _fields(packed: Tensor, bits: int, run: int) -> Tensor:
    """Each `run` bytes give their lowest fields first, then their next, and so on."""
    count, length = packed.shape
    runs = packed.cast(DType.int64).reshape((count, length // run, 1, run))
    fields: Tensor = (runs >> basic.iota(8 // bits)[:, None] * bits) & (2**bits - 1)
    return fields.reshape((count, length * 8 // bits))


def _two_bit_groups(blocks: Tensor) -> Tensor:
    """Sixteen groups of 16, each with a scale and an offset of four bits."""
    settings = fv.repeat(blocks[:, :16], 16, 1)
    scales, offsets = _half(blocks, 80) * (settings & 15), _half(blocks, 82) * (settings >> 4)
    return scales * _fields(blocks[:, 16:80], 2, 32) - offsets


_LEVELS = np.array([-127, -104, -83, -65, -49, -35, -22, -10, 1, 13, 25, 38, 53, 69, 89, 113])
_BLOCKS: dict[str, tuple[int, int, Callable[[Tensor], Tensor]]] = {
    "gguf:q4_0": (32, 18, lambda b: _half(b, 0) * (_nibbles(b) - 8)),
    "gguf:q4_1": (32, 20, lambda b: _half(b, 0) * _nibbles(b) + _half(b, 2)),
    "gguf:q5_0": (32, 22, lambda b: _half(b, 0) * (_five_bits(b, 2) - 16)),
    "gguf:q5_1": (32, 24, lambda b: _half(b, 0) * _five_bits(b, 4) + _half(b, 2)),
    "gguf:q8_0": (32, 34, lambda b: _half(b, 0) * b[:, 2:].cast(DType.int8)),
    "gguf:q8_1": (32, 36, lambda b: _half(b, 0) * b[:, 4:].cast(DType.int8)),
    "gguf:mxfp4": (32, 17, _microscaled),
    "gguf:iq4_nl": (32, 18, lambda b: _half(b, 0) * fv.gather(_LEVELS, _nibbles(b))),
    "gguf:q2_k": (256, 84, _two_bit_groups),
}
"""The numbers and the bytes in a block, and how to read it."""


@operator("DequantizePacked")
def dequantize_packed(call: Call, x: Tensor) -> Tensor:
    (size, length, decode), shape = call.choice("format", _BLOCKS), call.get("shape")
    count = math.prod(shape) // size
    if shape[-1] % size or x.shape != (count * length,):
        raise ValueError(f"{x.shape} bytes are not the blocks of the shape {tuple(shape)}")
    decoded = decode(x.reshape((count, length)))
    return decoded.reshape(shape).cast(values.dtype_of(call.get("output_dtype", 1)))
