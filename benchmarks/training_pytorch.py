"""The same training steps in PyTorch, with its own kernels and its fused AdamW."""

import importlib
import os
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numpy as np
from training_networks import Network
from training_workloads import LEARNING_RATE, WEIGHT_DECAY, Workload, batches, weight

torch = importlib.import_module("torch")
torch.set_num_threads(len(os.sched_getaffinity(0)))
kernels = torch.nn.functional


def put(array: Any) -> Any:
    return torch.tensor(array.astype(np.int64) if array.dtype == np.int32 else array)


def _on_image(kernel: Any, x: Any, *rest: Any, **options: Any) -> Any:
    """The view has its channels last in memory, which is PyTorch's fastest layout."""
    return kernel(x.permute(0, 3, 1, 2), *rest, **options).permute(0, 2, 3, 1)


def _attention(*operands: Any, is_causal: bool) -> Any:
    heads = [x.transpose(1, 2) for x in operands]
    return kernels.scaled_dot_product_attention(*heads, is_causal=is_causal).transpose(1, 2)


LIBRARY = SimpleNamespace(
    zeros=torch.zeros,
    affine=lambda x, weight, bias: kernels.linear(x, weight.T, bias),
    rms_norm=lambda x, weight: kernels.rms_norm(x, weight.shape, weight, 1e-5),
    layer_norm=lambda x, weight, bias: kernels.layer_norm(x, weight.shape, weight, bias),
    batch_norm=lambda x, weight, bias, stats: (
        _on_image(kernels.batch_norm, x, *stats, weight, bias, training=True),
        stats,
    ),
    conv=lambda x, filter: _on_image(kernels.conv2d, x, filter.permute(3, 2, 0, 1), padding=1),
    max_pool=lambda x: _on_image(kernels.max_pool2d, x, 2),
    attention=_attention,
    relu=torch.relu,
    gelu=kernels.gelu,
)


def make_step(workload: Workload, is_compiled: bool) -> Callable[[Any, Any], float]:
    """It is never compiled."""
    network = Network(LIBRARY, {}, (torch.zeros(16), torch.ones(16)))
    forward = getattr(network, workload.kind)
    forward(put(batches(workload, 1)[0][0]), workload.sizes)
    network.params = {
        name: put(weight(name, shape)).requires_grad_() for name, shape in network.shapes.items()
    }
    optimizer = torch.optim.AdamW(
        network.params.values(), LEARNING_RATE, weight_decay=WEIGHT_DECAY, fused=True
    )

    def step(x: Any, y: Any) -> float:
        result = forward(x, workload.sizes)
        if workload.kind == "block":
            loss = kernels.mse_loss(result, y)
        else:
            loss = kernels.cross_entropy(result.flatten(0, -2), y.flatten())
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        return float(loss.item())

    return step


def flops(workload: Workload) -> int:
    """Of the matrix products in one step, as PyTorch counts them."""
    step, (batch,) = make_step(workload, is_compiled=False), batches(workload, 1)
    counter = importlib.import_module("torch.utils.flop_counter").FlopCounterMode(display=False)
    attention = importlib.import_module("torch.nn.attention")
    with counter, attention.sdpa_kernel(attention.SDPBackend.MATH):
        step(*map(put, batch))
    return int(counter.get_total_flops())
