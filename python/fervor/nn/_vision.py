"""Convolutions and pools, over `[batch, *size, channels]`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, ClassVar, TypeAlias

from fervor._src.convert import TensorLike
from fervor._src.dtypes import DTypeLike
from fervor._src.ops.creation import zeros
from fervor._src.tensor import Tensor
from fervor.nn import functional as F
from fervor.nn._module import Module, Parameter

Sizes: TypeAlias = int | Sequence[int]


class _Filter(Module):
    _rank: ClassVar[int]
    _function: ClassVar[Callable[..., Tensor]]

    def _set_up(self, channels: tuple[int, int], kernel_size: Sizes, groups: int) -> None:
        name = type(self).__name__
        size = (
            tuple(kernel_size) if isinstance(kernel_size, Sequence) else (kernel_size,) * self._rank
        )
        if len(size) != self._rank or min(size) < 1:
            raise ValueError(
                f"{name}: kernel_size needs {self._rank} positive sizes: {kernel_size}"
            )
        if groups < 1 or channels[0] % groups or channels[1] % groups:
            raise ValueError(f"{name}: the channels {channels} do not make {groups} groups")
        self.in_channels, self.out_channels = channels
        self.kernel_size, self.groups = size, groups


class _Convolution(_Filter):
    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Sizes,
        stride: Sizes = 1,
        padding: Any = 0,
        dilation: Sizes = 1,
        groups: int = 1,
        bias: bool = True,
        *,
        dtype: DTypeLike | None = None,
    ) -> None:
        super().__init__()
        self._set_up((in_channels, out_channels), kernel_size, groups)
        self.stride, self.padding, self.dilation = stride, padding, dilation
        shape = (*self.kernel_size, in_channels // groups, out_channels)
        self.weight = Parameter(F.he_normal(shape, dtype=dtype))
        self.bias = Parameter(zeros(out_channels, dtype=dtype)) if bias else None

    def forward(self, x: TensorLike) -> Tensor:
        window = {"stride": self.stride, "dilation": self.dilation, "padding": self.padding}
        return type(self)._function(x, self.weight, groups=self.groups, bias=self.bias, **window)


class _Transposed(_Filter):
    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Sizes,
        stride: Sizes = 1,
        padding: Any = 0,
        output_padding: Sizes = 0,
        groups: int = 1,
        bias: bool = True,
        dilation: Sizes = 1,
        *,
        dtype: DTypeLike | None = None,
    ) -> None:
        super().__init__()
        self._set_up((in_channels, out_channels), kernel_size, groups)
        self.stride, self.padding, self.dilation = stride, padding, dilation
        self.output_padding = output_padding
        shape = (*self.kernel_size, out_channels // groups, in_channels)
        self.weight = Parameter(F.xavier_normal(shape, dtype=dtype))
        self.bias = Parameter(zeros(out_channels, dtype=dtype)) if bias else None

    def forward(self, x: TensorLike) -> Tensor:
        window = {"stride": self.stride, "dilation": self.dilation, "padding": self.padding}
        window["output_paddings"] = self.output_padding
        return type(self)._function(x, self.weight, groups=self.groups, bias=self.bias, **window)


class Conv1d(_Convolution):
    """The weight is `[width, in_channels // groups, out_channels]`."""

    _rank, _function = 1, F.conv1d


class Conv2d(_Convolution):
    """The weight is `[height, width, in_channels // groups, out_channels]`."""

    _rank, _function = 2, F.conv2d


class ConvTranspose1d(_Transposed):
    """The weight is `[width, out_channels // groups, in_channels]`."""

    _rank, _function = 1, F.conv1d_transpose


class ConvTranspose2d(_Transposed):
    """The weight is `[height, width, out_channels // groups, in_channels]`."""

    _rank, _function = 2, F.conv2d_transpose


class _Pool(Module):
    _function: ClassVar[Callable[..., Tensor]]

    def __init__(
        self, kernel_size: Sizes, stride: Sizes | None = None, padding: Any = 0, dilation: Sizes = 1
    ) -> None:
        super().__init__()
        self.kernel_size, self.stride = kernel_size, stride
        self.padding, self.dilation = padding, dilation

    def forward(self, x: TensorLike) -> Tensor:
        window = {"stride": self.stride, "dilation": self.dilation, "padding": self.padding}
        return type(self)._function(x, kernel_size=self.kernel_size, **window)


class MaxPool1d(_Pool):
    _function = F.max_pool1d


class MaxPool2d(_Pool):
    _function = F.max_pool2d


class AvgPool1d(_Pool):
    _function = F.avg_pool1d


class AvgPool2d(_Pool):
    _function = F.avg_pool2d
