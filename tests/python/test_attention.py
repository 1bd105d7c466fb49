"""Attention, against the whole matrix of scores in NumPy."""

import re

import numpy as np
import pytest
from checks import assert_same, check_derivatives, exact, sample

import fervor as fv

attend = fv.scaled_dot_product_attention


def reference(q, k, v, g, mask=None, causal=False, scale=None):
    """The result, and the gradients for the cotangent `g`."""
    shapes, scale = [k.shape, v.shape], scale or q.shape[-1] ** -0.5
    k, v = (np.repeat(exact(x), q.shape[-3] // x.shape[-3], -3) for x in (k, v))
    scores = q @ k.mT * scale
    if mask is not None:
        scores = np.where(mask, scores, -np.inf) if mask.dtype == bool else scores + mask
    if causal:
        scores = np.where(np.tri(*scores.shape[-2:], dtype=bool), scores, -np.inf)
    powers = np.exp(scores - scores.max(-1, keepdims=True))
    weights = np.nan_to_num(powers / powers.sum(-1, keepdims=True))
    slopes = g @ v.mT
    slopes = weights * (slopes - (slopes * weights).sum(-1, keepdims=True)) * scale
    shared = zip((slopes.mT @ q, weights.mT @ g), shapes, strict=True)
    return weights @ v, slopes @ k, *[x.reshape(*s[:-2], -1, *s[-2:]).sum(-3) for x, s in shared]


def with_gradients(q, k, v, g, *mask, **settings):
    y, pullback = fv.vjp(lambda *xs: attend(*xs, *mask, **settings), q, k, v)
    return y, *pullback(g)


def operands(heads, key_heads, queries, keys, width, value_width, dtype=fv.float32):
    sizes = (heads, queries, width), (key_heads, keys, width), (key_heads, keys, value_width)
    shapes = *sizes, (heads, queries, value_width)
    return [sample((2, *shape), dtype, seed=i) for i, shape in enumerate(shapes)]


@pytest.mark.parametrize("causal", [False, True])
@pytest.mark.parametrize(
    "sizes",
    [
        (4, 4, 16, 16, 8, 8),
        (4, 2, 70, 150, 19, 5),
        (1, 1, 333, 200, 64, 33),
        (3, 1, 1, 9, 1, 2),
        (20, 2, 3, 141, 19, 10),
    ],
)
def test_values_and_gradients(sizes, causal):
    arrays = operands(*sizes)
    expected = reference(*arrays, causal=causal)
    assert_same(attend(*arrays[:3], is_causal=causal), expected[0], fv.float32, slack=10)
    for actual, wanted in zip(with_gradients(*arrays, is_causal=causal), expected, strict=True):
        assert_same(actual, wanted, fv.float32, slack=10)


@pytest.mark.parametrize("kind", ["bool", "float"])
@pytest.mark.parametrize("queries", [2, 67])
def test_masks_broadcast_and_may_hide_a_whole_row(kind, queries):
    arrays = operands(2, 2, queries, 90, 8, 8, fv.float64)
    mask = sample((2, 1, queries, 90), fv.bool)
    mask[:, :, 1] = mask[:, :, 0, :80] = False
    if kind == "float":
        mask = np.where(mask, sample(mask.shape, fv.float64), -np.inf)[0, 0]
    results = fv.compile(with_gradients)(*arrays, mask, scale=3.0)
    for actual, expected in zip(results, reference(*arrays, mask, scale=3), strict=True):
        assert_same(actual, expected, slack=10)
    assert not results[0][:, :, 1].any()
    assert_same(attend(*arrays[:3], mask, scale=3.0), results[0].to_numpy(), slack=10)


def test_second_derivatives_with_those_of_the_mask():
    q, k, v, _ = operands(2, 1, 3, 4, 2, 3, fv.float64)
    check_derivatives(lambda *xs: [attend(*xs, is_causal=True)], [q, k, v], wrap=fv.compile)
    bias = sample((3, 4), fv.float64)
    check_derivatives(lambda q, bias: [attend(q, k, v, bias)], [q, bias], 1, fv.compile)


def test_dropout_is_the_same_in_both_passes():
    q, k, _, g = operands(2, 2, 70, 80, 4, 80)
    v = np.broadcast_to(np.eye(80, dtype=np.float32), (2, 2, 80, 80))
    fv.seed(1)
    weights, dq, _, dv = (x.to_numpy() for x in with_gradients(q, k, v, g, dropout_p=0.25))
    kept = weights != 0
    assert abs(kept.mean() - 0.75) < 0.01
    assert abs(kept.mean(-1) - 0.75).max() < 0.25 > abs(kept.mean(-2) - 0.75).max()
    whole = attend(q, k, v, dropout_p=0.25, training=False).to_numpy()
    np.testing.assert_allclose(weights, whole * kept / 0.75, 1e-5)
    np.testing.assert_allclose(dv, weights.mT @ g, 1e-4, 1e-5)
    fv.seed(1)
    slope = fv.compile(lambda q: fv.jvp(lambda q: attend(q, k, v, dropout_p=0.25), [q], [q])[1])(q)
    np.testing.assert_allclose(np.vdot(slope.to_numpy(), g), np.vdot(dq, q), 1e-3)


def test_batches_and_dynamic_sizes():
    dims = {position: {2: "tokens"} for position in range(4)} | {4: {1: "tokens"}}
    batched = fv.compile(fv.vmap(with_gradients), dynamic_dims=dims, fullgraph=True)
    for tokens in 5, 77:
        arrays, mask = operands(2, 2, tokens, tokens, 4, 4), sample((2, tokens), fv.bool)
        expected = reference(*arrays, mask[:, None, None])
        for actual, wanted in zip(batched(*arrays, mask), expected, strict=True):
            assert_same(actual, wanted, fv.float32, slack=10)
    assert batched.stats.misses == 1


def test_views_of_one_projection_and_a_mask_are_not_copied():
    def layer(fused, mask):
        q, k, v = (fused[:, :, i].transpose(1, 2) for i in range(3))
        return attend(q, k, v, mask).transpose(1, 2)

    fused, mask = sample((2, 9, 3, 4, 8)), sample((2, 1, 1, 9), fv.bool)
    compiled = fv.compile(layer)
    assert len(compiled.explain(fused, mask).kernels) == 1
    q, k, v = fused.transpose(2, 0, 3, 1, 4)
    assert_same(compiled(fused, mask), reference(q, k, v, q, mask)[0].swapaxes(1, 2), fv.float32)


def test_memory_is_linear_in_the_length():
    def gradient(q, mask):
        return fv.grad(lambda q: attend(q, q, q, mask, 0.1, is_causal=True).sum())(q)

    q, mask = sample((1, 2, 8192, 8)), sample((8192,), fv.bool)
    summary = str(fv.compile(gradient).explain(q, mask))
    assert int(re.search(r"(\d+) bytes of intermediate", summary)[1]) < 8 * q.nbytes


def test_half_floats_matrices_and_empty_sizes():
    q, k, v, g = operands(1, 1, 5, 6, 4, 3, fv.float16)
    assert_same(attend(q[0, 0], k[0, 0], v[0, 0]), reference(q, k, v, g)[0][0, 0], fv.float16)
    for sizes in (2, 2, 0, 3, 4, 4), (2, 2, 3, 0, 4, 4), (2, 2, 3, 3, 4, 0):
        arrays = operands(*sizes)
        for actual, like in zip(with_gradients(*arrays), arrays[3:] + arrays[:3], strict=True):
            assert_same(actual, np.zeros_like(like))


def test_bad_operands():
    q, k, v, _ = operands(4, 2, 5, 6, 4, 3)
    with pytest.raises(ValueError, match="differ in width"):
        attend(q, v, v)
    with pytest.raises(ValueError, match="3 heads of queries cannot share 2"):
        attend(q[:, :3], k, v)
    with pytest.raises(ValueError, match="does not broadcast"):
        attend(q, k, v, np.ones((6, 5), bool))
    with pytest.raises(TypeError, match="a mask is of bools"):
        attend(q, k, v, np.ones((5, 6), int))
    with pytest.raises(ValueError, match="probability"):
        attend(q, k, v, dropout_p=2)


def test_embedding():
    weight, indices = sample((5, 19)), np.array([[4, 0, 4], [1, 4, 0]])
    assert_same(fv.embedding(indices, weight), weight[indices])
    counts = fv.grad(lambda w: fv.embedding(indices, w).sum())(weight)
    assert_same(counts, np.tile([[2], [1], [0], [0], [3]], 19), fv.float32)
