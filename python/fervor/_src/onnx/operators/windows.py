"""Convolutions and pools. The graph compiler cancels the transpositions to and from NCHW."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

from fervor._src import basic
from fervor._src.dtypes import DType
from fervor._src.kernels import prepacked
from fervor._src.onnx.operators.products import is_weight
from fervor._src.onnx.registry import Call, operator
from fervor._src.ops import binary, convolution, pooling, reductions, windows
from fervor._src.sizes import Dim, product
from fervor._src.tensor import Tensor


class _Geometry(NamedTuple):
    size: list[int]
    strides: list[int]
    dilations: list[int]
    pairs: list[tuple[int, int]]

    @property
    def reach(self) -> list[int]:
        return windows.reaches(self.size, self.dilations)

    @property
    def image_layout(self) -> str:
        return "NC" + "DHW"[-len(self.size) :]

    @property
    def filter_layout(self) -> str:
        return "FC" + "QRS"[-len(self.size) :]

    def function(self, module: object, name: str) -> Any:
        return getattr(module, name.format(len(self.size)))


def _geometry(call: Call, image: Sequence[Dim], size: Sequence[Dim]) -> _Geometry:
    rank = len(image)
    if not 1 <= rank <= 3:
        raise NotImplementedError(f"it has {rank} spatial axes, and 1 to 3 are supported")
    strides, dilations = (call.get(key, None) or [1] * rank for key in ("strides", "dilations"))
    pads = call.get("pads", None) or [0] * (2 * rank)
    if {len(size), len(strides), len(dilations)} != {rank} or len(pads) != 2 * rank:
        raise ValueError(f"its kernel, strides, dilations and pads do not all suit {rank} axes")
    found = _Geometry(
        [int(k) for k in size], strides, dilations, [*zip(pads, pads[rank:], strict=False)]
    )
    if (mode := call.get("auto_pad", "NOTSET")) in ("NOTSET", ""):
        return found
    return found._replace(
        pairs=windows.padding_pairs(mode, image, found.reach, strides, "auto_pad")
    )


def convolve(call: Call, x: Tensor, w: Tensor, bias: Tensor | None = None) -> Tensor:
    """By the attributes of Conv, which its integer forms share."""
    at = _geometry(call, x.shape[2:], w.shape[2:])
    of_filter: dict[str, Any] = {
        "stride": at.strides,
        "dilation": at.dilations,
        "groups": call.get("group", 1),
        "filter_layout": at.filter_layout,
    }
    of_image: dict[str, Any] = {"padding": at.pairs, "bias": bias, "input_layout": at.image_layout}
    if not is_weight(call, w) or x._trace is None:
        y: Tensor = at.function(convolution, "conv{}d")(x, w, **of_filter, **of_image)
        return y
    packed = call.interpreter.once(
        repr(of_filter), [w], lambda: prepacked.pack_filter(w, **of_filter)
    )
    return prepacked.conv(x, packed, **of_image)


operator("Conv")(convolve)


@operator("ConvTranspose")
def conv_transpose(call: Call, x: Tensor, w: Tensor, bias: Tensor | None = None) -> Tensor:
    image = x.shape[2:]
    mode, wanted = call.get("auto_pad", "NOTSET"), call.get("output_shape", None)
    call.attributes = {key: value for key, value in call.attributes.items() if key != "auto_pad"}
    at = _geometry(call, image, w.shape[2:])
    extras = call.get("output_padding", None) or [0] * len(image)
    pairs = [(0, 0)] * len(image) if mode == "VALID" else at.pairs
    if wanted or mode.startswith("SAME"):
        stretched = [n * stride for n, stride in zip(image, at.strides, strict=True)]
        axes = zip(stretched, at.strides, at.reach, extras, strict=True)
        whole = [n - stride + reach + extra for n, stride, reach, extra in axes]
        targets = wanted[-len(image) :] if wanted else stretched
        cuts = [int(n - target) for n, target in zip(whole, targets, strict=True)]
        firsts = [max(cut // 2 if mode == "SAME_UPPER" else cut - cut // 2, 0) for cut in cuts]
        pairs = [(first, cut - first) for first, cut in zip(firsts, cuts, strict=True)]
    y: Tensor = at.function(convolution, "conv{}d_transpose")(
        x,
        w,
        stride=at.strides,
        dilation=at.dilations,
        padding=pairs,
        output_paddings=extras,
        groups=call.get("group", 1),
        bias=bias,
        input_layout=at.image_layout,
        filter_layout=at.filter_layout,
    )
    return y


def _pool_settings(call: Call, at: _Geometry) -> tuple[Any, Any, Any, Any, bool]:
    is_explicit = call.get("auto_pad", "NOTSET") in ("NOTSET", "")
    overhangs = bool(call.get("ceil_mode", 0)) and is_explicit
    return at.size, at.strides, at.pairs, at.dilations, overhangs


def _pool(call: Call, name: str, x: Tensor, *options: Any) -> tuple[Tensor, _Geometry]:
    at = _geometry(call, x.shape[2:], call.get("kernel_shape"))
    settings = *_pool_settings(call, at), *options
    return at.function(pooling, name)(x, *settings, input_layout=at.image_layout), at


def _places_of_maxima(x: Tensor, y: Tensor, at: _Geometry, is_column_major: bool) -> Tensor:
    """The offset in `x` of the first element of each window that equals its maximum."""
    image = x.shape[2:]
    planes = basic.reshape(basic.iota(product(x.shape[:2])), (*x.shape[:2], *[1] * len(image)))
    found = basic.broadcast(basic.constant(-1, DType.int64), y.shape)
    for tap in reversed(list(itertools.product(*map(range, at.size)))):
        element, place, inside = x, planes * product(image), basic.constant(True, DType.bool)
        for axis, size in enumerate(image):
            shift = tap[axis] * at.dilations[axis] - at.pairs[axis][0]
            index = basic.iota(y.shape[2 + axis]) * at.strides[axis] + shift
            element = basic.gather(element, binary.clip(index, 0, size - 1), 2 + axis)
            index = basic.reshape(index, (*index.shape, *[1] * (len(image) - 1 - axis)))
            inside = inside & (index >= 0) & (index < size)
            place = place + index * product(image[:axis] if is_column_major else image[axis + 1 :])
        found = basic.apply(
            "select", inside & ((element == y) | (element != element)), place, found
        )
    return found


@operator("MaxPool")
def max_pool(call: Call, x: Tensor) -> tuple[Tensor, ...]:
    y, at = _pool(call, "max_pool{}d", x)
    if not call.wants(1):
        return (y,)
    return y, _places_of_maxima(x, y, at, bool(call.get("storage_order", 0)))


@operator("AveragePool")
def average_pool(call: Call, x: Tensor) -> Tensor:
    return _pool(call, "avg_pool{}d", x, bool(call.get("count_include_pad", 0)))[0]


@operator("LpPool", since=2)
def lp_pool(call: Call, x: Tensor) -> Tensor:
    power: int = call.get("p", 2)
    at = _geometry(call, x.shape[2:], call.get("kernel_shape"))
    sums = pooling.sum_pool(abs(x) ** power, *_pool_settings(call, at), at.image_layout)
    return sums ** (1 / power)


@operator("GlobalAveragePool")
def global_average_pool(call: Call, x: Tensor) -> Tensor:
    return reductions.mean(x, axis=tuple(range(2, x.ndim)), keepdims=True)


@operator("GlobalMaxPool")
def global_max_pool(call: Call, x: Tensor) -> Tensor:
    return basic.reduce("max", x, range(2, x.ndim), keepdims=True)


@operator("GlobalLpPool", since=2)
def global_lp_pool(call: Call, x: Tensor) -> Tensor:
    power: int = call.get("p", 2)
    return basic.reduce("add", abs(x) ** power, range(2, x.ndim), keepdims=True) ** (1 / power)
