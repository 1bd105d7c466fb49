"""Sentence embeddings, from an encoder."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Self

import numpy as np

from fervor._src.llm.layers import PAGE
from fervor._src.llm.models.model import Model
from fervor._src.llm.packing import Array
from fervor._src.llm.runner import Chunk, Runner, checked_ids
from fervor._src.llm.text import Text

_TOKENS_PER_STEP = 1024
_POOLINGS: dict[str, Callable[[Array], Any]] = {
    "mean": lambda rows: rows.mean(axis=0),
    "max": lambda rows: rows.max(axis=0),
    "cls": lambda rows: rows[0],
}


class Embedder:
    """Turns texts into vectors. Any thread may use it. `load` makes one."""

    def __init__(
        self, model: Model, text: Text, context: int, pooling: str, normalize: bool
    ) -> None:
        if pooling not in _POOLINGS:
            raise ValueError(f"the pooling {pooling!r} is not among {', '.join(_POOLINGS)}")
        self.context = context
        """The most tokens in one input."""
        self._text, self._pool, self._normalize = text, _POOLINGS[pooling], normalize
        self._pages = -(-max(context, _TOKENS_PER_STEP) // PAGE)
        self._runner = Runner(model, self._pages)
        self._lock = threading.Lock()

    def encode(self, text: str) -> list[int]:
        return self._text.encode(text)

    def embed(self, inputs: Sequence[Sequence[int]]) -> Array:
        """A row of float32 for each input, which does not depend on the others."""
        model = self._runner.model
        checked = [checked_ids(ids, model.vocabulary, f"input {i}") for i, ids in enumerate(inputs)]
        for i, ids in enumerate(checked):
            if len(ids) > self.context:
                raise ValueError(
                    f"input {i} has {len(ids)} tokens, but the context is {self.context}"
                )
        pooled: list[Array] = []
        for chunks in self._steps(checked):
            with self._lock:
                rows = self._runner.run(chunks)
            ends = np.cumsum([chunk.wanted for chunk in chunks])
            pooled += map(self._pool, np.split(rows, ends[:-1]))
        vectors = np.array(pooled, np.float32).reshape(len(checked), model.width)
        if self._normalize:
            vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
        return vectors

    def close(self) -> None:
        """Does nothing: it lets the result of `load` be used in one way, whatever its kind."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _steps(self, inputs: list[list[int]]) -> Iterator[list[Chunk]]:
        chunks: list[Chunk] = []
        used = 0
        for ids in inputs:
            pages = -(-len(ids) // PAGE)
            if used + pages > self._pages:
                yield chunks
                chunks, used = [], 0
            chunks.append(Chunk(ids, 0, range(used, used + pages), len(ids)))
            used += pages
        if chunks:
            yield chunks
