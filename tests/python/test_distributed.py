import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
import sharding_checks
from sharding_checks import CHECKS, grid, line, same

import fervor as fv
from fervor import P
from fervor.nn import functional as F

EXAMPLE = Path(__file__).parents[2] / "examples/data_parallel.py"
IMPORTS = "import os, sys, time, fervor as fv; from fervor import distributed as d\n"


def mpirun(ranks, *arguments, **variables):
    if not (shutil.which("mpirun") and find_spec("mpi4py")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("there is no mpirun or no mpi4py")
    options = ["--allow-run-as-root", "--oversubscribe", "--timeout", "240"]
    options += ["--mca", "mpi_yield_when_idle", "1"]
    command = ["mpirun", *options, "-n", str(ranks), sys.executable, *arguments]
    environment = {k: v for k, v in os.environ.items() if k != "FERVOR_NUM_THREADS"} | variables
    return subprocess.run(command, capture_output=True, text=True, env=environment)


@pytest.mark.parametrize("check", CHECKS)
def test_alone(check, tmp_path):
    check(tmp_path)


@pytest.mark.parametrize("ranks", [2, 4])
def test_on_ranks(ranks, tmp_path):
    job = mpirun(ranks, sharding_checks.__file__, tmp_path)
    assert job.returncode == 0, job.stderr
    assert job.stdout.count(f"passed {len(CHECKS)} checks") == ranks


@pytest.mark.parametrize(
    ("action", "message"),
    [
        ("raise KeyError('no such sample')", "rank 1 failed with KeyError: 'no such sample'"),
        ("sys.exit(3)", "rank 1 has exited with status 3"),
        ("os.kill(os.getpid(), 9)", "signal 9"),
        ("sys.exit(0)", "rank 1 has left|the ranks disagree"),
        ("d.all_reduce(fv.ones(4))", "the ranks disagree"),
        ("d.barrier()", "the ranks disagree"),
    ],
)
def test_a_failure_ends_the_job(action, message):
    job = mpirun(2, "-c", f"{IMPORTS}if d.rank() == 1: {action}\nd.all_reduce(fv.ones(3))")
    assert job.returncode != 0
    assert any(part in job.stdout + job.stderr for part in message.split("|")), job.stderr


@pytest.mark.parametrize("setting", ["", "3"])
def test_ranks_share_the_cores_and_refuse_to_save_a_collective(setting, tmp_path):
    count = [sys.executable, "-c", f"{IMPORTS}print(fv.thread_count())"]
    cores = int(subprocess.check_output(count, env=os.environ | {"FERVOR_NUM_THREADS": ""}))
    script = f"""{IMPORTS}import pytest
assert fv.thread_count() == {setting or max(1, cores // 2)}
with pytest.raises(NotImplementedError, match="communicates between ranks"):
    fv.compile(d.all_reduce).save(sys.argv[1], fv.ones(3))
with pytest.raises(SystemExit):
    sys.exit("an exit that is caught is no failure")
"""
    job = mpirun(2, "-c", script, tmp_path / "model", FERVOR_NUM_THREADS=setting)
    assert job.returncode == 0, job.stderr


def test_the_example_learns():
    job = mpirun(2, EXAMPLE, "--steps", "150")
    assert job.returncode == 0, job.stderr
    assert float(job.stdout.split()[-1].rstrip("%")) > 93


def test_mpi4py_is_needed_only_under_a_launcher():
    command = [sys.executable, "-c", f"import sys; sys.modules['mpi4py'] = None\n{IMPORTS}"]
    subprocess.run(command, check=True)
    launched = os.environ | {"OMPI_COMM_WORLD_SIZE": "2"}
    job = subprocess.run(command, capture_output=True, text=True, env=launched)
    assert job.returncode != 0 and "install `fervor[mpi]`" in job.stderr


def test_one_compiled_function_takes_any_sharding():
    run, x = fv.compile(lambda x: x * 2, dynamic_dims={0: {0: "n"}}), np.ones((8, 2), np.float32)
    assert run(x).sharding is None
    for rows in 8, 4:
        y = run(fv.shard(x[:rows], line(), P("i")))
        assert y.local_shape == (rows // 4, 2)
        same(y, 2 * x[:rows])
    assert not y.gather().is_sharded


def test_gradients_inside_blocks_pass_through_loops_and_attention():
    def loss(w, x, mean):
        shared, _ = fv.scan(lambda c, _: (fv.tanh(c @ w), None), w, length=2)
        h, _ = fv.scan(lambda c, _: (fv.tanh(c @ shared), None), x, length=2)
        keys = w.reshape(1, 1, 4, 4)
        h = F.scaled_dot_product_attention(h.reshape(1, 1, -1, 4), keys, keys)
        return fv.sin(mean(fv.mean(h**2)))

    def derivatives(w, x, mean=lambda value: value):
        gradient = fv.grad(loss)
        return gradient(w, x, mean), fv.grad(lambda w: fv.sum(gradient(w, x, mean) ** 2))(w)

    def body(w, x):
        return derivatives(w, x, lambda value: fv.pmean(value, "i"))

    values = sharding_checks.arrays((4, 4), (8, 4))
    mapped = fv.shard_map(body, line(), (P(), P("i")), P())
    same(fv.compile(mapped)(*values), fv.compile(derivatives)(*values))


def test_loops_and_branches_keep_replicated_values_replicated():
    def loss(w, x, mean=lambda value: value):
        def step(carry, column):
            total, h = carry
            return (total + mean(fv.mean(h**2)), fv.tanh(h * w + column)), total

        (total, h), totals = fv.scan(step, (fv.zeros(()), x[:, 0]), x.T)
        return fv.cond(total > 0, lambda: total * mean(fv.mean(h)) + totals.sum(), lambda: total)

    def run(w, x, mean=lambda value: value):
        _, steps = fv.while_loop(
            lambda c: mean(c[0].mean()) < 50, lambda c: (c[0] * 2, c[1] + 1), (abs(x), 0)
        )
        return fv.value_and_grad(loss)(w, x, mean), steps

    values = sharding_checks.arrays((1,), (8, 3))
    mapped = fv.shard_map(
        lambda w, x: run(w, x, lambda v: fv.pmean(v, "i")), line(), (P(), P("i")), P()
    )
    same(mapped(*values), run(*map(fv.constant, values)))


def test_blocks_draw_their_own_dropout_masks():
    masks = fv.shard_map(F.dropout, line(), P("i"), P("i"))(fv.ones((4, 64)))
    assert len({tuple(mask) for mask in masks.tolist()}) == 4


def test_a_saved_model_is_unsharded(tmp_path):
    weights = fv.shard(fv.ones((2, 4)), line(), P(None, "i"))
    fv.compile(lambda x: fv.shard(x, line(), P()) @ weights).save(tmp_path / "m", fv.ones((1, 2)))
    same(fv.load(tmp_path / "m")(fv.ones((1, 2))), np.full((1, 4), 2))


def on_blocks(body, out_specs=None, rows=4):
    return fv.shard_map(body, line(), P("i"), P("i") if out_specs is None else out_specs)(
        fv.ones((rows, 2))
    )


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda: fv.DeviceMesh("m", (2, 2), ("a",)), "a positive size for each"),
        (lambda: fv.DeviceMesh("m", (2, 2), ("a", "a")), "different names"),
        (lambda: fv.shard(fv.ones(4), grid(), P("x")), "no axis 'x'"),
        (lambda: fv.shard(fv.ones((4, 4)), grid(), P("dp", "dp")), "more than once"),
        (lambda: fv.shard(fv.ones(4), grid(), P("dp", "tp")), "does not fit"),
        (lambda: fv.all_reduce(fv.ones(4), "tp"), "only inside shard_map"),
        (lambda: fv.ppermute(fv.ones(4), [(0, 1)]), "`shard` it first"),
        (lambda: on_blocks(lambda x: x, rows=6), "does not divide"),
        (lambda: on_blocks(lambda x: x, P()), "may differ along 'i'"),
        (lambda: on_blocks(lambda x: fv.all_reduce(x, "j")), "among"),
        (lambda: on_blocks(lambda x: fv.ppermute(x, "i", [(0, 1), (2, 1)])), "repeats"),
        (lambda: fv.distributed.broadcast(1.0, 1), "no rank 1"),
    ],
)
def test_mistakes_are_named(action, message):
    with pytest.raises(ValueError, match=message):
        action()
