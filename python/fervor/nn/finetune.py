"""Low-rank adapters (LoRA), and frozen weights in four bits (NF4).

An adapter of a weight `[inputs, outputs]` is `{"A": [inputs, rank], "B": [rank, outputs]}`.
"""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from fervor._src import tree
from fervor._src.convert import TensorLike, as_float, as_tensor
from fervor._src.dtypes import DType, DTypeLike, as_dtype
from fervor._src.ops.creation import constant, zeros
from fervor._src.ops.gathering import gather
from fervor._src.ops.random import gaussian
from fervor._src.tensor import Tensor
from fervor.nn._checkpoints import load_checkpoint, save_checkpoint
from fervor.nn._layers import Linear
from fervor.nn._module import Module, Parameter

Adapter = Mapping[str, Tensor]

# fmt: off
NF4_CODEBOOK = np.array([
    -1.0, -0.6961928009986877, -0.5250730514526367, -0.39491748809814453, -0.28444138169288635,
    -0.18477343022823334, -0.09105003625154495, 0.0, 0.07958029955625534, 0.16093020141124725,
    0.24611230194568634, 0.33791524171829224, 0.44070982933044434, 0.5626170039176941,
    0.7229568362236023, 1.0,
], np.float32)
"""The sixteen values of NormalFloat4, which are quantiles of a normal distribution."""
# fmt: on
NF4_CODEBOOK.flags.writeable = False
_FILE = "adapter.safetensors"


def init_lora_adapter(
    weight: TensorLike, rank: int, init_std: float = 0.01, dtype: DTypeLike | None = None
) -> dict[str, Tensor]:
    """`A` is random and `B` is zero, so the adapter starts by changing nothing."""
    weight = as_float(weight)
    if weight.ndim != 2 or rank < 1:
        raise ValueError(
            f"an adapter needs a matrix and a positive rank, but got {weight.shape} and {rank}"
        )
    place: dict[str, Any] = {"dtype": dtype or weight.dtype, "device": weight.device}
    return {
        "A": gaussian((weight.shape[0], rank), 0.0, init_std, **place),
        "B": zeros((rank, weight.shape[1]), **place),
    }


def _scale(adapter: Adapter, alpha: float) -> float:
    return alpha / adapter["A"].shape[-1]


def lora_delta(adapter: Adapter, alpha: float = 1.0) -> Tensor:
    """`alpha / rank * A @ B`."""
    return adapter["A"] @ adapter["B"] * _scale(adapter, alpha)


def lora_linear(
    x: TensorLike, frozen_weight: TensorLike, adapter: Adapter, alpha: float = 1.0
) -> Tensor:
    """`x @ (frozen_weight + lora_delta(adapter, alpha))`, without forming that matrix."""
    x = as_tensor(x)
    return x @ frozen_weight + (x @ adapter["A"] * _scale(adapter, alpha)) @ adapter["B"]


def merge_lora_weight(frozen_weight: TensorLike, adapter: Adapter, alpha: float = 1.0) -> Tensor:
    weight = as_float(frozen_weight)
    return (weight + lora_delta(adapter, alpha)).cast(weight.dtype)


def unmerge_lora_weight(merged_weight: TensorLike, adapter: Adapter, alpha: float = 1.0) -> Tensor:
    return merge_lora_weight(merged_weight, adapter, -alpha)


def _is_adapter(node: Any) -> bool:
    return isinstance(node, dict) and node.keys() == {"A", "B"} and not isinstance(node["A"], dict)


def tree_lora_delta(
    adapters: Any, alpha: float = 1.0, *, is_leaf: Callable[[Any], bool] | None = None
) -> Any:
    """A pytree with each adapter replaced by its `lora_delta`."""
    chosen = is_leaf or _is_adapter
    return tree.tree_map(
        lambda node: lora_delta(node, alpha) if chosen(node) else node, adapters, is_leaf=chosen
    )


