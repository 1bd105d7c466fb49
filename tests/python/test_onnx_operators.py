"""What ONNX's node tests leave out: symbolic and empty sizes, old opsets, and derivatives."""

import numpy as np
import onnx.parser
import pytest
from onnx import helper, numpy_helper
from onnx.reference import ReferenceEvaluator

import fervor as fv
import fervor.onnx
from fervor._src.onnx import compiling
from fervor.onnx import InferenceSession


def floats(*shape):
    return np.random.default_rng([len(shape), *shape]).normal(size=shape).astype(np.float32)


def whole(limit, *shape, dtype=np.int64):
    return np.random.default_rng([limit, *shape]).integers(0, limit, shape).astype(dtype)


def model_of(text, opset, feeds, constants):
    """From one node in ONNX's syntax. The first axis of each input is left open."""
    node = onnx.parser.parse_node(text)
    inputs = [
        helper.make_tensor_value_info(
            name, helper.np_dtype_to_tensor_dtype(x.dtype), [None, *x.shape[1:]][: x.ndim]
        )
        for name, x in feeds.items()
    ]
    outputs = [onnx.ValueInfoProto(name=name) for name in node.output if name]
    weights = [numpy_helper.from_array(np.asarray(x), name) for name, x in constants.items()]
    graph = helper.make_graph([node], "node", inputs, outputs, weights)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)], ir_version=10)


def run(text, opset=21, constants=None, **feeds):
    return InferenceSession(model_of(text, opset, feeds, constants or {})).run(None, feeds)


def f32(*numbers):
    return np.array(numbers, np.float32)


def recurrent(gates):
    return {"w": floats(2, 3 * gates, 4), "r": floats(2, 3 * gates, 3), "b": floats(2, 6 * gates)}


def image(n):
    return {"x": floats(2, 2, n, n)}


def rows(n):
    return {"x": floats(n, 6)}


def boxes(n):
    corners = abs(floats(2, n, 2))
    return {"x": np.concatenate([corners, corners + 1], 2), "s": floats(2, 3, n)}


