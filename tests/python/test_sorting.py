"""Sorting, against NumPy's stable sort."""

import numpy as np
import pytest
from checks import assert_same, check_derivatives, sample

import fervor as fv


def descending(x):
    return x.shape[-1] - 1 - np.argsort(x[..., ::-1], stable=True)[..., ::-1]


@pytest.mark.parametrize("dtype", [fv.float32, fv.float64, fv.float16, fv.int8, fv.uint64, fv.bool])
def test_order_is_stable_with_nan_last(dtype):
    for shape in (3, 20), (2, 128), (2, 1000), (0, 4), (4, 0):
        x = sample(shape, dtype)
        if dtype.is_float() and x.size:
            x = x.round(1)
            x[0, :8] = [0.0, np.nan, -0.0, np.inf, -np.nan, -np.inf, 0.0, -0.0]
        assert_same(fv.argsort(x), np.argsort(x, stable=True))
        assert_same(fv.argsort(x, descending=True), descending(x))


def test_axes():
    x = sample((4, 3, 5))
    for axis in 0, -2, None:
        assert_same(fv.constant(x).sort(axis), np.sort(x, axis))


@pytest.mark.parametrize("k", [0, 1, 7, 48, 49, 200, 1999, 2000])
def test_top_k(k):
    x = np.stack([sample((2000,)).round(2), np.arange(2000), -np.arange(2000)]).astype(np.float32)
    values, indices = fv.top_k(x, k)
    assert_same(indices, descending(x)[:, :k])
    assert_same(values, np.sort(x)[:, ::-1][:, :k])
    assert_same(fv.top_k(x, k, largest=False).indices, np.argsort(x, stable=True)[:, :k])


def test_transforms():
    def function(x):
        return [fv.vmap(fv.sort)(x) ** 2, fv.top_k(x, 2, 0).values.sin()]

    check_derivatives(function, [sample((4, 5), fv.float64)], wrap=fv.compile)
    halves = fv.compile(lambda x: fv.top_k(x, x.shape[0] // 2)[0], dynamic_dims={0: {0: "n"}})
    for n in 6, 101:
        assert_same(halves(sample((n,))), np.sort(sample((n,)))[::-1][: n // 2])
    assert halves.stats.misses == 1


def test_too_many():
    with pytest.raises(ValueError, match="cannot take 4 elements from an axis of size 3"):
        fv.top_k(sample((3,)), 4)
