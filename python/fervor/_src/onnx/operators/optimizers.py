"""The steps of optimisers, from ONNX's training domain."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence

import fervor as fv
from fervor._src.dtypes import DType
from fervor._src.onnx.registry import Call, operator
from fervor._src.tensor import Tensor

_DOMAIN = "ai.onnx.preview.training."


def _each(
    call: Call, tensors: Sequence[Tensor], kinds: int, step: Callable[..., tuple[Tensor, ...]]
) -> tuple[Tensor, ...]:
    """The tensors come kind by kind: all the weights, all the gradients, and so on."""
    count, rest = divmod(len(tensors), kinds)
    if rest or not count:
        raise ValueError(f"it needs {kinds} tensors for each weight, but has {len(tensors)}")
    results = []
    for x, gradient, *state in (tensors[index::count] for index in range(count)):
        new = step(x, call.get("norm_coefficient", 0.0) * x + gradient, *state)
        results.append([y.cast(x.dtype) for y in new])
    return tuple(itertools.chain(*zip(*results, strict=True)))


@operator(_DOMAIN + "Adagrad")
def adagrad(call: Call, rate: Tensor, time: Tensor, *tensors: Tensor) -> tuple[Tensor, ...]:
    rate = rate / (1 + time.cast(rate.dtype) * call.get("decay_factor", 0.0))

    def step(x: Tensor, gradient: Tensor, squares: Tensor) -> tuple[Tensor, ...]:
        squares = squares + gradient * gradient
        return x - rate * gradient / (fv.sqrt(squares) + call.get("epsilon", 1e-6)), squares

    return _each(call, tensors, 3, step)


@operator(_DOMAIN + "Momentum")
def momentum(call: Call, rate: Tensor, time: Tensor, *tensors: Tensor) -> tuple[Tensor, ...]:
    looks_ahead = call.choice("mode", {"standard": False, "nesterov": True})
    alpha = call.get("alpha")

    def step(x: Tensor, gradient: Tensor, velocity: Tensor) -> tuple[Tensor, ...]:
        velocity = alpha * velocity + fv.where(time > 0, call.get("beta") * gradient, gradient)
        return x - rate * (gradient + alpha * velocity if looks_ahead else velocity), velocity

    return _each(call, tensors, 3, step)


@operator(_DOMAIN + "Adam")
def adam(call: Call, rate: Tensor, time: Tensor, *tensors: Tensor) -> tuple[Tensor, ...]:
    alpha, beta, steps = call.get("alpha", 0.9), call.get("beta", 0.999), time.cast(DType.float64)
    correction = fv.where(time > 0, fv.sqrt(1 - beta**steps) / (1 - alpha**steps), 1)
    rate = rate * correction.cast(rate.dtype)

    def step(x: Tensor, gradient: Tensor, mean: Tensor, squares: Tensor) -> tuple[Tensor, ...]:
        mean = alpha * mean + (1 - alpha) * gradient
        squares = beta * squares + (1 - beta) * gradient * gradient
        x = x - rate * mean / (fv.sqrt(squares) + call.get("epsilon", 1e-6))
        return (1 - call.get("norm_coefficient_post", 0.0)) * x, mean, squares

    return _each(call, tensors, 4, step)
