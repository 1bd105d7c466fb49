"""Activations, and the small normalisations."""

from __future__ import annotations

from collections.abc import Callable

import fervor as fv
from fervor._src import basic
from fervor._src.basic import widened
from fervor._src.onnx.registry import Call, operator
from fervor._src.shapes import as_axis
from fervor._src.sizes import product
from fervor._src.tensor import Tensor

Activation = Callable[..., Tensor]


def _elu(x: Tensor, alpha: float) -> Tensor:
    # The side that is not chosen must not overflow, or its derivative would be a NaN.
    return fv.where(x < 0, alpha * fv.expm1(fv.minimum(x, 0)), x)


def _shrink(x: Tensor, bias: float, lambd: float) -> Tensor:
    return fv.where(x < -lambd, x + bias, fv.where(x > lambd, x - bias, 0))


ACTIVATIONS: dict[str, tuple[Activation, dict[str, float]]] = {
    "Celu": (
        lambda x, alpha: fv.where(x < 0, alpha * fv.expm1(x.clip(max=0) / alpha), x),
        {"alpha": 1.0},
    ),
    "Elu": (_elu, {"alpha": 1.0}),
    "Selu": (
        lambda x, alpha, gamma: gamma * _elu(x, alpha),
        {"alpha": 1.6732631921768188, "gamma": 1.0507010221481323},
    ),
    "HardSigmoid": (
        lambda x, alpha, beta: fv.clip(alpha * x + beta, 0, 1),
        {"alpha": 0.2, "beta": 0.5},
    ),
    "HardSwish": (lambda x: x * fv.clip(x / 6 + 0.5, 0, 1), {}),
    "LeakyRelu": (lambda x, alpha: fv.where(x < 0, alpha * x, x), {"alpha": 0.01}),
    "Mish": (lambda x: x * fv.tanh(fv.softplus(x)), {}),
    "Shrink": (_shrink, {"bias": 0.0, "lambd": 0.5}),
    "Softsign": (lambda x: x / (1 + abs(x)), {}),
    "Swish": (lambda x, alpha: x * fv.sigmoid(alpha * x), {"alpha": 1.0}),
    "ThresholdedRelu": (lambda x, alpha: fv.where(x > alpha, x, 0), {"alpha": 1.0}),
}
"""Each function, with the attributes that it takes and their defaults."""


@operator(*ACTIVATIONS)
def activation(call: Call, x: Tensor) -> Tensor:
    function, defaults = ACTIVATIONS[call.node.op]
    settings = [call.get(name, default) for name, default in defaults.items()]
    return basic.cast(function(widened(x), *settings), x.dtype)


@operator("PRelu", since=7)
def prelu(call: Call, x: Tensor, slope: Tensor) -> Tensor:
    return fv.where(x < 0, x * slope, x)


@operator("Hardmax")
def hardmax(call: Call, x: Tensor) -> Tensor:
    axis = as_axis(call.get("axis", -1 if call.version >= 13 else 1), x.ndim)
    if x.numel() == 0:
        return x
    rows = x if call.version >= 13 else x.reshape((*x.shape[:axis], product(x.shape[axis:])))
    is_first = fv.argmax(rows, axis, keepdims=True) == basic.positions(rows.shape, axis)
    return basic.reshape(basic.cast(is_first, x.dtype), x.shape)


@operator("LpNormalization")
def lp_normalization(call: Call, x: Tensor) -> Tensor:
    is_square, wide = call.choice("p", {1: False, 2: True}, 2), widened(x)
    total = fv.sum(wide * wide if is_square else abs(wide), call.get("axis", -1), keepdims=True)
    total = fv.where(total == 0, 1, total)
    return basic.cast(wide / (fv.sqrt(total) if is_square else total), x.dtype)


@operator("MeanVarianceNormalization")
def mean_variance_normalization(call: Call, x: Tensor) -> Tensor:
    axes, wide = call.get("axes", [0, 2, 3]) or None, widened(x)
    centred = wide - fv.mean(wide, axes, keepdims=True)
    spread = fv.std(wide, axes, keepdims=True) + call.get("epsilon", 1e-9)
    return basic.cast(centred / spread, x.dtype)


@operator("LRN")
def lrn(call: Call, x: Tensor) -> Tensor:
    size, wide = call.get("size"), widened(x)
    widths = [(0, 0), ((size - 1) // 2, size // 2), *[(0, 0)] * (x.ndim - 2)]
    squares = fv.pad(wide * wide, widths)
    total = sum(basic.slice_axis(squares, 1, offset, x.shape[1]) for offset in range(size))
    scale = call.get("bias", 1.0) + call.get("alpha", 1e-4) / size * total
    return basic.cast(wide / scale ** call.get("beta", 0.75), x.dtype)
