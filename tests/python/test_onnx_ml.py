"""ONNX-ML: forests, linear models, SVMs, encoders, strings and maps."""

import operator

import numpy as np
import onnx
import pytest
from onnx import helper
from onnx.reference import ReferenceEvaluator

import fervor as fv
import fervor.onnx
from fervor.onnx import InferenceSession

TESTS = {
    "BRANCH_LEQ": operator.le,
    "BRANCH_LT": operator.lt,
    "BRANCH_GTE": operator.ge,
    "BRANCH_GT": operator.gt,
    "BRANCH_EQ": operator.eq,
    "BRANCH_NEQ": operator.ne,
}
NUMBERS = np.array([-np.inf, -1.5, -0.0, 0.0, 1e-45, 1, 2, np.inf, np.nan], np.float32)
X = np.random.default_rng(0).choice(NUMBERS, (300, 4))
SMOOTH = np.random.default_rng(1).normal(size=(9, 4)).astype(np.float32)


def node(op, inputs="x", outputs="y", **attributes):
    return helper.make_node(op, inputs.split(), outputs.split(), domain="ai.onnx.ml", **attributes)


def model_of(x, *nodes, outputs=None):
    element = helper.np_dtype_to_tensor_dtype(x.dtype)
    port = helper.make_tensor_value_info("x", element, ["n", *x.shape[1:]])
    results = [onnx.ValueInfoProto(name=name) for name in outputs or nodes[-1].output]
    opsets = [helper.make_opsetid("", 18), helper.make_opsetid("ai.onnx.ml", 3)]
    graph = helper.make_graph(nodes, "ml", [port], results)
    return helper.make_model(graph, opset_imports=opsets, ir_version=10)


def run(x, *nodes, outputs=None):
    return InferenceSession(model_of(x, *nodes, outputs=outputs)).run(None, {"x": x})


def random_forest(prefix, targets, count=11):
    """The attributes, and the weight that each row of `X` gets from each tree."""
    rng, nodes, leaves = np.random.default_rng(targets), [], []
    reached = np.zeros((len(X), count), np.float32)

    def grow(tree, number, rows):
        if number > 40 or rng.random() < 0.15:
            nodes.append((tree, number, "LEAF", 0, 0.0, 0, 0, 0))
            leaves.append((tree, number, tree % targets, float(np.float32(rng.normal()))))
            reached[rows, tree] = leaves[-1][-1]
            return
        mode, feature, missing = str(rng.choice(list(TESTS))), rng.integers(4), rng.integers(2)
        threshold, yes, no = rng.choice(NUMBERS), 2 * number + 1, 2 * number + 2
        nodes.append((tree, number, mode, int(feature), float(threshold), yes, no, int(missing)))
        holds = TESTS[mode](X[:, feature], threshold) | (np.isnan(X[:, feature]) & (missing == 1))
        grow(tree, yes, rows & holds)
        grow(tree, no, rows & ~holds)

    for tree in range(count):
        grow(tree, 0, np.ones(len(X), bool))
    of_nodes = [
        "treeids",
        "nodeids",
        "modes",
        "featureids",
        "values",
        "truenodeids",
        "falsenodeids",
        "missing_value_tracks_true",
    ]
    names = [f"nodes_{name}" for name in of_nodes]
    names += [f"{prefix}_{name}" for name in ("treeids", "nodeids", "ids", "weights")]
    columns = [*zip(*nodes, strict=True), *zip(*leaves, strict=True)]
    return dict(zip(names, columns, strict=True)), reached


@pytest.mark.parametrize(
    ("aggregate", "function", "dtype"),
    [("SUM", np.sum, "float32"), ("MAX", np.max, "float64"), ("MIN", np.min, "float32")],
)
def test_forests_follow_every_comparison_and_missing_values(aggregate, function, dtype):
    attributes, reached = random_forest("target", 3)
    forest = node("TreeEnsembleRegressor", n_targets=3, aggregate_function=aggregate, **attributes)
    expected = np.stack([function(reached[:, target::3], 1) for target in range(3)], 1)
    session = InferenceSession(model_of(X.astype(dtype), forest))
    for count in (len(X), 1, 0):
        (y,) = session.run(None, {"x": X[:count].astype(dtype)})
        np.testing.assert_allclose(y, expected[:count], atol=1e-5)


def test_a_binary_booster_gives_labels_and_maps():
    attributes, reached = random_forest("class", 1)
    labels = {"classlabels_strings": ["no", "sí"]}
    forest = node(
        "TreeEnsembleClassifier",
        "x",
        "label p",
        post_transform="LOGISTIC",
        base_values=[0.5],
        **labels,
        **attributes,
    )
    model = model_of(X, forest, node("ZipMap", "p", "maps", **labels), outputs=["label", "maps"])
    chances = 1 / (1 + np.exp(-0.5 - reached.sum(1)))
    for _ in range(2):  # The second session comes from the cache.
        label, maps = InferenceSession(model.SerializeToString()).run(None, {"x": X})
        assert label.dtype == object
        assert label.tolist() == ["sí" if p > 0.5 else "no" for p in chances]
        assert maps == [pytest.approx({"no": 1 - p, "sí": p}, abs=1e-6) for p in chances]


