"""Saving a compiled function, loading it from Python and from C, and profiles."""

import itertools
import json
import os
import platform
import struct
import subprocess
import sys
from collections import OrderedDict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from checks import sample

import fervor as fv
from fervor import _core

ROOT = Path(__file__).parents[2]
FERVOR = Path(_core.compiler_path())
LIBRARY = FERVOR.parent.parent / "lib/fervor"
WEIGHT = sample((5, 3))


def network(x, scale=2.0):
    hidden = fv.gelu(x @ WEIGHT) * scale
    return {"totals": fv.scan(lambda c, h: (c + h, c), fv.zeros(3), hidden)[1], "same": x}


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / "módel 1.fvm"
    fv.compile(network, dynamic_dims={0: {0: "batch"}}).save(path, sample((4, 5)), scale=2.0)
    return path


def resealed(content):
    """The bytes of a file, with the checksum that its content should have."""
    state, body = len(content) - 32, content[32:] + bytes(-len(content) % 8)
    for (word,) in struct.iter_unpack("<Q", body):
        state = (state ^ word) * 0x9E3779B97F4A7C15 % 2**64
        state ^= state >> 32
    return content[:16] + struct.pack("<QQ", len(content) - 32, state) + content[32:]


def test_a_loaded_model_is_the_function_at_any_size(saved):
    model = fv.load(saved)
    assert model.inputs == [("x", fv.float32, ("batch", 5))]
    assert [output.shape for output in model.outputs] == [("batch", 5), ("batch", 3)]

    def check(batch):
        x = sample((batch, 5))
        results, expected = model(x, scale=2.0), network(fv.constant(x))
        assert results.keys() == expected.keys()
        for key in results:
            np.testing.assert_allclose(results[key], expected[key], 1e-5, 1e-5)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(check, [1, 4, 33, 0] * 4))


def test_loading_needs_no_compiler_and_no_cache(saved):
    script = (
        "import sys, subprocess, numpy, fervor; subprocess.Popen = None;"
        "print(fervor.load(sys.argv[1])(x=numpy.ones((2, 5), 'f'))['totals'].shape)"
    )
    environment = os.environ | {"FERVOR_CACHE_SIZE": "0"}
    output = subprocess.check_output([sys.executable, "-c", script, saved], env=environment)
    assert output == b"(2, 3)\n"


@pytest.mark.parametrize(
    ("args", "kwargs", "error", "message"),
    [
        ([np.ones((2, 4), "f")], {}, ValueError, r"'x' has the shape \(2, 4\).*batch = 2, 5"),
        ([np.ones(5, "f")], {}, ValueError, r"'x' has the shape \(5,\)"),
        ([np.ones((2, 5))], {}, TypeError, "'x' has the dtype float64, but must have float32"),
        ([], {}, TypeError, "'x' is missing"),
        ([], {"y": 1}, TypeError, "'y' is not one of"),
        ([np.ones((2, 5), "f")], {"scale": 3.0}, TypeError, r"that were saved: \[2.0\]"),
    ],
)
def test_wrong_arguments_are_named(saved, args, kwargs, error, message):
    with pytest.raises(error, match=message):
        fv.load(saved)(*args, **kwargs)


def test_each_key_of_a_result_keeps_its_value(tmp_path):
    def function(x):
        return OrderedDict(z=x + 1, a=x + 2), {"z": x + 3, "a": x + 4, 7: x + 5}

    fv.compile(function).save(tmp_path / "m", fv.zeros(()))
    results = fv.tree_map(float, fv.load(tmp_path / "m")(fv.zeros(())))
    assert results == ({"z": 1, "a": 2}, {"z": 3, "a": 4, 7: 5})


def test_what_python_decided_is_checked(tmp_path):
    def function(x):
        return x * 2 if x.shape[0] > 3 else x

    fv.compile(function, dynamic_dims={0: {0: "n"}}).save(tmp_path / "m", fv.ones(5))
    assert fv.load(tmp_path / "m")(fv.ones(4)).tolist() == [2] * 4
    with pytest.raises(ValueError, match="compiled for n - 3 > 0"):
        fv.load(tmp_path / "m")(fv.ones(3))


def test_a_module_is_saved_with_its_weights_of_the_moment(tmp_path):
    module, x = fv.nn.Sequential(fv.nn.Linear(5, 4), fv.nn.BatchNorm1d(4)), sample((3, 5))
    compiled = fv.compile(lambda x: module(x))
    with pytest.raises(ValueError, match="eval"):
        compiled.save(tmp_path / "m", x)
    expected = module.eval()(x).to_numpy()
    compiled.save(tmp_path / "m", x)
    for parameter in module.parameters():
        parameter.copy_(0)
    np.testing.assert_allclose(fv.load(tmp_path / "m")(x), expected, 1e-5, 1e-6)


def test_random_numbers_follow_the_seed(tmp_path):
    compiled = fv.compile(lambda: fv.uniform((3,)))
    compiled.save(tmp_path / "m")
    draws = []
    for function in (compiled, fv.load(tmp_path / "m")):
        fv.seed(1)
        draws.append([function().tolist(), function().tolist()])
    assert draws[0] == draws[1] and draws[0][0] != draws[0][1]


