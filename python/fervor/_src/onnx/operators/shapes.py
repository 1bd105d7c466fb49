"""Constants and shapes, and the arithmetic on shapes that is done while tracing."""

from __future__ import annotations

import operator as python
from collections.abc import Callable
from typing import Any

import numpy as np

from fervor._src import basic
from fervor._src.dtypes import DType
from fervor._src.onnx import values
from fervor._src.onnx.registry import Call, operator, shape_rule
from fervor._src.onnx.values import Array, Sizes, Value
from fervor._src.shapes import as_axes, broadcast_shapes
from fervor._src.sizes import Dim, Size, product, same
from fervor._src.tensor import Tensor

_ENDLESS = 2**31 - 1
"""From here on, a bound of a slice means the end."""


@operator("Constant", raw=True, folds=False)
def constant(call: Call) -> Value:
    ((name, value),) = call.attributes.items()
    if name in ("value", "sparse_value"):
        result: Value = value
        return result
    kind = np.float32 if "float" in name else np.int64 if "int" in name else np.str_
    return values.constant(np.array(value, kind))


@operator("Identity", raw=True, folds=False, coded=True)
def identity(call: Call, x: Value) -> Value:
    return x


@operator("Shape", raw=True, folds=False, coded=True)
def shape(call: Call, x: Tensor | Sizes) -> Sizes:
    return Sizes.of(x.shape[call.get("start", 0) : call.get("end", None)])


@operator("Size", raw=True, folds=False, coded=True)
def size(call: Call, x: Tensor | Sizes) -> Sizes:
    return Sizes(Sizes.of([product(x.shape)]).elements.reshape(()))


def _reshaped(call: Call, old: tuple[Dim, ...], sizes: list[Dim]) -> tuple[Dim, ...]:
    new = list(sizes)
    for axis, size in enumerate(sizes):
        # A size that is copied anyway needs no guard against being zero.
        is_copy = axis < len(old) and same(size, old[axis])
        if not call.get("allowzero", 0) and not is_copy and size == 0:
            new[axis] = old[axis]
    open_axes = [axis for axis, size in enumerate(new) if size < 0]
    if len(open_axes) > 1 or any(new[axis] != -1 for axis in open_axes):
        raise ValueError(f"cannot reshape {old} to {tuple(sizes)}")
    for axis in open_axes:
        if (rest := product(new[:axis] + new[axis + 1 :])) == 0:
            raise ValueError(f"cannot reshape {old} to {tuple(sizes)}: the -1 could be any size")
        new[axis] = product(old) // rest
    return tuple(new)


@operator("Reshape", since=5, sizes=[1], moves=1)
def reshape(call: Call, x: Tensor, sizes: list[Dim]) -> Tensor:
    return basic.reshape(x, _reshaped(call, x.shape, sizes))


def _axes(call: Call, given: Any) -> list[int] | None:
    """Axes were an attribute before they were an input."""
    axes = call.get("axes", None) if given is None else np.ravel(given).tolist()
    return None if axes is None else [int(axis) for axis in axes]


def _unsqueezed(shape: tuple[Dim, ...], axes: list[int] | None) -> list[Dim]:
    if axes is None:
        raise ValueError("the axes are missing")
    rank, rest = len(shape) + len(axes), iter(shape)
    added = as_axes(axes, rank)
    return [1 if axis in added else next(rest) for axis in range(rank)]


def _squeezed(shape: tuple[Dim, ...], axes: list[int] | None) -> list[Dim]:
    if axes is None:
        return [size for size in shape if size != 1]
    dropped = as_axes(axes, len(shape))
    if any(shape[axis] != 1 for axis in dropped):
        raise ValueError(f"cannot squeeze the axes {axes} out of the shape {shape}")
    return [size for axis, size in enumerate(shape) if axis not in dropped]


@operator("Unsqueeze", fixed=[1], moves=1)
def unsqueeze(call: Call, x: Tensor, axes: Array | None = None) -> Tensor:
    return basic.reshape(x, _unsqueezed(x.shape, _axes(call, axes)))


