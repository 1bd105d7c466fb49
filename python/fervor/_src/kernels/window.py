"""The window that slides over an image. Inside, every image has three spatial axes."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from fervor._src import basic
from fervor._src.basic import apply
from fervor._src.convert import as_type
from fervor._src.dtypes import DType
from fervor._src.kernels.rules import extended
from fervor._src.shapes import replaced
from fervor._src.sizes import Dim, Shape

if TYPE_CHECKING:
    from fervor._src.tensor import Tensor


class Window(NamedTuple):
    """Tap `k` of result `o` lies at `o * stride + k * dilation - before`.

    Whatever is outside the image is padding, so the size of the result is a setting of its own.
    """

    size: tuple[int, ...] = (1, 1, 1)
    strides: tuple[int, ...] = (1, 1, 1)
    dilations: tuple[int, ...] = (1, 1, 1)
    before: tuple[int, ...] = (0, 0, 0)

    def text(self) -> str:
        """What `Window` in window.mojo parses."""
        return " ".join(str(number) for field in self for number in field)

    def places(self, axis: int, count: Dim) -> Tensor:
        """Where each tap of each result lies along one axis, as `[count, taps]`."""
        starts = basic.reshape(basic.iota(count), (count, 1)) * self.strides[axis]
        return starts + (basic.iota(self.size[axis]) * self.dilations[axis] - self.before[axis])


def size_tensor(size: Dim) -> Tensor:
    return as_type(size, DType.int64)


def patches(x: Tensor, window: Window, results: Shape) -> Tensor:
    """Every window of `[n, d, h, w, ...]`, as `[n, *results, *window.size, ...]`. Padding is 0."""
    for axis in (2, 1, 0):
        places = window.places(axis, results[axis])
        size = x.shape[1 + axis]
        inside = (places >= 0) & (places < size_tensor(size))
        x = extended(x, replaced(x.shape, 1 + axis, size + 1))
        x = basic.gather(x, apply("select", inside, places, size_tensor(size)), 1 + axis)
    return basic.transpose(x, [0, 1, 3, 5, 2, 4, 6, *range(7, x.ndim)])
