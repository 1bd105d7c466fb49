"""Fourier transforms. A complex tensor is a pair of real ones."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import fervor as fv
from fervor._src import basic
from fervor._src.basic import widened
from fervor._src.dtypes import DType
from fervor._src.onnx import values
from fervor._src.onnx.operators.layout import padded
from fervor._src.onnx.registry import Call, operator
from fervor._src.onnx.values import Array
from fervor._src.shapes import as_axis
from fervor._src.sizes import Dim, product
from fervor._src.tensor import Tensor

Complex = tuple[Tensor, Tensor]
_LARGEST_MATRIX = 512
"""A transform up to this long is one product with a matrix."""


def _turns(steps: Tensor, whole: Dim, dtype: DType) -> Complex:
    """`exp(-2 pi i steps / whole)`."""
    angles = (steps % whole).cast(DType.float64) * (-2 * math.pi) / whole
    return fv.cos(angles).cast(dtype), fv.sin(angles).cast(dtype)


def _times(a: Complex, b: Complex, multiply: Callable[..., Tensor] = fv.mul) -> Complex:
    return multiply(a[0], b[0]) - multiply(a[1], b[1]), multiply(a[0], b[1]) + multiply(a[1], b[0])


def _both(function: Callable[[Tensor], Tensor], z: Complex) -> Complex:
    return function(z[0]), function(z[1])


def _table(call: Call, rows: int, columns: int, whole: int, dtype: DType) -> Complex:
    def compute() -> Complex:
        return _turns(basic.iota(rows)[:, None] * basic.iota(columns), whole, dtype)

    return call.interpreter.once(("turns", rows, columns, whole, dtype), [], compute)


def _by_chirps(call: Call, z: Complex) -> Complex:
    """Bluestein's method: any length becomes a convolution whose length is a power of two."""
    length, dtype, room = z[0].shape[-1], z[0].dtype, 64
    while room < 2 * length:
        room *= 2
    places = basic.iota(room)
    distances = fv.minimum(places, room - places)
    chirp = _turns(distances * distances, 2 * length, dtype)
    start = _both(lambda x: basic.slice_axis(x, 0, 0, length), chirp)
    widths: list[tuple[Dim, Dim]] = [*[(0, 0)] * (z[0].ndim - 1), (0, room - length)]
    signal = _both(
        lambda x: basic.reshape(fv.pad(x, widths), (*x.shape[:-1], room)), _times(z, start)
    )
    spectrum = _times(_transform(call, signal), _transform(call, (chirp[0], -chirp[1])))
    # Swapping the parts before and after a transform inverts it.
    imaginary, real = _transform(call, (spectrum[1], spectrum[0]))
    kept = _both(lambda x: basic.slice_axis(x, x.ndim - 1, 0, length) / room, (real, imaginary))
    return _times(kept, start)


def _transform(call: Call, z: Complex) -> Complex:
    """Along the last axis."""
    (*leading, length), dtype = z[0].shape, z[0].dtype
    if not isinstance(length, int):
        return _by_chirps(call, z)
    if length <= _LARGEST_MATRIX:
        rows = _both(lambda x: x.reshape((product(leading), length)), z)
        rows = _times(rows, _table(call, length, length, length, dtype), fv.matmul)
        return _both(lambda x: x.reshape((*leading, length)), rows)
    largest = min(math.isqrt(length), _LARGEST_MATRIX)
    if (height := next(n for n in range(largest, 0, -1) if length % n == 0)) == 1:
        return _by_chirps(call, z)
    # Cooley and Tukey's split: transform the columns, turn, and transform the rows.
    width = length // height
    z = _transform(call, _both(lambda x: x.reshape((*leading, height, width)).swap_axes(-1, -2), z))
    z = _times(z, _table(call, width, height, length, dtype))
    z = _transform(call, _both(basic.transpose_matrices, z))
    return _both(lambda x: x.swap_axes(-1, -2).reshape((*leading, length)), z)


def _parts(x: Tensor) -> Complex:
    if x.shape[-1] not in (1, 2):
        raise ValueError(f"the last axis must have 1 or 2 elements, but the shape is {x.shape}")
    real = widened(x[..., 0])
    return real, widened(x[..., 1]) if x.shape[-1] == 2 else fv.zeros_like(real)


