"""Sequences and optionals. A sequence's length is part of what is compiled."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

import fervor as fv
from fervor._src.dtypes import DType
from fervor._src.onnx import values
from fervor._src.onnx.operators.layout import pieces
from fervor._src.onnx.registry import Call, operator
from fervor._src.onnx.values import Array, Sizes, Value
from fervor._src.shapes import as_axis
from fervor._src.sizes import Dim
from fervor._src.tensor import Tensor

_structural = functools.partial(operator, raw=True, folds=False, coded=True)


def _scalar(value: int, dtype: DType) -> Sizes:
    return Sizes(np.array(value, object), dtype)


def _position(items: list[Value], position: Array, extra: int = 0) -> int:
    if not -len(items) <= (index := int(position.item())) < len(items) + extra:
        raise IndexError(f"the position {index} is outside a sequence of {len(items)}")
    return index + len(items) if index < 0 else index


@_structural("SequenceEmpty", "SequenceConstruct")
def construct(call: Call, *items: Value) -> list[Value]:
    return list(items)


@_structural("SequenceLength")
def length(call: Call, items: list[Value]) -> Sizes:
    return _scalar(len(items), DType.int64)


@_structural("SequenceAt", fixed=[1])
def at(call: Call, items: list[Value], position: Array) -> Value:
    return items[_position(items, position)]


@_structural("SequenceInsert", fixed=[2])
def insert(call: Call, items: list[Value], x: Value, position: Array | None = None) -> list[Value]:
    index = len(items) if position is None else _position(items, position, 1)
    return [*items[:index], x, *items[index:]]


@_structural("SequenceErase", fixed=[1])
def erase(call: Call, items: list[Value], position: Array | None = None) -> list[Value]:
    index = _position(items, np.array(-1) if position is None else position)
    return items[:index] + items[index + 1 :]


@_structural("SequenceMap")
def map_(call: Call, first: list[Value], *others: Value) -> tuple[list[Value], ...]:
    body = call.get("body")
    columns = [x if isinstance(x, list) else [x] * len(first) for x in (first, *others)]
    if any(len(column) != len(first) for column in columns):
        raise ValueError(f"its sequences have the lengths {list(map(len, columns))}")
    rows = [call.frame.run(body, items) for items in zip(*columns, strict=True)]
    return tuple([row[index] for row in rows] for index in range(len(body.outputs)))


@operator("ConcatFromSequence", folds=False)
def concat(call: Call, items: list[Tensor]) -> Tensor:
    return (fv.stack if call.get("new_axis", 0) else fv.concatenate)(items, call.get("axis"))


@operator("SplitToSequence", raw=True, folds=False)
def split(call: Call, data: Value, given: Any = None) -> list[Tensor]:
    x = values.with_tensors(data)
    axis = as_axis(call.get("axis", 0), x.ndim)
    if given is None and not call.get("keepdims", 1):
        return fv.unbind(x, axis)
    sizes: list[Dim] = [1] if given is None else call.interpreter.sizes(given)
    if given is None or not given.shape:
        if (size := sizes[0]) < 1:
            raise ValueError(f"cannot split into parts of {size}")
        rest = x.shape[axis] % size
        sizes = [size] * int(x.shape[axis] // size) + ([rest] if rest != 0 else [])
    return pieces(x, axis, sizes)


@_structural("Optional")
def optional(call: Call, x: Value = None) -> Value:
    return x


@_structural("OptionalHasElement")
def has_element(call: Call, x: Value = None) -> Sizes:
    return _scalar(x is not None, DType.bool)


@_structural("OptionalGetElement")
def get_element(call: Call, x: Value) -> Value:
    if x is None:
        raise ValueError("the optional is empty")
    return x
