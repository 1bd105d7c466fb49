"""What flows between the nodes of a graph while it is traced."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fervor._src import basic
from fervor._src.convert import as_type, from_dlpack
from fervor._src.dtypes import DType
from fervor._src.onnx import coded
from fervor._src.onnx.coded import Coded, Coding
from fervor._src.onnx.structure import Port
from fervor._src.sizes import Dim, Size
from fervor._src.tensor import Tensor

Array: TypeAlias = NDArray[Any]

MAX_SIZES = 64
"""An integer constant up to this long may be a shape, so it is followed as numbers."""

# In the order of their codes in `TensorProto`.
_ELEMENT_NAMES = """
    undefined float uint8 int8 uint16 int16 int32 int64 string bool float16 double uint32 uint64
    complex64 complex128 bfloat16 float8e4m3fn float8e4m3fnuz float8e5m2 float8e5m2fnuz uint4 int4
    float4e2m1 float8e8m0 uint2 int2 float6e2m3 float6e3m2
"""
_ELEMENTS = _ELEMENT_NAMES.split()
_DTYPES = {dtype.name: dtype for dtype in DType} | {"float": DType.float32, "double": DType.float64}
_NAMES = {_DTYPES[name]: name for name in _ELEMENTS if name in _DTYPES}


def element_name(code: int) -> str:
    return _ELEMENTS[code] if 0 <= code < len(_ELEMENTS) else f"type {code}"


def element_code(element: DType | str) -> int:
    return _ELEMENTS.index(element if isinstance(element, str) else _NAMES[element])


def is_coded(element: str) -> bool:
    return element == "string" or element in coded.SMALL_TYPES


def array_type(element: str) -> np.dtype[Any]:
    """NumPy's type for an element of ONNX."""
    if is_coded(element) or element == "bfloat16":
        return coded.array_type(element)
    return dtype_of(element).to_numpy()


def dtype_of(element: int | str) -> DType:
    """By its code or its name in ONNX."""
    name = element if isinstance(element, str) else element_name(element)
    if name not in _DTYPES:
        raise NotImplementedError(f"tensors of {name} are not supported")
    return _DTYPES[name]


@dataclass(frozen=True, eq=False)
class Sizes:
    """A small tensor of integers or bools, whose elements are numbers or symbolic sizes."""

    elements: Array
    """Its dtype is `object`."""
    dtype: DType = DType.int64

    @staticmethod
    def of(items: Sequence[Dim]) -> Sizes:
        elements = np.empty(len(items), object)
        for position, item in enumerate(items):
            elements[position] = item
        return Sizes(elements)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.elements.shape

    def is_constant(self) -> bool:
        return not any(isinstance(item, Size) for item in self.elements.flat)

    def to_tensor(self) -> Tensor:
        if self.elements.size != 1 and self.is_constant():
            return from_dlpack(self.elements.astype(self.dtype.to_numpy()))
        parts = [basic.reshape(as_type(item, self.dtype), (1,)) for item in self.elements.flat]
        return basic.reshape(basic.concat(parts, 0), self.shape)


Value: TypeAlias = "Tensor | Sizes | Coded | list[Value] | None"
"""A list is a sequence, and None an empty optional or an input that is left out."""


def from_array(array: Array, *, is_constant: bool = False) -> Value:
    """It shares the array's memory if it can."""
    if (codes := coded.encode(array, is_constant=is_constant)) is not None:
        return codes
    dtype_of(array.dtype.name)
    return from_dlpack(array)


def constant(array: Array) -> Value:
    if array.size <= MAX_SIZES and array.dtype.name in ("int32", "int64", "bool"):
        return Sizes(array.astype(object), dtype_of(array.dtype.name))
    return from_array(array, is_constant=True)


def element_of(x: Tensor | Sizes | Coded) -> str:
    """As ONNX names it."""
    return x.element if isinstance(x, Coded) else _NAMES[x.dtype]


def port_of(name: str, x: Any) -> Port:
    return Port(name, f"tensor({element_of(x)})", list(x.shape))


def without_codings(value: Value) -> Any:
    """What is `Coded` becomes a dict of its parts, which a saved model can describe."""
    if isinstance(value, list):
        return [without_codings(item) for item in value]
    if not isinstance(value, Coded):
        return value
    element, labels = value.coding
    if element == "string" and labels is None:
        raise NotImplementedError("an output cannot hold strings that come from an input")
    return {"codes": value.codes, "element": element, "labels": json.dumps(labels or [])}


def to_result(x: Any) -> Any:
    """What a session returns. An array is a copy, which the caller may write to."""
    if isinstance(x, dict):
        return coded.decode(to_result(x["codes"]), Coding(x["element"], json.loads(x["labels"])))
    if not isinstance(x, Tensor):
        return x and [to_result(item) for item in x]
    if x.dtype is not DType.bfloat16:
        return x.to_numpy().copy()
    return x.to_numpy().astype(array_type("bfloat16"))


def is_constant(value: Value) -> bool:
    if isinstance(value, Coded):
        return is_constant(value.codes)
    if isinstance(value, Tensor):
        return value._trace is None
    if isinstance(value, list):
        return all(map(is_constant, value))
    return value is None or value.is_constant()


def with_tensors(value: Value) -> Any:
    """The value with tensors in the place of sizes."""
    if isinstance(value, list):
        return [with_tensors(item) for item in value]
    if isinstance(value, Sizes):
        return value.to_tensor()
    return value


def tensors_in(value: Value) -> Iterator[Tensor]:
    if isinstance(value, list):
        for item in value:
            yield from tensors_in(item)
    elif isinstance(value, Coded):
        yield value.codes
    elif isinstance(value, Tensor):
        yield value