SYMBOLIC = [
    ("y = Pad<mode='reflect'>(x, p)", 21, rows, {"p": [2, 1, 3, 0]}),
    ("y = Pad<pads=[1, 0, 2, 1], value=3.0>(x)", 10, rows, {}),
    ("a, b = Split<split=[2, 4], axis=-1>(x)", 11, rows, {}),
    ("y = Clip<min=-0.5>(x)", 10, rows, {}),
    ("y = ReduceMean<axes=[0], keepdims=0>(x)", 11, rows, {}),
    ("y = ArgMin<select_last_index=1>(x)", 21, rows, {}),
    ("y, i = TopK<k=3, axis=0>(x)", 9, rows, {}),
    ("y = Tile(x, r)", 21, rows, {"r": [2, 3]}),
    ("y = Trilu(x, k)", 21, rows, {"k": -1}),
    ("y = CumSum<reverse=1, exclusive=1>(x, a)", 21, rows, {"a": 0}),
    ("y = NonZero(x)", 21, lambda n: {"x": whole(2, n, n)}, {}),
    ("y, a, b, c = Unique(x)", 21, lambda n: {"x": whole(4, n)}, {}),
    ("y, a, b, c = Unique<axis=0>(x)", 21, lambda n: {"x": whole(2, n, 2)}, {}),
    ("y = Det(x)", 21, lambda n: {"x": floats(n, 4, 4)}, {}),
    ("y = GatherND(x, i)", 21, lambda n: {"x": floats(n, n, 2), "i": whole(5, n, 2) - 2}, {}),
    (
        "y = ScatterND<reduction='max'>(x, i, u)",
        21,
        lambda n: {"x": floats(n, 2), "i": whole(3, 3 * n, 1), "u": floats(3 * n, 2)},
        {},
    ),
    (
        "y = ScatterElements<reduction='mul'>(x, i, u)",
        21,
        lambda n: {"x": floats(n, 3), "i": whole(2, n, 3), "u": floats(n, 3)},
        {},
    ),
    ("y = Resize<mode='linear'>(x, , s)", 19, image, {"s": f32(1, 1, 2, 1.5)}),
    ("y = Resize<mode='nearest'>(x, , s)", 13, image, {"s": f32(1, 1, 0.5, 3)}),
    ("y = Resize<mode='cubic', antialias=1>(x, , , s)", 19, image, {"s": [2, 2, 3, 4]}),
    ("y = Upsample(x, s)", 9, image, {"s": f32(1, 1, 2, 3)}),
    (
        "y = GridSample<padding_mode='reflection'>(x, g)",
        20,
        lambda n: image(n) | {"g": floats(2, n, 3, 2)},
        {},
    ),
    (
        "y = RoiAlign<output_height=2, output_width=3>(x, r, i)",
        16,
        lambda n: image(n) | {"r": abs(floats(n, 4)).cumsum(1) * 2, "i": whole(2, n)},
        {},
    ),
    ("y = NonMaxSuppression(x, s, m, t)", 11, boxes, {"m": [4], "t": f32(0.3)}),
    ("y = DFT(x)", 20, lambda n: {"x": floats(2, n, 2)}, {}),
    ("y = STFT(x, s, w)", 17, lambda n: {"x": floats(2, n + 20, 1)}, {"s": 3, "w": floats(8)}),
    (
        "y, h = GRU<direction='bidirectional', hidden_size=3, linear_before_reset=1>(x, w, r, b)",
        14,
        lambda n: {"x": floats(n, n, 4)},
        recurrent(3),
    ),
    (
        "y, h, c = LSTM<direction='bidirectional', hidden_size=3>(x, w, r, b)",
        14,
        lambda n: {"x": floats(n, n, 4)},
        recurrent(4),
    ),
    (
        "y = MatMulInteger(x, w, a, b)",
        10,
        lambda n: {"x": 255 - whole(9, n, 700, dtype=np.uint8)},
        {"w": 255 - whole(9, 700, 5, dtype=np.uint8), "a": np.uint8(1), "b": np.uint8(2)},
    ),
    (
        "y = ConvInteger<pads=[1, 1, 1, 1]>(x, w, a)",
        10,
        lambda n: {"x": whole(256, 1, 16, n, n, dtype=np.uint8)},
        {"w": whole(256, 16, 16, 3, 3, dtype=np.uint8), "a": np.uint8(3)},
    ),
    (
        "y, a, b = Attention<is_causal=1>(q, k, v, , p, r)",
        23,
        lambda n: {k: floats(1, 2, n if k in "pr" else 2, 4) + ord(k) / 99 for k in "qkvpr"},
        {},
    ),
]


@pytest.mark.parametrize(
    ("text", "opset", "feeds", "constants"), SYMBOLIC, ids=[c[0] for c in SYMBOLIC]
)
def test_one_compilation_serves_other_sizes(text, opset, feeds, constants, monkeypatch):
    calls, original = [], compiling.compile_network
    monkeypatch.setattr(compiling, "compile_network", lambda *a: calls.append(1) or original(*a))
    model = model_of(text.replace("'", '"'), opset, feeds(7), constants)
    for port, x, other in zip(model.graph.input, feeds(7).values(), feeds(8).values(), strict=True):
        for size, a, b in zip(port.type.tensor_type.shape.dim, x.shape, other.shape, strict=True):
            size.Clear() if a != b else setattr(size, "dim_value", a)
    session, reference = InferenceSession(model), ReferenceEvaluator(model)
    for n in (7, 10, 13):
        pairs = zip(session.run(None, feeds(n)), reference.run(None, feeds(n)), strict=True)
        for actual, expected in pairs:
            assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
            tolerance = 2e-5 if actual.dtype.kind == "f" else 0
            np.testing.assert_allclose(actual, expected, rtol=tolerance, atol=tolerance)
    assert len(calls) == 1