@operator("Squeeze", fixed=[1], moves=1)
def squeeze(call: Call, x: Tensor, axes: Array | None = None) -> Tensor:
    return basic.reshape(x, _squeezed(x.shape, _axes(call, axes)))


@operator("Expand", sizes=[1], folds=False, moves=1)
def expand(call: Call, x: Tensor, sizes: list[Dim]) -> Tensor:
    if any(size < 0 for size in sizes):
        raise ValueError(f"cannot expand to {tuple(sizes)}")
    return basic.broadcast(x, broadcast_shapes([x.shape, sizes], "Expand"))


def _window(size: Dim, start: Dim, end: Dim, step: int) -> tuple[Dim, Dim]:
    """The first index of a slice, and its length."""

    def clamped(index: Dim, low: Dim, high: Dim) -> Dim:
        if isinstance(index, int) and abs(index) >= _ENDLESS:
            return high if index > 0 else low
        index = index + size if index < 0 else index
        return low if index < low else high if index > high else index

    if step == 0:
        raise ValueError("a slice cannot have a step of 0")
    if step > 0:
        first, span = clamped(start, 0, size), clamped(end, 0, size) - clamped(start, 0, size)
    else:
        first = clamped(start, 0, size - 1)
        span = first - clamped(end, -1, size - 1)
    return (first, (span + abs(step) - 1) // abs(step)) if span >= 0 and size >= 0 else (0, 0)


def _windows(
    shape: tuple[Dim, ...], starts: list[Dim], ends: list[Dim], axes: Any = None, steps: Any = None
) -> tuple[list[Dim], list[int], list[Dim]]:
    firsts: list[Dim] = [0] * len(shape)
    strides, counts = [1] * len(shape), list(shape)
    axes = range(len(starts)) if axes is None else np.ravel(axes).tolist()
    steps = [1] * len(starts) if steps is None else np.ravel(steps).tolist()
    for axis, start, end, step in zip(as_axes(axes, len(shape)), starts, ends, steps, strict=True):
        strides[axis] = max(-_ENDLESS, min(int(step), _ENDLESS))
        firsts[axis], counts[axis] = _window(shape[axis], start, end, strides[axis])
    return firsts, strides, counts


@operator("Slice", sizes=[1, 2], fixed=[3, 4], moves=1)
def slice_(call: Call, x: Tensor, *bounds: Any) -> Tensor:
    if not bounds:
        bounds = call.get("starts"), call.get("ends"), call.get("axes", None)
    return basic.slice(x, *_windows(x.shape, *bounds))


def _like(model: Sizes, elements: Any, dtype: DType | None = None) -> Sizes | None:
    """None if the result is too large to follow, or if a number has overflowed."""
    if not isinstance(elements, np.ndarray):
        elements = Sizes.of([elements]).elements.reshape(())
    dtype = dtype or model.dtype
    limit = 2 ** (8 * dtype.size_in_bytes - 1)
    if elements.size > values.MAX_SIZES or any(
        not isinstance(n, Size) and not -limit <= n < limit for n in elements.flat
    ):
        return None
    return Sizes(elements, dtype)


def _truncated(a: Dim, b: Dim) -> Dim:
    if b == 0:
        return 0
    quotient = (a * -1 if a < 0 else a) // (b * -1 if b < 0 else b)
    return quotient * -1 if (a < 0) != (b < 0) else quotient


def _elementwise(name: str, function: Callable[..., Any], dtype: DType | None = None) -> None:
    @shape_rule(name)
    def rule(call: Call, *inputs: Sizes) -> Sizes | None:
        if len(inputs) != function.__code__.co_argcount or call.get("fmod", 0):
            return None
        return _like(inputs[-1], np.frompyfunc(function, len(inputs), 1)(*_all(inputs)), dtype)


def _all(inputs: Any) -> list[Array]:
    return [x.elements for x in inputs]


_ARITHMETIC: dict[str, Callable[..., Any]] = {
    "Add": lambda a, b: a + b,
    "Sub": lambda a, b: a - b,
    "Mul": lambda a, b: a * b,
    "Div": _truncated,
    "Mod": lambda a, b: 0 if b == 0 else a % b,
    "Neg": lambda a: a * -1,
    "Abs": lambda a: a * -1 if a < 0 else a,
    "Min": lambda a, b: a if a <= b else b,
    "Max": lambda a, b: a if a >= b else b,
    "Where": lambda test, a, b: a if test else b,
}
_TESTS: dict[str, Callable[..., Any]] = {
    "Equal": lambda a, b: a == b,
    "Less": lambda a, b: a < b,
    "LessOrEqual": lambda a, b: a <= b,
    "Greater": lambda a, b: a > b,
    "GreaterOrEqual": lambda a, b: a >= b,
    "Not": lambda a: not a,
    "And": lambda a, b: a and b,
    "Or": lambda a, b: a or b,
}
for _name, _function in (_ARITHMETIC | _TESTS).items():
    _elementwise(_name, _function, DType.bool if _name in _TESTS else None)


@shape_rule("Cast")
def _cast(call: Call, x: Sizes) -> Sizes | None:
    name = values.element_name(call.get("to"))
    if name not in ("bool", "int32", "int64"):
        return None
    convert = np.frompyfunc(lambda n: n != 0 if name == "bool" else n + 0, 1, 1)
    return _like(x, convert(x.elements), values.dtype_of(name))


@shape_rule("Gather")
def _gather(call: Call, x: Sizes, indices: Sizes) -> Sizes | None:
    positions = call.interpreter.fixed(indices)
    return _like(x, np.take(x.elements, positions, call.get("axis", 0)))


@shape_rule("Concat")
def _concat(call: Call, *parts: Sizes) -> Sizes | None:
    return _like(parts[0], np.concatenate(_all(parts), call.get("axis")))


@shape_rule("Reshape")
def _reshape(call: Call, x: Sizes, sizes: Sizes) -> Sizes | None:
    shape = _reshaped(call, x.shape, list(sizes.elements.flat))
    return _like(x, x.elements.reshape([python.index(size) for size in shape]))


@shape_rule("Squeeze", "Unsqueeze")
def _change_rank(call: Call, x: Sizes, axes: Sizes | None = None) -> Sizes | None:
    change = _squeezed if call.node.op == "Squeeze" else _unsqueezed
    shape: Any = change(x.shape, _axes(call, axes and call.interpreter.fixed(axes)))
    return _like(x, x.elements.reshape(shape))


@shape_rule("Slice")
def _slice(call: Call, x: Sizes, *given: Sizes | None) -> Sizes | None:
    if not given or not all(map(values.is_constant, given)):
        return None
    bounds: list[Any] = [each and list(each.elements.flat) for each in given]
    elements = x.elements
    for axis, (first, step, count) in enumerate(zip(*_windows(x.shape, *bounds), strict=True)):
        elements = np.take(elements, np.arange(int(count)) * step + int(first), axis)
    return _like(x, elements)


@shape_rule("Transpose")
def _transpose(call: Call, x: Sizes) -> Sizes | None:
    return _like(x, x.elements.transpose(call.get("perm", None)))


@shape_rule("ReduceProd")
def _product(call: Call, x: Sizes, axes: Sizes | None = None) -> Sizes | None:
    if x.elements.ndim != 1 or call.get("noop_with_empty_axes", 0):
        return None
    total = Sizes.of([product(list(x.elements))]).elements
    return _like(x, total if call.get("keepdims", 1) else total.reshape(()))


@shape_rule("ConstantOfShape")
def _filled(call: Call, sizes: Sizes) -> Sizes | None:
    value, shape = call.get("value", None), list(sizes.elements.flat)
    if not isinstance(value, Sizes) or not sizes.is_constant() or product(shape) > values.MAX_SIZES:
        return None
    return _like(value, np.broadcast_to(value.elements.reshape(()), shape))


@operator("ConstantOfShape", sizes=[0], folds=False)
def constant_of_shape(call: Call, sizes: list[Dim]) -> Tensor:
    if any(size < 0 for size in sizes):
        raise ValueError(f"no tensor has the shape {tuple(sizes)}")
    value = call.get("value", values.constant(np.zeros((), np.float32)))
    number = call.interpreter.fixed(value).item()
    return basic.broadcast(basic.constant(number, value.dtype), sizes)
