"""Primitives that are spelt in others. Half floats are widened inside them, and rounded once."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from fervor._src import basic
from fervor._src.basic import apply
from fervor._src.core import Primitive
from fervor._src.dtypes import DType, working_type
from fervor._src.primitives import Elementwise
from fervor._src.shapes import TensorType
from fervor._src.sizes import Dim

if TYPE_CHECKING:
    from fervor._src.tensor import Tensor

GELU_CUBIC = 0.044715
GELU_SCALE = math.sqrt(2 / math.pi)
_GOLDEN_RATIO = 0x9E3779B97F4A7C15


def rounded_once(function: Callable[..., Tensor]) -> Callable[..., Tensor]:
    def wrapper(x: Tensor, **params: Any) -> Tensor:
        return basic.cast(function(basic.widened(x), **params), x.dtype)

    return wrapper


def normal_cdf(x: Tensor) -> Tensor:
    return 0.5 + 0.5 * apply("erf", x * math.sqrt(0.5))


def approximate_normal_cdf(x: Tensor) -> Tensor:
    return 0.5 + 0.5 * apply("tanh", x * (GELU_SCALE + GELU_SCALE * GELU_CUBIC * (x * x)))


def _below_maximum(x: Tensor, axis: int) -> Tensor:
    return x - basic.reduce("max", x, [axis], keepdims=True)


def _softmax(x: Tensor, *, axis: int) -> Tensor:
    powers = apply("exp", _below_maximum(x, axis))
    return powers * (1 / basic.reduce("add", powers, [axis], keepdims=True))


def _logsoftmax(x: Tensor, *, axis: int) -> Tensor:
    shifted = _below_maximum(x, axis)
    return shifted - apply("log", basic.reduce("add", apply("exp", shifted), [axis], keepdims=True))


def _mix(bits: Tensor) -> Tensor:
    """The output function of SplitMix64."""
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB
    return bits ^ (bits >> 31)


def _unit_interval(bits: Tensor, dtype: DType) -> Tensor:
    """From 0 up to but not including 1, out of as many top bits as `dtype` holds exactly."""
    precision = {DType.float16: 11, DType.bfloat16: 8, DType.float32: 24, DType.float64: 53}[dtype]
    whole = basic.cast(bits >> (64 - precision), DType.int32 if precision < 32 else DType.int64)
    return basic.cast(basic.cast(whole, working_type(dtype)) * 2.0**-precision, dtype)


def _random(key: Tensor, *, count: Dim, dtype: DType, normal: bool) -> Tensor:
    """Element `i` is a hash of the key and `i`, so it can be computed anywhere, in any order."""
    counters = _mix(key) + (basic.cast(basic.iota(count), DType.uint64) + 1) * _GOLDEN_RATIO
    bits = _mix(counters)
    if not normal:
        return _unit_interval(bits, dtype)
    # The Box-Muller transform.
    wide = working_type(dtype)
    other_bits = bits << 32 if wide is DType.float32 else _mix(bits)
    radius = apply("sqrt", -2 * apply("log", 1 - _unit_interval(bits, wide)))
    return basic.cast(radius * apply("cos", 2 * math.pi * _unit_interval(other_bits, wide)), dtype)


relu = Elementwise("relu", "numbers", expand=lambda x: apply("max", x, basic.constant(0, x.dtype)))
silu = Elementwise("silu", "floats", expand=rounded_once(lambda x: x * apply("sigmoid", x)))
gelu = Elementwise("gelu", "floats", expand=rounded_once(lambda x: x * normal_cdf(x)))
gelu_tanh = Elementwise(
    "gelu_tanh", "floats", expand=rounded_once(lambda x: x * approximate_normal_cdf(x))
)
ACTIVATIONS: tuple[Elementwise, ...] = (relu, silu, gelu, gelu_tanh)

softmax: Primitive = Primitive("softmax", lambda x, axis: x, rounded_once(_softmax))
logsoftmax: Primitive = Primitive("logsoftmax", lambda x, axis: x, rounded_once(_logsoftmax))
random: Primitive = Primitive(
    "random", lambda key, count, dtype, normal: TensorType(dtype, (count,)), _random
)
