"""ONNX-ML's support vector machines, which follow LIBSVM."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

import fervor as fv
from fervor._src import basic
from fervor._src.dtypes import DType
from fervor._src.onnx.operators.features import class_labels, examples, transformed
from fervor._src.onnx.operators.lookups import ML, listed, picked
from fervor._src.onnx.registry import Call, operator
from fervor._src.tensor import Tensor

_LEAST_CHANCE = 1e-7


def _similarities(call: Call, x: Tensor, count: int) -> Tensor:
    vectors = fv.from_dlpack(listed(call, "support_vectors").reshape(count, -1))
    gamma, offset, degree = call.get("kernel_params", None) or (0.0, 0.0, 0.0)

    def radial() -> Tensor:
        # The terms nearly cancel for close points, so they need more precision than the result.
        a, b = x.cast(DType.float64), vectors.cast(DType.float64)
        squares = fv.sum(a * a, 1, keepdims=True) + fv.sum(b * b, 1) - 2 * (a @ b.T)
        return fv.exp((-gamma * squares).cast(x.dtype))

    kernels: dict[str, Callable[[], Tensor]] = {
        "LINEAR": lambda: x @ vectors.T,
        "POLY": lambda: (gamma * (x @ vectors.T) + offset) ** degree,
        "SIGMOID": lambda: fv.tanh(gamma * (x @ vectors.T) + offset),
        "RBF": radial,
    }
    return call.choice("kernel_type", kernels, "LINEAR")()


@operator(ML + "SVMRegressor")
def regressor(call: Call, x: Tensor) -> Tensor:
    x, count = examples(x), call.get("n_supports", 0)
    terms = _similarities(call, x, count) if count else x
    y = terms @ listed(call, "coefficients")[:, None] + call.get("rho")[0]
    return (
        fv.where(y > 0, 1, -fv.ones_like(y)) if call.get("one_class", 0) else transformed(call, y)
    )


def _coupled(wins: Tensor) -> Tensor:
    """The chance of each class, from that of each beating each: Wu, Lin and Weng's method."""
    count, losses = wins.shape[1], wins.swap_axes(1, 2)
    places = basic.iota(count)
    form = fv.where(
        places[:, None] == places, fv.sum(losses * losses, 2, keepdims=True), -losses * wins
    )

    def gradient(chances: Tensor) -> tuple[Tensor, Tensor]:
        slopes = fv.sum(form * chances[:, None], 2)
        return slopes, fv.sum(slopes * chances, 1, keepdims=True)

    def is_unsettled(chances: Tensor) -> Tensor:
        slopes, level = gradient(chances)
        return fv.max(abs(slopes - level), 1, keepdims=True) >= 0.005 / count

    def adjust(chances: Tensor, k: Tensor) -> tuple[Tensor, None]:
        slopes, level = gradient(chances)
        own = basic.gather(basic.gather(form, k, 1), k, 1)[:, None]
        change = (level - basic.gather(slopes, k, 1)[:, None]) / own
        return fv.where(places == k, chances + change, chances) / (1 + change), None

    def sweep(state: Any) -> Any:
        number, chances = state
        return number + 1, fv.where(
            is_unsettled(chances), fv.scan(adjust, chances, places)[0], chances
        )

    start = fv.constant(0), fv.full(wins.shape[:2], 1 / count, dtype=wins.dtype)
    chances: Tensor = fv.while_loop(
        lambda s: (s[0] < 100) & fv.any(is_unsettled(s[1])), sweep, start
    )[1]
    return chances


@operator(ML + "SVMClassifier")
def classifier(call: Call, x: Tensor) -> tuple[Any, Tensor]:
    x, labels, counts = examples(x), class_labels(call), call.get("vectors_per_class", [])
    coefficients, classes = listed(call, "coefficients"), len(labels)
    if not sum(counts):
        scores = x @ coefficients.reshape(classes, -1).T + call.get("rho")[0]
        return picked(labels, fv.argmax(scores)), transformed(call, scores)
    # Each pair of classes has a machine, made of the vectors of those two.
    firsts, seconds = np.triu_indices(classes, 1)
    owners, coefficients = (
        np.repeat(np.arange(classes), counts)[:, None],
        coefficients.reshape(classes - 1, -1).T,
    )
    weights = coefficients[:, seconds - 1] * (owners == firsts) + coefficients[:, firsts] * (
        owners == seconds
    )
    scores = _similarities(call, x, sum(counts)) @ weights + listed(call, "rho")
    votes = fv.sum(fv.one_hot(fv.where(scores > 0, firsts, seconds), classes), 1)
    if call.get("prob_a", None):
        chances = fv.sigmoid(-(scores * listed(call, "prob_a") + listed(call, "prob_b")))
        chances = chances.clip(_LEAST_CHANCE, 1 - _LEAST_CHANCE)
        pairs = np.zeros((classes, classes), np.int64)
        pairs[firsts, seconds] = pairs[seconds, firsts] = np.arange(len(firsts))
        wins = fv.gather(chances, pairs, 1)
        scores = _coupled(fv.triu(wins, 1) + fv.tril(1 - wins, -1))
    elif classes == 2:
        scores = fv.concatenate([-scores, scores], 1)
    return picked(labels, fv.argmax(votes)), transformed(call, scores)
