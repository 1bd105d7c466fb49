"""What every architecture provides."""

from __future__ import annotations

import functools
from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

import fervor as fv
from fervor._src.llm.checkpoint import Checkpoint
from fervor._src.llm.layers import Batch, Heads
from fervor._src.llm.packing import Array
from fervor._src.tensor import Tensor

Function = Callable[[Tensor], Tensor]
Layer = Callable[[Tensor, Batch, Tensor], Tensor]
"""Takes a row for each token, the batch, and the layer's cache."""

_TANH_GELU = functools.partial(fv.gelu, approximate=True)
_ACTIVATIONS: dict[str, Function] = {
    "gelu": fv.gelu,
    "gelu_new": _TANH_GELU,
    "gelu_pytorch_tanh": _TANH_GELU,
    "relu": fv.relu,
    "silu": fv.silu,
}


def activation(checkpoint: Checkpoint, key: str, default: str) -> Function:
    if (name := checkpoint.config.get(key, default)) not in _ACTIVATIONS:
        raise ValueError(f"the setting {key}={name!r} is not supported")
    return _ACTIVATIONS[name]


def equal_heads(width: int, count: int) -> Heads:
    if width % count:
        raise ValueError(f"a width of {width} cannot be split into {count} heads")
    return Heads(count, count, width // count)


class Model(ABC):
    is_causal = True
    vocabulary: int
    width: int
    context: int
    heads: Heads
    layers: list[Layer]

    @abstractmethod
    def embed(self, batch: Batch) -> Tensor:
        """The input of the first layer."""

    @abstractmethod
    def finish(self, x: Tensor) -> Tensor:
        """Logits, or an encoder's vectors, from rows of the last layer's result."""

    def turns(self, positions: Array) -> Array:
        """`Batch.turns`. One column stands for no rotation."""
        return np.zeros((len(positions), 1), np.float32)
