"""Resize and Upsample, which work on one axis at a time."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

import fervor as fv
from fervor._src import basic
from fervor._src.basic import widened
from fervor._src.dtypes import DType
from fervor._src.onnx.registry import Call, operator
from fervor._src.onnx.values import Array
from fervor._src.shapes import as_axes
from fervor._src.sizes import Dim
from fervor._src.tensor import Tensor

_ROUNDINGS: dict[str, Callable[[Tensor], Tensor]] = {
    "round_prefer_floor": lambda x: fv.ceil(x - 0.5),
    "round_prefer_ceil": lambda x: fv.floor(x + 0.5),
    "floor": fv.floor,
    "ceil": fv.ceil,
}
_RADII = {"nearest": 0, "linear": 1, "bilinear": 1, "cubic": 2}


class _Axis(NamedTuple):
    old: Dim
    new: Dim
    numerator: Dim
    denominator: Dim
    """The scale is a ratio, so that sizes stay symbolic and ties stay exact."""
    crop: tuple[Tensor, Tensor] | None = None


def _real(size: Dim) -> Tensor:
    return fv.constant(size, dtype=DType.float64)


def _ratio(scale: float) -> Fraction:
    """The simple fraction that a float32 stands for, if there is one."""
    if not 0 < scale < math.inf:
        raise ValueError(f"a scale must be positive, not {scale}")
    simple = Fraction(scale).limit_denominator(4096)
    return simple if np.float32(float(simple)) == np.float32(scale) else Fraction(scale)


def _sources(call: Call, axis: _Axis) -> Tensor:
    """Where each new element lies in the old axis."""
    places, old, new = basic.iota(axis.new).cast(DType.float64), _real(axis.old), _real(axis.new)

    def shrunk(x: Tensor) -> Tensor:
        return x * _real(axis.denominator) / _real(axis.numerator)

    def cropped() -> Tensor:
        if axis.crop is None:
            raise ValueError("tf_crop_and_resize needs the input roi")
        start, end = axis.crop
        along = places * (end - start) * (old - 1) / (new - 1)
        return start * (old - 1) + fv.where(new > 1, along, (end - start) * (old - 1) / 2)

    modes: dict[str, Callable[[], Tensor]] = {
        "half_pixel": lambda: shrunk(places + 0.5) - 0.5,
        "half_pixel_symmetric": lambda: (old - shrunk(new)) / 2 + shrunk(places + 0.5) - 0.5,
        "pytorch_half_pixel": lambda: fv.where(new > 1, shrunk(places + 0.5) - 0.5, 0),
        "tf_half_pixel_for_nn": lambda: shrunk(places + 0.5),
        "align_corners": lambda: places * (old - 1) / fv.maximum(new - 1, 1),
        "asymmetric": lambda: shrunk(places),
        "tf_crop_and_resize": cropped,
    }
    default = "half_pixel" if call.version >= 11 else "asymmetric"
    return call.choice("coordinate_transformation_mode", modes, default)()


def cubic_weight(distance: Tensor, a: float) -> Tensor:
    """Keys' kernel, for a distance that is not negative."""
    near = ((a + 2) * distance - (a + 3)) * distance * distance + 1
    far = ((a * distance - 5 * a) * distance + 8 * a) * distance - 4 * a
    return fv.where(distance <= 1, near, fv.where(distance < 2, far, 0))


def _interpolated(call: Call, x: Tensor, position: int, axis: _Axis, sources: Tensor) -> Tensor:
    radius = call.choice("mode", _RADII)
    reach: Dim = radius
    stretch: Any = 1
    if widens := call.get("antialias", 0) and axis.numerator < axis.denominator:
        reach = (radius * axis.denominator + axis.numerator - 1) // axis.numerator
        stretch = _real(axis.numerator) / _real(axis.denominator)
    taps = fv.floor(sources) + (basic.iota(2 * reach) + 1 - reach)[:, None]
    distances = abs(taps - sources) * stretch
    weights = (
        fv.relu(1 - distances)
        if radius == 1
        else cubic_weight(distances, call.get("cubic_coeff_a", -0.75))
    )
    if excludes := call.get("exclude_outside", 0):
        weights = fv.where((taps >= 0) & (taps < axis.old), weights, 0)
    if widens or excludes:
        weights = weights / fv.sum(weights, 0)
    weights = weights.cast(x.dtype).reshape((*taps.shape, *[1] * (x.ndim - position - 1)))
    taps = taps.cast(DType.int64).clip(0, axis.old - 1)
    if widens:
        return fv.sum(basic.gather(x, taps, position) * weights, position)
    terms = (basic.gather(x, taps[tap], position) * weights[tap] for tap in range(2 * radius))
    return functools.reduce(fv.add, terms)


