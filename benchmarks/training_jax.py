"""The same training steps in JAX. Weights have the names that they have in Fervor's modules."""

import importlib
from collections.abc import Callable
from typing import Any

import numpy as np
from training_workloads import CHARACTERS, LEARNING_RATE, WEIGHT_DECAY, Workload, weight

jax = importlib.import_module("jax")
jnp, put = jax.numpy, jax.device_put


class Network:
    """A weight that it lacks is noted by its shape, so one abstract run lists them all."""

    def __init__(self, params: dict[str, Any], stats: Any) -> None:
        self.params, self.stats = params, stats
        self.shapes: dict[str, tuple[int, ...]] = {}

    def get(self, name: str, *shape: int) -> Any:
        self.shapes[name] = shape
        return self.params[name] if self.params else jnp.zeros(shape)

    def linear(self, name: str, x: Any, width: int, bias: bool = True) -> Any:
        y = x @ self.get(f"{name}.weight", x.shape[-1], width)
        return y + self.get(f"{name}.bias", width) if bias else y

    def rms_norm(self, name: str, x: Any) -> Any:
        scale = jax.lax.rsqrt((x * x).mean(-1, keepdims=True) + 1e-5)
        return x * scale * self.get(f"{name}.weight", x.shape[-1])

    def layer_norm(self, name: str, x: Any) -> Any:
        centred = x - x.mean(-1, keepdims=True)
        return self.rms_norm(name, centred) + self.get(f"{name}.bias", x.shape[-1])

    def conv(self, name: str, x: Any, width: int) -> Any:
        filter, layout = (
            self.get(f"{name}.weight", 3, 3, x.shape[-1], width),
            ("NHWC", "HWIO", "NHWC"),
        )
        return jax.lax.conv_general_dilated(x, filter, (1, 1), "SAME", dimension_numbers=layout)

    def attention(self, name: str, x: Any, heads: int, is_causal: bool, bias: bool) -> Any:
        width = x.shape[-1]
        q, k, v = (
            self.linear(f"{name}.{each}_proj", x, width, bias).reshape(*x.shape[:2], heads, -1)
            for each in "qkv"
        )
        mixed = jax.nn.dot_product_attention(q, k, v, is_causal=is_causal)
        return self.linear(f"{name}.out_proj", mixed.reshape(x.shape), width, bias)

    def mlp(self, x: Any, widths: tuple[int, ...], names: tuple[int, ...] = (0, 2, 4)) -> Any:
        for name, width in zip(names, widths[1:], strict=True):
            x = self.linear(str(name), x if name == names[0] else jax.nn.relu(x), width)
        return x

    def digits_mlp(self, x: Any, _: object) -> Any:
        return self.mlp(x.reshape(-1, 64), (64, 128, 128, 10), (1, 4, 6))

    def digits_cnn(self, x: Any, _: object) -> Any:
        x = self.conv("conv1", x, 16)
        mean, variance = x.mean((0, 1, 2)), x.var((0, 1, 2))
        self.stats = 0.9 * self.stats + 0.1 * jnp.stack([mean, variance])
        x = (x - mean) * jax.lax.rsqrt(variance + 1e-5)
        x = jax.nn.relu(x * self.get("norm.weight", 16) + self.get("norm.bias", 16))
        x = jax.nn.relu(self.conv("conv2", x, 32) + self.get("conv2.bias", 32))
        x = jax.lax.reduce_window(x, -np.inf, jax.lax.max, (1, 2, 2, 1), (1, 2, 2, 1), "VALID")
        return self.linear("head.2", x.reshape(len(x), -1), 10)

    def char_transformer(self, tokens: Any, _: object) -> Any:
        x = self.get("embedding.weight", CHARACTERS, 64)[tokens] + self.get("positions", 64, 64)
        for name in ("blocks.0", "blocks.1"):
            normed = self.rms_norm(f"{name}.norm1", x)
            x += self.attention(f"{name}.attention", normed, 4, is_causal=True, bias=False)
            hidden = self.linear(f"{name}.up", self.rms_norm(f"{name}.norm2", x), 256)
            x += self.linear(f"{name}.down", jax.nn.relu(hidden) ** 2, 64)
        return self.linear("head", self.rms_norm("norm", x), CHARACTERS)

    def block(self, x: Any, sizes: tuple[int, ...]) -> Any:
        normed, width = self.layer_norm("norm1", x), x.shape[-1]
        x += self.attention("self_attn", normed, sizes[0], is_causal=False, bias=True)
        hidden = self.linear("linear1", self.layer_norm("norm2", x), 4 * width)
        return x + self.linear("linear2", jax.nn.gelu(hidden, approximate=False), width)


def make_step(workload: Workload, is_compiled: bool) -> Callable[[Any, Any], float]:
    def objective(params: Any, stats: Any, x: Any, y: Any) -> tuple[Any, Any]:
        network = Network(params, stats)
        result = getattr(network, workload.kind)(x, workload.sizes)
        if workload.kind == "block":
            return ((result - y) ** 2).mean(), network.stats
        picked = jnp.take_along_axis(jax.nn.log_softmax(result), y[..., None], -1)
        return -picked.mean(), network.stats

    def step(state: Any, x: Any, y: Any) -> tuple[Any, Any]:
        params, m, v, count, stats = state
        (loss, stats), grads = jax.value_and_grad(objective, has_aux=True)(params, stats, x, y)
        count += 1
        m = jax.tree.map(lambda m, g: 0.9 * m + 0.1 * g, m, grads)
        v = jax.tree.map(lambda v, g: 0.999 * v + 0.001 * (g * g), v, grads)
        size, scale = LEARNING_RATE / (1 - 0.9**count), 1 / (1 - 0.999**count)

        def update(w: Any, m: Any, v: Any) -> Any:
            return w * (1 - LEARNING_RATE * WEIGHT_DECAY) - size * m / (jnp.sqrt(v * scale) + 1e-8)

        return (jax.tree.map(update, params, m, v), m, v, count, stats), loss

    stats = np.zeros((2, 16), np.float32)
    lister = Network({}, stats)
    x = jax.ShapeDtypeStruct(workload.batch, "int32" if "char" in workload.kind else "float32")
    jax.eval_shape(lambda x: getattr(lister, workload.kind)(x, workload.sizes), x)
    params = {name: weight(name, shape) for name, shape in lister.shapes.items()}
    m, v = (jax.tree.map(np.zeros_like, params) for _ in range(2))
    state = put((params, m, v, np.float32(0), stats))
    run = jax.jit(step, donate_argnums=0) if is_compiled else step

    def advance(x: Any, y: Any) -> float:
        nonlocal state
        state, loss = run(state, x, y)
        # JAX returns before it has finished, and without `jit` the loss is ready long before.
        if not is_compiled:
            jax.block_until_ready(state)
        return float(np.asarray(loss))

    return advance
