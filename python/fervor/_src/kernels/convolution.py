"""Convolution and its two transposes, each of which is linear in either operand.

An image is `[batch, depth, height, width, groups, channels]`, and a filter is
`[depth, height, width, channels, groups, features]`.
"""

from __future__ import annotations

from collections.abc import Callable
from math import prod
from typing import TYPE_CHECKING, Any

from fervor._src import basic, library
from fervor._src.backend.canonical import FORMS, Form, NewSymbol, Sizes
from fervor._src.basic import widened
from fervor._src.core import Primitive, bind
from fervor._src.dtypes import working_type
from fervor._src.kernels.rules import (
    batched_as,
    differentiate_as,
    extended,
    merge_batch,
    split_batch,
)
from fervor._src.kernels.window import Window, patches
from fervor._src.shapes import TensorType
from fervor._src.sizes import Dim, Shape, product, same
from fervor._src.staging import Variable
from fervor._src.transforms.batching import BATCH_RULES, Batched
from fervor._src.transforms.forward import JVP_RULES, Tangents
from fervor._src.transforms.reverse import TRANSPOSE_RULES, not_linear

if TYPE_CHECKING:
    from fervor._src.tensor import Tensor

PANEL = 16
"""The features in one panel of a packed filter. It is the same for every CPU."""
_GROUPS = 4
"""The axis of the groups, in images and in filters."""


def _is_depthwise(channels: Dim, features: Dim) -> bool:
    return same(channels, 1) and same(features, 1)


