"""Sessions: shapes, control flow, the cache, saving, and models that are wrong."""

import subprocess
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnx
import onnx.parser
import pytest
from checks import sample
from onnx import numpy_helper
from onnx.reference import ReferenceEvaluator

import fervor as fv
import fervor.onnx
from fervor import _core
from fervor._src.onnx import compiling
from fervor.onnx import InferenceSession


def parsed(text, **constants):
    model = onnx.parser.parse_model('<ir_version: 10, opset_import: ["": 21, "my": 1]>' + text)
    model.graph.initializer.extend(numpy_helper.from_array(v, k) for k, v in constants.items())
    return model


@pytest.fixture
def traces(monkeypatch):
    """Gets an entry each time that a model is traced."""
    calls, original = [], compiling.compile_network
    monkeypatch.setattr(
        compiling, "compile_network", lambda *args: calls.append(1) or original(*args)
    )
    return calls


WEIGHT = sample((6, 6))
HEADS = """
heads (float[batch, tokens, 6] x) => (float[batch, 2, ?] y, int64[3] shape) {
  shape = Shape(x)
  zero = Constant<value_ints = [0]>()
  rest = Constant<value_ints = [2, -1]>()
  first = Gather(shape, zero)
  target = Concat<axis = 0>(first, rest)
  product = MatMul(x, w)
  active = Tanh(product)
  y = Reshape(active, target)
}"""


def heads(x):
    return np.tanh(x @ WEIGHT).reshape(len(x), 2, -1)


@pytest.fixture
def heads_file(tmp_path):
    onnx.save(parsed(HEADS, w=WEIGHT), tmp_path / "heads.onnx")
    return tmp_path / "heads.onnx"


def test_one_compilation_serves_all_sizes_and_threads(heads_file, traces):
    session = InferenceSession(heads_file, providers=["CPUExecutionProvider"])
    assert [(x.name, x.type, x.shape) for x in session.get_inputs()] == [
        ("x", "tensor(float)", ["batch", "tokens", 6])
    ]
    assert session.get_outputs()[0].shape == ["batch", 2, None]

    def check(sizes):
        x = sample((*sizes, 6))
        y, shape = session.run(None, {"x": x})
        np.testing.assert_allclose(y, heads(x), 1e-5, 1e-6)
        assert shape.tolist() == list(x.shape) and y.flags.writeable

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(check, [(1, 1), (2, 2), (3, 17), (5, 1)] * 3))
    assert len(traces) == 1


def test_a_second_session_comes_from_the_cache_until_the_file_changes(heads_file, traces):
    x = sample((2, 3, 6))
    InferenceSession(heads_file).run(["y"], {"x": x})
    np.testing.assert_allclose(InferenceSession(heads_file).run(["y"], {"x": x})[0], heads(x), 1e-4)
    assert len(traces) == 1
    onnx.save(parsed(HEADS, w=WEIGHT * 0), heads_file)
    assert not InferenceSession(heads_file).run(["y"], {"x": x})[0].any()


def test_a_large_file_is_read_in_place_and_again_when_needed(tmp_path):
    path, x, table = tmp_path / "m.onnx", sample((3, 1100)), sample((1100, 1100))
    text = "large (float[n, 1100] x) => (float[n, 1100] y, float[n, 1100] z) {"
    onnx.save(parsed(text + "t = Transpose(w) y = MatMul(x, t) z = MatMul(x, w) }", w=table), path)
    path.with_name("short").write_bytes(path.read_bytes()[:-100_000])
    with pytest.raises(ValueError, match="cut short"):
        InferenceSession(path.with_name("short"))
    session = InferenceSession(path)
    np.testing.assert_allclose(session.run(["y"], {"x": x})[0], x @ table.T, 1e-4, 1e-3)
    path.unlink()
    np.testing.assert_allclose(session.run(["z"], {"x": x})[0], x @ table, 1e-4, 1e-3)


def test_a_network_of_images_has_no_transposition_inside_and_attention_is_recovered():
    model = parsed(
        """
        mixed (float[n, 8, 6, 6] x, float[n, 1, 1, 36] mask) => (float[n, 2, 36, 8] y) {
          a = Conv<pads = [1, 1, 1, 1]>(x, w)
          b = BatchNormalization(a, k, k, k, variance)
          c = Relu(b)
          d = Conv<pads = [1, 1, 1, 1]>(c, w)
          e = Concat<axis = 1>(c, d)
          f = MaxPool<kernel_shape = [3, 3], pads = [1, 1, 1, 1]>(e)
          split = Constant<value_ints = [0, 2, 8, 36]>()
          keys = Reshape(f, split)
          queries = Transpose<perm = [0, 1, 3, 2]>(keys)
          scores = MatMul(queries, keys)
          root = Constant<value_float = 30.0>()
          scaled = Div(scores, root)
          masked = Add(scaled, mask)
          weights = Softmax(masked)
          y = MatMul(weights, queries)
        }""",
        w=sample((8, 8, 3, 3)) / 8,
        k=sample((8,)),
        variance=sample((8,), low=1),
    )
    session, feeds = (
        InferenceSession(model),
        {"x": sample((2, 8, 6, 6)), "mask": sample((2, 1, 1, 36))},
    )
    (y,) = session.run(None, feeds)
    np.testing.assert_allclose(y, ReferenceEvaluator(model).run(None, feeds)[0], 1e-4, 1e-4)
    with fv.profile() as profile:
        session.run(None, feeds)
    assert not any("float32[s0, 8, 6, 6]" in row.results for row in profile.kernels)
    operations = [operation for row in profile.kernels for operation in row.operations]
    assert "attention" in operations and "exp" not in operations


