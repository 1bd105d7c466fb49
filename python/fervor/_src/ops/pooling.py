"""Maxima and means over the windows of an image."""

from __future__ import annotations

from collections.abc import Callable
from math import prod
from typing import TYPE_CHECKING, NamedTuple

from fervor._src import basic
from fervor._src.convert import TensorLike, as_float, as_tensor
from fervor._src.core import Primitive, bind
from fervor._src.dtypes import DType
from fervor._src.kernels import pooling
from fervor._src.kernels.window import Window, size_tensor
from fervor._src.ops import windows
from fervor._src.ops.windows import Padding, Pairs, Steps, in_three, per_axis
from fervor._src.sizes import Shape

if TYPE_CHECKING:
    from fervor._src.tensor import Tensor


class _Pool(NamedTuple):
    """A call whose arguments have been checked."""

    image: Tensor
    window: Window
    pairs: Pairs
    shape: Shape
    order: list[int]

    def run(self, primitive: Primitive) -> Tensor:
        return bind(primitive, self.image, window=self.window, shape=self.shape)

    def restored(self, y: Tensor) -> Tensor:
        y = basic.reshape(y, (y.shape[0], *y.shape[6 - len(self.order) :]))
        return basic.transpose(y, basic.inverse(self.order))

    def counts(self, include_pad: bool) -> Tensor:
        """The taps of each window that lie in the image, or in it and its padding."""
        total = basic.constant(1, DType.int64)
        for axis, (before, after) in enumerate(self.pairs, 3 - len(self.pairs)):
            first, end = (-before, after) if include_pad else (0, 0)
            size, stride, dilation, _ = (field[axis] for field in self.window)
            starts = basic.iota(self.shape[axis]) * stride - before
            last = size_tensor(self.image.shape[1 + axis] + end)
            skipped, reached = (
                ((limit - starts + (dilation - 1)) // dilation).clip(0, size)
                for limit in (first, last)
            )
            total = total * basic.reshape(reached - skipped, (self.shape[axis], *[1] * (3 - axis)))
        return total


def _checked(
    name: str,
    rank: int,
    x: Tensor,
    kernel_size: Steps,
    stride: Steps | None,
    padding: Padding,
    dilation: Steps,
    ceil_mode: bool,
    layout: str | None,
) -> _Pool:
    order = windows.image_order(layout, rank, name)
    x = windows.arranged(x, order, name, "the input")
    size = per_axis(kernel_size, rank, name, "kernel_size")
    strides = size if stride is None else per_axis(stride, rank, name, "stride")
    dilations = per_axis(dilation, rank, name, "dilation")
    if prod(size) >= 2**31:
        raise ValueError(f"{name}: a window of {size} has too many taps")
    image, reach = x.shape[1:-1], windows.reaches(size, dilations)
    pairs = windows.padding_pairs(padding, image, reach, strides, name)
    if any(min(pair) < 0 for pair in pairs):
        raise ValueError(f"{name}: padding cannot be negative, but got {padding!r}")
    # With `ceil_mode` a last window may overhang, as long as it starts before the end of the image.
    ends = [
        (before, min(after + s - 1, k - 1) if ceil_mode else after)
        for (before, after), s, k in zip(pairs, strides, reach, strict=True)
    ]
    shape = windows.result_sizes(image, reach, strides, ends, name)
    x = basic.reshape(x, (x.shape[0], *in_three(image), x.shape[-1]))
    return _Pool(
        x, windows.window_of(size, strides, dilations, pairs), pairs, in_three(shape), order
    )


def _max_pool(rank: int) -> Callable[..., Tensor]:
    name = f"max_pool{rank}d"

    def pool(
        x: TensorLike,
        kernel_size: Steps,
        stride: Steps | None = None,
        padding: Padding = 0,
        dilation: Steps = 1,
        ceil_mode: bool = False,
        *,
        input_layout: str | None = None,
    ) -> Tensor:
        """The maximum of each window of `[batch, *size, channels]`. Padding never wins.

        The stride is by default the window's size. The first of equal maxima gets the derivative.
        """
        x = as_tensor(x)
        numbers = basic.cast(x, DType.uint8) if x.dtype is DType.bool else x
        settings = kernel_size, stride, padding, dilation, ceil_mode, input_layout
        call = _checked(name, rank, numbers, *settings)
        return basic.cast(call.restored(call.run(pooling.window_max)), x.dtype)

    pool.__name__ = pool.__qualname__ = name
    return pool


def _avg_pool(rank: int) -> Callable[..., Tensor]:
    name = f"avg_pool{rank}d"

    def pool(
        x: TensorLike,
        kernel_size: Steps,
        stride: Steps | None = None,
        padding: Padding = 0,
        dilation: Steps = 1,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
        *,
        input_layout: str | None = None,
    ) -> Tensor:
        """The mean of each window of `[batch, *size, channels]`.

        The stride is by default the window's size. Padding counts as zeros, or else not at all.
        """
        x = as_float(x)
        wide = basic.widened(x)
        settings = kernel_size, stride, padding, dilation, ceil_mode, input_layout
        call = _checked(name, rank, wide, *settings)
        sums = call.run(pooling.window_sum)
        if ceil_mode or (not count_include_pad and any(map(any, call.pairs))):
            means = sums / basic.cast(call.counts(count_include_pad).clip(1, None), wide.dtype)
        else:
            means = sums / prod(call.window.size)
        return basic.cast(call.restored(means), x.dtype)

    pool.__name__ = pool.__qualname__ = name
    return pool


def sum_pool(
    x: Tensor,
    size: Steps,
    stride: Steps,
    padding: Padding,
    dilation: Steps,
    ceil: bool,
    layout: str,
) -> Tensor:
    wide = basic.widened(x)
    call = _checked("sum_pool", x.ndim - 2, wide, size, stride, padding, dilation, ceil, layout)
    return basic.cast(call.restored(call.run(pooling.window_sum)), x.dtype)


max_pool1d, max_pool2d, max_pool3d = map(_max_pool, (1, 2, 3))
avg_pool1d, avg_pool2d, avg_pool3d = map(_avg_pool, (1, 2, 3))
