"""Moving, joining, cutting and padding."""

from __future__ import annotations

import itertools
from typing import Any

import fervor as fv
from fervor._src import basic
from fervor._src.onnx import values
from fervor._src.onnx.registry import EVERY, Call, operator
from fervor._src.onnx.values import Array
from fervor._src.shapes import as_axes, as_axis
from fervor._src.sizes import Dim, product
from fervor._src.tensor import Tensor


@operator("Transpose", moves=1)
def transpose(call: Call, x: Tensor) -> Tensor:
    return fv.permute(x, call.get("perm", list(reversed(range(x.ndim)))))


@operator("Flatten", moves=1)
def flatten(call: Call, x: Tensor) -> Tensor:
    axis = call.get("axis", 1)
    axis = axis if axis == x.ndim else as_axis(axis, x.ndim)
    return basic.reshape(x, (product(x.shape[:axis]), product(x.shape[axis:])))


@operator("Concat", since=4, moves=EVERY)
def concat(call: Call, *parts: Tensor) -> Tensor:
    if any(x.dtype is not parts[0].dtype for x in parts):
        raise TypeError(f"its inputs must have one type, but have {[x.dtype for x in parts]}")
    return basic.concat(parts, as_axis(call.get("axis"), parts[0].ndim))


def pieces(x: Tensor, axis: int, sizes: list[Dim]) -> list[Tensor]:
    starts = list(itertools.accumulate([0, *sizes]))
    if any(size < 0 for size in sizes) or starts[-1] != x.shape[axis]:
        raise ValueError(f"cannot split axis {axis} of the shape {x.shape} into {sizes}")
    return [basic.slice_axis(x, axis, *each) for each in zip(starts, sizes, strict=False)]


@operator("Split", since=2, sizes=[1], moves=1)
def split(call: Call, x: Tensor, given: list[Dim] | None = None) -> tuple[Tensor, ...]:
    axis, count = as_axis(call.get("axis", 0), x.ndim), len(call.node.outputs)
    if not (sizes := given or call.get("split", None)):
        size = (x.shape[axis] + (count - 1 if call.version >= 18 else 0)) // count
        sizes = [size] * count
        if call.version >= 18:
            sizes[-1] = x.shape[axis] - size * (count - 1)
    if len(sizes) != count or call.get("num_outputs", count) != count:
        raise ValueError(f"it has {count} outputs, but splits into another number of parts")
    return tuple(pieces(x, axis, sizes))


@operator("Tile", since=6, sizes=[1], folds=False, moves=1)
def tile(call: Call, x: Tensor, repeats: list[Dim]) -> Tensor:
    if len(repeats) != x.ndim or any(count < 0 for count in repeats):
        raise ValueError(f"cannot repeat the shape {x.shape} by {tuple(repeats)}")
    pairs = list(zip(repeats, x.shape, strict=True))
    spread = basic.reshape(x, [n for size in x.shape for n in (1, size)])
    copies = basic.broadcast(spread, [n for pair in pairs for n in pair])
    return basic.reshape(copies, [count * size for count, size in pairs])


def padded(x: Tensor, widths: list[tuple[Dim, Dim]], mode: str, fill: Any = 0) -> Tensor:
    """A negative width crops."""

    def cropped(y: Tensor) -> Tensor:
        for axis, pair in enumerate(widths):
            start, end = (width * -1 if width < 0 else 0 for width in pair)
            if start + end > y.shape[axis]:
                raise ValueError(f"cannot crop {start} and {end} from an axis of {y.shape[axis]}")
            y = basic.slice_axis(y, axis, start, y.shape[axis] - start - end)
        return y

    if not (added := [[0 if width < 0 else width for width in pair] for pair in widths]):
        return x
    # A crop may reach into a constant padding, but the other modes copy only what is left.
    if mode == "constant":
        return cropped(fv.pad(x, added, mode, fill))
    return fv.pad(cropped(x), added, mode)


@operator("Pad", since=2, sizes=[1], fixed=[3])
def pad(
    call: Call,
    x: Tensor,
    given: list[Dim] | None = None,
    fill: Tensor | None = None,
    axes: Array | None = None,
) -> Tensor:
    pads = call.get("pads") if given is None else given
    chosen = as_axes(None if axes is None else axes.tolist(), x.ndim)
    if len(pads) != 2 * len(chosen):
        raise ValueError(f"it has {len(pads)} widths for {len(chosen)} axes")
    by_axis = {axis: (pads[i], pads[i + len(chosen)]) for i, axis in enumerate(chosen)}
    mode = call.choice("mode", {m: m for m in ("constant", "reflect", "edge", "wrap")}, "constant")
    value = call.get("value", 0) if fill is None or fill.numel() == 0 else basic.reshape(fill, ())
    return padded(x, [by_axis.get(axis, (0, 0)) for axis in range(x.ndim)], mode, value)


@operator("CenterCropPad", sizes=[1])
def center_crop_pad(call: Call, x: Tensor, sizes: list[Dim]) -> Tensor:
    widths: list[tuple[Dim, Dim]] = [(0, 0)] * x.ndim
    for axis, size in zip(as_axes(call.get("axes", None), x.ndim), sizes, strict=True):
        change = size - x.shape[axis]
        before = change // 2 if change >= 0 else (change + 1) // 2
        widths[axis] = before, change - before
    return padded(x, widths, "constant")


@operator("Trilu")
def trilu(call: Call, x: Tensor, k: Tensor | None = None) -> Tensor:
    diagonals = basic.iota(x.shape[-1]) - basic.positions(x.shape[-2:], 0)
    edge = 0 if k is None else basic.reshape(k, ())
    kept = diagonals >= edge if call.get("upper", 1) else diagonals <= edge
    return fv.where(kept, x, fv.zeros((), dtype=x.dtype))


@operator("EyeLike", folds=False)
def eye_like(call: Call, x: Tensor) -> Tensor:
    rows, columns = x.shape
    dtype = values.dtype_of(call.get("dtype", values.element_code(x.dtype)))
    return fv.eye(rows, columns, call.get("k", 0), dtype=dtype)


def _is_depth_first(call: Call) -> bool:
    return call.choice("mode", {"DCR": True, "CRD": False}, "DCR")


@operator("DepthToSpace", moves=1)
def depth_to_space(call: Call, x: Tensor) -> Tensor:
    (batch, channels, height, width), block = x.shape, call.get("blocksize")
    depth = channels // block**2
    if _is_depth_first(call):
        x = x.reshape((batch, block, block, depth, height, width)).permute((0, 3, 4, 1, 5, 2))
    else:
        x = x.reshape((batch, depth, block, block, height, width)).permute((0, 1, 4, 2, 5, 3))
    return x.reshape((batch, depth, height * block, width * block))


@operator("SpaceToDepth", moves=1)
def space_to_depth(call: Call, x: Tensor) -> Tensor:
    (batch, channels, height, width), block = x.shape, call.get("blocksize")
    blocks = x.reshape((batch, channels, height // block, block, width // block, block))
    order = (0, 3, 5, 1, 2, 4) if _is_depth_first(call) else (0, 1, 3, 5, 2, 4)
    shape = batch, channels * block**2, height // block, width // block
    return blocks.permute(order).reshape(shape)
