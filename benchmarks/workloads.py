"""The tensor workloads. Each is written once, over whichever library it is given."""

from collections.abc import Callable
from typing import Any, NamedTuple


class Workload(NamedTuple):
    function: Callable[..., Any]
    """Takes the library, and then float32 arrays."""
    shapes: list[tuple[int, ...]]


def matmul(library: Any, a: Any, b: Any) -> Any:
    return a @ b


def gelu_chain(library: Any, x: Any, scale: Any, bias: Any, residual: Any) -> Any:
    return library.gelu(x * scale + bias) + residual


def layer_norm(library: Any, x: Any, weight: Any, bias: Any) -> Any:
    centred = x - x.mean(axis=-1, keepdims=True)
    variance = (centred * centred).mean(axis=-1, keepdims=True)
    return centred * library.rsqrt(variance + 1e-5) * weight + bias


def softmax(library: Any, x: Any) -> Any:
    return library.softmax(x)


def attention(library: Any, q: Any, k: Any, v: Any) -> Any:
    return library.softmax(q @ k.mT * q.shape[-1] ** -0.5) @ v


def attention_kernel(library: Any, q: Any, k: Any, v: Any) -> Any:
    return library.attention(q, k, v)


def _convolution(
    batch: int, side: int, size: int, channels: int, features: int, stride: int = 1
) -> Workload:
    """With a bias and a ReLU. The filter is an argument, so every call packs it."""

    def layer(library: Any, x: Any, filter: Any, bias: Any) -> Any:
        return library.relu(library.conv(x, filter, stride, size // 2) + bias)

    shapes = [(batch, side, side, channels), (size, size, channels, features), (features,)]
    return Workload(layer, shapes)


def moving_average(library: Any, first: Any, xs: Any) -> Any:
    return library.scan(lambda mean, x: (0.9 * mean + 0.1 * x, mean), first, xs)[1]


def gated(library: Any, first: Any, xs: Any) -> Any:
    return library.scan(lambda h, x: (library.tanh(0.5 * h + x), h.sum()), first, xs)[1]


def recurrent(library: Any, w: Any, first: Any, xs: Any) -> Any:
    w = w * (0.3 / len(w) ** 0.5)
    return library.scan(lambda h, x: (library.tanh(h @ w + x), h), first, xs)[1]


def _recurrent(*shape: int) -> Workload:
    return Workload(recurrent, [(shape[-1], shape[-1]), shape, (10_000, *shape)])


def multiply_add(library: Any, x: Any, y: Any) -> Any:
    return x * y + 1


def _product(m: int, k: int, n: int) -> tuple[str, Workload]:
    return f"{m} x {k} x {n}", Workload(matmul, [(m, k), (k, n)])


def _gelu_chain(rows: int, width: int) -> Workload:
    return Workload(gelu_chain, [(rows, width), (width,), (width,), (rows, width)])


SQUARE = dict(_product(n, n, n) for n in (256, 512, 1024, 2048))
SKEWED = dict(
    _product(*sizes)
    for sizes in [
        (511, 769, 1023),
        (1, 2048, 2048),
        (8, 2048, 2048),
        (16384, 64, 64),
        (64, 16384, 64),
    ]
)
FUSED = {
    "GELU chain, 32 x 256": _gelu_chain(32, 256),
    "GELU chain, 2048 x 1024": _gelu_chain(2048, 1024),
    "layer norm, 2048 x 768": Workload(layer_norm, [(2048, 768), (768,), (768,)]),
    "softmax, 512 x 4096": Workload(softmax, [(512, 4096)]),
    "softmax, 65536 x 32": Workload(softmax, [(65536, 32)]),
    "attention, 128 tokens": Workload(attention, [(8, 128, 64)] * 3),
    "attention, 1024 tokens": Workload(attention, [(8, 1024, 64)] * 3),
    "attention kernel, 128": Workload(attention_kernel, [(8, 128, 64)] * 3),
    "attention kernel, 1024": Workload(attention_kernel, [(8, 1024, 64)] * 3),
}
CONVOLUTIONS = {
    "7 x 7 / 2, 224 x 224 x 3": _convolution(1, 224, 7, 3, 64, stride=2),
    "3 x 3, 56 x 56 x 64": _convolution(1, 56, 3, 64, 64),
    "3 x 3 / 2, 56 x 56 x 64": _convolution(1, 56, 3, 64, 128, stride=2),
    "3 x 3, 8 x 14 x 14 x 256": _convolution(8, 14, 3, 256, 256),
    "3 x 3, 7 x 7 x 512": _convolution(1, 7, 3, 512, 512),
    "1 x 1, 8 x 28 x 28 x 128": _convolution(8, 28, 1, 128, 512),
    "3 x 3, 64 x 8 x 8 x 16": _convolution(64, 8, 3, 16, 32),
}
SCANS = {
    "10,000 steps of a scalar": Workload(moving_average, [(), (10_000,)]),
    "10,000 steps of 8 values": Workload(gated, [(8,), (10_000, 8)]),
    "10,000 steps, RNN of 4": _recurrent(4),
    "10,000 steps, RNN of 16": _recurrent(16),
    "10,000 steps, RNN of 8 x 32": _recurrent(8, 32),
}
TINY = {"x * y + 1, 4 values": Workload(multiply_add, [(4,), (4,)])}
ALL = SQUARE | SKEWED | FUSED | CONVOLUTIONS | SCANS | TINY
