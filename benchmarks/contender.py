"""One library in a process of its own. Each line of input names a measure and a workload."""

import functools
import importlib
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import workloads

ROUND_SECONDS = 0.2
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

    return SimpleNamespace(
        scan=scan,
        tanh=np.tanh,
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
    )


def mean_seconds(call: Callable[[], object]) -> float:
    """The mean over a batch of calls that doubles until it is long enough."""
    count = 1
    while True:
        start = time.perf_counter()
        for _ in range(count):
            call()
        if (elapsed := time.perf_counter() - start) > ROUND_SECONDS / 2:
            return elapsed / count
        count *= 2


class Prepared:
    """A workload that has been compiled, run once and checked."""

    def __init__(self, library: SimpleNamespace, name: str) -> None:
        function, shapes = workloads.ALL[name]
        rng = np.random.default_rng(0)
        arrays = [rng.standard_normal(shape, np.float32) for shape in shapes]
        operands = [library.put(array) for array in arrays]
        compiled, get = library.compile(functools.partial(function, library)), library.get
        # A call lasts until its result can be read, since JAX returns before it has finished.
        self.call: Callable[[], Any] = lambda: get(compiled(*operands))
        start = time.perf_counter()
        result = self.call()
        self.first_seconds = time.perf_counter() - start
        expected = function(_numpy(), *[array.astype(np.float64) for array in arrays])
        np.testing.assert_allclose(result, expected, rtol=0, atol=1e-5 * np.abs(expected).max())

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
    library = {"Fervor": _fervor, "JAX": _jax, "NumPy": _numpy}[sys.argv[1]]()
    prepared = functools.lru_cache(maxsize=1)(lambda name: Prepared(library, name))
    print(0, flush=True)
    for line in sys.stdin:
        measure, name = line.strip().split(" ", 1)
        print(getattr(prepared(name), measure)(), flush=True)


if __name__ == "__main__":
    main()
