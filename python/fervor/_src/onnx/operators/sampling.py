"""Operators that read or write an image at places that they compute."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Callable, Sequence
from typing import Any

import fervor as fv
from fervor._src import basic
from fervor._src.basic import widened
from fervor._src.dtypes import DType
from fervor._src.onnx.operators.indexing import checked_indices
from fervor._src.onnx.operators.resizing import cubic_weight
from fervor._src.onnx.registry import Call, operator
from fervor._src.shapes import broadcast_shapes, replaced
from fervor._src.sizes import Dim, product
from fervor._src.tensor import Tensor

Taps = list[tuple[Tensor, Tensor]]
"""Along one axis: indices that are in range, each with its weight."""

_MODES = {"nearest": 0, "linear": 1, "bilinear": 1, "cubic": 2, "bicubic": 2}


def _taps(place: Tensor, radius: int) -> Taps:
    """Their indices are still floats, and may be out of range."""
    if radius == 0:
        return [(fv.round(place), fv.ones_like(place))]
    low = fv.floor(place)
    part = place - low
    if radius == 1:
        return [(low, 1 - part), (low + 1, part)]
    return [(low + k, cubic_weight(part - k if k <= 0 else k - part, -0.75)) for k in range(-1, 3)]


def _inside(index: Tensor, size: Dim) -> Tensor:
    return index.cast(DType.int64).clip(0, size - 1)


def _zero_outside(taps: Taps, size: Dim) -> Taps:
    return [(_inside(i, size), fv.where((i >= 0) & (i < size), weight, 0)) for i, weight in taps]


def _terms(
    read: Callable[[Tensor], Tensor], axes: Sequence[Taps], sizes: Sequence[Dim]
) -> list[Tensor]:
    """The weighted neighbours. `read` takes row-major places, and adds an axis of channels."""
    terms = []
    for corner in itertools.product(*axes):
        flat, weight = corner[0]
        for (index, factor), size in zip(corner[1:], sizes[1:], strict=True):
            flat, weight = flat * size + index, weight * factor
        terms.append(read(flat) * weight[..., None])
    return terms


def _sampled(pixels: Tensor, axes: Sequence[Taps], sizes: Sequence[Dim]) -> Tensor:
    """From `[batch, pixels, channels]`."""
    return functools.reduce(fv.add, _terms(lambda at: basic.gather(pixels, at, 1, 1), axes, sizes))


def _pixels(x: Tensor) -> Tensor:
    wide = widened(x) if x.dtype.is_float() else x.cast(DType.float32)
    return basic.move_axis(wide.reshape((*x.shape[:2], product(x.shape[2:]))), 1, 2)


def _reflected(place: Tensor, low: float, span: Tensor) -> Tensor:
    phase = (place - low) % fv.where(span > 0, 2 * span, 1)
    return low + fv.where(phase > span, 2 * span - phase, phase)


@operator("GridSample")
def grid_sample(call: Call, x: Tensor, grid: Tensor) -> Tensor:
    sizes, aligned = x.shape[2:], call.get("align_corners", 0)
    if grid.ndim != x.ndim or grid.shape[-1] != len(sizes) or grid.shape[0] != x.shape[0]:
        raise ValueError(f"a grid of shape {grid.shape} does not go with an image of {x.shape}")
    radius = call.choice("mode", _MODES, "linear")
    padding = call.choice(
        "padding_mode", {m: m for m in ("zeros", "border", "reflection")}, "zeros"
    )
    axes = []
    for axis, size in enumerate(sizes):
        share = (widened(grid[..., len(sizes) - 1 - axis]) + 1) / 2
        low, span = (0.0, size - 1) if aligned else (-0.5, size)
        place, length = share * span + low, fv.constant(span, dtype=share.dtype)
        if padding == "reflection":
            taps = _taps(place if radius == 2 else _reflected(place, low, length), radius)
            axes.append([(_inside(_reflected(i, low, length), size), w) for i, w in taps])
        elif padding == "border":
            taps = _taps(place if radius == 2 else place.clip(0, size - 1), radius)
            axes.append([(_inside(i, size), w) for i, w in taps])
        else:
            axes.append(_zero_outside(_taps(place, radius), size))
    return basic.move_axis(_sampled(_pixels(x), axes, sizes), x.ndim - 1, 1).cast(x.dtype)


@operator("RoiAlign")
def roi_align(call: Call, x: Tensor, rois: Tensor, images: Tensor) -> Tensor:
    """A loop over the samples of a bin, so that memory is that of the result."""
    modes = {"half_pixel": 0.5, "output_half_pixel": 0.0}
    default = "half_pixel" if call.version >= 16 else "output_half_pixel"
    shift = call.choice("coordinate_transformation_mode", modes, default)
    combine = call.choice("mode", {"avg": fv.add, "max": fv.maximum}, "avg")
    bins, ratio = (
        (call.get("output_height", 1), call.get("output_width", 1)),
        call.get("sampling_ratio", 0),
    )
    batch, channels, height, width = x.shape
    pixels = _pixels(x).reshape((batch * height * width, channels))
    corners = (widened(rois) * call.get("spatial_scale", 1.0) - shift)[:, :, None, None]
    starts = corners[:, 1], corners[:, 0]
    spans = corners[:, 3] - starts[0], corners[:, 2] - starts[1]
    steps = [(span if shift else span.clip(1)) / n for span, n in zip(spans, bins, strict=True)]
    counts = [fv.full_like(s, ratio) if ratio > 0 else fv.ceil(s.detach()).clip(0) for s in steps]
    samples = (counts[0] * counts[1]).cast(DType.int64)
    most = ratio**2 if ratio > 0 else call.interpreter.count(fv.max(fv.pad(samples[:, 0, 0], 1)))
    offsets = checked_indices(images, batch)[:, None, None] * (height * width)

    def add_sample(total: Tensor, number: Tensor) -> tuple[Tensor, None]:
        columns = counts[1].cast(DType.int64)
        axes = []
        for axis, (size, within) in enumerate(
            [(height, number // columns), (width, number % columns)]
        ):
            part = (within.cast(steps[axis].dtype) + 0.5) / counts[axis].clip(1)
            place = starts[axis] + (basic.positions(bins, axis) + part) * steps[axis]
            is_near = (place >= -1) & (place <= size)
            taps = _taps(place.clip(0, size - 1), 1)
            axes.append([(_inside(i, size), fv.where(is_near, w, 0)) for i, w in taps])
        sample = functools.reduce(
            combine, _terms(lambda at: pixels[at + offsets], axes, x.shape[2:])
        )
        total = fv.where((number < samples)[..., None], combine(total, sample), total)
        return total, None

    first = fv.full(
        (rois.shape[0], *bins, channels), 0 if combine is fv.add else -math.inf, dtype=pixels.dtype
    )
    total = fv.scan(add_sample, first, basic.iota(most))[0]
    total = total / samples.clip(1)[..., None] if combine is fv.add else total
    return basic.move_axis(fv.where(samples[..., None] > 0, total, 0), 3, 1).cast(x.dtype)


@operator("MaxRoiPool")
def max_roi_pool(call: Call, x: Tensor, rois: Tensor) -> Tensor:
    def pool(_: None, roi: Tensor) -> tuple[None, Tensor]:
        scaled = widened(roi[1:]) * call.get("spatial_scale", 1.0)
        corners = (fv.floor(abs(scaled) + 0.5) * fv.sign(scaled)).cast(DType.int64)
        y = basic.gather(x, roi[0].cast(DType.int64), 0)
        # Each round pools the first axis of space, and leaves its bins last.
        for side, bins in zip((1, 0), call.get("pooled_shape"), strict=True):
            span, numbers = (corners[side + 2] - corners[side] + 1).clip(1), basic.iota(bins)
            places = basic.iota(y.shape[1])[:, None, None] - corners[side]
            is_in = (places >= numbers * span // bins) & (places * bins < (numbers + 1) * span)
            y = fv.max(fv.where(is_in, y[..., None], -math.inf), 1)
        return None, fv.where(y == -math.inf, 0, y)

    pooled: Tensor = fv.scan(pool, None, rois)[1]
    return pooled


def _window_places(call: Call, sizes: Sequence[Dim], window: Sequence[Dim]) -> list[Tensor]:
    """For each axis, what every tap of every window reads, as `[*window, *results]`."""
    rank = len(sizes)
    pads, ones = call.get("pads", [0] * 2 * rank), [1] * rank
    settings = zip(
        sizes,
        window,
        pads[:rank],
        pads[rank:],
        call.get("strides", ones),
        call.get("dilations", ones),
        strict=True,
    )
    axes = []
    for axis, (size, taps, before, after, stride, dilation) in enumerate(settings):
        count = (size + before + after - dilation * (taps - 1) - 1) // stride + 1
        if count < 0:
            raise ValueError(f"the window {tuple(window)} does not fit the image {tuple(sizes)}")
        units = [1] * 2 * rank
        tap = basic.iota(taps).reshape(replaced(units, axis, taps))
        start = basic.iota(count).reshape(replaced(units, rank + axis, count))
        axes.append(start * stride + tap * dilation - before)
    shape = broadcast_shapes([places.shape for places in axes], "a window")
    return [basic.broadcast(places, shape) for places in axes]


@operator("DeformConv")
def deform_conv(
    call: Call, x: Tensor, w: Tensor, offset: Tensor, bias: Any = None, mask: Any = None
) -> Tensor:
    (batch, channels, *sizes), groups, parts = (
        x.shape,
        call.get("group", 1),
        call.get("offset_group", 1),
    )
    places = _window_places(call, sizes, w.shape[2:])
    results, taps = places[0].shape[len(sizes) :], product(w.shape[2:])
    if offset.shape != (expected := (batch, parts * taps * len(sizes), *results)):
        raise ValueError(f"the offsets have the shape {offset.shape}, not {expected}")
    count = product(results)
    moves = widened(offset).reshape((batch * parts, taps, len(sizes), count))
    axes = [
        _zero_outside(_taps(moves[:, :, axis] + each.reshape((taps, count)), 1), sizes[axis])
        for axis, each in enumerate(places)
    ]
    columns = _sampled(_pixels(x.reshape((batch * parts, channels // parts, *sizes))), axes, sizes)
    if mask is not None:
        columns = columns * mask.reshape((batch * parts, taps, count, 1))
    depth = w.shape[1] * taps
    columns = basic.move_axis(columns, 3, 1).reshape((batch, groups, depth, count))
    y = (widened(w).reshape((groups, w.shape[0] // groups, depth)) @ columns).reshape(
        (batch, w.shape[0], count)
    )
    return (
        (y if bias is None else y + bias[:, None]).reshape((*y.shape[:2], *results)).cast(x.dtype)
    )


@operator("Col2Im", sizes=[1, 2])
def col2im(call: Call, x: Tensor, sizes: list[Dim], window: list[Dim]) -> Tensor:
    places = _window_places(call, sizes, window)
    flat, is_inside = fv.zeros_like(places[0]), fv.ones_like(places[0], dtype=DType.bool)
    for each, size in zip(places, sizes, strict=True):
        flat, is_inside = flat * size + each, is_inside & (each >= 0) & (each < size)
    count, area = product(flat.shape), product(sizes)
    leading = x.shape[0], x.shape[1] // product(window)
    # What falls on the padding lands in one spare pixel.
    targets = fv.where(is_inside, flat, area).reshape((count,))
    zeros = fv.zeros((*leading, area + 1), dtype=x.dtype)
    image = basic.scatter(zeros, targets, x.reshape((*leading, count)), 2, add=True)
    return basic.slice_axis(image, 2, 0, area).reshape((*leading, *sizes))


@operator("MaxUnpool", sizes=[2])
def max_unpool(call: Call, x: Tensor, indices: Tensor, shape: list[Dim] | None = None) -> Tensor:
    window, rank, count = call.get("kernel_shape"), x.ndim - 2, product(x.shape)
    pads, strides = call.get("pads", [0] * 2 * rank), call.get("strides", [1] * rank)
    sizes = [
        (x.shape[2 + i] - 1) * strides[i] + window[i] - pads[i] - pads[rank + i]
        for i in range(rank)
    ]
    shape = shape or [*x.shape[:2], *sizes]
    zeros = fv.zeros((product(shape),), dtype=x.dtype)
    return fv.scatter(zeros, indices.reshape((count,)), x.reshape((count,))).reshape(shape)
