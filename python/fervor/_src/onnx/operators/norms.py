"""Normalisation, and the activations that are made of several steps."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from fervor._src import basic
from fervor._src.basic import widened
from fervor._src.onnx import values
from fervor._src.onnx.operators.products import is_weight
from fervor._src.onnx.registry import Call, operator
from fervor._src.ops import reductions, unary
from fervor._src.shapes import as_axis
from fervor._src.sizes import product
from fervor._src.tensor import Tensor


def _per_channel(parameter: Tensor, x: Tensor) -> Tensor:
    return basic.reshape(parameter, (*parameter.shape, *[1] * (x.ndim - 1 - parameter.ndim)))


def _moments(call: Call, x: Tensor, axes: Sequence[int]) -> tuple[Tensor, Tensor, Tensor]:
    """The mean, the variance, and the factor that makes the variance 1."""
    mean = reductions.mean(x, axis=tuple(axes), keepdims=True)
    variance = reductions.mean(unary.square(x - mean), axis=tuple(axes), keepdims=True)
    return mean, variance, unary.rsqrt(variance + call.get("epsilon", 1e-5))


@operator("BatchNormalization", since=7)
def batch_normalization(
    call: Call, x: Tensor, scale: Tensor, bias: Tensor, mean: Tensor, variance: Tensor
) -> tuple[Tensor, ...]:
    wide, settings = widened(x), [scale, bias, mean, variance]
    if call.get("training_mode", 0) or call.wants(1):
        own_mean, own_variance, factor = _moments(call, wide, [0, *range(2, x.ndim)])
        y = (wide - own_mean) * factor * _per_channel(scale, x) + _per_channel(bias, x)
        momentum = call.get("momentum", 0.9)
        running = [
            basic.cast(old * momentum + basic.reshape(new, old.shape) * (1 - momentum), old.dtype)
            for old, new in ((mean, own_mean), (variance, own_variance))
        ]
        return basic.cast(y, x.dtype), *running

    def affine() -> tuple[Tensor, Tensor]:
        factor = widened(scale) / unary.sqrt(widened(variance) + call.get("epsilon", 1e-5))
        return factor, widened(bias) - widened(mean) * factor

    is_constant = all(is_weight(call, each) for each in settings)
    factor, shift = call.interpreter.once(call.node, settings, affine) if is_constant else affine()
    return (basic.cast(wide * _per_channel(factor, x) + _per_channel(shift, x), x.dtype),)


@operator("InstanceNormalization", since=6)
def instance_normalization(call: Call, x: Tensor, scale: Tensor, bias: Tensor) -> Tensor:
    wide = widened(x)
    mean, _, factor = _moments(call, wide, range(2, x.ndim))
    y = (wide - mean) * factor * _per_channel(scale, x) + _per_channel(bias, x)
    return basic.cast(y, x.dtype)


@operator("GroupNormalization", since=18)
def group_normalization(call: Call, x: Tensor, scale: Tensor, bias: Tensor) -> Tensor:
    groups = call.get("num_groups")
    grouped = basic.reshape(widened(x), (x.shape[0], groups, product(x.shape[1:]) // groups))
    mean, _, factor = _moments(call, grouped, [2])
    y = (grouped - mean) * factor
    # Until opset 21 there was a scale for each group, not for each channel.
    y = y if call.version < 21 else basic.reshape(y, x.shape)
    y = y * _per_channel(scale, y) + _per_channel(bias, y)
    return basic.cast(basic.reshape(y, x.shape), x.dtype)


def _last_axes(call: Call, x: Tensor) -> tuple[int, ...]:
    return tuple(range(as_axis(call.get("axis", -1), x.ndim), x.ndim))


@operator("LayerNormalization")
def layer_normalization(
    call: Call, x: Tensor, scale: Tensor, bias: Tensor | None = None
) -> tuple[Tensor, ...]:
    wide, stash = widened(x), values.dtype_of(call.get("stash_type", 1))
    mean, _, factor = _moments(call, wide, _last_axes(call, x))
    y = (wide - mean) * factor * scale
    y = y if bias is None else y + bias
    return basic.cast(y, x.dtype), basic.cast(mean, stash), basic.cast(factor, stash)


@operator("RMSNormalization", since=23)
def rms_normalization(call: Call, x: Tensor, scale: Tensor) -> Tensor:
    y = reductions.rms_norm(x, None, call.get("epsilon", 1e-5), _last_axes(call, x))
    return basic.cast(y, scale.dtype) * scale


def _fine_logsoftmax(x: Tensor, axis: int) -> Tensor:
    """Leaves the maximum's 1 out of the sum, so that a result near 0 keeps its digits."""
    if x.numel() == 0:
        return x
    shifted = widened(x) - basic.reduce("max", widened(x), [axis], keepdims=True)
    is_peak = basic.cast(shifted == 0, shifted.dtype)
    rest = basic.reduce("add", unary.exp(shifted) - is_peak, [axis], keepdims=True)
    ties = basic.reduce("add", is_peak, [axis], keepdims=True) - 1
    return basic.cast(shifted - unary.log1p(rest + ties), x.dtype)


@operator("Softmax", "LogSoftmax")
def softmax(call: Call, x: Tensor) -> Tensor:
    function: Callable[[Tensor, int], Tensor] = (
        reductions.softmax if call.node.op == "Softmax" else _fine_logsoftmax
    )
    axis = as_axis(call.get("axis", 1 if call.version < 13 else -1), x.ndim)
    if call.version >= 13 or axis == x.ndim - 1:
        return function(x, axis)
    # It used to work on all the axes from that one on.
    rows = basic.reshape(x, (*x.shape[:axis], product(x.shape[axis:])))
    return basic.reshape(function(rows, axis), x.shape)


@operator("Gelu", since=20)
def gelu(call: Call, x: Tensor) -> Tensor:
    return unary.gelu(x, call.get("approximate", "none"))
