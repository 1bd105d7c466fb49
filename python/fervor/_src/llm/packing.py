"""Weights as files hold them, and their rearrangement into the panels that the kernels read.

`kernels/tensor_kernels/language/formats.mojo` describes the panels. No value changes on the way.
"""

from __future__ import annotations

from collections.abc import Callable
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fervor._src.llm.packages import require

Array = NDArray[Any]
PANEL = 16


class Format(IntEnum):
    """The names are GGUF's, and the numbers are the kernels'."""

    F32 = 0
    F16 = 1
    BF16 = 2
    Q8_0 = 3
    Q4_0 = 4
    Q4_K = 5
    Q6_K = 6


FLOATS = {Format.F32: np.float32, Format.F16: np.float16, Format.BF16: np.uint16}


class Stored(NamedTuple):
    format: Format
    shape: tuple[int, ...]
    data: Array
    """Has the same shape for floats. For blocks, the last axis is their bytes."""

    def rows(self, which: slice | Array) -> Stored:
        data = self.data[which]
        return Stored(self.format, (len(data), *self.shape[1:]), data)

    def floats(self) -> Array:
        if self.format is Format.BF16:
            return (self.data.astype(np.uint32) << 16).view(np.float32)
        if self.format in FLOATS:
            return np.array(self.data, np.float32, order="C")
        gguf = require("gguf")
        return np.asarray(gguf.dequantize(self.data, gguf.GGMLQuantizationType[self.format.name]))

    def converted(self, format: Format) -> Stored:
        if format is self.format:
            return self
        gguf = require("gguf")
        data = gguf.quantize(self.floats(), gguf.GGMLQuantizationType[format.name])
        return Stored(format, self.shape, data.view(FLOATS.get(format, np.uint8)))


def aligned_zeros(shape: tuple[int, ...], dtype: type[np.generic]) -> Array:
    """Starts at a line of the cache. The system gives it memory only as it is written."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    memory = np.zeros(size + 64, np.uint8)
    start = -memory.ctypes.data % 64
    return memory[start : start + size].view(dtype).reshape(shape)


def _across(x: Array) -> Array:
    """Moves the features of `[panels, PANEL, ...]` last, and gives the bytes of that axis."""
    return np.ascontiguousarray(np.moveaxis(x, 1, -1)).view(np.uint8)


def _halves(x: Array) -> Array:
    """For a last axis of the two bytes of a float16."""
    return _across(x.view(np.uint16)[..., 0])


def _steps(x: Array) -> Array:
    """For a last axis of a block's 32 bytes. Gives `[panels, ..., 16 steps, 2 * PANEL]`."""
    return _across(np.ascontiguousarray(x).view(np.uint16))


def _fields(steps: Array, bits: int) -> Array:
    """Puts as many steps as fit into each uint16."""
    count = 16 // bits
    words = np.zeros((*steps.shape[:-2], 16 // count, 2 * PANEL), np.uint16)
    for i in range(count):
        words |= steps[..., i::count, :].astype(np.uint16) << (bits * i)
    return words.view(np.uint8)


def _joined(axes: int, *parts: Array) -> Array:
    """Flattens all but the first `axes`, and joins there."""
    return np.concatenate([part.reshape(*part.shape[:axes], -1) for part in parts], axis=-1)


def _q8_0(blocks: Array) -> Array:
    return _joined(2, _halves(blocks[..., :2]), _steps(blocks[..., 2:]))


def _q4_0(blocks: Array) -> Array:
    nibbles = np.concatenate([blocks[..., 2:] & 15, blocks[..., 2:] >> 4], axis=-1)
    return _joined(2, _halves(blocks[..., :2]), _fields(_steps(nibbles), 4))


def _q4_k(blocks: Array) -> Array:
    lead = blocks.shape[:3]
    first, second, rest = blocks[..., 4:8], blocks[..., 8:12], blocks[..., 12:16]
    scales = np.concatenate([first & 63, rest & 15 | first >> 6 << 4], axis=-1)
    minima = np.concatenate([second & 63, rest >> 4 | second >> 6 << 4], axis=-1)
    both = blocks[..., 16:].reshape(*lead, 4, 32)
    nibbles = np.stack([both & 15, both >> 4], axis=-2).reshape(*lead, 8, 32)
    inner = _joined(3, _across(scales), _across(minima), _fields(_steps(nibbles), 4))
    return _joined(2, _halves(blocks[..., :2]), _halves(blocks[..., 2:4]), inner)


def _q6_k(blocks: Array) -> Array:
    lead = blocks.shape[:3]
    lower, upper = blocks[..., :128].reshape(*lead, 2, 64), blocks[..., 128:192]
    low = np.stack([lower & 15, lower >> 4], axis=-2).reshape(*lead, 8, 32)
    high = np.stack([upper.reshape(*lead, 2, 32) >> 2 * i & 3 for i in range(4)], axis=-2)
    scales = _across(blocks[..., 192:208].reshape(*lead, 8, 2))
    fields = _fields(_steps(low), 4), _fields(_steps(high.reshape(*lead, 8, 32)), 2)
    return _joined(2, _halves(blocks[..., 208:]), _joined(3, scales, *fields))


_BLOCKS: dict[Format, tuple[int, Callable[[Array], Array]]] = {
    Format.Q8_0: (34, _q8_0),
    Format.Q4_0: (18, _q4_0),
    Format.Q4_K: (144, _q4_k),
    Format.Q6_K: (210, _q6_k),
}


def panels_of(data: Array, format: Format) -> Array:
    """The bytes of each panel, for the `data` of a matrix. Zeros fill it up to a pair of panels."""
    if missing := -len(data) % (2 * PANEL):
        data = np.pad(data, ((0, missing), (0, 0)))
    count = len(data) // PANEL
    if format in FLOATS:
        return _across(data.reshape(count, PANEL, -1)).reshape(count, -1)
    size, arrange = _BLOCKS[format]
    return arrange(np.ascontiguousarray(data).reshape(count, PANEL, -1, size)).reshape(count, -1)
