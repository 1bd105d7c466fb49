"""Tensors that are big enough to be shared among threads, with sizes that divide badly."""

import numpy as np
import pytest
from checks import both, check_cases, sample

import fervor as fv


def with_module(*functions):
    """Cases for functions whose first argument is `fv` or `np`."""
    return {
        f"line {f.__code__.co_firstlineno}": [lambda x, f=f, m=m: f(m, x) for m in (fv, np)]
        for f in functions
    }


def softmax(m, x, axis):
    powers = m.exp(x - x.max(axis, keepdims=True))
    return powers / powers.sum(axis, keepdims=True)


@pytest.mark.parametrize("shape", [(1031, 517), (3, 200_003), (200_003, 3)], ids=str)
def test_large_tensors(shape):
    rows = np.random.default_rng(0).integers(0, shape[0], shape[0])
    cases = both(
        lambda x: x.T[::-1] * 2,
        lambda x: (x * x).mean(),
        lambda x: x.var(0),
        lambda x: abs(x).mean(1),
        lambda x: x.argmax(0),
        lambda x: x.argmin(1),
        lambda x: (x > 0).cumsum(0),
        lambda x: (x > 0).cumsum(1),
        lambda x: x[rows] - x,
    )
    cases |= with_module(
        lambda m, x: softmax(m, x, 0) * shape[0],
        lambda m, x: softmax(m, x, 1) * shape[1],
        lambda m, x: m.concatenate([x, -x], 1),
        lambda m, x: m.tanh((x + 1).T[:300] @ x[:, :301] / shape[0]),
    )
    cases["scatter"] = (
        lambda x: fv.zeros(shape, dtype=fv.int64).at[rows].add(1),
        lambda x: np.broadcast_to(np.bincount(rows, minlength=shape[0])[:, None], shape),
    )
    check_cases(cases, [sample(shape)], slack=10)


@pytest.mark.parametrize("shape", [(3001, 5), (1001, 16), (701, 37), (211, 100)], ids=str)
def test_short_rows_go_in_blocks(shape):
    def normed(m, x):
        centred = x - x.mean(1, keepdims=True)
        return centred / m.sqrt((centred * centred).mean(1, keepdims=True) + 1)

    cases = with_module(
        lambda m, x: softmax(m, x, 1),
        normed,
        lambda m, x: m.where((x > 1.9).any(1, keepdims=True), x, x.min(1, keepdims=True)),
    )
    x = sample(shape)
    x[7, -1] = x[8, 0] = np.nan
    check_cases(cases, [x])


@pytest.mark.parametrize("dtype", [fv.float32, fv.int64], ids=str)
def test_transposed_operands_go_in_tiles(dtype):
    cases = both(
        lambda x, y: x.mT,
        lambda x, y: x.mT[:, :, ::-1] * y,
        lambda x, y: x.T[1:, :9] + 1,
        lambda x, y: x[:, :75].mT - y[:, :, :75].mT,
    )
    check_cases(cases, [sample((11, 139, 75), dtype), sample((11, 75, 139), dtype)], dtype)
