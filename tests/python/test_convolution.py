"""Convolution and pooling, against loops over the taps in NumPy."""

import itertools

import numpy as np
import pytest
from checks import assert_same, check_derivatives, exact, sample

import fervor as fv
from fervor._src.kernels import prepacked

CONVOLUTIONS = {1: fv.conv1d, 2: fv.conv2d, 3: fv.conv3d}
TRANSPOSES = {1: fv.conv1d_transpose, 2: fv.conv2d_transpose, 3: fv.conv3d_transpose}


def taps(shape, size, stride, dilation):
    """Each tap, with the subscript of the pixels of a padded image that it reads."""
    counts = [
        (n - (k - 1) * d - 1) // s + 1
        for n, k, s, d in zip(shape[1:-1], size, stride, dilation, strict=True)
    ]
    for tap in itertools.product(*map(range, size)):
        axes = zip(tap, counts, stride, dilation, strict=True)
        yield tap, (slice(None), *[slice(t * d, t * d + (n - 1) * s + 1, s) for t, n, s, d in axes])


def reference(x, w, stride, dilation, padding, groups):
    """The result, a cotangent for it, and the gradients that this gives."""
    padded = np.pad(exact(x), [(0, 0), *padding, (0, 0)])
    w = exact(w).reshape(*w.shape[:-1], groups, -1)
    grouped = padded.reshape(*padded.shape[:-1], groups, -1)
    places = list(taps(padded.shape, w.shape[:-3], stride, dilation))
    y = sum(np.einsum("...gc,cgf->...gf", grouped[at], w[tap], optimize=True) for tap, at in places)
    g = sample(y.shape, seed=5).astype(y.dtype)
    dx, dw = np.zeros_like(grouped), np.zeros_like(w)
    for tap, at in places:
        dx[at] += np.einsum("...gf,cgf->...gc", g, w[tap], optimize=True)
        rows = [a.reshape(-1, *a.shape[-2:]) for a in (grouped[at], g)]
        dw[tap] = np.einsum("pgc,pgf->cgf", *rows, optimize=True)
    inside = [slice(a, a + n) for (a, _), n in zip(padding, x.shape[1:-1], strict=True)]
    return [a.reshape(*a.shape[:-2], -1) for a in (y, g, dx[:, *inside], dw)]


def assert_near(actual, expected, tolerance=1e-5):
    assert actual.shape == expected.shape
    assert np.abs(actual.to_numpy() - expected).max() <= tolerance * np.abs(expected).max()


# The image, the filter, stride, dilation, padding and groups.
CASES = [
    ((2, 9, 7, 5), (3, 3, 5, 21), (1, 1), (1, 1), [(1, 1), (1, 1)], 1),
    ((3, 21, 18, 40), (3, 3, 40, 72), (1, 1), (1, 1), [(1, 1), (0, 2)], 1),
    ((1, 45, 40, 3), (7, 7, 3, 70), (2, 2), (1, 1), [(3, 3), (3, 3)], 1),
    ((2, 7, 8, 300), (1, 1, 300, 33), (2, 3), (1, 1), [(0, 0), (0, 0)], 1),
    ((2, 11, 12, 6), (2, 3, 2, 9), (1, 2), (2, 1), [(0, 3), (4, 1)], 3),
    ((2, 30, 12, 43), (3, 3, 1, 43), (2, 1), (1, 2), [(1, 1), (0, 0)], 43),
    ((2, 700, 4), (5, 1, 8), (3,), (2,), [(9, 1)], 4),
    ((1, 9, 37, 24), (2, 5, 1, 24), (1, 2), (1, 1), [(1, 0), (2, 2)], 24),
    ((1, 6, 210, 80), (3, 3, 80, 16), (1, 1), (1, 1), [(0, 0), (1, 1)], 1),
    ((2, 5, 6, 7, 3), (2, 3, 2, 3, 4), (2, 1, 2), (1, 1, 1), [(1, 0), (1, 1), (0, 1)], 1),
]


