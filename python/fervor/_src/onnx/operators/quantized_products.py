"""Products and convolutions of quantised tensors.

They run in floats, whose kernels are the fast ones, but only where every sum is exact.
"""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

import fervor as fv
from fervor._src.dtypes import DType
from fervor._src.kernels import prepacked
from fervor._src.onnx import values
from fervor._src.onnx.coded import Coded
from fervor._src.onnx.operators.casts import numbers
from fervor._src.onnx.operators.quantization import quantized
from fervor._src.onnx.operators.windows import convolve
from fervor._src.onnx.registry import Call, operator
from fervor._src.onnx.values import Value
from fervor._src.sizes import product, same
from fervor._src.tensor import Tensor

_EXACT_WEIGHT = 2**24 // 255
"""While a column's magnitudes add up to no more, float32 holds its product with any bytes."""
_EXACT_DEPTH = 256


def _along(setting: Value, trailing: int) -> Tensor:
    """A vector is for the axis that has `trailing` axes after it."""
    x = numbers(values.with_tensors(setting))
    if same(product(x.shape), 1):
        return x.reshape(())
    return x.reshape((*x.shape, *[1] * trailing)) if x.ndim == 1 else x


def _centred(x: Value, zero: Value, trailing: int, dtype: DType = DType.float64) -> Tensor:
    wide = numbers(values.with_tensors(x)).cast(dtype)
    return wide if zero is None else wide - _along(zero, trailing).cast(dtype)


def _packed_parts(b: Value, zero: Value) -> list[tuple[slice, Any]]:
    weights = _centred(b, zero, 0, DType.float32)
    depth = int(weights.shape[0])
    step = depth if fv.max(fv.sum(abs(weights), 0)).item() <= _EXACT_WEIGHT else _EXACT_DEPTH
    rows = (slice(start, start + step) for start in range(0, depth, step))
    return [(each, prepacked.pack_matrix(weights[each])) for each in rows]


def _product(call: Call, a: Any, b: Any, a_zero: Value, b_zero: Value) -> Tensor:
    is_weight = values.is_constant([b, b_zero]) and len(b.shape) == 2 and 0 not in b.shape
    are_bytes = all(values.element_of(x) in ("int8", "uint8") for x in (a, b))
    if not (is_weight and are_bytes and call.interpreter.is_inference) or values.is_constant(a):
        return _centred(a, a_zero, 1) @ _centred(b, b_zero, 0)
    if a.shape[-1] != b.shape[0]:
        raise ValueError(f"it cannot multiply the shapes {a.shape} and {b.shape}")
    parts = call.interpreter.once("bytes", [b, b_zero], lambda: _packed_parts(b, b_zero))
    x = _centred(a, a_zero, 1, DType.float32)
    sums = (prepacked.matmul(x[..., rows], packed).cast(DType.int32) for rows, packed in parts)
    return functools.reduce(fv.add, sums)


def _convolution(call: Call, x: Any, w: Value, x_zero: Value, w_zero: Value) -> Tensor:
    def weights() -> Tensor:
        return _centred(w, w_zero, len(x.shape) - 1)

    is_weight = call.interpreter.is_inference and values.is_constant([w, w_zero])
    filter = call.interpreter.once("centred", [w, w_zero], weights) if is_weight else weights()
    return convolve(call, _centred(x, x_zero, len(x.shape) - 2), filter)


@operator("MatMulInteger", "ConvInteger", raw=True)
def integer(call: Call, a: Value, b: Value, a_zero: Value = None, b_zero: Value = None) -> Tensor:
    function = _product if call.node.op == "MatMulInteger" else _convolution
    return function(call, a, b, a_zero, b_zero).cast(DType.int32)


def _requantized(call: Call, sums: Tensor, scales: Sequence[Tensor], zero: Any) -> Tensor | Coded:
    left, right, result = (scale.cast(DType.float32) for scale in scales)
    scaled = sums.cast(DType.float32) * (left * right / result)
    return quantized(call, scaled, _along(zero, 1), values.element_of(zero))


@operator("QLinearMatMul", raw=True, coded=True)
def quantized_matmul(call: Call, *inputs: Value) -> Tensor | Coded:
    a, a_scale, a_zero, b, b_scale, b_zero, scale, zero = inputs
    scales = _along(a_scale, 1), _along(b_scale, 0), _along(scale, 1)
    return _requantized(call, _product(call, a, b, a_zero, b_zero), scales, zero)


@operator("QLinearConv", raw=True)
def quantized_conv(call: Call, *inputs: Value) -> Tensor | Coded:
    x, x_scale, x_zero, w, w_scale, w_zero, scale, zero, *bias = inputs
    sums = _convolution(call, x, w, x_zero, w_zero)
    if bias and bias[0] is not None:
        sums = sums + _along(bias[0], sums.ndim - 2)
    scales = [_along(each, sums.ndim - 2) for each in (x_scale, w_scale, scale)]
    return _requantized(call, sums, scales, zero)
