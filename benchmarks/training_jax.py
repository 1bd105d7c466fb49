"""The same training steps in JAX."""

import importlib
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numpy as np
from training_networks import Network
from training_workloads import LEARNING_RATE, WEIGHT_DECAY, Workload, weight

jax = importlib.import_module("jax")
jnp, put = jax.numpy, jax.device_put


def _rms_norm(x: Any, weight: Any) -> Any:
    return x * jax.lax.rsqrt((x * x).mean(-1, keepdims=True) + 1e-5) * weight


def _batch_norm(x: Any, weight: Any, bias: Any, stats: Any) -> tuple[Any, Any]:
    mean, variance = x.mean((0, 1, 2)), x.var((0, 1, 2))
    y = (x - mean) * jax.lax.rsqrt(variance + 1e-5) * weight + bias
    return y, 0.9 * stats + 0.1 * jnp.stack([mean, variance])


LIBRARY = SimpleNamespace(
    zeros=jnp.zeros,
    affine=lambda x, weight, bias: x @ weight + bias,
    rms_norm=_rms_norm,
    layer_norm=lambda x, weight, bias: _rms_norm(x - x.mean(-1, keepdims=True), weight) + bias,
    batch_norm=_batch_norm,
    conv=lambda x, filter: jax.lax.conv_general_dilated(
        x, filter, (1, 1), "SAME", dimension_numbers=("NHWC", "HWIO", "NHWC")
    ),
    max_pool=lambda x: jax.lax.reduce_window(
        x, -np.inf, jax.lax.max, (1, 2, 2, 1), (1, 2, 2, 1), "VALID"
    ),
    attention=jax.nn.dot_product_attention,
    relu=jax.nn.relu,
    gelu=lambda x: jax.nn.gelu(x, approximate=False),
)


def make_step(workload: Workload, is_compiled: bool) -> Callable[[Any, Any], float]:
    def objective(params: Any, stats: Any, x: Any, y: Any) -> tuple[Any, Any]:
        network = Network(LIBRARY, params, stats)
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
    lister = Network(LIBRARY, {}, stats)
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