@pytest.mark.parametrize("case", CASES, ids=lambda case: "x".join(map(str, case[1])))
def test_convolution_and_its_gradients(case):
    image, filter, stride, dilation, padding, groups = case
    x, w = sample(image), sample(filter)
    y, g, dx, dw = reference(x, w, stride, dilation, padding, groups)
    settings = {"stride": stride, "dilation": dilation, "groups": groups}

    @fv.compile(fullgraph=True)
    def everything(x, w, g):
        convolve = CONVOLUTIONS[len(stride)]
        y, pullback = fv.vjp(lambda x, w: convolve(x, w, padding=padding, **settings), x, w)
        packed = prepacked.conv(x, prepacked.pack_filter(w, **settings), padding=padding)
        return y, *pullback(g), packed

    results = everything(x, w, g.astype(np.float32))
    for actual, expected in zip(results, (y, dx, dw, y), strict=True):
        assert_near(actual, expected)


@pytest.mark.parametrize("case", CASES[4:7:2], ids=["groups", "dilated"])
def test_transposed_convolution_is_the_gradient_of_the_image(case):
    image, filter, stride, dilation, padding, groups = case
    x, w = sample(image), sample(filter)
    _, g, dx, _ = reference(x, w, stride, dilation, padding, groups)
    axes = zip(image[1:], filter, stride, dilation, padding, strict=False)
    extra = [(n + sum(pair) - (k - 1) * d - 1) % s for n, k, s, d, pair in axes]
    settings = {"stride": stride, "dilation": dilation, "padding": padding, "groups": groups}
    actual = TRANSPOSES[len(stride)](g.astype(np.float32), w, output_paddings=extra, **settings)
    assert_near(actual, dx)


def test_an_infinity_reaches_only_its_own_windows():
    x, w = sample((1, 12, 12, 16)), abs(sample((3, 3, 16, 16)))
    x[0, 5, 6, 3] = np.inf
    y = fv.conv2d(x, w, padding=1)
    assert_same(y, reference(x, w, (1, 1), (1, 1), [(1, 1)] * 2, 1)[0], fv.float32, slack=10)
    assert np.isinf(y.to_numpy()).sum() == 9 * 16


def test_paddings_layouts_and_bias():
    x, w, bias = sample((2, 8, 7, 3)), sample((3, 4, 3, 5)), sample((5,))
    paddings = [
        ("same", [(0, 1), (1, 2)]),
        ("VALID", [(0, 0), (0, 0)]),
        (1, [(1, 1), (1, 1)]),
        ((2, 1), [(2, 2), (1, 1)]),
        ((1, 0, 2, 3), [(1, 0), (2, 3)]),
    ]
    for given, pairs in paddings:
        y = reference(x, w, (2, 2), (1, 1), pairs, 1)[0] + bias
        assert_near(fv.conv2d(x, w, stride=2, padding=given, bias=bias), y)
    first = {"input_layout": "NCHW", "filter_layout": "FCRS", "stride": 2, "padding": given}
    actual = fv.conv2d(x.transpose(0, 3, 1, 2), w.transpose(3, 2, 0, 1), bias=bias, **first)
    assert_near(actual, y.transpose(0, 3, 1, 2))
    assert fv.conv2d_transpose(x, w.swapaxes(2, 3), stride=2, padding="same").shape == (
        2,
        16,
        14,
        5,
    )


@pytest.mark.parametrize("dtype", [fv.bfloat16, fv.int32])
def test_other_dtypes(dtype):
    x, w = sample((2, 5, 6, 4), dtype), sample((2, 3, 2, 6), dtype)

    @fv.compile
    def both(x, w):
        return fv.conv2d(x, w, padding=1, groups=2), fv.max_pool2d(x, 2)

    convolved, pooled = both(fv.constant(x, dtype=dtype), fv.constant(w, dtype=dtype))
    assert_same(convolved, reference(x, w, (1, 1), (1, 1), [(1, 1)] * 2, 2)[0], dtype)
    assert_same(pooled, x[:, :4].reshape(2, 2, 2, 3, 2, 4).max((2, 4)), dtype)