def test_damage_is_refused(saved, tmp_path):
    whole, path = saved.read_bytes(), tmp_path / "m"
    flipped = whole[:-9] + bytes([whole[-9] ^ 1]) + whole[-8:]
    for content, message in [
        (b"", "not that kind of file"),
        (whole[:20], "cut short"),
        (whole[:-1], "cut short"),
        (flipped, "damaged"),
        (b"\x09" + whole[1:], "format version 9"),
        (resealed(whole[:-4]), "malformed"),
        (resealed(whole[:40] + b"\xff" * 8 + whole[48:]), "malformed"),
    ]:
        path.write_bytes(content)
        with pytest.raises(ValueError, match=f"cannot load the model.*{message}"):
            fv.load(path)
        shown = subprocess.run([FERVOR, "inspect", path], capture_output=True, text=True)
        assert shown.returncode == 1 and message in shown.stderr
    with pytest.raises(FileNotFoundError):
        fv.load(tmp_path / "absent")


def test_a_failed_save_leaves_nothing_behind(tmp_path):
    (tmp_path / "folder").mkdir()
    with pytest.raises(OSError, match="cannot write"):
        fv.compile(fv.exp).save(tmp_path / "folder", fv.ones(2))
    assert [entry.name for entry in tmp_path.iterdir()] == ["folder"]


def test_a_path_is_not_cut_at_a_null_byte(tmp_path):
    (tmp_path / "notes").write_text("kept")
    with pytest.raises(ValueError, match="null byte"):
        fv.compile(fv.exp).save(f"{tmp_path}/notes\0.fvm", fv.ones(2))
    with pytest.raises(ValueError, match="null byte"):
        fv.load(f"{tmp_path}/notes\0.fvm")
    assert (tmp_path / "notes").read_text() == "kept"


@pytest.mark.skipif(platform.machine() != "x86_64", reason="it names instructions of x86-64")
def test_missing_instructions_are_named(saved, tmp_path):
    whole = saved.read_bytes()
    start = whole.index(b"FERVORPL") - 4
    end = start + 32 + struct.unpack_from("<Q", whole, start + 16)[0]
    # No processor since 2017 has FMA4.
    plan = resealed(whole[start:end].replace(b"\4\0\0\0\0\0\0\0sse3", b"\4\0\0\0\0\0\0\0fma4"))
    (tmp_path / "m").write_bytes(resealed(whole[:start] + plan + whole[end:]))
    with pytest.raises(ValueError, match="needs instructions that this CPU lacks: fma4"):
        fv.load(tmp_path / "m")


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the file holds code for x86-64")
def test_format_1_still_runs():
    model = fv.load(Path(__file__).parent / "Inputs/model-1.fvm")
    x = sample((3, 5))
    np.testing.assert_allclose(model(x)["totals"], network(fv.constant(x))["totals"], 1e-5, 1e-5)


def test_inspect_shows_ports_and_kernels(saved):
    text = subprocess.check_output([FERVOR, "inspect", saved], text=True)
    for part in ("x: float32[batch, 5]", "output1: float32[batch, 3]", "(matmul)", "(loop)"):
        assert part in text


def test_the_c_example_agrees_with_python(saved, tmp_path):
    program = tmp_path / "run_model"
    flags = ["-std=c99", "-Wall", "-Wextra", "-Werror", "-I", FERVOR.parent.parent / "include"]
    linking = ["-L", LIBRARY, "-lfervor_runtime", f"-Wl,-rpath,{LIBRARY}"]
    subprocess.check_call(["cc", *flags, ROOT / "examples/run_model.c", "-o", program, *linking])
    lines = subprocess.check_output([program, saved, "6"], text=True).splitlines()
    results = fv.load(saved)((np.arange(30) % 7).astype("f").reshape(6, 5))
    for line, (number, y) in zip(lines, enumerate(results.values()), strict=True):
        head, numbers = line.split(":")
        assert head == f"output{number} {list(y.shape)}"
        assert np.array(numbers.split(), "f").tolist() == y.to_numpy().ravel()[:8].tolist()
    refused = subprocess.run([program, __file__], capture_output=True, text=True)
    assert refused.returncode == 1 and "not that kind of file" in refused.stderr


def test_a_profile_counts_each_kernel(saved, tmp_path):
    model, x = fv.load(saved), sample((40, 5))
    with fv.profile() as profile:
        for _ in range(3):
            model(x)
        with pytest.raises(RuntimeError, match="already"), fv.profile():
            pass
    model(x)
    (product,) = [row for row in profile.kernels if row.kind == "matmul"]
    assert product.calls == 3 and product.seconds > 0 and "erf" in product.operations
    assert "matmul" in str(profile)
    profile.save_chrome_trace(tmp_path / "trace.json")
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    assert len(events) == sum(row.calls for row in profile.kernels)
    assert all(a["ts"] + a["dur"] <= b["ts"] + 1e-6 for a, b in itertools.pairwise(events))
