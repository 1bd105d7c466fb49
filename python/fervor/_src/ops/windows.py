"""The arguments that convolution and pooling share: layouts, strides and padding."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from fervor._src import basic
from fervor._src.kernels.window import Window
from fervor._src.sizes import Dim, Shape

if TYPE_CHECKING:
    from fervor._src.tensor import Tensor

Steps: TypeAlias = int | Sequence[int]
Padding: TypeAlias = str | int | Sequence[int] | Sequence[Sequence[int]]
Pairs: TypeAlias = list[tuple[int, int]]

_LARGEST = 2**31 - 1
_SPATIAL_LETTERS = {1: ("W", "L", "S", "H"), 2: ("HW", "RS"), 3: ("DHW", "QRS")}


def _integers(value: Any, name: str, what: str) -> list[int]:
    try:
        numbers = [operator.index(n) for n in (value if hasattr(value, "__iter__") else [value])]
    except TypeError:
        raise TypeError(f"{name}: {what} is made of integers, but got {value!r}") from None
    if any(abs(n) > _LARGEST for n in numbers):
        raise ValueError(f"{name}: {what} is at most {_LARGEST}, but got {value!r}")
    return numbers


def per_axis(value: Steps, rank: int, name: str, what: str, least: int = 1) -> tuple[int, ...]:
    numbers = _integers(value, name, what)
    if len(numbers) not in (1, rank):
        raise ValueError(f"{name}: {what} needs one number, or one for each of {rank} spatial axes")
    if min(numbers) < least:
        raise ValueError(f"{name}: {what} must be at least {least}, but got {value!r}")
    return tuple(numbers * (rank // len(numbers)))


def _order(layout: Any, roles: Sequence[str], rank: int, name: str, what: str) -> list[int]:
    """Where a layout has each of two roles, and then its spatial axes. A role is some letters."""
    text = str(getattr(layout, "name", layout)).upper()
    places = [[i for i, letter in enumerate(text) if letter in role] for role in roles]
    spatial = [i for i, letter in enumerate(text) if letter not in "".join(roles)]
    letters = "".join(text[i] for i in spatial)
    if any(len(each) != 1 for each in places) or letters not in _SPATIAL_LETTERS[rank]:
        usual = _SPATIAL_LETTERS[rank][0]
        examples = f"N{usual}C or NC{usual}"
        if what == "filter_layout":
            examples = f"{'QRS'[-rank:]}CF or FC{'QRS'[-rank:]}"
        raise ValueError(f"{name}: {what} is a layout such as {examples}, but got {layout!r}")
    return [places[0][0], places[1][0], *spatial]


def image_order(layout: Any, rank: int, name: str) -> list[int]:
    """The transposition to the batch, the spatial axes and the channels."""
    if layout is None:
        return list(range(rank + 2))
    batch, channels, *spatial = _order(layout, ("N", "C"), rank, name, "input_layout")
    return [batch, *spatial, channels]


def filter_order(layout: Any, rank: int, name: str) -> list[int]:
    """The transposition to the spatial axes, the channels and the features."""
    if layout is None:
        return list(range(rank + 2))
    channels, features, *spatial = _order(layout, ("CI", "FO"), rank, name, "filter_layout")
    return [*spatial, channels, features]


def arranged(x: Tensor, order: Sequence[int], name: str, what: str) -> Tensor:
    if x.ndim != len(order):
        raise ValueError(f"{name}: {what} needs {len(order)} axes, but its shape is {x.shape}")
    return basic.transpose(x, order)


def in_three(values: Sequence[Any], fill: int = 1) -> tuple[Any, ...]:
    return (*[fill] * (3 - len(values)), *values)


def reaches(size: Sequence[int], dilations: Sequence[int]) -> list[int]:
    return [(k - 1) * d + 1 for k, d in zip(size, dilations, strict=True)]


def padding_pairs(
    padding: Padding, image: Sequence[Dim], reach: Sequence[int], strides: Sequence[int], name: str
) -> Pairs:
    """The padding before and after each spatial axis."""
    rank = len(image)
    if isinstance(padding, str):
        mode = padding.lower()
        if mode == "valid":
            return [(0, 0)] * rank
        if mode not in ("same", "same_upper", "same_lower"):
            raise ValueError(f"{name}: padding is 'same', 'valid' or numbers, but got {padding!r}")
        axes = zip(image, reach, strides, strict=True)
        totals = [max(int(k - 1 - (n - 1) % s), 0) for n, k, s in axes]
        firsts = [(total + (mode == "same_lower")) // 2 for total in totals]
        return [(first, total - first) for first, total in zip(firsts, totals, strict=True)]
    items = padding if isinstance(padding, Iterable) else [padding]
    entries = [_integers(item, name, "padding") for item in items]
    if len(entries) == 2 * rank and all(len(entry) == 1 for entry in entries):
        entries = [entries[i] + entries[i + 1] for i in range(0, 2 * rank, 2)]
    if len(entries) not in (1, rank) or any(len(entry) not in (1, 2) for entry in entries):
        raise ValueError(
            f"{name}: padding needs one number, or a number or a pair for each of {rank} spatial "
            f"axes, but got {padding!r}"
        )
    return [(entry[0], entry[-1]) for entry in entries * (rank // len(entries))]


def result_sizes(
    image: Sequence[Dim], reach: Sequence[int], strides: Sequence[int], pairs: Pairs, name: str
) -> Shape:
    sizes = []
    for n, k, stride, (before, after) in zip(image, reach, strides, pairs, strict=True):
        room = n + before + after - k
        if room < 0 and n != 0:
            raise ValueError(
                f"{name}: a window that spans {tuple(reach)} does not fit an image of "
                f"{tuple(image)} with the padding {pairs}"
            )
        sizes.append(0 if room < 0 else room // stride + 1)
    return tuple(sizes)


def window_of(
    size: Sequence[int], strides: Sequence[int], dilations: Sequence[int], pairs: Pairs
) -> Window:
    before = in_three([before for before, _ in pairs], 0)
    return Window(in_three(size), in_three(strides), in_three(dilations), before)