def test_a_forest_is_a_function_of_tensors():
    attributes, reached = random_forest("target", 1)
    model = fervor.onnx.load(model_of(X, node("TreeEnsembleRegressor", n_targets=1, **attributes)))
    y = fv.vmap(model)(X.reshape(3, 100, 4))
    np.testing.assert_allclose(y.to_numpy().ravel(), reached.sum(1), atol=1e-5)
    assert not fv.grad(lambda x: model(x).sum())(SMOOTH).to_numpy().any()


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("nodes_truenodeids", 0, "leads back"),
        ("nodes_truenodeids", 999, "does not exist"),
        ("nodes_featureids", 4, "read 5 features"),
        ("nodes_featureids", -1, "negative feature"),
        ("nodes_modes", "BRANCH", "unknown mode"),
        ("target_ids", 1, "target beyond"),
    ],
)
def test_a_damaged_forest_is_refused(name, value, message):
    attributes, _ = random_forest("target", 1)
    attributes[name] = [value] * len(attributes[name])
    with pytest.raises(ValueError, match=message):
        run(X, node("TreeEnsembleRegressor", n_targets=1, **attributes))


def numbers(count):
    return np.random.default_rng(count).normal(size=count).tolist()


MACHINES = {
    "kernel_type": "RBF",
    "kernel_params": [0.3, 0.0, 3.0],
    "support_vectors": numbers(20),
}
CLASSES = MACHINES | {
    "classlabels_ints": [4, 5, 6],
    "vectors_per_class": [2, 1, 2],
    "coefficients": numbers(10),
    "rho": [0.1, -0.2, 0.05],
}


@pytest.mark.parametrize(
    "each",
    [
        node("Scaler", offset=numbers(4), scale=[2.0]),
        node("Normalizer", norm="L1"),
        node("LinearRegressor", coefficients=numbers(8), intercepts=numbers(2), targets=2),
        node(
            "LinearClassifier",
            "x",
            "y p",
            coefficients=numbers(12),
            intercepts=numbers(3),
            classlabels_ints=[7, 8, 9],
            post_transform="SOFTMAX",
        ),
        node("SVMRegressor", n_supports=5, coefficients=numbers(5), rho=[0.5], **MACHINES),
        node("SVMClassifier", "x", "y p", **CLASSES),
        node("FeatureVectorizer", "x x", inputdimensions=[3, 5]),
    ],
    ids=lambda each: each.op_type,
)
def test_agrees_with_the_reference(each):
    expected = ReferenceEvaluator(model_of(SMOOTH, each)).run(None, {"x": SMOOTH})
    for actual, wanted in zip(run(SMOOTH, each), expected, strict=True):
        np.testing.assert_allclose(actual, wanted, atol=1e-5)


def test_an_svm_couples_its_pairs_into_chances():
    """The chances minimise the sum of (r[j, i] * p[i] - r[i, j] * p[j]) ** 2."""
    _, margins = run(SMOOTH, node("SVMClassifier", "x", "y p", **CLASSES))
    settings = {"prob_a": [-2.0] * 3, "prob_b": [0.1] * 3}
    _, chances = run(SMOOTH, node("SVMClassifier", "x", "y p", **settings, **CLASSES))
    for actual, (a, b, c) in zip(chances, 1 / (1 + np.exp(0.1 - 2 * margins)), strict=True):
        terms = np.array([[1 - a, -a, 0], [1 - b, 0, -b], [0, 1 - c, -c]], float)
        best = np.linalg.solve(terms.T @ terms, np.ones(3))
        np.testing.assert_allclose(actual, best / best.sum(), atol=0.01)


def test_imputer():
    (y,) = run(
        X, node("Imputer", imputed_value_floats=[1.0, 2.0, 3.0, 4.0], replaced_value_float=np.nan)
    )
    np.testing.assert_equal(y, np.where(np.isnan(X), [1, 2, 3, 4], X))


def test_strings_are_categories():
    x = np.array([["b"], ["é"], ["other"]], object)
    (y,) = run(x, node("OneHotEncoder", cats_strings=["é", "a", "b"]))
    np.testing.assert_equal(y[:, 0], [[0, 0, 1], [1, 0, 0], [0, 0, 0]])
    with pytest.raises(IndexError):
        run(x, node("OneHotEncoder", cats_strings=["é", "a", "b"], zeros=0))
    there = node("CategoryMapper", "x", "n", cats_strings=["é", "b"], cats_int64s=[10, 20])
    back = node("LabelEncoder", "n", "y", keys_int64s=[20, 10], values_strings=["B", "É"])
    assert run(x, there, back)[0].tolist() == [["B"], ["É"], ["_Unused"]]
