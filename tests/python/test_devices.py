"""Graphs on the machine's accelerator, which under `./dev test` is PoCL."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from checks import assert_same, exact, sample
from device_graphs import GRAPHS, INDICES, KERNELS, WHOLE, custom, softmax

import fervor as fv

pytestmark = pytest.mark.skipif(not fv.accelerator_count(), reason="there is no accelerator")
# Compiling for PoCL is slow, so most tests use this one type.
X = sample((9, 5))


@pytest.fixture
def gpu():
    with fv.default_device("cpu"):
        yield fv.Accelerator()


@pytest.mark.parametrize("name", GRAPHS)
def test_each_schedule(name, gpu):
    ours, theirs, arrays = GRAPHS[name]
    result = fv.compile(ours, fullgraph=True)(*[fv.to_device(x, gpu) for x in arrays])
    assert result.device == gpu
    assert_same(result, theirs(*map(exact, arrays)), result.dtype, slack=10)


def test_one_plan_serves_every_size(gpu):
    def everything(x, w):
        return fv.softmax(x), x.sum(0) / 100, x @ w / 100, fv.cumsum(fv.round(x), 1)

    compiled = fv.compile(everything, dynamic_dims={0: {0: "m", 1: "k"}, 1: {0: "k", 1: "n"}})
    for m, k, n in [(5, 3, 2), (300, 33, 70), (2, 17_000, 3), (9000, 2, 2)]:
        x, w = sample((m, k)), sample((k, n))
        expected = softmax(x), exact(x).sum(0) / 100, exact(x) @ w / 100, np.cumsum(np.round(x), 1)
        for ours, theirs in zip(compiled(fv.gpu(x), w), expected, strict=True):
            assert_same(ours, theirs, fv.float32, slack=10)
    assert compiled.stats.misses == 1


def test_ways_to_place_a_tensor(gpu):
    x = fv.constant(X)
    with fv.default_device(gpu):
        made = [fv.constant(X), fv.from_dlpack(X), fv.Tensor(X.tolist())]
        assert (
            fv.defaults()[1] == gpu and x.device == fv.constant(X, device="cpu").device == fv.CPU()
        )
    made += [x.to(gpu), x.to(str(gpu)), x.to("gpu"), x.to(device=gpu), x.to(made[0]), x.cuda()]
    made += [fv.gpu(X), fv.accelerator(x), fv.transfer_to(x, gpu), fv.constant(X, device=gpu)]
    for y in made:
        assert y.device == y.type.device == y.reshape(-1).device == gpu
        assert y.cpu().device == fv.CPU() and y.tolist() == X.tolist()
    assert fv.constant(2.5, device=gpu).item() == 2.5
    assert fv.zeros_like(made[0]).device == made[0].new_ones((2, 2)).device == gpu
    assert repr(fv.gpu([1])) == f"Tensor([1], dtype=int64, device={gpu})"
    np.testing.assert_array_equal(np.from_dlpack(made[0]), X)
    with pytest.raises(BufferError, match="only as a copy"):
        made[0].__dlpack__(copy=False)


def test_a_transfer_has_its_own_copy(gpu):
    array = X.copy()
    x = fv.to_device(array, gpu)
    array[:] = 0
    assert_same(x, X)


def test_work_goes_to_the_accelerator_of_any_operand(gpu):
    for y in (fv.gpu(X) * X, fv.constant(X) * fv.gpu(X)):
        assert y.device == gpu
        assert_same(y, X * X)
    assert (fv.gpu(X).cpu() * X).device == fv.CPU()
    assert (fv.gpu(X[:0]) * X[:0]).realize().to_numpy().shape == (0, 5)


def test_transfers_under_transforms(gpu):
    def there_and_back(x):
        y = x.to(gpu) * x
        return y, y.cpu()

    for wrap in (fv.compile, fv.vmap, lambda f: fv.compile(fv.vmap(f))):
        there, back = wrap(there_and_back)(X)
        assert (there.device, back.device) == (gpu, fv.CPU())
        assert_same(back, X * X)
    gradient = fv.grad(lambda x: (x.to(gpu) ** 2).sum())
    for x in (fv.constant(X), fv.gpu(X)):
        slope = fv.compile(gradient)(x)
        assert slope.device == x.device
        assert_same(slope, 2 * X)
    assert fv.grad(fv.sum)(fv.gpu(X)).device == gpu


def test_a_compiled_function_follows_the_default_device(gpu):
    draw = fv.compile(lambda: fv.uniform((9, 5)))
    fv.seed(1)
    on_host = draw()
    fv.seed(1)
    with fv.default_device(gpu):
        there = draw()
    assert (on_host.device, there.device) == (fv.CPU(), gpu)
    assert there.tolist() == on_host.tolist()


@pytest.mark.parametrize("name", ["gather", "scatter"])
def test_an_index_out_of_range_raises_at_the_call(name, gpu):
    ours, theirs, arrays = GRAPHS[name]
    compiled, rest = fv.compile(ours), arrays[2:]
    with pytest.raises(IndexError, match="index -10 is out of range for an axis of size 9"):
        compiled(fv.gpu(WHOLE), np.where(INDICES == 7, -10, INDICES), *rest)
    assert_same(compiled(fv.gpu(WHOLE), INDICES, *rest), theirs(*arrays))


def test_where_custom_kernels_run(gpu):
    def reasons(name):
        ours, _, arrays = GRAPHS[name]
        return str(fv.compile(ours).explain(*map(fv.gpu, arrays)))

    assert "on the host" in reasons("a kernel on the host")
    assert reasons("foreach").startswith("1 kernel,") and "host" not in reasons("foreach")
    fused = fv.compile(lambda x: custom("target", x * 2) * 3)
    assert_same(fused(fv.gpu(X)), (X * 2 + 1) * 3)
    assert len(fused.explain(fv.gpu(X)).kernels) == 1
    assert_same(custom("mirrored", fv.constant(X[0])), X[0, ::-1])


def test_a_kernel_without_operands_runs_where_it_is_told(gpu):
    type = fv.graph.TensorType(fv.float32, (3,))
    for device in (fv.CPU(), gpu, fv.CPU()):
        y = fv.call_custom_kernel("sevens", KERNELS, [], type, device)
        assert y.device == device and y.tolist() == [7, 7, 7]


def test_custom_kernels_fail_as_on_the_host(gpu):
    with pytest.raises(
        IndexError, match=r"index \(5,\), which is outside a tensor of shape \(5,\)"
    ):
        custom("shifted", fv.gpu(X[0]))
    with pytest.raises(RuntimeError, match="element 1 is not a number"):
        custom("running_total", fv.gpu([1, np.nan]))


def test_threads_share_the_device(gpu):
    def powers(number):
        x = total = fv.gpu(np.full((9, 5), number, np.float32))
        for _ in range(3):
            total = total * x
        return total.to_numpy()[4, 4]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(powers, range(40))) == [n**4 for n in range(40)]


def test_what_a_device_cannot_do(gpu):
    with pytest.raises(MemoryError, match=f"on '{gpu}'"):
        fv.zeros((1 << 25, 1 << 25), device=gpu)
    with pytest.raises(ValueError, match=f"there is no {gpu.label} device 99"):
        fv.Accelerator(99)
    with pytest.raises(ValueError, match="there is no plugin for the device 'tpu'"):
        fv.zeros(3, device="tpu")
    with pytest.raises(ValueError, match="not the name of a device"):
        fv.to_device(X, f"{gpu.label}:x")


def test_the_environment_names_the_default(gpu):
    script = """
import os, fervor as fv
x = fv.constant([1.0])
print(x.device, flush=True)
if os.fork() == 0:
    try:
        x.item()
    except RuntimeError as error:
        print(error, flush=True)
    os._exit(0)
os.wait()
"""
    environment = os.environ | {"FERVOR_DEVICE": gpu.label}
    output = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert output.startswith(f"{gpu}\n") and "before this process was forked" in output
