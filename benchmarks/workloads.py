"""The tensor workloads. Each is written once, over whichever library it is given."""

from collections.abc import Callable
from typing import Any, NamedTuple


class Workload(NamedTuple):
    function: Callable[..., Any]
    """Takes the library, and then float32 arrays."""
    shapes: list[tuple[int, ...]]
    flops: int = 0
    """Of its matrix products."""


def matmul(library: Any, a: Any, b: Any) -> Any:
    return a @ b


def gelu_chain(library: Any, x: Any, scale: Any, bias: Any, residual: Any) -> Any:
    return library.gelu(x * scale + bias) + residual


def layer_norm(library: Any, x: Any, weight: Any, bias: Any) -> Any:
    if hasattr(library, "prefers_kernels"):
        return library.layer_norm(x, weight, bias)
    centred = x - x.mean(axis=-1, keepdims=True)
    variance = (centred * centred).mean(axis=-1, keepdims=True)
    return centred * library.rsqrt(variance + 1e-5) * weight + bias


def softmax(library: Any, x: Any) -> Any:
    return library.softmax(x)


def attention(library: Any, q: Any, k: Any, v: Any) -> Any:
    return library.attention(q, k, v)


def plain_attention(library: Any, q: Any, k: Any, v: Any) -> Any:
    if hasattr(library, "prefers_kernels"):
        return library.attention(q, k, v)
    return library.softmax(q @ k.mT * q.shape[-1] ** -0.5) @ v


def _attention(function: Callable[..., Any], tokens: int) -> Workload:
    heads, width = 8, 64
    return Workload(function, [(heads, tokens, width)] * 3, 4 * heads * tokens**2 * width)


def add_transpose(library: Any, x: Any, y: Any) -> Any:
    return x + y.mT


def _convolution(
    batch: int, side: int, size: int, channels: int, features: int, stride: int = 1
) -> Workload:
    """With a bias and a ReLU. The filter is an argument, so every call packs it."""

    def layer(library: Any, x: Any, filter: Any, bias: Any) -> Any:
        return library.relu(library.conv(x, filter, stride, size // 2) + bias)

    shapes = [(batch, side, side, channels), (size, size, channels, features), (features,)]
    pixels = batch * (side // stride) ** 2
    return Workload(layer, shapes, 2 * pixels * size**2 * channels * features)


def moving_average(library: Any, first: Any, xs: Any) -> Any:
    return library.scan(lambda mean, x: (0.9 * mean + 0.1 * x, mean), first, xs)[1]


def gated(library: Any, first: Any, xs: Any) -> Any:
    return library.scan(lambda h, x: (library.tanh(0.5 * h + x), h.sum()), first, xs)[1]


def pendulum(library: Any, first: Any, xs: Any) -> Any:
    return library.scan(lambda angle, x: (0.5 * library.sin(angle) + x, angle), first, xs)[1]


def ring_buffer(library: Any, first: Any, xs: Any) -> Any:
    def step(carry: Any, x: Any) -> tuple[Any, Any]:
        buffer, place = carry
        return (library.put_at(buffer, place, x), (place + 1) % len(buffer)), x

    return library.scan(step, (first, library.zero_index()), xs)[0][0]


def recurrent(library: Any, w: Any, first: Any, xs: Any) -> Any:
    w = w * (0.3 / len(w) ** 0.5)
    return library.scan(lambda h, x: (library.tanh(h @ w + x), h), first, xs)[1]


def _recurrent(*shape: int) -> Workload:
    return Workload(recurrent, [(shape[-1], shape[-1]), shape, (10_000, *shape)])


def multiply_add(library: Any, x: Any, y: Any) -> Any:
    return x * y + 1


def _product(m: int, k: int, n: int) -> tuple[str, Workload]:
    return f"{m} x {k} x {n}", Workload(matmul, [(m, k), (k, n)], 2 * m * k * n)


def _gelu_chain(rows: int, width: int) -> Workload:
    return Workload(gelu_chain, [(rows, width), (width,), (width,), (rows, width)])


PRODUCTS = dict(
    _product(*sizes)
    for sizes in [
        *[(n, n, n) for n in (256, 512, 1024, 2048)],
        (511, 769, 1023),
        (1, 2048, 2048),
        (8, 2048, 2048),
        (32, 2048, 2048),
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
    "attention, 128 tokens": _attention(attention, 128),
    "attention, 1024 tokens": _attention(attention, 1024),
    "attention by primitives, 1024": _attention(plain_attention, 1024),
    "x + y.T, 1000 x 1000": Workload(add_transpose, [(1000, 1000)] * 2),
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
    "10,000 steps of a sine": Workload(pendulum, [(), (10_000,)]),
    "10,000 writes to a buffer": Workload(ring_buffer, [(4096,), (10_000,)]),
    "10,000 steps of 8 values": Workload(gated, [(8,), (10_000, 8)]),
    "10,000 steps, RNN of 4": _recurrent(4),
    "10,000 steps, RNN of 16": _recurrent(16),
    "10,000 steps, RNN of 8 x 32": _recurrent(8, 32),
}
TINY = {"x * y + 1, 4 values": Workload(multiply_add, [(4,), (4,)])}
ALL = PRODUCTS | FUSED | CONVOLUTIONS | SCANS | TINY
