"""Functions of elements, and comparisons."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import Any

import fervor as fv
from fervor._src import basic
from fervor._src.dtypes import DType, working_type
from fervor._src.onnx import values
from fervor._src.onnx.operators.casts import numbers
from fervor._src.onnx.registry import Call, operator
from fervor._src.tensor import Tensor

_UNARY: dict[str, Callable[[Tensor], Tensor]] = {
    name: getattr(fv, name.lower())
    for names in (
        "Abs Neg Sign Reciprocal Sqrt Exp Expm1 Log Log1p Erf Sigmoid Relu Softplus",
        "Floor Ceil Round",
        "Sin Cos Tan Asin Acos Atan Sinh Cosh Tanh Asinh Acosh Atanh",
    )
    for name in names.split()
} | {
    "Not": fv.logical_not,
    "BitwiseNot": fv.bitwise_not,
}
_BINARY: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "Add": fv.add,
    "Sub": fv.sub,
    "Mul": fv.mul,
    # The primitive truncates a quotient of integers, as ONNX does.
    "Div": functools.partial(basic.apply, "div"),
    "Less": fv.less,
    "LessOrEqual": fv.less_equal,
    "Greater": fv.greater,
    "GreaterOrEqual": fv.greater_equal,
    "And": fv.logical_and,
    "Or": fv.logical_or,
    "Xor": fv.logical_xor,
    "BitwiseAnd": fv.bitwise_and,
    "BitwiseOr": fv.bitwise_or,
    "BitwiseXor": fv.bitwise_xor,
}
_VARIADIC = {"Sum": fv.add, "Mean": fv.add, "Max": fv.maximum, "Min": fv.minimum}


def _check_types(*operands: Tensor) -> None:
    if len(types := dict.fromkeys(x.dtype for x in operands)) > 1:
        raise TypeError(f"its inputs must have one type, but have {', '.join(map(str, types))}")


@operator(*_UNARY)
def unary(call: Call, x: Tensor) -> Tensor:
    return basic.cast(_UNARY[call.node.op](x), x.dtype)


@operator(*_BINARY, since=7)
def binary(call: Call, a: Tensor, b: Tensor) -> Tensor:
    _check_types(a, b)
    return _BINARY[call.node.op](a, b)


@operator("Equal", since=7, coded=True)
def equal(call: Call, a: Any, b: Any) -> Tensor:
    if values.element_of(a) == values.element_of(b) == "string":
        return fv.equal(a.codes, b.codes)
    a, b = numbers(a), numbers(b)
    _check_types(a, b)
    return fv.equal(a, b)


@operator(*_VARIADIC)
def variadic(call: Call, *inputs: Tensor) -> Tensor:
    _check_types(*inputs)
    result = functools.reduce(_VARIADIC[call.node.op], inputs)
    return result / len(inputs) if call.node.op == "Mean" else result


@operator("Pow", since=7, raw=True)
def power(call: Call, base: Any, exponent: Any) -> Tensor:
    x, y = values.with_tensors([base, exponent])
    if x.dtype.is_float() and values.is_constant(exponent) and math.prod(exponent.shape) == 1:
        # A known exponent, such as 2, becomes multiplications.
        result = fv.pow(x, call.interpreter.fixed(exponent).item())
        return basic.reshape(result, (*[1] * (y.ndim - x.ndim), *x.shape))
    if x.dtype is y.dtype or not (x.dtype.is_float() or y.dtype.is_float()):
        return fv.pow(x, basic.cast(y, x.dtype))
    is_wide = not x.dtype.is_float() or y.dtype is DType.float64
    wide = DType.float64 if is_wide else working_type(x.dtype)
    return basic.cast(fv.pow(basic.cast(x, wide), basic.cast(y, wide)), x.dtype)


@operator("Mod")
def mod(call: Call, a: Tensor, b: Tensor) -> Tensor:
    _check_types(a, b)
    if not call.get("fmod", 0) or a.dtype.kind == "u":
        return a % b
    if not a.dtype.is_float():
        return fv.where(b == 0, 0, a - basic.apply("div", a, b) * b)
    magnitude = abs(a) % abs(b)
    return fv.where(a == 0, a + magnitude * -1, fv.where(a < 0, -magnitude, magnitude))


@operator("BitShift")
def bit_shift(call: Call, x: Tensor, distance: Tensor) -> Tensor:
    shift = call.choice("direction", {"LEFT": fv.left_shift, "RIGHT": fv.right_shift})
    bits = 8 * x.dtype.size_in_bytes
    # A shift out of range moves every bit out, which leaves the sign alone, or nothing.
    beyond = shift(shift(x, bits - 1), 1)
    return fv.where((distance < 0) | (distance >= bits), beyond, shift(x, distance & (bits - 1)))


@operator("IsNaN", coded=True)
def is_nan(call: Call, x: Tensor) -> Tensor:
    return fv.is_nan(numbers(x))


@operator("IsInf", coded=True)
def is_inf(call: Call, x: Tensor) -> Tensor:
    x = numbers(x)
    positive, negative = (bool(call.get(f"detect_{s}", 1)) for s in ("positive", "negative"))
    return ((x == math.inf) & positive) | ((x == -math.inf) & negative)


@operator("Where")
def where(call: Call, condition: Tensor, a: Tensor, b: Tensor) -> Tensor:
    _check_types(a, b)
    return fv.where(condition, a, b)


@operator("Clip")
def clip(call: Call, x: Tensor, low: Tensor | None = None, high: Tensor | None = None) -> Tensor:
    if call.version < 11:
        return fv.clip(x, call.get("min", None), call.get("max", None))
    return fv.clip(x, *(None if y is None else basic.reshape(y, ()) for y in (low, high)))
