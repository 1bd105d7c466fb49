"""ONNX's node tests, through its own runner. `--all-nodes` runs every one, and not a share."""

import functools
import re
import warnings
import zlib

import numpy as np
import onnx.backend.test
import pytest
from onnx.backend.test.loader import load_model_tests

from fervor.onnx import backend

TOTAL, PASSING = 2228, 2166
SHARE = 8
"""One test in this many always runs, besides the first of each operator."""

REFUSED = {
    r"image_decoder_.*": "images are not decoded",
    r"(regex_full_match|string_concat|string_split|strnormalizer).*": "text is not edited",
}
DIFFERENT = {
    r"bernoulli.*|training_dropout(_default)?(_mask)?": "it expects NumPy's random numbers",
    r"attention_4d_causal_fp16_expanded|dft_inverse(_opset19)?": (
        "it expects the rounding errors of ONNX's own evaluator"
    ),
    r"logsoftmax_small_log_probability_.*_expanded(_ver18)?": (
        "the graph computes log(1 + tiny) as 0, and the expected value is that of the operator"
    ),
    r"averagepool_3d_dilations_large_count_include_pad_is_1_ceil_mode_is_True": (
        "it counts the overhang of a window, which ONNX Runtime and PyTorch do not"
    ),
    r"loop16_seq_none": "the runner cannot compare a sequence that holds a scalar",
}


def reason(table, name):
    return next((why for pattern, why in table.items() if re.fullmatch(pattern, name)), None)


@functools.cache
def cases():
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        return {case.name.removeprefix("test_"): case for case in load_model_tests(kind="node")}


@functools.cache
def runner():
    cases()
    return onnx.backend.test.BackendTest(backend, __name__).test_cases["OnnxBackendNodeModelTest"]


def run(name):
    method = f"test_{name}_cpu"
    getattr(runner()(method), method)()


def outputs(name):
    """Pairs of what the backend gives and what is expected."""
    ((inputs, expected),) = cases()[name].data_sets
    return zip(backend.prepare(cases()[name].model).run(inputs), expected, strict=True)


def expected_to_pass(everything):
    seen = set()
    for name, case in sorted(cases().items(), key=lambda entry: "expanded" in entry[0]):
        if not (reason(REFUSED, name) or reason(DIFFERENT, name)):
            used = {node.op_type for node in case.model.graph.node}
            if everything or used - seen or zlib.crc32(name.encode()) % SHARE == 0:
                seen |= used
                yield name


def test_node_tests_pass(request):
    """Not parametrised, since ONNX takes seconds to make its cases, which would slow collection."""
    failures = {}
    for name in expected_to_pass(request.config.getoption("all_nodes")):
        try:
            run(name)
        except Exception as error:
            failures[name] = f"{type(error).__name__}: {error}"
    assert not failures


def test_all_but_the_listed_tests_count_as_passing():
    assert len(cases()) == TOTAL
    assert len(list(expected_to_pass(everything=True))) == PASSING
    assert PASSING / TOTAL > 0.95
    for pattern in REFUSED | DIFFERENT:
        assert any(re.fullmatch(pattern, name) for name in cases()), pattern


def test_the_listed_tests_are_refused_or_differ_only_as_listed():
    for name in cases():
        if reason(REFUSED, name):
            with pytest.raises(NotImplementedError, match="operators are not supported"):
                run(name)
        elif reason(DIFFERENT, name):
            if not name.startswith("bernoulli"):  # Ten draws may agree by chance.
                with pytest.raises((AssertionError, TypeError)):
                    run(name)
            for actual, expected in outputs(name):
                check_difference(name, actual, expected)


def check_difference(name, actual, expected):
    """The difference must be only the one that is listed."""
    if isinstance(expected, list):
        return np.testing.assert_equal(actual, expected)
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype), name
    if name.startswith("bernoulli"):
        assert set(actual.flat) <= {0, 1}
    elif name.startswith("training_dropout"):
        kept = (actual != 0) & (expected != 0)
        assert 0 < kept.sum() < kept.size
        np.testing.assert_allclose(actual[kept], expected[kept], rtol=1e-6)
    elif name.startswith("averagepool"):
        np.testing.assert_allclose(
            actual[..., :-1, :-1, :-1], expected[..., :-1, :-1, :-1], 1e-3, 1e-6
        )
    else:
        precision = 4 * np.finfo(expected.dtype).eps
        np.testing.assert_allclose(actual, expected, rtol=max(precision, 1e-5), atol=precision)
