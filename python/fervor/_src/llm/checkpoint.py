"""A checkpoint's settings and weights, by the names that `transformers` gives them."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

import fervor as fv
from fervor._src.llm.layers import Linear, Matrix
from fervor._src.llm.packing import FLOATS, Format, Stored
from fervor._src.llm.text import Text
from fervor._src.tensor import Tensor


@dataclass
class Checkpoint:
    config: dict[str, Any]
    tensors: Mapping[str, Callable[[], Stored]]
    text: Text
    sentence: dict[str, Any] = field(default_factory=dict)
    """For an embedding model, any of `pooling`, `normalize` and `context`."""
    has_rows_first: bool = False
    """Whether every layer is stored as `[out, in]`, whatever the architecture."""
    format: Format | None = None
    """What matrices are converted to."""
    on_read: Callable[[], object] = lambda: None

    def size(self, key: str, default: int | None = None) -> int:
        value = default if self.config.get(key) is None else self.config[key]
        if type(value) is not int or value < 1:
            raise ValueError(f"the setting {key} must be a positive integer, not {value!r}")
        return value

    def number(self, key: str, default: float) -> float:
        value = self.config.get(key, default)
        if type(value) not in (int, float) or not 0 <= value < math.inf:
            raise ValueError(f"the setting {key} must be a number from 0 up, not {value!r}")
        return float(value)

    def expect(self, **settings: object) -> None:
        """Refuses any other value of settings that a model has only one way to compute."""
        for key, value in settings.items():
            if self.config.get(key, value) != value:
                raise ValueError(f"the setting {key}={self.config[key]!r} is not supported")

    def drop_prefix(self, prefix: str) -> None:
        self.tensors = {name.removeprefix(prefix): read for name, read in self.tensors.items()}

    def read(self, name: str, *shape: int) -> Stored:
        if name not in self.tensors:
            raise ValueError(f"the tensor {name} is missing")
        stored = self.tensors[name]()
        if stored.shape != shape:
            raise ValueError(f"the tensor {name} has the shape {stored.shape}, and not {shape}")
        self.on_read()
        return stored

    def vector(self, name: str, size: int) -> Tensor:
        return fv.from_dlpack(self.read(name, size).floats())

    def norm(self, name: str, size: int, eps: float) -> Callable[[Tensor], Tensor]:
        weight, bias = self.vector(f"{name}.weight", size), self.vector(f"{name}.bias", size)
        return lambda x: fv.layer_norm(x, weight, bias, eps)

    def rms_norm(self, name: str, size: int, eps: float) -> Callable[[Tensor], Tensor]:
        weight = self.vector(f"{name}.weight", size)
        return lambda x: fv.rms_norm(x, weight, eps)

    def matrix(self, name: str, features: int, depth: int, *, convert: bool = True) -> Matrix:
        stored = self.read(f"{name}.weight", features, depth)
        return Matrix([stored], self._format_for(stored) if convert else stored.format)

    def head(self, name: str, embedding: Matrix, *, tied: bool) -> Matrix:
        """The matrix that gives the logits."""
        if self.config.get("tie_word_embeddings", tied) and f"{name}.weight" not in self.tensors:
            return embedding
        return self.matrix(name, embedding.features, embedding.depth)

    def linear(self, depth: int, features: Mapping[str, int], *, flip: bool = False) -> Linear:
        """Joins the named layers, which have one input. With `flip`, they are `[in, out]`."""
        parts, biases = [], []
        for name, count in features.items():
            if flip and not self.has_rows_first:
                stored = self.read(f"{name}.weight", depth, count)
                parts.append(Stored(stored.format, (count, depth), stored.data.T))
            else:
                parts.append(self.read(f"{name}.weight", count, depth))
            has_bias = f"{name}.bias" in self.tensors
            biases.append(self.read(f"{name}.bias", count).floats() if has_bias else [0] * count)
        runs = itertools.groupby(parts, self._format_for)
        bias = np.concatenate(biases).astype(np.float32)
        matrices = [Matrix(list(run), format) for format, run in runs]
        return Linear(matrices, fv.from_dlpack(bias) if bias.any() else None)

    def _format_for(self, stored: Stored) -> Format:
        if self.format is None or (self.format not in FLOATS and stored.shape[1] % 32):
            return stored.format
        return self.format