@pytest.mark.parametrize(
    ("text", "feeds", "shapes"),
    [
        ("y = NonZero(x)", rows(0), [(2, 0)]),
        ("y, a, b, c = Unique(x)", rows(0), [(0,)] * 4),
        ("y = ReduceMax(x)", rows(0), [(1, 1)]),
        ("y = Det(x)", {"x": floats(0, 2, 2)}, [(0,)]),
        ("y = NonMaxSuppression(x, s)", boxes(0), [(0, 3)]),
        ("y = NonMaxSuppression(x, s)", boxes(3), [(0, 3)]),
        ("y = RoiAlign(x, r, i)", image(3) | {"r": floats(0, 4), "i": whole(2, 0)}, [(0, 2, 1, 1)]),
        (
            'y = ScatterND<reduction="min">(x, i, u)',
            rows(2) | {"i": whole(2, 0, 1), "u": floats(0, 6)},
            [(2, 6)],
        ),
    ],
)
def test_empty_tensors(text, feeds, shapes):
    assert [y.shape for y in run(text, **feeds)] == shapes


@pytest.mark.parametrize("length", [1200, 1031])
def test_long_transforms_are_split_or_convolved(length):
    x = floats(2, length, 2)
    (y,) = run("y = DFT(x)", x=x)
    np.testing.assert_allclose(y[..., 0] + 1j * y[..., 1], np.fft.fft(x @ [1, 1j]), atol=2e-4)


@pytest.mark.parametrize("direction", ["forward", "reverse"])
def test_a_short_sequence_ends_early(direction):
    weights = {name: x[:1] for name, x in recurrent(4).items()}
    text = f'y, h, c = LSTM<direction="{direction}", hidden_size=3>(x, w, r, b, n)'
    x, lengths = floats(5, 2, 4), np.array([5, 3], np.int32)
    y, h, c = run(text, 14, weights, x=x, n=lengths)
    short = run(text.replace(", n)", ")"), 14, weights, x=x[:3, 1:])
    for actual, expected in zip((y[:3, :, 1:], h[:, 1:], c[:, 1:]), short, strict=True):
        np.testing.assert_allclose(actual, expected, atol=1e-6)
    assert not y[3:, :, 1].any()


def test_max_roi_pool():
    x = floats(2, 3, 6, 6)
    (y,) = run(
        "y = MaxRoiPool<pooled_shape=[2, 2]>(x, r)", x=x, r=f32([1, 1, 0, 4, 2], [0, 8, 8, 9, 9])
    )
    bins = [[x[1, :, i : i + 2, j : j + 2].max((1, 2)) for j in (1, 3)] for i in (0, 1)]
    np.testing.assert_equal(y, [np.transpose(bins, (2, 0, 1)), np.zeros((3, 2, 2))])


@pytest.mark.parametrize("element", ["FLOAT8E4M3FN", "FLOAT8E5M2FNUZ", "FLOAT6E3M2", "FLOAT4E2M1"])
def test_small_floats_round_as_ml_dtypes_does(element):
    code = getattr(onnx.TensorProto, element)
    dtype = helper.tensor_dtype_to_np_dtype(code)
    held = np.arange(256, dtype=np.uint8).view(dtype).astype(np.float32)
    held = np.unique(held[np.isfinite(held)])
    ties = (held[1:] + held[:-1]) / 2
    x = np.concatenate([held, ties, np.nextafter(ties, 0), ties * 1.001])
    np.testing.assert_equal(
        run(f"y = Cast<to={code}>(x)", x=x)[0].view(np.uint8), x.astype(dtype).view(np.uint8)
    )


