"""The general form of an uncompiled operation, which one plan serves at every size.

A form has symbols for sizes and offsets, and as few axes as will do: axes of size 1 are dropped,
and neighbours that are treated alike are merged. Reshaping a buffer to suit is free.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import groupby
from math import prod
from typing import Any, TypeAlias, TypeVar

from fervor._src import composites
from fervor._src import primitives as p
from fervor._src.core import Params, Primitive
from fervor._src.shapes import TensorType
from fervor._src.sizes import Dim, Shape

K = TypeVar("K", bound=Hashable)
Sizes: TypeAlias = tuple[int, ...]
NewSymbol: TypeAlias = Callable[[int], Dim]
Form: TypeAlias = tuple[list[Shape], Params]

FORMS: dict[Primitive, Callable[..., Form]] = {}
"""Each takes a maker of symbols, the result's shape, the operands' shapes and the settings."""


def _form_of(*primitives: Primitive) -> Callable[[Callable[..., Form]], Callable[..., Form]]:
    def register(rule: Callable[..., Form]) -> Callable[..., Form]:
        FORMS.update(dict.fromkeys(primitives, rule))
        return rule

    return register


def _merge(sizes: Iterable[int], roles: Iterable[K]) -> list[tuple[int, K]]:
    axes = [(size, role) for size, role in zip(sizes, roles, strict=True) if size != 1]
    groups = groupby(axes, key=lambda axis: axis[1])
    return [(prod(size for size, _ in group), role) for role, group in groups]


def _optional(new: NewSymbol, sizes: Sizes) -> Shape:
    return () if prod(sizes) == 1 else (new(prod(sizes)),)


def _broadcasting(new: NewSymbol, result: Sizes, *shapes: Sizes) -> tuple[list[Shape], Shape]:
    padded = [(1,) * (len(result) - len(shape)) + shape for shape in shapes]
    roles = [tuple(shape[axis] != 1 for shape in padded) for axis in range(len(result))]
    axes = [(new(size), role) for size, role in _merge(result, roles)]
    operands = [tuple(size if role[i] else 1 for size, role in axes) for i in range(len(shapes))]
    return operands, tuple(size for size, _ in axes)


@_form_of(*p.FUNCTIONS.values(), *composites.ACTIVATIONS, p.cast)
def _elementwise(new: NewSymbol, result: Sizes, *shapes: Sizes, **params: Any) -> Form:
    if prod(result) == 1:
        return [(new(1),)] * len(shapes), params
    return _broadcasting(new, result, *shapes)[0], params


@_form_of(p.iota, composites.random)
def _counted(new: NewSymbol, result: Sizes, *keys: Sizes, count: int, **params: Any) -> Form:
    return list(keys), {**params, "count": new(count)}


@_form_of(p.index)
def _index(new: NewSymbol, result: Sizes, x: Sizes, *, size: int) -> Form:
    return [(new(prod(x)),)], {"size": new(size)}


@_form_of(p.broadcast)
def _broadcast(new: NewSymbol, result: Sizes, x: Sizes, *, shape: Sizes) -> Form:
    operands, general = _broadcasting(new, result, x)
    return operands, {"shape": general}


@_form_of(p.transpose)
def _transpose(new: NewSymbol, result: Sizes, x: Sizes, *, order: Sizes) -> Form:
    kept = [axis for axis in range(len(x)) if x[axis] != 1]
    places = [kept.index(axis) for axis in order if axis in kept]
    runs = [[a for _, a in run] for _, run in groupby(enumerate(places), lambda a: a[1] - a[0])]
    shape = tuple(new(prod(x[kept[place]] for place in run)) for run in sorted(runs))
    return [shape], {"order": tuple(sorted(runs).index(run) for run in runs)}


def _window(
    new: NewSymbol, whole: Sizes, part: Sizes, starts: Sizes, steps: Sizes
) -> tuple[Shape, Shape, Params]:
    axes: list[tuple[int, int, int, int]] = []
    for size, count, start, step in zip(whole, part, starts, steps, strict=True):
        step = step if count > 1 else 1
        if axes and step == 1 and axes[-1][3] == 1 and (count == size or axes[-1][1] == 1):
            outer_size, outer_count, outer_start, _ = axes.pop()
            axes.append((outer_size * size, outer_count * count, outer_start * size + start, 1))
        else:
            axes.append((size, count, start, step))
    sizes, counts, offsets = (tuple(new(axis[field]) for axis in axes) for field in range(3))
    return sizes, counts, {"starts": offsets, "steps": tuple(axis[3] for axis in axes)}


@_form_of(p.slice)
def _slice(
    new: NewSymbol, result: Sizes, x: Sizes, *, starts: Sizes, steps: Sizes, shape: Sizes
) -> Form:
    whole, part, params = _window(new, x, shape, starts, steps)
    return [whole], {**params, "shape": part}


@_form_of(p.update)
def _update(
    new: NewSymbol, result: Sizes, x: Sizes, values: Sizes, *, starts: Sizes, steps: Sizes
) -> Form:
    whole, part, params = _window(new, x, values, starts, steps)
    return [whole, part], params


@_form_of(p.concat)
def _concat(new: NewSymbol, result: Sizes, *parts: Sizes, axis: int) -> Form:
    outer = _optional(new, result[:axis])
    return [(*outer, new(prod(part[axis:]))) for part in parts], {"axis": len(outer)}


@_form_of(p.reduce)
def _reduce(new: NewSymbol, result: Sizes, x: Sizes, *, function: str, axes: Sizes) -> Form:
    groups = _merge(x, [axis in axes for axis in range(len(x))])
    if not any(is_reduced for _, is_reduced in groups):
        groups.append((1, True))
    reduced = tuple(axis for axis, (_, is_reduced) in enumerate(groups) if is_reduced)
    return [tuple(new(size) for size, _ in groups)], {"function": function, "axes": reduced}


@_form_of(p.cumulate, composites.softmax, composites.logsoftmax)
def _along_axis(new: NewSymbol, result: Sizes, x: Sizes, *, axis: int, **params: Any) -> Form:
    shape = (new(prod(x[:axis])), new(x[axis]), *_optional(new, x[axis + 1 :]))
    return [shape], {**params, "axis": 1}


@_form_of(p.matmul)
def _matmul(new: NewSymbol, result: Sizes, lhs: Sizes, rhs: Sizes) -> Form:
    inner, columns = new(lhs[-1]), new(rhs[-1])
    if prod(rhs[:-2]) == 1:
        return [(new(prod(lhs[:-1])), inner), (inner, columns)], {}
    (left, right), _ = _broadcasting(new, result[:-2], lhs[:-2], rhs[:-2])
    return [(*left, new(lhs[-2]), inner), (*right, inner, columns)], {}


@_form_of(p.gather, p.scatter)
def _indexed(
    new: NewSymbol, result: Sizes, x: Sizes, indices: Sizes, *updates: Sizes, **params: Any
) -> Form:
    axis, batch = params["axis"], params["batch"]
    shared, before, after = (_optional(new, s) for s in (x[:batch], x[batch:axis], x[axis + 1 :]))
    size, count = new(x[axis]), new(prod(indices[batch:]))
    shapes = [(*shared, *before, size, *after), (*shared, count)]
    shapes += [(*shared, *before, count, *after) for _ in updates]
    return shapes, {**params, "axis": len(shared) + len(before), "batch": len(shared)}


@_form_of(p.custom)
def _custom(
    new: NewSymbol, result: Sizes, *shapes: Sizes, results: Sequence[TensorType], **params: Any
) -> Form:
    """A kernel sees its true rank, and knows which of its sizes are equal."""
    symbol = functools.cache(lambda size: 1 if size == 1 else new(size))
    operands = [tuple(map(symbol, shape)) for shape in shapes]
    types = tuple(
        TensorType(type.dtype, tuple(map(symbol, type.shape)), type.device) for type in results
    )
    return operands, {**params, "results": types}
