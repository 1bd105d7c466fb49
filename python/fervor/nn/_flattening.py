"""A module as a pytree. Its leaves are its tensors, each once, and all else is its structure.

The whole module is one node, so that shared weights and shared layers stay shared in a copy. A
compiled call may do this to its arguments, so the structure is made of plain tuples.
"""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Iterator
from typing import Any

import numpy as np

from fervor._src import tree
from fervor._src.autograd.cells import STATE, Role, new_state
from fervor._src.autograd.effects import Stateful, attributes
from fervor._src.convert import as_tensor
from fervor._src.tensor import Tensor

_STATIC, _TENSOR, _SHARED, _MODULE, _SEQUENCE, _MAPPING, _NODE, _UNHASHABLE = range(8)
_SIMPLE = {bool, int, float, str, type(None)}
_TEXT = frozenset([str])
_FOREIGN = "_foreign_leaves"


class Composite(Stateful):
    """The base of Module, by which this file knows one."""


class _Unhashable:
    def __init__(self, value: Any) -> None:
        self.value = value

    def __hash__(self) -> int:
        return hash(type(self.value))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, _Unhashable) or type(self.value) is not type(other.value):
            return False
        if self.value is other.value:
            return True
        if isinstance(self.value, np.ndarray):
            return np.array_equal(self.value, other.value)
        try:
            return bool(self.value == other.value)
        except (TypeError, ValueError):
            return False


def _describe(value: Any, leaves: list[Any], seen: dict[int, int]) -> tuple[Any, ...]:
    kind = type(value)
    if kind is Tensor and value._trace is not STATE:
        leaves.append(value)
        return _TENSOR, None, False
    if kind is Tensor or isinstance(value, Composite):
        if id(value) in seen:
            return _SHARED, seen[id(value)]
        seen[id(value)] = len(seen)
        if kind is Tensor:
            leaves.append(value)
            cell = value._data
            if cell.kind == "leaf":
                cell.kind = "parameter"
            return _TENSOR, cell.kind, cell.read("requires_grad")
        slots = attributes(value)
        return _MODULE, kind, tuple(slots), _describe_all(slots.values(), leaves, seen)
    if kind is tuple and _TEXT.issuperset(map(type, value)):
        return _STATIC, value, kind
    if kind is list or kind is tuple:
        return _SEQUENCE, kind, _describe_all(value, leaves, seen)
    if kind is dict or kind is OrderedDict:
        return _MAPPING, kind, tuple(value), _describe_all(value.values(), leaves, seen)
    items, structure = tree.tree_flatten(value, lambda node: isinstance(node, Composite))
    if structure.kind is not None:
        return _NODE, structure, _describe_all(items, leaves, seen)
    try:
        hash(value)
    except TypeError:
        return _UNHASHABLE, _Unhashable(value)
    return _STATIC, value, kind


def _describe_all(values: Any, leaves: list[Any], seen: dict[int, int]) -> tuple[Any, ...]:
    # Here and in `_build`, a loop is quicker than a comprehension.
    specs = []
    for x in values:
        specs.append((_STATIC, x, type(x)) if type(x) in _SIMPLE else _describe(x, leaves, seen))
    return tuple(specs)


def flatten(module: Composite) -> tuple[list[Any], tuple[Any, ...]]:
    foreign: tuple[list[Any], tuple[Any, ...]] | None = vars(module).get(_FOREIGN)
    if foreign is not None:
        return foreign
    leaves: list[Any] = []
    return leaves, _describe(module, leaves, {})


def _build(spec: tuple[Any, ...], leaves: Iterator[Any], made: list[Any]) -> Any:
    tag = spec[0]
    if tag == _TENSOR:
        leaf = next(leaves)
        if spec[1] is not None:
            if isinstance(leaf, np.ndarray):
                leaf = as_tensor(leaf)
            if type(leaf) is Tensor and leaf._trace is not STATE:
                leaf = new_state(leaf, Role(spec[1], spec[2] and leaf._type.dtype.kind == "f"))
            made.append(leaf)
        return leaf
    if tag == _SHARED:
        return made[spec[1]]
    if tag == _UNHASHABLE:
        return spec[1].value
    if tag == _MODULE:
        module = Stateful.__new__(spec[1])
        made.append(module)
    items = []
    for part in spec[-1]:
        items.append(part[1] if part[0] == _STATIC else _build(part, leaves, made))
    if tag == _MODULE:
        vars(module).update(zip(spec[2], items, strict=True))
        return module
    if tag == _NODE:
        return tree.build(spec[1], iter(items))
    return spec[1](items if tag == _SEQUENCE else zip(spec[2], items, strict=True))


def unflatten(spec: tuple[Any, ...], leaves: list[Any]) -> Any:
    module = _build(spec, iter(leaves), [])
    # After `tree_map` to shapes, names or axes, nothing else tells the leaves from the settings.
    if set(map(type, leaves)) - {Tensor}:
        vars(module)[_FOREIGN] = leaves, spec
    return module
