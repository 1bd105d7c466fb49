"""Changes of type, which include the floats and integers of 8 bits and fewer."""

from __future__ import annotations

import functools
from typing import Any, NamedTuple

import numpy as np

import fervor as fv
from fervor._src import basic
from fervor._src.dtypes import DType
from fervor._src.onnx import values
from fervor._src.onnx.coded import Coded, Coding, array_type
from fervor._src.onnx.registry import Call, operator
from fervor._src.onnx.values import Value
from fervor._src.tensor import Tensor


class _Format(NamedTuple):
    bits: int
    mantissa: int
    least_exponent: int
    largest: int
    """This and the rest are codes."""
    nan: int | None = None
    infinity: int | None = None


_FLOATS = {
    "float8e4m3fn": _Format(8, 3, -6, 0x7E, 0x7F),
    "float8e4m3fnuz": _Format(8, 3, -7, 0x7F, 0x80),
    "float8e5m2": _Format(8, 2, -14, 0x7B, 0x7E, 0x7C),
    "float8e5m2fnuz": _Format(8, 2, -15, 0x7F, 0x80),
    "float6e2m3": _Format(6, 3, 0, 0x1F),
    "float6e3m2": _Format(6, 2, -2, 0x1F),
    "float4e2m1": _Format(4, 1, 0, 0x7),
}
_HALF = _Format(16, 10, -14, 0x7BFF, 0x7E00, 0x7C00)
SMALL_INTEGERS = {"int4": range(-8, 8), "uint4": range(16), "int2": range(-2, 2), "uint2": range(4)}
_FRACTION_BITS, _BIAS = 52, 1023
"""Of float64."""


@functools.cache
def _meanings(element: str) -> Tensor:
    codes = np.arange(256, dtype=np.uint8)
    return fv.from_dlpack(codes.view(array_type(element)).astype(np.float32))


def numbers(x: Tensor | Coded) -> Tensor:
    """Small floats become float32, and small integers int8."""
    if isinstance(x, Tensor):
        return x
    if x.element in SMALL_INTEGERS:
        held = SMALL_INTEGERS[x.element]
        return ((x.codes.cast(DType.int8) - held.start) & (len(held) - 1)) + held.start
    if not x.element.startswith("float"):
        raise NotImplementedError(f"a tensor of {x.element} cannot be read as numbers")
    return fv.gather(_meanings(x.element), x.codes.cast(DType.int32))


def _float_codes(x: Tensor, format: _Format, saturate: bool) -> Tensor:
    """Rounds to the nearest, with ties to even."""
    wide = x.detach().cast(DType.float64)
    bits, sign = fv.bitcast(wide, DType.int64), 1 << (format.bits - 1)
    size = fv.minimum(abs(wide), 2.0**200)
    exponent = (fv.bitcast(size, DType.int64) >> _FRACTION_BITS) - _BIAS
    exponent = fv.maximum(exponent, format.least_exponent)
    scale = fv.bitcast((_BIAS + format.mantissa - exponent) << _FRACTION_BITS, DType.float64)
    steps = fv.round(size * scale).cast(DType.int64)
    codes = ((exponent - format.least_exponent) << format.mantissa) + steps
    beyond = format.largest if saturate else format.infinity or format.nan or format.largest
    codes = fv.where(codes > format.largest, beyond, codes)
    if format.nan is None:
        return fv.where(fv.is_nan(wide), sign, fv.where(bits < 0, codes | sign, codes))
    codes = fv.where(fv.is_nan(wide), format.nan, codes)
    # Where the code of minus zero stands for NaN, a zero has no sign.
    is_signed = (bits < 0) & ((codes != 0) | (format.nan != sign))
    return fv.where(is_signed, codes | sign, codes)


def _exponent_codes(call: Call, x: Tensor, saturate: bool) -> Tensor:
    whole = 1 << _FRACTION_BITS
    carry = call.choice("round_mode", {"up": whole - 1, "nearest": whole // 2, "down": 0}, "up")
    size = abs(x.detach().cast(DType.float64))
    codes = ((fv.bitcast(size, DType.int64) + carry) >> _FRACTION_BITS) - _BIAS + 127
    is_nan = fv.is_nan(size) if saturate else ~((size >= 2.0**-127) & (size <= 2.0**127))
    return fv.where(is_nan, 255, codes.clip(0, 254))


def converted(call: Call, x: Tensor | Coded, element: str) -> Tensor | Coded:
    if isinstance(x, Coded) and x.element == element:
        return x
    x, saturate = numbers(x), bool(call.get("saturate", 1))
    if not values.is_coded(element):
        return basic.cast(x, values.dtype_of(element))
    if element in SMALL_INTEGERS:
        held, codes = SMALL_INTEGERS[element], x.cast(DType.int64)
        if x.dtype.is_float():
            # An integer wraps. For a float out of range ONNX has no rule, and NumPy gives zero.
            codes = fv.where((codes >= held.start) & (codes < held.stop), codes, 0)
        codes = codes & (len(held) - 1)
    elif element in _FLOATS:
        codes = _float_codes(x, _FLOATS[element], saturate)
    elif element == "float8e8m0":
        codes = _exponent_codes(call, x, saturate)
    else:
        raise NotImplementedError(f"numbers cannot be cast to {element}")
    return Coded(codes.cast(DType.uint8), Coding(element))


@operator("Cast", since=6, coded=True)
def cast(call: Call, x: Tensor | Coded) -> Tensor | Coded:
    return converted(call, x, values.element_name(call.get("to")))


@operator("CastLike", coded=True, raw=True)
def cast_like(call: Call, x: Value, like: Any) -> Tensor | Coded:
    return converted(call, values.with_tensors(x), values.element_of(like))


def _width(element: str) -> int:
    if element in SMALL_INTEGERS:
        return len(SMALL_INTEGERS[element]).bit_length() - 1
    if element.startswith("float") and values.is_coded(element):
        return _FLOATS[element].bits if element in _FLOATS else 8
    return 8 * values.dtype_of(element).size_in_bytes


def half_from_bits(bits: Tensor) -> Tensor:
    halves = fv.from_dlpack(np.arange(2**16, dtype=np.uint16).view(np.float16))
    return fv.gather(halves, bits.cast(DType.int32) & 0xFFFF)


def _narrow_bits(x: Tensor | Coded) -> Tensor:
    if isinstance(x, Coded):
        return x.codes
    if x.dtype is DType.bfloat16:
        return fv.bitcast(x.cast(DType.float32), DType.uint32) >> 16
    return _float_codes(x, _HALF, saturate=False) if x.dtype is DType.float16 else x


@operator("BitCast", coded=True)
def bit_cast(call: Call, x: Tensor | Coded) -> Tensor | Coded:
    source, target = values.element_of(x), values.element_name(call.get("to"))
    if _width(source) != _width(target):
        raise TypeError(f"{source} and {target} have different numbers of bits")
    if isinstance(x, Tensor) and _width(source) >= 32:
        return fv.bitcast(x, values.dtype_of(target))
    bits = _narrow_bits(x)
    if values.is_coded(target):
        return Coded(bits.cast(DType.uint8), Coding(target))
    if target == "bfloat16":
        return fv.bitcast(bits.cast(DType.uint32) << 16, DType.float32).cast(DType.bfloat16)
    return half_from_bits(bits) if target == "float16" else bits.cast(values.dtype_of(target))