def test_second_derivatives():
    def network(x, w):
        y = fv.conv1d(x, w, stride=2, padding=1, groups=2).tanh()
        return [fv.max_pool1d(y, 2, 1, 1) * fv.avg_pool1d(y, 2, 1, 1)]

    primals = [sample((2, 6, 4), fv.float64), sample((3, 2, 6), fv.float64) / 4]
    check_derivatives(network, primals, wrap=fv.compile)


@pytest.mark.parametrize("in_axes", [(0, None), (None, 0), (0, 0)])
def test_batches_of_gradients(in_axes):
    def loss(x, w):
        return fv.max_pool1d(fv.conv1d(x, w, stride=2, groups=2), 2).sin().sum()

    xs, ws = sample((3, 2, 11, 4)), sample((3, 3, 2, 6))
    gradient = fv.grad(loss, (0, 1))
    given = [a if axis == 0 else a[0] for a, axis in zip((xs, ws), in_axes, strict=True)]
    batched = fv.compile(fv.vmap(gradient, in_axes))(*given)
    single = gradient(
        *[a[2 if axis == 0 else 0] for a, axis in zip((xs, ws), in_axes, strict=True)]
    )
    fv.testing.assert_allclose([g[2] for g in batched], list(single), 1e-4, 1e-4)


def test_one_plan_serves_every_size():
    def loss(w, x):
        y = fv.conv2d(x, w, stride=2, padding=1)
        return (fv.max_pool2d(y, 2, ceil_mode=True) * fv.avg_pool2d(y, 2, ceil_mode=True)).sum()

    gradient = fv.grad(loss, (0, 1))
    compiled = fv.compile(gradient, dynamic_dims={1: {0: "n", 1: "h", 2: "w"}}, fullgraph=True)
    w = sample((3, 3, 2, 5))
    for shape in (2, 8, 9, 2), (3, 13, 6, 2), (0, 7, 7, 2):
        fv.testing.assert_allclose(
            compiled(w, sample(shape)), gradient(w, sample(shape)), 1e-4, 1e-4
        )
    assert compiled.stats.misses == 1


def test_empty_sizes():
    def gradients(x, w):
        return fv.value_and_grad(lambda *a: fv.conv1d(*a, padding=2).sum(), (0, 1))(x, w)

    for image, filter in ((0, 5, 2), (3, 2, 4)), ((2, 5, 0), (3, 0, 4)), ((2, 0, 2), (3, 2, 4)):
        value, (dx, dw) = gradients(sample(image), sample(filter))
        assert value.item() == 0
        assert_same(dx, np.zeros(image, np.float32))
        assert_same(dw, np.zeros(filter, np.float32))


def test_windows_of_padding_alone():
    x = sample((1, 0, 2))
    value, slope = fv.jvp(lambda x: fv.max_pool1d(x, 2, padding=1), [x], [x])
    assert_same(value, np.full((1, 1, 2), -np.inf, np.float32))
    assert_same(slope, np.zeros((1, 1, 2), np.float32))


def test_padding_that_no_memory_holds():
    with pytest.raises(MemoryError):
        fv.conv2d(sample((1, 2, 2, 1)), sample((3, 3, 1, 2)), dilation=2**30, padding=2**30)


def test_an_epilogue_fuses():
    packed = prepacked.pack_filter(sample((3, 3, 4, 4)))
    block = fv.compile(lambda x, b: fv.relu(prepacked.conv(x, packed, padding=1, bias=b) + x))
    assert len(block.explain(sample((1, 5, 5, 4)), sample((4,))).kernels) == 1


