"""Layers and losses as functions of tensors. Channels and features lie along the last axis."""

from __future__ import annotations

from fervor._src.autograd import cells
from fervor._src.basic import widened
from fervor._src.convert import TensorLike, as_float, as_tensor
from fervor._src.dtypes import working_type
from fervor._src.ops.attention import embedding, scaled_dot_product_attention
from fervor._src.ops.binary import minimum, softplus, where
from fervor._src.ops.convolution import conv1d, conv1d_transpose, conv2d, conv2d_transpose
from fervor._src.ops.creation import one_hot
from fervor._src.ops.pooling import avg_pool1d, avg_pool2d, max_pool1d, max_pool2d
from fervor._src.ops.random import uniform
from fervor._src.ops.reductions import layer_norm, logsoftmax, rms_norm, softmax
from fervor._src.ops.unary import gelu, relu, sigmoid, silu, tanh
from fervor._src.shapes import as_axis
from fervor._src.sharding.placing import own_randomness
from fervor._src.sizes import product
from fervor._src.tensor import Tensor
from fervor.nn._losses import (
    binary_cross_entropy,
    binary_cross_entropy_with_logits,
    cross_entropy_loss,
    huber_loss,
    kl_div,
    l1_loss,
    mse_loss,
    nll_loss,
    smooth_l1_loss,
)
from fervor.nn.init import he_normal, he_uniform, xavier_normal, xavier_uniform

cross_entropy = cross_entropy_loss
log_softmax = logsoftmax


def linear(x: TensorLike, weight: TensorLike, bias: TensorLike | None = None) -> Tensor:
    """`x @ weight + bias`, so the weight is `[inputs, outputs]`."""
    y = as_tensor(x) @ weight
    return y if bias is None else y + bias


def leaky_relu(x: TensorLike, negative_slope: float = 0.01) -> Tensor:
    x = as_float(x)
    return where(x > 0, x, x * negative_slope)


def elu(x: TensorLike, alpha: float = 1.0) -> Tensor:
    x = as_float(x)
    return where(x > 0, x, alpha * where(x > 0, 0, x).expm1())


def relu6(x: TensorLike) -> Tensor:
    return minimum(relu(x), 6)


def dropout(x: TensorLike, p: float = 0.5, training: bool = True) -> Tensor:
    """Zeroes each element with probability `p`, and scales the others to keep the mean."""
    if not 0 <= p <= 1:
        raise ValueError(f"dropout: p is a probability, but got {p}")
    x = as_float(x)
    if not training or p == 0:
        return +x
    with own_randomness(x):
        kept = uniform(x.shape, dtype=working_type(x.dtype), device=x.device) >= p
    return where(kept, x * (1 / (1 - p) if p < 1 else 0), 0)


def _affine(
    x: Tensor, weight: TensorLike | None, bias: TensorLike | None, axis: int, name: str
) -> Tensor:
    x = x if weight is None else x * _per_channel(weight, x, axis, name)
    return x if bias is None else x + _per_channel(bias, x, axis, name)


def _per_channel(values: TensorLike, x: Tensor, axis: int, name: str) -> Tensor:
    values = as_tensor(values)
    if values.shape != (x.shape[axis],):
        raise ValueError(
            f"{name}: the input of shape {x.shape} has {x.shape[axis]} channels along axis {axis}, "
            f"but a parameter or a statistic has the shape {values.shape}"
        )
    return values.reshape(x.shape[axis], *[1] * (x.ndim - axis - 1))


def batch_norm(
    x: TensorLike,
    running_mean: Tensor | None,
    running_var: Tensor | None,
    weight: TensorLike | None = None,
    bias: TensorLike | None = None,
    training: bool = False,
    momentum: float = 0.1,
    eps: float = 1e-5,
    axis: int = -1,
) -> Tensor:
    """Normalises each channel by the running statistics, or in training by the batch's own.

    Training moves the running ones towards the batch's, in place, by the fraction `momentum`.
    """
    x = as_float(x)
    axis = as_axis(axis, x.ndim)
    wide = widened(x)
    if not training and running_mean is not None and running_var is not None:
        centred = wide - _per_channel(running_mean, x, axis, "batch_norm")
        variance = _per_channel(running_var, x, axis, "batch_norm").cast(wide.dtype)
    else:
        others = [each for each in range(x.ndim) if each != axis]
        count = product([x.shape[each] for each in others])
        if count < 2:
            raise ValueError(f"batch_norm needs two values of each channel, but got {x.shape}")
        mean = wide.mean(others, keepdims=True)
        centred = wide - mean
        variance = (centred * centred).mean(others, keepdims=True)
        for running, now in ((running_mean, mean), (running_var, variance * (count / (count - 1)))):
            if running is not None:
                change = now.detach() - _per_channel(running, x, axis, "batch_norm")
                cells.assign(running, running + momentum * change.reshape(running.shape))
    normalised = centred * (variance + eps).rsqrt()
    return _affine(normalised, weight, bias, axis, "batch_norm").cast(x.dtype)


def group_norm(
    x: TensorLike,
    num_groups: int,
    weight: TensorLike | None = None,
    bias: TensorLike | None = None,
    eps: float = 1e-5,
) -> Tensor:
    """Normalises each example of `[batch, *size, channels]` over each group of channels."""
    x = as_float(x)
    if x.ndim < 2 or num_groups < 1 or x.shape[-1] % num_groups != 0:
        raise ValueError(
            f"group_norm: the last axis of {x.shape} does not make {num_groups} groups"
        )
    grouped = x.reshape(*x.shape[:-1], num_groups, x.shape[-1] // num_groups)
    normalised = layer_norm(grouped, eps=eps, axis=(*range(1, x.ndim - 1), x.ndim))
    return _affine(normalised.reshape(x.shape), weight, bias, x.ndim - 1, "group_norm")


def normalize(x: TensorLike, axis: int = -1, eps: float = 1e-12) -> Tensor:
    """Scales vectors to a length of 1, or of less if they are shorter than `eps`."""
    x = as_float(x)
    wide = widened(x)
    squares = (wide * wide).sum(axis, keepdims=True)
    return (wide * where(squares > eps * eps, squares, eps * eps).rsqrt()).cast(x.dtype)


__all__ = [
    "avg_pool1d",
    "avg_pool2d",
    "batch_norm",
    "binary_cross_entropy",
    "binary_cross_entropy_with_logits",
    "conv1d",
    "conv1d_transpose",
    "conv2d",
    "conv2d_transpose",
    "cross_entropy",
    "cross_entropy_loss",
    "dropout",
    "elu",
    "embedding",
    "gelu",
    "group_norm",
    "he_normal",
    "he_uniform",
    "huber_loss",
    "kl_div",
    "l1_loss",
    "layer_norm",
    "leaky_relu",
    "linear",
    "log_softmax",
    "logsoftmax",
    "max_pool1d",
    "max_pool2d",
    "mse_loss",
    "nll_loss",
    "normalize",
    "one_hot",
    "relu",
    "relu6",
    "rms_norm",
    "scaled_dot_product_attention",
    "sigmoid",
    "silu",
    "smooth_l1_loss",
    "softmax",
    "softplus",
    "tanh",
    "xavier_normal",
    "xavier_uniform",
]