class LoRALinear(Module):
    """A `Linear`, which this freezes, with an adapter to train."""

    def __init__(self, base: Linear, rank: int, alpha: float = 1.0, init_std: float = 0.01) -> None:
        super().__init__()
        adapter = init_lora_adapter(base.weight, rank, init_std)
        self.base, self.rank, self.alpha = base.requires_grad_(False), rank, alpha
        self.A, self.B = Parameter(adapter["A"]), Parameter(adapter["B"])

    def forward(self, x: TensorLike) -> Tensor:
        y = lora_linear(x, self.base.weight, {"A": self.A, "B": self.B}, self.alpha)
        return y if self.base.bias is None else y + self.base.bias

    def merged(self) -> Linear:
        """A new `Linear` that computes the same."""
        layer: Linear = tree.tree_map(Tensor.detach, self.base)
        layer.weight = merge_lora_weight(layer.weight, {"A": self.A, "B": self.B}, self.alpha)
        return layer.requires_grad_()


def quantize_nf4(weight: TensorLike, block_size: int = 64) -> dict[str, Any]:
    """Four bits for each value, and a float32 scale for each block of them, in row-major order."""
    if block_size < 1:
        raise ValueError(f"quantize_nf4: block_size must be positive, not {block_size}")
    weight = as_float(weight)
    values = weight.to_numpy().astype(np.float32).ravel()
    if not np.isfinite(values).all():
        raise ValueError("quantize_nf4: the weight has values that are not finite")
    blocks = np.pad(values, (0, -values.size % block_size)).reshape(-1, block_size)
    scales = np.abs(blocks).max(axis=1, keepdims=True)
    edges = (NF4_CODEBOOK[1:] + NF4_CODEBOOK[:-1]) / 2
    codes = np.searchsorted(edges, blocks / np.where(scales == 0, 1, scales)).astype(np.uint8)
    pairs = np.pad(codes.ravel(), (0, codes.size % 2)).reshape(-1, 2)
    return {
        "indices": constant(pairs[:, 0] << 4 | pairs[:, 1], device=weight.device),
        "scales": constant(scales.ravel(), device=weight.device),
        "shape": weight.shape,
        "block_size": block_size,
    }


def dequantize_nf4(qweight: Mapping[str, Any], *, dtype: DTypeLike = DType.float32) -> Tensor:
    packed, scales = as_tensor(qweight["indices"]), as_tensor(qweight["scales"])
    shape, size = tuple(qweight["shape"]), qweight["block_size"]
    codes = packed.unsqueeze(1) >> np.array([4, 0], np.uint8) & 15
    values = gather(NF4_CODEBOOK, codes.reshape(-1)[: scales.shape[0] * size])
    blocks = values.reshape(scales.shape[0], size) * scales.unsqueeze(1)
    return blocks.reshape(-1)[: math.prod(shape)].reshape(shape).cast(as_dtype(dtype))


def qlora_linear(
    x: TensorLike,
    qweight: Mapping[str, Any],
    adapter: Adapter,
    *,
    alpha: float = 1.0,
    compute_dtype: DTypeLike = DType.float32,
) -> Tensor:
    """`lora_linear` over a weight from `quantize_nf4`, which is expanded for the product."""
    return lora_linear(x, dequantize_nf4(qweight, dtype=compute_dtype), adapter, alpha)


def save_finetune_checkpoint(
    path: str | os.PathLike[str],
    *,
    lora_params: Any,
    optimizer_state: Any = None,
    metadata: Mapping[str, Any] | None = None,
) -> None:
    """`path` is a folder, in which this writes one checkpoint."""
    save_checkpoint(Path(path, _FILE), lora_params, optimizer_state, metadata=metadata)


def load_finetune_checkpoint(
    path: str | os.PathLike[str], *, lora_template: Any, optimizer_template: Any = None
) -> tuple[Any, Any, dict[str, Any]]:
    """The adapters, the optimiser's state if there is a template for it, and the metadata."""
    loaded = load_checkpoint(Path(path, _FILE), lora_template, optimizer_template)
    return loaded["model"], loaded.get("optimizer"), loaded["metadata"]
