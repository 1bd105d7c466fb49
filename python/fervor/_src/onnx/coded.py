"""Values that no tensor can hold, as a tensor of codes with a note of what they mean.

A small float or integer has its bits in a `uint8`. A string is a 64-bit digest of itself, which is
enough to look it up, to compare it and to move it. A sequence of maps is a row of values for each.
"""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fervor._src.convert import from_dlpack
from fervor._src.sizes import Shape
from fervor._src.tensor import Tensor
from fervor._src.tree import register_pytree_node

SMALL_TYPES = {
    "float8e4m3fn": "float8_e4m3fn",
    "float8e4m3fnuz": "float8_e4m3fnuz",
    "float8e5m2": "float8_e5m2",
    "float8e5m2fnuz": "float8_e5m2fnuz",
    "float8e8m0": "float8_e8m0fnu",
    "float6e2m3": "float6_e2m3fn",
    "float6e3m2": "float6_e3m2fn",
    "float4e2m1": "float4_e2m1fn",
} | {name: name for name in ("int4", "uint4", "int2", "uint2")}
"""Their names in ONNX, and in `ml_dtypes`."""
_BY_NUMPY_NAME = {numpy: name for name, numpy in SMALL_TYPES.items()}


class Coding(NamedTuple):
    element: str
    """A small type, "string" or "map"."""
    labels: tuple[Any, ...] | None = None
    """The keys of the maps, or all that the strings can be. None for the caller's strings."""

    @staticmethod
    def common(codings: Sequence[Coding]) -> Coding:
        if len(elements := dict.fromkeys(each.element for each in codings)) > 1:
            raise TypeError(f"its inputs must have one type, but have {', '.join(elements)}")
        if any(each.labels is None for each in codings):
            return Coding(codings[0].element)
        labels = dict.fromkeys(label for each in codings for label in each.labels or ())
        return Coding(codings[0].element, tuple(labels))


@dataclass(frozen=True, eq=False)
class Coded:
    codes: Tensor
    coding: Coding

    @property
    def element(self) -> str:
        return self.coding.element

    @property
    def shape(self) -> Shape:
        return self.codes.shape


register_pytree_node(
    Coded, lambda x: ([x.codes], x.coding), lambda coding, children: Coded(children[0], coding)
)


def array_type(element: str) -> np.dtype[Any]:
    if element == "string":
        return np.dtype(object)
    import ml_dtypes

    dtype: np.dtype[Any] = np.dtype(getattr(ml_dtypes, SMALL_TYPES.get(element, element)))
    return dtype


def _text(item: Any) -> str:
    if not isinstance(item, str | bytes):
        raise TypeError(f"a tensor of objects must hold strings, but holds {item!r}")
    return item.decode(errors="surrogateescape") if isinstance(item, bytes) else str(item)


def digest(text: str) -> int:
    hashed = hashlib.blake2b(text.encode(errors="surrogateescape"), digest_size=8)
    return int.from_bytes(hashed.digest(), "little", signed=True)


def encode(array: NDArray[Any], *, is_constant: bool) -> Coded | None:
    """None if a tensor can hold the array."""
    if array.dtype.name in _BY_NUMPY_NAME:
        return Coded(from_dlpack(array.view(np.uint8)), Coding(_BY_NUMPY_NAME[array.dtype.name]))
    if array.dtype.kind not in "OSUT":
        return None
    texts = list(map(_text, array.flat))
    digests = {text: digest(text) for text in dict.fromkeys(texts)}
    codes = np.array([digests[text] for text in texts], np.int64).reshape(array.shape)
    return Coded(from_dlpack(codes), Coding("string", tuple(digests) if is_constant else None))


def decode(codes: NDArray[Any], coding: Coding) -> Any:
    """What ONNX Runtime gives for such a value."""
    if coding.element in SMALL_TYPES:
        return codes.view(array_type(coding.element))
    labels = coding.labels or ()
    if coding.element == "map":
        return [dict(zip(labels, row, strict=True)) for row in codes.tolist()]
    texts = {digest(text): text for text in labels}
    return np.array([texts[code] for code in codes.ravel().tolist()], object).reshape(codes.shape)