@pytest.mark.parametrize(
    ("format", "size", "length"),
    [
        ("q4_1", 32, 20),
        ("q5_0", 32, 22),
        ("q8_0", 32, 34),
        ("q8_1", 32, 36),
        ("iq4_nl", 32, 18),
        ("q2_k", 256, 84),
    ],
)
def test_packed_formats(format, size, length):
    feeds = {"x": whole(256, 4 * length, dtype=np.uint8)}
    model = model_of(
        f'y = DequantizePacked<format="gguf:{format}", shape=[4, {size}]>(x)', 29, feeds, {}
    )
    actual, expected = (
        kind(model).run(None, feeds)[0] for kind in (InferenceSession, ReferenceEvaluator)
    )
    np.testing.assert_allclose(actual, expected, rtol=1e-6)


def test_random_numbers_repeat_only_with_a_seed():
    def twice(seed):
        session = InferenceSession(
            model_of(f"y = RandomNormal<shape=[4000], mean=3.0{seed}>()", 21, {}, {})
        )
        return [session.run(None, {})[0] for _ in range(2)]

    (a, b), (c, d) = twice(""), twice(", seed=1.0")
    assert (a != b).any() and (c == d).all()
    np.testing.assert_allclose([a.mean(), a.std(), c.mean(), c.std()], [3, 1, 3, 1], atol=0.15)
    (draws,) = run("y = Multinomial<sample_size=4000, seed=1.0>(x)", x=np.log(f32([1, 3])))
    assert abs(draws.mean() - 0.75) < 0.05


@pytest.mark.parametrize(
    ("text", "x", "constants"),
    [
        ("y = Det(x)", floats(3, 3), {}),
        ('y = Resize<mode="cubic">(x, , s)', floats(3, 4), {"s": f32(2, 1.5)}),
        ("y = Selu(x)", floats(5), {}),
        ('y = RNN<direction="bidirectional">(x, w, r, b)', floats(3, 2, 4), recurrent(1)),
    ],
)
def test_derivatives(text, x, constants):
    wide = {name: c if name == "s" else c.astype(float) for name, c in constants.items()}
    x, step = x.astype(float), floats(x.size).reshape(x.shape).astype(float) * 1e-6
    model = fervor.onnx.load(model_of(text, 21, {"x": x}, wide))

    def loss(x):
        return fv.sum(model(x) ** 2)

    change = (loss(x + step) - loss(x - step)).item() / 2
    np.testing.assert_allclose((fv.grad(loss)(x).to_numpy() * step).sum(), change, rtol=1e-5)


@pytest.mark.parametrize(
    ("text", "feeds", "error", "message"),
    [
        (
            'y = Pad<mode="mirror">(x, p)',
            rows(2) | {"p": whole(2, 4)},
            NotImplementedError,
            "mirror",
        ),
        ("y = GatherND(x, i)", rows(2) | {"i": np.array([[0, 6]])}, IndexError, "6"),
        ("y = Add(x, i)", rows(2) | {"i": whole(2, 6)}, ValueError, "one type"),
        ("y = Identity(x)", {"x": np.array(["a"], object)}, NotImplementedError, "strings"),
        ("y = Add(x, x)", {"x": np.array(["a"], object)}, NotImplementedError, "string"),
    ],
)
def test_errors(text, feeds, error, message):
    with pytest.raises(error, match=message):
        run(text, **feeds)


def test_sequences_and_optionals():
    model = onnx.parser.parse_model("""<ir_version: 10, opset_import: ["": 21]>
    g (float[n] x) => (float[?, n] y, float[n] z, int64 count)
      <int64 one = {1}, int64 back = {-1}> {
      minus = Neg(x)
      made = SequenceConstruct(x, minus, x)
      more = SequenceInsert(made, minus, back)
      held = Optional(more)
      same = OptionalGetElement(held)
      fewer = SequenceErase(same, one)
      y = ConcatFromSequence<axis = 0, new_axis = 1>(fewer)
      z = SequenceAt(same, one)
      count = SequenceLength(fewer)
    }""")
    x = floats(3)
    np.testing.assert_equal(
        InferenceSession(model).run(None, {"x": x}), [np.stack([x, -x, x]), -x, 3]
    )