def test_the_command_saves_a_model_for_all_sizes(heads_file, tmp_path):
    subprocess.check_call([_core.compiler_path(), "compile", heads_file, "-o", tmp_path / "m.fvm"])
    x = sample((7, 3, 6))
    np.testing.assert_allclose(fv.load(tmp_path / "m.fvm")(x=x)[0], heads(x), 1e-5, 1e-6)


def test_shapes_from_data_need_no_new_compilation_and_can_be_saved(traces, tmp_path):
    session = InferenceSession(
        parsed("""
        take (float[n] x, int64[1] half) => (float[?] y) {
          zero = Constant<value_ints = [0]>()
          count = Add(half, half)
          y = Slice(x, zero, count)
        }""")
    )
    x = sample((9,))
    for half in (1, 3, 0):
        assert session.run(None, {"x": x, "half": [half]})[0].tolist() == x[: 2 * half].tolist()
    assert len(traces) == 1
    for half in (-1, 20):
        assert session.run(None, {"x": x, "half": [half]})[0].tolist() == x[: 2 * half].tolist()
    with pytest.raises(ValueError, match="only for an example"):
        session.save(tmp_path / "m")
    session.save(tmp_path / "m", {"x": x, "half": [1]})
    assert fv.load(tmp_path / "m")(x, np.array([4]))[0].shape == (8,)
    with pytest.raises(ValueError, match="compiled for"):
        fv.load(tmp_path / "m")(x, np.array([5]))


def test_a_loop_that_stops_on_its_data_stacks_its_results(traces):
    session = InferenceSession(
        parsed("""
        doubling (float x, float limit) => (float last, float[?] all) {
          go = Less(x, limit)
          last, all = Loop("", go, x) <
          body = step (int64 i, bool c, float v) => (bool d, float w, float s) {
            w = Add(v, v)
            s = Identity(v)
            d = Less(w, limit)
          }>
        }""")
    )
    for limit, expected in [(20, [1, 2, 4, 8, 16]), (0, []), (3, [1, 2])]:
        last, steps = session.run(None, {"x": np.float32(1), "limit": np.float32(limit)})
        assert steps.tolist() == expected and last == 2 ** len(expected)
    assert len(traces) == 1


def test_branches_may_differ_in_shape_and_a_loop_may_grow():
    session = InferenceSession(
        parsed("""
        growing (float[1] x, bool twice, int64 n) => (float[?] y) {
          start = If(twice) <
            then_branch = a () => (float[2] r) { r = Concat<axis = 0>(x, x) },
            else_branch = b () => (float[1] r) { r = Identity(x) }>
          y = Loop(n, "", start) <
          body = step (int64 i, bool c, float[?] v) => (bool d, float[?] w) {
            w = Concat<axis = 0>(v, x)
            d = Identity(c)
          }>
        }""")
    )
    for twice, n in [(True, 2), (False, 2), (False, 0)]:
        feeds = {"x": np.ones(1, "f"), "twice": np.bool_(twice), "n": np.int64(n)}
        assert session.run(None, feeds)[0].tolist() == [1] * (1 + twice + n)


def test_a_model_is_a_function_under_transforms():
    model, x = fervor.onnx.load(parsed(HEADS, w=WEIGHT)), sample((2, 3, 6))

    def ours(w, x):
        return (model(x, w=w)[0] ** 2).sum()

    def reference(w, x):
        return (fv.tanh(x @ w) ** 2).sum()

    for transform in (fv.grad, lambda f: fv.compile(fv.grad(f, 1), fullgraph=True)):
        actual = transform(ours)(model.parameters()["w"], x)
        np.testing.assert_allclose(actual, transform(reference)(WEIGHT, x), 1e-4, 1e-5)
    batches = fv.vmap(lambda x: model(x)[0])(np.stack([x, -x]))
    np.testing.assert_allclose(batches, [heads(x), heads(-x)], 1e-5, 1e-6)


def test_functions_pass_on_their_attributes():
    model = parsed("""
        main (float[2] x) => (float[2] y) { y = my.Shift<by = 3.0>(x) }
        <domain: "my", opset_import: ["": 21]>
        Shift <by> (a) => (b) { k = Constant<value_float: float = @by>()  b = Add(a, k) }""")
    assert InferenceSession(model).run(None, {"x": np.zeros(2, "f")})[0].tolist() == [3, 3]