def test_packed_matrices():
    w = sample((300, 37))
    packed = prepacked.pack_matrix(w.T, transposed=True)
    for shape in (300,), (2, 75, 300):
        assert_near(prepacked.matmul(sample(shape), packed), exact(sample(shape)) @ w)
    slope = fv.compile(fv.vmap(fv.grad(lambda x: prepacked.matmul(x, packed).sum())))
    assert_near(slope(sample((2, 300))), np.stack([w.sum(1)] * 2))
    loss = fv.grad(lambda w: prepacked.matmul(sample((300,)), prepacked.pack_matrix(w)).sum())
    assert_near(fv.compile(fv.vmap(loss))(np.stack([w, w]))[1].T, np.stack([sample((300,))] * 37))


@pytest.mark.parametrize(
    ("shape", "size", "stride", "dilation", "padding"),
    [
        ((2, 9, 8, 32), (3, 3), (2, 2), (1, 1), 1),
        ((2, 17, 11), (3,), (2,), (2,), 1),
        ((1, 9, 7, 2), (1, 4), (3, 1), (1, 1), 0),
        ((1, 4, 5, 6, 3), (2, 2, 3), (2, 2, 3), (1, 1, 1), 0),
    ],
)
def test_pooling_and_its_gradients(shape, size, stride, dilation, padding):
    x = sample(shape).round()
    widths = [(0, 0), *[(padding, padding)] * len(size), (0, 0)]
    padded = np.pad(x, widths, constant_values=np.nan)
    places = [at for _, at in taps(padded.shape, size, stride, dilation)]
    windows = np.stack([padded[at] for at in places])
    g = sample(windows.shape[1:])
    slopes = np.zeros((2, *padded.shape))
    for tap, at in enumerate(places):
        slopes[0][at] += g * (np.nanargmax(windows, 0) == tap)
        slopes[1][at] += g / len(places)
    inside = (slice(None), *[slice(padding, padding + n) for n in shape[1:-1]])

    @fv.compile
    def everything(x, g):
        pools = [getattr(fv, f"{kind}_pool{len(size)}d") for kind in ("max", "avg")]
        settings = {"kernel_size": size, "stride": stride, "padding": padding, "dilation": dilation}
        pairs = [fv.vjp(lambda x, pool=pool: pool(x, **settings), x) for pool in pools]
        counted = pools[1](x, count_include_pad=False, **settings)
        return *[y for y, _ in pairs], counted, *[pullback(g)[0] for _, pullback in pairs]

    values = np.nanmax(windows, 0), np.nan_to_num(windows).mean(0), np.nanmean(windows, 0)
    for actual, expected in zip(
        everything(x, g), (*values, *[s[inside] for s in slopes]), strict=True
    ):
        assert_same(actual, expected, fv.float32)


def test_ceil_mode_and_nan():
    x = np.float32([1, 2, 3, 4, np.nan, 6, 8]).reshape(1, 1, 7)
    settings = {"ceil_mode": True, "input_layout": "NCW"}
    assert_same(fv.max_pool1d(x, 2, **settings), [[[2, 4, np.nan, 8]]], fv.float32)
    assert_same(fv.avg_pool1d(x, 2, **settings), [[[1.5, 3.5, np.nan, 8]]], fv.float32)
    assert_same(fv.avg_pool1d(x, 3, 3, 1, **settings), [[[1, np.nan, 14 / 3]]], fv.float32)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"stride": 0}, "stride must be at least 1"),
        ({"dilation": (1, 2, 3)}, "dilation needs one number"),
        ({"dilation": 4}, "does not fit"),
        ({"padding": "full"}, "padding is 'same'"),
        ({"padding": (1, 2, 3)}, "padding needs"),
        ({"groups": 2}, "has 3 channels, but the filter takes 6"),
        ({"groups": 3}, "do not make 3 groups"),
        ({"bias": [1.0]}, "bias needs the shape"),
        ({"input_layout": "NHW"}, "input_layout is a layout such as NHWC"),
    ],
)
def test_bad_settings(settings, message):
    with pytest.raises(ValueError, match=f"conv2d: .*{message}"):
        fv.conv2d(sample((1, 5, 5, 3)), sample((3, 3, 3, 4)), **settings)