def _fitted(z: Complex, length: Dim) -> Complex:
    widths: list[tuple[Dim, Dim]] = [*[(0, 0)] * (z[0].ndim - 1), (0, length - z[0].shape[-1])]
    return _both(lambda x: padded(x, widths, "constant").reshape((*x.shape[:-1], length)), z)


def _forward(call: Call, z: Complex, is_one_sided: bool) -> Complex:
    length, z = z[0].shape[-1], _transform(call, z)
    count = length // 2 + 1 if is_one_sided else length
    return _both(lambda x: basic.slice_axis(x, x.ndim - 1, 0, count), z)


@operator("DFT", sizes=[1], fixed=[2])
def dft(
    call: Call, x: Tensor, given: list[Dim] | None = None, which: Array | None = None
) -> Tensor:
    axis = call.get("axis", 1 if call.version < 20 else -2) if which is None else which.item()
    axis, last = as_axis(axis, x.ndim), x.ndim - 2
    if axis > last:
        raise ValueError("the last axis holds the parts of a number, and cannot be transformed")
    is_inverse, is_one_sided = call.get("inverse", 0), call.get("onesided", 0)
    default = 2 * (x.shape[axis] - 1) if is_inverse and is_one_sided else x.shape[axis]
    if (length := given[0] if given else default) < 1:
        raise ValueError(f"a transform cannot have the length {length}")
    z = _parts(basic.move_axis(x, axis, last))
    if is_inverse and is_one_sided:
        places, (real, imaginary) = basic.iota(length), _fitted(z, length // 2 + 1)
        mirrored = fv.minimum(places, length - places)
        signs = fv.where(places == mirrored, 1, -1)
        z = fv.gather(real, mirrored, -1), fv.gather(imaginary, mirrored, -1) * signs
    z = _fitted(z, length)
    if is_inverse:
        imaginary, real = _both(lambda part: part / length, _transform(call, (z[1], z[0])))
        parts: Sequence[Tensor] = [real] if is_one_sided else [real, imaginary]
    else:
        parts = _forward(call, z, is_one_sided)
    return basic.move_axis(fv.stack(parts, -1), last, axis).cast(x.dtype)


@operator("STFT", sizes=[1], fixed=[3])
def stft(call: Call, x: Tensor, step: list[Dim], window: Any = None, given: Any = None) -> Tensor:
    length = x.shape[1] if window is None else window.shape[0]
    length = length if given is None else given.item()
    if not 1 <= length <= x.shape[1] or step[0] < 1:
        raise ValueError(
            f"cannot cut frames of {length}, {step[0]} apart, from {x.shape[1]} samples"
        )
    places = basic.iota((x.shape[1] - length) // step[0] + 1)[:, None] * step[0] + basic.iota(
        length
    )
    frames = _parts(basic.gather(x, places, 1))
    if window is not None:
        frames = _both(lambda part: part * window, frames)
    return fv.stack(_forward(call, frames, call.get("onesided", 1)), -1).cast(x.dtype)


@operator("MelWeightMatrix", sizes=[0, 1])
def mel_weights(call: Call, bands: list[Dim], length: list[Dim], *settings: Tensor) -> Tensor:
    rate, lowest, highest = (x.reshape(()).cast(DType.float64) for x in settings)
    # The edges are evenly spaced in mels, which are proportional to this logarithm.
    low, high = fv.log1p(lowest / 700), fv.log1p(highest / 700)
    hertz = 700 * fv.expm1(low + basic.iota(bands[0] + 2) * ((high - low) / (bands[0] + 2)))
    edges = fv.floor(hertz * (length[0] + 1) / rate)
    left, peak, right = (basic.slice_axis(edges, 0, start, bands[0]) for start in range(3))
    bins = basic.iota(length[0] // 2 + 1)[:, None]
    slopes = fv.where(bins < peak, (bins - left) / (peak - left), (right - bins) / (right - peak))
    weights = fv.where(bins == peak, 1, fv.relu(slopes))
    return weights.cast(values.dtype_of(call.get("output_datatype", 1)))