@pytest.mark.parametrize(
    ("names", "feeds", "error", "message"),
    [
        (None, {}, ValueError, "missing: 'x'"),
        (None, {"z": 1}, ValueError, "no input named 'z'; it has 'x'"),
        (["z"], {}, ValueError, "no output named 'z'"),
        (None, {"x": np.ones((1, 1, 6))}, TypeError, r"must be a tensor\(float\), not .*double"),
        (None, {"x": np.ones((1, 6), "f")}, ValueError, r"wrong rank.*\(batch, tokens, 6\)"),
        (None, {"x": np.ones((1, 1, 5), "f")}, ValueError, "wrong shape"),
    ],
)
def test_wrong_feeds_are_named(names, feeds, error, message):
    with pytest.raises(error, match=message):
        InferenceSession(parsed(HEADS, w=WEIGHT)).run(names, feeds)


@pytest.mark.parametrize(
    ("body", "error", "message"),
    [
        ("t = my.Odd(x) y = Frob(t)", NotImplementedError, r"Frob \(opset 21\), my.Odd"),
        ("y = Add(x, absent)", ValueError, "uses 'absent'"),
        ("t = Neg(y) y = Neg(t)", ValueError, "depends on its own result"),
        ("y = Reshape(x)", ValueError, r"node 'y' \(Reshape\)"),
        ("s = Constant<value_ints = [3]>() y = Reshape(x, s)", ValueError, "cannot reshape"),
    ],
)
def test_wrong_models_are_named(body, error, message):
    with pytest.raises(error, match=message):
        session = InferenceSession(parsed(f"main (float[2] x) => (float[2] y) {{ {body} }}"))
        session.run(None, {"x": np.ones(2, "f")})


def test_a_function_that_calls_itself_is_refused():
    model = parsed("""
        main (float[2] x) => (float[2] y) { y = my.Again(x) }
        <domain: "my", opset_import: ["my": 1]> Again (a) => (b) { b = my.Again(a) }""")
    with pytest.raises(ValueError, match="nested more than 32 deep"):
        InferenceSession(model).run(None, {"x": np.ones(2, "f")})


def test_every_truncation_is_refused():
    whole = parsed(HEADS, w=WEIGHT).SerializeToString()
    # The last entry imports a domain that nothing uses.
    for size in range(0, len(whole) - 8, 7):
        with pytest.raises(ValueError, match="cut short"):
            InferenceSession(whole[:size])


def test_text_that_is_not_utf8_is_refused():
    whole = parsed(HEADS, w=WEIGHT).SerializeToString()
    for word in (b"Tanh", b"heads", b"batch"):
        with pytest.raises(ValueError, match="not UTF-8"):
            InferenceSession(whole.replace(word, b"\xff" + word[1:]))


def test_external_data_comes_only_from_the_models_folder(tmp_path):
    folder, x = tmp_path / "model", sample((1, 2, 6))
    folder.mkdir()
    (folder / "data").write_bytes(bytes(8) + WEIGHT.tobytes())
    (tmp_path / "outside").write_bytes(bytes(8) + WEIGHT.tobytes())
    (folder / "link").symlink_to(tmp_path / "outside")

    def session(location, offset=8):
        model = parsed(HEADS, w=WEIGHT)
        onnx.external_data_helper.set_external_data(
            model.graph.initializer[0], location, offset, WEIGHT.nbytes
        )
        model.graph.initializer[0].ClearField("raw_data")
        (folder / "m.onnx").write_bytes(model.SerializeToString())
        return InferenceSession(folder / "m.onnx")

    np.testing.assert_allclose(session("data").run(["y"], {"x": x})[0], heads(x), 1e-5, 1e-6)
    for location in ("../outside", str(tmp_path / "outside"), "link"):
        with pytest.raises(ValueError, match="outside the model's folder"):
            session(location)
    with pytest.raises(ValueError, match="cut short"):
        session("data", offset=12)
    with pytest.raises(ValueError, match="by its path"):
        InferenceSession((folder / "m.onnx").read_bytes())


def test_names_stay_text(tmp_path):
    name = 'x")\n} \x1b[2J `\\ ü'
    model = parsed("main (float[n] x) => (float[n] y) { y = Add(x, x) }")
    model.graph.input[0].name = model.graph.node[0].name = name
    model.graph.input[0].type.tensor_type.shape.dim[0].dim_param = name
    model.graph.node[0].input[:] = [name, name]
    InferenceSession(model).save(tmp_path / "m")
    assert fv.load(tmp_path / "m")(**{name: np.ones(3, "f")})[0].tolist() == [2, 2, 2]
    assert b"\x1b" not in subprocess.check_output(
        [_core.compiler_path(), "inspect", tmp_path / "m"]
    )
