"""A model with its cache, compiled once for every batch."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

import fervor as fv
from fervor._src.llm.layers import Batch
from fervor._src.llm.models.model import Model
from fervor._src.llm.packing import Array, aligned_zeros
from fervor._src.llm.sampling import is_integer
from fervor._src.tensor import Tensor
from fervor._src.transforms.tracing import DynamicDims

_TOKENS = {0: "tokens"}
_DYNAMIC: DynamicDims = {0: _TOKENS, 1: _TOKENS, 2: {0: "pages"}, 3: _TOKENS, 4: {0: "wanted"}}


class Chunk(NamedTuple):
    """Consecutive tokens of one sequence."""

    ids: Sequence[int]
    start: int
    pages: Sequence[int]
    """Of the whole sequence, with room for these tokens."""
    wanted: int
    """For how many of its last tokens a result is wanted."""


def checked_ids(ids: Sequence[int], vocabulary: int, name: str) -> list[int]:
    if isinstance(ids, str | bytes):
        raise TypeError(f"{name} must be token ids, which `encode` makes from text")
    if len(ids) == 0:
        raise ValueError(f"{name} is empty")
    for id in ids:
        if not (type(id) is int or is_integer(id)) or not 0 <= id < vocabulary:
            raise ValueError(f"{name} has the token {id!r}, but ids go from 0 to {vocabulary - 1}")
    return [int(id) for id in ids]


class Runner:
    """Only one thread may use it at a time."""

    def __init__(self, model: Model, pages: int) -> None:
        self.model = model
        shape = (pages, *model.heads.page_shape())
        # An encoder needs a layer's keys only within that layer.
        count = len(model.layers) if model.is_causal else 1
        with fv.default_device(fv.CPU()):
            caches = [fv.from_dlpack(aligned_zeros(shape, np.float32)) for _ in range(count)]
        caches *= len(model.layers) // count

        def forward(
            ids: Tensor, places: Tensor, table: Tensor, turns: Tensor, at: Tensor
        ) -> Tensor:
            batch = Batch(ids, places, table, turns)
            x = model.embed(batch)
            for layer, cache in zip(model.layers, caches, strict=True):
                x = layer(x, batch, cache)
            return model.finish(fv.gather(x, at, axis=0))

        self.forward = fv.compile(forward, fullgraph=True, dynamic_dims=_DYNAMIC)
        self.run([Chunk([0, 0], 0, [0], 1)])

    def run(self, chunks: Sequence[Chunk]) -> Array:
        """Gives a row for each token that is wanted."""
        ids: list[int] = []
        places: list[tuple[int, int, int]] = []
        table: list[int] = []
        wanted: list[int] = []
        for chunk in chunks:
            end = chunk.start + len(chunk.ids)
            for position in range(chunk.start, end):
                places.append((position, position + 1 if self.model.is_causal else end, len(table)))
            ids += chunk.ids
            table += chunk.pages
            wanted += range(len(ids) - chunk.wanted, len(ids))
        arrays = [np.array(each, np.int32) for each in (ids, places, table, wanted or [0])]
        arrays.insert(3, self.model.turns(arrays[1][:, 0]))
        with fv.default_device(fv.CPU()), fv.default_dtype(fv.float32):
            result: Array = self.forward(*map(fv.from_dlpack, arrays)).to_numpy()
        return result[: len(wanted)]
