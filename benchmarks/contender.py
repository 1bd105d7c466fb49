"""One library in a process of its own. Each line of input names a measure and a workload."""

import functools
import importlib
import os
import re
import sys
import time
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import workloads

ROUND_SECONDS = 0.1
MEMORY_CALLS = 100_000


def _numpy() -> SimpleNamespace:
    def softmax(x: Any) -> Any:
        powers = np.exp(x - x.max(-1, keepdims=True))
        return powers / powers.sum(-1, keepdims=True)

    def conv(x: Any, filter: Any, stride: int, padding: int) -> Any:
        padded = np.pad(x, [(0, 0), (padding, padding), (padding, padding), (0, 0)])
        windows = np.lib.stride_tricks.sliding_window_view(padded, filter.shape[:2], (1, 2))
        return np.tensordot(windows[:, ::stride, ::stride], filter, ((4, 5, 3), (0, 1, 2)))

    def scan(step: Callable[[Any, Any], tuple[Any, Any]], carry: Any, xs: Any) -> tuple[Any, Any]:
        ys = []
        for x in xs:
            carry, y = step(carry, x)
            ys.append(y)
        return carry, np.stack(ys)

    def put_at(x: Any, place: int, value: Any) -> Any:
        x[place] = value
        return x

    return SimpleNamespace(
        scan=scan,
        tanh=np.tanh,
        sin=np.sin,
        put_at=put_at,
        zero_index=int,
        compile=lambda function: function,
        put=np.asarray,
        get=np.asarray,
        gelu=lambda x: x * (1 + np.tanh((2 / np.pi) ** 0.5 * (x + 0.044715 * x * x * x))) / 2,
        rsqrt=lambda x: x**-0.5,
        softmax=softmax,
        attention=lambda q, k, v: softmax(q @ k.mT * q.shape[-1] ** -0.5) @ v,
        conv=conv,
        relu=lambda x: np.maximum(x, 0),
    )


def _jax() -> SimpleNamespace:
    jax = importlib.import_module("jax")
    return SimpleNamespace(
        compile=jax.jit,
        put=jax.device_put,
        get=np.asarray,
        gelu=functools.partial(jax.nn.gelu, approximate=True),
        rsqrt=jax.lax.rsqrt,
        softmax=jax.nn.softmax,
        attention=lambda *xs: jax.nn.dot_product_attention(
            *[x.swapaxes(0, 1) for x in xs]
        ).swapaxes(0, 1),
        conv=lambda x, filter, stride, padding: jax.lax.conv_general_dilated(
            x,
            filter,
            (stride, stride),
            [(padding, padding)] * 2,
            None,
            None,
            ("NHWC", "HWIO", "NHWC"),
        ),
        relu=jax.nn.relu,
        scan=jax.lax.scan,
        tanh=jax.numpy.tanh,
        sin=jax.numpy.sin,
        put_at=lambda x, place, value: x.at[place].set(value),
        zero_index=lambda: jax.numpy.int32(0),
    )


def _torch(is_compiled: bool) -> SimpleNamespace:
    torch = importlib.import_module("torch")
    torch.set_num_threads(len(os.sched_getaffinity(0)))
    torch.set_grad_enabled(False)
    kernels = torch.nn.functional

    def compile(function: Any) -> Any:
        # It takes all workloads for one function, and would stop compiling after a few.
        torch.compiler.reset()
        return torch.compile(function, dynamic=False, fullgraph=True)

    def conv(x: Any, filter: Any, stride: int, padding: int) -> Any:
        """The views have their channels last in memory, which is its fastest layout."""
        operands = x.permute(0, 3, 1, 2), filter.permute(3, 2, 0, 1)
        return kernels.conv2d(*operands, None, stride, padding).permute(0, 2, 3, 1)

    return SimpleNamespace(
        compile=compile if is_compiled else lambda function: function,
        prefers_kernels=True,
        put=torch.tensor,
        get=torch.Tensor.numpy,
        gelu=functools.partial(kernels.gelu, approximate="tanh"),
        layer_norm=lambda x, weight, bias: kernels.layer_norm(x, weight.shape, weight, bias),
        softmax=lambda x: torch.softmax(x, -1),
        # Its fast kernel needs a batch.
        attention=lambda *xs: kernels.scaled_dot_product_attention(*[x[None] for x in xs])[0],
        conv=conv,
        relu=torch.relu,
    )


