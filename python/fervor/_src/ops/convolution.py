"""Convolutions, which do not flip the filter, and their transposes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Protocol

from fervor._src import basic
from fervor._src.convert import TensorLike, as_tensor, promoted
from fervor._src.core import bind
from fervor._src.dtypes import DType
from fervor._src.kernels import convolution
from fervor._src.ops import windows
from fervor._src.ops.windows import Padding, Steps, in_three, per_axis
from fervor._src.sizes import Dim

if TYPE_CHECKING:
    from fervor._src.tensor import Tensor


def grouped_filter(filter: Tensor, groups: int, layout: Any, rank: int, name: str) -> Tensor:
    """The filter as the primitives take it."""
    filter = windows.arranged(filter, windows.filter_order(layout, rank, name), name, "the filter")
    *size, channels, features = filter.shape
    if filter.dtype is DType.bool:
        raise TypeError(f"{name} is not defined for tensors of bool")
    if 0 in size:
        raise ValueError(f"{name}: the filter has no taps, as its size is {tuple(size)}")
    if features % per_axis(groups, 1, name, "groups")[0] != 0:
        raise ValueError(f"{name}: the filter's {features} features do not make {groups} groups")
    return basic.reshape(
        filter, (*in_three([*map(int, size)]), channels, groups, features // groups)
    )


def grouped_image(x: Tensor, groups: Dim, channels: Dim, name: str) -> Tensor:
    """`x` has its channels last."""
    if x.shape[-1] != groups * channels:
        raise ValueError(
            f"{name}: the input has {x.shape[-1]} channels, but the filter takes "
            f"{groups * channels}" + (f", in {groups} groups" if groups != 1 else "")
        )
    return basic.reshape(x, (x.shape[0], *in_three(x.shape[1:-1]), groups, channels))


def finished(y: Tensor, bias: TensorLike | None, order: Sequence[int], name: str) -> Tensor:
    """Turns the result of a primitive into an image of the caller's layout."""
    features = y.shape[4] * y.shape[5]
    y = basic.reshape(y, (y.shape[0], *y.shape[6 - len(order) : 4], features))
    if bias is not None:
        if (shape := as_tensor(bias).shape) != (features,):
            raise ValueError(f"{name}: the bias needs the shape ({features},), but has {shape}")
        y = y + bias
    return basic.transpose(y, basic.inverse(order))


class _Convolution(Protocol):
    def __call__(
        self,
        x: TensorLike,
        filter: TensorLike,
        *,
        stride: Steps = 1,
        dilation: Steps = 1,
        padding: Padding = 0,
        groups: int = 1,
        bias: TensorLike | None = None,
        input_layout: str | None = None,
        filter_layout: str | None = None,
    ) -> Tensor: ...


class _Transposed(Protocol):
    def __call__(
        self,
        x: TensorLike,
        filter: TensorLike,
        *,
        stride: Steps = 1,
        dilation: Steps = 1,
        padding: Padding = 0,
        output_paddings: Steps = 0,
        groups: int = 1,
        bias: TensorLike | None = None,
        input_layout: str | None = None,
        filter_layout: str | None = None,
    ) -> Tensor: ...


def _convolution(rank: int) -> _Convolution:
    name = f"conv{rank}d"

    def convolve(
        x: TensorLike,
        filter: TensorLike,
        *,
        stride: Steps = 1,
        dilation: Steps = 1,
        padding: Padding = 0,
        groups: int = 1,
        bias: TensorLike | None = None,
        input_layout: str | None = None,
        filter_layout: str | None = None,
    ) -> Tensor:
        """Slides a filter `[*size, channels // groups, features]` over `[batch, *size, channels]`.

        `padding` is "same", "valid", one number, a number or a pair for each axis, or those pairs
        flat, as in `(top, bottom, left, right)`. Layouts such as "NCHW" and "FCRS" reorder axes.
        """
        x, filter = promoted((x, filter))
        order = windows.image_order(input_layout, rank, name)
        x = windows.arranged(x, order, name, "the input")
        filter = grouped_filter(filter, groups, filter_layout, rank, name)
        strides = per_axis(stride, rank, name, "stride")
        dilations = per_axis(dilation, rank, name, "dilation")
        size = [int(k) for k in filter.shape[3 - rank : 3]]
        image, reach = x.shape[1:-1], windows.reaches(size, dilations)
        pairs = windows.padding_pairs(padding, image, reach, strides, name)
        y = bind(
            convolution.conv,
            grouped_image(x, groups, filter.shape[3], name),
            filter,
            window=windows.window_of(size, strides, dilations, pairs),
            shape=in_three(windows.result_sizes(image, reach, strides, pairs, name)),
        )
        return finished(y, bias, order, name)

    convolve.__name__ = convolve.__qualname__ = name
    return convolve


def _transposed(rank: int) -> _Transposed:
    name = f"conv{rank}d_transpose"

    def convolve(
        x: TensorLike,
        filter: TensorLike,
        *,
        stride: Steps = 1,
        dilation: Steps = 1,
        padding: Padding = 0,
        output_paddings: Steps = 0,
        groups: int = 1,
        bias: TensorLike | None = None,
        input_layout: str | None = None,
        filter_layout: str | None = None,
    ) -> Tensor:
        """The transpose of the convolution with this filter and these settings.

        So the filter is `[*size, result channels // groups, input channels]`. `padding` is cut from
        the result, and `output_paddings` extends its end. "same" multiplies sizes by the stride.
        """
        x, filter = promoted((x, filter))
        order = windows.image_order(input_layout, rank, name)
        x = windows.arranged(x, order, name, "the input")
        filter = grouped_filter(filter, groups, filter_layout, rank, name)
        strides = per_axis(stride, rank, name, "stride")
        dilations = per_axis(dilation, rank, name, "dilation")
        extra = per_axis(output_paddings, rank, name, "output_paddings", least=0)
        size = [int(k) for k in filter.shape[3 - rank : 3]]
        reach = windows.reaches(size, dilations)
        pairs = windows.padding_pairs(padding, strides, reach, strides, name)
        if isinstance(padding, str) and padding.lower() != "valid":
            pairs = [(p, k - s - p) for (p, _), k, s in zip(pairs, reach, strides, strict=True)]
        axes = zip(x.shape[1:-1], strides, reach, pairs, extra, strict=True)
        shape = tuple((n - 1) * s + k - sum(pair) + more for n, s, k, pair, more in axes)
        if any(n < 0 for n in shape):
            raise ValueError(f"{name}: the padding {pairs} leaves a result of the size {shape}")
        y = bind(
            convolution.conv_input,
            grouped_image(x, groups, filter.shape[5], name),
            filter,
            window=windows.window_of(size, strides, dilations, pairs),
            shape=in_three(shape),
        )
        return finished(y, bias, order, name)

    convolve.__name__ = convolve.__qualname__ = name
    return convolve


conv1d, conv2d, conv3d = map(_convolution, (1, 2, 3))
conv1d_transpose, conv2d_transpose, conv3d_transpose = map(_transposed, (1, 2, 3))
