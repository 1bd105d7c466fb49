"""Qwen2 and Qwen3, where they differ from Llama."""

from __future__ import annotations

import fervor as fv
from fervor._src.llm.checkpoint import Checkpoint
from fervor._src.llm.models.llama import Llama
from fervor._src.llm.models.model import Function
from fervor._src.tensor import Tensor


class Qwen2(Llama):
    """Its projections have biases, which `Checkpoint.linear` finds."""

    def has_window(self, source: Checkpoint) -> bool:
        return bool(source.config.get("use_sliding_window"))


class Qwen3(Qwen2):
    """Normalises each head of the queries and the keys."""

    def projection(self, source: Checkpoint, name: str) -> Function:
        project = super().projection(source, name)
        queries, keys, width = self.heads
        query_norm = source.rms_norm(f"{name}.q_norm", width, self.eps)
        key_norm = source.rms_norm(f"{name}.k_norm", width, self.eps)

        def run(x: Tensor) -> Tensor:
            heads = project(x).reshape(x.shape[0], queries + 2 * keys, width)
            q, k, v = heads[:, :queries], heads[:, queries:-keys], heads[:, -keys:]
            joined = fv.concatenate([query_norm(q), key_norm(k), v], axis=1)
            return joined.reshape(x.shape[0], (queries + 2 * keys) * width)

        return run