def _fervor() -> SimpleNamespace:
    fv = importlib.import_module("fervor")
    return SimpleNamespace(
        compile=fv.compile,
        put=fv.from_dlpack,
        get=fv.Tensor.to_numpy,
        gelu=functools.partial(fv.gelu, approximate=True),
        rsqrt=fv.rsqrt,
        softmax=fv.softmax,
        attention=fv.scaled_dot_product_attention,
        conv=lambda x, w, stride, padding: fv.conv2d(x, w, stride=stride, padding=padding),
        relu=fv.relu,
        scan=fv.scan,
        tanh=fv.tanh,
        sin=fv.sin,
        put_at=lambda x, place, value: fv.scatter(x, place[None], value[None]),
        zero_index=lambda: fv.zeros((), dtype=fv.int32),
    )


def mean_seconds(call: Callable[[], object]) -> float:
    """The mean over a round, after a call that wakes the threads and fills the caches."""
    call()
    count, batch, start = 0, 1, time.perf_counter()
    while (elapsed := time.perf_counter() - start) < ROUND_SECONDS:
        for _ in range(batch):
            call()
        count += batch
        batch = count // 4 + 1
    return elapsed / count


def peak_bytes() -> int:
    """Of the resident memory, since the process started."""
    found = re.search(r"VmHWM:\s*(\d+) kB", Path("/proc/self/status").read_text())
    assert found is not None
    return 1024 * int(found[1])


def answer_questions(answer: Callable[[str, str], object]) -> None:
    """Says that it is ready, and then answers each line: a measure, and what to measure."""
    print(0, flush=True)
    for line in sys.stdin:
        print(answer(*line.strip().split(" ", 1)), flush=True)


class Prepared:
    """A workload that has been compiled, run once and checked."""

    def __init__(self, library: SimpleNamespace, name: str) -> None:
        function, shapes, _ = workloads.ALL[name]
        rng = np.random.default_rng(0)
        arrays = [rng.standard_normal(shape, np.float32) for shape in shapes]
        operands = [library.put(array) for array in arrays]
        compiled, get = library.compile(functools.partial(function, library)), library.get
        # A call lasts until its result can be read, since JAX returns before it has finished.
        self.call: Callable[[], Any] = lambda: get(compiled(*operands))
        start = time.perf_counter()
        result = self.call()
        self.first_seconds = time.perf_counter() - start
        self.operand_bytes: int = sum(array.nbytes for array in (*arrays, result))
        expected = function(_numpy(), *[array.astype(np.float64) for array in arrays])
        np.testing.assert_allclose(result, expected, rtol=0, atol=1e-5 * np.abs(expected).max())

    def bytes(self) -> int:
        return self.operand_bytes

    def first(self) -> float:
        return self.first_seconds

    def seconds(self) -> float:
        return mean_seconds(self.call)

    def growth(self) -> float:
        """Of the resident memory, in bytes, over many calls."""

        def resident() -> int:
            return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")

        self.seconds()
        before = resident()
        for _ in range(MEMORY_CALLS):
            self.call()
        return resident() - before


def main() -> None:
    libraries: dict[str, Callable[[], SimpleNamespace]] = {
        "Fervor": _fervor,
        "JAX": _jax,
        "NumPy": _numpy,
        "PyTorch": functools.partial(_torch, is_compiled=False),
        "torch.compile": functools.partial(_torch, is_compiled=True),
    }
    library = libraries[sys.argv[1]]()
    prepared = functools.lru_cache(maxsize=1)(lambda name: Prepared(library, name))
    answer_questions(lambda measure, name: getattr(prepared(name), measure)())


if __name__ == "__main__":
    main()
