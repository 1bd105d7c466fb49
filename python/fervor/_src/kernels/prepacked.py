"""Products with weights that are packed once, for whoever loads a model.

A packed form is the same for every CPU. Its `data` is an ordinary tensor, which may be captured,
passed as an argument or differentiated. Epilogues fuse as they do with `conv2d` and `matmul`.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from fervor._src import basic
from fervor._src.convert import TensorLike, as_tensor
from fervor._src.core import bind
from fervor._src.dtypes import DType
from fervor._src.kernels import convolution
from fervor._src.ops import windows
from fervor._src.ops.convolution import finished, grouped_filter, grouped_image
from fervor._src.ops.windows import Padding, Steps, in_three, per_axis
from fervor._src.sizes import Dim, product

if TYPE_CHECKING:
    from fervor._src.tensor import Tensor


class Packed(NamedTuple):
    data: Tensor
    dtype: DType
    size: tuple[int, ...]
    strides: tuple[int, ...]
    dilations: tuple[int, ...]
    groups: int
    channels: Dim
    features: Dim
    """Like `channels`, of one group."""


def pack_filter(
    filter: TensorLike,
    *,
    stride: Steps = 1,
    dilation: Steps = 1,
    groups: int = 1,
    filter_layout: str | None = None,
) -> Packed:
    """Packs the filter of a convolution with one to three spatial axes."""
    filter, name = as_tensor(filter), "pack_filter"
    rank = filter.ndim - 2
    if not filter.dtype.is_float() or not 1 <= rank <= 3:
        raise ValueError(f"{name} takes floats with 3 to 5 axes, but got {filter.type}")
    filter = grouped_filter(filter, groups, filter_layout, rank, name)
    return Packed(
        bind(convolution.pack_filter, filter),
        filter.dtype,
        tuple(map(int, filter.shape[3 - rank : 3])),
        per_axis(stride, rank, name, "stride"),
        per_axis(dilation, rank, name, "dilation"),
        groups,
        filter.shape[3],
        filter.shape[5],
    )


def conv(
    x: TensorLike,
    packed: Packed,
    *,
    padding: Padding = 0,
    bias: TensorLike | None = None,
    input_layout: str | None = None,
) -> Tensor:
    x, rank = as_tensor(x), len(packed.size)
    name = f"conv{rank}d"
    if x.dtype is not packed.dtype:
        raise TypeError(f"the input is of {x.dtype}, but the packed weights of {packed.dtype}")
    order = windows.image_order(input_layout, rank, name)
    x = windows.arranged(x, order, name, "the input")
    image, reach = x.shape[1:-1], windows.reaches(packed.size, packed.dilations)
    pairs = windows.padding_pairs(padding, image, reach, packed.strides, name)
    shape = in_three(windows.result_sizes(image, reach, packed.strides, pairs, name))
    y = bind(
        convolution.packed_conv,
        grouped_image(x, packed.groups, packed.channels, name),
        packed.data,
        window=windows.window_of(packed.size, packed.strides, packed.dilations, pairs),
        shape=(*shape, packed.features),
    )
    return finished(y, bias, order, name)


def pack_matrix(matrix: TensorLike, *, transposed: bool = False) -> Packed:
    """Packs the right operand of a product, `[k, n]`, or `[n, k]` if it is `transposed`."""
    matrix = as_tensor(matrix)
    if matrix.ndim != 2:
        raise ValueError(f"pack_matrix takes a matrix, but got the shape {matrix.shape}")
    filter = basic.reshape(matrix, (1, *matrix.shape))
    return pack_filter(filter, filter_layout="SFC" if transposed else "SCF")


def matmul(x: TensorLike, packed: Packed) -> Tensor:
    """`x @ matrix`, for `x` with any leading axes."""
    x = as_tensor(x)
    if x.ndim == 0 or x.shape[-1] != packed.channels:
        shape = packed.channels, packed.features
        raise ValueError(f"matmul of {x.shape} and {shape}: the inner sizes differ")
    rows = basic.reshape(x, (product(x.shape[:-1]), 1, x.shape[-1]))
    return basic.reshape(conv(rows, packed), (*x.shape[:-1], packed.features))