def _packed_type(filter: TensorType) -> TensorType:
    *size, channels, groups, features = filter.shape
    if _is_depthwise(channels, features):
        groups, features = 1, groups
    shape = (groups, (features + PANEL - 1) // PANEL, product(size), channels, PANEL)
    return TensorType(working_type(filter.dtype), shape)


def _as_rows(filter: Tensor, groups: Dim) -> Tensor:
    features = filter.shape[_GROUPS if _is_depthwise(filter.shape[3], filter.shape[5]) else 5]
    return basic.reshape(widened(filter), (product(filter.shape[:4]), groups, features))


def _pack(filter: Tensor) -> Tensor:
    """As `[groups, panels, taps, channels, PANEL]`. Depthwise, the panels run over the groups."""
    packed = _packed_type(filter.type)
    groups, panels, taps, channels, _ = packed.shape
    flat = TensorType(packed.dtype, (groups, panels, taps * channels, PANEL))
    rows = _as_rows(filter, groups)
    (result,) = library.call("convolution.packing::Pack", [rows], [flat], reads=("load",))
    return basic.reshape(result, packed.shape)


def _pack_spelt_out(filter: Tensor) -> list[Tensor]:
    groups, panels, taps, channels, _ = _packed_type(filter.type).shape
    rows = extended(_as_rows(filter, groups), (taps * channels, groups, panels * PANEL))
    rows = basic.reshape(rows, (taps, channels, groups, panels, PANEL))
    return [basic.transpose(rows, (2, 3, 0, 1, 4))]


def _unpack(packed: Tensor, shape: Shape) -> Tensor:
    groups, panels, taps, channels, _ = packed.shape
    rows = basic.transpose(packed, (2, 3, 0, 1, 4))
    rows = basic.reshape(rows, (taps, channels, groups, panels * PANEL))
    features = shape[_GROUPS if _is_depthwise(shape[3], shape[5]) else 5]
    return basic.reshape(basic.slice_axis(rows, 3, 0, features), shape)


def _packed_conv_type(x: TensorType, _: TensorType, *, window: Window, shape: Shape) -> TensorType:
    return TensorType(x.dtype, (x.shape[0], *shape[:3], x.shape[_GROUPS], shape[3]))


def _packed_conv(x: Tensor, packed: Tensor, *, window: Window, shape: Shape) -> Tensor:
    """`shape` is the result's depth, height and width, and the features of a group."""
    result = _packed_conv_type(x.type, packed.type, window=window, shape=shape)
    flat = TensorType(packed.dtype, (*result.shape[:_GROUPS], product(result.shape[_GROUPS:])))
    (y,) = library.call(
        "convolution.interface::Convolution",
        [widened(x), packed],
        [flat],
        reads=("pointer", "pointer"),
        epilogue=True,
        parameters={"window": window.text(), "depthwise": _is_depthwise(x.shape[5], shape[3])},
    )
    return basic.cast(basic.reshape(y, result.shape), x.dtype)


def _unpacked_conv(x: Tensor, packed: Tensor, *, window: Window, shape: Shape) -> list[Tensor]:
    filter = _unpack(packed, (*window.size, x.shape[5], x.shape[_GROUPS], shape[3]))
    return [bind(conv, x, basic.cast(filter, x.dtype), window=window, shape=shape[:3])]


def _conv_of_integers(x: Tensor, filter: Tensor, window: Window, shape: Shape) -> Tensor:
    channels, groups, features = filter.shape[3:]
    pixels, taps = x.shape[0] * product(shape), prod(window.size)
    rows = basic.reshape(patches(x, window, shape), (pixels, taps, groups, channels))
    rows = basic.reshape(basic.move_axis(rows, 2, 0), (groups, pixels, taps * channels))
    columns = basic.reshape(basic.move_axis(filter, 4, 0), (groups, taps * channels, features))
    y = basic.move_axis(basic.matmul(rows, columns), 0, 1)
    return basic.reshape(y, (x.shape[0], *shape, groups, features))


def _conv(x: Tensor, filter: Tensor, *, window: Window, shape: Shape) -> Tensor:
    if not x.dtype.is_float():
        return _conv_of_integers(x, filter, window, shape)
    return _packed_conv(x, _pack(filter), window=window, shape=(*shape, filter.shape[5]))


def _reversed_taps(filter: Tensor) -> Tensor:
    starts = [size - 1 for size in filter.shape[:3]] + [0] * (filter.ndim - 3)
    return basic.slice(filter, starts, [-1] * 3 + [1] * (filter.ndim - 3), filter.shape)


def _conv_input(y: Tensor, filter: Tensor, *, window: Window, shape: Shape) -> Tensor:
    channels, groups, features = filter.shape[3:]
    strides, dilations = window.strides, window.dilations
    is_dilated = any(s > 1 and d > 1 for s, d in zip(strides, dilations, strict=True))
    if strides == (1, 1, 1) or is_dilated or _is_depthwise(channels, features):
        spread = [n * s for n, s in zip(y.shape[1:4], strides, strict=True)]
        y = extended(y, (y.shape[0], *spread, groups, features), (1, *strides, 1, 1))
        before = [d * (k - 1) - p for k, _, d, p in zip(*window, strict=True)]
        mirrored = Window(window.size, (1, 1, 1), dilations, tuple(before))
        filter = basic.transpose(_reversed_taps(filter), (0, 1, 2, 5, 4, 3))
        return _conv(y, filter, window=mirrored, shape=shape)

    # The pixels with one remainder by the stride, a phase, are reached by the same taps. So this
    # is a convolution of stride 1, with features for each phase, which are then interleaved.
    phases = [min(k, s) for k, s in zip(window.size, strides, strict=True)]
    taps = [-(-k // s) for k, s in zip(window.size, strides, strict=True)]
    rest = (channels, groups, features)
    filter = extended(filter, (*[a * b for a, b in zip(taps, phases, strict=True)], *rest))
    filter = basic.reshape(
        filter, (*[n for ns in zip(taps, phases, strict=True) for n in ns], *rest)
    )
    filter = _reversed_taps(basic.transpose(filter, (0, 2, 4, 8, 7, 1, 3, 5, 6)))
    filter = basic.reshape(filter, (*taps, features, groups, prod(phases) * channels))
    skipped = [p % s for p, s in zip(window.before, strides, strict=True)]
    counts = [(n + r + s - 1) // s for n, r, s in zip(shape, skipped, strides, strict=True)]
    before = [d * (k - 1) - p // s for k, s, d, p in zip(taps, *window[1:], strict=True)]
    mirrored = Window(tuple(taps), (1, 1, 1), dilations, tuple(before))
    x = _conv(y, filter, window=mirrored, shape=tuple(counts))
    x = basic.reshape(x, (*x.shape[:5], *phases, channels))
    x = extended(x, (*x.shape[:5], *strides, channels))
    x = basic.transpose(x, (0, 1, 5, 2, 6, 3, 7, 4, 8))
    whole = [n * s for n, s in zip(counts, strides, strict=True)]
    x = basic.reshape(x, (y.shape[0], *whole, groups, channels))
    return basic.slice(x, (0, *skipped, 0, 0), [1] * 6, (y.shape[0], *shape, groups, channels))


def _conv_filter_type(x: TensorType, y: TensorType, *, window: Window) -> TensorType:
    return TensorType(x.dtype, (*window.size, x.shape[5], *y.shape[_GROUPS:]))


def _conv_filter(x: Tensor, y: Tensor, *, window: Window) -> Tensor:
    shape = _conv_filter_type(x.type, y.type, window=window).shape
    flat = TensorType(working_type(x.dtype), (product(shape[:4]), product(shape[4:])))
    (filter,) = library.call(
        "convolution.interface::FilterGradient",
        [widened(x), widened(y)],
        [flat],
        reads=("pointer", "pointer"),
        epilogue=True,
        parameters={"window": window.text(), "depthwise": _is_depthwise(shape[3], shape[5])},
    )
    return basic.cast(basic.reshape(filter, shape), x.dtype)


def _image_type(channels_axis: int) -> Callable[..., TensorType]:
    def infer(x: TensorType, filter: TensorType, *, window: Window, shape: Shape) -> TensorType:
        channels = filter.shape[channels_axis]
        return TensorType(x.dtype, (x.shape[0], *shape, filter.shape[_GROUPS], channels))

    return infer


conv = Primitive("conv", _image_type(5), _conv)
conv_input = Primitive("conv_input", _image_type(3), _conv_input)
conv_filter = Primitive("conv_filter", _conv_filter_type, _conv_filter)
pack_filter = Primitive("pack_filter", _packed_type, _pack)
packed_conv = Primitive("packed_conv", _packed_conv_type, _packed_conv)


def _product_rule(primitive: Primitive) -> Callable[..., Tensor]:
    def rule(tangents: Tangents, result: Tensor, a: Tensor, b: Tensor, **params: Any) -> Tensor:
        pairs = [(tangents[0], b), (a, tangents[1])]
        terms = [
            bind(primitive, u, v, **params) for u, v in pairs if u is not None and v is not None
        ]
        return sum(terms[1:], terms[0])

    return rule


def _transposed(roles: tuple[str, str, str]) -> Callable[..., Tangents]:
    """Any one of the image, the filter and the result is a product of the other two."""

    def rule(*values: Any, window: Window, shape: Shape = ()) -> Tangents:
        given = dict(zip(roles, values, strict=True))
        wanted = [role for role in roles if isinstance(given[role], Variable)]
        if len(wanted) > 1:
            raise not_linear("convolution")
        x, filter, y = given["x"], given["filter"], given["y"]
        if wanted == ["x"]:
            term = bind(conv_input, y, filter, window=window, shape=x.type.shape[1:4])
        elif wanted == ["y"]:
            term = bind(conv, x, filter, window=window, shape=y.type.shape[1:4])
        else:
            term = bind(conv_filter, x, y, window=window)
        return [term if role in wanted else None for role in roles[1:]]

    return rule


def _batching(primitive: Primitive, *own_axes: tuple[int, int]) -> Callable[..., Tensor]:
    """`own_axes` has an axis of each operand that the other lacks, and where the result has it."""

    def rule(size: Dim, batched: Batched, *operands: Tensor, **params: Any) -> Tensor:
        first = batched.index(True)
        axis, result_axis = (_GROUPS, _GROUPS) if all(batched) else own_axes[first]
        pairs = zip(operands, batched, strict=True)
        result = bind(
            primitive, *[merge_batch(x, axis) if flag else x for x, flag in pairs], **params
        )
        return split_batch(result, result_axis, size, operands[first].shape[axis + 1])

    return rule


def _batch_packed(size: Dim, batched: Batched, *operands: Tensor, **params: Any) -> Any:
    rule = batched_as(_unpacked_conv) if batched[1] else _batching(packed_conv, (0, 0))
    return rule(size, batched, *operands, **params)


def _channel_sizes(new: NewSymbol, channels: int, groups: int, features: int) -> Shape:
    """A depthwise convolution has kernels of its own."""
    if channels == features == 1:
        return 1, new(groups), 1
    return new(channels), new(groups), new(features)


def _filtering_form(channels_axis: int) -> Callable[..., Form]:
    def form(
        new: NewSymbol, _: Sizes, x: Sizes, filter: Sizes, *, shape: Sizes, **rest: Any
    ) -> Form:
        general = (*filter[:3], *_channel_sizes(new, *filter[3:]))
        image = (*map(new, x[:4]), general[_GROUPS], general[channels_axis])
        return [image, general], {**rest, "shape": tuple(map(new, shape))}

    return form


def _conv_filter_form(new: NewSymbol, result: Sizes, x: Sizes, y: Sizes, **params: Any) -> Form:
    channels, groups, features = _channel_sizes(new, *result[3:])
    images = (*map(new, x[:4]), groups, channels), (*map(new, y[:4]), groups, features)
    return list(images), params


def _pack_form(new: NewSymbol, result: Sizes, filter: Sizes) -> Form:
    return [(1, 1, new(prod(filter[:3])), *_channel_sizes(new, *filter[3:]))], {}


def _packed_conv_form(
    new: NewSymbol, result: Sizes, x: Sizes, packed: Sizes, *, window: Window, shape: Sizes
) -> Form:
    channels, groups, features = _channel_sizes(new, x[5], x[_GROUPS], shape[3])
    shapes = [(*map(new, x[:4]), groups, channels), tuple(map(new, packed))]
    return shapes, {"window": window, "shape": (*map(new, shape[:3]), features)}


JVP_RULES.update({each: _product_rule(each) for each in (conv, conv_input, conv_filter)})
differentiate_as(pack_filter, _pack_spelt_out)
differentiate_as(packed_conv, _unpacked_conv)
TRANSPOSE_RULES[conv] = _transposed(("y", "x", "filter"))
TRANSPOSE_RULES[conv_input] = _transposed(("x", "y", "filter"))
TRANSPOSE_RULES[conv_filter] = _transposed(("filter", "x", "y"))
BATCH_RULES[conv] = _batching(conv, (0, 0), (5, 5))
BATCH_RULES[conv_input] = _batching(conv_input, (0, 0), (3, 5))
BATCH_RULES[conv_filter] = _batching(conv_filter, (5, 3), (5, 5))
BATCH_RULES[pack_filter] = batched_as(_pack_spelt_out)
BATCH_RULES[packed_conv] = _batch_packed
FORMS[conv] = _filtering_form(3)
FORMS[conv_input] = _filtering_form(5)
FORMS[conv_filter] = _conv_filter_form
FORMS[pack_filter] = _pack_form
FORMS[packed_conv] = _packed_conv_form
