"""What models are made of: packed matrices, and attention over the paged cache."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

import fervor as fv
from fervor._src import library
from fervor._src.llm.packing import PANEL, Array, Format, Stored, aligned_zeros, panels_of
from fervor._src.shapes import TensorType
from fervor._src.tensor import Tensor

PAGE = 16
"""The tokens in a page of the cache."""
_KERNELS = "language.interface::"
_CHUNK = 1 << 19
"""About how many weights are packed at a time, so that loading needs little memory."""


class Matrix:
    """The rows of some stored matrices, one after the other, in one format."""

    def __init__(self, parts: Sequence[Stored], format: Format) -> None:
        self.format, self.depth = format, parts[0].shape[1]
        self.features = sum(part.shape[0] for part in parts)
        height = max(_CHUNK // self.depth // (2 * PANEL), 1) * 2 * PANEL
        panels = None
        for start in range(0, self.features, height):
            chunk = panels_of(self._rows(parts, start, start + height), format)
            if panels is None:
                count = -(-self.features // (2 * PANEL)) * 2
                panels = aligned_zeros((count, chunk.shape[1]), np.uint8)
            panels[start // PANEL :][: len(chunk)] = chunk
        self.panels = fv.from_dlpack(panels)

    def _rows(self, parts: Sequence[Stored], start: int, stop: int) -> Array:
        pieces = []
        for part in parts:
            if start < part.shape[0] and stop > 0:
                pieces.append(part.rows(slice(max(start, 0), stop)).converted(self.format).data)
            start, stop = start - part.shape[0], stop - part.shape[0]
        return pieces[0] if len(pieces) == 1 else np.concatenate(pieces)

    def __call__(self, x: Tensor) -> Tensor:
        """`x @ matrix.T`."""
        if x.shape[1] != self.depth:
            raise ValueError(f"a matrix takes rows of {self.depth} values, not {x.shape[1]}")
        return self._call("Product", x, self.features)

    def rows(self, indices: Tensor) -> Tensor:
        return self._call("Lookup", indices, self.depth, features=self.features)

    def _call(self, kernel: str, x: Tensor, columns: int, **parameters: int) -> Tensor:
        return library.call(
            _KERNELS + kernel,
            [x, self.panels],
            [TensorType(fv.float32, (x.shape[0], columns))],
            reads=("pointer", "pointer"),
            parameters={"format": int(self.format), **parameters},
        )[0]


@dataclass
class Linear:
    matrices: list[Matrix]
    """Several, if the file has its rows in several formats."""
    bias: Tensor | None

    def __call__(self, x: Tensor) -> Tensor:
        parts = [matrix(x) for matrix in self.matrices]
        y = parts[0] if len(parts) == 1 else fv.concatenate(parts, axis=1)
        return y if self.bias is None else y + self.bias


class Heads(NamedTuple):
    queries: int
    keys: int
    width: int

    def page_shape(self) -> tuple[int, int]:
        return self.keys, PAGE * (self.width + -(-self.width // 16) * 16)


class Batch(NamedTuple):
    """The tokens of any number of sequences, one after the other."""

    ids: Tensor
    places: Tensor
    """For each token: its position, how many keys it sees, and where its pages start in `table`."""
    table: Tensor
    turns: Tensor
    """For each token, the cosines and then the sines of its rotation, if the model has one."""

    def attend(self, projected: Tensor, cache: Tensor, heads: Heads) -> Tensor:
        """Takes queries, keys and values side by side, and writes the last two into `cache`."""
        return library.call(
            _KERNELS + "PagedAttention",
            [projected, self.places, self.table, self.turns, cache],
            [TensorType(fv.float32, (projected.shape[0], heads.queries * heads.width))],
            reads=("pointer",) * 5,
            parameters={"rotates": bool(self.turns.shape[1] == heads.width > 1)},
        )[0]