def _nearest(call: Call, axis: _Axis, sources: Tensor) -> Tensor:
    if call.version >= 11:
        rounding = call.choice("nearest_mode", _ROUNDINGS, "round_prefer_floor")
    else:
        rounding = fv.ceil if axis.numerator < axis.denominator else fv.floor
    return rounding(sources).cast(DType.int64).clip(0, axis.old - 1)


def _resized(call: Call, x: Tensor, axes: dict[int, _Axis]) -> Tensor:
    is_nearest = call.choice("mode", _RADII, "nearest") == 0
    mode = call.get("coordinate_transformation_mode", "")
    y = x if is_nearest else widened(x) if x.dtype.is_float() else x.cast(DType.float32)
    outside = []
    # The last axis goes first, since its gather is the dearest and enlarging is the common case.
    for position, axis in sorted(axes.items(), reverse=True):
        if axis.old == 0 and axis.new != 0:
            raise ValueError(f"cannot enlarge the empty axis {position}")
        if not mode.startswith("tf_") and axis.numerator == axis.denominator:
            continue
        sources = _sources(call, axis)
        if is_nearest:
            y = basic.gather(y, _nearest(call, axis, sources), position)
        else:
            y = _interpolated(call, y, position, axis, sources)
        if mode == "tf_crop_and_resize":
            is_outside = (sources < 0) | (sources > axis.old - 1)
            outside.append(is_outside.reshape((axis.new, *[1] * (x.ndim - position - 1))))
    for mask in outside:
        y = fv.where(mask, call.get("extrapolation_value", 0.0), y)
    return y.cast(x.dtype)


def _by_scales(shape: Sequence[Dim], scales: Any) -> list[_Axis]:
    if len(ratios := [_ratio(float(scale)) for scale in scales]) != len(shape):
        raise ValueError(f"it has {len(ratios)} scales for {len(shape)} axes")
    return [
        _Axis(old, old * ratio.numerator // ratio.denominator, ratio.numerator, ratio.denominator)
        for old, ratio in zip(shape, ratios, strict=True)
    ]


def _by_sizes(call: Call, shape: Sequence[Dim], sizes: list[Dim]) -> list[_Axis]:
    if len(sizes) != len(shape) or any(size < 0 for size in sizes):
        raise ValueError(f"cannot resize {tuple(shape)} to {tuple(sizes)}")
    policies = {"stretch": 0, "not_larger": -1, "not_smaller": 1}
    if not (sign := call.choice("keep_aspect_ratio_policy", policies, "stretch")):
        return [_Axis(old, new, new, old) for old, new in zip(shape, sizes, strict=True)]
    top, bottom = sizes[0], shape[0]
    for old, new in zip(shape, sizes, strict=True):
        if (new * bottom - top * old) * sign > 0:
            top, bottom = new, old
    return [_Axis(old, (2 * old * top + bottom) // (2 * bottom), top, bottom) for old in shape]


@operator("Resize", since=11, fixed=[2], sizes=[3])
def resize(call: Call, x: Tensor, roi: Any = None, scales: Any = None, sizes: Any = None) -> Tensor:
    positions = as_axes(call.get("axes", None), x.ndim)
    shape = [x.shape[position] for position in positions]
    if (scales is not None and scales.size > 0) == bool(sizes):
        raise ValueError("it needs either scales or sizes")
    axes = _by_sizes(call, shape, sizes) if sizes else _by_scales(shape, scales)
    if call.get("coordinate_transformation_mode", "") == "tf_crop_and_resize" and roi is not None:
        starts, ends = roi.cast(DType.float64).reshape((2, len(axes)))
        axes = [axis._replace(crop=(starts[i], ends[i])) for i, axis in enumerate(axes)]
    return _resized(call, x, dict(zip(positions, axes, strict=True)))


@operator("Resize", "Upsample", since=7, fixed=[1])
def upsample(call: Call, x: Tensor, scales: Array | None = None) -> Tensor:
    axes = _by_scales(x.shape, call.get("scales") if scales is None else scales)
    return _resized(call, x, dict(enumerate(axes)))
